use std::path::PathBuf;

use clap::{Parser, Subcommand, ValueHint};
use tenet_ops::commands::{
    board, brief, calibrate, check, deploy, dev, dismiss, doctor, embeddings, explore, export,
    find, grep, handoff, history, impact, import, index, init, learn, log, map, node, outline,
    predict, remember, report, rollback, route, show, signal, status, sync, tick, trace, usage,
    verify, watch,
};

use super::completions::Completions;
use super::hook::Hook;
use super::man::Man;
use super::overview;
use super::running::{Fleet, Reflex, Server};
use super::scaling::{App, Bus, Disclosure, Handoff, Ledger, Owner, Projection, Reading};
use super::verbs::{
    Budget, Change, Concern, Effect, Embeddings, Forge, Hosts, Job, Knowledge, Models, Note, Org,
    Personal, Pressure, Receipt, Review, Schedule, Scip, Secret, Spend, Task, Token, Trust, Work,
    Workflow,
};
use super::working::{Analyze, Edit, Inbox, Presence, Trail};
use crate::mcp::Mcp;
use crate::metered::Metered;
use crate::serve::Serve;

/// For the man page. On a terminal [`overview::HELP`] takes the place of all.
const AFTER_HELP: &str = "\
Examples:
  tenet brief \"make Mailer.send survive a timeout\"
  tenet init
  tenet remember \"Retry a send once before alerting\" --at src/mail
  tenet review

With no command, it shows how things stand here.
Exit status: 0 done, 1 refused, 2 bad input, 3 the environment failed.";

/// The code that a task needs, and what your team has agreed about it
#[derive(Debug, Parser)]
#[command(name = "tenet", bin_name = "tenet", version, after_help = AFTER_HELP)]
#[command(max_term_width = 100, override_help = overview::HELP)]
pub(super) struct Arguments {
    /// Run as if started in this folder
    #[arg(short = 'C', global = true, value_name = "DIR", value_hint = ValueHint::DirPath)]
    #[arg(help_heading = "Global options")]
    pub(super) folder: Option<PathBuf>,
    /// Print one JSON value, also on failure
    #[arg(long, global = true, help_heading = "Global options", overrides_with = "json")]
    pub(super) json: bool,
    #[command(subcommand)]
    pub(super) command: Option<Command>,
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
    /// Ask an architect's questions: layers, hotspots, twins, unused code, taint and more
    #[command(after_help = "Examples:\n  tenet analyze layers\n  tenet analyze without src/legacy")]
    Analyze {
        #[command(subcommand)]
        command: Analyze,
    },
    Explore(explore::Explore),
    /// Go back on, branch, save, compare and resume where you have explored
    ///
    /// Alone, this shows your trail.
    #[command(after_help = "Examples:\n  tenet trail back\n  tenet trail save timeouts")]
    Trail {
        #[command(subcommand)]
        command: Option<Trail>,
    },
    /// See what an edit would break, and then write all of it or none
    #[command(
        after_help = "Examples:\n  tenet edit preview --patch fix.diff\n  tenet edit commit 3f9a01bc"
    )]
    Edit {
        #[command(subcommand)]
        command: Edit,
    },
    /// See who is at work in this repository's work trees, and say what you are on
    ///
    /// Alone, this lists them.
    #[command(
        after_help = "Examples:\n  tenet presence\n  tenet presence set \"Reworking retries\" --at src/mail"
    )]
    Presence {
        #[command(subcommand)]
        command: Option<Presence>,
    },
    Learn(learn::Learn),
    Calibrate(calibrate::Calibrate),
    /// Write the code graph or the record for another program
    #[command(after_help = "Examples:\n  tenet export calls\n  tenet export mermaid --at src")]
    Export {
        #[command(subcommand)]
        format: export::Export,
    },
    Index(index::Index),
    Init(init::Init),
    Remember(remember::Remember),
    /// Decide on proposals and changes
    ///
    /// Alone at a terminal, this walks through the pending reviews, one key a verdict. Anywhere
    /// else it lists them.
    #[command(after_help = "Examples:\n  tenet review\n  tenet review approve 3f9a")]
    Review {
        #[command(subcommand)]
        command: Option<Review>,
    },
    /// Read the team's knowledge, and keep it true
    ///
    /// Alone, this lists the ratified entries.
    #[command(after_help = "Examples:\n  tenet knowledge list --all\n  tenet knowledge show 8c1d")]
    Knowledge {
        #[command(subcommand)]
        command: Option<Knowledge>,
    },
    Check(check::Check),
    Watch(Metered<watch::Watch>),
    /// Leave and answer letters for some code, a position or a task
    ///
    /// Alone, this lists those that are not closed.
    #[command(
        after_help = "Examples:\n  tenet inbox\n  tenet inbox leave \"The retry test is flaky\" --at src/mail"
    )]
    Inbox {
        #[command(subcommand)]
        command: Option<Inbox>,
    },
    /// List, forget or propose this clone's private notes
    ///
    /// `tenet remember --private` writes one. Alone, this lists them.
    #[command(after_help = "Examples:\n  tenet note list\n  tenet note propose 8c1d")]
    Note {
        #[command(subcommand)]
        command: Option<Note>,
    },
    /// List or forget the entries that follow you across projects
    ///
    /// `tenet note promote` makes one. Alone, this lists them.
    #[command(after_help = "Example:\n  tenet personal list")]
    Personal {
        #[command(subcommand)]
        command: Option<Personal>,
    },
    /// Report that the part around some code is at fault
    #[command(after_help = "Example:\n  tenet concern raise src/mail/retry.py \"Timeouts differ\"")]
    Concern {
        #[command(subcommand)]
        command: Concern,
    },
    /// Report that some code is strained
    #[command(after_help = "Example:\n  tenet pressure raise src/mail \"Its tests are slow\"")]
    Pressure {
        #[command(subcommand)]
        command: Pressure,
    },
    Signals(signal::List),
    /// Ask for changes and judgments, and follow them
    ///
    /// Alone, this lists the open tasks.
    #[command(
        after_help = "Examples:\n  tenet task create \"Retry a send once\" --at src/mail\n  tenet task show 5be1"
    )]
    Task {
        #[command(subcommand)]
        command: Option<Task>,
    },
    /// Take tasks, and hand in what they ask for
    #[command(after_help = "Examples:\n  tenet work next\n  tenet work run --once -- my-agent")]
    Work {
        #[command(subcommand)]
        command: Work,
    },
    /// Refresh, land and drop the changes that workers have submitted
    ///
    /// Alone, this lists those that have not landed.
    #[command(after_help = "Examples:\n  tenet change\n  tenet change refresh 3f9a")]
    Change {
        #[command(subcommand)]
        command: Option<Change>,
    },
    /// Run work of many steps, and follow it
    ///
    /// Alone, this lists the open executions and the definitions.
    #[command(
        after_help = "Examples:\n  tenet workflow\n  tenet workflow run deliver \"Retry a send once\""
    )]
    Workflow {
        #[command(subcommand)]
        command: Option<Workflow>,
    },
    /// Close, pass on and vouch for people's jobs
    ///
    /// Alone, this lists yours.
    #[command(after_help = "Examples:\n  tenet job\n  tenet job done 5be1")]
    Job {
        #[command(subcommand)]
        command: Option<Job>,
    },
    /// Find and resolve the effects that may or may not have happened
    ///
    /// Alone, this lists them.
    #[command(after_help = "Examples:\n  tenet effect\n  tenet effect resolve 5be1 --outcome ok")]
    Effect {
        #[command(subcommand)]
        command: Option<Effect>,
    },
    /// Have workflows run at set times
    ///
    /// Alone, this lists the schedules.
    #[command(after_help = "Examples:\n  tenet schedule\n  tenet schedule pause nightly")]
    Schedule {
        #[command(subcommand)]
        command: Option<Schedule>,
    },
    /// Set and try this machine's models and coding agents
    ///
    /// Alone, this probes them.
    #[command(after_help = "Examples:\n  tenet models\n  tenet models list")]
    Models {
        #[command(subcommand)]
        command: Option<Models>,
    },
    /// Limit what models cost
    ///
    /// Alone, this shows what is spent and left.
    #[command(after_help = "Examples:\n  tenet budget\n  tenet budget set 20 --per day")]
    Budget {
        #[command(subcommand)]
        command: Option<Budget>,
    },
    /// Grant money to positions, and record what they pay
    ///
    /// Alone, this lists the grants and the open payments.
    #[command(after_help = "Examples:\n  tenet spend\n  tenet spend settle 41c7 47.00")]
    Spend {
        #[command(subcommand)]
        command: Option<Spend>,
    },
    /// Keep the keys of models, outside every repository
    ///
    /// Alone, this lists their names.
    #[command(after_help = "Examples:\n  tenet secret\n  tenet secret set anthropic < key.txt")]
    Secret {
        #[command(subcommand)]
        command: Option<Secret>,
    },
    Tick(tick::Tick),
    Usage(usage::Usage),
    Route(route::Route),
    Board(board::Board),
    Report(report::Report),
    Sync(sync::Sync),
    Import(import::Import),
    /// See who holds which position, and propose changes to that
    ///
    /// Alone, this draws the chart.
    #[command(after_help = "Examples:\n  tenet org\n  tenet org seat board bob@example.com")]
    Org {
        #[command(subcommand)]
        command: Option<Org>,
    },
    /// Sign events with SSH keys, and require that everyone does
    ///
    /// Alone, this shows the level of trust and the keys.
    #[command(after_help = "Examples:\n  tenet trust enrol --key ~/.ssh/id_ed25519\n  \
        tenet trust require-signatures")]
    Trust {
        #[command(subcommand)]
        command: Option<Trust>,
    },
    /// Keep, read and erase the bodies that the record names by digest
    #[command(after_help = "Examples:\n  tenet receipt file audit.txt\n  tenet receipt show 9d1a")]
    Receipt {
        #[command(subcommand)]
        command: Receipt,
    },
    Verify(verify::Verify),
    Dismiss(dismiss::Dismiss),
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
    /// Set up agent hosts, such as Claude Code, Codex and Cursor
    ///
    /// Alone, this lists them.
    #[command(after_help = "Examples:\n  tenet hosts\n  tenet hosts install claude")]
    Hosts {
        #[command(subcommand)]
        command: Option<Hosts>,
    },
    Hook(Hook),
    Doctor(doctor::Doctor),
    Status(status::Status),
    Log(log::Log),
    Serve(Metered<Serve>),
    /// See which server leads, and set one up on another machine
    ///
    /// Alone, this shows the leaders.
    #[command(
        after_help = "Examples:\n  tenet server\n  tenet server provision tenet@ops.example.com"
    )]
    Server {
        #[command(subcommand)]
        command: Option<Server>,
    },
    Deploy(deploy::Deploy),
    Rollback(rollback::Rollback),
    /// See what runs where, and how it came there
    ///
    /// Alone, this shows each environment and its instances.
    #[command(after_help = "Examples:\n  tenet fleet\n  tenet fleet history production")]
    Fleet {
        #[command(subcommand)]
        command: Option<Fleet>,
    },
    Node(Metered<node::Node>),
    /// Let the leading server act on an outage by itself
    ///
    /// Alone, this lists the reflexes.
    #[command(
        after_help = "Examples:\n  tenet reflex\n  tenet reflex propose hung --when 'up == 0' --restart api-1"
    )]
    Reflex {
        #[command(subcommand)]
        command: Option<Reflex>,
    },
    /// Let services and agents call this clone's server
    ///
    /// Alone, this lists the tokens.
    #[command(after_help = "Examples:\n  tenet token\n  tenet token create builder --scope work")]
    Token {
        #[command(subcommand)]
        command: Option<Token>,
    },
    /// Review changes as pull requests on GitHub or Gitea
    ///
    /// Alone, this shows the clone's forge.
    #[command(after_help = "Examples:\n  tenet forge sync\n  tenet forge comment 42")]
    Forge {
        #[command(subcommand)]
        command: Option<Forge>,
    },
    /// Keep tasks, attempts, spend and readings in PostgreSQL
    ///
    /// Alone, this shows where they are.
    #[command(after_help = "Examples:\n  tenet ledger\n  tenet ledger adopt")]
    Ledger {
        #[command(subcommand)]
        command: Option<Ledger>,
    },
    /// Keep a copy of the shared knowledge in PostgreSQL, for queries
    ///
    /// Alone, this shows whether it is behind.
    #[command(after_help = "Examples:\n  tenet projection\n  tenet projection rebuild")]
    Projection {
        #[command(subcommand)]
        command: Option<Projection>,
    },
    /// Say who may read sealed receipts
    ///
    /// Alone, this lists the disclosures.
    #[command(
        after_help = "Example:\n  tenet disclosure give bob@example.com --receipt 9d1a --purpose \"Ticket 4411\""
    )]
    Disclosure {
        #[command(subcommand)]
        command: Option<Disclosure>,
    },
    /// Make and revoke accounts on NATS
    #[command(after_help = "Example:\n  tenet bus add hub --role server --file accounts.conf")]
    Bus {
        #[command(subcommand)]
        command: Bus,
    },
    /// Let running applications report
    ///
    /// Alone, this lists them.
    #[command(after_help = "Examples:\n  tenet app\n  tenet app attach checkout --at src/checkout")]
    App {
        #[command(subcommand)]
        command: Option<App>,
    },
    /// Record and list what applications report
    ///
    /// Alone, this lists the newest.
    #[command(
        after_help = "Examples:\n  tenet reading\n  tenet reading record checkout reading.json"
    )]
    Reading {
        #[command(subcommand)]
        command: Option<Reading>,
    },
    /// Share one record among several organizations
    ///
    /// Alone, this lists them.
    #[command(after_help = "Examples:\n  tenet owner\n  tenet owner add acme bob@acme.example")]
    Owner {
        #[command(subcommand)]
        command: Option<Owner>,
    },
    Connect(handoff::Connect),
    Disconnect(handoff::Disconnect),
    /// Pass tasks and receipts to other teams' records, and answer theirs
    ///
    /// Alone, this lists the connections and what waits.
    #[command(after_help = "Examples:\n  tenet handoff\n  tenet handoff send payments --task 5be1")]
    Handoff {
        #[command(subcommand)]
        command: Option<Handoff>,
    },
    Dev(Metered<dev::Dev>),
    Mcp(Metered<Mcp>),
    Commands(overview::Commands),
    Completions(Completions),
    Man(Man),
}
