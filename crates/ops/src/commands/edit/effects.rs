//! What an edit would do, found on an index that has it laid over the work tree.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;
use tenet_analysis::arguments::{Calls, Fit};
use tenet_analysis::is_exported;
use tenet_graph::{
    Confidence, Dangling, Diff, Edge, EdgeKind, Graph, Index, Language, Overlay, SymbolRef,
};

use super::files::Change;
use crate::aids::or_gap;
use crate::checking::Finding;
use crate::commands::check::Check;
use crate::commands::impact::stale;
use crate::output::counted;
use crate::views::EntryView;
use crate::{Context, Error, Spot};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Effects {
    pub syntax_errors: Vec<SyntaxError>,
    /// The sure ones first.
    pub broken: Vec<BrokenUse>,
    /// What the ratified checks would find on its lines.
    pub findings: Vec<Finding>,
    pub stale: Vec<EntryView>,
    pub gaps: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct SyntaxError {
    pub path: String,
    pub message: String,
    /// False if the file had one before.
    pub is_new: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct BrokenUse {
    #[serde(flatten)]
    pub spot: Spot,
    pub message: String,
    pub confidence: Confidence,
}

/// By path and qualified name.
type Signatures = BTreeMap<(String, String), String>;

impl Effects {
    pub(super) fn of(context: &Context, changes: &[Change]) -> Result<Self, Error> {
        let diff = Diff::of_contents(changes.iter().map(|it| {
            (&*it.path, [&it.old, &it.new].map(|side| side.as_ref().map(|it| &it.bytes[..])))
        }));
        let (signatures, were_broken, exported) = context.with_index(|index| {
            let all = diff.changed_symbols(index).map(|it| {
                (key(index, it), index.symbol(it).signature_in(index.kept_source(it.file)))
            });
            let is_broken = |it: &&Change| {
                index.file(&it.path).is_some_and(|file| index.facts(file).problem.is_some())
            };
            Ok((
                Signatures::from_iter(all),
                BTreeSet::from_iter(changes.iter().filter(is_broken).map(|it| &*it.path)),
                exported(index, &diff),
            ))
        })?;
        let overlay = Overlay::from_iter(
            changes.iter().map(|it| (it.path.clone(), it.new.as_ref().map(|it| it.bytes.clone()))),
        );
        context.index_with(&overlay, |index, options| {
            let problem = |it: &Change| {
                let message = index.facts(index.file(&it.path)?).problem?.to_string();
                Some(SyntaxError { path: it.path.clone(), message, is_new: !were_broken.contains(&*it.path) })
            };
            let mut gaps = vec!["Callers are held against names and counts of arguments, and not against types. No test was run.".to_owned()];
            let checked = or_gap(Check::in_edit(context, index, options, &diff), "The checks", &mut gaps).unwrap_or_default();
            let seeds = Vec::from_iter(diff.files.iter().flat_map(|it| it.seeds(index)));
            let stale = or_gap(stale::entries(context, index, Some(&diff), &seeds), "The record", &mut gaps).unwrap_or_default();
            let (broken, unresolved) = broken(index, &diff, &signatures, &exported);
            gaps.extend((unresolved > 0).then(|| format!("{} of a changed name could not be resolved.", counted(unresolved, "call"))));
            gaps.extend(checked.gaps);
            Ok(Self { syntax_errors: changes.iter().filter_map(problem).collect(), broken, findings: checked.findings, stale, gaps })
        })
    }
}

fn key(index: &Index, symbol: SymbolRef) -> (String, String) {
    (index.path(symbol.file).to_owned(), index.name(symbol).to_owned())
}

/// The uses from other files of the changed symbols that a JavaScript or TypeScript module exports.
fn exported(index: &Index, diff: &Diff) -> Vec<((String, String), Spot)> {
    let graph = Graph::new(index);
    let uses = diff.changed_symbols(index).filter(|it| is_exported(index, *it)).flat_map(|own| {
        let is_outside = move |it: &Edge| {
            it.from.file != own.file && it.confidence == Confidence::Sure && it.site.is_some()
        };
        let edges = graph.reaching(own).edges.into_iter().filter(is_outside);
        edges.map(move |it| (key(index, own), Spot::new(index, it.from, it.line)))
    });
    uses.collect()
}

/// With how many calls might be among them, and could not be resolved.
fn broken(
    index: &Index,
    diff: &Diff,
    before: &Signatures,
    exported: &[((String, String), Spot)],
) -> (Vec<BrokenUse>, usize) {
    let gone = Dangling::find(index, diff.files.iter().flat_map(|file| &file.removed))
        .into_iter()
        .map(|it| BrokenUse {
            spot: Spot::new(index, it.place, it.line),
            message: format!(
                "uses {}, which is gone from there",
                it.removed.symbol.as_ref().unwrap_or(&it.removed.path)
            ),
            confidence: Confidence::Sure,
        });
    let (mut broken, graph, mut calls, mut unresolved) =
        (Vec::from_iter(gone), Graph::new(index), Calls::new(index), 0);
    for ((path, name), spot) in exported {
        let own = index.file(path).and_then(|file| index.symbol_in(file, name));
        let is_edited = diff.files.iter().any(|it| it.path == spot.path);
        if own.is_some_and(|it| !is_exported(index, it)) {
            let confidence = if is_edited { Confidence::Possible } else { Confidence::Sure };
            broken.push(BrokenUse {
                spot: spot.clone(),
                message: format!("uses {name}, which is no longer exported"),
                confidence,
            });
        }
    }
    let is_function = |it: &SymbolRef| index.symbol(*it).kind.is_function();
    for own in diff.changed_symbols(index).filter(is_function) {
        let is_resigned = before
            .get(&key(index, own))
            .is_some_and(|it| *it != index.symbol(own).signature_in(index.kept_source(own.file)));
        let callers = if is_resigned { graph.reaching(own) } else { Default::default() };
        unresolved += callers.unresolved.len();
        let made = graph
            .from_passage(own.into())
            .into_iter()
            .filter(|it| it.confidence == Confidence::Sure);
        for call in callers.edges.into_iter().chain(made).filter(|it| it.kind == EdgeKind::Call) {
            let Some(callee) = call.to.symbol().filter(is_function) else { continue };
            let (name, is_untyped) = (
                index.name(callee),
                matches!(index.language(callee.file), Language::Python | Language::JavaScript),
            );
            let (message, confidence) = match calls.fit(&call, callee) {
                Fit::Lacks(parameter) => (
                    format!("calls {name} with nothing for parameter {parameter}"),
                    call.confidence,
                ),
                Fit::TooMany => (format!("calls {name} with too many arguments"), call.confidence),
                Fit::Unknown(argument) => (
                    format!("calls {name} with `{argument}`, which it does not take"),
                    call.confidence,
                ),
                Fit::Fits if is_untyped => continue,
                _ if callee == own && is_resigned => {
                    (format!("calls {name}, whose signature changes"), Confidence::Possible)
                }
                _ => continue,
            };
            broken.push(BrokenUse {
                spot: Spot::new(index, call.from, call.line),
                message,
                confidence,
            });
        }
    }
    broken.sort_by_cached_key(|it| {
        (it.confidence, it.spot.path.clone(), it.spot.line, it.message.clone())
    });
    broken.dedup_by(|a, b| (&a.spot, &a.message) == (&b.spot, &b.message));
    (broken, unresolved)
}
