use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::{AgentName, Digest, EventId, PersonId, RecordId, RequestId};

/// The version of the envelope that this build reads and writes.
pub const FORMAT: u32 = 1;

/// The envelope of every event. The crate that knows `kind` gives `body` its type.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Event<Body = Box<RawValue>> {
    pub format: u32,
    /// The version of the rules that the writer decided by.
    pub rules: u32,
    /// Absent from the first event, whose own id it is.
    pub record: Option<RecordId>,
    pub kind: String,
    /// Whether a reader that does not know `kind` must stop.
    pub critical: bool,
    /// The id of what the event is about. Absent from the first event.
    pub entity: Option<Digest>,
    pub actor: Actor,
    /// By the writer's clock, for display only.
    pub time: Timestamp,
    pub request: RequestId,
    /// The running hash of the shared events that the writer had seen.
    pub base: Digest,
    /// The writer's last event that was not shared yet.
    pub prev: Option<EventId>,
    /// With a ledger, how much of the other store its writer had seen: lines of the chain for an
    /// event of the ledger, and rows for one in git.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub across: Option<usize>,
    pub body: Body,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Actor {
    /// Absent from the first event: a person's id comes from the record's, which that event makes.
    pub person: Option<PersonId>,
    pub agent: Option<AgentName>,
}
