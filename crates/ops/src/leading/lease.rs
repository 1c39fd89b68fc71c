//! A leader's lease, and the store that holds it. It is no event, since it changes all day.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tenet_record::{Cell, Digest, GitRemote, Revision};
use tenet_state::{Home, Leader, Owner};
use tenet_team::Database;

use crate::{Context, Error, caller, record};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Lease {
    pub(crate) token: u64,
    pub(crate) holder: Option<Holder>,
    pub(crate) seconds: u32,
    /// Only for people to read.
    pub(crate) time: Timestamp,
    /// Whether its last holder has said that it does nothing any more.
    pub(crate) is_quiet: bool,
    /// The clone whose server goes first, and the one whose server goes last.
    pub(crate) favours: Option<Digest>,
    pub(crate) shuns: Option<Digest>,
    /// So that no two values are the same.
    nonce: Option<Digest>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Holder {
    /// Drawn by each run of a server, since a clone can be copied.
    pub(crate) process: Digest,
    pub(crate) clone: Digest,
    pub(crate) host: String,
}

/// One owner's lease as it was just read, and the way to replace it.
pub(crate) struct Desk<'a> {
    pub(crate) owner: Owner,
    /// As the record has it.
    pub(crate) elected: Option<Leader>,
    /// Absent if the store has none.
    pub(crate) text: Option<String>,
    store: Store<'a>,
}

enum Store<'a> {
    Git(Box<Cell<'a>>, Option<Revision>),
    Ledger(Arc<Database>),
}

impl<'a> Desk<'a> {
    /// With no owner, that of the caller.
    pub(crate) fn open(context: &'a Context, owner: Option<Owner>) -> Result<Self, Error> {
        let state =
            || Ok::<_, Error>(record::existing(context.replica()?.view()?)?.state().clone());
        // A holder must hear of an adoption, which moves the lease. A closed ledger refuses it.
        if state()?.ledger().is_none() {
            record::pull_if_shared(context)?;
        }
        let (state, email) = (state()?, caller::identity(context));
        let own = || {
            email.map(|it| {
                state.org().person_id(&it).map(|it| state.org().owner_of(it)).unwrap_or_default()
            })
        };
        let owner = owner.map_or_else(own, Ok)?;
        let (text, store) = if state.ledger().is_some() {
            let database = context.database()?;
            (database.lease(&owner)?, Store::Ledger(database))
        } else {
            let remote = match record::is_shared(context)? {
                true => GitRemote::configured(context.checkout())?,
                false => GitRemote::at(context.checkout(), "."),
            };
            let cell = Cell::of(remote, &format!("leader/{}", Leader::id(&owner).short()))?;
            let (revision, text) = cell.read()?.unzip();
            (text, Store::Git(cell.into(), revision))
        };
        Ok(Self { elected: state.leader(&owner), owner, text, store })
    }

    pub(crate) fn home(&self) -> Home {
        if matches!(self.store, Store::Git(..)) { Home::Git } else { Home::Ledger }
    }

    /// One that is missing, or that cannot be read, is nobody's, and quiet only if nobody has led.
    pub(crate) fn lease(&self) -> Lease {
        let read = self.text.as_ref().and_then(|it| serde_json::from_str::<Lease>(it).ok());
        let lease =
            read.unwrap_or_else(|| Lease { is_quiet: self.text.is_none(), ..Lease::default() });
        let (token, seconds) = self.elected.as_ref().map_or((0, 0), |it| (it.token, it.seconds));
        // The record is ahead after a move to the other store, where its leader may still act.
        let is_current = lease.token >= token;
        Lease {
            token: lease.token.max(token),
            holder: lease.holder.filter(|_| is_current),
            seconds: lease
                .seconds
                .max(if is_current { 0 } else { seconds })
                .min(*Leader::SECONDS.end()),
            is_quiet: lease.is_quiet && is_current,
            ..lease
        }
    }

    /// False if another has replaced it since it was read.
    pub(crate) fn replace(&self, lease: Lease) -> Result<bool, Error> {
        let lease = Lease { time: crate::writing::now(), nonce: Some(Digest::random()?), ..lease };
        let text = serde_json::to_string(&lease).map_err(Error::internal)?;
        match &self.store {
            Store::Git(cell, revision) => Ok(cell.swap(revision.as_ref(), &text)?),
            Store::Ledger(database) => {
                Ok(database.swap_lease(&self.owner, self.text.as_deref(), &text)?)
            }
        }
    }
}

impl Lease {
    pub(super) fn held(token: u64, holder: Holder, seconds: u32) -> Self {
        Self { token, holder: Some(holder), seconds, ..Self::default() }
    }

    pub(crate) fn vacated(self, is_quiet: bool) -> Self {
        Self { holder: None, is_quiet, favours: None, shuns: None, ..self }
    }

    /// By this machine's clock, so only for people.
    pub(crate) fn seems_live(&self) -> bool {
        let age = crate::writing::now().duration_since(self.time).as_secs();
        self.holder.is_some() && age <= self.seconds.into()
    }
}
