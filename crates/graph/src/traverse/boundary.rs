//! The uses that cross from one part of the code into another that it must keep out of.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use rustc_hash::FxHashMap;

use crate::{
    Confidence, Edge, EdgeKind, FileId, Graph, Index, Options, Place, SymbolKind, SymbolRef,
};

/// The sure uses in some files, read once for any number of boundaries.
pub struct Uses {
    edges: Vec<Edge>,
    /// Those that are only possible.
    doubtful: Vec<Edge>,
    /// What is run with a place though no site says so: an inner function, or a constructor.
    parts: Vec<(Place, Place)>,
}

pub struct Boundary<'a> {
    pub is_inside: &'a dyn Fn(Place) -> bool,
    pub is_forbidden: &'a dyn Fn(Place) -> bool,
    /// Whether a way through other code counts too.
    pub is_transitive: bool,
}

#[derive(Default)]
pub struct Crossings {
    /// For each line inside that leads to what is forbidden, the shortest way there.
    pub ways: Vec<Vec<Edge>>,
    /// For each further line that may lead straight there, its use.
    pub doubtful: Vec<Edge>,
}

impl Uses {
    pub fn of(index: &Index, options: &Options, is_wanted: impl Fn(FileId) -> bool) -> Self {
        let is_code = |file| index.language(file).is_code();
        let files = index.files().filter(|&file| is_code(file) && is_wanted(file)).collect();
        let each = Graph::map_some(index, options, files, |graph, file, mut found| {
            found.edges.retain(|edge| edge.site.is_some() && edge.kind != EdgeKind::Tests);
            (found.edges, parts(graph, file))
        });
        let (edges, parts): (Vec<_>, Vec<_>) = each.into_iter().unzip();
        let (edges, doubtful) =
            edges.into_iter().flatten().partition(|edge| edge.confidence == Confidence::Sure);
        Self { edges, doubtful, parts: parts.concat() }
    }

    pub fn crossing(&self, boundary: &Boundary) -> Crossings {
        let Boundary { is_inside, is_forbidden, is_transitive } = boundary;
        // Where one part holds the other, the inner one may use itself.
        let crosses = |edge: &&Edge| {
            is_inside(edge.from)
                && is_forbidden(edge.to)
                && !(is_forbidden(edge.from) && is_inside(edge.to))
        };
        let mut ways: Vec<_> = self.edges.iter().filter(crosses).map(|it| vec![*it]).collect();
        if *is_transitive {
            let onward = self.onward(boundary);
            let leaving = self.edges.iter().filter(|it| onward.contains_key(&it.to));
            ways.extend(leaving.filter(|edge| is_inside(edge.from)).map(|first| {
                let steps = std::iter::successors(onward.get(&first.to), |it| onward.get(&it.0));
                [*first].into_iter().chain(steps.filter_map(|(_, edge)| *edge)).collect()
            }));
        }
        let line = |edge: &Edge| (edge.from.file, edge.line);
        ways.sort_by_key(|way| (line(&way[0]), way.len()));
        ways.dedup_by_key(|way| line(&way[0]));
        let mut doubtful: BTreeMap<_, _> =
            self.doubtful.iter().filter(crosses).map(|it| (line(it), *it)).collect();
        ways.iter().for_each(|way| _ = doubtful.remove(&line(&way[0])));
        Crossings { ways, doubtful: doubtful.into_values().collect() }
    }

    /// For each place between the two parts that leads to the forbidden one, its next step.
    fn onward(&self, boundary: &Boundary) -> FxHashMap<Place, (Place, Option<Edge>)> {
        let edges = self.edges.iter().map(|edge| (edge.from, edge.to, Some(*edge)));
        let steps = edges.chain(self.parts.iter().map(|&(whole, part)| (whole, part, None)));
        let mut users = FxHashMap::<_, Vec<_>>::default();
        for (from, to, edge) in steps {
            if !(boundary.is_inside)(from) && !(boundary.is_forbidden)(from) {
                users.entry(to).or_default().push((from, edge));
            }
        }
        let goals = users.keys().copied().filter(|&place| (boundary.is_forbidden)(place));
        let mut pending = VecDeque::from_iter(BTreeSet::from_iter(goals));
        let mut onward = FxHashMap::default();
        while let Some(place) = pending.pop_front() {
            for (user, edge) in users.remove(&place).unwrap_or_default() {
                onward.entry(user).or_insert_with(|| {
                    pending.push_back(user);
                    (place, edge)
                });
            }
        }
        onward
    }
}

fn parts(graph: &Graph, file: FileId) -> Vec<(Place, Place)> {
    let facts = graph.facts(file);
    let part = |symbol| {
        let (inner, outer) = (SymbolRef { file, symbol }, facts.symbol(symbol).parent?);
        let is_body = matches!(facts.symbol(outer).kind, SymbolKind::Function | SymbolKind::Method);
        let whole = is_body.then_some(SymbolRef { file, symbol: outer });
        Some((whole.or_else(|| graph.constructed_by(inner))?.into(), inner.into()))
    };
    facts.symbol_ids().filter_map(part).collect()
}
