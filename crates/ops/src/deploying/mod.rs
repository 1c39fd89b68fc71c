//! Taking a revision to an environment, watching it there, and taking it back.
//!
//! A [`Ground`] has the [`Definition`] of each environment, and a [`Course`] says what one gets
//! next. An [`Operator`] is a person or a leader. With the [`Seat`] at an environment it records a
//! deploy and drives it, one [`Stage`] after another, each recorded before it begins.

mod beginning;
mod concern;
mod course;
mod definition;
mod driving;
mod ground;
mod health;
mod nodes;
pub(crate) mod plan;
pub(crate) mod plan_checks;
pub(crate) mod prometheus;
mod reflexes;
mod reverting;
mod round;
mod stage;

use std::fs::{self, File};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use tenet_git::Checkout;
use tenet_graph::history::Snapshot;
use tenet_replica::Transaction;
use tenet_runner::{Ending, Job};
use tenet_state::{CommitId, Deploy, Driver, Label, State};

pub(crate) use self::beginning::Order;
pub(crate) use self::concern::ending;
pub(crate) use self::course::{Course, unreverted_of};
pub(crate) use self::definition::{Definition, plain_name};
pub(crate) use self::ground::{Ground, have};
pub(crate) use self::reflexes::Responder;
pub use self::round::Round;
use self::stage::Stage;
use crate::local::clone::ThisClone;
use crate::local::failed;
use crate::{Code, Context, Error, Writing, record, vault};

const BEAT: Duration = Duration::from_millis(20);

pub(crate) struct Operator<'a> {
    pub(crate) context: &'a Context<'a>,
    /// That of a leader. Absent for a person.
    pub(crate) token: Option<u64>,
}

/// The one place in a clone from which an environment is changed, and with it the folder that its commands run in.
pub(crate) struct Seat {
    environment: Label,
    folder: PathBuf,
    _lock: File,
}

impl Seat {
    /// Absent while another process has it.
    pub(crate) fn take(context: &Context, environment: &Label) -> Result<Option<Self>, Error> {
        let home = context.checkout().common_dir().join("tenet-deploy");
        let folder = home.join(plain_name(environment.as_str()).map_err(Error::internal)?.as_str());
        let lock =
            fs::create_dir_all(&folder).and_then(|()| File::create(folder.with_extension("lock")));
        let lock = lock.map_err(|error| failed("write", &folder, error))?;
        Ok(lock.try_lock().is_ok().then(|| Self {
            environment: environment.clone(),
            folder,
            _lock: lock,
        }))
    }

    fn lay_out(&self, context: &Context, revision: &CommitId) -> Result<Checkout, Error> {
        have(context.checkout(), revision)?;
        Ok(Snapshot::lasting(context.checkout(), &self.folder, revision.as_str())?)
    }

    pub(crate) fn or_refuse(context: &Context, environment: &Label) -> Result<Self, Error> {
        Self::take(context, environment)?.ok_or_else(|| {
            let message = format!("another process of this clone is at work on `{environment}`");
            Error::new(Code::Deploying, message, "Wait for it. `tenet fleet` shows how far it is.")
        })
    }
}

impl<'a> Operator<'a> {
    /// It has the newest record, and is on the board.
    pub(crate) fn person(context: &'a Context) -> Result<Self, Error> {
        let operator = Self { context, token: None };
        operator.write(|it| Ok(it.state()?.org().check_board(it.person()?)?)).map(|()| operator)
    }

    fn driver(&self) -> Result<Driver, Error> {
        Ok(Driver { clone: ThisClone::place(self.context)?, token: self.token })
    }

    pub(crate) fn read<T>(
        &self,
        question: impl Fn(&State) -> Result<T, Error>,
    ) -> Result<T, Error> {
        record::read(self.context, |view| question(view.state()))
    }

    fn write(
        &self,
        mut decide: impl FnMut(&mut Transaction) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.check_going()?;
        // A push that seemed lost may have arrived.
        Writing::default().contest(self.context, |it| {
            if it.resume_all().is_empty() { decide(it) } else { Ok(()) }
        })
    }

    /// What a program printed, which nobody can reword.
    fn file(
        &self,
        transaction: &mut Transaction,
        text: &str,
    ) -> Result<tenet_record::Digest, Error> {
        let writing = Writing::default();
        writing.about(self.context, Default::default()).screened(transaction, "the evidence", text)
    }

    /// Runs the job of a command for an environment, and says how it ended.
    fn run(&self, last: &Deploy, command: &str, mut job: Job) -> Result<(Ending, String), Error> {
        let variables = [
            ("TENET_AGENT", "deploy".to_owned()),
            ("TENET_ENVIRONMENT", last.launch.environment.to_string()),
            ("TENET_REVISION", last.aim().to_string()),
            ("TENET_FENCE", self.token.map(|it| it.to_string()).unwrap_or_default()),
        ];
        job.variables.extend(variables.map(|(name, value)| (name.to_owned(), value)));
        job.withheld = vault::variables();
        self.check_going()?;
        let ran = job.run(&mut || !self.context.host.is_stopped())?;
        if ran.ending == Ending::Stopped {
            return Err(interrupted());
        }
        Ok((ran.ending, ending(&format!("`{command}`"), ran.ending, &ran.output.text())))
    }

    fn check_going(&self) -> Result<(), Error> {
        if self.context.host.is_stopped() { Err(interrupted()) } else { Ok(()) }
    }

    /// Waits, and then fetches what others have written if it can.
    fn pause(&self, time: Duration) -> Result<(), Error> {
        let began = Instant::now();
        while began.elapsed() < time {
            self.check_going()?;
            std::thread::sleep(BEAT);
        }
        record::pull_if_shared(self.context).ok();
        self.check_going()
    }
}

fn interrupted() -> Error {
    let hint =
        "The record says how far it came. The next leader, or `tenet deploy`, goes on from there.";
    Error::new(Code::Interrupted, "this server has stopped acting", hint)
}
