//! Writes that must have one winner among all clones.

use std::time::Duration;

use tenet_record::{GitRemote, LedgerError, RecordError, Remote, Slot};
use tenet_replica::{ReplicaError, Transaction};
use tenet_state::Home;

use crate::keys::Key;
use crate::local::Kept;
use crate::local::clone::ThisClone;
use crate::{Code, Context, Error, Writing, record};

type Decide<'a, T> = dyn FnMut(&mut Transaction) -> Result<T, Error> + 'a;

impl Writing {
    /// Runs `decide` on the record as the remote or the ledger has it now, and its acts count only
    /// once that has taken them. A record that was never shared is in one clone, which decides alone.
    pub(crate) fn contest<T>(
        &self,
        context: &Context,
        mut decide: impl FnMut(&mut Transaction) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.contest_with(context, &[], &mut decide)
    }

    pub(crate) fn contest_with<T>(
        &self,
        context: &Context,
        cosigners: &[&Key],
        decide: &mut Decide<T>,
    ) -> Result<T, Error> {
        let view = context.replica()?.view_of_any()?;
        let (record, is_shared) = (view.state().record(), view.shared().events > 0);
        let with_ledger = view.state().ledger().and(record);
        drop(view);
        let is_alone = record.is_some() && !is_shared && !may_have_arrived(context)?;
        let answer = match with_ledger {
            Some(record) => announced(context, decide, |decide| {
                self.with_request(context, cosigners, |replica, request| {
                    replica.enter((record, is_alone), request, decide)
                })
            })?,
            None if is_alone => self.in_chain(context, cosigners, decide)?,
            None => None,
        };
        match answer {
            Some(answer) => Ok(answer),
            None if is_alone => Err(LedgerError::Moved.into()),
            None => match GitRemote::configured(context.checkout()) {
                Err(RecordError::NoRemote(_)) if record.is_none() => {
                    Err(ReplicaError::NoRecord.into())
                }
                remote => self.contest_at(context, &remote?.for_sync()?, cosigners, decide),
            },
        }
    }

    pub(crate) fn contest_at<T>(
        &self,
        context: &Context,
        remote: &GitRemote,
        cosigners: &[&Key],
        decide: &mut Decide<T>,
    ) -> Result<T, Error> {
        check_place(remote)?;
        ThisClone::note_offer(context)?;
        let view = context.whole_replica()?.view_of_any()?;
        let has_local = view.state().events() > view.shared().events && view.lag().is_none();
        let refused = has_local.then(|| view.state().tally().refused_events);
        drop(view);
        let answer = announced(context, decide, |decide| {
            self.with_request(context, cosigners, |replica, request| {
                replica.contest(remote, &pause, request, decide).map(Some)
            })
        });
        let answer =
            answer.and_then(|it| it.ok_or_else(|| Error::internal("a contest had no answer")));
        // Even a contest that failed may have fetched a redaction.
        record::follow_redactions(context)?;
        if let Some(before) = refused
            && context.whole_replica()?.view_of_any()?.state().tally().refused_events > before
        {
            context.host.warn("the remote's order refuses some events: `tenet log --refused`");
        }
        answer.map_err(|error| match error.code {
            Code::Network | Code::PushRefused => {
                error.prefaced("This counts only once the remote has taken it.")
            }
            _ => error,
        })
    }

    /// For the later writes of a command, which the state makes harmless to repeat.
    pub(crate) fn anew(&self) -> Self {
        Self { request: None, ..self.clone() }
    }
}

/// Tells the bus what `write` has written, if it gives an answer.
fn announced<T>(
    context: &Context,
    decide: &mut Decide<T>,
    write: impl FnOnce(&mut Decide<T>) -> Result<Option<T>, Error>,
) -> Result<Option<T>, Error> {
    let mut news = None;
    let answer = write(&mut |transaction| {
        let answer = decide(transaction)?;
        let store = if transaction.writes_to(Home::Git) { Home::Git } else { Home::Ledger };
        let record = transaction.view.state().record().filter(|_| transaction.wrote());
        news = record.map(|record| (record, store, transaction.kinds()));
        Ok(answer)
    })?;
    if let Some((record, store, kinds)) = news.filter(|_| answer.is_some()) {
        context.announce(record, store, kinds);
    }
    Ok(answer)
}

/// Whether a first push that seemed to fail may have shared the record after all.
fn may_have_arrived(context: &Context) -> Result<bool, Error> {
    if !ThisClone::read(context)?.has_offered {
        return Ok(false);
    }
    match GitRemote::configured(context.checkout()) {
        Err(RecordError::NoRemote(_)) => Ok(false),
        remote => Ok(remote?.tips()?.contains_key(&Slot::Record)),
    }
}

/// Waits after this many lost races.
pub(crate) fn pause(lost: usize) {
    std::thread::sleep(Duration::from_millis(fastrand::u64(0..=25 * lost as u64)));
}

/// A second chain that is started by mistake would split the team.
pub(crate) fn check_place(remote: &GitRemote) -> Result<(), Error> {
    let Some(other) = remote.chain_elsewhere()? else { return Ok(()) };
    Err(Error::new(
        Code::BadSetting,
        format!("the remote has its record at {other}, and tenet.ref names {}", remote.ref_name()),
        "To use that record, run `git config --unset tenet.ref`. To move it, run \
         `tenet sync --restore` in a clone that has it.",
    ))
}
