//! From one phase of a deploy to the next. Each is recorded before anything is done in it.

use std::time::{Duration, Instant};

use jiff::Timestamp;
use tenet_record::Digest;
use tenet_replica::Transaction;
use tenet_state::{Act, Advance, Cause, Deploy, DeployId, Phase, Refusal};

use super::health::{Seen, Trouble};
use super::{Definition, Operator, Seat, Stage};
use crate::changing::landing::Lander;
use crate::text::headline;
use crate::{Code, Error, Fault, metrics, record};

/// For the writes and the probes around a phase, and for clocks that differ.
pub(super) const MARGIN: Duration = Duration::from_secs(120);
const RETRY: Duration = Duration::from_secs(1);

struct Step {
    to: Phase,
    cause: Option<Cause>,
    evidence: String,
    /// Whether the earlier revision has turned out to be as unhealthy.
    acquits: bool,
}

impl Step {
    fn to(to: Phase, evidence: String) -> Self {
        Self { to, cause: None, evidence, acquits: false }
    }

    fn back(Trouble { cause, why }: Trouble) -> Self {
        Self { cause: Some(cause), ..Self::to(Phase::RollingBack, why) }
    }
}

/// When a phase that begins now must be over.
pub(super) fn until(transaction: &Transaction, definition: &Definition, phase: Phase) -> Timestamp {
    let time = match phase {
        Phase::Observing => definition.grace() + definition.window(),
        Phase::RollingBack => definition.timeout() + definition.grace(),
        phase if phase.is_open() => definition.timeout(),
        _ => return transaction.request().time,
    };
    transaction.request().time.saturating_add(time + MARGIN).unwrap_or(Timestamp::MAX)
}

impl Operator<'_> {
    /// With a trouble that is known already, it rolls back first of all.
    pub(super) fn drive(
        &self,
        seat: &Seat,
        definition: &Definition,
        id: DeployId,
        mut trouble: Option<Trouble>,
    ) -> Result<Deploy, Error> {
        let read = || self.read(|state| Ok(state.deploy(id)?));
        let mut deploy = read()?;
        let lease = deploy.lease;
        self.context.host.if_cut_off(
            "A deploy may be half done. `tenet fleet` shows its phase, and `tenet deploy` ends it.",
        );
        while deploy.phase.is_open() {
            if deploy.lease != lease || deploy.driver != self.driver()? {
                return Err(Refusal::TakenOver(id).into());
            }
            let step =
                match trouble.take().map_or_else(|| self.recalled(&deploy), |it| Ok(Some(it)))? {
                    Some(trouble) => Step::back(trouble),
                    None => {
                        self.tell(&deploy);
                        step(&Stage::new(self, seat, definition, &deploy))?
                    }
                };
            self.advance_patiently(definition, &deploy, &step)?;
            deploy = read()?;
        }
        metrics::note_deploy(&deploy);
        Ok(deploy)
    }

    /// A person who rolls a change back while its command runs cannot take the deploy over.
    fn recalled(&self, deploy: &Deploy) -> Result<Option<Trouble>, Error> {
        let recall =
            self.read(|state| Ok(deploy.launch.changes.iter().find_map(|it| state.recall(*it))))?;
        Ok(recall.filter(|_| !deploy.phase.is_moving()).map(|it| Trouble {
            cause: Cause::Recalled,
            why: format!("a person has rolled back task {}", it.task.short()),
        }))
    }

    /// Only this process knows how the phase went, so a short outage must not lose that.
    fn advance_patiently(
        &self,
        definition: &Definition,
        deploy: &Deploy,
        step: &Step,
    ) -> Result<(), Error> {
        let (began, patience) = (Instant::now(), definition.timeout().min(MARGIN / 2));
        loop {
            match self.advance(definition, deploy, step) {
                Err(error) if error.fault() == Fault::Environment && began.elapsed() < patience => {
                    self.pause(RETRY)?;
                }
                outcome => return outcome,
            }
        }
    }

    /// A change is blamed only at the end of a rollback, which may show that it was not at fault.
    fn advance(&self, definition: &Definition, deploy: &Deploy, step: &Step) -> Result<(), Error> {
        let is_unhealthy = deploy.cause == Some(Cause::Unhealthy) && !step.acquits;
        let blames = is_unhealthy && deploy.launch.suspect.is_some();
        let first = deploy.evidence.last().filter(|_| deploy.phase == Phase::RollingBack);
        let first = first
            .map(|it| record::text(self.context, it.1).map(|text| (text, it.1)))
            .transpose()?;
        let write = || {
            self.write(|transaction| {
                // An earlier try may have arrived unanswered.
                let now = transaction.state()?.deploy(deploy.id)?;
                if now.lease == deploy.lease && now.phase != deploy.phase {
                    return Ok(());
                }
                let evidence = self.file(transaction, &step.evidence)?;
                let until = until(transaction, definition, step.to);
                let advance = Advance {
                    lease: deploy.lease,
                    to: step.to,
                    cause: step.cause,
                    blames,
                    evidence,
                    until,
                };
                transaction.act(deploy.id.0, &Act::Advance(advance))?;
                if let Some((text, receipt)) =
                    first.as_ref().filter(|_| step.to == Phase::RolledBack || blames)
                {
                    self.raise_of(transaction, deploy, Phase::RolledBack, (text, *receipt))?;
                }
                match step.to {
                    Phase::Stuck => {
                        self.raise_of(transaction, deploy, step.to, (&step.evidence, evidence))
                    }
                    _ => Ok(()),
                }
            })
        };
        let written = if blames { Lander::before_a_fault(self.context, write) } else { write() };
        written.map_err(|error| Error {
            message: format!("deploy {} cannot go on to `{}`: {error}", deploy.id.short(), step.to),
            hint: match error.fault() {
                Fault::Environment => format!(
                    "{}\nThen `tenet deploy` goes on from where the record has it.",
                    error.hint
                ),
                _ => error.hint.clone(),
            },
            ..error
        })
    }

    fn raise_of(
        &self,
        transaction: &mut Transaction,
        deploy: &Deploy,
        end: Phase,
        evidence: (&str, Digest),
    ) -> Result<(), Error> {
        let (what, severity) = match (end, deploy.cause) {
            (Phase::Stuck, _) => ("could not be rolled back in", 5),
            // The person who rolls it back raises that one.
            (_, None | Some(Cause::Recalled)) => return Ok(()),
            (_, Some(Cause::Unhealthy)) => ("failed in", 4),
            (_, Some(_)) => ("was not shown to be healthy in", 3),
        };
        let launch = &deploy.launch;
        let (name, source) = self.subject(transaction.state()?, launch.suspect, &launch.revision);
        self.raise(
            transaction,
            (&source, severity),
            &format!("{name} {what} {}", launch.environment),
            evidence,
        );
        Ok(())
    }

    fn tell(&self, deploy: &Deploy) {
        let (name, aim) = (&deploy.launch.environment, deploy.aim().short());
        self.context.host.tell(&match (deploy.phase, deploy.evidence.last()) {
            (Phase::Deploying, _) => format!("{name}: deploying {aim}"),
            (Phase::RollingBack, Some((_, why))) => {
                let why = record::text(self.context, *why).unwrap_or_default();
                format!(
                    "{name}: rolling back: {}",
                    headline(why.lines().next().unwrap_or_default(), 300)
                )
            }
            (Phase::Confirming, _) => format!("{name}: asking the nodes once more"),
            _ => format!("{name}: watching {aim}"),
        });
    }
}

fn step(stage: &Stage) -> Result<Step, Error> {
    let (to, seen) = match stage.deploy.phase {
        Phase::Deploying => (Phase::Observing, stage.apply()),
        Phase::Observing if stage.deploy.launch.touches.is_empty() => {
            (Phase::Kept, stage.observe())
        }
        Phase::Observing => (Phase::Confirming, stage.observe()),
        Phase::Confirming => (Phase::Kept, stage.await_nodes()),
        _ => return roll_back(stage),
    };
    Ok(settled(seen)?.map_or_else(Step::back, |evidence| Step::to(to, evidence)))
}

fn roll_back(stage: &Stage) -> Result<Step, Error> {
    if stage.deploy.launch.previous.is_none() {
        return Ok(Step::to(Phase::Stuck, "there is no earlier revision to go back to".to_owned()));
    }
    let said = match settled(stage.apply())? {
        Ok(said) => said,
        Err(trouble) => return Ok(Step::to(Phase::Stuck, trouble.why)),
    };
    Ok(match settled(stage.warm_up())? {
        Ok(seen) => Step::to(Phase::RolledBack, format!("{said}\n{seen}")),
        Err(Trouble { cause: Cause::Unhealthy, why }) => {
            let evidence = format!("the earlier revision is not healthy either: {why}\n{said}");
            Step { acquits: true, ..Step::to(Phase::Stuck, evidence) }
        }
        Err(Trouble { why, .. }) => {
            Step::to(Phase::RolledBack, format!("{said}\nIts health is unknown: {why}"))
        }
    })
}

/// A failure of this machine ends a phase too, which would otherwise be tried for ever.
fn settled(outcome: Result<Seen, Error>) -> Result<Seen, Error> {
    outcome.or_else(|error| match error.code {
        Code::Interrupted | Code::Deploying => Err(error),
        _ => Ok(Err(Trouble::unproven(error.message))),
    })
}
