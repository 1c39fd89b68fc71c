//! Tasks, and the numbered attempts at them.

use std::collections::BTreeSet;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenet_record::{Digest, PersonId, id_type};

use crate::entry::display_as_word;
use crate::tables::{Table, Tag};
use crate::{
    Admission, Author, Briefed, CommitId, Duty, HandoffId, Job, Label, MAX_ATTEMPTS, Owner,
    Position, Refusal, Remark, Review, ReviewId, ReviewStatus, Scope, Sequel, State, Within,
};

const TASKS: Table<Digest, Task> = Table::new(Tag::Tasks);
/// By the task's order.
const OPEN: Table<usize, TaskId> = Table::new(Tag::OpenTasks);
/// The open tasks that nobody has, in the order that they are given out.
const QUEUE: Table<(usize, usize), (TaskId, Asks)> = Table::new(Tag::Queue);
/// By the task's order, each lease that is running and its end.
const LEASES: Table<usize, (TaskId, Timestamp)> = Table::new(Tag::Leases);
const ATTEMPTS: Table<Digest, TaskId> = Table::new(Tag::Attempts);
/// By review and task, the answers that count once that review of knowledge is approved.
const AWAITED: Table<(Digest, Digest), (TaskId, Digest)> = Table::new(Tag::Awaited);

id_type! {
    /// The entity of every event about one task, or one execution.
    TaskId
}

id_type! {
    /// The id of the event that claimed a task.
    AttemptId
}

/// One work. Alone it is the smallest workflow, and all others are made of them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Task {
    pub id: TaskId,
    pub admission: Admission,
    pub author: Author,
    pub time: Timestamp,
    /// Oldest first. Only the last can be running.
    pub attempts: Vec<Attempt>,
    /// While it is there, the task cannot be stopped.
    pub reserved: Option<Reserved>,
    pub end: Option<End>,
    pub within: Option<Within>,
    /// False until the steps before its own are done.
    pub is_due: bool,
    pub job: Option<Job>,
    /// The last hundred.
    pub notes: Vec<Note>,
    /// What its answer brought about.
    pub sequel: Option<Sequel>,
    /// The other owner that has accepted it.
    pub accepted_by: Option<Owner>,
    /// The hand-off that waits for another record's answer.
    pub handoff: Option<HandoffId>,
    /// Its place among the tasks, by creation.
    pub order: usize,
}

/// How far a task has come, for whoever takes it over.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Note {
    pub author: Author,
    pub time: Timestamp,
    /// A receipt.
    pub text: Digest,
}

/// The one clone that may move its own branch for a task now.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reserved {
    pub clone: Digest,
    pub person: PersonId,
}

/// What one worker is asked to do.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Work {
    /// The receipt of its text.
    pub text: Digest,
    pub asks: Asks,
    /// A change stays inside them.
    pub scopes: Vec<Scope>,
    /// Where it starts from, and where its change lands.
    pub branch: String,
    pub to: Option<Position>,
    /// The capabilities that a worker must name.
    pub needs: BTreeSet<Label>,
    /// How many attempts it may take.
    pub attempts: u8,
    /// Only a command has these.
    pub effect: Option<Effect>,
    pub timeout_seconds: Option<u32>,
    /// Only a job has one.
    pub duty: Option<Duty>,
}

/// What running something again would do to the world outside its work tree.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    #[default]
    Free,
    Idempotent,
    /// It may do the same thing twice.
    Uncertain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Asks {
    Change,
    Judgment,
    /// Its text is a shell command.
    Command,
    /// A person's.
    Job,
    /// The lead's choice of a workflow for its text.
    Plan,
    /// The lead's reading of the signals, with one proposal or none.
    Survey,
    /// Its text is proposed as an entry, and it ends with the verdict.
    Ratification,
    /// Its text is raised as a concern.
    Concern,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum DataClass {
    Public,
    #[default]
    Internal,
    Customer,
    Confidential,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum TaskState {
    Waiting,
    Ready,
    Running,
    Review,
    Done,
    Failed,
    Cancelled,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum End {
    Landed(ReviewId),
    /// With the receipt of the judgment.
    Answered(Digest),
    Rejected(ReviewId),
    OutOfAttempts,
    /// Its change landed, and was then found bad, for the reason in this receipt.
    Faulted(ReviewId, Digest),
    /// With the receipt of a reason.
    Cancelled(Option<Digest>),
    /// A task that it comes after will never be done.
    Stranded(TaskId),
    /// This member of its workflow ended undone, before anyone had it.
    Dropped(TaskId),
    /// A person found that its unknown effect took place, for the reason in this receipt.
    Resolved(Digest),
    /// By its assignee, with the receipt of a note.
    Completed(Option<Digest>),
    GivenUp(Option<Digest>),
    /// Another record has accepted it.
    HandedOff(HandoffId),
}

impl End {
    pub fn state(self) -> TaskState {
        match self {
            Self::Landed(_) | Self::Answered(_) | Self::Resolved(_) | Self::Completed(_) => {
                TaskState::Done
            }
            Self::HandedOff(_) => TaskState::Done,
            Self::Cancelled(_) | Self::Stranded(_) | Self::Dropped(_) => TaskState::Cancelled,
            Self::Rejected(_) | Self::OutOfAttempts | Self::Faulted(..) | Self::GivenUp(_) => {
                TaskState::Failed
            }
        }
    }

    /// The receipt of what was said at the end.
    pub fn words(self) -> Option<Digest> {
        match self {
            Self::Answered(text) | Self::Faulted(_, text) | Self::Resolved(text) => Some(text),
            Self::Cancelled(text) | Self::Completed(text) | Self::GivenUp(text) => text,
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attempt {
    pub id: AttemptId,
    pub worker: Author,
    pub time: Timestamp,
    pub base: CommitId,
    /// The fencing token, which is its number. No event about another task can change that.
    pub lease: u64,
    /// From when anyone may end the lease.
    pub until: Timestamp,
    /// How long the claim, or its last renewal, asked for.
    pub lease_seconds: i64,
    pub status: AttemptStatus,
    pub effect: Effect,
    pub briefed: Option<Briefed>,
    pub remarks: Vec<Remark>,
    /// The review of its candidate, and of each refresh of that.
    pub reviews: Vec<ReviewId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum AttemptStatus {
    Running,
    Submitted,
    /// A signer sent its change back.
    Revised,
    Released,
    Failed,
    Expired,
    Cancelled,
    /// Its calls cost more than its allowance.
    Overran,
    /// Its effect is uncertain, and it stopped without saying how that went.
    Unknown,
    /// It could not be set up.
    Unstarted,
}

display_as_word!(Asks, DataClass, Effect, TaskState, AttemptStatus);

impl DataClass {
    /// Only a worker that names the class gets such a task.
    pub fn is_protected(self) -> bool {
        self >= Self::Customer
    }
}

impl Task {
    pub fn work(&self) -> &Work {
        &self.admission.work
    }

    pub fn running(&self) -> Option<&Attempt> {
        self.attempts.last().filter(|attempt| attempt.status == AttemptStatus::Running)
    }

    /// That of its newest candidate, unless it has gone back to the workers since.
    pub fn review(&self) -> Option<ReviewId> {
        let last = self.attempts.last().filter(|it| it.status == AttemptStatus::Submitted);
        last?.reviews.last().copied()
    }

    pub fn next_lease(&self) -> u64 {
        self.attempts.len() as u64 + 1
    }

    /// The attempt that a person must resolve before there is another.
    pub fn unknown(&self) -> Option<&Attempt> {
        self.attempts.last().filter(|it| it.status == AttemptStatus::Unknown)
    }

    /// Whether it is open, and a worker, a signer or a person has it.
    pub(crate) fn is_out(&self) -> bool {
        use AttemptStatus::{Running, Submitted, Unknown};

        let is_held =
            matches!(self.attempts.last().map(|it| it.status), Some(Running | Submitted | Unknown));
        self.end.is_none() && (is_held || self.job.as_ref().is_some_and(|job| job.is_handed))
    }

    /// Ends an attempt that did not say how it went.
    pub(crate) fn break_off(&mut self, status: AttemptStatus) {
        match self.attempts.last_mut().filter(|it| it.effect == Effect::Uncertain) {
            Some(attempt) => attempt.status = AttemptStatus::Unknown,
            None => self.end_attempt(status),
        }
    }

    pub(crate) fn check_unreserved(&self) -> Result<(), Refusal> {
        self.reserved.map_or(Ok(()), |_| Err(Refusal::Reserved(self.id)))
    }

    /// One that could not be set up is made up for, as far as any task may go.
    pub fn max_attempts(&self) -> u8 {
        let unstarted = self.attempts.iter().filter(|it| it.status == AttemptStatus::Unstarted);
        (self.work().attempts + unstarted.count() as u8).min(MAX_ATTEMPTS)
    }

    /// Ends the last attempt, and the task too if it has no more.
    pub(crate) fn end_attempt(&mut self, status: AttemptStatus) {
        self.attempts.last_mut().into_iter().for_each(|attempt| attempt.status = status);
        if self.attempts.len() >= self.max_attempts().into() {
            self.end = Some(End::OutOfAttempts);
        }
    }
}

impl State {
    pub fn task(&self, id: TaskId) -> Result<Task, Refusal> {
        self.tables.get(TASKS, id.0).ok_or(Refusal::UnknownTask(id))
    }

    /// Oldest first.
    pub fn tasks(&self) -> Vec<Task> {
        let mut tasks = self.tables.values(TASKS, ());
        tasks.sort_by_key(|task| task.order);
        tasks
    }

    /// Those that have not ended, oldest first.
    pub fn open_tasks(&self) -> Vec<Task> {
        self.tables.values(OPEN, ()).into_iter().filter_map(|id| self.task(id).ok()).collect()
    }

    /// Those that are ready and of a kind that `is_wanted`, in the order that they are given out.
    pub fn ready_tasks(&self, is_wanted: impl Fn(Asks) -> bool) -> impl Iterator<Item = Task> {
        let queue = self.tables.values(QUEUE, ()).into_iter().filter(move |it| is_wanted(it.1));
        let tasks = queue.filter_map(|(id, _)| self.task(id).ok());
        tasks.filter(|task| self.state_of(task) == TaskState::Ready)
    }

    /// The tasks with a running attempt whose lease ends before this time, oldest first.
    pub fn leased_until(&self, time: Timestamp) -> Vec<Task> {
        let due = self.tables.values(LEASES, ()).into_iter().filter(|(_, until)| *until < time);
        due.filter_map(|(id, _)| self.task(id).ok()).collect()
    }

    pub fn task_ids(&self, digits: &str) -> Vec<Digest> {
        self.tables.digests(TASKS, digits)
    }

    pub fn attempt_ids(&self, digits: &str) -> Vec<Digest> {
        self.tables.digests(ATTEMPTS, digits)
    }

    pub fn task_of(&self, attempt: AttemptId) -> Option<Task> {
        self.task(self.tables.get(ATTEMPTS, attempt.0)?).ok()
    }

    pub fn state_of(&self, task: &Task) -> TaskState {
        match (task.end, task.attempts.last().map(|attempt| attempt.status)) {
            (Some(end), _) => end.state(),
            (_, Some(AttemptStatus::Submitted)) => TaskState::Review,
            (_, Some(AttemptStatus::Unknown)) => TaskState::Waiting,
            _ if task.is_out() => TaskState::Running,
            _ if self.may_start(task) => TaskState::Ready,
            _ => TaskState::Waiting,
        }
    }

    /// The position that it is for today.
    pub fn position_of(&self, task: &Task) -> Option<Position> {
        self.org().chart().successor(task.work().to.as_ref()?)
    }

    pub(crate) fn may_start(&self, task: &Task) -> bool {
        let is_done = |id: &TaskId| match self.execution(*id) {
            Some(execution) => execution.end == Some(TaskState::Done),
            None => self.task(*id).is_ok_and(|it| it.end.map(End::state) == Some(TaskState::Done)),
        };
        let is_here = task.handoff.is_none() && self.offered_to(task).is_none();
        task.is_due && is_here && task.admission.after.iter().all(is_done)
    }

    pub(crate) fn check_unused(&self, id: TaskId) -> Result<(), Refusal> {
        self.state_of_id(id).ok().map_or(Ok(()), |state| Err(Refusal::TaskIs { task: id, state }))
    }

    /// Lets a task end with the verdict on a review, which may have been given already.
    pub(crate) fn await_review(&mut self, task: TaskId, answer: Digest, review: &Review) {
        self.tables.put(AWAITED, (review.id.0, task.0), &(task, answer));
        self.end_awaiting(review);
    }

    pub(crate) fn end_awaiting(&mut self, review: &Review) {
        let is_settled = review.status != ReviewStatus::Pending;
        for (id, answer) in
            if is_settled { self.tables.values(AWAITED, review.id.0) } else { Vec::new() }
        {
            self.tables.remove(AWAITED, (review.id.0, id.0));
            let is_approved = review.status == ReviewStatus::Approved;
            let end = if is_approved { End::Answered(answer) } else { End::Rejected(review.id) };
            self.open_task(id)
                .into_iter()
                .for_each(|task| self.put_task(Task { end: Some(end), ..task }));
        }
    }

    /// A task that has not ended.
    pub fn open_task(&self, id: TaskId) -> Result<Task, Refusal> {
        let task = self.task(id)?;
        match task.end {
            None => Ok(task),
            Some(_) => Err(Refusal::TaskIs { task: id, state: self.state_of(&task) }),
        }
    }

    /// Keeps one task, and looks at no other.
    pub(crate) fn keep(&mut self, mut task: Task) {
        self.tally.tasks = self.tally.tasks.max(task.order + 1);
        self.hand_off(&mut task);
        if task.end.is_none() {
            self.tables.put(OPEN, task.order, &task.id);
        } else {
            self.tables.remove(OPEN, task.order);
            if let Some(End::Landed(review)) = task.end {
                self.note_landed(review);
            }
            let running = task.attempts.iter_mut().filter(|it| it.status == AttemptStatus::Running);
            running.for_each(|attempt| {
                let is_uncertain = attempt.effect == Effect::Uncertain;
                attempt.status =
                    if is_uncertain { AttemptStatus::Unknown } else { AttemptStatus::Cancelled };
            });
            let review = task.review().and_then(|id| self.review(id));
            if let Some(review) = review.filter(|it| it.status == ReviewStatus::Pending) {
                self.void(review);
            }
        }
        let turn = (i16::MAX.abs_diff(task.admission.priority).into(), task.order);
        match task.end.is_none() && task.is_due && !task.is_out() {
            true => self.tables.put(QUEUE, turn, &(task.id, task.work().asks)),
            false => self.tables.remove(QUEUE, turn),
        }
        match task.running() {
            Some(attempt) => self.tables.put(LEASES, task.order, &(task.id, attempt.until)),
            None => self.tables.remove(LEASES, task.order),
        }
        task.attempts.last().inspect(|it| self.tables.put(ATTEMPTS, it.id.0, &task.id));
        self.tables.put(TASKS, task.id.0, &task);
    }
}
