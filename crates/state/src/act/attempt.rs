//! Acts on an attempt. The event's entity is its task.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tenet_record::{Digest, PersonId};

use super::Occasion;
use crate::{
    AllowanceId, Asks, Attempt, AttemptId, AttemptStatus, CommitId, DataClass, Effect, End,
    EntryId, Execution, Label, Origin, Position, Purpose, Rank, Refusal, ReviewId, State, Subject,
    Task, TaskId, TaskState,
};

pub const MAX_LEASE_SECONDS: i64 = 86_400;
const MAX_REMARKS: usize = 100;

/// Starts the next attempt at a task that is ready.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Claim {
    pub base: CommitId,
    pub until: Timestamp,
    pub offer: Offer,
    /// What the worker says of itself. A command's own counts if that is worse.
    pub effect: Effect,
    /// Whether the worker will call models, and so takes an allowance.
    pub metered: bool,
    /// The attempt's number, for a ledger, which cannot count them.
    pub lease: Option<u64>,
}

/// What a worker says that it can take on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Offer {
    pub can: BTreeSet<Label>,
    /// The protected classes that it may be shown.
    pub data: BTreeSet<DataClass>,
}

/// What a worker was handed, and what that predicted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Briefed {
    pub lease: u64,
    /// The receipt of the brief's text.
    pub text: Digest,
    /// The ratified entries in it.
    pub entries: Vec<EntryId>,
    /// The files of its code, best first.
    pub files: Vec<String>,
    /// Absent if the first file was not the ranker's own choice.
    pub confidence_ppm: Option<u32>,
    /// Tells the ranking whose confidence that is from others.
    pub ranker: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Renewal {
    pub lease: u64,
    pub until: Timestamp,
}

/// Something for the team, and the next worker, to know.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Remark {
    pub lease: u64,
    pub about: About,
    /// A receipt.
    pub text: Digest,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum About {
    /// What got in the worker's way.
    Friction {},
    /// The output of a gate that failed.
    Gate { name: String },
    /// What a command printed, whose result was not taken.
    Output {},
    /// Why the worker stopped.
    Stop {},
}

/// The worker gives the task back.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Surrender {
    pub lease: u64,
    pub failed: bool,
    /// It could not be set up, so nothing was done.
    pub unstarted: bool,
}

/// Anyone ends a lease that has run out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Expiry {
    pub lease: u64,
}

/// Ends an attempt at anything but a change. It binds nobody.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Answer {
    pub lease: u64,
    /// A receipt.
    pub text: Digest,
    pub sequel: Option<Sequel>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Sequel {
    /// The workflow that a plan chose.
    Execution(TaskId),
    /// The review of a proposal.
    Review(ReviewId),
}

impl State {
    /// Whether this person's worker may have the task, were it ready.
    pub fn check_offer(&self, task: &Task, person: PersonId, offer: &Offer) -> Result<(), Refusal> {
        let (org, work, data) = (self.org(), task.work(), task.admission.data);
        let is_a_lead =
            |it: &Position| org.chart().rank(it) <= Some(Rank::Lead) && org.holds(person, it);
        let owner = self.owner_of(task);
        let why = match (self.position_of(task), work.needs.difference(&offer.can).next()) {
            _ if org.owner_of(person) != owner => format!("a member of {owner}"),
            _ if matches!(work.asks, Asks::Plan | Asks::Survey)
                && !org.positions().any(is_a_lead) =>
            {
                "a holder of the board or of a lead".to_owned()
            }
            _ if data.is_protected() && !offer.data.contains(&data) => {
                format!("a worker that names the data class `{data}`")
            }
            (Some(to), _) if org.is_held(&to) && !org.holds(person, &to) => {
                format!("a holder of `{to}`")
            }
            (_, Some(need)) => format!("a worker that can do `{need}`"),
            _ => return Ok(()),
        };
        Err(Refusal::Unfit { task: task.id, why })
    }

    /// The position that an attempt's calls are counted for.
    pub fn spender(&self, task: &Task) -> Option<Position> {
        let chart = self.org().chart();
        let lead = || chart.posts.iter().find(|(_, post)| post.placing.rank == Rank::Lead);
        let is_the_leads = matches!(task.work().asks, Asks::Plan | Asks::Survey);
        self.position_of(task).or_else(|| Some(lead().filter(|_| is_the_leads)?.0.clone()))
    }

    /// A task, if this lease of this person is the one that is running.
    pub fn leased(&self, id: TaskId, lease: u64, person: PersonId) -> Result<Task, Refusal> {
        let task = self.open_task(id)?;
        let status = own_attempt(&mut task.clone(), lease, person)?.status;
        if status == AttemptStatus::Running { Ok(task) } else { Err(Refusal::Fenced(status)) }
    }
}

fn own_attempt(task: &mut Task, lease: u64, person: PersonId) -> Result<&mut Attempt, Refusal> {
    let is_own = |it: &&mut Attempt| it.lease == lease && it.worker.person == person;
    task.attempts.iter_mut().find(is_own).ok_or(Refusal::NotTheLease(lease))
}

fn seconds(until: Timestamp, occasion: &Occasion) -> Result<i64, Refusal> {
    match until.as_second() - occasion.time.as_second() {
        seconds @ 1..=MAX_LEASE_SECONDS => Ok(seconds),
        _ => Err(Refusal::Malformed(format!("a lease lasts 1 to {MAX_LEASE_SECONDS} seconds"))),
    }
}

impl Claim {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        let mut task = state.task(TaskId(occasion.entity))?;
        match state.state_of(&task) {
            TaskState::Ready => state.check_offer(&task, occasion.author.person, &self.offer)?,
            other => return Err(Refusal::TaskIs { task: task.id, state: other }),
        }
        let lease_seconds = seconds(self.until, occasion)?;
        let (id, lease) = (AllowanceId(occasion.event.0), task.next_lease());
        if let Some(other) = self.lease.filter(|named| *named != lease) {
            return Err(Refusal::NotTheLease(other));
        }
        if self.metered {
            let purpose = Purpose::Attempt(task.id, lease);
            state.put_allowance(&occasion.allowance(state, id, purpose, state.spender(&task))?);
        }
        task.attempts.push(Attempt {
            id: AttemptId(occasion.event.0),
            worker: occasion.author.clone(),
            time: occasion.time,
            base: self.base.clone(),
            lease,
            effect: self.effect.max(task.work().effect.unwrap_or_default()),
            until: self.until,
            lease_seconds,
            status: AttemptStatus::Running,
            briefed: None,
            remarks: Vec::new(),
            reviews: Vec::new(),
        });
        state.put_task(task);
        Ok(())
    }
}

impl Briefed {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        let mut task = state.task(TaskId(occasion.entity))?;
        let attempt = own_attempt(&mut task, self.lease, occasion.author.person)?;
        if attempt.briefed.replace(self.clone()).is_some() {
            return Err(Refusal::NoChange("the attempt has its brief".to_owned()));
        }
        state.put_task(task);
        Ok(())
    }
}

impl Renewal {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        let person = occasion.author.person;
        let mut task = state.leased(TaskId(occasion.entity), self.lease, person)?;
        let attempt = own_attempt(&mut task, self.lease, person)?;
        (attempt.until, attempt.lease_seconds) = (self.until, seconds(self.until, occasion)?);
        state.put_task(task);
        Ok(())
    }
}

impl Remark {
    /// A worker that was fenced can still say why.
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        let mut task = state.task(TaskId(occasion.entity))?;
        let attempt = own_attempt(&mut task, self.lease, occasion.author.person)?;
        attempt.remarks.push(self.clone());
        attempt.remarks.drain(..attempt.remarks.len().saturating_sub(MAX_REMARKS));
        state.put_task(task);
        Ok(())
    }
}

impl Surrender {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        let mut task = state.leased(TaskId(occasion.entity), self.lease, occasion.author.person)?;
        let is_briefed = task.running().is_some_and(|it| it.briefed.is_some());
        match self.failed {
            true if self.unstarted && !is_briefed => task.end_attempt(AttemptStatus::Unstarted),
            true => task.end_attempt(AttemptStatus::Failed),
            false => task.break_off(AttemptStatus::Released),
        }
        state.put_task(task);
        Ok(())
    }
}

impl Expiry {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        let mut task = state.open_task(TaskId(occasion.entity))?;
        let running = task.running().filter(|attempt| attempt.lease == self.lease);
        if occasion.time < running.ok_or(Refusal::NotTheLease(self.lease))?.until {
            return Err(Refusal::NoChange("the lease has not run out".to_owned()));
        }
        task.break_off(AttemptStatus::Expired);
        state.put_task(task);
        Ok(())
    }
}

impl Answer {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        let person = occasion.author.person;
        let mut task = state.leased(TaskId(occasion.entity), self.lease, person)?;
        let (id, asks) = (task.id, task.work().asks);
        let planned = match self.sequel {
            Some(Sequel::Execution(id)) => state.execution(id),
            _ => None,
        };
        let origin = planned.as_ref().and_then(|it| it.origin.clone());
        let review = match self.sequel {
            Some(Sequel::Review(id)) => Some(state.review(id).ok_or(Refusal::UnknownReview(id))?),
            _ => None,
        };
        let fits = match (asks, self.sequel, &review) {
            (Asks::Judgment | Asks::Command | Asks::Survey | Asks::Concern, None, _) => true,
            (Asks::Plan, ..) => origin.as_ref().is_some_and(|it| {
                it.author == occasion.author && it.plan.is_none() && it.schedule.is_none()
            }),
            (Asks::Survey | Asks::Concern, _, Some(review)) => review.entry().is_some(),
            (Asks::Ratification, _, Some(review)) => {
                matches!(review.subject, Subject::Ratify(_)) && review.digest == task.work().text
            }
            _ => false,
        };
        if !fits {
            return Err(Refusal::Malformed(format!("the task asks for a {asks}")));
        }
        own_attempt(&mut task, self.lease, person)?.status = AttemptStatus::Submitted;
        if let Some((execution, origin)) = planned.zip(origin) {
            let origin = Some(Origin { plan: Some(id), ..origin });
            state.put_execution(&Execution { origin, ..execution });
        }
        let awaited = review.filter(|_| asks == Asks::Ratification);
        let end = awaited.is_none().then_some(End::Answered(self.text));
        state.put_task(Task { end, sequel: self.sequel, ..task });
        awaited.inspect(|review| state.await_review(id, self.text, review));
        Ok(())
    }
}
