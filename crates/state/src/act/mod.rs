//! The kinds of event. Each `apply` checks everything before it changes anything.

mod membership;
mod proposal;
mod retirement;
mod verdict;

use jiff::Timestamp;
use serde::Serialize;
use serde_json::from_str;
use tenet_record::{Digest, EventId};

pub use self::membership::{Created, Joined};
pub use self::proposal::Proposal;
pub use self::retirement::Retirement;
pub use self::verdict::Verdict;
use crate::{Author, Refusal, State};

const CREATED: &str = "record.created";
const JOINED: &str = "person.joined";
const PROPOSAL: &str = "entry.proposed";
const RETIREMENT: &str = "retirement.proposed";
const VERDICT: &str = "verdict.given";

/// The body of an event of a kind that this build knows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum Act {
    Created(Created),
    Joined(Joined),
    Proposal(Box<Proposal>),
    Retirement(Retirement),
    Verdict(Verdict),
}

/// What the envelope says about an act.
pub(crate) struct Occasion {
    pub(crate) event: EventId,
    pub(crate) entity: Digest,
    pub(crate) author: Author,
    pub(crate) time: Timestamp,
}

impl Act {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Created(_) => CREATED,
            Self::Joined(_) => JOINED,
            Self::Proposal(_) => PROPOSAL,
            Self::Retirement(_) => RETIREMENT,
            Self::Verdict(_) => VERDICT,
        }
    }

    /// Absent when the kind is unknown.
    pub(crate) fn decode(kind: &str, body: &str) -> Result<Option<Self>, Refusal> {
        let act = match kind {
            CREATED => from_str(body).map(Self::Created),
            JOINED => from_str(body).map(Self::Joined),
            PROPOSAL => from_str(body).map(Self::Proposal),
            RETIREMENT => from_str(body).map(Self::Retirement),
            VERDICT => from_str(body).map(Self::Verdict),
            _ => return Ok(None),
        };
        act.map(Some).map_err(|error| Refusal::Malformed(error.to_string()))
    }

    /// The rules for every event after the first.
    pub(crate) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        match self {
            Self::Created(_) => Err(Refusal::AlreadyCreated),
            Self::Joined(joined) => joined.apply(state, occasion),
            _ if state.person(occasion.author.person).is_none() => Err(Refusal::UnknownPerson),
            Self::Proposal(proposal) => proposal.apply(state, occasion),
            Self::Retirement(retirement) => retirement.apply(state, occasion),
            Self::Verdict(verdict) => verdict.apply(state, occasion),
        }
    }
}
