//! What a node says that it runs. It binds nobody, and a deploy takes it as evidence.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tenet_record::Digest;

use super::Occasion;
use crate::tables::{Table, Tag};
use crate::{CommitId, Label, Refusal, State};

/// In one plan.
pub const MAX_INSTANCES: usize = 128;

/// By environment and node, with the time of each.
const ROSTERS: Table<(Digest, Digest), (Roster, Timestamp)> = Table::new(Tag::Rosters);

/// All that one node has of one environment. It replaces the one before.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Roster {
    pub environment: Label,
    pub node: Label,
    /// The environment's, as the node last saw it.
    pub turn: u64,
    /// Without another by then, what the node runs is unknown.
    pub until: Timestamp,
    /// The receipt of why it could not take up what it was last told to run.
    pub unbuilt: Option<Digest>,
    /// Whether that is for want of something on its machine.
    pub unready: bool,
    /// Whether the node has shut down, and its instances with it.
    pub stopped: bool,
    pub instances: Vec<Instance>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Instance {
    pub name: Label,
    /// Of its content, its command and its variables.
    pub spec: Digest,
    /// The newest that gives it that spec.
    pub revision: CommitId,
    /// Drawn each time that it is started.
    pub start: Digest,
    /// The receipt of how it ended, and of the last that it printed.
    pub exit: Option<Digest>,
}

impl Roster {
    /// The entity of its events.
    pub fn id(&self) -> Digest {
        Digest::of(format!("tenet node\n{}\n{}", self.environment, self.node))
    }

    pub fn instance(&self, name: &Label) -> Option<&Instance> {
        self.instances.iter().find(|it| it.name == *name)
    }

    pub(super) fn receipts(&self) -> Vec<Digest> {
        self.instances.iter().filter_map(|it| it.exit).chain(self.unbuilt).collect()
    }

    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        if occasion.entity != self.id() {
            return Err(Refusal::WrongEntity);
        }
        if self.instances.len() > MAX_INSTANCES {
            return Err(Refusal::Malformed("it names too many instances".to_owned()));
        }
        if state.environment(&self.environment).is_none_or(|it| it.turn < self.turn) {
            return Err(Refusal::EnvironmentMoved(self.environment.clone()));
        }
        let key = (Digest::of(self.environment.as_str()), self.id());
        state.tables.put(ROSTERS, key, &(self.clone(), occasion.time));
        Ok(())
    }
}

impl State {
    /// Those that still say what runs.
    pub fn live_rosters(&self, environment: &Label, time: Timestamp) -> Vec<Roster> {
        let all = self.rosters(environment).into_iter().map(|it| it.0);
        all.filter(|it| it.until > time && !it.stopped).collect()
    }

    /// The last of each node, with its time, by the node's name.
    pub fn rosters(&self, environment: &Label) -> Vec<(Roster, Timestamp)> {
        let mut all = self.tables.values(ROSTERS, Digest::of(environment.as_str()));
        all.sort_by(|a, b| a.0.node.cmp(&b.0.node));
        all
    }
}
