//! Workflows as they are bound, and the executions that carry them out.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tenet_record::Digest;

use crate::tables::{Table, Tag};
use crate::{
    Author, CommitId, DataClass, Label, Position, Refusal, State, Task, TaskId, TaskState, Work,
};

pub const MAX_DEPTH: usize = 8;
pub const MAX_STEPS: usize = 32;
pub const MAX_MEMBERS: usize = 32;
pub const MAX_WORKS: usize = 256;

const EXECUTIONS: Table<Digest, Execution> = Table::new(Tag::Executions);
/// The roots that have not ended, by their order.
const OPEN: Table<usize, TaskId> = Table::new(Tag::OpenExecutions);

/// One version of a definition, with its inputs filled in and all that it invokes in place.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Workflow {
    pub name: Label,
    pub version: u32,
    /// The members of each, by key.
    pub steps: Vec<BTreeMap<Label, Member>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Member {
    Work(Work),
    Workflow(Workflow),
}

/// One run of a workflow. Its members are tasks and other executions, whose ids are of one kind.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Execution {
    pub id: TaskId,
    pub name: Label,
    pub version: u32,
    pub steps: Vec<BTreeMap<Label, TaskId>>,
    pub within: Option<Within>,
    /// Only a root has one.
    pub origin: Option<Origin>,
    /// `done`, `failed` or `cancelled`.
    pub end: Option<TaskState>,
    /// In a root, the first member that ended undone. From then on the tree drains.
    pub failure: Option<TaskId>,
}

/// Where a member stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Within {
    pub root: TaskId,
    pub parent: TaskId,
    /// From 0.
    pub step: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    pub author: Author,
    pub time: Timestamp,
    /// The commit whose definitions were bound.
    pub commit: CommitId,
    /// Receipts.
    pub inputs: BTreeMap<Label, Digest>,
    pub data: DataClass,
    /// With its convener.
    pub schedule: Option<(Label, Position)>,
    /// The task whose plan it is.
    pub plan: Option<TaskId>,
    /// Its place among the roots, by admission.
    pub order: usize,
}

impl Workflow {
    /// At any depth, in order.
    pub fn works(&self) -> Vec<&Work> {
        let members = self.steps.iter().flat_map(BTreeMap::values);
        Vec::from_iter(members.flat_map(|member| match member {
            Member::Work(work) => vec![work],
            Member::Workflow(inner) => inner.works(),
        }))
    }

    pub(crate) fn check_shape(&self, depth: usize) -> Result<(), Refusal> {
        let is_sized = |step: &BTreeMap<_, _>| (1..=MAX_MEMBERS).contains(&step.len());
        if depth > MAX_DEPTH
            || !(1..=MAX_STEPS).contains(&self.steps.len())
            || !self.steps.iter().all(is_sized)
            || (depth == 1 && self.works().len() > MAX_WORKS)
        {
            return Err(Refusal::Malformed(format!(
                "a workflow has 1 to {MAX_STEPS} steps of 1 to {MAX_MEMBERS} members, at most \
                 {MAX_DEPTH} levels and at most {MAX_WORKS} works"
            )));
        }
        self.steps.iter().flat_map(BTreeMap::values).try_for_each(|member| match member {
            Member::Workflow(inner) => inner.check_shape(depth + 1),
            Member::Work(_) => Ok(()),
        })
    }
}

impl TaskId {
    /// The same in every clone, and after every restart.
    pub fn of_member(self, step: usize, key: &Label) -> Self {
        Self(Digest::of(format!("tenet member\n{self}\n{step}\n{key}")))
    }
}

impl Execution {
    pub fn members(&self) -> impl Iterator<Item = TaskId> {
        self.steps.iter().flat_map(BTreeMap::values).copied()
    }

    pub fn root(&self) -> TaskId {
        self.within.map_or(self.id, |within| within.root)
    }
}

impl State {
    pub fn execution(&self, id: TaskId) -> Option<Execution> {
        self.tables.get(EXECUTIONS, id.0)
    }

    pub fn execution_ids(&self, digits: &str) -> Vec<Digest> {
        self.tables.digests(EXECUTIONS, digits)
    }

    /// The roots, oldest first.
    pub fn executions(&self) -> Vec<Execution> {
        let mut roots = self.tables.values(EXECUTIONS, ());
        roots.retain(|it| it.origin.is_some());
        roots.sort_by_key(|it| it.origin.as_ref().map(|origin| origin.order));
        roots
    }

    /// The roots that have not ended, oldest first.
    pub fn open_executions(&self) -> Vec<Execution> {
        self.tables.values(OPEN, ()).into_iter().filter_map(|id| self.execution(id)).collect()
    }

    pub fn origin_of(&self, task: &Task) -> Option<Origin> {
        self.execution(task.within?.root)?.origin
    }

    /// The tasks under an execution at any depth, in order. For a task, that task.
    pub fn tasks_in(&self, id: TaskId) -> Vec<Task> {
        match self.execution(id) {
            Some(execution) => execution.members().flat_map(|id| self.tasks_in(id)).collect(),
            None => Vec::from_iter(self.task(id).ok()),
        }
    }

    /// Of a task or an execution. One that is open is as its busiest task.
    pub fn state_of_id(&self, id: TaskId) -> Result<TaskState, Refusal> {
        use TaskState::{Ready, Review, Running, Waiting};

        let Some(execution) = self.execution(id) else { return Ok(self.state_of(&self.task(id)?)) };
        Ok(execution.end.unwrap_or_else(|| {
            let states = Vec::from_iter(self.tasks_in(id).iter().map(|it| self.state_of(it)));
            [Running, Review, Ready].into_iter().find(|it| states.contains(it)).unwrap_or(Waiting)
        }))
    }

    /// The tasks that were done before this one could start, the nearest last.
    pub fn tasks_before(&self, task: &Task) -> Vec<Task> {
        let (mut earlier, mut place) = (vec![task.admission.after.clone()], task.within);
        while let Some((within, parent)) =
            place.and_then(|it| Some((it, self.execution(it.parent)?)))
        {
            earlier.push(
                parent.steps.iter().take(within.step).flat_map(BTreeMap::values).copied().collect(),
            );
            place = parent.within;
        }
        earlier.into_iter().rev().flatten().flat_map(|id| self.tasks_in(id)).collect()
    }

    pub(crate) fn put_execution(&mut self, execution: &Execution) {
        if let Some(Origin { order, .. }) = execution.origin {
            self.tally.executions = self.tally.executions.max(order + 1);
            match execution.end {
                None => self.tables.put(OPEN, order, &execution.id),
                Some(_) => self.tables.remove(OPEN, order),
            }
        }
        self.tables.put(EXECUTIONS, execution.id.0, execution);
    }
}
