use serde::{Deserialize, Serialize};
use tenet_record::{Digest, id_type};

use crate::{Direction, Proposal, ReviewId, Scope};

id_type! {
    /// One piece of knowledge.
    EntryId
}

impl EntryId {
    /// The same text at the same scope is the same entry, in any clone.
    pub fn of(text: Digest, scope: &Scope) -> Self {
        Self(Digest::of(format!("tenet entry\n{text}\n{}\n{scope}", scope.kind())))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub id: EntryId,
    pub status: EntryStatus,
    /// Its latest proposal.
    pub proposal: Proposal,
    pub direction: Direction,
    /// The review that this proposal opened.
    pub proposed_in: ReviewId,
    /// Its latest review, the only one that can be pending.
    pub review: ReviewId,
    /// Those before the latest, oldest first.
    pub earlier_reviews: Vec<ReviewId>,
    /// Its place among the entries, by first proposal.
    pub order: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum EntryKind {
    #[default]
    Practice,
    Fact,
    Decision,
    Concern,
    Mandate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum EntryStatus {
    Proposed,
    Ratified,
    Declined,
    Retired,
}

/// A symbol as it was when an entry was proposed.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Pin {
    pub path: String,
    pub name: String,
    /// The receipt of its source.
    pub source: Digest,
    /// What was checked out. Only a hint, since the source may have been uncommitted.
    pub commit: Option<CommitId>,
}

impl Pin {
    pub fn scope(&self) -> Scope {
        Scope::Symbol { path: self.path.clone(), name: self.name.clone() }
    }
}

/// The full id of a git commit, in either of git's hashes.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct CommitId(String);

impl TryFrom<String> for CommitId {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let hex = text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
        let valid = hex && matches!(text.len(), 40 | 64);
        if valid { Ok(Self(text)) } else { Err("a commit is 40 or 64 lower-case hex digits") }
    }
}

/// Shows a plain enum as the word that the record has for it.
macro_rules! display_as_word {
    ($($name:ty),*) => {$(
        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                serde::Serialize::serialize(self, f)
            }
        }
    )*};
}
pub(crate) use display_as_word;

impl Entry {
    pub(crate) fn pass_to(&mut self, review: ReviewId) {
        self.earlier_reviews.push(std::mem::replace(&mut self.review, review));
    }
}

display_as_word!(EntryKind, EntryStatus, Direction);
