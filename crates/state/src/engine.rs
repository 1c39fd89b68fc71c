//! What follows from the end of one task. No process carries an execution on: the event that ends
//! a member also starts the next step, or drains the tree, so a kill can fall only between events.

use std::collections::BTreeSet;

use tenet_record::Digest;

use crate::{End, Execution, State, Task, TaskId, TaskState};

/// The tasks and executions that have ended undone within one event.
type Undone = BTreeSet<TaskId>;

impl State {
    /// Keeps a task, with all that its end means for its workflow and for those after it.
    pub(crate) fn put_task(&mut self, task: Task) {
        let end = task.end.map(End::state);
        let is_undone = end.is_some_and(|end| end != TaskState::Done);
        let (id, root) = (task.id, task.within.filter(|_| !task.is_out()).map(|it| it.root));
        self.keep(task);
        self.settle(root, Undone::from_iter(is_undone.then_some(id)));
        if end == Some(TaskState::Done) {
            self.hand_off_waiting();
        }
    }

    /// Starts the first step of a root that was just admitted.
    pub(crate) fn begin(&mut self, root: TaskId) {
        self.settle(Some(root), Undone::new());
    }

    /// Ends an execution and all that is open under it, from the leaves up.
    pub(crate) fn cancel(&mut self, execution: &Execution, because: Option<Digest>) {
        let mut undone = Undone::new();
        self.fence(execution.id, because, &mut undone);
        if let Some(root) = self.execution(execution.root()).filter(|it| it.end.is_none()) {
            self.put_execution(&Execution { failure: root.failure.or(Some(execution.id)), ..root });
        }
        self.settle(Some(execution.root()), undone);
    }

    fn fence(&mut self, id: TaskId, because: Option<Digest>, undone: &mut Undone) {
        if let Some(execution) = self.execution(id).filter(|it| it.end.is_none()) {
            execution.members().for_each(|member| self.fence(member, because, undone));
            self.put_execution(&Execution { end: Some(TaskState::Cancelled), ..execution });
            undone.insert(id);
        } else if let Ok(task) = self.open_task(id) {
            self.keep(Task { end: Some(End::Cancelled(because)), ..task });
            undone.insert(id);
        }
    }

    fn settle(&mut self, root: Option<TaskId>, mut undone: Undone) {
        if let Some(root) = root.and_then(|id| self.execution(id)).filter(|it| it.end.is_none()) {
            let failure = root.failure.or(undone.first().copied());
            let root = Execution { failure, ..root };
            self.put_execution(&root);
            self.drive(root.id, failure, &mut undone);
        }
        // A task is younger than all that it comes after, so one pass finds them at any depth.
        for later in if undone.is_empty() { Vec::new() } else { self.open_tasks() } {
            let first = later.admission.after.iter().find(|id| undone.contains(id));
            if let Some(&first) = first.filter(|_| later.reserved.is_none()) {
                undone.insert(later.id);
                self.keep(Task { end: Some(End::Stranded(first)), ..later });
            }
        }
    }

    /// Takes a member as far as it can go, and gives its end if it has one. After a `failure`
    /// nothing starts, and what is out with a worker, a signer or a person may still finish.
    fn drive(
        &mut self,
        id: TaskId,
        failure: Option<TaskId>,
        undone: &mut Undone,
    ) -> Option<TaskState> {
        let Some(execution) = self.execution(id) else {
            return self.drive_task(id, failure, undone);
        };
        if execution.end.is_some() {
            return execution.end;
        }
        let mut ends = Vec::new();
        for step in &execution.steps {
            ends.extend(step.values().map(|member| self.drive(*member, failure, undone)));
            if failure.is_none() && ends.contains(&None) {
                return None;
            }
        }
        let ends = ends.into_iter().collect::<Option<Vec<_>>>()?;
        let is_at_fault = ends.contains(&TaskState::Failed)
            || execution.failure.is_some()
            || execution.members().any(|member| Some(member) == failure);
        let end = match ends.contains(&TaskState::Cancelled) {
            _ if is_at_fault => TaskState::Failed,
            true => TaskState::Cancelled,
            false => TaskState::Done,
        };
        undone.extend((end != TaskState::Done).then_some(id));
        self.put_execution(&Execution { end: Some(end), ..execution });
        Some(end)
    }

    fn drive_task(
        &mut self,
        id: TaskId,
        failure: Option<TaskId>,
        undone: &mut Undone,
    ) -> Option<TaskState> {
        let mut task = self.task(id).ok()?;
        match failure {
            _ if task.end.is_some() || task.is_out() => return task.end.map(End::state),
            Some(failure) => {
                task.end = Some(End::Dropped(failure));
                undone.insert(id);
            }
            None if task.is_due => return None,
            None => task.is_due = true,
        }
        let end = task.end.map(End::state);
        self.keep(task);
        end
    }
}
