//! The machine of a provisioned server, reached through the user's ssh.

use std::io::{self, Read};
use std::process::{Command, Stdio};

use schemars::JsonSchema;
use serde::Serialize;

use crate::changing::{ask, git};
use crate::limit::Limit;
use crate::text::headline;
use crate::{Access, Code, Context, Error, Operation, Page, Render};

const SETTING: &str = "tenet.server";
const SSH_VARIABLE: &str = "TENET_SSH";
/// What ssh exits with when the fault is its own.
const SSH_FAILED: i32 = 255;
const LINES: Limit = Limit { noun: "count of lines", default: 100, range: 1..=100_000 };

pub(crate) struct Machine {
    pub(super) address: String,
    /// Of the record, so that two never share a folder or a unit.
    pub(super) handle: String,
}

#[derive(Debug, clap::Args)]
pub struct Where {
    /// The machine [default: the one that this clone last provisioned]
    #[arg(value_name = "USER@HOST")]
    pub server: Option<String>,
}

/// Start the unit of a provisioned server
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet server start")]
pub struct Start {
    #[command(flatten)]
    pub machine: Where,
}

/// Stop the unit of a provisioned server, which gives its lease back
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet server stop tenet@ops.example.com")]
pub struct Stop {
    #[command(flatten)]
    pub machine: Where,
}

/// Show the end of a provisioned server's log
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet server logs --lines 20")]
pub struct Logs {
    #[command(flatten)]
    pub machine: Where,
    /// How many [default: 100]
    #[arg(long, value_name = "N")]
    pub lines: Option<usize>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Printed {
    pub server: String,
    pub lines: Vec<String>,
}

pub(super) fn quoted(word: &str) -> Result<String, Error> {
    let quoted = shlex::try_quote(word).ok().filter(|_| !word.contains(char::is_control));
    let message = format!("`{}` has a control character", headline(word, 70));
    quoted.map(Into::into).ok_or_else(|| Error::new(Code::Usage, message, "Take it out."))
}

impl Machine {
    /// With none named, the one that was last provisioned.
    pub(crate) fn of(context: &Context, typed: Option<&str>) -> Result<Self, Error> {
        let address = match typed.filter(|it| !it.is_empty()) {
            Some(typed) => Some(typed.trim().to_owned()),
            None => ask(context.checkout(), &["config", "--get", SETTING])?,
        };
        let hint = "Give USER@HOST, or a name from your ssh config.";
        let address = address
            .ok_or_else(|| Error::new(Code::Usage, "this clone has provisioned no server", hint))?;
        let is_plain = |it: char| it.is_ascii_alphanumeric() || "@._-:/[]".contains(it);
        if address.is_empty()
            || address.starts_with('-')
            || address.contains("@-")
            || !address.chars().all(is_plain)
        {
            return Err(Error::new(
                Code::Usage,
                format!("`{}` names no machine", headline(&address, 70)),
                hint,
            ));
        }
        Ok(Self { address, handle: context.record_id()?.to_string()[..16].to_owned() })
    }

    pub(super) fn remember(&self, context: &Context) -> Result<(), Error> {
        Ok(git(context.checkout(), &["config", SETTING, &self.address]).map(drop)?)
    }

    fn unit(&self) -> String {
        format!("tenet-{}.service", self.handle)
    }

    /// Runs the server's own program there.
    pub(crate) fn tenet(&self, args: &[&str], input: &[u8]) -> Result<Printed, Error> {
        let args = args.iter().map(|it| quoted(it)).collect::<Result<Vec<_>, _>>()?;
        self.run(
            &format!("TENET_AGENT=none \"$HOME\"/tenet/{}/tenet {}", self.handle, args.join(" ")),
            input,
        )
    }

    /// `script` is one line for `sh`, which every login shell can pass on.
    pub(super) fn run(&self, script: &str, mut input: impl Read + Send) -> Result<Printed, Error> {
        let typed = std::env::var(SSH_VARIABLE).ok().filter(|it| !it.trim().is_empty());
        let words = shlex::split(typed.as_deref().unwrap_or("ssh")).unwrap_or_default();
        let unusable = |why: String| {
            Error::new(
                Code::CannotRun,
                why,
                format!("Install OpenSSH, or name its command in {SSH_VARIABLE}."),
            )
        };
        let (program, options) =
            words.split_first().ok_or_else(|| unusable(format!("{SSH_VARIABLE} is no command")))?;
        let mut ssh = Command::new(program);
        ssh.args(options).args([
            "-T",
            "-o",
            "ConnectTimeout=15",
            "-o",
            "ServerAliveInterval=15",
            "--",
            &self.address,
        ]);
        ssh.arg(format!("sh -c {}", quoted(script)?))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let output = ssh.spawn().and_then(|mut child| {
            std::thread::scope(|threads| {
                let stdin = child.stdin.take();
                // A script that has no use for its input says why by itself.
                threads.spawn(move || stdin.map(|mut it| io::copy(&mut input, &mut it)));
                child.wait_with_output()
            })
        });
        let output =
            output.map_err(|error| unusable(format!("cannot run `{program}`: {error}")))?;
        let [stdout, stderr] =
            [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
        let (server, said) =
            (self.address.clone(), crate::changing::gates::tail(&format!("{stdout}{stderr}")));
        match output.status.code() {
            Some(0) => Ok(Printed { server, lines: stdout.lines().map(str::to_owned).collect() }),
            Some(SSH_FAILED) => Err(Error::new(
                Code::Network,
                format!("ssh did not reach {server}: {said}"),
                format!("Try `ssh {server}`."),
            )),
            _ => Err(Error::new(
                Code::CannotRun,
                format!("it failed on {server}:\n{said}"),
                "Mend that, and run it again. `tenet server provision` is safe to repeat.",
            )),
        }
    }
}

impl Where {
    fn run(&self, context: &Context, script: impl Fn(&str) -> String) -> Result<Printed, Error> {
        let machine = Machine::of(context, self.server.as_deref())?;
        machine.run(&script(&machine.unit()), io::empty())
    }
}

impl Operation for Start {
    type Answer = Printed;
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<Printed, Error> {
        self.machine.run(context, |unit| {
            format!("systemctl --user start {unit} && echo {unit} is started.")
        })
    }
}

impl Operation for Stop {
    type Answer = Printed;
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<Printed, Error> {
        self.machine
            .run(context, |unit| format!("systemctl --user stop {unit} && echo {unit} is stopped."))
    }
}

impl Operation for Logs {
    type Answer = Printed;
    /// The log has the token that the server printed at its start.
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<Printed, Error> {
        let lines = LINES.check(self.lines)?;
        self.machine.run(context, |unit| {
            format!("journalctl --user-unit {unit} --lines {lines} --no-pager")
        })
    }
}

impl Render for Printed {
    fn render(&self, page: &mut Page) {
        self.lines.iter().for_each(|line| page.line(line));
    }
}
