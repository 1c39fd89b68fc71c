use std::path::PathBuf;

use clap::{Parser, Subcommand, ValueHint};
use tenet_ops::commands::{
    brief, calibrate, embeddings, export, find, grep, history, impact, index, init, knowledge,
    learn, log, map, outline, predict, remember, review, scip, show, status, trace,
};

use super::completions::Completions;
use crate::mcp::Mcp;

const AFTER_HELP: &str = "\
Examples:
  tenet brief \"make Mailer.send survive a timeout\"
  tenet init
  tenet remember \"Retry a send once before alerting\" --at src/mail
  tenet review

Exit status: 0 done, 1 refused, 2 bad input, 3 the environment failed.";

/// The code that a task needs, and what your team has agreed about it
#[derive(Debug, Parser)]
#[command(name = "tenet", bin_name = "tenet", version, after_help = AFTER_HELP)]
#[command(max_term_width = 100)]
pub(super) struct Arguments {
    /// Run as if started in this folder
    #[arg(short = 'C', global = true, value_name = "DIR", value_hint = ValueHint::DirPath)]
    #[arg(help_heading = "Global options")]
    pub(super) folder: Option<PathBuf>,
    /// Print one JSON value, also on failure
    #[arg(long, global = true, help_heading = "Global options", overrides_with = "json")]
    pub(super) json: bool,
    #[command(subcommand)]
    pub(super) command: Command,
}

#[derive(Debug, Subcommand)]
pub(super) enum Command {
    Brief(brief::Brief),
    Find(find::Find),
    Show(show::Show),
    Grep(grep::Grep),
    Outline(outline::Outline),
    Map(map::Map),
    Impact(impact::Impact),
    Trace(trace::Trace),
    History(history::History),
    Predict(predict::Predict),
    Learn(learn::Learn),
    Calibrate(calibrate::Calibrate),
    /// Write the code graph for another program
    #[command(after_help = "Examples:\n  tenet export calls\n  tenet export mermaid --at src")]
    Export {
        #[command(subcommand)]
        format: export::Export,
    },
    Index(index::Index),
    Init(init::Init),
    Remember(remember::Remember),
    /// Decide on proposals
    ///
    /// Alone at a terminal, this walks through the pending reviews, one key a verdict. Anywhere
    /// else it lists them.
    #[command(after_help = "Examples:\n  tenet review\n  tenet review approve 3f9a")]
    Review {
        #[command(subcommand)]
        command: Option<Review>,
    },
    /// Read and retire the team's knowledge
    ///
    /// Alone, this lists the ratified entries.
    #[command(after_help = "Examples:\n  tenet knowledge list --all\n  tenet knowledge show 8c1d")]
    Knowledge {
        #[command(subcommand)]
        command: Option<Knowledge>,
    },
    /// Import a compiler's index, whose edges then win
    #[command(after_help = "Example:\n  tenet scip import index.scip")]
    Scip {
        #[command(subcommand)]
        command: Scip,
    },
    /// Also search by meaning, for words that the code does not use
    #[command(after_help = embeddings::AFTER_HELP)]
    Embeddings {
        #[command(subcommand)]
        command: Embeddings,
    },
    Status(status::Status),
    Log(log::Log),
    Mcp(Mcp),
    Completions(Completions),
}

#[derive(Debug, Subcommand)]
pub(super) enum Review {
    List(review::List),
    Show(review::Show),
    Approve(review::Approve),
    Reject(review::Reject),
}

#[derive(Debug, Subcommand)]
pub(super) enum Knowledge {
    List(knowledge::List),
    Show(knowledge::Show),
    Retire(knowledge::Retire),
}

#[derive(Debug, Subcommand)]
pub(super) enum Scip {
    Import(scip::Import),
    Status(scip::Status),
    Forget(scip::Forget),
}

#[derive(Debug, Subcommand)]
pub(super) enum Embeddings {
    Fetch(embeddings::Fetch),
    Index(embeddings::Index),
    Search(embeddings::Search),
    Status(embeddings::Status),
    Forget(embeddings::Forget),
}
