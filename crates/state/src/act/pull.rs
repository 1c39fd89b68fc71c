//! What a forge did with a change. The event's entity is a task.

use serde::{Deserialize, Serialize};

use super::Occasion;
use super::change::open;
use crate::{
    Asks, Candidate, Change, CommitId, End, Evidence, KeyUse, Pull, Refusal, Review, ReviewId,
    State, Subject, Task, TaskId, Terms, Trust,
};

const MAX_URL_BYTES: usize = 500;

/// A pull request shows this candidate.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Publication {
    pub review: ReviewId,
    pub number: u32,
    pub url: String,
}

/// The task's pull request has been told how it ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Conclusion {}

/// A check on the forge succeeded.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Passing {
    pub review: ReviewId,
    pub commit: CommitId,
    pub evidence: Evidence,
}

/// The pull request that showed this review's candidate was merged.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Merge {
    pub review: ReviewId,
    pub commit: CommitId,
    /// Absent if it brought just what was approved.
    pub departure: Option<Departure>,
}

/// What a merge brought, as one commit on the branch before it, for a review of its own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Departure {
    pub candidate: Candidate,
    pub review: Terms,
}

/// Where signatures are required, only a server speaks for a forge, or leads.
pub(super) fn check_server(state: &State, occasion: &Occasion) -> Result<(), Refusal> {
    let keys = occasion.signers.iter().filter_map(|it| state.org().keys().get(&it.key));
    let mut servers = keys.filter(|key| key.used_by == KeyUse::Server && !key.is_revoked);
    match state.org().trust() == Trust::Local || servers.next().is_some() {
        true => Ok(()),
        false => Err(Refusal::NeedsServerKey),
    }
}

fn awaiting(state: &State, review: ReviewId, occasion: &Occasion) -> Result<Change, Refusal> {
    let change = state.change(review)?;
    let is_own = state.awaiting(&change)?.id.0 == occasion.entity;
    if is_own { Ok(change) } else { Err(Refusal::WrongEntity) }
}

fn open_pull(state: &State, task: TaskId) -> Result<Pull, Refusal> {
    let none = || Refusal::NoChange(format!("task {} has no open pull request", task.short()));
    state.pull(task).filter(|pull| pull.is_open).ok_or_else(none)
}

impl Publication {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        check_server(state, occasion)?;
        let (change, Self { review, number, url }) =
            (awaiting(state, self.review, occasion)?, self.clone());
        let is_a_page = ["https://", "http://"].iter().any(|scheme| url.starts_with(scheme));
        if !is_a_page || url.len() > MAX_URL_BYTES || !url.bytes().all(|it| it.is_ascii_graphic()) {
            return Err(Refusal::Malformed("its address is not that of a web page".into()));
        }
        let pull = Pull { task: change.task, review, number, url, merged: None, is_open: true };
        if change.merged.is_some() || state.pull(change.task).as_ref() == Some(&pull) {
            return Err(Refusal::NoChange("the change has its pull request".into()));
        }
        state.put_pull(&pull);
        Ok(())
    }
}

impl Conclusion {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        check_server(state, occasion)?;
        let task = state.task(TaskId(occasion.entity))?;
        let pull = open_pull(state, task.id)?;
        if task.end.is_none() {
            return Err(Refusal::TaskIs { task: task.id, state: state.state_of(&task) });
        }
        state.put_pull(&Pull { is_open: false, ..pull });
        Ok(())
    }
}

impl Passing {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        check_server(state, occasion)?;
        let mut change = awaiting(state, self.review, occasion)?;
        if change.candidate.commit != self.commit {
            return Err(Refusal::WrongDigest(self.review));
        }
        if !change.awaited().contains(&self.evidence.gate) {
            return Err(Refusal::NoChange("the change does not wait for that gate".into()));
        }
        change.passed.push(self.evidence.clone());
        state.put_change(&change);
        Ok(())
    }
}

impl Merge {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        check_server(state, occasion)?;
        let (shown, merged) = (state.change(self.review)?, Some(self.commit.clone()));
        let (pull, task) =
            (open_pull(state, shown.task)?, state.open_task(TaskId(occasion.entity))?);
        if pull.merged.is_some() || pull.review != self.review {
            return Err(Refusal::NoChange("that pull request has been merged, or moved on".into()));
        }
        task.check_unreserved()?;
        match &self.departure {
            None if task.id != shown.task => return Err(Refusal::WrongEntity),
            None => {
                state.check_landing(self.review, occasion.time)?;
                state.put_change(&Change { merged: merged.clone(), ..shown });
                state.put_task(Task { end: Some(End::Landed(self.review)), ..task });
            }
            Some(departure) => {
                let id = departure.open(state, occasion, task, &shown)?;
                state.put_change(&Change { merged: merged.clone(), ..state.change(id)? });
                state.put_departure(id);
            }
        }
        state.put_pull(&Pull { merged, ..pull });
        Ok(())
    }
}

impl Departure {
    /// It is on the branch already, so no scope and no gate can refuse it. If the task of the pull
    /// request has ended, the actor has claimed another for it.
    fn open(
        &self,
        state: &mut State,
        occasion: &Occasion,
        task: Task,
        shown: &Change,
    ) -> Result<ReviewId, Refusal> {
        if task.id != shown.task {
            state.leased(task.id, task.attempts.len() as u64, occasion.author.person)?;
        }
        if task.work().asks != Asks::Change || !self.candidate.awaits.is_empty() {
            return Err(Refusal::Malformed("a merge is a change that waits for no gate".into()));
        }
        if self.review != state.terms_of(&task, &self.candidate) {
            return Err(Refusal::RouteMoved);
        }
        let first = state.review(shown.review).ok_or(Refusal::UnknownReview(shown.review))?;
        let subject = (Subject::Change(task.id), self.candidate.digest());
        let review = occasion.review(state, subject, None, (&self.review, None));
        let review = Review { author: first.author, known: first.known, ..review };
        if let Some(old) = task.review().and_then(|id| state.review(id)) {
            state.void(old);
        }
        open(state, task, &self.candidate, &review);
        Ok(review.id)
    }
}
