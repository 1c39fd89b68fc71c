//! What workers and signers try to do with tasks, each from what their own clone last saw.

use fastrand::Rng;
use jiff::SignedDuration;
use tenet_record::{Digest, EventId};
use tenet_replica::{ReplicaError, Transaction};
use tenet_state::*;

use super::flow_chores::FlowChore;

#[derive(Clone, Debug)]
pub(super) enum Chore {
    Create,
    /// With whether it takes an allowance.
    Claim(TaskId, bool),
    Expire(TaskId, u64),
    Submit(TaskId, u64),
    Decide(ReviewId, Decision),
    Refresh(ReviewId),
    Land(ReviewId),
    Cancel(TaskId),
    Flow(FlowChore),
}

pub(super) fn commit(name: &str) -> CommitId {
    Digest::of(name).to_string().try_into().unwrap()
}

pub(crate) fn work(text: Digest, asks: Asks, attempts: u8) -> Work {
    let (scopes, branch, needs) = (vec![Scope::Root], "main".into(), Default::default());
    let effect = (asks == Asks::Command).then_some(Effect::Uncertain);
    Work {
        text,
        asks,
        scopes,
        branch,
        to: None,
        needs,
        attempts,
        effect,
        timeout_seconds: None,
        duty: None,
    }
}

impl Chore {
    /// Some come too early or too late on purpose.
    pub(super) fn choose(chance: &mut Rng, state: &State, tip: &CommitId) -> Self {
        let mut open = state.open_tasks();
        if chance.u8(..8) > 0 {
            open.retain(|task| task.is_due);
        }
        if let Some(chore) = FlowChore::choose(chance, state, &open) {
            return Self::Flow(chore);
        }
        let Some(task) = chance.choice(&open).filter(|_| open.len() > 1 || chance.u8(..4) > 0)
        else {
            return Self::Create;
        };
        let any_lease = chance.choice(&task.attempts).map_or(0, |attempt| attempt.lease);
        let change = task.review().and_then(|review| state.change(review).ok());
        let is_approved =
            |it: &Change| state.review(it.review).unwrap().status == ReviewStatus::Approved;
        match (chance.u8(..100), task.running(), change) {
            (0..3, ..) => Self::Cancel(task.id),
            (3..10, ..) => Self::Claim(task.id, chance.bool()),
            (10..16, ..) => Self::Submit(task.id, any_lease),
            (16..40, Some(attempt), _) => Self::Expire(task.id, attempt.lease),
            (_, Some(attempt), _) => Self::Submit(task.id, attempt.lease),
            (16..22, _, Some(it)) => Self::Decide(it.review, Decision::Revise),
            (22..26, _, Some(it)) => Self::Decide(it.review, Decision::Reject),
            (26..70, _, Some(it)) if it.candidate.base != *tip => Self::Refresh(it.review),
            (roll, _, Some(it)) if is_approved(&it) || roll > 80 => Self::Land(it.review),
            (_, _, Some(it)) => Self::Decide(it.review, Decision::Approve),
            (_, None, None) => Self::Claim(task.id, chance.bool()),
        }
    }

    /// `tip` is where the remote's branch stands.
    pub(super) fn perform(
        &self,
        transaction: &mut Transaction,
        tip: CommitId,
    ) -> Result<EventId, ReplicaError> {
        if let Some(step) = transaction.resume_all().pop() {
            return Ok(step.id);
        }
        let (name, now) = (transaction.request().id.to_string(), transaction.request().time);
        let (text, known) =
            (transaction.file(format!("the work of {name}").as_bytes())?, transaction.known());
        let footprint = Footprint {
            paths: vec!["a".into()],
            classes: [ChangeClass::Code].into(),
            ..Footprint::default()
        };
        let candidate = |base| Candidate {
            awaits: Vec::new(),
            commit: commit(&name),
            base,
            pack: text,
            footprint,
            land: Land::Push,
            evidence: Vec::new(),
        };
        let state = transaction.state()?;
        let (entity, act) = match *self {
            Self::Flow(ref chore) => return chore.perform(transaction, text),
            Self::Create => {
                let work = work(text, Asks::Change, 4);
                (
                    text,
                    Act::Admission(Admission {
                        work,
                        after: Vec::new(),
                        priority: 0,
                        data: DataClass::Internal,
                    }),
                )
            }
            Self::Claim(task, metered) => {
                let until = now + SignedDuration::from_secs(60);
                (
                    task.0,
                    Act::Claim(Claim {
                        lease: None,
                        base: tip,
                        until,
                        offer: Offer::default(),
                        effect: Effect::Free,
                        metered,
                    }),
                )
            }
            Self::Expire(task, lease) => (task.0, Act::Expiry(Expiry { lease })),
            Self::Submit(id, lease) => {
                let task = state.task(id)?;
                let candidate = candidate(task.attempts.last().map_or(tip, |it| it.base.clone()));
                let review = state.terms_of(&task, &candidate);
                (
                    id.0,
                    Act::Submission(Submission { lease, candidate, because: None, review }.into()),
                )
            }
            Self::Refresh(replaces) => {
                let (task, candidate) = (state.task(state.change(replaces)?.task)?, candidate(tip));
                let review = state.terms_of(&task, &candidate);
                (task.id.0, Act::Refresh(Refresh { replaces, candidate, review }.into()))
            }
            Self::Decide(review, decision) => {
                let digest = state.change(review)?.candidate.digest();
                (review.0, Act::Verdict(Verdict { decision, digest, known, comment: None }))
            }
            Self::Land(review) => {
                let Change { task, candidate, .. } = state.change(review)?;
                (task.0, Act::Landing(Landing { review, commit: candidate.commit }))
            }
            Self::Cancel(task) => (task.0, Act::Cancellation(Cancellation { because: None })),
        };
        transaction.act(entity, &act)
    }
}
