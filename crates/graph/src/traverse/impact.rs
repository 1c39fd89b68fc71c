use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::walk::{Reached, Walk, way};
use crate::{
    Confidence, Edge, EdgeKind, FileId, Graph, Index, Language, Options, Place, SymbolKind,
    SymbolRef, is_test_code, test_case,
};

/// Finding one file's importers reads the imports of all, so for more files one pass is quicker.
const MAX_SINGLE_FILES: usize = 16;

/// A symbol that changes, or a file whose top level does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Seed {
    pub place: Place,
    pub confidence: Confidence,
}

/// What a change can reach. Each list has the surest and nearest first.
#[derive(Default)]
pub struct Impact {
    /// Code outside the tests.
    pub affected: Vec<Reached>,
    /// What to run: a test case, or else the class or file that holds a helper. With each is the
    /// place in it that was reached.
    pub tests: Vec<(Place, Reached)>,
    /// From documents and settings to a seed or its file.
    pub mentions: Vec<Edge>,
    /// Calls that bear the name of something reached, and could not be resolved.
    pub unresolved: Vec<(Place, u32)>,
    /// Functions outside the tests that are surely reached, and that nothing is known to use.
    pub ends: Vec<SymbolRef>,
    /// How many symbols are at the greatest depth, so that their users were not looked for.
    pub at_depth_limit: usize,
    /// How many symbols came after [`super::MAX_FOLLOWED`].
    pub unfollowed: usize,
    reached: FxHashMap<Place, Reached>,
}

impl Impact {
    /// `broken` are places that use something which is gone. They count as one step from a seed.
    pub fn of(
        index: &Index,
        options: &Options,
        seeds: &[Seed],
        broken: &[Place],
        max_depth: usize,
    ) -> Self {
        let (graph, mut walk, mut impact) = (Graph::new(index), Walk::default(), Self::default());
        seeds.iter().for_each(|seed| walk.begin(seed.place, seed.confidence));
        broken.iter().for_each(|&place| walk.begin(place, Confidence::Possible));
        let sure = seeds.iter().filter(|seed| seed.confidence == Confidence::Sure);
        let changed: FxHashSet<_> = sure.map(|seed| seed.place).collect();
        let mut imports = importers(index, options, &graph, seeds);

        while let Some(here) = walk.next() {
            let Place { file, symbol } = here.place;
            if !index.language(file).is_code() {
                continue;
            }
            let (path, facts) = (index.path(file), graph.facts(file));
            let (is_test, case) =
                (is_test_code(path, facts, symbol), test_case(path, facts, symbol));
            if let Some(case) = case {
                impact.tests.push((Place { file, symbol: Some(case) }, here));
                continue;
            }
            if !is_test && !changed.contains(&here.place) {
                impact.affected.push(here);
            }
            let users = match here.place.symbol() {
                None => Some(imports.remove(&file).filter(|_| here.depth == 0).unwrap_or_default()),
                Some(_) if here.depth >= max_depth => {
                    impact.at_depth_limit += 1;
                    None
                }
                Some(symbol) => walk.users(&graph, symbol),
            };
            let Some(mut users) = users else { continue };
            users.retain(|edge| is_use(index, &here, edge));
            let is_used = |edge: &Edge| edge.kind != EdgeKind::Import && edge.from != here.place;
            if !users.iter().any(is_used) {
                users.extend(impact.dead_end(&graph, here, is_test));
            }
            // A top level that imports a name and calls it is shown by the call.
            let calls =
                users.iter().filter(|edge| is_used(edge) && edge.confidence == Confidence::Sure);
            let calling: FxHashSet<_> = calls.map(|edge| edge.from).collect();
            users.retain(|edge| edge.kind != EdgeKind::Import || !calling.contains(&edge.from));
            for edge in users {
                walk.offer(&here, edge, edge.confidence == Confidence::Possible);
            }
        }
        impact.mentions = mentions(index, &graph, seeds);
        impact.unresolved = walk.unresolved.into_iter().collect();
        (impact.unfollowed, impact.reached) = (walk.unfollowed, walk.reached);
        impact.drop_repeats();
        impact
    }

    /// The edges from a place that was reached to a seed.
    pub fn way(&self, from: Place) -> impl Iterator<Item = Edge> {
        way(&self.reached, from)
    }

    /// Something runs a place that has no user. For a nested function that may be its outer one,
    /// which is the edge given. For a fixture or a `setUp` it is the test runner.
    fn dead_end(&mut self, graph: &Graph, here: Reached, is_test: bool) -> Option<Edge> {
        let (file, facts) = (here.place.file, graph.facts(here.place.file));
        let outer =
            || std::iter::successors(here.place.symbol, |&id| facts.symbol(id).parent).skip(1);
        let runs = |id| matches!(facts.symbol(id).kind, SymbolKind::Function | SymbolKind::Method);
        if let Some(function) = outer().find(|&id| runs(id)) {
            return Some(Edge {
                from: Place { file, symbol: Some(function) },
                line: facts.symbol(here.place.symbol?).line,
                to: here.place,
                kind: EdgeKind::Reference,
                confidence: Confidence::Possible,
                site: None,
            });
        }
        if is_test {
            let holder = Place { file, symbol: outer().last() };
            self.tests.push((holder, Reached { doubts: here.doubts + 1, ..here }));
        } else if here.doubts == 0 {
            self.ends.extend(here.place.symbol().filter(|it| runs(it.symbol)));
        }
        None
    }

    /// An import, or a changed top level, says nothing more about a file in which a use was found.
    fn drop_repeats(&mut self) {
        let is_import = |it: &Reached| match it.edge {
            Some(edge) => edge.kind == EdgeKind::Import,
            None => it.place.symbol.is_none() && it.depth == 0,
        };
        let all = self.affected.iter().chain(self.tests.iter().map(|(_, it)| it));
        let using: FxHashSet<_> = all.filter(|it| !is_import(it)).map(|it| it.place.file).collect();
        let is_news = |it: &Reached| !is_import(it) || !using.contains(&it.place.file);
        self.affected.retain(is_news);
        self.tests.sort_by_key(|(_, reached)| *reached);
        let mut seen = FxHashSet::default();
        self.tests.retain(|(test, reached)| is_news(reached) && seen.insert(*test));
    }
}

/// Only what names a seed, or stands in for one, may have to change with it. Further out, a change
/// spreads by being run.
fn is_use(index: &Index, used: &Reached, edge: &Edge) -> bool {
    index.language(edge.from.file).is_code()
        && match edge.kind {
            EdgeKind::Call | EdgeKind::Reference | EdgeKind::Extends | EdgeKind::Implements => true,
            EdgeKind::Import | EdgeKind::Overrides => used.depth == 0,
            EdgeKind::Tests => false,
        }
}

/// The imports of each file whose top level is a seed.
fn importers(
    index: &Index,
    options: &Options,
    graph: &Graph,
    seeds: &[Seed],
) -> FxHashMap<FileId, Vec<Edge>> {
    let whole = seeds.iter().filter(|seed| seed.place.symbol.is_none()).map(|seed| seed.place.file);
    let whole: BTreeSet<_> = whole.filter(|&file| index.language(file).is_code()).collect();
    if whole.len() <= MAX_SINGLE_FILES {
        return whole.into_iter().map(|file| (file, graph.to_file(file).edges)).collect();
    }
    let found = Graph::map_files(index, options, |_, _, mut found| {
        found.edges.retain(|edge| edge.to.symbol.is_none() && whole.contains(&edge.to.file));
        found.edges.shrink_to_fit();
        found.edges
    });
    let mut imports = FxHashMap::<_, Vec<_>>::default();
    found
        .into_iter()
        .flatten()
        .for_each(|edge| imports.entry(edge.to.file).or_default().push(edge));
    imports
}

fn mentions(index: &Index, graph: &Graph, seeds: &[Seed]) -> Vec<Edge> {
    let places = seeds.iter().map(|seed| seed.place);
    let named: FxHashSet<_> = places.flat_map(|it| [it, Place { symbol: None, ..it }]).collect();
    let is_document =
        |&file: &FileId| index.language(file) != Language::Text && !index.language(file).is_code();
    let edges = index.files().filter(is_document).flat_map(|file| graph.from_file(file).edges);
    let mut edges: Vec<_> =
        edges.filter(|edge| named.contains(&edge.to) && edge.from.file != edge.to.file).collect();
    edges.sort_by_key(|edge| (edge.confidence, edge.to.symbol.is_none(), edge.from, edge.line));
    let mut seen = FxHashSet::default();
    edges.retain(|edge| seen.insert(edge.from));
    edges
}
