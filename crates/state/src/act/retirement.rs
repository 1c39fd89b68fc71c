use serde::{Deserialize, Serialize};
use tenet_record::Digest;

use super::Occasion;
use crate::{Class, EntryId, EntryStatus, Refusal, ReviewId, State, Subject, Terms};

/// Opens the review that can retire an entry. Until then the entry stays ratified.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Retirement {
    /// The receipt of the proposer's reason.
    pub because: Option<Digest>,
    pub review: Terms,
}

impl Retirement {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        let id = EntryId(occasion.entity);
        let mut entry = state.entry(id).ok_or(Refusal::UnknownEntry(id))?;
        if entry.status != EntryStatus::Ratified {
            let (status, review) = (entry.status, entry.review);
            return Err(Refusal::NotRatified { entry: id, status, review });
        }
        if let Some(review) = state.pending_review(&entry) {
            return Err(Refusal::UnderReview(review.id));
        }
        state.check_terms(&self.review, Class::Knowledge)?;
        entry.pass_to(ReviewId(occasion.event.0));
        state.put_entry(&entry);
        let subject = (Subject::Retire(id), entry.proposal.text);
        occasion.open_review(state, subject, self.because, &self.review);
        Ok(())
    }
}
