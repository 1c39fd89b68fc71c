use serde::{Deserialize, Serialize};
use tenet_record::Digest;

use super::Occasion;
use super::proposal::open_review;
use crate::{Class, EntryId, EntryStatus, Question, Refusal, State, Terms};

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
        let entry = state.entry(id).ok_or(Refusal::UnknownEntry(id))?;
        if entry.status != EntryStatus::Ratified {
            let (status, review) = (entry.status, entry.review);
            return Err(Refusal::NotRatified { entry: id, status, review });
        }
        if let Some(review) = state.pending_review(entry) {
            return Err(Refusal::UnderReview(review.id));
        }
        state.check_terms(&self.review, Class::Knowledge)?;
        open_review(state, occasion, Question::Retire, self.because, &self.review);
        Ok(())
    }
}
