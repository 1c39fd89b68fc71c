//! Work that is a person's, and what it takes to close it.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenet_record::{Digest, Email, PersonId};

use crate::entry::display_as_word;
use crate::tables::{Table, Tag};
use crate::{
    Asks, End, EntryId, EntryStatus, Label, Position, Provision, Refusal, State, Task, TaskId,
};

/// By their order, the jobs that come after a task which is not done.
const WAITING: Table<usize, TaskId> = Table::new(Tag::WaitingJobs);

/// Whose a job is at first.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Duty {
    pub assignee: Email,
    /// The job is bound to the ratified entry named `acceptance/` and this.
    pub obligation: Option<Label>,
}

/// What a practice demands of the jobs that are handed out under it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Acceptance {
    /// The least that evidence must be.
    pub evidence: Option<Grade>,
    /// Whose holders may authorize an exception. None means the board.
    pub exceptions_by: BTreeSet<Position>,
    /// Whether an outside party's reported decision closes the job.
    pub reported: bool,
}

/// What the record itself can tell of some evidence, whatever it is called.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Grade {
    /// Someone's word.
    Asserted,
    /// A document that the record holds, or a task that is done.
    Filed,
    /// A command that succeeded or a change that passed gates, for this job.
    Verified,
}

display_as_word!(Grade);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Exhibit {
    /// The receipt of a statement or a link.
    Words(Digest),
    Receipt(Digest),
    Task(TaskId),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Job {
    pub assignee: Email,
    pub is_handed: bool,
    /// As it was at the hand-off.
    pub practice: Option<(EntryId, Acceptance)>,
    /// Who authorized each, and the receipt of why.
    pub exceptions: Vec<(PersonId, Digest)>,
    pub reports: Vec<Report>,
    /// Those that it was closed with.
    pub evidence: Vec<(Exhibit, Grade)>,
    /// The exception that it was closed under.
    pub excepted: Option<(PersonId, Digest)>,
}

/// The decision of someone outside the team. It is never their verdict.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    pub reporter: PersonId,
    /// Receipts.
    pub party: Digest,
    pub channel: Digest,
    pub text: Digest,
    pub evidence: (Exhibit, Grade),
}

impl Job {
    pub(crate) fn of(assignee: Email) -> Self {
        let (practice, exceptions, reports, evidence, excepted) = Default::default();
        Self { assignee, is_handed: false, practice, exceptions, reports, evidence, excepted }
    }
}

impl State {
    /// The name of the entry that says when a job of this obligation is done.
    pub fn acceptance_name(obligation: &Label) -> Option<Label> {
        format!("acceptance/{obligation}").try_into().ok()
    }

    pub fn acceptance(&self, obligation: &Label) -> Option<(EntryId, Acceptance)> {
        let entry = self.named(&Self::acceptance_name(obligation)?)?;
        match (entry.status, entry.proposal.provision.map(|it| *it)) {
            (EntryStatus::Ratified, Some(Provision::Acceptance(terms))) => Some((entry.id, terms)),
            _ => None,
        }
    }

    pub fn is_assignee(&self, job: &Job, person: PersonId) -> bool {
        self.org().person_id(&job.assignee) == Some(person)
    }

    pub fn grade(&self, job: &Task, exhibit: Exhibit) -> Result<Grade, Refusal> {
        match exhibit {
            Exhibit::Words(_) => Ok(Grade::Asserted),
            Exhibit::Receipt(digest) => match self.receipt(digest) {
                None => Err(Refusal::UnknownReceipt(digest)),
                Some(it) if it.is_filed && it.redaction.is_none() => Ok(Grade::Filed),
                Some(_) => Ok(Grade::Asserted),
            },
            Exhibit::Task(id) => {
                let task = self.task(id)?;
                let root = |task: &Task| task.within.map(|it| it.root);
                // What was done before the job existed may be about anything.
                let is_for_it =
                    task.order > job.order || root(&task).is_some_and(|it| Some(it) == root(job));
                let was_tested = match task.end {
                    Some(End::Answered(_)) => task.work().asks == Asks::Command,
                    Some(End::Landed(review)) => {
                        !self.change(review)?.candidate.evidence.is_empty()
                    }
                    _ => false,
                };
                Ok(match task.end.map(End::state) {
                    _ if was_tested && is_for_it => Grade::Verified,
                    Some(crate::TaskState::Done) => Grade::Filed,
                    _ => Grade::Asserted,
                })
            }
        }
    }

    /// Binds the practice that is in force, once nothing is before the job.
    pub(crate) fn hand_off(&mut self, task: &mut Task) {
        if !task.is_due || task.job.as_ref().is_none_or(|job| job.is_handed) {
            return;
        }
        if task.end.is_none() && !self.may_start(task) {
            return self.tables.put(WAITING, task.order, &task.id);
        }
        self.tables.remove(WAITING, task.order);
        if task.end.is_none() {
            let obligation = task.work().duty.as_ref().and_then(|duty| duty.obligation.as_ref());
            let practice = obligation.and_then(|it| self.acceptance(it));
            task.job = task.job.take().map(|job| Job { is_handed: true, practice, ..job });
        }
    }

    pub(crate) fn hand_off_waiting(&mut self) {
        for id in self.tables.values(WAITING, ()) {
            self.task(id).into_iter().for_each(|task| self.keep(task));
        }
    }

    /// Gives the open jobs of those who have retired to their successors.
    pub(crate) fn pass_on_jobs(&mut self) {
        for mut task in self.open_tasks() {
            let Some(job) = task.job.take() else { continue };
            self.reassign(task, Job { assignee: self.org().heir(&job.assignee), ..job });
        }
    }

    /// A job that goes to another owner waits again, until that one accepts it.
    pub(crate) fn reassign(&mut self, task: Task, job: Job) {
        let waiting = Task { job: Some(Job { is_handed: false, ..job.clone() }), ..task.clone() };
        let crosses = self.offered_to(&waiting).is_some();
        self.keep(if crosses { waiting } else { Task { job: Some(job), ..task } });
    }
}
