//! Holding the code against the checks of some entries.

mod boundaries;
mod finding;
mod patterns;

use tenet_graph::Options;
use tenet_replica::View;
use tenet_state::{Check, Entry, EntryId, Scope};

pub use self::finding::{Finding, FindingKind, Step, Trial};
pub(crate) use self::finding::{excerpt, squeezed};
pub(crate) use self::patterns::compile;
use crate::bounds::Bounds;
use crate::freshness::{Comparison, Freshness, Standing, Tree};
use crate::record::Texts;
use crate::{Code, Context, Error};

/// One check, where its entry applies in this work tree.
pub(crate) struct Rule {
    pub(crate) entry: EntryId,
    text: String,
    pub(crate) kind: FindingKind,
    /// The pattern or the target, as it was ratified.
    pub(crate) what: String,
    pub(crate) inside: Bounds,
    /// Absent for a pattern.
    pub(crate) target: Option<Bounds>,
}

#[derive(Default)]
pub(crate) struct Outcome {
    pub(crate) checks: usize,
    /// In order of place.
    pub(crate) findings: Vec<Finding>,
    pub(crate) gaps: Vec<String>,
}

/// Only files that `is_wanted` takes can have a finding, or a step of its witness.
pub(crate) fn run(
    tree: &Tree,
    view: &View,
    entries: &[Entry],
    options: &Options,
    is_wanted: &(dyn Fn(tenet_graph::FileId) -> bool + Sync),
) -> Result<Outcome, Error> {
    let mut outcome = Outcome::default();
    let rules = rules(tree, view, entries, &mut outcome.gaps)?;
    outcome.checks = rules.len();
    let (graph, patterns): (Vec<_>, Vec<_>) = rules.iter().partition(|it| it.target.is_some());
    patterns::find(tree.index, &patterns, is_wanted, &mut outcome);
    boundaries::find(tree.index, options, &graph, is_wanted, &mut outcome);
    outcome.findings.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
    Ok(outcome)
}

/// What an entry's checks would find today. Absent if it has none.
pub(crate) fn try_out(context: &Context, view: &View, entry: &Entry) -> Option<Trial> {
    entry.proposal.checks.first()?;
    let outcome = context.read_index(false, |index, options| {
        let entries = std::slice::from_ref(entry);
        Tree::open(context, index, None, |tree| run(tree, view, entries, options, &|_| true))
    });
    let failed = |error| Outcome {
        gaps: vec![format!("It could not be run: {error}.")],
        ..Outcome::default()
    };
    Some(Trial::of(outcome.unwrap_or_else(failed)))
}

pub(crate) fn rules(
    tree: &Tree,
    view: &View,
    entries: &[Entry],
    gaps: &mut Vec<String>,
) -> Result<Vec<Rule>, Error> {
    let texts = entries.iter().flat_map(|Entry { proposal, .. }| {
        proposal.checks.iter().filter_map(Check::pattern).chain([proposal.text])
    });
    let (texts, comparison) = (Texts::read(view, texts)?, Comparison::of(tree, view, entries)?);
    let mut rules = Vec::new();
    for entry in entries {
        let id = entry.id.short();
        for scope in &entry.scopes {
            let Standing { freshness, now } = comparison.scope(scope, &entry.pins);
            if freshness == Freshness::Gone {
                gaps.push(gone(tree, format!("Entry {id} checks {scope}, which is gone"))?);
            }
            gaps.extend(now.map(|now| {
                format!("Entry {id} has followed {scope} to {now}. Reaffirm it to keep it there.")
            }));
        }
        for check in &entry.proposal.checks {
            let (kind, what, target) = match check {
                Check::Forbid { pattern } => match texts.get(*pattern) {
                    Some(text) => (FindingKind::Forbid, text, None),
                    None if texts.is_redacted(*pattern) => {
                        gaps.push(format!("A pattern of entry {id} is redacted, and was not run."));
                        continue;
                    }
                    None => {
                        let message = format!("this clone lacks a pattern of entry {id}");
                        return Err(Error::new(Code::MissingReceipt, message, "Run `tenet sync`."));
                    }
                },
                Check::ForbidImport { target } => {
                    (FindingKind::ForbidImport, target.to_string(), Some(target))
                }
                Check::ForbidReach { target } => {
                    (FindingKind::ForbidReach, target.to_string(), Some(target))
                }
            };
            let now = target.map(|target| where_now(tree, target));
            if now == Some(None) {
                gaps.push(gone(tree, format!("Entry {id} keeps code from {what}, which is gone"))?);
            }
            let target = now.map(|now| Bounds::of(tree.index, Vec::from_iter(now)));
            rules.push(Rule {
                entry: entry.id,
                text: texts.get_or_say_so(entry.proposal.text),
                kind,
                what,
                inside: Bounds::of(tree.index, comparison.scopes_now(entry)),
                target,
            });
        }
    }
    Ok(rules)
}

/// In a shallow clone it may only have moved, and a pass would be a guess.
fn gone(tree: &Tree, gap: String) -> Result<String, Error> {
    if !tree.follower.is_shallow() {
        return Ok(gap + ".");
    }
    let hint = "Run `git fetch --unshallow`, or reaffirm or retire the entry in a full clone.";
    Err(Error::new(Code::Git, format!("{gap} as far as this shallow clone can tell"), hint))
}

/// A target is not pinned, so a symbol is followed only as far as its file is.
fn where_now(tree: &Tree, target: &Scope) -> Option<Scope> {
    match target {
        Scope::Symbol { path, name } => {
            let moved = || tree.follower.file(path).map(str::to_owned);
            let path = tree.index.file(path).map(|_| path.clone()).or_else(moved)?;
            Some(Scope::Symbol { path, name: name.clone() }).filter(|it| tree.symbol(it).is_some())
        }
        _ if tree.has(target) => Some(target.clone()),
        _ => tree.moved(target),
    }
}

impl Rule {
    fn finding(&self, spot: crate::Spot, code: &str) -> Finding {
        Finding {
            entry: Some(self.entry),
            what: self.what.clone(),
            message: self.text.clone(),
            ..Finding::new(self.kind, spot, code)
        }
    }
}
