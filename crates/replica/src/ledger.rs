//! Writes to a ledger that need no remote.

use std::sync::Arc;

use tenet_record::{
    Batch, Clerk, Head, Ledger, LedgerError, RecordError, RecordId, Run, Slot, Turn,
};
use tenet_state::Home;

use crate::transaction::Written;
use crate::writing::MAX_ATTEMPTS;
use crate::{Replica, ReplicaError, Request, Transaction, View};

/// A writer's turn at the ledger, or why it has none. That matters only once it has rows to add.
pub(crate) type Desk<'a> = Result<Box<dyn Clerk + 'a>, LedgerError>;

pub(crate) fn wait(ledger: &Result<Arc<dyn Ledger>, LedgerError>) -> Desk<'_> {
    ledger.as_ref().map_err(Clone::clone)?.lock()
}

/// What is left to tell the ledger, once git has its part of a transaction.
pub(crate) struct Posting {
    head: Head,
    rows: Batch,
    chain: Run,
}

impl Posting {
    /// Absent if the ledger has no part in it. `chain` must be in its final order.
    pub(crate) fn of(view: &View, rows: Batch, chain: Run) -> Result<Option<Self>, LedgerError> {
        match view.ledger_head().filter(|head| head.is_open && view.lag().is_none()) {
            Some(head) if !rows.lines.is_empty() || chain.count > head.chain.count => {
                Ok(Some(Self { head, rows, chain }))
            }
            _ if rows.lines.is_empty() => Ok(None),
            _ => Err(view.lag().cloned().unwrap_or(LedgerError::Closed)),
        }
    }

    pub(crate) fn post(&self, desk: Desk) -> Result<(), LedgerError> {
        desk?.append(&self.head, &self.rows, self.chain)
    }
}

impl Replica<'_> {
    pub(crate) fn ledger_of(self, record: RecordId) -> Result<Arc<dyn Ledger>, LedgerError> {
        self.ledgers.ok_or(LedgerError::Unset)?.of(record)
    }

    /// As [`Replica::contest`], with the ledger as the judge. It writes and gives nothing if that
    /// takes the remote too: a row comes after all of its writer's chain, which must be shared.
    ///
    /// A clone that `is_alone` has the only copy of its record, so its own chain is final.
    pub fn enter<T, E: From<ReplicaError>>(
        self,
        (record, is_alone): (RecordId, bool),
        request: &Request,
        mut decide: impl FnMut(&mut Transaction) -> Result<T, E>,
    ) -> Result<Option<T>, E> {
        let ledger = self.ledger_of(record);
        for _ in 0..MAX_ATTEMPTS {
            let desk = ledger.as_ref().map_err(Clone::clone).and_then(|it| it.queue());
            let turn = is_alone.then(|| Turn::wait(self.store)).transpose();
            let turn = turn.map_err(ReplicaError::from)?;
            let mut view = self.view_of_any()?;
            let is_current = view.lag().is_none()
                && view.ledger_head().is_some_and(|head| head.is_open)
                && view.shared().chain == view.state().chain();
            if !is_alone && !is_current && matches!(view.lag(), None | Some(LedgerError::Behind)) {
                return Ok(None);
            }
            let only = (!is_alone).then_some(Home::Ledger);
            let Some((answer, written)) = view.decide(request, only, &mut decide)? else {
                let lag = view.lag().filter(|_| is_alone).cloned();
                return lag.map_or(Ok(None), |lag| Err(ReplicaError::from(lag).into()));
            };
            let Some(written) = written else {
                view.anchor(desk, view.state().chain());
                return Ok((is_alone || is_current).then_some(answer));
            };
            match view.write(written, turn, desk) {
                Err(RecordError::Moved | RecordError::Ledger(LedgerError::Moved)) => {}
                done => return Ok(done.map(|()| Some(answer)).map_err(ReplicaError::from)?),
            }
        }
        Err(ReplicaError::from(LedgerError::Moved).into())
    }

    /// Has the ledger's later rows come after all that this clone has shared, if it can be told.
    pub fn anchor(self) -> Result<(), ReplicaError> {
        let view = self.view_of_any()?;
        let is_due =
            view.ledger_head().is_some_and(|it| it.chain.count < view.shared().chain.count);
        if let Some(record) = view.state().record().filter(|_| is_due) {
            let ledger = self.ledger_of(record);
            drop(view);
            let (desk, view) = (wait(&ledger), self.view_of_any()?);
            view.anchor(desk, view.shared().chain);
        }
        Ok(())
    }
}

impl View<'_> {
    /// If it fails, the next row does the same.
    pub(crate) fn anchor(&self, desk: Desk, chain: Run) {
        if let Ok(Some(posting)) = Posting::of(self, Batch::default(), chain) {
            posting.post(desk).ok();
        }
    }

    fn write(
        &mut self,
        written: Written,
        turn: Option<Turn>,
        desk: Desk,
    ) -> Result<(), RecordError> {
        let Written { chain, rows, mut fold, is_of_work } = written;
        let posting = Posting::of(self, rows, fold.state().chain())?;
        let head = match turn.filter(|_| !chain.lines.is_empty()) {
            Some(mut turn) => Some(turn.append(&chain)?),
            None => self.tips.get(&Slot::Record).cloned(),
        };
        posting.map(|it| it.post(desk)).filter(|_| is_of_work).transpose()?;
        head.inspect(|head| fold.end_commit(head));
        self.fold = fold;
        Ok(())
    }
}
