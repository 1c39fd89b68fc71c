//! A second, much smaller account of who has a task and which commits may land.

use std::collections::BTreeMap;

use tenet_record::{Digest, EventId};
use tenet_state::*;

use super::flow_model::leaves;

#[derive(Default)]
pub(super) struct WorkModel {
    /// Those that have not ended.
    tasks: BTreeMap<Digest, Phase>,
    /// The task of each review.
    reviews: BTreeMap<Digest, Digest>,
    claims: BTreeMap<Digest, u64>,
    pub(super) landed: Vec<CommitId>,
}

enum Phase {
    Free,
    Held(u64, Author),
    Offered { review: Digest, commit: CommitId, author: Author, is_approved: bool },
}

impl WorkModel {
    pub(super) fn is_review(&self, entity: Digest) -> bool {
        self.reviews.contains_key(&entity)
    }

    /// The task that an event is about.
    pub(super) fn task(&self, entity: Digest) -> TaskId {
        TaskId(self.reviews.get(&entity).copied().unwrap_or(entity))
    }

    /// An overrun ends the attempt that has this lease.
    pub(super) fn end(&mut self, task: TaskId, lease: u64) -> bool {
        let is_held = matches!(self.tasks.get(&task.0), Some(Phase::Held(own, _)) if *own == lease);
        is_held && self.tasks.insert(task.0, Phase::Free).is_some()
    }

    /// Whether an event that the fold accepted may count.
    pub(super) fn allows(
        &mut self,
        event: EventId,
        entity: Digest,
        act: &Act,
        (by, is_board): (Author, bool),
    ) -> bool {
        let task = self.task(entity).0;
        let offered = |candidate: &Candidate, author| Phase::Offered {
            review: event.0,
            commit: candidate.commit.clone(),
            author,
            is_approved: false,
        };
        if let Act::Start(start) = act {
            self.tasks.extend(
                leaves(TaskId(entity), &start.workflow, &[])
                    .into_iter()
                    .map(|it| (it.0.0, Phase::Free)),
            );
            return true;
        }
        let next = match (act, self.tasks.remove(&task)) {
            (Act::Admission(_), None) => Phase::Free,
            (Act::Cancellation(_), _) => return true,
            (Act::Resolution(it), Some(Phase::Free)) if !it.failed => return true,
            (Act::Resolution(_), Some(Phase::Free)) => Phase::Free,
            (Act::Answer(it), Some(Phase::Held(lease, worker))) => {
                return (it.lease, by.person) == (lease, worker.person);
            }
            (Act::Surrender(it), Some(Phase::Held(lease, worker)))
                if (it.lease, by.person) == (lease, worker.person) =>
            {
                Phase::Free
            }
            (Act::Claim(_), Some(Phase::Free)) => {
                Phase::Held(*self.claims.entry(task).and_modify(|it| *it += 1).or_insert(1), by)
            }
            (Act::Expiry(it), Some(Phase::Held(lease, _))) if it.lease == lease => Phase::Free,
            (Act::Submission(it), Some(Phase::Held(lease, worker)))
                if (it.lease, by.person) == (lease, worker.person) =>
            {
                self.reviews.insert(event.0, task);
                offered(&it.candidate, by)
            }
            (Act::Refresh(it), Some(Phase::Offered { review, author, .. }))
                if it.replaces.0 == review =>
            {
                self.reviews.insert(event.0, task);
                offered(&it.candidate, author)
            }
            (Act::Verdict(it), Some(Phase::Offered { review, commit, author, .. }))
                if review == entity && is_board =>
            {
                match it.decision {
                    Decision::Approve if author == by => return false,
                    Decision::Approve => {
                        Phase::Offered { review, commit, author, is_approved: true }
                    }
                    Decision::Revise => Phase::Free,
                    Decision::Reject => return true,
                }
            }
            (Act::Landing(it), Some(Phase::Offered { commit, is_approved: true, .. }))
                if it.commit == commit =>
            {
                self.landed.push(commit);
                return true;
            }
            _ => return false,
        };
        self.tasks.insert(task, next);
        true
    }
}
