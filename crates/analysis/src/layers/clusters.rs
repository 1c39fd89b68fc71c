//! Files that use each other more than they use the rest, by the Louvain method, and the files
//! that join two such groups.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use tenet_graph::{Edge, FileId};

use crate::Network;
use crate::parts::{self, Dependencies, Part};

const MAX_PASSES: usize = 50;
const MIN_FILES: usize = 3;
/// Fewer pairs of files between two clusters have no one way across to speak of.
const MIN_LINKS: usize = 3;

pub struct Clustering {
    /// The largest first.
    pub clusters: Vec<Cluster>,
    /// The busiest first.
    pub bridges: Vec<Bridge>,
    pub is_settled: bool,
}

pub struct Cluster {
    /// The best connected first.
    pub files: Vec<FileId>,
    /// How many pairs of files that use each other lie inside it.
    pub inner_links: usize,
    pub outer_links: usize,
}

/// A file at one end of most links between two clusters.
pub struct Bridge {
    pub file: FileId,
    /// Its own, and the other.
    pub clusters: [usize; 2],
    pub links: Vec<Edge>,
    pub all_links: usize,
}

/// By node, its neighbours with the weight of each link. A node can be its own neighbour.
type Weights = Vec<BTreeMap<usize, f64>>;

impl Clustering {
    pub fn of(network: &Network, edges: &[Edge]) -> Self {
        let files = &network.files;
        let alone = Vec::from_iter(
            files.iter().map(|&file| Part { scope: String::new(), files: vec![file] }),
        );
        let links = parts::dependencies(&alone, edges.iter());
        let mut weights: Weights = vec![BTreeMap::new(); files.len()];
        for (&(from, to), link) in &links {
            for (one, other) in [(from, to), (to, from)] {
                *weights[one].entry(other).or_default() += (link.lines as f64).ln_1p();
            }
        }
        let (groups, is_settled) = louvain(weights.clone());
        let mut members = BTreeMap::<_, Vec<_>>::new();
        groups
            .iter()
            .enumerate()
            .for_each(|(file, group)| members.entry(group).or_default().push(file));
        let mut members = Vec::from_iter(members.into_values().filter(|it| it.len() >= MIN_FILES));
        members.sort_by_key(|it| Reverse(it.len()));
        let mut homes = vec![None; files.len()];
        for (cluster, own) in members.iter_mut().enumerate() {
            let pull = |file: usize| {
                weights[file]
                    .iter()
                    .filter(|it| groups[*it.0] == groups[file])
                    .map(|it| it.1)
                    .sum::<f64>()
            };
            own.sort_by(|&a, &b| pull(b).total_cmp(&pull(a)));
            own.iter().for_each(|&file| homes[file] = Some(cluster));
        }
        let cluster = |own: &Vec<usize>| Cluster {
            files: own.iter().map(|&it| files[it]).collect(),
            inner_links: 0,
            outer_links: 0,
        };
        let mut clusters = Vec::from_iter(members.iter().map(cluster));
        for &(from, to) in links.keys() {
            match (homes[from], homes[to]) {
                (Some(one), Some(other)) if one == other => clusters[one].inner_links += 1,
                (one, other) => {
                    one.into_iter().chain(other).for_each(|it| clusters[it].outer_links += 1)
                }
            }
        }
        Self { clusters, bridges: bridges(files, &homes, &links), is_settled }
    }
}

fn bridges(files: &[FileId], homes: &[Option<usize>], links: &Dependencies) -> Vec<Bridge> {
    let mut between = BTreeMap::<_, Vec<_>>::new();
    for (&(from, to), link) in links {
        if let Some((one, other)) = homes[from].zip(homes[to]).filter(|(one, other)| one != other) {
            between
                .entry([one.min(other), one.max(other)])
                .or_default()
                .push(([from, to], link.witness));
        }
    }
    let is_only_way = between.len() == 1;
    let bridge = |([one, other], all): ([usize; 2], Vec<([usize; 2], Edge)>)| {
        let mut ends = Vec::from_iter(all.iter().flat_map(|it| it.0));
        ends.sort_unstable();
        let busiest = ends.chunk_by(|a, b| a == b).max_by_key(|it| it.len())?;
        let (file, own) = (busiest[0], homes[busiest[0]]?);
        ((is_only_way || all.len() >= MIN_LINKS) && busiest.len() * 2 > all.len()).then(|| Bridge {
            file: files[file],
            clusters: [own, one + other - own],
            links: all.iter().filter(|it| it.0.contains(&file)).map(|it| it.1).collect(),
            all_links: all.len(),
        })
    };
    let mut bridges = Vec::from_iter(between.into_iter().filter_map(bridge));
    bridges.sort_by_key(|it| Reverse(it.links.len()));
    bridges
}

/// Each node's group, and whether every round came to rest.
fn louvain(mut weights: Weights) -> (Vec<usize>, bool) {
    let (mut groups, mut is_settled) = (Vec::from_iter(0..weights.len()), true);
    loop {
        let (mut joined, has_rested) = join(&weights);
        is_settled &= has_rested;
        let mut numbers = BTreeMap::new();
        for group in &mut joined {
            let next = numbers.len();
            *group = *numbers.entry(*group).or_insert(next);
        }
        if numbers.len() == weights.len() {
            return (groups, is_settled);
        }
        groups.iter_mut().for_each(|group| *group = joined[*group]);
        let mut merged: Weights = vec![BTreeMap::new(); numbers.len()];
        for (node, neighbours) in weights.iter().enumerate() {
            neighbours.iter().for_each(|(&other, weight)| {
                *merged[joined[node]].entry(joined[other]).or_default() += weight
            });
        }
        weights = merged;
    }
}

/// Moves each node to the neighbouring group that gains the most modularity, until none moves.
fn join(weights: &Weights) -> (Vec<usize>, bool) {
    let degrees = Vec::from_iter(weights.iter().map(|it| it.values().sum::<f64>()));
    let (whole, mut totals) = (degrees.iter().sum::<f64>(), degrees.clone());
    let mut groups = Vec::from_iter(0..weights.len());
    for _ in 0..MAX_PASSES {
        let mut has_moved = false;
        for (node, neighbours) in weights.iter().enumerate().filter(|it| !it.1.is_empty()) {
            let (own, mut pulls) = (groups[node], BTreeMap::<_, f64>::new());
            for (&other, weight) in neighbours.iter().filter(|it| *it.0 != node) {
                *pulls.entry(groups[other]).or_default() += weight;
            }
            totals[own] -= degrees[node];
            let gain = |group: usize| {
                pulls.get(&group).unwrap_or(&0.0) - totals[group] * degrees[node] / whole
            };
            let best = pulls
                .keys()
                .fold(own, |best, &it| if gain(it) > gain(best) + 1e-9 { it } else { best });
            totals[best] += degrees[node];
            has_moved |= std::mem::replace(&mut groups[node], best) != best;
        }
        if !has_moved {
            return (groups, true);
        }
    }
    (groups, false)
}
