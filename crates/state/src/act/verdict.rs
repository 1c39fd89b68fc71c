use serde::{Deserialize, Serialize};
use tenet_record::Digest;

use super::Occasion;
use crate::{
    Decision, EntryStatus, Given, Known, Question, Refusal, Review, ReviewId, ReviewStatus, State,
};

/// A person's answer to the review that is the event's entity.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Verdict {
    pub decision: Decision,
    /// What the person was shown.
    pub digest: Digest,
    pub known: Known,
    /// The receipt of their comment.
    pub comment: Option<Digest>,
}

impl Verdict {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        let (id, person) = (ReviewId(occasion.entity), occasion.author.person);
        if occasion.author.agent.is_some() {
            return Err(Refusal::AgentVerdict);
        }
        if self.known != Known::Claimed {
            return Err(Refusal::Unproven(self.known));
        }
        let review = state.review(id).ok_or(Refusal::UnknownReview(id))?;
        if review.status != ReviewStatus::Pending {
            return Err(Refusal::Settled { review: id, status: review.status });
        }
        if review.digest != self.digest {
            return Err(Refusal::WrongDigest(id));
        }
        let signers = &review.terms.signers;
        let positions: Vec<_> =
            signers.iter().filter(|p| state.holds(person, p)).cloned().collect();
        if positions.is_empty() {
            let holders = signers.iter().flat_map(|position| state.holders(position));
            let holders = holders.map(|holder| holder.email.clone()).collect();
            return Err(Refusal::NotASigner { review: id, holders });
        }

        let review = state.reviews.get_mut(&id).expect("it was found above");
        let given = Given { verdict: self.clone(), person, positions, time: occasion.time };
        review.verdicts.push(given);
        review.status = match self.decision {
            Decision::Reject => ReviewStatus::Rejected,
            Decision::Approve if all_signed(review) => ReviewStatus::Approved,
            Decision::Approve => ReviewStatus::Pending,
        };
        let entry = state.entries.get_mut(&review.entry).expect("a review has its entry");
        entry.status = match (review.question, review.status) {
            (Question::Ratify, ReviewStatus::Approved) => EntryStatus::Ratified,
            (Question::Ratify, ReviewStatus::Rejected) => EntryStatus::Declined,
            (Question::Retire, ReviewStatus::Approved) => EntryStatus::Retired,
            _ => entry.status,
        };
        Ok(())
    }
}

fn all_signed(review: &Review) -> bool {
    let signed = |position| review.verdicts.iter().any(|given| given.positions.contains(position));
    review.terms.signers.iter().all(signed)
}
