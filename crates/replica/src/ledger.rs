//! Writes to a ledger that need no remote, and the way back from one.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::sync::Arc;

use tenet_record::{
    Batch, Clerk, Head, Ledger, LedgerError, Line, RecordError, RecordId, Run, Slot, Turn,
};
use tenet_state::{Abandonment, Act, Home, Outcome, Refusal};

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
        match desk.and_then(|clerk| clerk.append(&self.head, &self.rows, self.chain)) {
            // A decision needs no more than git, and the next writer does this for it.
            Err(LedgerError::Denied(_) | LedgerError::Closed) if self.rows.lines.is_empty() => {
                Ok(())
            }
            posted => posted,
        }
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
        let Written { chain, rows, mut fold } = written;
        let posting = Posting::of(self, rows, fold.state().chain())?;
        let head = match turn.filter(|_| !chain.lines.is_empty()) {
            Some(mut turn) => Some(turn.append(&chain)?),
            None => self.tips.get(&Slot::Record).cloned(),
        };
        posting.map(|posting| posting.post(desk)).transpose()?;
        head.inspect(|head| fold.end_commit(head));
        self.fold = fold;
        Ok(())
    }

    /// Every line of the history, in its order, as it was written.
    pub fn lines(&self) -> Result<Vec<Line>, ReplicaError> {
        let (state, commits) = (self.state(), self.commits(false)?);
        let unwrapped = |line: &Line| line.row().unwrap_or_else(|| line.clone());
        let rows = self.own_rows()?;
        let known = commits.lines().flat_map(|line| [line.clone(), unwrapped(line)]).chain(rows);
        let mut by_id = HashMap::<_, VecDeque<Line>>::new();
        for line in known {
            let copies = by_id.entry(line.id()).or_default();
            if !copies.contains(&line) {
                copies.push_back(line);
            }
        }
        let steps = (0..state.events()).filter_map(|place| state.step(place));
        Ok(Vec::from_iter(steps.filter_map(|step| {
            let copies = by_id.get_mut(&step.id)?;
            if copies.len() > 1 { copies.pop_front() } else { copies.front().cloned() }
        })))
    }

    /// What a ledger that is adopted now starts with.
    pub fn busy_lines(&self) -> Result<Vec<Line>, ReplicaError> {
        let is_busy = |place: &usize| match self.state().step(*place).map(|step| step.outcome) {
            Some(Outcome::Accepted(act)) => act.home() == Home::Ledger,
            _ => false,
        };
        let lines = self.lines()?.into_iter().enumerate();
        Ok(lines.filter(|(place, _)| is_busy(place)).map(|(_, line)| line).collect())
    }

    /// The rows of the ledger that are not copies.
    fn own_rows(&self) -> Result<Vec<Line>, LedgerError> {
        let Some(adopted) = self.state().ledger() else { return Ok(Vec::new()) };
        let unreached = || self.lag().cloned().unwrap_or(LedgerError::Unset);
        let (ledger, _) = self.sight.reached.as_ref().ok_or_else(unreached)?;
        let sheet = ledger.read(adopted.copied.count)?;
        let rows = sheet.rows.iter().fold(adopted.copied, |run, row| run.then(row.id()));
        let is_whole = (sheet.head.epoch, sheet.head.rows) == (adopted.epoch, rows);
        if is_whole { Ok(sheet.rows) } else { Err(LedgerError::Lost) }
    }
}

impl Transaction<'_> {
    /// Brings every row of a ledger that is closed back to git, and counts them. One that `is_lost`
    /// is given up with its rows.
    pub fn abandon(&mut self, is_lost: bool) -> Result<usize, ReplicaError> {
        let none = || Refusal::NoChange("the record has no ledger".to_owned());
        let state = self.state()?;
        let (record, adopted) = state.record().zip(state.ledger().copied()).ok_or_else(none)?;
        let rows = if is_lost { Vec::new() } else { self.view.own_rows()? };
        let named = rows.iter().filter_map(|row| {
            let event = row.decode().ok()?;
            Some(Act::decode(&event.kind, event.body.get()).ok()??.receipts(event.entity?))
        });
        let named = BTreeSet::from_iter(named.flatten().filter(|it| !state.is_redacted(*it)));
        let bodies = match &self.view.sight.reached {
            _ if is_lost => Vec::new(),
            Some((ledger, head)) if !head.is_open => {
                ledger.receipts(&Vec::from_iter(named))?.into_values().collect()
            }
            _ => return Err(LedgerError::Moved.into()),
        };
        self.take_back(&rows, bodies)?;
        let all = rows.iter().fold(adopted.copied, |run, row| run.then(row.id()));
        self.act(record.0, &Act::Abandonment(Abandonment { rows: all }))?;
        Ok(rows.len())
    }
}
