//! How far a fault is likely to spread.
//!
//! Each use passes a fault on with some chance, and so does a habit of changing together. Places
//! are settled from the likeliest down, each from those settled before it, so a cycle cannot feed
//! itself and the walk always ends.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use rustc_hash::{FxHashMap, FxHashSet};
use tenet_graph::history::{Companion, History};
use tenet_graph::{Confidence, Edge, EdgeKind, FileId, Place};

use crate::Network;
use crate::symbols::is_test;

pub const LEAST_CHANCE: f64 = 0.02;
/// What a use that is only possible passes on, of what a sure one does.
const DOUBT: f64 = 0.25;
/// What a file passes on to one that always changes with it.
const HABIT: f64 = 0.5;

pub struct Exposed {
    pub place: Place,
    pub chance: f64,
    /// The likeliest way, from here to the fault. Empty for a file that only changes with it.
    pub way: Vec<Edge>,
    pub companion: Option<Companion>,
}

/// The likeliest first, without the tests.
pub fn spread(network: &Network, history: &History, faults: &[Place]) -> Vec<Exposed> {
    let index = network.index;
    let homes = FxHashSet::from_iter(faults.iter().map(|it| index.path(it.file)));
    let usual =
        history.companions(|path| homes.contains(path)).into_iter().filter(Companion::is_usual);
    let habits =
        BTreeMap::from_iter(usual.filter_map(|it| Some((index.file(history.path(it.file))?, it))));
    let habit = |file: FileId| {
        habits.get(&file).map_or(0.0, |it| HABIT * it.together as f64 / (it.of + 2) as f64)
    };

    let mut settled = FxHashMap::from_iter(faults.iter().map(|&it| (it, None)));
    let (mut offers, mut pending) =
        (FxHashMap::<Place, (f64, f64, Edge)>::default(), BinaryHeap::new());
    let (mut ready, mut exposed) = (Vec::from_iter(faults.iter().map(|&it| (it, 1.0))), Vec::new());
    loop {
        for (place, chance) in ready.drain(..) {
            let mut users = network.users(place);
            users.retain(|it| {
                it.kind != EdgeKind::Import
                    && !settled.contains_key(&it.from)
                    && !is_test(index, it.from)
            });
            users.sort_by_key(|it| (it.from, it.confidence, it.kind));
            for uses in users.chunk_by(|a, b| a.from == b.from) {
                let passed = chance * either(passes(network, uses), habit(uses[0].from.file) / 2.0);
                let (best, rest, edge) = offers.entry(uses[0].from).or_insert((0.0, 0.0, uses[0]));
                // Ways that start at one fault mostly overlap, so a second adds little.
                *rest = either(*rest, passed.min(*best) / 4.0);
                if passed > *best {
                    (*best, *edge) = (passed, uses[0]);
                }
                pending.push((
                    either(*best, rest.min(*best / 2.0)).min(chance).to_bits(),
                    Reverse(uses[0].from),
                ));
            }
        }
        let Some((bits, Reverse(place))) =
            pending.pop().filter(|it| f64::from_bits(it.0) >= LEAST_CHANCE)
        else {
            break;
        };
        if settled.contains_key(&place) {
            continue;
        }
        settled.insert(place, Some(offers[&place].2));
        let way = std::iter::successors(settled[&place], |edge| settled[&edge.to]).collect();
        let chance = f64::from_bits(bits);
        exposed.push(Exposed { place, chance, way, companion: habits.get(&place.file).copied() });
        ready.push((place, chance));
    }
    let reached = FxHashSet::from_iter(exposed.iter().map(|it| it.place.file));
    for (&file, &companion) in
        habits.iter().filter(|it| !reached.contains(it.0) && network.has(*it.0))
    {
        let place = Place { file, symbol: None };
        exposed.push(Exposed {
            place,
            chance: habit(file),
            way: Vec::new(),
            companion: Some(companion),
        });
    }
    exposed.sort_by(|a, b| b.chance.total_cmp(&a.chance));
    exposed
}

fn either(one: f64, other: f64) -> f64 {
    1.0 - (1.0 - one) * (1.0 - other)
}

/// `uses` have the same two ends. A user that does little else depends on them the most.
fn passes(network: &Network, uses: &[Edge]) -> f64 {
    let most = match uses[0].kind {
        EdgeKind::Call | EdgeKind::Extends => 0.9,
        _ => 0.5,
    };
    let all =
        network.leaving(uses[0].from).iter().filter(|it| it.confidence == Confidence::Sure).count();
    let share = (uses.len() as f64 / all.max(uses.len()) as f64).sqrt();
    most * (0.5 + share / 2.0) * if uses[0].confidence == Confidence::Sure { 1.0 } else { DOUBT }
}
