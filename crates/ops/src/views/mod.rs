//! The parts that several answers share.

mod alteration;
mod attempt;
mod candidate;
pub(crate) mod chart;
mod debrief;
mod deploy;
mod detail;
mod entry;
mod event;
mod family;
mod job;
mod motion;
mod note;
mod reform;
mod review;
mod route;
mod succession;
mod summary;
mod task;

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;
use tenet_record::{AgentName, Email, PersonId};
use tenet_state::{Author, State};

pub(crate) use self::alteration::in_words as change_in_words;
pub use self::alteration::{AlterationView, Drift};
pub use self::attempt::{AttemptView, RemarkView};
pub use self::candidate::{CandidateView, EvidenceView};
pub use self::chart::{ContractView, PositionView};
pub(crate) use self::debrief::MILLION;
pub use self::debrief::{Debrief, Debriefs};
pub(crate) use self::deploy::summary;
pub use self::deploy::{DeployView, PhaseView, RecallView};
pub use self::detail::{Detail, Since};
pub(crate) use self::entry::in_words;
pub use self::entry::{CheckView, EntryView, LinkView, PinView, ScopeView};
pub use self::event::{EventStatus, EventView};
pub use self::family::FamilyView;
pub use self::job::JobView;
pub use self::motion::MotionView;
pub use self::note::NoteView;
pub use self::review::{Cited, ReviewView, VerdictView};
pub use self::route::{RouteView, SignerView};
pub use self::succession::Dropped;
pub use self::task::{ProgressView, TaskView};
pub use crate::changing::semantic::{Dependency, Semantic, SymbolChange};
pub use crate::checking::{Finding, FindingKind, Step, Trial};
pub use crate::freshness::Freshness;
pub use crate::resemblance::{Likeness, Resemblance};

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct AuthorView {
    pub person: PersonId,
    /// Null for one who never joined, whose events are refused.
    pub email: Option<Email>,
    pub agent: Option<AgentName>,
}

impl AuthorView {
    pub(crate) fn of_person(state: &State, person: PersonId) -> Self {
        Self::new(state, &Author { person, agent: None })
    }

    pub(crate) fn new(state: &State, author: &Author) -> Self {
        let email = state.org().person(author.person).map(|person| person.email.clone());
        Self { person: author.person, email, agent: author.agent.clone() }
    }
}

impl fmt::Display for AuthorView {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(agent) = &self.agent {
            write!(f, "agent {agent} for ")?;
        }
        match &self.email {
            Some(email) => email.fmt(f),
            None => write!(f, "unknown person {}", self.person.short()),
        }
    }
}
