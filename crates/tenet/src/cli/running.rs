//! The nouns of what is deployed, and of the servers that look after it.

use clap::{Parser, Subcommand};
use tenet_ops::commands::{fleet, reflex, server};
use tenet_ops::{Code, Error, Host};

use super::Cli;
use super::args::{Arguments, Command};

#[derive(Debug, Subcommand)]
pub(super) enum Fleet {
    Show(fleet::Show),
    History(fleet::History),
    Check(fleet::Check),
    Restart(fleet::Restart),
}

impl Fleet {
    pub(super) fn run(verb: Option<Self>, cli: &Cli) -> Result<(), Error> {
        match verb.unwrap_or(Self::Show(fleet::Show {})) {
            Self::Show(request) => cli.answer(request),
            Self::History(request) => cli.answer(request),
            Self::Check(request) => cli.answer(request),
            Self::Restart(request) => cli.answer(request),
        }
    }
}

#[derive(Debug, Subcommand)]
pub(super) enum Reflex {
    List(reflex::List),
    Propose(reflex::Propose),
}

impl Reflex {
    pub(super) fn run(verb: Option<Self>, cli: &Cli) -> Result<(), Error> {
        match verb.unwrap_or(Self::List(reflex::List {})) {
            Self::List(request) => cli.answer(request),
            Self::Propose(request) => cli.answer(request),
        }
    }
}

#[derive(Debug, Subcommand)]
pub(super) enum Server {
    Status(server::Status),
    Claim(server::Claim),
    Release(server::Release),
    Provision(server::Provision),
    Start(server::Start),
    Stop(server::Stop),
    Logs(server::Logs),
}

impl Server {
    pub(super) fn run(verb: Option<Self>, cli: &Cli) -> Result<(), Error> {
        match verb.unwrap_or(Self::Status(server::Status {})) {
            Self::Status(request) => cli.answer(request),
            Self::Claim(request) => cli.answer(request),
            Self::Release(request) => cli.answer(request),
            Self::Provision(request) => {
                check_options(&request, cli).and_then(|()| cli.answer(request))
            }
            Self::Start(request) => cli.answer(request),
            Self::Stop(request) => cli.answer(request),
            Self::Logs(request) => cli.answer(request),
        }
    }
}

/// A unit with a bad option would take the place of one that works, and never start.
fn check_options(request: &server::Provision, cli: &Cli) -> Result<(), Error> {
    let given = request.options.iter().map(String::as_str);
    let words = ["tenet", "serve", "--elect", "--pull"].into_iter().chain(given);
    let why = match Arguments::try_parse_from(words).map(|it| it.command) {
        Ok(Some(Command::Serve(serve))) => serve.command.flaw().map(|it| it.message),
        Ok(_) => None,
        Err(help) if !help.use_stderr() => Some("it would only print its help".to_owned()),
        Err(refusal) => {
            let refusal = refusal.to_string();
            refusal.split("\n\n").next().map(|it| it.trim_start_matches("error: ").to_owned())
        }
    };
    let Some(why) = why else { return Ok(()) };
    let message = format!("`tenet serve --elect --pull` would not start: {why}");
    if request.release.is_none() {
        return Err(Error::new(Code::Usage, message, "`tenet serve --help` lists its options."));
    }
    // Another release may have other options.
    cli.terminal.warn(&format!("in this release, {message}"));
    Ok(())
}
