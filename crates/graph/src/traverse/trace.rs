use std::collections::BTreeSet;

use super::walk::{Walk, way};
use crate::{Confidence, Edge, EdgeKind, Graph, Index, Place, SymbolKind, SymbolRef};

/// How one place comes to run another.
pub struct Trace {
    /// From the start to the goal. Absent when no way is known.
    pub hops: Option<Vec<Hop>>,
    /// With no way, the calls that could not be resolved and bear the name of something that leads
    /// to the goal.
    pub unresolved: Vec<(Place, u32)>,
    /// With no way, how many places lead to the goal.
    pub searched: usize,
    /// With no way, how many symbols came after [`super::MAX_FOLLOWED`].
    pub unfollowed: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hop {
    /// One of kind `Overrides` leads from a method to another that can be run in its place.
    pub edge: Edge,
    /// What the call names, if that is not what it runs: a base's method, or a constructor's class.
    pub through: Option<SymbolRef>,
}

impl Hop {
    /// A function that is passed on may never be called.
    pub fn confidence(&self) -> Confidence {
        if self.edge.kind == EdgeKind::Call { self.edge.confidence } else { Confidence::Possible }
    }
}

impl Trace {
    /// The way with the fewest doubts, and then the shortest, from any start to any goal.
    pub fn of(index: &Index, is_start: impl Fn(Place) -> bool, goals: &[Place]) -> Self {
        let (graph, mut walk) = (Graph::new(index), Walk::default());
        goals.iter().for_each(|&goal| walk.begin(goal, Confidence::Sure));
        while let Some(here) = walk.next() {
            if here.depth > 0 && is_start(here.place) {
                return Self::found(&graph, way(&walk.reached, here.place));
            }
            let Some(symbol) = here.place.symbol() else { continue };
            let kind = graph.facts(symbol.file).symbol(symbol.symbol).kind;
            let mut users = walk.users(&graph, symbol).unwrap_or_default();
            // To name a type runs none of its code, but it does arrive at that type.
            let is_passed = here.depth == 0
                || kind.is_variable()
                || matches!(kind, SymbolKind::Function | SymbolKind::Method);
            users.retain(|edge| {
                index.language(edge.from.file).is_code()
                    && (edge.kind == EdgeKind::Call
                        || (edge.kind == EdgeKind::Reference && is_passed))
            });
            if kind == SymbolKind::Method {
                users.extend(bases(&graph, symbol).filter(|edge| is_start(edge.from)));
            }
            // A start that is also a goal is reached by a cycle, which the walk would not enter.
            let is_cycle = |edge: &&Edge| goals.contains(&edge.from) && is_start(edge.from);
            if let Some(&edge) = users.iter().filter(|edge| is_start(edge.from)).find(is_cycle) {
                return Self::found(
                    &graph,
                    [edge].into_iter().chain(way(&walk.reached, here.place)),
                );
            }
            for edge in users {
                let confidence = Hop { edge, through: None }.confidence();
                walk.offer(&here, edge, confidence == Confidence::Possible);
            }
        }
        let goals: BTreeSet<_> = goals.iter().collect();
        Self {
            hops: None,
            searched: walk.reached.len() - goals.len(),
            unresolved: walk.unresolved.into_iter().collect(),
            unfollowed: walk.unfollowed,
        }
    }

    fn found(graph: &Graph, edges: impl Iterator<Item = Edge>) -> Self {
        let hops = edges.map(|edge| Hop { edge, through: through(graph, &edge) }).collect();
        Self { hops: Some(hops), unresolved: Vec::new(), searched: 0, unfollowed: 0 }
    }
}

/// From each method that this one overrides, to this one.
fn bases(graph: &Graph, method: SymbolRef) -> impl Iterator<Item = Edge> {
    let edges = graph.from_symbol(method).edges.into_iter();
    let overrides =
        edges.filter(move |it| it.kind == EdgeKind::Overrides && it.from == method.into());
    overrides.filter_map(move |edge| {
        let base = edge.to.symbol()?;
        let line = graph.facts(base.file).symbol(base.symbol).line;
        Some(Edge { from: edge.to, to: edge.from, line, ..edge })
    })
}

fn through(graph: &Graph, edge: &Edge) -> Option<SymbolRef> {
    edge.site?;
    let mut written = graph.from_file(edge.from.file).edges;
    written.retain(|other| other.site == edge.site);
    let is_direct = written.iter().any(|other| other.to == edge.to);
    written.first().filter(|_| !is_direct)?.to.symbol()
}
