//! Acts on a person's job. The event's entity is its task.

use serde::{Deserialize, Serialize};
use tenet_record::{Digest, Email, PersonId};

use super::Occasion;
use crate::{End, Exhibit, Grade, Job, Position, Refusal, Report, State, Task, TaskId};

/// Of each: exhibits, exceptions and reports.
const MAX_ITEMS: usize = 32;

/// The assignee says that it is done, or that it will not be.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Closing {
    pub failed: bool,
    /// A receipt.
    pub note: Option<Digest>,
    pub evidence: Vec<Exhibit>,
    /// Whether it rests on an exception that another has authorized.
    pub excepted: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reassignment {
    pub to: Email,
}

/// Lets the assignee close it without the evidence that its practice demands.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Exception {
    /// A receipt.
    pub why: Digest,
}

/// The assignee passes on what an outside party decided.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reporting {
    /// Receipts.
    pub party: Digest,
    pub channel: Digest,
    pub text: Digest,
    pub evidence: Exhibit,
}

impl Exhibit {
    pub(super) fn words(&self) -> Option<Digest> {
        if let Self::Words(text) = self { Some(*text) } else { None }
    }
}

fn open_job(state: &State, occasion: &Occasion) -> Result<(Task, Job), Refusal> {
    let mut task = state.open_task(TaskId(occasion.entity))?;
    let job = task.job.take().ok_or(Refusal::NotAJob(task.id))?;
    Ok((task, job))
}

fn handed_job(state: &State, occasion: &Occasion) -> Result<(Task, Job), Refusal> {
    let (task, job) = open_job(state, occasion)?;
    match job.is_handed {
        true => Ok((task, job)),
        false => Err(Refusal::TaskIs { task: task.id, state: crate::TaskState::Waiting }),
    }
}

fn own_job(state: &State, occasion: &Occasion) -> Result<(Task, Job), Refusal> {
    let (task, job) = handed_job(state, occasion)?;
    match state.is_assignee(&job, occasion.author.person) {
        true => Ok((task, job)),
        false => Err(Refusal::NotTheAssignee { task: task.id, assignee: job.assignee }),
    }
}

fn check_room(count: usize) -> Result<(), Refusal> {
    let why = || format!("a job has at most {MAX_ITEMS} exhibits, exceptions or reports");
    if count <= MAX_ITEMS { Ok(()) } else { Err(Refusal::Forbidden(why())) }
}

impl Job {
    fn demands(&self) -> Option<Grade> {
        self.practice.as_ref().and_then(|(_, terms)| terms.evidence)
    }

    /// One that a person authorized does not count once the job is their own.
    fn exception_for(&self, person: PersonId) -> Option<(PersonId, Digest)> {
        self.exceptions.iter().rfind(|(by, _)| *by != person).copied()
    }
}

impl Closing {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        let (task, mut job) = own_job(state, occasion)?;
        check_room(self.evidence.len())?;
        let graded = self.evidence.iter().map(|it| Ok((*it, state.grade(&task, *it)?)));
        job.evidence = graded.collect::<Result<_, Refusal>>()?;
        let unaccepted = |why: String| Err(Refusal::Unaccepted { task: task.id, why });
        match (job.demands(), job.evidence.iter().map(|(_, grade)| *grade).max()) {
            _ if self.failed => {}
            _ if self.excepted => match job.exception_for(occasion.author.person) {
                None => return unaccepted("nobody else has authorized an exception".into()),
                exception => job.excepted = exception,
            },
            (Some(least), best) if best < Some(least) => {
                let has = best.map_or("there is none".into(), |it| format!("this is only {it}"));
                return unaccepted(format!(
                    "its practice demands evidence that is {least}, and {has}"
                ));
            }
            _ => {}
        }
        let end = if self.failed { End::GivenUp(self.note) } else { End::Completed(self.note) };
        state.put_task(Task { end: Some(end), job: Some(job), ..task });
        Ok(())
    }
}

impl Reassignment {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        let ((task, job), person) = (open_job(state, occasion)?, occasion.author.person);
        if !state.is_assignee(&job, person) {
            super::task::check_owner(state, &task, occasion)?;
        }
        state.org().check_active(&self.to)?;
        if state.org().person_id(&self.to).is_some_and(|to| state.is_assignee(&job, to)) {
            return Err(Refusal::NoChange(format!("the job is with {}", job.assignee)));
        }
        state.reassign(task, Job { assignee: self.to.clone(), ..job });
        Ok(())
    }
}

impl Exception {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        let ((task, mut job), person) = (handed_job(state, occasion)?, occasion.author.person);
        if state.is_assignee(&job, person) {
            return Err(Refusal::Forbidden(
                "nobody authorizes an exception for their own job".into(),
            ));
        }
        let (org, named) = (state.org(), job.practice.iter().flat_map(|it| &it.1.exceptions_by));
        let mut positions: Vec<_> = named.filter_map(|it| org.chart().successor(it)).collect();
        positions.retain(|position| org.is_held(position));
        positions.extend(positions.is_empty().then(Position::board));
        if !positions.iter().any(|position| org.holds(person, position)) {
            let holders = positions.iter().flat_map(|position| org.holders(position)).collect();
            return Err(Refusal::NotBoard { holders });
        }
        job.exceptions.push((person, self.why));
        check_room(job.exceptions.len())?;
        state.put_task(Task { job: Some(job), ..task });
        Ok(())
    }
}

impl Reporting {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        let (task, mut job) = own_job(state, occasion)?;
        let Self { party, channel, text, evidence } = *self;
        let (grade, reporter) = (state.grade(&task, evidence)?, occasion.author.person);
        if grade == Grade::Asserted {
            let why = "a reported decision needs a document as its evidence".to_owned();
            return Err(Refusal::Unaccepted { task: task.id, why });
        }
        job.reports.push(Report { reporter, party, channel, text, evidence: (evidence, grade) });
        check_room(job.reports.len())?;
        let closes = job.practice.as_ref().is_some_and(|(_, terms)| terms.reported)
            && job.demands() <= Some(grade);
        let end = closes.then_some(End::Completed(Some(text)));
        state.put_task(Task { end, job: Some(job), ..task });
        Ok(())
    }
}
