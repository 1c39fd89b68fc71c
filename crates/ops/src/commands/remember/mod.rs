mod checks;
mod draft;
mod propose;
mod providing;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenet_state::EntryKind;

use self::draft::Draft;
pub use self::propose::Proposed;
pub(crate) use self::propose::{proposal, propose};
pub(crate) use self::providing::Providing;
use super::note::Noted;
use crate::{Access, Context, Error, Operation, Page, Render};

/// Propose something that the next person or agent here should know
///
/// It enters briefs only after a person approves it. Keep it to one lasting point that the code
/// does not show.
///
/// The same text at the same scope is one entry, however often it is proposed.
#[derive(Debug, Default, clap::Args, Deserialize, JsonSchema)]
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
    #[schemars(description = "")]
    pub text: String,
    /// Where it applies: `.`, a path, `FILE::Outer.inner` or a glob
    ///
    /// Or `language:NAME`
    #[arg(long = "at", value_name = "SCOPE")]
    #[serde(alias = "at")]
    pub scope: String,
    /// More scopes where it applies
    #[arg(long, value_name = "SCOPE")]
    #[serde(default)]
    #[schemars(description = "")]
    pub also: Vec<String>,
    /// What sort of entry it is [default: practice]
    #[arg(long)]
    #[schemars(description = "")]
    pub kind: Option<Kind>,
    /// The evidence or reason, for the reviewer
    #[arg(long, value_name = "TEXT")]
    #[schemars(description = "")]
    pub because: Option<String>,
    /// Symbols that it rests on
    ///
    /// It is marked when their code changes
    #[arg(long, value_name = "SYMBOL")]
    #[serde(default)]
    pub cite: Vec<String>,
    /// The scope that it comes from
    ///
    /// That can be above or below where it applies
    #[arg(long, value_name = "SCOPE")]
    pub from: Option<String>,
    /// Put it first in every brief that it enters
    #[arg(long)]
    #[serde(default)]
    #[schemars(description = "")]
    pub always: bool,
    /// The entry that it corrects
    ///
    /// By id or name. That one is retired when this one is ratified
    #[arg(long, value_name = "ID")]
    pub supersedes: Option<String>,
    /// A name that stands for its id, and passes to the entry that supersedes it
    #[arg(long)]
    #[schemars(description = "")]
    pub name: Option<String>,
    /// Its last day, as 2027-03-31
    #[arg(long, value_name = "DATE")]
    pub expires: Option<String>,
    /// A name under which it can be decided with other proposals
    #[arg(long, value_name = "NAME")]
    #[schemars(description = "")]
    pub group: Option<String>,
    /// An ast-grep pattern that must not match there
    ///
    /// `tenet check` looks for it. One is `print($$$ARGS)`
    #[arg(long, value_name = "PATTERN", allow_hyphen_values = true)]
    #[serde(default)]
    pub forbid: Vec<String>,
    /// A scope that it must not use directly
    #[arg(long, value_name = "SCOPE")]
    #[serde(default)]
    pub forbid_import: Vec<String>,
    /// A scope that it must not reach at all
    #[arg(long, value_name = "SCOPE")]
    #[serde(default)]
    pub forbid_reach: Vec<String>,
    /// The commit that fixed a bug
    ///
    /// Alone, the uncommitted edits. The pattern must match what it took out
    #[arg(long, value_name = "COMMIT", num_args = 0..=1, default_missing_value = "")]
    pub fix: Option<String>,
    /// Ask again after a refusal
    ///
    /// For an entry that was declined or retired
    #[arg(long)]
    #[serde(default)]
    pub reopen: bool,
    /// Keep it as this clone's note
    ///
    /// Only its own briefs have it, and it needs no review
    #[arg(long)]
    #[serde(default)]
    pub private: bool,
    /// An id that makes a retry harmless
    #[arg(long, value_name = "ID")]
    #[schemars(description = "")]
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

#[derive(Debug, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Remembered {
    Entry(Proposed),
    Note(Noted),
}

impl Operation for Remember {
    type Answer = Remembered;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Remembered, Error> {
        let draft = Draft::new(context, &self)?;
        match self.private {
            true => draft.keep(context).map(Remembered::Note),
            false => draft.propose(context).map(Remembered::Entry),
        }
    }
}

impl Render for Remembered {
    fn render(&self, page: &mut Page) {
        match self {
            Self::Entry(proposed) => proposed.render(page),
            Self::Note(noted) => noted.render(page),
        }
    }
}
