use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tenet_record::{Digest, PersonId, id_type};

use crate::entry::display_as_word;
use crate::{Author, EntryId, Verdict};

id_type! {
    /// The id of the event that opened a review, so it stands for all that was proposed.
    ReviewId
}

/// A question pinned to a digest.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Review {
    pub id: ReviewId,
    pub question: Question,
    pub entry: EntryId,
    /// What a verdict must name.
    pub digest: Digest,
    /// The receipt of the proposer's reason.
    pub because: Option<Digest>,
    pub terms: Terms,
    pub author: Author,
    pub time: Timestamp,
    pub status: ReviewStatus,
    pub verdicts: Vec<Given>,
    /// Its place among the reviews, by opening.
    pub order: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Question {
    Ratify,
    Retire,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ReviewStatus {
    Pending,
    Approved,
    Rejected,
}

/// What settles a review. The event that opens it freezes these.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Terms {
    pub class: Class,
    /// Every one of them must approve. Their holders are read at each verdict.
    pub signers: Vec<Position>,
    pub gates: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Class {
    Knowledge,
}

/// A role that people hold.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Position(String);

impl Position {
    pub fn board() -> Self {
        Self("board".to_owned())
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Decision {
    Approve,
    Reject,
}

/// How the giver of a verdict was known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Known {
    /// By git's settings alone.
    Claimed,
    Signed,
    SignedIn,
}

/// A verdict that counted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Given {
    pub verdict: Verdict,
    pub person: PersonId,
    /// Those of the review's signers that the person held then.
    pub positions: Vec<Position>,
    pub time: Timestamp,
}

display_as_word!(Question, ReviewStatus, Decision, Known);
