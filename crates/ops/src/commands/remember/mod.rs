mod propose;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenet_graph::Index;
use tenet_record::Digest;
use tenet_state::{CommitId, EntryKind, Pin, Proposal, Scope};

pub use self::propose::Proposed;
pub(super) use self::propose::{proposal, propose};
use super::note::Noted;
use crate::freshness::pinned_source;
use crate::local::notes::{Note, Notes};
use crate::scopes::Resolver;
use crate::{Access, Code, Context, Error, Operation, Page, Render, Writing, text};

const MAX_CITES: usize = 16;

/// Propose something that the next person or agent here should know
///
/// It enters briefs only after a person approves it. Keep it to one lasting point that the code
/// does not show. The same text at the same scope is one entry, however often it is proposed.
#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
#[command(after_help = "Examples:
  tenet remember \"Retry a send once before alerting\" --at src/mail
  tenet remember \"Totals are in cents\" --at src/billing.py::total --kind fact
  tenet remember - --at '**/*.sql' --because \"Locks took the shop down\" < rule.txt
  tenet remember \"My test database is on port 5544\" --at db --private

A text of `-` is read from standard input. A text has at most 4,000 bytes.")]
#[serde(deny_unknown_fields)]
pub struct Remember {
    /// What to know, in a sentence or a few
    #[arg(allow_hyphen_values = true)]
    pub text: String,
    /// Where it applies: `.`, a folder, a file, `FILE::Outer.inner`, a glob or `language:NAME`
    #[arg(long = "at", value_name = "SCOPE")]
    #[serde(alias = "at")]
    pub scope: String,
    /// What sort of entry it is [default: practice]
    #[arg(long)]
    pub kind: Option<Kind>,
    /// The evidence or reason, for the reviewer
    #[arg(long, value_name = "TEXT")]
    pub because: Option<String>,
    /// Symbols that it rests on. It is marked when their code changes
    #[arg(long, value_name = "SYMBOL")]
    #[serde(default)]
    pub cite: Vec<String>,
    /// The scope that it comes from, if that is above or below where it applies
    #[arg(long, value_name = "SCOPE")]
    pub from: Option<String>,
    /// Put it first in every brief that it enters
    #[arg(long)]
    #[serde(default)]
    pub always: bool,
    /// Ask again for an entry that was declined or retired
    #[arg(long)]
    #[serde(default)]
    pub reopen: bool,
    /// Keep it as a note for this clone's briefs alone, with no review
    #[arg(long, conflicts_with_all = ["from", "reopen"])]
    #[serde(default)]
    pub private: bool,
    /// An id for this request, which makes a retry harmless
    #[arg(long, value_name = "ID")]
    pub request: Option<String>,
    /// Write a text even if it seems to hold a credential
    #[arg(long)]
    #[serde(skip)]
    pub allow_secret: bool,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Practice,
    Fact,
    Decision,
    Concern,
    Mandate,
}

impl From<Kind> for EntryKind {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Practice => Self::Practice,
            Kind::Fact => Self::Fact,
            Kind::Decision => Self::Decision,
            Kind::Concern => Self::Concern,
            Kind::Mandate => Self::Mandate,
        }
    }
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Remembered {
    Entry(Proposed),
    Note(Noted),
}

/// What the work tree says about a proposal.
struct Binding {
    scope: Scope,
    from: Scope,
    /// Path, name and source.
    symbols: Vec<(String, String, String)>,
}

impl Operation for Remember {
    type Answer = Remembered;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Remembered, Error> {
        let text = text::ENTRY.read(context, &self.text)?;
        let because = text::REASON.read_optional(context, self.because.as_deref())?;
        if self.cite.len() > MAX_CITES {
            let message =
                format!("{} symbols are cited, and the limit is {MAX_CITES}", self.cite.len());
            return Err(Error::new(Code::TooLarge, message, "Cite those that it depends on most."));
        }
        let binding = context.with_index(|index| self.bind(context, index))?;
        let commit = if binding.symbols.is_empty() { None } else { head(context) };

        let writing = Writing { request: self.request.clone(), allow_secret: self.allow_secret };
        let pin = |(path, name, source): &(String, String, String)| {
            writing.screen(&format!("the source of {path}::{name}"), source.as_bytes())?;
            let (path, name, commit) = (path.clone(), name.clone(), commit.clone());
            Ok(Pin { path, name, source: Digest::of(source), commit })
        };
        writing.screen("the text", text.as_bytes())?;
        because.iter().try_for_each(|it| writing.screen("the reason", it.as_bytes()))?;
        let note = Note {
            text: Digest::of(&text),
            scope: binding.scope.clone(),
            kind: self.kind.map(EntryKind::from).unwrap_or_default(),
            always: self.always,
            because: because.as_ref().map(Digest::of),
            pins: binding.symbols.iter().map(pin).collect::<Result<_, Error>>()?,
        };
        let sources = binding.symbols.iter().map(|(.., source)| source);
        let bodies = [&text].into_iter().chain(&because).chain(sources).map(String::as_str);
        let bodies: Vec<_> = bodies.collect();
        if self.private {
            let redacted = crate::record::redacted(context)?;
            if let Some(digest) = note.receipts().find(|digest| redacted.contains(digest)) {
                return Err(tenet_state::Refusal::Redacted(digest).into());
            }
            let (id, scope) = (note.id(), note.scope.to_string());
            let written = Notes::keep(context, writing.request_id()?, note, &bodies)?;
            return Ok(Remembered::Note(Noted { id, review: None, scope, private: true, written }));
        }
        writing.transact(context, |transaction| {
            bodies.iter().try_for_each(|body| transaction.file(body.as_bytes()).map(drop))?;
            let proposal = proposal(transaction, &note, &binding.from, self.reopen)?;
            let (mut proposed, kept) = propose(transaction, &proposal)?;
            proposed.ignored = self.ignored(&proposal, &kept);
            Ok(Remembered::Entry(proposed))
        })
    }
}

impl Remember {
    fn bind(&self, context: &Context, index: &Index) -> Result<Binding, Error> {
        let resolver = Resolver::new(context, index);
        let scope = resolver.scope(&self.scope)?;
        let from = self.from.as_deref().map(|typed| resolver.scope(typed)).transpose()?;
        let bound = matches!(scope, Scope::Symbol { .. }).then_some(&self.scope);
        let mut symbols = Vec::new();
        for typed in bound.into_iter().chain(&self.cite) {
            let symbol = resolver.symbol(typed)?;
            let (path, name) = (index.path(symbol.file).to_owned(), index.name(symbol).to_owned());
            symbols.push((path, name, pinned_source(index, symbol)));
        }
        symbols.sort();
        symbols.dedup();
        Ok(Binding { from: from.unwrap_or_else(|| scope.clone()), scope, symbols })
    }

    /// The options that were given, and that the entry which was there already does not have.
    fn ignored(&self, proposal: &Proposal, kept: &Proposal) -> Vec<&'static str> {
        let is_kept = |pin: &Pin| kept.pins.iter().any(|it| it.scope() == pin.scope());
        let differences = [
            ("kind", self.kind.is_some() && kept.kind != proposal.kind),
            ("because", proposal.because.is_some() && kept.because != proposal.because),
            ("cite", !proposal.pins.iter().all(is_kept)),
            ("from", self.from.is_some() && kept.from != proposal.from),
            ("always", self.always && !kept.always),
        ];
        differences.iter().filter(|(_, differs)| *differs).map(|(name, _)| *name).collect()
    }
}

/// The commit that is checked out. There is none before the first.
fn head(context: &Context) -> Option<CommitId> {
    let output = context.checkout().run(&["rev-parse", "--verify", "--quiet", "HEAD"]).ok()?;
    String::from_utf8_lossy(&output).trim().to_owned().try_into().ok()
}

impl Render for Remembered {
    fn render(&self, page: &mut Page) {
        match self {
            Self::Entry(proposed) => proposed.render(page),
            Self::Note(noted) => noted.render(page),
        }
    }
}
