//! What is done in each phase of a deploy.

use std::cell::OnceCell;
use std::time::{Duration, Instant};

use tenet_git::Checkout;
use tenet_graph::history::Snapshot;
use tenet_runner::{Ending, Job};
use tenet_state::{Cause, Deploy, Refusal};

use super::health::{Seen, Trouble};
use super::{Definition, Operator, Turn, have};
use crate::{Error, vault};

/// A shell's, for a command that it cannot find or run.
const NOT_RUN: [i32; 2] = [126, 127];

pub(super) struct Stage<'a> {
    pub(super) operator: &'a Operator<'a>,
    pub(super) definition: &'a Definition,
    pub(super) deploy: &'a Deploy,
    turn: &'a Turn,
    files: OnceCell<Checkout>,
}

impl<'a> Stage<'a> {
    pub(super) fn new(
        operator: &'a Operator,
        turn: &'a Turn,
        definition: &'a Definition,
        deploy: &'a Deploy,
    ) -> Self {
        Self { operator, definition, deploy, turn, files: OnceCell::new() }
    }

    /// Has the environment run what the deploy now aims at.
    pub(super) fn apply(&self) -> Result<Seen, Error> {
        let Definition { deploy, rollback, .. } = self.definition;
        match rollback.as_ref().filter(|_| self.deploy.cause.is_some()).or(deploy.as_ref()) {
            Some(command) => self.run(command, self.definition.timeout()),
            None => self.await_nodes(),
        }
    }

    /// Waits until it is healthy for the first time.
    pub(super) fn warm_up(&self) -> Result<Seen, Error> {
        let began = Instant::now();
        loop {
            if let Some(trouble) = self.nodes_trouble()? {
                return Ok(Err(trouble));
            }
            match self.probe()? {
                Err(_) if began.elapsed() < self.definition.grace() => {
                    self.pause(self.definition.every().min(self.definition.grace()))?;
                }
                seen => return Ok(seen),
            }
        }
    }

    /// The window starts once it is healthy, and ends with a round in which it is.
    pub(super) fn observe(&self) -> Result<Seen, Error> {
        if !self.definition.is_watched() {
            return Ok(Ok("Its command succeeded, and it has no other probe.".to_owned()));
        }
        if let Err(trouble) = self.warm_up()? {
            return Ok(Err(trouble));
        }
        let (began, window) = (Instant::now(), self.definition.window());
        let mut failures: Vec<Trouble> = Vec::new();
        loop {
            let left = window.checked_sub(began.elapsed());
            self.pause(left.unwrap_or(window).min(self.definition.every()))?;
            if let Some(trouble) = self.nodes_trouble()? {
                return Ok(Err(trouble));
            }
            match self.probe()? {
                Ok(seen) if began.elapsed() >= window => {
                    let passed = failures.iter().map(|it| format!("\nTolerated: {}", it.why));
                    let passed = String::from_iter(passed);
                    return Ok(Ok(format!("Healthy for {} s.\n{seen}{passed}", window.as_secs())));
                }
                Ok(_) => {}
                Err(trouble) if failures.len() < usize::from(self.definition.tolerance) => {
                    failures.push(trouble)
                }
                Err(trouble) => return Ok(Err(trouble)),
            }
        }
    }

    /// It fails once another has taken the deploy over.
    pub(super) fn pause(&self, time: Duration) -> Result<(), Error> {
        self.operator.pause(time)?;
        let lease = self.operator.read(|state| Ok(state.deploy(self.deploy.id)?.lease))?;
        if lease == self.deploy.lease {
            Ok(())
        } else {
            Err(Refusal::TakenOver(self.deploy.id).into())
        }
    }

    /// Runs a command among the files of the revision that the deploy aims at.
    pub(super) fn run(&self, command: &str, limit: Duration) -> Result<Seen, Error> {
        let (context, launch, aim) =
            (self.operator.context, &self.deploy.launch, self.deploy.aim());
        let files = match self.files.get() {
            Some(files) => files,
            None => {
                have(context.checkout(), aim)?;
                let files = Snapshot::lasting(context.checkout(), &self.turn.folder, aim.as_str())?;
                self.files.get_or_init(|| files)
            }
        };
        let left = self.deploy.cause.map_or(launch.previous.as_ref(), |_| Some(&launch.revision));
        let mut variables = self.operator.variables(&launch.environment, aim);
        variables.push(("TENET_DEPLOY".into(), self.deploy.id.to_string()));
        variables
            .push(("TENET_PREVIOUS".into(), left.map(ToString::to_string).unwrap_or_default()));
        let job = Job {
            variables,
            withheld: vault::variables(),
            limit: Some(limit),
            ..Job::shell(command, files.root())
        };
        self.operator.check_going()?;
        let ran = job.run(&mut || !context.host.is_stopped())?;
        let said = super::concern::ending(&format!("`{command}`"), ran.ending, &ran.output.text());
        self.operator.check_going()?;
        Ok(match ran.ending {
            ending if ending.is_success() => Ok(said),
            Ending::Stopped => Err(Trouble { cause: Cause::Interrupted, why: said }),
            Ending::Exited(it) if it.code().is_some_and(|it| NOT_RUN.contains(&it)) => {
                Err(Trouble::unproven(said))
            }
            _ => Err(Trouble::unhealthy(said)),
        })
    }
}
