//! The nouns of a team that has more than one git remote: its servers, and other teams.

use clap::Subcommand;
use tenet_ops::Error;
use tenet_ops::commands::{app, bus, handoff, ledger, owner, projection, reading, receipt};

use super::Cli;

#[derive(Debug, Subcommand)]
pub(super) enum Ledger {
    Status(ledger::Status),
    Rows(ledger::Rows),
    Migrate(ledger::Migrate),
    Adopt(ledger::Adopt),
    Abandon(ledger::Abandon),
    /// Make and revoke logins for the record's schema
    ///
    /// Alone, this lists them.
    #[command(after_help = "Example:\n  tenet ledger login add bob --for bob@example.com")]
    Login {
        #[command(subcommand)]
        command: Option<Login>,
    },
}

impl Ledger {
    pub(super) fn run(verb: Option<Self>, cli: &Cli) -> Result<(), Error> {
        match verb.unwrap_or(Self::Status(ledger::Status {})) {
            Self::Status(request) => cli.answer(request),
            Self::Rows(request) => cli.answer(request),
            Self::Migrate(request) => cli.answer(request),
            Self::Adopt(request) => cli.answer(request),
            Self::Abandon(request) => cli.answer(request),
            Self::Login { command } => Login::run(command, cli),
        }
    }
}

#[derive(Debug, Subcommand)]
pub(super) enum Login {
    List(ledger::ListLogins),
    Add(ledger::AddLogin),
    Revoke(ledger::RevokeLogin),
}

impl Login {
    pub(super) fn run(verb: Option<Self>, cli: &Cli) -> Result<(), Error> {
        match verb.unwrap_or(Self::List(ledger::ListLogins {})) {
            Self::List(request) => cli.answer(request),
            Self::Add(request) => cli.answer(request),
            Self::Revoke(request) => cli.answer(request),
        }
    }
}

#[derive(Debug, Subcommand)]
pub(super) enum Projection {
    Status(projection::Status),
    Update(projection::Update),
    Rebuild(projection::Rebuild),
}

impl Projection {
    pub(super) fn run(verb: Option<Self>, cli: &Cli) -> Result<(), Error> {
        match verb.unwrap_or(Self::Status(projection::Status {})) {
            Self::Status(request) => cli.answer(request),
            Self::Update(request) => cli.answer(request),
            Self::Rebuild(request) => cli.answer(request),
        }
    }
}

#[derive(Debug, Subcommand)]
pub(super) enum Disclosure {
    List(receipt::ListDisclosures),
    Give(receipt::Disclose),
    End(receipt::EndDisclosure),
}

impl Disclosure {
    pub(super) fn run(verb: Option<Self>, cli: &Cli) -> Result<(), Error> {
        match verb.unwrap_or(Self::List(receipt::ListDisclosures {})) {
            Self::List(request) => cli.answer(request),
            Self::Give(request) => cli.answer(request),
            Self::End(request) => cli.answer(request),
        }
    }
}

#[derive(Debug, Subcommand)]
pub(super) enum Bus {
    List(bus::List),
    Add(bus::Add),
    Revoke(bus::Revoke),
}

impl Bus {
    pub(super) fn run(self, cli: &Cli) -> Result<(), Error> {
        match self {
            Self::List(request) => cli.answer(request),
            Self::Add(request) => cli.answer(request),
            Self::Revoke(request) => cli.answer(request),
        }
    }
}

#[derive(Debug, Subcommand)]
pub(super) enum App {
    List(app::List),
    Attach(app::Attach),
    Detach(app::Detach),
}

impl App {
    pub(super) fn run(verb: Option<Self>, cli: &Cli) -> Result<(), Error> {
        match verb.unwrap_or(Self::List(app::List {})) {
            Self::List(request) => cli.answer(request),
            Self::Attach(request) => cli.answer(request),
            Self::Detach(request) => cli.answer(request),
        }
    }
}

#[derive(Debug, Subcommand)]
pub(super) enum Reading {
    List(reading::List),
    Record(reading::Record),
    Collect(reading::Collect),
}

impl Reading {
    pub(super) fn run(verb: Option<Self>, cli: &Cli) -> Result<(), Error> {
        match verb.unwrap_or(Self::List(reading::List::default())) {
            Self::List(request) => cli.answer(request),
            Self::Record(request) => cli.answer(request),
            Self::Collect(request) => cli.answer(request),
        }
    }
}

#[derive(Debug, Subcommand)]
pub(super) enum Owner {
    List(owner::List),
    Add(owner::Add),
    Remove(owner::Remove),
    Accept(owner::Accept),
    Decline(owner::Decline),
}

impl Owner {
    pub(super) fn run(verb: Option<Self>, cli: &Cli) -> Result<(), Error> {
        match verb.unwrap_or(Self::List(owner::List {})) {
            Self::List(request) => cli.answer(request),
            Self::Add(request) => cli.answer(request),
            Self::Remove(request) => cli.answer(request),
            Self::Accept(request) => cli.answer(request),
            Self::Decline(request) => cli.answer(request),
        }
    }
}

#[derive(Debug, Subcommand)]
pub(super) enum Handoff {
    List(handoff::List),
    Send(handoff::Send),
    Sync(handoff::Sync),
    Accept(handoff::Accept),
    Decline(handoff::Decline),
}

impl Handoff {
    pub(super) fn run(verb: Option<Self>, cli: &Cli) -> Result<(), Error> {
        match verb.unwrap_or(Self::List(handoff::List::default())) {
            Self::List(request) => cli.answer(request),
            Self::Send(request) => cli.answer(request),
            Self::Sync(request) => cli.answer(request),
            Self::Accept(request) => cli.answer(request),
            Self::Decline(request) => cli.answer(request),
        }
    }
}
