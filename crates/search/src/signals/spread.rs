//! The first hits pass their strength on, so that code is found through the tests, callers and
//! kindred code that use the task's words.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use tenet_graph::{Confidence, EdgeKind, FileId, Graph, Place, words};

use super::activation::{FLOOR, activate};
use super::holders::Collection;
use super::{Evidence, Role, Signal};

/// What a step along a sure edge keeps of its strength, and one along a possible edge.
const SURE: f32 = 0.6;
const POSSIBLE: f32 = 0.25;
/// A place with more targets than this gives each less, so that no hub floods the ranking.
const CROWD: f32 = 4.0;
const SEEDS: usize = 10;
const STEPS: usize = 20;
const IMPORTERS: usize = 4;
/// Seeds are taken from so many of the best files of a role.
const SEED_FILES: usize = 30;
/// Of a seed, only this much is read for its identifiers.
const KINDRED_BYTES: usize = 4_000;

type Seeds = Vec<(Place, f32)>;

/// Of the places that any task has spread from.
#[derive(Default)]
struct Targets(Mutex<FxHashMap<Place, Vec<(Place, f32)>>>);

/// `best` gives the files of a role with their scores so far, best first.
pub(crate) fn measure(evidence: &mut Evidence, best: impl Fn(Role, usize) -> Vec<(FileId, f32)>) {
    let [sources, tests] = [Role::Source, Role::Test].map(|role| {
        let files = best(role, SEED_FILES);
        let seed = |&(file, score): &(FileId, f32)| {
            (Place { file, symbol: None }, (0.5 * (score - files[0].1)).exp())
        };
        files.iter().map(seed).collect::<Seeds>()
    });
    let top_levels = |files: &Seeds| files.iter().take(IMPORTERS).copied().collect();
    let spreads = [
        (Signal::FromTests, best_symbols(evidence, &tests), STEPS),
        (Signal::ImportedByTests, top_levels(&tests), IMPORTERS),
        (Signal::FromNamed, named(evidence), STEPS),
        (Signal::Imported, top_levels(&sources), IMPORTERS),
    ];
    let known = evidence.index.derived(Targets::default);
    let spread = |(signal, seeds, steps): &(Signal, Seeds, usize)| {
        let graph = Graph::new(evidence.index);
        (*signal, activate(seeds, *steps, |from| known.of(&graph, from)))
    };
    let (reached, kindred) = rayon::join(
        || spreads.par_iter().map(spread).collect::<Vec<_>>(),
        || kindred(evidence, &best_symbols(evidence, &sources)),
    );
    for (signal, reached) in reached {
        for (to, ways) in reached {
            for &(from, strength) in ways.iter().filter(|(from, _)| from.symbol.is_some()) {
                let marks = evidence.mark(to);
                marks.reached = marks.reached.max(if from == to { 0.0 } else { strength });
            }
            let foreign = ways.iter().filter(|(from, _)| from.file != to.file);
            evidence.add(to.file, signal, foreign.map(|it| it.1).fold(0.0, f32::max).powi(2));
        }
    }
    kindred.into_iter().for_each(|(it, value)| evidence.raise(it.file, Signal::Kindred, value));
    neighbourhood(evidence, &sources);
}

impl Targets {
    fn of(&self, graph: &Graph, from: Place) -> Vec<(Place, f32)> {
        let all = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = all().get(&from).cloned();
        known.unwrap_or_else(|| {
            let targets = targets(graph, from);
            all().insert(from, targets.clone());
            targets
        })
    }
}

fn targets(graph: &Graph, from: Place) -> Vec<(Place, f32)> {
    let mut targets = BTreeMap::<_, f32>::new();
    for edge in
        graph.from_passage(from).iter().filter(|it| it.kind != EdgeKind::Tests && it.to != from)
    {
        let share = targets.entry(edge.to).or_default();
        *share = share.max(if edge.confidence == Confidence::Sure { SURE } else { POSSIBLE });
    }
    let crowd = (targets.len() as f32 / CROWD).max(1.0).sqrt();
    targets.into_iter().map(|(to, share)| (to, share / crowd)).collect()
}

/// The source that the task calls by name, or has in its stack trace.
fn named(evidence: &Evidence) -> Seeds {
    let marks = evidence.marks.iter().filter(|(it, _)| evidence.role(it.file) == Role::Source);
    let seeds = marks.map(|(place, marks)| (*place, marks.named.max(marks.frame).min(1.0)));
    strongest(seeds.filter(|(_, strength)| *strength >= FLOOR).collect())
}

fn best_symbols(evidence: &Evidence, files: &Seeds) -> Seeds {
    let passages = files.iter().flat_map(|(place, _)| evidence.passages(place.file));
    let symbols = passages.filter(|(place, passage)| place.symbol.is_some() && passage.words > 0.0);
    let seeds = strongest(symbols.map(|(place, it)| (place, it.words + it.title)).collect());
    seeds.iter().map(|&(place, score)| (place, (score / seeds[0].1).powi(2))).collect()
}

fn strongest(mut seeds: Seeds) -> Seeds {
    let order = |a: &(Place, f32), b: &(Place, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
    if seeds.len() > SEEDS {
        seeds.select_nth_unstable_by(SEEDS, order);
        seeds.truncate(SEEDS);
    }
    seeds.sort_by(order);
    seeds
}

/// Source that uses the same rare identifiers as the seeds works on the same data, though no call
/// may tie the two.
fn kindred(evidence: &Evidence, seeds: &Seeds) -> FxHashMap<Place, f32> {
    let (index, mut terms) = (evidence.index, BTreeMap::<_, Vec<(FileId, f32)>>::new());
    for (symbol, strength) in seeds.iter().filter_map(|(place, it)| Some((place.symbol()?, it))) {
        let text = index.symbol(symbol).span.of(index.kept_source(symbol.file));
        let all =
            words::words(&text[..text.floor_char_boundary(KINDRED_BYTES)]).map(|(_, word)| word);
        let all = FxHashSet::from_iter(all).into_iter();
        let compounds = all.filter(|word| words::parts(word).len() > 1);
        let own: BTreeSet<_> = compounds.filter_map(|word| words::terms(word).pop()).collect();
        let share = strength / (own.len().max(8) as f32).sqrt();
        own.into_iter().for_each(|term| terms.entry(term).or_default().push((symbol.file, share)));
    }
    let (collection, mut passages) = (Collection::of(index), FxHashMap::<Place, f32>::default());
    for (term, givers) in terms {
        let holders = collection.holders(index, term);
        let sources = holders.files.iter().filter(|it| evidence.role(it.file) == Role::Source);
        let rarity = (30.0 / sources.clone().count().max(1) as f32).ln_1p();
        for holder in sources {
            let given = givers.iter().filter(|(file, _)| *file != holder.file);
            let given = rarity * given.map(|(_, share)| share).sum::<f32>();
            for held in holders.passages(holder) {
                *passages.entry(Place { file: holder.file, symbol: held.symbol }).or_default() +=
                    given;
            }
        }
    }
    passages
}

/// The share of the first hits' strength that lies in a source file's folder.
fn neighbourhood(evidence: &mut Evidence, sources: &Seeds) {
    let (census, all) = (evidence.census.clone(), sources.iter().map(|it| it.1).sum::<f32>());
    let mut shares = FxHashMap::<usize, f32>::default();
    for (source, strength) in
        sources.iter().filter_map(|it| Some((census.source(it.0.file)?, it.1)))
    {
        *shares.entry(source.folder).or_default() += strength / all;
    }
    for source in &census.sources {
        let share = shares.get(&source.folder).copied().unwrap_or_default();
        evidence.add(source.file, Signal::Neighbourhood, share);
    }
}
