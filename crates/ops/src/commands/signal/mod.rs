//! Concerns and pressure: what agents and people report without asking for a verdict.

mod escalation;
mod growth;
mod list;

use schemars::JsonSchema;
use serde::Serialize;
use tenet_replica::Transaction;
use tenet_state::{Act, Raising, ReadingName, Scope, Signal, SignalKind};

use self::escalation::Escalation;
pub use self::growth::Growth;
pub use self::list::{List, SignalView, Signals};
use super::remember::Proposed;
use crate::freshness::Tree;
use crate::output::counted;
use crate::pins::Pins;
use crate::policy::Policy;
use crate::scopes::Resolver;
use crate::views::in_words;
use crate::{Access, Context, Error, Operation, Page, Render, Writing, text};

#[derive(Debug, clap::Args)]
pub struct Report {
    /// Where it comes from: a folder, a file, `FILE::Outer.inner`, a glob or a node
    pub source: String,
    /// What is wrong, or `-` to read it from standard input
    #[arg(allow_hyphen_values = true)]
    pub text: String,
    /// How bad it is, from 1 to 5
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..=5))]
    pub severity: u8,
    #[command(flatten)]
    pub writing: Writing,
}

/// Report that the part around a source is at fault
///
/// The third concern from one source becomes a proposal, bound to the source's parent.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  \
    tenet concern raise src/mail/retry.py \"Every caller has its own timeout\" --severity 4")]
pub struct RaiseConcern {
    #[command(flatten)]
    pub report: Report,
}

/// Report that a source is strained
///
/// The third time, a position is proposed for it, which the board decides.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet pressure raise src/mail \"Its tests take ten minutes\"")]
pub struct RaisePressure {
    #[command(flatten)]
    pub report: Report,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Raised {
    pub kind: SignalKind,
    pub source: String,
    /// All that the source has raised of this kind.
    pub count: usize,
    /// Its concerns that no proposal has taken up.
    pub open: usize,
    /// How many of those make a proposal.
    pub threshold: usize,
    /// The one that this request made.
    pub proposal: Option<Proposed>,
    /// The position that this request's pressure has proposed.
    pub growth: Option<Growth>,
    /// False when an earlier try of the request had done it.
    pub written: bool,
}

impl Operation for RaiseConcern {
    type Answer = Raised;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Raised, Error> {
        self.report.raise(context, SignalKind::Concern)
    }
}

impl Operation for RaisePressure {
    type Answer = Raised;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Raised, Error> {
        self.report.raise(context, SignalKind::Pressure)
    }
}

impl Report {
    fn raise(&self, context: &Context, kind: SignalKind) -> Result<Raised, Error> {
        let said = text::ENTRY.read(context, &self.text)?;
        let (source, pins) = resolve_source(context, &self.source)?;
        let raiser = Raiser {
            writing: &self.writing,
            kind,
            source: &source,
            said: &said,
            severity: self.severity,
            pins: &pins,
            reading: None,
        };
        self.writing.transact(context, |transaction| raiser.raise(context, transaction))
    }
}

/// With the pins of its parent, if that is a symbol.
pub(crate) fn resolve_source(context: &Context, source: &str) -> Result<(Scope, Pins), Error> {
    Tree::read(context, |tree| {
        let source = Resolver::new(context, tree.index).scope(source)?;
        let parent = source.parent().and_then(|parent| tree.symbol(&parent));
        Ok((source, Pins::take(context, tree, parent)))
    })
}

pub(crate) struct Raiser<'a> {
    pub(crate) writing: &'a Writing,
    pub(crate) kind: SignalKind,
    pub(crate) source: &'a Scope,
    pub(crate) said: &'a str,
    pub(crate) severity: u8,
    /// Of the source's parent, if that is a symbol.
    pub(crate) pins: &'a Pins,
    /// The one that said it, if an application did.
    pub(crate) reading: Option<&'a ReadingName>,
}

impl Raiser<'_> {
    pub(crate) fn raise(
        &self,
        context: &Context,
        transaction: &mut Transaction,
    ) -> Result<Raised, Error> {
        let Self { writing, kind, source, said, severity, pins, reading } = *self;
        let (policy, text) = (Policy::read(context)?, writing.file(transaction, "the text", said)?);
        let threshold = policy.concern_threshold;
        let raising =
            Raising { kind, source: source.clone(), text, severity, reading: reading.cloned() };
        transaction.act(Signal::id(kind, source), &Act::Raising(raising))?;
        let escalation = Escalation { writing, pins, latest: said, threshold };
        let (proposal, growth) = match transaction.state()?.signal(kind, source) {
            Some(signal) if kind == SignalKind::Concern => {
                (escalation.of(context, transaction, &signal)?, None)
            }
            Some(signal) if signal.count >= policy.pressure_threshold.get() => {
                (None, Growth::propose(context, transaction, &signal, said)?)
            }
            _ => (None, None),
        };
        let signal = transaction.state()?.signal(kind, source);
        let (count, open) = signal.map_or((0, 0), |it| (it.count, it.open.len()));
        let (source, written) = (source.to_string(), transaction.wrote());
        Ok(Raised { kind, source, count, open, threshold, proposal, growth, written })
    }
}

impl Render for Raised {
    fn render(&self, page: &mut Page) {
        let Self { kind, open, threshold, .. } = self;
        let verb = if self.written { "Counted" } else { "Already counted" };
        let (source, count) = (in_words(&self.source), counted(self.count, "time"));
        page.line(format!("{verb}. {source} has raised a {kind} {count}."));
        for Growth { position, scope, review } in self.growth.iter() {
            page.line(format!("Proposed position `{position}` for {scope}. The board decides: tenet review show {}", review.short()));
        }
        match &self.proposal {
            Some(proposed) => proposed.render(page),
            None if open >= threshold => {
                page.line("No proposal could be made, as when the queue is full. Its next concern tries again.");
            }
            None if *open > 0 => {
                page.line(format!("{open} of the {threshold} that make a proposal."))
            }
            None => {}
        }
    }
}
