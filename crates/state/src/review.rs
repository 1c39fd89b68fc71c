use std::fmt;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenet_record::{AgentName, Digest, PersonId, id_type};

use crate::entry::display_as_word;
use crate::{Alteration, Author, EntryId, Family, GrantUse, Label, Motion, TaskId, Verdict};

id_type! {
    /// The id of the event that opened a review, so it stands for all that was proposed.
    ReviewId
}

/// A question pinned to a digest.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Review {
    pub id: ReviewId,
    pub subject: Subject,
    /// What a verdict must name.
    pub digest: Digest,
    /// The receipt of the proposer's reason.
    pub because: Option<Digest>,
    pub terms: Terms,
    /// A name by which it can be decided with others.
    pub group: Option<Label>,
    pub author: Author,
    /// How the author was known.
    pub known: Known,
    pub time: Timestamp,
    pub status: ReviewStatus,
    pub verdicts: Vec<Given>,
    /// Its place among the reviews, by opening.
    pub order: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Subject {
    Ratify(EntryId),
    Retire(EntryId),
    Revise(EntryId, Alteration),
    Family(Family),
    Org(Vec<Motion>),
    Change(TaskId),
}

impl Review {
    pub fn question(&self) -> Question {
        match self.subject {
            Subject::Ratify(_) => Question::Ratify,
            Subject::Retire(_) => Question::Retire,
            Subject::Revise(..) => Question::Revise,
            Subject::Family(_) => Question::Family,
            Subject::Org(_) => Question::Org,
            Subject::Change(_) => Question::Change,
        }
    }

    pub fn entry(&self) -> Option<EntryId> {
        match self.subject {
            Subject::Ratify(entry) | Subject::Retire(entry) | Subject::Revise(entry, _) => {
                Some(entry)
            }
            Subject::Family(_) | Subject::Org(_) | Subject::Change(_) => None,
        }
    }

    pub fn task(&self) -> Option<TaskId> {
        if let Subject::Change(task) = self.subject { Some(task) } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Question {
    Ratify,
    Retire,
    /// A change of an entry's pins, expiry, scopes or links.
    Revise,
    /// Many entries, decided whole.
    Family,
    /// Motions about the chart, seats, emails, keys or trust.
    Org,
    /// Whether a candidate lands.
    Change,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ReviewStatus {
    Pending,
    Approved,
    Rejected,
    /// The change went back to the workers.
    Revised,
    /// Its entry was retired or redacted, its task has ended, or its candidate was refreshed.
    Void,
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
    Org,
    Change,
}

/// A role that people hold.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Position(String);

impl Position {
    pub fn board() -> Self {
        Self("board".to_owned())
    }

    pub fn is_board(&self) -> bool {
        self.0 == "board"
    }

    /// Whether there is such a position is for the rules to say.
    pub fn named(name: &str) -> Self {
        Self(name.trim().to_lowercase())
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Decision {
    Approve,
    Reject,
    /// Sends a change back for another attempt.
    Revise,
}

/// How the giver of a verdict was known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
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
    /// The lead that gave it in its own name, while that person ran it.
    pub agent: Option<AgentName>,
    /// What the event's signatures proved, which can be more than its body claimed.
    pub known: Known,
    /// Those of the review's signers that the person held then.
    pub positions: Vec<Position>,
    /// The grant by which they approved in the board's place.
    pub grant: Option<GrantUse>,
    pub time: Timestamp,
}

display_as_word!(Question, ReviewStatus, Decision, Known);
