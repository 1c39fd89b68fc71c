//! Rules from a query to one action, and the outages that they fire for.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenet_record::{Digest, EventId};

use crate::entry::display_as_word;
use crate::tables::{Table, Tag};
use crate::{EntryId, Firing, Label, Refusal, State};

/// By the entry that puts each in force.
const REFLEXES: Table<Digest, (EntryId, Reflex)> = Table::new(Tag::Reflexes);
/// By environment, the last of each reflex, and of each instance that has died.
const OUTAGES: Table<(Digest, Digest), Outage> = Table::new(Tag::Outages);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reflex {
    pub name: Label,
    pub environment: Label,
    /// The receipt of a PromQL query. There is an outage while it gives any series.
    pub query: Digest,
    pub action: Action,
    /// A second firing this soon after the last is not acted on.
    pub window_seconds: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    Restart {
        instance: Label,
    },
    /// With the receipt of a shell command.
    Run {
        command: Digest,
        timeout_seconds: u32,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outage {
    /// Of its firing.
    pub event: EventId,
    pub firing: Firing,
    pub time: Timestamp,
    pub status: FiringStatus,
    /// The receipt of how the action went.
    pub output: Option<Digest>,
    pub is_cleared: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum FiringStatus {
    Acting,
    Done,
    Failed,
    /// It was the second within the window.
    Withheld,
}

display_as_word!(FiringStatus);

impl Reflex {
    /// That of the built-in one, which restarts a dead instance.
    pub const RESTART_WINDOW_SECONDS: u32 = 600;
    pub const MAX_TIMEOUT_SECONDS: u32 = 600;

    pub fn receipts(&self) -> impl Iterator<Item = Digest> + use<> {
        [self.query].into_iter().chain(self.command())
    }

    pub fn command(&self) -> Option<Digest> {
        if let Action::Run { command, .. } = self.action { Some(command) } else { None }
    }

    pub(crate) fn check(&self) -> Result<(), Refusal> {
        let is_bounded = match self.action {
            Action::Run { timeout_seconds, .. } => {
                (1..=Self::MAX_TIMEOUT_SECONDS).contains(&timeout_seconds)
            }
            Action::Restart { .. } => true,
        };
        match is_bounded && self.window_seconds > 0 {
            true => Ok(()),
            false => Err(Refusal::Malformed("a reflex has a window, and a bounded action".into())),
        }
    }
}

impl State {
    /// Those in force, by name.
    pub fn reflexes(&self) -> Vec<(EntryId, Reflex)> {
        let mut all = self.tables.values(REFLEXES, ());
        all.sort_by(|a, b| a.1.name.cmp(&b.1.name));
        all
    }

    pub(crate) fn reflex(&self, entry: EntryId) -> Option<Reflex> {
        self.tables.get(REFLEXES, entry.0).map(|it| it.1)
    }

    pub(crate) fn set_reflex(&mut self, entry: EntryId, reflex: Option<&Reflex>) {
        match reflex {
            Some(reflex) => self.tables.put(REFLEXES, entry.0, &(entry, reflex.clone())),
            None => self.tables.remove(REFLEXES, entry.0),
        }
    }

    pub fn outages(&self, environment: &Label) -> Vec<Outage> {
        self.tables.values(OUTAGES, Digest::of(environment.as_str()))
    }

    /// The last with this entity.
    pub fn outage(&self, environment: &Label, entity: Digest) -> Option<Outage> {
        self.tables.get(OUTAGES, (Digest::of(environment.as_str()), entity))
    }

    pub(crate) fn put_outage(&mut self, outage: &Outage) {
        let key = (Digest::of(outage.firing.environment.as_str()), outage.firing.id());
        self.tables.put(OUTAGES, key, outage);
    }
}
