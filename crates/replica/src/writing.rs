//! Writes that this clone's own chain can take.

use tenet_record::{LedgerError, RecordError, Turn};
use tenet_state::Home;

use crate::transaction::Written;
use crate::{Replica, ReplicaError, Request, Transaction, View};

/// Only a writer that takes no lock can move the record under ours, so this is seldom more than
/// one.
pub(crate) const MAX_ATTEMPTS: usize = 10;

/// The answer of a transaction, and what it would write.
pub(crate) type Decided<T> = (T, Option<Written>);

impl Replica<'_> {
    /// Runs `decide` and makes its acts durable. It runs again if the record moved meanwhile.
    pub fn transact<T, E: From<ReplicaError>>(
        self,
        request: &Request,
        decide: impl FnMut(&mut Transaction) -> Result<T, E>,
    ) -> Result<T, E> {
        let answer = self.transact_in_chain(request, decide)?;
        answer.ok_or_else(|| ReplicaError::from(LedgerError::Behind).into())
    }

    /// As [`Self::transact`]. It writes and gives nothing if an act belongs in a ledger, or depends
    /// on one that is ahead of this clone.
    pub fn transact_in_chain<T, E: From<ReplicaError>>(
        self,
        request: &Request,
        mut decide: impl FnMut(&mut Transaction) -> Result<T, E>,
    ) -> Result<Option<T>, E> {
        for _ in 0..MAX_ATTEMPTS {
            let mut turn = Turn::wait(self.store).map_err(ReplicaError::from)?;
            let mut view = View::at(self, turn.tips().clone())?;
            let (answer, Written { chain, mut fold, .. }) =
                match view.decide(request, Some(Home::Git), &mut decide)? {
                    Some((answer, Some(written))) => (answer, written),
                    unwritten => return Ok(unwritten.map(|(answer, _)| answer)),
                };
            match turn.append(&chain) {
                Err(RecordError::Moved) => {}
                appended => {
                    fold.end_commit(&appended.map_err(ReplicaError::from)?);
                    view.fold = fold;
                    return Ok(Some(answer));
                }
            }
        }
        Err(ReplicaError::from(RecordError::Moved).into())
    }

    /// Takes the bodies that were redacted off this clone's shelves, and counts them.
    pub fn erase_redacted(self) -> Result<usize, ReplicaError> {
        let mut turn = Turn::wait(self.store)?;
        let mut view = View::at(self, turn.tips().clone())?;
        let redacted = view.ask(|view| Ok::<_, ReplicaError>(view.state().redacted()))?;
        Ok(turn.erase(&redacted)?)
    }
}

impl View<'_> {
    /// Absent if it needs lines that this clone lacks, or another store than `only`.
    pub(crate) fn decide<T, E: From<ReplicaError>>(
        &mut self,
        request: &Request,
        only: Option<Home>,
        decide: &mut impl FnMut(&mut Transaction) -> Result<T, E>,
    ) -> Result<Option<Decided<T>>, E> {
        self.check_pin()?;
        let time = self.ledger_head().map_or(request.time, |head| head.now);
        let request = &Request { time, ..request.clone() };
        self.ask_as_is(|view| {
            view.state().was_asked_of_work();
            let mut transaction = Transaction::new(view.trial(), request);
            let answer = decide(&mut transaction);
            let is_of_work =
                view.state().was_asked_of_work() || transaction.writes_to(Home::Ledger);
            match view.lag() {
                Some(LedgerError::Behind) if is_of_work => return Ok(None),
                Some(lag) if is_of_work => return Err(ReplicaError::from(lag.clone()).into()),
                _ => {}
            }
            let answer = answer?;
            let strays = |home| only.is_some_and(|it| it != home) && transaction.writes_to(home);
            if strays(Home::Git) || strays(Home::Ledger) {
                return Ok(None);
            }
            Ok(Some((answer, transaction.finish(view, is_of_work)?)))
        })
    }
}
