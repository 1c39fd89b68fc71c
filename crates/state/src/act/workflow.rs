//! The admission of a workflow. The event's entity is its root.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tenet_record::Digest;

use super::Occasion;
use crate::{
    Admission, CommitId, DataClass, Execution, Label, Member, Origin, Position, Refusal, State,
    TaskId, Within, Workflow,
};

pub const MAX_INPUTS: usize = 32;

/// Binds a whole tree, so that no later change of a definition reaches it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Start {
    pub workflow: Workflow,
    /// The commit that has its definitions.
    pub commit: CommitId,
    /// Receipts.
    pub inputs: BTreeMap<Label, Digest>,
    pub priority: i16,
    pub data: DataClass,
}

impl Start {
    pub(super) fn receipts(&self) -> Vec<Digest> {
        let texts = self.workflow.works().into_iter().map(|work| work.text);
        self.inputs.values().copied().chain(texts).collect()
    }

    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        self.admit(state, occasion, TaskId(occasion.entity), None)
    }

    pub(super) fn admit(
        &self,
        state: &mut State,
        occasion: &Occasion,
        root: TaskId,
        schedule: Option<(Label, Position)>,
    ) -> Result<(), Refusal> {
        self.workflow.check_shape(1)?;
        if self.inputs.len() > MAX_INPUTS {
            return Err(Refusal::Malformed(format!("a workflow has at most {MAX_INPUTS} inputs")));
        }
        let mut tree = Tree::default();
        self.unfold(&self.workflow, root, None, &mut tree);
        tree.executions.iter().try_for_each(|execution| state.check_unused(execution.id))?;
        tree.tasks.iter().try_for_each(|(id, admission, _)| admission.check(state, *id))?;

        tree.executions[0].origin = Some(Origin {
            author: occasion.author.clone(),
            time: occasion.time,
            commit: self.commit.clone(),
            inputs: self.inputs.clone(),
            data: self.data,
            schedule,
            plan: None,
            order: state.tally().executions,
        });
        tree.executions.iter().for_each(|execution| state.put_execution(execution));
        for (id, admission, within) in tree.tasks {
            state.keep(admission.task(state, occasion, id, Some(within)));
        }
        state.begin(root);
        Ok(())
    }

    fn unfold(&self, workflow: &Workflow, id: TaskId, within: Option<Within>, tree: &mut Tree) {
        let Workflow { name, version, steps } = workflow;
        let ids = steps.iter().enumerate().map(|(step, members)| {
            members.keys().map(|key| (key.clone(), id.of_member(step, key))).collect()
        });
        let (name, version, ids) = (name.clone(), *version, ids.collect());
        let (origin, end, failure) = (None, None, None);
        tree.executions.push(Execution {
            id,
            name,
            version,
            steps: ids,
            within,
            origin,
            end,
            failure,
        });
        for (step, members) in steps.iter().enumerate() {
            let place = Within { root: within.map_or(id, |it| it.root), parent: id, step };
            for (key, member) in members {
                let member_id = id.of_member(step, key);
                match member {
                    Member::Workflow(inner) => self.unfold(inner, member_id, Some(place), tree),
                    Member::Work(work) => {
                        let (work, priority, data) = (work.clone(), self.priority, self.data);
                        let admission = Admission { work, after: Vec::new(), priority, data };
                        tree.tasks.push((member_id, admission, place));
                    }
                }
            }
        }
    }
}

#[derive(Default)]
struct Tree {
    /// The root first.
    executions: Vec<Execution>,
    tasks: Vec<(TaskId, Admission, Within)>,
}
