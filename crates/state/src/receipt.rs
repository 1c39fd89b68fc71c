use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tenet_record::{Digest, EventId, PersonId};

use crate::EntryId;

/// What the events say about a receipt. Its body is elsewhere.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Receipt {
    pub digest: Digest,
    /// The first that named it.
    pub event: EventId,
    /// The one person who has named it, until another does or an entry with it is ratified.
    pub owner: Option<PersonId>,
    /// Whether it was filed for its own sake.
    pub is_filed: bool,
    /// False if only rows of a ledger have named it.
    pub is_in_git: bool,
    /// Those whose text it is.
    pub entries: Vec<EntryId>,
    pub hold: Option<Order>,
    pub redaction: Option<Order>,
}

/// A hold or a redaction.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Order {
    pub event: EventId,
    pub person: PersonId,
    pub time: Timestamp,
    /// The receipt of the reason.
    pub why: Digest,
}

impl Receipt {
    pub(crate) fn new(digest: Digest, event: EventId, owner: Option<PersonId>) -> Self {
        let (is_filed, is_in_git, entries, hold, redaction) = Default::default();
        Self { digest, event, owner, is_filed, is_in_git, entries, hold, redaction }
    }
}
