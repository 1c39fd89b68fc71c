//! Deploys, and what each environment runs. Whether one counts never depends on a task, so a node
//! with no login to the ledger reads them as every other clone does.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenet_record::{Digest, id_type};

use crate::entry::display_as_word;
use crate::tables::{Table, Tag};
use crate::{Author, CommitId, Label, Launch, Owner, Refusal, State};

const ENVIRONMENTS: Table<Digest, Environment> = Table::new(Tag::Environments);
const DEPLOYS: Table<Digest, Deploy> = Table::new(Tag::Deploys);

id_type! {
    /// The entity of every event about one deploy.
    DeployId
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Environment {
    pub name: Label,
    /// Whose leader may act there. Only a person's deploy changes it.
    pub owner: Owner,
    /// Only this one can be open.
    pub last: DeployId,
    /// What the next deploy goes back to.
    pub good: Option<CommitId>,
    /// It rises whenever nodes must report.
    pub turn: u64,
    /// The turn at which they were last told what to run.
    pub aimed: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Deploy {
    pub id: DeployId,
    pub launch: Launch,
    pub author: Author,
    pub time: Timestamp,
    /// The one before it in its environment.
    pub follows: Option<DeployId>,
    /// The environment's, when it began.
    pub turn: u64,
    pub phase: Phase,
    pub driver: Driver,
    pub driven_by: Author,
    /// The fencing token of its steps. It rises when another takes it over.
    pub lease: u64,
    /// From when anyone may take it over.
    pub until: Timestamp,
    pub cause: Option<Cause>,
    /// Each phase that it has entered since the first, with the receipt of what led there.
    pub evidence: Vec<(Phase, Digest)>,
}

/// The process that takes a deploy through its phases.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Driver {
    /// Stands for its clone, and for no copy of that.
    pub clone: Digest,
    /// That of a leader. Absent for a person.
    pub token: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Phase {
    Deploying,
    Observing,
    /// The window is over, and each node must say that it is still there.
    Confirming,
    Kept,
    RollingBack,
    RolledBack,
    /// Its rollback failed, or there was nothing to go back to.
    Stuck,
}

/// Why a deploy is rolled back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    /// A command, a probe or an instance failed.
    Unhealthy,
    /// What was to show its health could not be asked.
    Unproven,
    Interrupted,
    /// A person rolled a change back.
    Recalled,
}

display_as_word!(Phase, Cause);

impl Phase {
    pub fn is_open(self) -> bool {
        !matches!(self, Self::Kept | Self::RolledBack | Self::Stuck)
    }

    /// Whether its driver runs a command that changes the environment.
    pub fn is_moving(self) -> bool {
        matches!(self, Self::Deploying | Self::RollingBack)
    }
}

impl Deploy {
    /// What the environment runs while this is its last deploy. Absent if that is unknown.
    pub fn runs(&self) -> Option<&CommitId> {
        (!self.phase.is_moving() && self.phase != Phase::Stuck).then(|| self.aim())
    }

    /// The path of the plan in that revision, if nodes run it.
    pub fn plan(&self) -> Option<&String> {
        match self.cause.and(self.launch.previous.as_ref()) {
            Some(_) => self.launch.previous_plan.as_ref(),
            None => self.launch.plan.as_ref(),
        }
    }

    /// The revision that it is to leave running.
    pub fn aim(&self) -> &CommitId {
        self.cause.and(self.launch.previous.as_ref()).unwrap_or(&self.launch.revision)
    }
}

impl State {
    /// Absent until its first deploy.
    pub fn environment(&self, name: &Label) -> Option<Environment> {
        self.tables.get(ENVIRONMENTS, Digest::of(name.as_str()))
    }

    /// By name.
    pub fn environments(&self) -> Vec<Environment> {
        let mut all = self.tables.values(ENVIRONMENTS, ());
        all.sort_by(|a, b| a.name.cmp(&b.name));
        all
    }

    pub fn deploy(&self, id: DeployId) -> Result<Deploy, Refusal> {
        self.tables.get(DEPLOYS, id.0).ok_or(Refusal::UnknownDeploy(id))
    }

    pub fn deploy_ids(&self, digits: &str) -> Vec<Digest> {
        self.tables.digests(DEPLOYS, digits)
    }

    /// Newest first.
    pub fn deploys(&self, environment: &Label) -> impl Iterator<Item = Deploy> + use<'_> {
        let last = self.environment(environment).and_then(|it| self.deploy(it.last).ok());
        std::iter::successors(last, |it| self.deploy(it.follows?).ok())
    }

    /// Whether the environment of this last deploy waits for a person to name a revision.
    pub fn is_held(&self, last: &Deploy) -> bool {
        match (last.phase, last.cause) {
            (Phase::Stuck, _) => true,
            (Phase::Kept, _) => last.launch.pins,
            (Phase::RolledBack, Some(Cause::Interrupted)) => {
                last.follows.and_then(|it| self.deploy(it).ok()?.cause) == last.cause
            }
            // Until one is reverted, the next deploy would ship the same again.
            (Phase::RolledBack, Some(Cause::Unhealthy | Cause::Unproven)) => {
                last.launch.changes.iter().all(|task| self.recall(*task).is_none())
            }
            _ => false,
        }
    }

    /// Whether the driver of an open deploy can be taken to have ended, by one who would go on.
    pub fn is_forsaken(&self, deploy: &Deploy, driver: Driver, time: Timestamp) -> bool {
        // A new leader is elected only after the last one has stopped its children.
        let leader = self.leader(&self.org().owner_of(deploy.driven_by.person));
        let has_successor =
            |token| leader.is_some_and(|it| it.person.is_some() && it.token > token);
        // In one clone a lock keeps two drivers apart.
        driver.clone == deploy.driver.clone
            || time >= deploy.until
            || deploy.driver.token.is_some_and(has_successor)
    }

    pub(crate) fn put_deploy(&mut self, deploy: &Deploy, environment: &Environment) {
        self.tables.put(DEPLOYS, deploy.id.0, deploy);
        self.tables.put(ENVIRONMENTS, Digest::of(environment.name.as_str()), environment);
    }
}
