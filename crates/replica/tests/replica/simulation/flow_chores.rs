//! What is done with workflows, effects and the budget.

use fastrand::Rng;
use tenet_record::{Digest, EventId};
use tenet_replica::{ReplicaError, Transaction};
use tenet_state::*;

use super::chores::{commit, work};

const BUDGET_MICROS: [u64; 2] = [250, 100];

#[derive(Clone, Debug)]
pub(super) enum FlowChore {
    /// With the seed of its shape.
    Start(u64),
    Answer(TaskId, u64),
    Release(TaskId, u64, bool),
    Resolve(TaskId, u64, bool),
    Cancel(TaskId),
    Limit,
    Call(AllowanceId, u64),
    Close(AllowanceId),
    Tell,
}

/// Small, so that some get to their end within one history.
fn workflow(chance: &mut Rng, text: Digest, depth: usize) -> Workflow {
    let step = |chance: &mut Rng| {
        let members = (0..chance.usize(1..=if depth == 1 { 2 } else { 1 })).map(|number| {
            let member = match chance.u8(..10) {
                0..3 if depth < 3 => Member::Workflow(workflow(chance, text, depth + 1)),
                3 => Member::Work(work(text, Asks::Change, 2)),
                4..7 => Member::Work(work(text, Asks::Command, chance.u8(1..=2))),
                _ => Member::Work(work(text, Asks::Judgment, chance.u8(1..=2))),
            };
            (format!("m{number}").parse().unwrap(), member)
        });
        members.collect()
    };
    let steps = (0..chance.usize(1..=2)).map(|_| step(chance)).collect();
    Workflow { name: "flow".parse().unwrap(), version: 1, steps }
}

impl FlowChore {
    /// Absent to leave the turn to a chore about changes.
    pub(super) fn choose(chance: &mut Rng, state: &State, open: &[Task]) -> Option<Self> {
        let roll = chance.u8(..100);
        if roll < 30 && state.open_executions().is_empty() {
            return Some(Self::Start(chance.u64(..)));
        }
        if roll < 40 && state.org().chart().budget.is_none() {
            return Some(Self::Limit);
        }
        let (tasks, roll) = (state.tasks(), chance.u8(..100));
        let attempts = tasks.iter().flat_map(|task| &task.attempts);
        let allowance =
            attempts.filter_map(|it| state.allowance(AllowanceId(it.id.0))).rfind(|it| it.is_open);
        let task = chance.choice(open)?;
        let lease =
            task.attempts.len() as u64 - u64::from(task.attempts.len() > 1 && chance.u8(..4) == 0);
        let is_answerable = task.running().is_some() && task.work().asks != Asks::Change;
        Some(match (roll, allowance) {
            (0..2, _) => Self::Cancel([task.within?.root, task.within?.parent][chance.usize(..2)]),
            (2..6, _) => Self::Tell,
            (6..22, Some(it)) => Self::Call(it.id, chance.u64(..200)),
            (22..28, Some(it)) => Self::Close(it.id),
            (28..80, _) if task.unknown().is_some() => Self::Resolve(task.id, lease, chance.bool()),
            (28..48, _) if is_answerable => Self::Release(task.id, lease, chance.bool()),
            (48..92, _) if is_answerable => Self::Answer(task.id, lease),
            (92..94, _) => Self::Answer(task.id, lease),
            _ => return None,
        })
    }

    pub(super) fn perform(
        &self,
        transaction: &mut Transaction,
        text: Digest,
    ) -> Result<EventId, ReplicaError> {
        let (entity, act) = match *self {
            Self::Start(seed) => {
                let (workflow, inputs) =
                    (workflow(&mut Rng::with_seed(seed), text, 1), Default::default());
                (
                    text,
                    Act::Start(Start {
                        workflow,
                        commit: commit("first"),
                        inputs,
                        priority: 0,
                        data: DataClass::Internal,
                    }),
                )
            }
            Self::Answer(task, lease) => {
                (task.0, Act::Answer(Answer { lease, text, sequel: None }))
            }
            Self::Release(task, lease, failed) => {
                (task.0, Act::Surrender(Surrender { lease, failed, unstarted: false }))
            }
            Self::Resolve(task, lease, failed) => {
                (task.0, Act::Resolution(Resolution { lease, failed, why: text }))
            }
            Self::Cancel(id) => (id.0, Act::Cancellation(Cancellation { because: None })),
            Self::Limit => {
                let [limit, allowance] = BUDGET_MICROS.map(Micros::new);
                let motions = vec![Motion::Reform(Reform::Budget {
                    budget: Some(Budget { window: Window::Day, limit, allowance }),
                })];
                let (digest, review) =
                    (Motions::digest(&motions)?, transaction.state()?.terms(Class::Org));
                let review = transaction
                    .act(digest, &Act::Motions(Motions { motions, because: None, review }))?;
                let verdict = Verdict {
                    decision: Decision::Approve,
                    digest,
                    known: transaction.known(),
                    comment: None,
                };
                (review.0, Act::Verdict(verdict))
            }
            Self::Call(allowance, micros) => {
                let (brief, entries, failed, input_tokens, output_tokens) = Default::default();
                let (model, cost, costing) = ("model".into(), Micros::new(micros), Costing::Priced);
                let call = Call {
                    model,
                    brief,
                    entries,
                    prompt: text,
                    reply: text,
                    failed,
                    input_tokens,
                    output_tokens,
                    cost,
                    costing,
                };
                (allowance.0, Act::Call(call))
            }
            Self::Close(allowance) => (allowance.0, Act::Closure(Closure {})),
            Self::Tell => (Exhaustion::id(), Act::Exhaustion(Exhaustion {})),
        };
        transaction.act(entity, &act)
    }
}
