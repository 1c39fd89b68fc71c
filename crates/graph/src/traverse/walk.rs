//! From some places to their users, and on to the users of those.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use rustc_hash::FxHashMap;

use crate::{Confidence, Edge, Graph, Place, SymbolRef};

/// How many symbols one walk looks up the users of.
pub const MAX_FOLLOWED: usize = 5_000;

/// A place, and the best way to it: the one with the fewest doubts, and then the shortest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reached {
    /// How many steps of the way are not sure.
    pub doubts: usize,
    pub depth: usize,
    pub place: Place,
    /// From this place to the one before. Absent where the walk began.
    pub edge: Option<Edge>,
}

impl Reached {
    pub fn confidence(&self) -> Confidence {
        if self.doubts == 0 { Confidence::Sure } else { Confidence::Possible }
    }
}

/// The caller takes each place in turn, and chooses which of its users to [`Walk::offer`].
#[derive(Default)]
pub(super) struct Walk {
    pending: BinaryHeap<Reverse<Reached>>,
    pub(super) reached: FxHashMap<Place, Reached>,
    /// Calls that bear the name of a followed symbol, and could not be resolved.
    pub(super) unresolved: BTreeSet<(Place, u32)>,
    followed: usize,
    /// How many symbols came after [`MAX_FOLLOWED`].
    pub(super) unfollowed: usize,
}

impl Walk {
    pub(super) fn begin(&mut self, place: Place, confidence: Confidence) {
        let doubts = usize::from(confidence == Confidence::Possible);
        self.pending.push(Reverse(Reached { doubts, depth: 0, place, edge: None }));
    }

    /// `edge` leads from a user to the place that was reached.
    pub(super) fn offer(&mut self, used: &Reached, edge: Edge, is_doubtful: bool) {
        if !self.reached.contains_key(&edge.from) {
            self.pending.push(Reverse(Reached {
                doubts: used.doubts + usize::from(is_doubtful),
                depth: used.depth + 1,
                place: edge.from,
                edge: Some(edge),
            }));
        }
    }

    pub(super) fn next(&mut self) -> Option<Reached> {
        let mut best = std::iter::from_fn(|| self.pending.pop());
        let Reverse(next) = best.find(|next| !self.reached.contains_key(&next.0.place))?;
        self.reached.insert(next.place, next);
        Some(next)
    }

    /// The edges that reach a symbol. Absent once the walk has done as much as it may.
    pub(super) fn users(&mut self, graph: &Graph, symbol: SymbolRef) -> Option<Vec<Edge>> {
        if self.followed == MAX_FOLLOWED {
            self.unfollowed += 1;
            return None;
        }
        self.followed += 1;
        let found = graph.reaching(symbol);
        self.unresolved.extend(found.unresolved);
        Some(found.edges)
    }
}

/// The edges from a place back to where the walk began.
pub(super) fn way(reached: &FxHashMap<Place, Reached>, from: Place) -> impl Iterator<Item = Edge> {
    let edge = |place| reached.get(&place).and_then(|it| it.edge);
    std::iter::successors(edge(from), move |last| edge(last.to))
}
