//! The nouns of what is deployed, and of the servers that look after it.

use clap::Subcommand;
use tenet_ops::Error;
use tenet_ops::commands::{fleet, reflex, server};

use super::Cli;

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
            Self::Provision(request) => cli.answer(request),
            Self::Start(request) => cli.answer(request),
            Self::Stop(request) => cli.answer(request),
            Self::Logs(request) => cli.answer(request),
        }
    }
}
