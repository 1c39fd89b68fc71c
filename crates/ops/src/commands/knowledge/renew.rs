//! Pinning an entry to the code as it is now, with its own text or with a new one.

use jiff::civil::Date;
use tenet_state::{Act, Alteration, Entry, Pin, Proposal, Scope};

use super::{Asked, Asking};
use crate::freshness::{Comparison, Freshness, Tree};
use crate::pins::Pins;
use crate::scopes::Resolver;
use crate::writing::today;
use crate::{Access, Code, Context, Error, Operation, expiry, ids, record, text};

#[derive(Clone, Debug, Default, clap::Args)]
pub struct Renewal {
    /// Where it applies from now on [default: where its code has gone]
    #[arg(long, value_name = "SCOPE")]
    pub at: Vec<String>,
    /// The last day that it holds, or `never` [default: as before]
    #[arg(long, value_name = "DATE")]
    pub expires: Option<String>,
    #[command(flatten)]
    pub asking: Asking,
}

/// An entry's ties, as the work tree has them.
struct Renewed {
    /// Never empty.
    scopes: Vec<Scope>,
    taken: Pins,
    /// Pins of code that another branch has, which only that branch can judge.
    kept: Vec<Pin>,
    expires: Option<Date>,
}

impl Renewal {
    fn of(&self, context: &Context, typed: &str) -> Result<(Entry, Renewed), Error> {
        record::read(context, |view| {
            let entry = ids::entry(view.state(), typed)?;
            let renewed = Tree::read(context, |tree| {
                self.renew(context, tree, &entry, &Comparison::of(tree, view, [&entry])?)
            })?;
            Ok((entry, renewed))
        })
    }

    fn renew(
        &self,
        context: &Context,
        tree: &Tree,
        entry: &Entry,
        comparison: &Comparison,
    ) -> Result<Renewed, Error> {
        let id = entry.id.short();
        let expires = self.expires.as_deref().map_or(Ok(entry.expires), expiry::read)?;
        if expires.is_some_and(|last| last < today()) {
            let hint = "Give a later day with `--expires`, or `--expires never`.";
            return Err(Error::new(Code::Usage, format!("entry {id} has expired"), hint));
        }
        let mut scopes = Resolver::new(context, tree.index).scopes(&self.at)?;
        for scope in entry.scopes.iter().filter(|_| self.at.is_empty()) {
            let standing = comparison.scope(scope, &entry.pins);
            let now = standing.now.filter(|_| standing.freshness != Freshness::NotHere);
            let now = now.unwrap_or_else(|| scope.clone());
            if standing.freshness != Freshness::Gone && !scopes.contains(&now) {
                scopes.push(now);
            }
        }
        if scopes.is_empty() {
            let hint =
                format!("Say where it applies with `--at`, or `tenet knowledge retire {id}`.");
            return Err(Error::new(Code::Usage, format!("the code of entry {id} is gone"), hint));
        }

        let is_cited = |pin: &Pin| !entry.scopes.contains(&pin.scope());
        let (mut symbols, mut kept) = (Vec::new(), Vec::new());
        for pin in entry.pins.iter().filter(|pin| self.at.is_empty() || is_cited(pin)) {
            let standing = comparison.pin(pin);
            match (standing.freshness, tree.symbol(&standing.now.unwrap_or_else(|| pin.scope()))) {
                (Freshness::Gone, _) => {}
                (Freshness::NotHere, _) => kept.push(pin.clone()),
                (_, Some(symbol)) => symbols.push(symbol),
                (_, None) => {
                    let message =
                        format!("{} cannot be read, so nothing in it can be pinned", pin.path);
                    return Err(Error::new(Code::BadFile, message, "`tenet index` says why."));
                }
            }
        }
        if !self.at.is_empty() {
            kept.retain(|pin| !scopes.contains(&pin.scope()));
            symbols.extend(scopes.iter().filter_map(|scope| tree.symbol(scope)));
        }
        Ok(Renewed { scopes, taken: Pins::take(context, tree, symbols), kept, expires })
    }
}

impl Renewed {
    fn pins(&self) -> Vec<Pin> {
        let mut pins = [&self.taken.pins[..], &self.kept].concat();
        pins.sort_by_key(Pin::scope);
        pins
    }
}

/// Propose that an entry still holds, of the code as it is now
///
/// The entry is pinned again, wherever its code has moved to. It lets go of what is gone.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  tenet knowledge reaffirm 8c1d --approve\n  \
    tenet knowledge reaffirm 8c1d --at src/queue.py::retry --expires never")]
pub struct Reaffirm {
    /// The entry's name, its id, or a unique start of that
    pub id: String,
    #[command(flatten)]
    pub renewal: Renewal,
}

impl Operation for Reaffirm {
    type Answer = Asked;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Asked, Error> {
        let (entry, renewed) = self.renewal.of(context, &self.id)?;
        let asking = &self.renewal.asking;
        asking.revise(context, &entry.id.to_string(), |transaction| {
            renewed.taken.file(&asking.writing, transaction)?;
            let (before, scopes) = (entry.scopes.clone(), renewed.scopes.clone());
            Ok(Alteration::Reaffirm {
                before,
                scopes,
                pins: renewed.pins(),
                expires: renewed.expires,
            })
        })
    }
}

/// Propose a new text for an entry, pinned to the code as it is now
///
/// The new entry supersedes the old one, and has its name, kind, scopes and checks.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet knowledge amend 8c1d \"Retry a send twice\" --approve")]
pub struct Amend {
    /// The entry's name, its id, or a unique start of that
    pub id: String,
    /// The new text, or `-` to read it from standard input
    #[arg(allow_hyphen_values = true)]
    pub text: String,
    /// Go back to a text that was declined or retired
    #[arg(long)]
    pub reopen: bool,
    #[command(flatten)]
    pub renewal: Renewal,
}

impl Operation for Amend {
    type Answer = Asked;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Asked, Error> {
        let text = text::ENTRY.read(context, &self.text)?;
        let (entry, renewed) = self.renewal.of(context, &self.id)?;
        let asking = &self.renewal.asking;
        asking.ask(context, |transaction, because, review| {
            renewed.taken.file(&asking.writing, transaction)?;
            let text = asking.writing.file(transaction, "the text", &text)?;
            let older = ids::superseded(transaction, &entry.id.to_string())?;
            if older == entry.id && text == entry.proposal.text {
                let hint = format!("`tenet knowledge reaffirm {}` keeps the text.", older.short());
                return Err(Error::new(Code::Usage, "that is the text that it has", hint));
            }
            let Proposal { kind, always, checks, provision, .. } = entry.proposal.clone();
            let proposal = Proposal {
                kind,
                always,
                checks,
                provision,
                because,
                also: renewed.scopes[1..].to_vec(),
                pins: renewed.pins(),
                expires: renewed.expires,
                supersedes: Some(older),
                reopen: self.reopen,
                ..Proposal::new(text, renewed.scopes[0].clone(), review)
            };
            Ok((proposal.entry(), Act::Proposal(proposal.into())))
        })
    }
}
