//! A model's decision on a change, inside the grant of a lead.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tenet_record::Digest;

use super::{Occasion, Verdict};
use crate::{
    AllowanceId, Author, Decision, KeyUse, Known, Position, Rank, Refusal, ReviewId, Standing,
    State, Task,
};

/// It stands in for the board alone: never for a reviewer, and never on knowledge.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ruling {
    pub lead: Position,
    pub decision: Decision,
    /// What it was shown.
    pub digest: Digest,
    /// A receipt.
    pub reasons: Digest,
}

impl State {
    /// The task of a change that this lead may decide now, when `by` runs it.
    pub fn check_lead(
        &self,
        lead: &Position,
        id: ReviewId,
        by: &Author,
        time: Timestamp,
    ) -> Result<Task, Refusal> {
        let (org, task) = (self.org(), self.awaiting(&self.change(id)?)?);
        let review = self.review(id).ok_or(Refusal::UnknownReview(id))?;
        task.check_unreserved()?;
        self.check_convener(lead, by.person)?;
        let why = if org.chart().rank(lead) != Some(Rank::Lead) || by.agent.is_none() {
            "only an agent in a position of rank `lead` decides so"
        } else if review.author == *by || self.is_barred(&review, by.person) {
            return Err(Refusal::OwnChange);
        } else if !self.deputies(&review, time).contains(lead) {
            "the change is outside the lead's grant"
        } else if !self.unsigned(&review, time).contains(&Position::board()) {
            "the change does not wait for the board"
        } else {
            return Ok(task);
        };
        Err(Refusal::Forbidden(why.to_owned()))
    }
}

impl Ruling {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        let id = ReviewId(occasion.entity);
        state.check_lead(&self.lead, id, &occasion.author, occasion.time)?;
        let review = state.review(id).ok_or(Refusal::UnknownReview(id))?;
        if review.digest != self.digest {
            return Err(Refusal::WrongDigest(id));
        }
        let allowance = state.allowance(AllowanceId(id.0));
        if !allowance
            .is_some_and(|it| it.holder == occasion.author && it.is_open && !it.is_overrun())
        {
            return Err(Refusal::Forbidden("a lead decides only within its allowance".to_owned()));
        }
        let is_signed = occasion.proof.is_some_and(|it| it != KeyUse::Recovery);
        let known = if is_signed { Known::Signed } else { Known::Claimed };
        let verdict = Verdict {
            decision: self.decision,
            digest: self.digest,
            known,
            comment: Some(self.reasons),
        };
        let standing =
            Standing { positions: vec![Position::board()], deputy: Some(self.lead.clone()) };
        verdict.count(state, review, (standing, known), occasion)
    }
}
