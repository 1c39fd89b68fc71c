//! From the beginning of a deploy to its end. Each phase is recorded before anything is done in it.

use std::time::{Duration, Instant};

use jiff::Timestamp;
use tenet_record::{Digest, GitRemote};
use tenet_replica::Transaction;
use tenet_state::{
    Act, Advance, Beginning, Cause, Deploy, DeployId, Launch, Phase, Refusal, Takeover,
};

use super::health::{Trouble, check_sources};
use super::plan_checks::Checked;
use super::{Definition, Ground, Operator, Stage, Turn, have};
use crate::changing::landing::Lander;
use crate::changing::policy::Policy;
use crate::changing::{contains, git};
use crate::text::headline;
use crate::{Code, Error, Writing, ids, metrics};

/// For the writes and the probes around a phase, and for clocks that differ.
const MARGIN: Duration = Duration::from_secs(120);

struct Step {
    to: Phase,
    cause: Option<Cause>,
    evidence: String,
}

impl From<Trouble> for Step {
    fn from(Trouble { cause, why }: Trouble) -> Self {
        Self { to: Phase::RollingBack, cause: Some(cause), evidence: why }
    }
}

fn until(transaction: &Transaction, definition: &Definition, phase: Phase) -> Timestamp {
    let time = match phase {
        Phase::Observing => definition.grace() + definition.window(),
        Phase::RollingBack => definition.timeout() + definition.grace(),
        phase if phase.is_open() => definition.timeout(),
        _ => return transaction.request().time,
    };
    transaction.request().time.saturating_add(time + MARGIN).unwrap_or(Timestamp::MAX)
}

impl Operator<'_> {
    /// With a person's reason, it only goes back from the launch's revision to the one before.
    pub(crate) fn deploy(
        &self,
        (turn, ground): (&Turn, &Ground),
        launch: &Launch,
        (writing, recalled): (&Writing, Option<&str>),
    ) -> Result<Deploy, Error> {
        let definition = self.definition(launch)?;
        if recalled.is_none() {
            check_sources(self.context, &definition)?;
            self.check_plan(ground, launch)?;
        }
        self.check_going()?;
        let driver = self.driver()?;
        let id = writing.contest(self.context, |transaction| {
            let id = ids::of_request(&format!("deploy {}", launch.environment), transaction)?;
            if transaction.resume("deploy.begun", Some(id))?.is_some() {
                return Ok(DeployId(id));
            }
            let phase = recalled.map_or(Phase::Deploying, |_| Phase::RollingBack);
            let (launch, until) = (launch.clone(), until(transaction, &definition, phase));
            let recalled = writing.file_optional(transaction, "the reason", recalled)?;
            transaction
                .act(id, &Act::Beginning(Beginning { launch, driver, until, recalled }.into()))?;
            Ok(DeployId(id))
        })?;
        let deploy = self.read(|state| Ok(state.deploy(id)?))?;
        // That of a repeated request has ended, since the caller first resumes what is open.
        self.drive(turn, &definition, deploy, None)
    }

    /// Takes over the deploy that is open there, if there is one, and ends it. With a person's
    /// reason it is rolled back.
    pub(crate) fn resume(
        &self,
        turn: &Turn,
        recalled: Option<&str>,
    ) -> Result<Option<Deploy>, Error> {
        let last = self.read(|state| Ok(state.deploys(&turn.environment).next()))?;
        let Some(open) = last.filter(|it| it.phase.is_open()) else { return Ok(None) };
        let (definition, deploy) =
            (self.definition(&open.launch)?, self.take_over(&open, recalled.is_some())?);
        let first = match (deploy.phase, recalled) {
            (Phase::RollingBack, _) => None,
            (_, Some(why)) => Some(Trouble { cause: Cause::Recalled, why: why.to_owned() }),
            // Nodes go on by themselves. A command may have done any part of its work.
            (Phase::Deploying, _) if deploy.launch.plan.is_none() => Some(Trouble {
                cause: Cause::Interrupted,
                why: "its process ended before the deploy command was seen to".to_owned(),
            }),
            _ => None,
        };
        self.drive(turn, &definition, deploy, first.map(Step::from)).map(Some)
    }

    /// The turn at an open deploy, for a person who is rolling it back. If a process of this clone
    /// is watching it, that lets go once it finds itself taken over.
    pub(crate) fn cut_short(&self, open: &Deploy) -> Result<Turn, Error> {
        let name = &open.launch.environment;
        if let Some(turn) = Turn::take(self.context, name)? {
            return Ok(turn);
        }
        if !open.phase.is_moving() {
            self.take_over(open, true)?;
            let (began, patience) =
                (Instant::now(), self.definition(&open.launch)?.every() + MARGIN);
            while began.elapsed() < patience {
                match Turn::take(self.context, name)? {
                    Some(turn) => return Ok(turn),
                    None => std::thread::sleep(super::BEAT),
                }
            }
        }
        Turn::or_refuse(self.context, name)
    }

    fn take_over(&self, open: &Deploy, is_urgent: bool) -> Result<Deploy, Error> {
        let (definition, driver) = (&self.definition(&open.launch)?, self.driver()?);
        self.write(|transaction| {
            let (state, time) = (transaction.state()?, transaction.request().time);
            let deploy = state.deploy(open.id)?;
            // A leader leaves to a person of its own clone what that person is rolling back.
            let is_a_persons = deploy.lease > 1
                && deploy.driver.token.is_none()
                && driver.token.is_some()
                && time < deploy.until;
            if is_a_persons
                || !(state.is_forsaken(&deploy, driver, time)
                    || (is_urgent && !deploy.phase.is_moving()))
            {
                let hint = format!(
                    "Wait for it. If its process has died, try again after {}.",
                    crate::minute(deploy.until)
                );
                return Err(Error { hint, ..Refusal::Deploying(deploy.id).into() });
            }
            let (lease, until) = (deploy.lease + 1, until(transaction, definition, deploy.phase));
            Ok(transaction
                .act(open.id.0, &Act::Takeover(Takeover { lease, driver, until }))
                .map(drop)?)
        })?;
        self.read(|state| Ok(state.deploy(open.id)?))
    }

    fn drive(
        &self,
        turn: &Turn,
        definition: &Definition,
        mut deploy: Deploy,
        mut first: Option<Step>,
    ) -> Result<Deploy, Error> {
        let (id, lease) = (deploy.id, deploy.lease);
        while deploy.phase.is_open() {
            self.tell(&deploy);
            let step = match first.take() {
                Some(step) => step,
                None => step(&Stage::new(self, turn, definition, &deploy))?,
            };
            self.advance(definition, &deploy, &step)?;
            deploy = self.read(|state| Ok(state.deploy(id)?))?;
            if deploy.lease != lease {
                return Err(Refusal::TakenOver(id).into());
            }
        }
        metrics::note_deploy(&deploy);
        Ok(deploy)
    }

    fn advance(&self, definition: &Definition, deploy: &Deploy, step: &Step) -> Result<(), Error> {
        let write = || {
            self.write(|transaction| {
                let evidence = self.file(transaction, &step.evidence)?;
                let (lease, until) = (deploy.lease, until(transaction, definition, step.to));
                let advance = Advance { lease, to: step.to, cause: step.cause, evidence, until };
                transaction.act(deploy.id.0, &Act::Advance(advance))?;
                self.raise_of(transaction, deploy, step, evidence)
            })
        };
        let written = match step.cause == Some(Cause::Unhealthy) && deploy.launch.changes.len() == 1
        {
            true => Lander::before_a_fault(self.context, write),
            false => write(),
        };
        written.map_err(|error| {
            let message =
                format!("deploy {} cannot go on to `{}`: {error}", deploy.id.short(), step.to);
            let again = "Then `tenet deploy` goes on from where the record has it.";
            let is_ours = error.fault() == crate::Fault::Environment;
            Error {
                message,
                hint: if is_ours { format!("{}\n{again}", error.hint) } else { error.hint },
                ..error
            }
        })
    }

    fn raise_of(
        &self,
        transaction: &mut Transaction,
        deploy: &Deploy,
        step: &Step,
        evidence: Digest,
    ) -> Result<(), Error> {
        let (what, severity) = match (step.to, step.cause) {
            (Phase::Stuck, _) => ("could not be rolled back in", 5),
            // The person who rolls it back raises that one.
            (_, None | Some(Cause::Recalled)) => return Ok(()),
            (_, Some(Cause::Unhealthy)) => ("failed, and was rolled back, in", 4),
            (_, Some(_)) => ("was not shown to be healthy in", 3),
        };
        let launch = &deploy.launch;
        let only = launch.changes.first().filter(|_| launch.changes.len() == 1);
        let (name, source) = self.subject(transaction.state()?, only.copied(), &launch.revision);
        let said = format!("{name} {what} {}", launch.environment);
        self.raise(transaction, (&source, severity), &said, (&step.evidence, evidence));
        Ok(())
    }

    /// As the deploy began with it.
    fn definition(&self, launch: &Launch) -> Result<Definition, Error> {
        have(self.context.checkout(), &launch.settings)?;
        let mut all =
            Policy::at(self.context.checkout(), &launch.settings)?.environments.into_iter();
        all.find(|it| it.name == launch.environment).ok_or_else(|| {
            let message = format!(
                "commit {} does not define `{}`",
                launch.settings.short(),
                launch.environment
            );
            Error::new(Code::BadSetting, message, "`tenet log` shows who began that deploy.")
        })
    }

    fn check_plan(&self, ground: &Ground, launch: &Launch) -> Result<(), Error> {
        let (checkout, revision) = (self.context.checkout(), &launch.revision);
        let Some(path) = launch.plan.as_deref() else { return Ok(()) };
        let findings = Checked::of(checkout, revision, None, &[path].into())?.findings;
        if !findings.is_empty() {
            return Err(Error::new(
                Code::GateFailed,
                findings.join("\n"),
                "Nothing was deployed. Mend the plan.",
            ));
        }
        let is_pushed = || {
            let theirs = GitRemote::configured(checkout)?.branch(&ground.branch)?;
            let theirs = theirs.map(crate::changing::commit_id).transpose()?;
            Ok::<_, Error>(
                theirs.map_or(Ok(false), |tip| contains(checkout, &tip, revision))?
                    || !git(
                        checkout,
                        &["for-each-ref", "--contains", revision.as_str(), "refs/remotes"],
                    )?
                    .is_empty(),
            )
        };
        if crate::record::is_shared(self.context)? && !is_pushed()? {
            let message =
                format!("nodes fetch from the remote, which lacks commit {}", revision.short());
            return Err(Error::new(
                Code::UnknownCommit,
                message,
                "Push it. With `land = \"push\"` every change is.",
            ));
        }
        Ok(())
    }

    fn tell(&self, deploy: &Deploy) {
        let (name, aim) = (&deploy.launch.environment, deploy.aim().short());
        self.context.host.tell(&match (deploy.phase, deploy.evidence.last()) {
            (Phase::Deploying, _) => format!("{name}: deploying {aim}"),
            (Phase::RollingBack, Some((_, why))) => {
                let why = crate::record::text(self.context, *why).unwrap_or_default();
                format!(
                    "{name}: rolling back, since {}",
                    headline(&why, 300).trim_end_matches(" …")
                )
            }
            (Phase::Confirming, _) => format!("{name}: asking the nodes once more"),
            _ => format!("{name}: watching {aim}"),
        });
    }
}

fn step(stage: &Stage) -> Result<Step, Error> {
    let on = |to, seen: super::health::Seen| {
        seen.map_or_else(Step::from, |evidence| Step { to, cause: None, evidence })
    };
    let launch = &stage.deploy.launch;
    Ok(match stage.deploy.phase {
        Phase::Deploying => on(Phase::Observing, stage.apply()?),
        Phase::Observing if launch.touches.is_empty() => on(Phase::Kept, stage.observe()?),
        Phase::Observing => on(Phase::Confirming, stage.observe()?),
        Phase::Confirming => on(Phase::Kept, stage.await_nodes()?),
        _ => {
            let (to, evidence) =
                match launch.previous.as_ref().map(|_| stage.apply()).transpose()? {
                    None => (Phase::Stuck, "there is no earlier revision to go back to".to_owned()),
                    Some(Err(trouble)) => (Phase::Stuck, trouble.why),
                    Some(Ok(said)) => match stage.warm_up()? {
                        Ok(seen) => (Phase::RolledBack, format!("{said}\n{seen}")),
                        // Otherwise a fault outside the code would cost one change after another.
                        Err(Trouble { cause: Cause::Unhealthy, why }) => (
                            Phase::Stuck,
                            format!("the earlier revision is not healthy either: {why}\n{said}"),
                        ),
                        Err(Trouble { why, .. }) => {
                            (Phase::RolledBack, format!("{said}\nIts health is unknown: {why}"))
                        }
                    },
                };
            Step { to, cause: None, evidence }
        }
    })
}
