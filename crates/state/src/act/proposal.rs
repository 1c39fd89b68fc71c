use serde::{Deserialize, Serialize};
use tenet_record::Digest;

use super::Occasion;
use crate::{
    Class, Entry, EntryId, EntryKind, EntryStatus, Pin, Refusal, ReviewId, Scope, State, Subject,
    Terms,
};

/// Proposes an entry, and opens the review that can ratify it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Proposal {
    /// The receipt of the entry's text.
    pub text: Digest,
    pub scope: Scope,
    pub from: Scope,
    pub kind: EntryKind,
    /// Whether it comes first in the briefs that it enters.
    pub always: bool,
    /// The receipt of the proposer's reason.
    pub because: Option<Digest>,
    pub pins: Vec<Pin>,
    /// Whether the proposer means to bring back an entry that was declined or retired.
    pub reopen: bool,
    pub review: Terms,
}

impl Proposal {
    pub fn entry(&self) -> EntryId {
        EntryId::of(self.text, &self.scope)
    }

    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        let id = self.entry();
        if occasion.entity != id.0 {
            return Err(Refusal::WrongEntity);
        }
        self.scope.validate()?;
        self.from.validate()?;
        self.pins.iter().try_for_each(|pin| pin.scope().validate())?;
        let pinned = self.pins.iter().any(|pin| pin.scope() == self.scope);
        if matches!(self.scope, Scope::Symbol { .. }) && !pinned {
            return Err(Refusal::Unpinned);
        }
        let direction = self.scope.direction_from(&self.from).map_err(|parent| {
            let [from, scope, parent] =
                [self.from.clone(), self.scope.clone(), parent].map(Box::new);
            Refusal::Sideways { from, scope, parent }
        })?;
        state.check_terms(&self.review, Class::Knowledge)?;
        let (order, earlier_reviews) = match state.entry(id) {
            None => (state.tally().entries(), Vec::new()),
            Some(old @ Entry { status: EntryStatus::Declined | EntryStatus::Retired, .. })
                if self.reopen =>
            {
                (old.order, [old.earlier_reviews, vec![old.review]].concat())
            }
            Some(entry) => return Err(Refusal::EntryExists { entry: id, status: entry.status }),
        };

        let review = ReviewId(occasion.event.0);
        state.put_entry(&Entry {
            id,
            status: EntryStatus::Proposed,
            proposal: self.clone(),
            direction,
            proposed_in: review,
            review,
            earlier_reviews,
            order,
        });
        occasion.open_review(state, (Subject::Ratify(id), self.text), self.because, &self.review);
        Ok(())
    }
}
