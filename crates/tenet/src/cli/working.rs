//! The nouns of someone at work in the code: analyses, trails, edits, presence and letters.

use clap::Subcommand;
use tenet_ops::Error;
use tenet_ops::commands::explore::trail;
use tenet_ops::commands::{analyze, edit, inbox, presence};

use super::Cli;

#[derive(Debug, Subcommand)]
pub(super) enum Analyze {
    Layers(analyze::Layers),
    Conformance(analyze::Conformance),
    Hotspots(analyze::Hotspots),
    Risk(analyze::Risk),
    Twins(analyze::Twins),
    Unused(analyze::Unused),
    Taint(analyze::Taint),
    Flow(analyze::Flow),
    Without(analyze::Without),
    Split(analyze::Split),
    Runtime(analyze::Runtime),
}

impl Analyze {
    pub(super) fn run(self, cli: &Cli) -> Result<(), Error> {
        match self {
            Self::Layers(request) => cli.answer(request),
            Self::Conformance(request) => cli.answer(request),
            Self::Hotspots(request) => cli.answer(request),
            Self::Risk(request) => cli.answer(request),
            Self::Twins(request) => cli.answer(request),
            Self::Unused(request) => cli.answer(request),
            Self::Taint(request) => cli.answer(request),
            Self::Flow(request) => cli.answer(request),
            Self::Without(request) => cli.answer(request),
            Self::Split(request) => cli.answer(request),
            Self::Runtime(request) => cli.answer(request),
        }
    }
}

#[derive(Debug, Subcommand)]
pub(super) enum Trail {
    Show(trail::Show),
    Back(trail::Back),
    Branch(trail::Branch),
    Save(trail::Save),
    Resume(trail::Resume),
    Compare(trail::Compare),
    List(trail::List),
    Forget(trail::Forget),
}

impl Trail {
    pub(super) fn run(verb: Option<Self>, cli: &Cli) -> Result<(), Error> {
        match verb.unwrap_or(Self::Show(trail::Show::default())) {
            Self::Show(request) => cli.answer(request),
            Self::Back(request) => cli.answer(request),
            Self::Branch(request) => cli.answer(request),
            Self::Save(request) => cli.answer(request),
            Self::Resume(request) => cli.answer(request),
            Self::Compare(request) => cli.answer(request),
            Self::List(request) => cli.answer(request),
            Self::Forget(request) => cli.answer(request),
        }
    }
}

#[derive(Debug, Subcommand)]
pub(super) enum Edit {
    Preview(edit::Preview),
    Commit(edit::Commit),
    Recover(edit::Recover),
}

impl Edit {
    pub(super) fn run(self, cli: &Cli) -> Result<(), Error> {
        match self {
            Self::Preview(request) => cli.answer(request),
            Self::Commit(request) => cli.answer(request),
            Self::Recover(request) => cli.answer(request),
        }
    }
}

#[derive(Debug, Subcommand)]
pub(super) enum Presence {
    List(presence::List),
    Set(presence::Set),
    Leave(presence::Leave),
}

impl Presence {
    pub(super) fn run(verb: Option<Self>, cli: &Cli) -> Result<(), Error> {
        match verb.unwrap_or(Self::List(presence::List {})) {
            Self::List(request) => cli.answer(request),
            Self::Set(request) => cli.answer(request),
            Self::Leave(request) => cli.answer(request),
        }
    }
}

#[derive(Debug, Subcommand)]
pub(super) enum Inbox {
    List(inbox::List),
    Show(inbox::Show),
    Leave(inbox::Leave),
    Reply(inbox::Reply),
    Close(inbox::Close),
    Task(inbox::IntoTask),
    Concern(inbox::IntoConcern),
}

impl Inbox {
    pub(super) fn run(verb: Option<Self>, cli: &Cli) -> Result<(), Error> {
        match verb.unwrap_or(Self::List(inbox::List::default())) {
            Self::List(request) => cli.answer(request),
            Self::Show(request) => cli.answer(request),
            Self::Leave(request) => cli.answer(request),
            Self::Reply(request) => cli.answer(request),
            Self::Close(request) => cli.answer(request),
            Self::Task(request) => cli.answer(request),
            Self::Concern(request) => cli.answer(request),
        }
    }
}
