use rustc_hash::FxHashSet;
use tenet_syntax::{Facts, Site, SymbolId};

use super::{Confidence, Edge, EdgeKind, Edges, Graph, Place};
use crate::observed::add_missing;
use crate::test_paths::{is_test_code, test_case};
use crate::{FileId, SymbolRef};

impl Graph<'_> {
    /// The edges of every kind that leave a file.
    pub fn from_file(&self, file: FileId) -> Edges {
        self.leaving(file, |_, _| true)
    }

    /// The edges of every kind that leave a symbol's source, and so the symbols inside it too.
    pub fn from_symbol(&self, symbol: SymbolRef) -> Edges {
        self.leaving(symbol.file, |facts, within| {
            std::iter::successors(within, |&inner| facts.symbol(inner).parent)
                .any(|id| id == symbol.symbol)
        })
    }

    /// The edges of the sites in a place's own text, which leaves out the symbols inside it.
    pub fn from_passage(&self, place: Place) -> Vec<Edge> {
        self.sites(place.file, |site| site.within == place.symbol).edges
    }

    fn leaving(&self, file: FileId, is_wanted: impl Fn(&Facts, Option<SymbolId>) -> bool) -> Edges {
        let facts = self.facts(file);
        let mut found = self.sites(file, |site| is_wanted(facts, site.within));
        let unstated = self.between_definitions(file).chain(self.unseen_uses(file));
        found.edges.extend(unstated.filter(|edge| is_wanted(facts, edge.from.symbol)));
        let observed = self.index.observed_from(file).iter().filter_map(|it| it.edge(self.index));
        add_missing(&mut found.edges, observed.filter(|edge| is_wanted(facts, edge.from.symbol)));
        found
    }

    /// The edges of a file's sites.
    pub(super) fn sites(&self, file: FileId, is_wanted: impl Fn(&Site) -> bool) -> Edges {
        let (facts, mut found) = (self.facts(file), Edges::default());
        for (place, target) in self.targets(file, is_wanted) {
            let Site { within, line, kind, .. } = facts.sites[place as usize];
            let (from, kind) = (Place { file, symbol: within }, kind.into());
            let Some((to, confidence)) = target else {
                found.unresolved.push((from, line));
                continue;
            };
            let edge = Edge { from, line, to, kind, confidence, site: Some(place) };
            // An import is a site in each space, and a class answers in both.
            let is_repeat = |last: &Edge| Edge { site: edge.site, ..*last } == edge;
            if kind != EdgeKind::Import || !found.edges.last().is_some_and(is_repeat) {
                found.edges.push(edge);
            }
        }
        let mut seen = FxHashSet::default();
        let calls = found
            .edges
            .iter()
            .filter(|edge| edge.kind == EdgeKind::Call && edge.confidence == Confidence::Sure);
        let tests = calls.filter_map(|edge| {
            let case = test_case(self.index.path(file), facts, edge.from.symbol)?;
            let is_subject = !is_test_code(
                self.index.path(edge.to.file),
                self.facts(edge.to.file),
                edge.to.symbol,
            );
            let from = Place { file, symbol: Some(case) };
            (is_subject && seen.insert((case, edge.to))).then_some(Edge {
                from,
                kind: EdgeKind::Tests,
                ..*edge
            })
        });
        let tests: Vec<_> = tests.collect();
        found.edges.extend(tests);
        found
    }

    /// The edges that no site states: overrides, and Go's interfaces that a type satisfies.
    pub(super) fn between_definitions(&self, file: FileId) -> impl Iterator<Item = Edge> {
        self.resolver.relations(file).into_iter().map(move |(from, kind, to)| Edge {
            from: Place { file, symbol: Some(from) },
            line: self.facts(file).symbol(from).line,
            to: to.into(),
            kind,
            confidence: Confidence::Sure,
            site: None,
        })
    }
}
