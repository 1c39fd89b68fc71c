//! A second account of what a workflow promises. It has no tree: each work only knows which others
//! are before it, and which executions it is in.

use std::collections::{BTreeMap, BTreeSet};

use tenet_state::*;

#[derive(Default)]
pub(super) struct FlowModel {
    works: BTreeMap<TaskId, Leaf>,
    /// The roots in which something has ended undone.
    doomed: BTreeSet<TaskId>,
    cancelled: BTreeSet<TaskId>,
}

#[derive(Clone)]
pub(super) struct Leaf {
    /// The root first.
    within: Vec<TaskId>,
    before: Vec<TaskId>,
    attempts_left: u8,
    is_uncertain: bool,
    phase: Phase,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Phase {
    Idle,
    Out,
    Unknown,
    Done,
    Undone,
}

pub(super) fn leaves(id: TaskId, workflow: &Workflow, before: &[TaskId]) -> Vec<(TaskId, Leaf)> {
    let mut all: Vec<(TaskId, Leaf)> = Vec::new();
    for (step, members) in workflow.steps.iter().enumerate() {
        let before = Vec::from_iter(before.iter().copied().chain(all.iter().map(|it| it.0)));
        for (key, member) in members {
            let own = id.of_member(step, key);
            all.extend(match member {
                Member::Workflow(inner) => leaves(own, inner, &before),
                Member::Work(work) => {
                    let (before, is_uncertain) =
                        (before.clone(), work.effect == Some(Effect::Uncertain));
                    vec![(
                        own,
                        Leaf {
                            within: Vec::new(),
                            before,
                            attempts_left: work.attempts,
                            is_uncertain,
                            phase: Phase::Idle,
                        },
                    )]
                }
            });
        }
    }
    all.iter_mut().for_each(|(_, leaf)| leaf.within.insert(0, id));
    all
}

impl FlowModel {
    /// Whether an event that the fold accepted may count.
    pub(super) fn allows(&mut self, task: TaskId, act: &Act) -> bool {
        if let Act::Start(start) = act {
            self.works.extend(leaves(task, &start.workflow, &[]));
            return true;
        }
        if let Act::Cancellation(_) = act {
            let is_under = |(id, leaf): &(&TaskId, &Leaf)| {
                leaf.phase != Phase::Done && (**id == task || leaf.within.contains(&task))
            };
            Vec::from_iter(self.works.iter().filter(is_under).map(|it| *it.0))
                .into_iter()
                .for_each(|id| self.set(id, Phase::Undone));
            self.cancelled.insert(task);
            return true;
        }
        let Some(leaf) = self.works.get(&task).cloned() else { return true };
        let is_cut_short =
            matches!(act, Act::Expiry(_) | Act::Surrender(Surrender { failed: false, .. }));
        match (act, leaf.phase) {
            (Act::Claim(_), Phase::Idle) => {
                self.works.insert(
                    task,
                    Leaf {
                        attempts_left: leaf.attempts_left - 1,
                        phase: Phase::Out,
                        ..leaf.clone()
                    },
                );
                return !self.doomed.contains(&leaf.within[0])
                    && leaf.before.iter().all(|id| self.works[id].phase == Phase::Done);
            }
            (_, Phase::Out) if is_cut_short && leaf.is_uncertain => self.set(task, Phase::Unknown),
            (Act::Answer(_) | Act::Landing(_), Phase::Out)
            | (Act::Resolution(Resolution { failed: false, .. }), Phase::Unknown) => {
                self.set(task, Phase::Done);
            }
            (Act::Verdict(Verdict { decision: Decision::Reject, .. }), Phase::Out) => {
                self.set(task, Phase::Undone)
            }
            (
                Act::Expiry(_)
                | Act::Surrender(_)
                | Act::Verdict(Verdict { decision: Decision::Revise, .. }),
                Phase::Out,
            ) => self.end_attempt(task),
            (Act::Resolution(_), Phase::Unknown) => self.retry(task),
            (Act::Submission(_) | Act::Refresh(_) | Act::Verdict(_), Phase::Out) => {}
            _ => return false,
        }
        true
    }

    pub(super) fn end_attempt(&mut self, task: TaskId) {
        if self.works.get(&task).is_some_and(|leaf| leaf.phase == Phase::Out) {
            self.retry(task);
        }
    }

    fn retry(&mut self, task: TaskId) {
        self.set(
            task,
            if self.works[&task].attempts_left == 0 { Phase::Undone } else { Phase::Idle },
        );
    }

    fn set(&mut self, task: TaskId, phase: Phase) {
        let leaf = self.works.get_mut(&task).unwrap();
        leaf.phase = phase;
        self.doomed.extend((phase == Phase::Undone).then_some(leaf.within[0]));
    }

    /// A root has ended exactly when nothing under it is out or can still start.
    pub(super) fn check(&self, state: &State) {
        for root in state.executions() {
            let phases = Vec::from_iter(
                self.works.values().filter(|it| it.within[0] == root.id).map(|it| it.phase),
            );
            let end = if self.cancelled.contains(&root.id) {
                Some(TaskState::Cancelled)
            } else if self.doomed.contains(&root.id) {
                phases
                    .iter()
                    .all(|it| !matches!(it, Phase::Out | Phase::Unknown))
                    .then_some(TaskState::Failed)
            } else {
                phases.iter().all(|it| *it == Phase::Done).then_some(TaskState::Done)
            };
            assert_eq!(
                root.end,
                end,
                "execution {} has works that are {phases:?}",
                root.id.short()
            );
            let are_settled = state.tasks_in(root.id).iter().all(|task| task.end.is_some());
            assert_eq!(are_settled, end.is_some(), "the root does not settle last");
        }
    }
}
