//! What is done in each phase of a deploy.

use std::cell::OnceCell;
use std::time::{Duration, Instant};

use tenet_git::Checkout;
use tenet_runner::Job;
use tenet_state::{Deploy, Refusal};

use super::health::{Seen, Trouble};
use super::{Definition, Operator, Seat};
use crate::Error;

pub(super) struct Stage<'a> {
    pub(super) operator: &'a Operator<'a>,
    pub(super) definition: &'a Definition,
    pub(super) deploy: &'a Deploy,
    seat: &'a Seat,
    files: OnceCell<Checkout>,
}

impl<'a> Stage<'a> {
    pub(super) fn new(
        operator: &'a Operator,
        seat: &'a Seat,
        definition: &'a Definition,
        deploy: &'a Deploy,
    ) -> Self {
        Self { operator, definition, deploy, seat, files: OnceCell::new() }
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
        let Deploy { id, launch, cause, .. } = self.deploy;
        let files = match self.files.get() {
            Some(files) => files,
            None => {
                let files = self.seat.lay_out(self.operator.context, self.deploy.aim())?;
                self.files.get_or_init(|| files)
            }
        };
        let left = cause.map_or(launch.previous.as_ref(), |_| Some(&launch.revision));
        let variables = vec![
            ("TENET_DEPLOY".into(), id.to_string()),
            ("TENET_PREVIOUS".into(), left.map(ToString::to_string).unwrap_or_default()),
        ];
        let job = Job { variables, limit: Some(limit), ..Job::shell(command, files.root()) };
        let (ending, said) = self.operator.run(self.deploy, command, job)?;
        Ok(match ending {
            _ if ending.is_success() => Ok(said),
            _ if ending.is_not_found() => Err(Trouble::unproven(said)),
            _ => Err(Trouble::unhealthy(said)),
        })
    }
}
