//! Which parts stand on which, and where they go round in a circle.

mod clusters;
mod order;

use std::cmp::Reverse;
use std::collections::VecDeque;

use petgraph::graph::{DiGraph, NodeIndex};
use tenet_graph::Edge;

pub use self::clusters::{Bridge, Cluster, Clustering};
use crate::parts::{Dependencies, Part};

pub struct Layering {
    /// By part. The lowest is 1, and 0 is for a part that neither uses nor is used.
    pub levels: Vec<usize>,
    /// The largest first.
    pub cycles: Vec<Cycle>,
    /// False if the search for the order with the fewest uses against it was broken off.
    pub is_settled: bool,
}

/// Parts of which each leads to every other.
pub struct Cycle {
    pub parts: Vec<usize>,
    /// The dependencies without which there would be no cycle, the lightest first.
    pub against: Vec<(usize, usize)>,
}

impl Layering {
    pub fn of(parts: &[Part], dependencies: &Dependencies) -> Self {
        let mut graph = DiGraph::<(), ()>::new();
        parts.iter().for_each(|_| _ = graph.add_node(()));
        graph.extend_with_edges(dependencies.keys().map(|&(from, to)| (from as u32, to as u32)));
        let (mut levels, mut cycles, mut is_settled) = (vec![0; parts.len()], Vec::new(), true);
        dependencies.keys().for_each(|&(from, to)| (levels[from], levels[to]) = (1, 1));
        let mut is_placed = vec![false; parts.len()];
        // What is used comes before its users.
        for component in petgraph::algo::kosaraju_scc(&graph) {
            let mut members = Vec::from_iter(component.into_iter().map(NodeIndex::index));
            is_settled &= order::lowest_first(&mut members, dependencies);
            let mut against = Vec::new();
            for &part in &members {
                for used in used_by(dependencies, part) {
                    match is_placed[used] {
                        true => levels[part] = levels[part].max(levels[used] + 1),
                        false => against.push((part, used)),
                    }
                }
                is_placed[part] = true;
            }
            against.sort_by_key(|ends| dependencies[ends].lines);
            cycles.extend((members.len() > 1).then_some(Cycle { parts: members, against }));
        }
        cycles.sort_by_key(|cycle| Reverse(cycle.parts.len()));
        Self { levels, cycles, is_settled }
    }
}

fn used_by(dependencies: &Dependencies, part: usize) -> impl Iterator<Item = usize> {
    dependencies.range((part, 0)..(part + 1, 0)).map(|(&(_, used), _)| used)
}

/// A dependency, and the shortest way from its end back to its start.
pub fn round(dependencies: &Dependencies, (start, next): (usize, usize)) -> Vec<Edge> {
    let (mut before, mut pending) =
        (rustc_hash::FxHashMap::from_iter([(next, start)]), VecDeque::from([next]));
    while let Some(part) = pending.pop_front().filter(|_| !before.contains_key(&start)) {
        for used in used_by(dependencies, part) {
            before.entry(used).or_insert_with(|| {
                pending.push_back(used);
                part
            });
        }
    }
    let step = |to: usize| before.get(&to).map(|&from| (from, to));
    let back = std::iter::successors(step(start), |&(from, to)| step(from).filter(|_| to != next));
    let mut way = Vec::from_iter(back.map(|ends| dependencies[&ends].witness));
    way.reverse();
    way
}
