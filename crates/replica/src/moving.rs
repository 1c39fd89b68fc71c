//! The lines that go to a ledger when it is adopted, and come back when it is abandoned.

use std::collections::{BTreeSet, HashMap, VecDeque};

use tenet_record::{LedgerError, Line};
use tenet_state::{Abandonment, Act, Home, Outcome, Refusal};

use crate::{ReplicaError, Transaction, View};

impl View<'_> {
    /// Every line of the history, in its order, as it was written.
    pub fn lines(&self) -> Result<Vec<Line>, ReplicaError> {
        let (state, commits) = (self.state(), self.commits(false)?);
        let with_its_row = |line: &Line| [line.clone()].into_iter().chain(line.row());
        // One event can be there twice, as with and without its signature.
        let mut by_id = HashMap::<_, VecDeque<Line>>::new();
        for line in commits.lines().flat_map(with_its_row).chain(self.own_rows()?) {
            by_id.entry(line.id()).or_default().push_back(line);
        }
        let steps = (0..state.events()).filter_map(|place| state.step(place));
        Ok(steps.filter_map(|step| by_id.get_mut(&step.id)?.pop_front()).collect())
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
        let rows = adopted.copied.then_all(&sheet.rows);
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
        let all = adopted.copied.then_all(&rows);
        self.act(record.0, &Act::Abandonment(Abandonment { rows: all }))?;
        Ok(rows.len())
    }
}
