//! The one gate for what models cost. Amounts are in US dollars.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tenet_record::{Digest, id_type};

use crate::money::day_of;
use crate::tables::{Table, Tag};
use crate::{Author, Call, Micros, Position, Refusal, ReviewId, State, TaskId, Window};

const ALLOWANCES: Table<Digest, Allowance> = Table::new(Tag::Allowances);
/// By their day, those that are not closed.
const OPEN: Table<(usize, Digest), AllowanceId> = Table::new(Tag::OpenAllowances);
/// What the allowances of each day have spent.
const DAYS: Table<usize, Micros> = Table::new(Tag::Days);
/// By a window's first day, the budget that the board was told is spent.
const TOLD: Table<usize, Budget> = Table::new(Tag::Told);
const CHARGES: Table<usize, Charge> = Table::new(Tag::Charges);

id_type! {
    /// That of its attempt or its review, and for a probe that of its event.
    AllowanceId
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Budget {
    pub window: Window,
    pub limit: Micros,
    /// What is set aside for each attempt.
    pub allowance: Micros,
}

/// A part of the budget that is one process's to spend.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Allowance {
    pub id: AllowanceId,
    pub holder: Author,
    pub purpose: Purpose,
    pub position: Option<Position>,
    /// Its calls count in the window of this time.
    pub time: Timestamp,
    /// Absent where there is no budget.
    pub amount: Option<Micros>,
    pub spent: Micros,
    /// The receipt of the last reply that came whole.
    pub reply: Option<Digest>,
    /// One whose holder died stays open, since a call may have gone unrecorded.
    pub is_open: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Purpose {
    Attempt(TaskId, u64),
    Review(TaskId, ReviewId),
    Probe,
}

/// A call, with what it was for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Charge {
    pub call: Call,
    pub purpose: Purpose,
    pub position: Option<Position>,
    pub time: Timestamp,
}

/// One window of a budget.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Balance {
    pub budget: Budget,
    pub spent: Micros,
    pub open: Vec<Allowance>,
    pub is_told: bool,
}

impl Purpose {
    pub fn task(self) -> Option<TaskId> {
        match self {
            Self::Attempt(task, _) | Self::Review(task, _) => Some(task),
            Self::Probe => None,
        }
    }
}

impl Allowance {
    pub fn left(&self) -> Option<Micros> {
        self.amount.map(|amount| amount - self.spent)
    }

    /// Whether its review may have another, since no model has read that.
    pub fn came_to_nothing(&self) -> bool {
        matches!(self.purpose, Purpose::Review(..))
            && !self.is_open
            && self.reply.is_none()
            && self.spent == Micros::ZERO
    }

    pub fn is_overrun(&self) -> bool {
        self.amount.is_some_and(|amount| self.spent > amount)
    }
}

impl Balance {
    pub fn held(&self) -> Micros {
        self.open.iter().filter_map(Allowance::left).sum()
    }

    pub fn left(&self) -> Micros {
        self.budget.limit - self.spent - self.held()
    }

    /// Whether no more allowance would fit, even if all that are open were given back.
    pub fn is_spent(&self) -> bool {
        self.budget.limit - self.spent < self.budget.allowance
    }
}

impl State {
    pub fn allowance(&self, id: AllowanceId) -> Option<Allowance> {
        self.tables.get(ALLOWANCES, id.0)
    }

    pub fn allowance_ids(&self, digits: &str) -> Vec<Digest> {
        self.tables.digests(ALLOWANCES, digits)
    }

    /// Oldest first.
    pub fn charges(&self) -> Vec<Charge> {
        self.tables.values(CHARGES, ())
    }

    /// Absent where there is no budget.
    pub fn balance(&self, time: Timestamp) -> Option<Balance> {
        let budget = self.org().chart().budget?;
        let days = budget.window.days(time);
        let open = days.clone().flat_map(|day| self.tables.values(OPEN, day));
        Some(Balance {
            budget,
            spent: days.clone().filter_map(|day| self.tables.get(DAYS, day)).sum(),
            open: open.filter_map(|id| self.allowance(id)).collect(),
            is_told: self.tables.get(TOLD, *days.start()) == Some(budget),
        })
    }

    /// The amount that a new allowance would have.
    pub fn check_budget(&self, time: Timestamp) -> Result<Option<Micros>, Refusal> {
        match self.balance(time) {
            Some(it) if it.is_spent() => Err(Refusal::BudgetSpent(it.budget.window)),
            Some(it) if it.left() < it.budget.allowance => Err(Refusal::BudgetHeld(it.open.len())),
            balance => Ok(balance.map(|it| it.budget.allowance)),
        }
    }

    pub(crate) fn put_allowance(&mut self, allowance: &Allowance) {
        let key = (day_of(allowance.time), allowance.id.0);
        match allowance.is_open {
            true => self.tables.put(OPEN, key, &allowance.id),
            false => self.tables.remove(OPEN, key),
        }
        self.tables.put(ALLOWANCES, allowance.id.0, allowance);
    }

    pub(crate) fn charge(&mut self, allowance: &Allowance, call: &Call, time: Timestamp) {
        let day = day_of(allowance.time);
        self.tables.put(DAYS, day, &(self.tables.get(DAYS, day).unwrap_or_default() + call.cost));
        let (call, purpose, position) =
            (call.clone(), allowance.purpose, allowance.position.clone());
        self.tables.put(CHARGES, self.tally.calls, &Charge { call, purpose, position, time });
        self.tally.calls += 1;
    }

    pub(crate) fn tell(&mut self, budget: Budget, time: Timestamp) {
        self.tables.put(TOLD, *budget.window.days(time).start(), &budget);
    }
}
