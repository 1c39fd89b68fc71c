//! Acts on the deploy that is the event's entity.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use tenet_record::Digest;

use super::Occasion;
use crate::{
    Cause, CommitId, Deploy, DeployId, Driver, Environment, Label, MAX_INSTANCES, Owner, Phase,
    Refusal, State, TaskId,
};

pub const MAX_SHIPPED: usize = 256;
/// Longer than any phase can be set to last.
const MAX_PHASE: SignedDuration = SignedDuration::from_hours(72);

/// What a deploy is to do.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Launch {
    pub environment: Label,
    pub owner: Owner,
    pub revision: CommitId,
    /// What a rollback goes to.
    pub previous: Option<CommitId>,
    /// The commit whose `tenet.toml` defines the environment for this deploy.
    pub settings: CommitId,
    /// The changes that the revision has, and the previous one lacks.
    pub changes: Vec<TaskId>,
    /// The one of them that is all that differs, and so can be blamed.
    pub suspect: Option<TaskId>,
    /// The path of the plan in each of the two revisions, if nodes run that.
    pub plan: Option<String>,
    pub previous_plan: Option<String>,
    /// The instances that it starts, restarts or stops.
    pub touches: Vec<Touch>,
    /// Whether a person chose an older revision, which nothing is to replace unasked.
    pub pins: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Touch {
    pub node: Label,
    pub instance: Label,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Beginning {
    pub launch: Launch,
    pub driver: Driver,
    pub until: Timestamp,
    /// The receipt of a person's reason, if it only rolls back the deploy that was last kept.
    pub recalled: Option<Digest>,
}

/// Ends one phase, and begins the next.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Advance {
    pub lease: u64,
    pub to: Phase,
    /// Only on the way into a rollback.
    pub cause: Option<Cause>,
    /// Only at the end of an unhealthy one: whether its suspect is recalled.
    pub blames: bool,
    pub evidence: Digest,
    pub until: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Takeover {
    pub lease: u64,
    pub driver: Driver,
    pub until: Timestamp,
}

impl Occasion {
    pub(super) fn check_operator(&self, state: &State, token: Option<u64>) -> Result<(), Refusal> {
        state.check_operator(&self.author, token)?;
        match token {
            Some(_) => super::pull::check_server(state, self),
            None if self.is_a_persons(state) => Ok(()),
            None => Err(Refusal::NeedsPersonKey),
        }
    }

    /// As [`Self::check_operator`], for what is done in an environment that has had a deploy.
    pub(super) fn check_operator_of(
        &self,
        state: &State,
        environment: &Label,
        token: Option<u64>,
    ) -> Result<(), Refusal> {
        state
            .environment(environment)
            .map_or(Ok(()), |it| self.check_owner(state, &it.owner, token))?;
        self.check_operator(state, token)
    }

    fn check_owner(&self, state: &State, owner: &Owner, token: Option<u64>) -> Result<(), Refusal> {
        match token.is_none() || state.org().owner_of(self.author.person) == *owner {
            true => Ok(()),
            false => Err(Refusal::Forbidden(format!(
                "the environment belongs to {owner}, until a person deploys it for another"
            ))),
        }
    }

    fn check_driver(
        &self,
        state: &State,
        launch: &Launch,
        driver: Driver,
        until: Timestamp,
    ) -> Result<(), Refusal> {
        if until.duration_since(self.time) > MAX_PHASE {
            return Err(Refusal::Malformed("a phase lasts at most three days".to_owned()));
        }
        self.check_owner(state, &launch.owner, driver.token)?;
        self.check_operator_of(state, &launch.environment, driver.token)
    }
}

fn open(state: &State, occasion: &Occasion) -> Result<(Deploy, Environment), Refusal> {
    let deploy = state.deploy(DeployId(occasion.entity))?;
    let ended = || Refusal::NoChange(format!("deploy {} is {}", deploy.id.short(), deploy.phase));
    let environment = state.environment(&deploy.launch.environment);
    let environment = environment.filter(|_| deploy.phase.is_open()).ok_or_else(ended)?;
    Ok((deploy, environment))
}

impl Beginning {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        let (id, launch) = (DeployId(occasion.entity), &self.launch);
        occasion.check_driver(state, launch, self.driver, self.until)?;
        if state.deploy(id).is_ok() {
            return Err(Refusal::WrongEntity);
        }
        if launch.changes.len() > MAX_SHIPPED || launch.touches.len() > 2 * MAX_INSTANCES {
            return Err(Refusal::Malformed("it names too many changes or instances".to_owned()));
        }
        let (old, last) =
            (state.environment(&launch.environment), state.deploys(&launch.environment).next());
        let (good, turn) = old.map_or((None, 1), |it| (it.good, it.turn + 1));
        let is_leaders = self.driver.token.is_some();
        match &last {
            Some(last) if last.phase.is_open() => return Err(Refusal::Deploying(last.id)),
            Some(last) if last.phase == Phase::Stuck && is_leaders => {
                return Err(Refusal::Forbidden(
                    "only a person deploys after a failed rollback".into(),
                ));
            }
            _ => {}
        }
        let is_from_good = match self.recalled {
            Some(_) => !is_leaders && good.as_ref() == Some(&launch.revision),
            None => good.is_none() || good == launch.previous,
        };
        if !is_from_good {
            return Err(Refusal::EnvironmentMoved(launch.environment.clone()));
        }
        let deploy = Deploy {
            id,
            launch: launch.clone(),
            author: occasion.author.clone(),
            time: occasion.time,
            follows: last.map(|it| it.id),
            turn,
            phase: self.recalled.map_or(Phase::Deploying, |_| Phase::RollingBack),
            driver: self.driver,
            driven_by: occasion.author.clone(),
            lease: 1,
            until: self.until,
            cause: self.recalled.map(|_| Cause::Recalled),
            evidence: Vec::from_iter(self.recalled.map(|why| (Phase::RollingBack, why))),
        };
        let (name, owner) = (launch.environment.clone(), launch.owner.clone());
        state.put_deploy(&deploy, &Environment { name, owner, last: id, good, turn, aimed: turn });
        Ok(())
    }
}

impl Advance {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        use Phase::*;
        let (mut deploy, mut environment) = open(state, occasion)?;
        if self.lease != deploy.lease || occasion.author != deploy.driven_by {
            return Err(Refusal::TakenOver(deploy.id));
        }
        occasion.check_driver(state, &deploy.launch, deploy.driver, self.until)?;
        let follows = matches!(
            (deploy.phase, self.to, self.cause),
            (Deploying, Observing, None)
                | (Observing, Confirming | Kept, None)
                | (Confirming, Kept, None)
                | (Deploying | Observing | Confirming, RollingBack, Some(_))
                | (RollingBack, RolledBack | Stuck, None)
        );
        if !follows {
            let (from, to) = (deploy.phase, self.to);
            return Err(Refusal::Malformed(format!("a deploy does not go from {from} to {to}")));
        }
        let blamed = deploy.launch.suspect.zip(deploy.evidence.last().map(|it| it.1));
        let blamed = blamed.filter(|_| self.blames && deploy.cause == Some(Cause::Unhealthy));
        if self.blames && blamed.is_none() {
            return Err(Refusal::Malformed("nothing shows a change to be at fault".to_owned()));
        }
        (deploy.phase, deploy.until) = (self.to, self.until);
        deploy.cause = deploy.cause.or(self.cause);
        deploy.evidence.push((self.to, self.evidence));
        match self.to {
            Kept | RolledBack => environment.good = Some(deploy.aim().clone()),
            Confirming => environment.turn += 1,
            RollingBack if deploy.launch.previous.is_some() => {
                environment.turn += 1;
                environment.aimed = environment.turn;
            }
            _ => {}
        }
        state.put_deploy(&deploy, &environment);
        // The step stands also in a clone that lacks the task, or where it is recalled already.
        blamed.map(|(task, why)| state.take_back(task, why));
        Ok(())
    }
}

impl Takeover {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        let (Self { lease, driver, until }, (deploy, environment)) =
            (*self, open(state, occasion)?);
        occasion.check_driver(state, &deploy.launch, driver, until)?;
        // While no command runs, a person can always step in.
        let is_free = driver.token.is_none() && !deploy.phase.is_moving();
        if lease != deploy.lease + 1
            || !(is_free || state.is_forsaken(&deploy, driver, occasion.time))
        {
            return Err(Refusal::Deploying(deploy.id));
        }
        let driven_by = occasion.author.clone();
        state.put_deploy(&Deploy { lease, driver, until, driven_by, ..deploy }, &environment);
        Ok(())
    }
}
