use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use tenet_git::REPOSITORY_VARIABLES;

use crate::group::{self, Group};
use crate::pipes::{Listener, Pipes};
use crate::{MAX_PRINTED_BYTES, Output, Sandbox};

const TICK: Duration = Duration::from_millis(10);
/// For the last output, which a process that has left the group could hold back for ever.
const GRACE: Duration = Duration::from_secs(1);
/// For a harness that is interrupted to say what it has spent.
const LAST_WORDS: Duration = Duration::from_secs(3);

pub struct Job<'a> {
    pub program: OsString,
    pub args: Vec<OsString>,
    pub folder: &'a Path,
    pub variables: Vec<(String, String)>,
    /// Names of inherited variables that it must not get.
    pub withheld: Vec<OsString>,
    pub input: String,
    pub limit: Option<Duration>,
    /// Whether someone follows it. Its standard error is then this process's own and is not kept,
    /// and its standard output is shown there too.
    pub is_watched: bool,
    pub sandbox: Option<&'a Sandbox>,
}

#[derive(Debug)]
pub struct Ran {
    pub ending: Ending,
    pub output: Output,
    pub duration: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(ExitStatus),
    TimedOut(Duration),
    Flooded,
    /// The caller had no more use for it.
    Stopped,
}

#[derive(Debug, thiserror::Error)]
#[error("cannot run `{program}`: {source}")]
pub struct RunError {
    pub program: String,
    pub source: io::Error,
}

impl<'a> Job<'a> {
    pub fn new(program: impl Into<OsString>, args: Vec<OsString>, folder: &'a Path) -> Self {
        let (variables, withheld, input) = Default::default();
        let program = program.into();
        Self {
            program,
            args,
            folder,
            variables,
            withheld,
            input,
            limit: None,
            is_watched: false,
            sandbox: None,
        }
    }

    pub fn shell(script: &str, folder: &'a Path) -> Self {
        Self::new("/bin/sh", vec!["-c".into(), script.into()], folder)
    }

    /// Runs it to its end, or until `is_wanted` says no. That is asked many times a second.
    pub fn run(self, is_wanted: &mut dyn FnMut() -> bool) -> Result<Ran, RunError> {
        self.run_with(None, is_wanted)
    }

    /// A listener takes the standard output, so that only the standard error is kept.
    pub(crate) fn run_with(
        self,
        listener: Option<Listener>,
        is_wanted: &mut dyn FnMut() -> bool,
    ) -> Result<Ran, RunError> {
        let command = self.command();
        let program = command.get_program().to_string_lossy().into_owned();
        self.supervise(command, listener, is_wanted).map_err(|source| RunError { program, source })
    }

    pub(crate) fn command(&self) -> Command {
        let mut command = match self.sandbox {
            Some(sandbox) => sandbox.command(&self.program, self.folder),
            None => Command::new(&self.program),
        };
        self.withheld.iter().for_each(|name| _ = command.env_remove(name));
        command.args(&self.args).current_dir(self.folder).envs(self.variables.iter().cloned());
        REPOSITORY_VARIABLES.iter().for_each(|name| _ = command.env_remove(name));
        command
    }

    fn supervise(
        self,
        mut command: Command,
        listener: Option<Listener>,
        is_wanted: &mut dyn FnMut() -> bool,
    ) -> io::Result<Ran> {
        let (is_harness, is_confined) = (listener.is_some(), self.sandbox.is_some());
        // A harness gives each command a group of its own. In a sandbox those end with the rest.
        let group = if is_harness && !is_confined { Group::marked() } else { Group::new() }?;
        let mut pipes = Pipes::attach(&mut command, listener, self.is_watched)?;
        command.stdin(Stdio::piped());
        let (began, mut child) = (Instant::now(), group.spawn(command)?);
        let stdin = child.stdin.take();
        // A command need not read its input.
        thread::spawn(move || stdin.map(|mut stdin| stdin.write_all(self.input.as_bytes())));

        let ending = loop {
            pipes.read(TICK);
            match (child.try_wait()?, self.limit.filter(|limit| began.elapsed() > *limit)) {
                _ if pipes.output.is_flood() => break Ending::Flooded,
                (Some(status), _) => break Ending::Exited(status),
                (_, Some(limit)) => break Ending::TimedOut(limit),
                _ if !is_wanted() => break Ending::Stopped,
                _ => {}
            }
        };
        let duration = began.elapsed();
        if is_harness && child.try_wait()?.is_none() && group::interrupt(&child, is_confined) {
            while began.elapsed() < duration + LAST_WORDS && child.try_wait()?.is_none() {
                pipes.read(TICK);
            }
        }
        drop(group);
        child.kill().and_then(|()| child.wait())?;
        Ok(Ran { ending, output: pipes.drain(GRACE), duration })
    }
}

impl Ending {
    /// Whether it is a shell's for a command that it cannot find or run.
    pub fn is_not_found(self) -> bool {
        matches!(self, Self::Exited(status) if matches!(status.code(), Some(126 | 127)))
    }

    pub fn is_success(self) -> bool {
        matches!(self, Self::Exited(status) if status.success())
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exited(status) => match status.code() {
                Some(code) => write!(f, "exited with {code}"),
                None => write!(f, "was ended by {status}"),
            },
            Self::TimedOut(limit) => write!(f, "ran past its limit of {} s", limit.as_secs()),
            Self::Flooded => write!(f, "printed more than {} MiB", MAX_PRINTED_BYTES >> 20),
            Self::Stopped => f.write_str("was stopped"),
        }
    }
}
