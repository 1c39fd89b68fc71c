use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tenet_record::Digest;

use crate::tables::{Table, Tag};
use crate::{Ending, Entry, EntryId, EntryStatus, Label, Review, ReviewId, State, Subject};

/// For each name, the review of every version, oldest first.
const FAMILIES: Table<(Digest, usize), ReviewId> = Table::new(Tag::Families);

/// Many entries under one review.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Family {
    pub name: Label,
    /// A library has one. Each of its versions takes the place of the one before.
    pub version: Option<Label>,
    /// With those that were there already, which its review does not decide.
    pub members: Vec<EntryId>,
}

impl State {
    /// The review of each family of this name, oldest first.
    pub fn family_reviews(&self, name: &Label) -> Vec<Review> {
        let ids = self.tables.values(FAMILIES, Digest::of(name.as_str()));
        ids.into_iter().filter_map(|id| self.review(id)).collect()
    }

    /// The members that a family's review decides.
    pub fn proposed_in(&self, family: &Family, review: ReviewId) -> Vec<Entry> {
        let members = family.members.iter().filter_map(|id| self.entry(*id));
        members.filter(|entry| entry.proposed_in == review).collect()
    }

    /// What a version of a library retires: the entries that earlier ones brought, and it lacks.
    pub fn dropped_by(&self, family: &Family) -> Vec<Entry> {
        let kept = std::collections::BTreeSet::from_iter(&family.members);
        let mut dropped = Vec::new();
        for review in self.family_reviews(&family.name) {
            if let Subject::Family(earlier) = &review.subject
                && earlier.version.is_some()
                && family.version.is_some()
            {
                dropped.extend(self.proposed_in(earlier, review.id));
            }
        }
        dropped.retain(|it| it.status == EntryStatus::Ratified && !kept.contains(&it.id));
        dropped
    }

    pub(crate) fn put_family(&mut self, name: &Label, review: ReviewId) {
        self.tables.put(FAMILIES, (Digest::of(name.as_str()), self.tally.reviews), &review);
    }
}

impl Family {
    pub(crate) fn ratify(&self, state: &mut State, review: ReviewId, time: Timestamp) {
        for id in state.dropped_by(self).iter().map(|entry| entry.id) {
            // Read again, since retiring the one before may have taken a link from it.
            state.entry(id).into_iter().for_each(|it| state.retire(it, Ending::WithFamily));
        }
        self.waiting(state, review).into_iter().for_each(|entry| state.ratify(entry, time));
    }

    pub(crate) fn decline(&self, state: &mut State, review: ReviewId) {
        self.waiting(state, review)
            .into_iter()
            .for_each(|it| state.decline(it, Ending::WithFamily));
    }

    /// A member whose text was redacted meanwhile is retired, and stays so.
    fn waiting(&self, state: &State, review: ReviewId) -> Vec<Entry> {
        let mut members = state.proposed_in(self, review);
        members.retain(|entry| entry.status == EntryStatus::Proposed);
        members
    }
}
