use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use tenet_record::{AgentName, Email, PersonId, RecordId};

use crate::{Class, Entry, EntryId, Position, Refusal, Review, ReviewId, ReviewStatus, Terms};

/// Who is in a record, what they know and what they have been asked.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct State {
    pub(crate) record: Option<RecordId>,
    pub(crate) people: BTreeMap<PersonId, Person>,
    pub(crate) holders: BTreeMap<Position, BTreeSet<PersonId>>,
    pub(crate) entries: BTreeMap<EntryId, Entry>,
    pub(crate) reviews: BTreeMap<ReviewId, Review>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Person {
    pub email: Email,
}

/// A person, and the agent if one acted for them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Author {
    pub person: PersonId,
    pub agent: Option<AgentName>,
}

impl State {
    /// Absent until the first event.
    pub fn record(&self) -> Option<RecordId> {
        self.record
    }

    pub fn person(&self, id: PersonId) -> Option<&Person> {
        self.people.get(&id)
    }

    /// The id that an email has, or would have on joining.
    pub fn person_id(&self, email: &Email) -> Option<PersonId> {
        Some(PersonId::of(self.record?, email))
    }

    pub fn holders(&self, position: &Position) -> impl Iterator<Item = &Person> + use<'_> {
        self.holders.get(position).into_iter().flatten().filter_map(|id| self.people.get(id))
    }

    pub fn positions(&self) -> impl Iterator<Item = &Position> {
        self.holders.keys()
    }

    pub fn holds(&self, person: PersonId, position: &Position) -> bool {
        self.holders.get(position).is_some_and(|holders| holders.contains(&person))
    }

    pub fn entry(&self, id: EntryId) -> Option<&Entry> {
        self.entries.get(&id)
    }

    /// Oldest first.
    pub fn entries(&self) -> Vec<&Entry> {
        let mut entries: Vec<_> = self.entries.values().collect();
        entries.sort_by_key(|entry| entry.order);
        entries
    }

    pub fn review(&self, id: ReviewId) -> Option<&Review> {
        self.reviews.get(&id)
    }

    /// Oldest first.
    pub fn reviews(&self) -> Vec<&Review> {
        let mut reviews: Vec<_> = self.reviews.values().collect();
        reviews.sort_by_key(|review| review.order);
        reviews
    }

    pub fn entry_under(&self, review: &Review) -> &Entry {
        &self.entries[&review.entry]
    }

    pub fn latest_review(&self, entry: &Entry) -> &Review {
        &self.reviews[&entry.review]
    }

    pub fn pending_review(&self, entry: &Entry) -> Option<&Review> {
        Some(self.latest_review(entry)).filter(|review| review.status == ReviewStatus::Pending)
    }

    /// The terms that a review of this class must freeze if it opens now.
    pub fn terms(&self, class: Class) -> Terms {
        Terms { class, signers: vec![Position::board()], gates: Vec::new() }
    }

    pub(crate) fn check_terms(&self, terms: &Terms, class: Class) -> Result<(), Refusal> {
        if *terms == self.terms(class) { Ok(()) } else { Err(Refusal::WrongTerms) }
    }
}
