//! A second account of the budget, which sums every allowance again for each question.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use tenet_record::{Digest, EventId};
use tenet_state::*;

#[derive(Default)]
pub(super) struct BudgetModel {
    /// By the day.
    pub(super) budget: Option<Budget>,
    allowances: BTreeMap<Digest, Share>,
    claims: BTreeMap<TaskId, u64>,
    told: BTreeSet<i64>,
}

struct Share {
    attempt: (TaskId, u64),
    time: Timestamp,
    amount: Option<u64>,
    spent: u64,
    is_open: bool,
}

fn day(time: Timestamp) -> i64 {
    time.as_second().max(0) / 86_400
}

impl BudgetModel {
    /// What is spent, and what is held.
    fn sums(&self, time: Timestamp) -> (u64, u64) {
        let shares = || self.allowances.values().filter(|it| day(it.time) == day(time));
        let held = shares()
            .filter(|it| it.is_open)
            .map(|it| it.amount.unwrap_or(0).saturating_sub(it.spent));
        (shares().map(|it| it.spent).sum(), held.sum())
    }

    /// No two allowances share a remainder.
    pub(super) fn allows(
        &mut self,
        event: EventId,
        task: TaskId,
        act: &Act,
        time: Timestamp,
    ) -> bool {
        let Act::Claim(claim) = act else { return true };
        let lease = *self.claims.entry(task).and_modify(|it| *it += 1).or_insert(1);
        if !claim.metered {
            return true;
        }
        let ((spent, held), amount) = (self.sums(time), self.budget.map(|it| it.allowance.get()));
        self.allowances.insert(
            event.0,
            Share { attempt: (task, lease), time, amount, spent: 0, is_open: true },
        );
        self.budget.is_none_or(|it| spent + held + it.allowance.get() <= it.limit.get())
    }

    /// It gives the attempt if that has overrun.
    pub(super) fn spend(&mut self, allowance: Digest, cost: Micros) -> Option<(TaskId, u64)> {
        let share = self.allowances.get_mut(&allowance).expect("a call has an allowance");
        share.spent += cost.get();
        share.amount.filter(|amount| share.spent > *amount).map(|_| share.attempt)
    }

    pub(super) fn close(&mut self, allowance: Digest) -> bool {
        self.allowances.get_mut(&allowance).is_some_and(|share| std::mem::take(&mut share.is_open))
    }

    pub(super) fn tell(&mut self, time: Timestamp) -> bool {
        self.budget.is_some_and(|it| self.sums(time).0 + it.allowance.get() > it.limit.get())
            && self.told.insert(day(time))
    }

    pub(super) fn check(&self, state: &State) {
        for Share { time, .. } in self.allowances.values().filter(|_| self.budget.is_some()) {
            let balance = state.balance(*time).unwrap();
            assert_eq!(
                (balance.spent.get(), balance.held().get()),
                self.sums(*time),
                "a cost was lost"
            );
        }
    }
}
