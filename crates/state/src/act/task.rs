//! Acts on the task that is the event's entity.

use serde::{Deserialize, Serialize};
use tenet_record::Digest;

use super::Occasion;
use crate::{
    Asks, AttemptStatus, DataClass, End, Job, MAX_SCOPES, Note, Position, Refusal, Scope, State,
    Task, TaskId, TaskState, Within, Work,
};

pub const DEFAULT_ATTEMPTS: u8 = 5;
pub const MAX_ATTEMPTS: u8 = 8;
const MAX_AFTER: usize = 32;
const MAX_NOTES: usize = 100;

/// Creates a task.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Admission {
    pub work: Work,
    /// They exist already, so no task can come after itself by any way.
    pub after: Vec<TaskId>,
    /// Higher goes first.
    pub priority: i16,
    pub data: DataClass,
}

/// Of a task, or of an execution and all that is under it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cancellation {
    /// The receipt of a reason.
    pub because: Option<Digest>,
}

/// Says how far a task has come.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Noting {
    /// A receipt.
    pub text: Digest,
}

/// A person says what became of an effect that is unknown.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Resolution {
    pub lease: u64,
    pub failed: bool,
    /// The receipt of how they know.
    pub why: Digest,
}

/// Each clone hands the name to git, where these would make it a refspec or a revision.
pub(crate) fn check_branch(branch: &str) -> Result<(), Refusal> {
    let is_odd = |c: char| c.is_control() || " ~^:?*[\\".contains(c);
    match branch.is_empty()
        || branch.contains(is_odd)
        || ["..", "@{"].iter().any(|it| branch.contains(it))
    {
        true => Err(Refusal::Malformed("its branch is not a branch's name".to_owned())),
        false => Ok(()),
    }
}

impl Admission {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        let id = TaskId(occasion.entity);
        self.check(state, id)?;
        if self.work.asks == Asks::Command {
            return Err(Refusal::Malformed("a command is a member of a workflow".to_owned()));
        }
        state.put_task(self.task(state, occasion, id, None));
        Ok(())
    }

    pub(super) fn check(&self, state: &State, id: TaskId) -> Result<(), Refusal> {
        let (work, malformed) = (&self.work, |why: String| Err(Refusal::Malformed(why)));
        if self.after.contains(&id) {
            return Err(Refusal::Cycle(id));
        }
        state.check_unused(id)?;
        if !(1..=MAX_ATTEMPTS).contains(&work.attempts) {
            return malformed(format!("a task has 1 to {MAX_ATTEMPTS} attempts"));
        }
        if !(1..=MAX_SCOPES).contains(&work.scopes.len()) || self.after.len() > MAX_AFTER {
            let most = format!("1 to {MAX_SCOPES} scopes, and comes after at most {MAX_AFTER}");
            return malformed(format!("a task has {most}"));
        }
        if (work.effect.is_some(), work.duty.is_some())
            != (work.asks == Asks::Command, work.asks == Asks::Job)
        {
            return malformed(
                "a command has an effect, a job has a duty, and no other has either".into(),
            );
        }
        if self.data.is_protected()
            && matches!(work.asks, Asks::Ratification | Asks::Concern | Asks::Survey)
        {
            return Err(Refusal::Forbidden(format!(
                "a {} is for the whole team, and cannot be {} data",
                work.asks, self.data
            )));
        }
        check_branch(&work.branch)?;
        work.scopes.iter().try_for_each(Scope::validate)?;
        if let Some(to) = work.to.as_ref().filter(|to| state.org().chart().rank(to).is_none()) {
            return Err(Refusal::UnknownPosition(to.clone()));
        }
        self.after.iter().try_for_each(|&task| match state.state_of_id(task)? {
            ended @ (TaskState::Failed | TaskState::Cancelled) => {
                Err(Refusal::TaskIs { task, state: ended })
            }
            _ => Ok(()),
        })
    }

    pub(super) fn task(
        &self,
        state: &State,
        occasion: &Occasion,
        id: TaskId,
        within: Option<Within>,
    ) -> Task {
        Task {
            id,
            admission: self.clone(),
            author: occasion.author.clone(),
            time: occasion.time,
            attempts: Vec::new(),
            reserved: None,
            end: None,
            within,
            is_due: within.is_none(),
            job: self.work.duty.as_ref().map(|duty| Job::of(state.org().heir(&duty.assignee))),
            notes: Vec::new(),
            sequel: None,
            accepted_by: None,
            handoff: None,
            order: state.tally().tasks,
        }
    }
}

/// Whether the actor may have the last word on a task: its creator, its convener, or the
/// board. What was planned for an ask is the asker's too.
pub(super) fn check_owner(state: &State, task: &Task, occasion: &Occasion) -> Result<(), Refusal> {
    let plan = state.origin_of(task).and_then(|origin| state.task(origin.plan?).ok());
    match plan {
        Some(plan) if check_creator(state, &plan, occasion).is_ok() => Ok(()),
        _ => check_creator(state, task, occasion),
    }
}

fn check_creator(state: &State, task: &Task, occasion: &Occasion) -> Result<(), Refusal> {
    let person = occasion.author.person;
    // Whoever happened to tick did not ask for it.
    let convener = state.origin_of(task).and_then(|origin| origin.schedule).map(|it| it.1);
    let is_own = task.author.person == person && convener.is_none();
    match occasion.is_a_persons(state) {
        true if is_own => Ok(()),
        true => state.check_convener(&convener.unwrap_or_else(Position::board), person),
        false if is_own && task.author.agent.is_some() => Ok(()),
        false => Err(Refusal::NotOwnTask(task.id)),
    }
}

impl Cancellation {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        let id = TaskId(occasion.entity);
        let Some(execution) = state.execution(id) else {
            let task = state.open_task(id)?;
            task.check_unreserved()?;
            check_owner(state, &task, occasion)?;
            state.put_task(Task { end: Some(End::Cancelled(self.because)), ..task });
            return Ok(());
        };
        if let Some(end) = execution.end {
            return Err(Refusal::TaskIs { task: id, state: end });
        }
        let tasks = state.tasks_in(id);
        tasks.iter().try_for_each(Task::check_unreserved)?;
        tasks.first().map(|task| check_owner(state, task, occasion)).transpose()?;
        state.cancel(&execution, self.because);
        Ok(())
    }
}

impl Noting {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        let mut task = state.open_task(TaskId(occasion.entity))?;
        task.notes.push(Note {
            author: occasion.author.clone(),
            time: occasion.time,
            text: self.text,
        });
        task.notes.drain(..task.notes.len().saturating_sub(MAX_NOTES));
        state.keep(task);
        Ok(())
    }
}

impl Resolution {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        let mut task = state.open_task(TaskId(occasion.entity))?;
        if task.unknown().is_none_or(|attempt| attempt.lease != self.lease) {
            return Err(Refusal::Forbidden(format!(
                "task {} has no such effect that is unknown",
                task.id.short()
            )));
        }
        check_owner(state, &task, occasion)?;
        match task.work().asks {
            _ if self.failed => {}
            Asks::Judgment | Asks::Command => {}
            Asks::Change => {
                return Err(Refusal::Forbidden("a change is done only once it has landed".into()));
            }
            asks => return Err(Refusal::Forbidden(format!("nobody's word completes a {asks}"))),
        }
        task.end_attempt(if self.failed {
            AttemptStatus::Failed
        } else {
            AttemptStatus::Submitted
        });
        let end = if self.failed { task.end } else { Some(End::Resolved(self.why)) };
        state.put_task(Task { end, ..task });
        Ok(())
    }
}
