//! The neighbours of a brief's best symbols, and the tests that reach them.

use std::collections::BTreeSet;

use tenet_graph::{
    Confidence, Edge, EdgeKind, Graph, Index, Place, SymbolKind, SymbolRef, is_test_code, test_case,
};
use tenet_search::{Found, Hit, Query};

use super::answer::{Neighbour, Relation, Test};
use crate::Spot;
use crate::text::headline;

/// How many of the best symbols have theirs looked for.
const SUBJECTS: usize = 3;
/// Of the files that use a name, only those that rank best for the task are resolved.
const FILES_PER_SYMBOL: usize = 8;
const NEIGHBOURS_PER_SIDE: usize = 3;
const TESTS_PER_SYMBOL: usize = 3;
const SIGNATURE_CHARS: usize = 120;

pub(super) type Related = (Vec<Neighbour>, Vec<Test>);

struct Finder<'a> {
    index: &'a Index,
    graph: Graph<'a>,
    found: &'a Found<'a>,
}

pub(super) fn of(index: &Index, found: &Found, hits: &[Hit]) -> Related {
    let shown: Vec<_> = hits.iter().map(|hit| hit.place).collect();
    let finder = Finder { index, graph: Graph::new(index), found };
    let (mut neighbours, mut tests, mut seen) =
        (Vec::new(), Vec::new(), BTreeSet::from_iter(shown.iter().copied()));
    let subjects = shown
        .iter()
        .filter(|place| index.language(place.file).is_code() && !finder.is_test(**place));
    for subject in subjects.filter_map(|place| place.symbol()).take(SUBJECTS) {
        let (of, callers) = (index.name(subject).to_owned(), finder.users(subject, false));
        let callees = finder.graph.from_passage(subject.into()).into_iter();
        let callees =
            callees.filter(|edge| matches!(edge.kind, EdgeKind::Call | EdgeKind::Extends));
        let callees = finder.best(callees.collect(), |edge| edge.to);
        for (edges, is_incoming) in [(&callers, true), (&callees, false)] {
            let ends = edges.iter().filter(|edge| edge.confidence == Confidence::Sure).filter_map(
                |edge| {
                    let relation = match (is_incoming, edge.kind) {
                        (true, EdgeKind::Call) => Relation::Calls,
                        (true, _) => Relation::Uses,
                        (false, EdgeKind::Call) => Relation::CalledBy,
                        (false, _) => Relation::BaseOf,
                    };
                    Some((if is_incoming { edge.from } else { edge.to }.symbol()?, relation))
                },
            );
            let new = ends.filter(|(end, _)| seen.insert((*end).into())).take(NEIGHBOURS_PER_SIDE);
            neighbours.extend(new.map(|(end, relation)| {
                let signature = index.symbol(end).signature_in(index.kept_source(end.file));
                let signature = headline(&signature, SIGNATURE_CHARS);
                Neighbour { spot: Spot::of(index, end.into()), signature, relation, of: of.clone() }
            }));
        }
        // Private code is tested through its callers.
        let through = callers.iter().filter_map(|edge| Some((edge.from.symbol()?, Some(edge))));
        let ways = std::iter::once((subject, None)).chain(through.take(2));
        let cases = ways
            .flat_map(|(called, step)| finder.cases(called).into_iter().map(move |it| (it, step)));
        let new = cases.filter(|((case, _), _)| seen.insert(*case)).take(TESTS_PER_SYMBOL);
        tests.extend(new.map(|((case, confidence), step)| Test {
            spot: Spot::of(index, case),
            reaches: of.clone(),
            through: step.and_then(|edge| edge.from.symbol()).map(|it| index.name(it).to_owned()),
            confidence: step.map_or(confidence, |edge| edge.confidence.max(confidence)),
        }));
    }
    (neighbours, tests)
}

/// Moves up behind the best hit those that the title names and that call it or are called by it.
/// The task is then about where the two meet, however weak the other's file is.
pub(super) fn join_named(index: &Index, query: &Query, hits: &mut [Hit]) {
    let Some((best, rest)) = hits.split_first_mut() else { return };
    let graph = Graph::new(index);
    let calls = |from, to| {
        let is_sure_call =
            |it: &Edge| it.kind == EdgeKind::Call && it.confidence == Confidence::Sure;
        graph.from_passage(from).iter().any(|edge| edge.to == to && is_sure_call(edge))
    };
    let mut joined = 0;
    for at in 0..rest.len() {
        let place = rest[at].place;
        let name = place.symbol().and_then(|symbol| index.name(symbol).rsplit('.').next());
        if name.is_some_and(|name| query.title_names(name))
            && (calls(place, best.place) || calls(best.place, place))
        {
            rest[at].is_close = true;
            rest[joined..=at].rotate_right(1);
            joined += 1;
        }
    }
}

impl Finder<'_> {
    fn is_test(&self, place: Place) -> bool {
        is_test_code(self.index.path(place.file), self.graph.facts(place.file), place.symbol)
    }

    /// The uses of a symbol from tests, or else from other code, those that suit the task first.
    fn users(&self, symbol: SymbolRef, from_tests: bool) -> Vec<Edge> {
        let symbol = self.graph.constructed_by(symbol).unwrap_or(symbol);
        let mut files = self.graph.files_naming(symbol);
        // A file can hold its own tests.
        files.retain(|&file| {
            self.index.language(file).is_code()
                && (self.index.is_test(file) == from_tests || file == symbol.file)
        });
        let score = |file| if file == symbol.file { f32::MAX } else { self.found.file_score(file) };
        files.sort_by(|&a, &b| score(b).total_cmp(&score(a)));
        let edges = files
            .into_iter()
            .take(FILES_PER_SYMBOL)
            .flat_map(|file| self.graph.to_symbol_from(symbol, file));
        let is_value = self.index.symbol(symbol).kind != SymbolKind::Method;
        let edges = edges.filter(|edge| match edge.kind {
            EdgeKind::Import | EdgeKind::Tests => false,
            kind => {
                (kind == EdgeKind::Call || is_value || !from_tests)
                    && self.is_test(edge.from) == from_tests
            }
        });
        self.best(edges.collect(), |edge| edge.from)
    }

    fn cases(&self, symbol: SymbolRef) -> Vec<(Place, Confidence)> {
        let cases =
            self.users(symbol, true).into_iter().filter_map(|Edge { from, confidence, .. }| {
                let case = test_case(
                    self.index.path(from.file),
                    self.graph.facts(from.file),
                    from.symbol,
                )?;
                Some((Place { symbol: Some(case), ..from }, confidence))
            });
        cases.collect()
    }

    /// One edge for each end, the sure ones first, and then by how well the end suits the task.
    fn best(&self, mut edges: Vec<Edge>, end: impl Fn(&Edge) -> Place) -> Vec<Edge> {
        edges.sort_by_key(|edge| (end(edge), edge.confidence, edge.kind));
        edges.dedup_by_key(|edge| end(edge));
        let score = |edge: &Edge| self.found.passage_score(end(edge));
        edges.sort_by(|a, b| a.confidence.cmp(&b.confidence).then(score(b).total_cmp(&score(a))));
        edges
    }
}
