//! Acts on a change. The event's entity is its task.

use serde::{Deserialize, Serialize};
use tenet_record::Digest;

use super::Occasion;
use crate::route::covers_path;
use crate::{
    Asks, AttemptStatus, Candidate, Change, ChangeClass, Class, CommitId, End, Refusal, Reserved,
    Review, ReviewId, Scope, State, Subject, Task, TaskId, Terms,
};

/// Ends an attempt with a candidate, and opens its review.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Submission {
    pub lease: u64,
    pub candidate: Candidate,
    /// The receipt of what the worker says of it.
    pub because: Option<Digest>,
    pub review: Terms,
}

/// Puts the same change on a newer base, under a new review. Its author stays.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Refresh {
    pub replaces: ReviewId,
    pub candidate: Candidate,
    pub review: Terms,
}

/// Comes before a landing on one clone's own branch, which no push can make atomic with its event.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reservation {
    pub review: ReviewId,
    /// A random id of the clone. Absent to end the reservation.
    pub clone: Option<Digest>,
}

/// Says that the branch has the approved commit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Landing {
    pub review: ReviewId,
    pub commit: CommitId,
}

/// The board finds that a landed change was bad.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fault {
    /// The receipt of the reason.
    pub why: Digest,
}

impl Candidate {
    pub(super) fn receipts(&self) -> impl Iterator<Item = Digest> {
        self.evidence.iter().map(|it| it.output).chain([self.pack])
    }
}

impl State {
    /// The terms that a review of this candidate must freeze if it opens now.
    pub fn terms_of(&self, task: &Task, candidate: &Candidate) -> Terms {
        let route = self.org().route(&candidate.footprint, task.work().to.as_ref());
        let gates = candidate
            .evidence
            .iter()
            .map(|it| &it.gate)
            .chain(&candidate.awaits)
            .cloned()
            .collect();
        Terms { class: Class::Change, signers: route.signers.into_keys().collect(), gates }
    }
}

/// Whether the paths are the commit's own is for the clone that gives a verdict to see.
fn check(state: &State, task: &Task, candidate: &Candidate, terms: &Terms) -> Result<(), Refusal> {
    let (footprint, covers) = (&candidate.footprint, covers_path(&task.work().scopes));
    if task.work().asks != Asks::Change {
        return Err(Refusal::Malformed(format!("the task asks for a {}", task.work().asks)));
    }
    if footprint.paths.is_empty() || footprint.classes.is_empty() {
        return Err(Refusal::EmptyChange);
    }
    for path in &footprint.paths {
        Scope::File { path: path.clone() }.validate()?;
        if !covers(path) {
            return Err(Refusal::OutOfScope(path.clone()));
        }
        if path == "tenet.toml" && !footprint.classes.contains(&ChangeClass::Policy) {
            return Err(Refusal::WrongTerms);
        }
    }
    if *terms == state.terms_of(task, candidate) { Ok(()) } else { Err(Refusal::RouteMoved) }
}

pub(super) fn open(state: &mut State, mut task: Task, candidate: &Candidate, review: &Review) {
    let route = state.org().route(&candidate.footprint, task.work().to.as_ref());
    let (candidate, replaces) = (candidate.clone(), task.review());
    let (passed, merged) = (Vec::new(), None);
    state.put_change(&Change {
        review: review.id,
        task: task.id,
        candidate,
        route,
        replaces,
        passed,
        merged,
    });
    state.put_review(review);
    for attempt in task.attempts.last_mut().into_iter() {
        attempt.status = AttemptStatus::Submitted;
        attempt.reviews.push(review.id);
    }
    state.put_task(task);
}

impl Submission {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        let task = state.leased(TaskId(occasion.entity), self.lease, occasion.author.person)?;
        check(state, &task, &self.candidate, &self.review)?;
        let subject = (Subject::Change(task.id), self.candidate.digest());
        let review = occasion.review(state, subject, self.because, (&self.review, None));
        open(state, task, &self.candidate, &review);
        Ok(())
    }
}

impl Refresh {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        let change = state.change(self.replaces)?;
        if change.merged.is_some() {
            return Err(Refusal::NoChange("the forge has merged it".to_owned()));
        }
        let task = state.awaiting(&change)?;
        let old = state.review(self.replaces).ok_or(Refusal::UnknownReview(self.replaces))?;
        if task.id.0 != occasion.entity {
            return Err(Refusal::WrongEntity);
        }
        task.check_unreserved()?;
        check(state, &task, &self.candidate, &self.review)?;
        let subject = (Subject::Change(task.id), self.candidate.digest());
        let review = occasion.review(state, subject, old.because, (&self.review, None));
        let review = Review { author: old.author.clone(), known: old.known, ..review };
        state.void(old);
        open(state, task, &self.candidate, &review);
        Ok(())
    }
}

impl Reservation {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        let (task, person) =
            (state.check_landing(self.review, occasion.time)?, occasion.author.person);
        if task.id.0 != occasion.entity {
            return Err(Refusal::WrongEntity);
        }
        match (self.clone, task.reserved) {
            (Some(_), _) => task.check_unreserved()?,
            (None, None) => return Err(Refusal::NoChange("no clone is landing it".to_owned())),
            (None, Some(reserved)) if reserved.person == person => {}
            (None, Some(_)) => state.org().check_board(person)?,
        }
        let reserved = self.clone.map(|clone| Reserved { clone, person });
        state.put_task(Task { reserved, ..task });
        Ok(())
    }
}

impl Landing {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        let task = state.check_landing(self.review, occasion.time)?;
        if task.id.0 != occasion.entity {
            return Err(Refusal::WrongEntity);
        }
        if state.change(self.review)?.candidate.commit != self.commit {
            return Err(Refusal::WrongDigest(self.review));
        }
        state.put_task(Task { end: Some(End::Landed(self.review)), reserved: None, ..task });
        Ok(())
    }
}

impl Fault {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        state.org().check_board(occasion.author.person)?;
        state.fault(TaskId(occasion.entity), self.why).map(drop)
    }
}
