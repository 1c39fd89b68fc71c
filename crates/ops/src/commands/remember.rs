use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenet_graph::Index;
use tenet_state::{
    Act, Class, CommitId, Direction, EntryId, EntryKind, EntryStatus, Pin, Proposal, Refusal,
    ReviewId, Scope, WriteError,
};

use crate::freshness::pinned_source;
use crate::scopes::Resolver;
use crate::transaction::{Transaction, transact};
use crate::{Access, Code, Context, Error, Operation, Page, Render, text};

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
    /// An id for this request, which makes a retry harmless
    #[arg(long, value_name = "ID")]
    pub request: Option<String>,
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
pub struct Remembered {
    pub id: EntryId,
    pub review: ReviewId,
    pub status: EntryStatus,
    pub scope: String,
    pub kind: EntryKind,
    pub direction: Direction,
    /// False when the entry was there already.
    pub written: bool,
    /// The options that were given and that the entry which was there already does not have.
    pub ignored: Vec<&'static str>,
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

        transact(context, self.request.as_deref(), |transaction| {
            let mut pins = Vec::new();
            for (path, name, source) in binding.symbols.iter().cloned() {
                pins.push(Pin {
                    path,
                    name,
                    source: transaction.file(&source)?,
                    commit: commit.clone(),
                });
            }
            let proposal = Proposal {
                text: transaction.file(&text)?,
                scope: binding.scope.clone(),
                from: binding.from.clone(),
                kind: self.kind.map(EntryKind::from).unwrap_or_default(),
                always: self.always,
                because: transaction.file_optional(because.as_deref())?,
                pins,
                reopen: self.reopen,
                review: transaction.state()?.terms(Class::Knowledge),
            };
            self.propose(transaction, &proposal)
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

    fn propose(
        &self,
        transaction: &mut Transaction,
        proposal: &Proposal,
    ) -> Result<Remembered, Error> {
        use EntryStatus::{Proposed, Ratified};

        let id = proposal.entry();
        let review = match transaction.act(id.0, &Act::Proposal(proposal.clone().into())) {
            Err(WriteError::Refused(Refusal::EntryExists {
                status: Proposed | Ratified, ..
            })) => None,
            opened => Some(ReviewId(opened?.0)),
        };
        let entry = transaction.state()?.entry(id).expect("it was just proposed or found");
        let kept = &entry.proposal;
        let is_kept = |pin: &Pin| kept.pins.iter().any(|it| it.scope() == pin.scope());
        let differences = [
            ("kind", self.kind.is_some() && kept.kind != proposal.kind),
            ("because", proposal.because.is_some() && kept.because != proposal.because),
            ("cite", !proposal.pins.iter().all(is_kept)),
            ("from", self.from.is_some() && kept.from != proposal.from),
            ("always", self.always && !kept.always),
        ];
        Ok(Remembered {
            id,
            // Not a review of its retirement, which a script would then approve by mistake.
            review: review.unwrap_or(entry.proposed_in),
            status: entry.status,
            scope: kept.scope.to_string(),
            kind: kept.kind,
            direction: entry.direction,
            written: transaction.wrote(),
            ignored: differences
                .iter()
                .filter(|(_, differs)| *differs)
                .map(|(name, _)| *name)
                .collect(),
        })
    }
}

/// The commit that is checked out. There is none before the first.
fn head(context: &Context) -> Option<CommitId> {
    let output = context.checkout().run(&["rev-parse", "--verify", "--quiet", "HEAD"]).ok()?;
    String::from_utf8_lossy(&output).trim().to_owned().try_into().ok()
}

impl Render for Remembered {
    fn render(&self, page: &mut Page) {
        let place = if self.scope == "." { "the whole repository" } else { &self.scope };
        let entry = format!("{}, a {} for {place}", self.id.short(), self.kind);
        if self.written {
            page.line(format!("Proposed entry {entry}."));
        } else {
            page.line(format!("Entry {entry}, is {} already. Nothing was written.", self.status));
        }
        if !self.ignored.is_empty() {
            let options = self.ignored.join("`, `--");
            let remedy = "To change an entry, reject or retire it, then use `--reopen`.";
            page.line(format!("Ignored `--{options}`. {remedy}"));
        }
        if self.status == EntryStatus::Proposed {
            let review = self.review.short();
            page.line(format!(
                "It enters briefs once a person approves: tenet review approve {review}"
            ));
        }
    }
}
