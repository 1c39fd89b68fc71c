//! Claims and landings, which count only once the remote has them.

use tenet_record::{EventId, RecordError};
use tenet_replica::ReplicaError;
use tenet_state::{AttemptStatus, CommitId, Outcome, Refusal, State};

use super::World;
use super::writes::Attempt;
use crate::simulation::chores::{Chore, commit};
use crate::simulation::deeds::Deed;
use crate::simulation::flow_chores::FlowChore;
use crate::simulation::sites::Sites;

impl<S: Sites> World<S> {
    pub(super) fn work(&self, clone: usize) {
        let witness = self.clones[clone].witness.borrow();
        if witness.fold.state().record() != self.ledger.borrow().record {
            return;
        }
        let (attempt, chore) = self.clones[clone].unanswered.take().unwrap_or_else(|| {
            let chore =
                Chore::choose(&mut self.chance.borrow_mut(), witness.fold.state(), &self.tip());
            let is_agent = !matches!(
                chore,
                Chore::Decide(..) | Chore::Flow(FlowChore::Resolve(..) | FlowChore::Limit)
            ) && self.pick(4) > 0;
            (Attempt { is_agent, ..self.attempt(clone, Deed::File(0)) }, chore)
        });
        drop(witness);
        let process = self.process(clone);
        let link = self.link(clone, &process);
        self.clones[clone].is_syncing.set(true);
        let outcome = self.with_request(clone, &attempt, |request| {
            process.replica().contest(
                &link,
                &|_| self.count("lost contest"),
                request,
                |transaction| {
                    link.carried.replace(None);
                    let event = chore.perform(transaction, self.tip())?;
                    if let (Chore::Land(review), true) = (&chore, transaction.wrote()) {
                        let candidate = transaction.state()?.change(*review)?.candidate;
                        if candidate.base != self.tip() {
                            return Err(Refusal::NoChange("the base has moved".into()).into());
                        }
                        link.carried.replace(Some((candidate.base, candidate.commit)));
                    }
                    Ok::<_, ReplicaError>(event)
                },
            )
        });
        self.clones[clone].is_syncing.set(false);
        self.note(clone, &outcome, (attempt.clone(), chore.clone()));
        self.after(clone, &process, format!("{chore:?} as {}", attempt.request), &outcome);
    }

    fn note(&self, clone: usize, outcome: &Result<EventId, ReplicaError>, asked: (Attempt, Chore)) {
        match outcome {
            Ok(event) => {
                self.clones[clone].acknowledged.borrow_mut().insert(*event);
                let mut ledger = self.ledger.borrow_mut();
                ledger.promised.insert(*event);
                ledger.won.insert(*event);
            }
            Err(ReplicaError::Record(RecordError::Damaged(why))) => panic!("{why}"),
            Err(ReplicaError::Record(_)) => _ = self.clones[clone].unanswered.replace(Some(asked)),
            Err(ReplicaError::Refused(Refusal::Fenced(_))) => self.count("fenced worker"),
            Err(ReplicaError::Refused(Refusal::TaskIs { .. })) => self.count("late claim"),
            Err(ReplicaError::Refused(Refusal::Unapproved { .. })) => self.count("early landing"),
            Err(ReplicaError::Refused(Refusal::BudgetSpent(_) | Refusal::BudgetHeld(_))) => {
                self.count("over budget")
            }
            Err(_) => {}
        }
    }

    /// Where the remote's branch stands.
    pub(super) fn tip(&self) -> CommitId {
        self.ledger.borrow().branch.last().cloned().unwrap_or_else(|| commit("first"))
    }

    pub(super) fn count_ends(&self, state: &State) {
        for end in state.executions().into_iter().filter_map(|root| root.end) {
            self.count(&format!("workflow {end}"));
        }
        let attempts = state.tasks().into_iter().flat_map(|task| task.attempts);
        attempts
            .filter(|it| it.status == AttemptStatus::Overran)
            .for_each(|_| self.count("overrun"));
    }

    /// A remote that lost events can have given one task out twice, which nothing could prevent.
    pub(super) fn check_work(&self, state: &State, landed: &[CommitId]) {
        let ledger = self.ledger.borrow();
        if ledger.was_rewound {
            return;
        }
        assert_eq!(
            ledger.branch, landed,
            "the branch has other commits than were approved and landed"
        );
        for event in &ledger.won {
            let outcome = state.steps_of(*event).next().unwrap().outcome;
            assert!(
                matches!(outcome, Outcome::Accepted(_)),
                "a winner has lost after all: {outcome:?}"
            );
        }
    }
}
