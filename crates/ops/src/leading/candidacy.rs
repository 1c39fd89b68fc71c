//! How one server wins a lease, keeps it, and gives it back.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tenet_record::Digest;
use tenet_state::{Act, Election, Home, Leader, Owner};

use super::lease::{Desk, Holder, Lease};
use super::{Moment, Proof, Tenure};
use crate::local::clone::ThisClone;
use crate::{Context, Error, Writing, record};

pub struct Candidacy {
    tenure: Arc<Tenure>,
    process: Digest,
    seconds: u32,
    /// The election that this process has last recorded.
    elected: Option<(Owner, u64)>,
    /// When the record last did not take one, and why.
    refused: Option<(Instant, Error)>,
    /// Another's lease, and since when it has been seen to stand still.
    watched: Option<((Home, Option<String>), Instant)>,
}

impl Candidacy {
    pub fn new(tenure: Arc<Tenure>, seconds: u32) -> Result<Self, Error> {
        Ok(Self {
            tenure,
            process: Digest::random()?,
            seconds,
            elected: None,
            refused: None,
            watched: None,
        })
    }

    /// How long to wait after a round. A leader has several tries before its proof runs out.
    pub fn pause(&self, has_failed: bool) -> Duration {
        let parts = match self.tenure.token() {
            _ if has_failed => 12,
            Some(_) => 4,
            None => 6,
        };
        Duration::from_secs(self.seconds.into()) / parts
    }

    /// Renews the lease, or takes it if it has run out. A failure leaves the last proof to run out.
    pub fn round(&mut self, context: &Context) -> Result<(), Error> {
        let rest = 2 * Duration::from_secs(self.seconds.into());
        if let Some((_, why)) = self.refused.as_ref().filter(|it| it.0.elapsed() < rest) {
            return Err(why.clone());
        }
        let (asked, desk) = (Moment::now(), Desk::open(context, None)?);
        let mut lease = desk.lease();
        if !self.holds(&desk, &lease) {
            *self.tenure.proof() = None;
            let clone = ThisClone::id(context)?;
            if !self.has_waited(&desk, &lease, clone) {
                return Ok(());
            }
            // With a ledger, the record has not been fetched for this.
            record::pull_if_shared(context)?;
            let last = record::read(context, |view| Ok(view.state().leader(&desk.owner)))?;
            if last != desk.elected {
                return Ok(());
            }
            lease = Lease::held(
                lease.token + 1,
                Holder { process: self.process, clone, host: ThisClone::host().to_owned() },
                self.seconds,
            );
        }
        let token = lease.token;
        if !desk.replace(lease)? {
            *self.tenure.proof() = None;
            return Ok(());
        }
        if !self.is_elected(&desk, token) {
            let elect =
                Act::Election(Election { owner: desk.owner.clone(), token, seconds: self.seconds });
            let elected = Writing::default()
                .contest(context, |it| Ok(it.act(Leader::id(&desk.owner), &elect)?));
            if let Err(error) = elected {
                // It has done nothing under this token, and must not keep the others out.
                self.refused = Some((Instant::now(), error.clone()));
                return self.vacate(context).and(Err(error));
            }
            self.elected = Some((desk.owner.clone(), token));
        }
        // The last quarter is for its children to end in.
        let lasts = Duration::from_secs(self.seconds.into()) * 3 / 4;
        *self.tenure.proof() = Some(Proof { token, asked, lasts });
        Ok(())
    }

    /// Gives the lease up. If nothing is still being done under it, the next need not wait.
    pub fn resign(&mut self, context: &Context) -> Result<(), Error> {
        *self.tenure.proof() = None;
        if self.elected.is_none() || self.tenure.is_in_use() {
            return Ok(());
        }
        self.vacate(context)
    }

    fn vacate(&self, context: &Context) -> Result<(), Error> {
        let desk = Desk::open(context, None)?;
        let lease = desk.lease();
        if lease.holder.as_ref().is_some_and(|it| it.process == self.process) {
            desk.replace(lease.vacated(true))?;
        }
        Ok(())
    }

    fn is_elected(&self, desk: &Desk, token: u64) -> bool {
        self.elected.as_ref().is_some_and(|it| it.0 == desk.owner && it.1 == token)
    }

    fn holds(&self, desk: &Desk, lease: &Lease) -> bool {
        let is_unused = desk.elected.as_ref().is_none_or(|it| it.token < lease.token);
        lease.holder.as_ref().is_some_and(|it| it.process == self.process)
            && (is_unused || self.is_elected(desk, lease.token))
    }

    fn has_waited(&mut self, desk: &Desk, lease: &Lease, clone: Digest) -> bool {
        let seen = (desk.home(), desk.text.clone());
        self.watched.take_if(|it| it.0 != seen);
        let since = self.watched.get_or_insert_with(|| (seen, Instant::now())).1;
        let is_second = lease.favours.is_some_and(|it| it != clone) || lease.shuns == Some(clone);
        let own = if lease.is_quiet { 0 } else { lease.seconds.max(1) };
        let seconds = own + if is_second { self.seconds.max(lease.seconds) } else { 0 };
        since.elapsed() >= Duration::from_secs(seconds.into())
    }
}
