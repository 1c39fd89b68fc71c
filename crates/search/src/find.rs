use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use tenet_graph::{FileId, Index, Place, words};

use crate::Query;
use crate::score::{Rank, score};

/// The share of the best hit's score that another needs, to be close to it.
const CLOSE: f32 = 0.5;
/// With less of its words in any file, a task is about something else.
const MIN_COVERAGE: f32 = 0.4;

/// How far an answer can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Advice {
    /// Words of the task matched. Read the code before relying on it.
    Reverify,
    /// Nothing matched, or too little of the task did.
    Abstain,
}

pub struct Request<'a> {
    pub query: &'a Query,
    pub limit: usize,
    /// Only the best hit of each file.
    pub one_per_file: bool,
    /// Which places may be hits.
    pub within: Option<&'a dyn Fn(Place) -> bool>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    pub place: Place,
    /// The line of the symbol's name. Outside symbols, the line that matches best.
    pub line: u32,
    /// Comparable only with the other hits of one answer.
    pub score: f32,
    /// Whether it is near enough to the best hit to be worth reading too.
    pub is_close: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    pub advice: Advice,
    /// Best first.
    pub hits: Vec<Hit>,
    /// The words of the task that no file holds.
    pub unmatched: Vec<String>,
}

pub fn find(index: &Index, request: &Request) -> Found {
    let Request { query, limit, one_per_file, within } = *request;
    let mut scores = score(index, query);
    scores.places.sort_unstable_by(|(a, first), (b, second)| {
        second.total.total_cmp(&first.total).then(a.cmp(b))
    });
    let rarities: FxHashMap<_, _> =
        query.terms.iter().map(|(term, _)| *term).zip(scores.rarities).collect();

    let mut seen = FxHashSet::default();
    let ranked =
        scores.places.into_iter().filter(|&(place, _)| within.is_none_or(|within| within(place)));
    let ranked = ranked.filter(|(place, _)| !one_per_file || seen.insert(place.file));
    let ranked: Vec<_> = ranked.take(limit).collect();
    let best = ranked.iter().fold((0.0, 0.0), |(total, by_words), (_, rank)| {
        (rank.total.max(total), rank.by_words.max(by_words))
    });
    let hit = |(place, rank): (Place, Rank)| {
        let line = place.symbol().map_or_else(
            || best_line(index, place.file, &rarities),
            |found| index.symbol(found).line,
        );
        let is_close = rank.total >= CLOSE * best.0 || rank.by_words >= CLOSE * best.1;
        Hit { place, line, score: rank.total, is_close }
    };
    let hits: Vec<_> = ranked.into_iter().map(hit).collect();

    let is_unmatched = |word: &String| {
        let terms = words::terms(word);
        !terms.is_empty() && terms.iter().all(|term| rarities.get(term) == Some(&0.0))
    };
    let mut listed = FxHashSet::default();
    let unmatched = query
        .names
        .iter()
        .map(|name| &name.text)
        .filter(|word| is_unmatched(word) && listed.insert(*word));
    let is_about_this =
        scores.names_code || (!query.is_filler && coverage(&rarities) >= MIN_COVERAGE);
    let advice = if hits.is_empty() || !is_about_this { Advice::Abstain } else { Advice::Reverify };
    Found { advice, hits, unmatched: unmatched.cloned().collect() }
}

/// The share of a task's terms that some file holds.
fn coverage(rarities: &FxHashMap<tenet_graph::Term, f32>) -> f32 {
    rarities.values().filter(|&&rarity| rarity > 0.0).count() as f32 / rarities.len().max(1) as f32
}

/// Of the lines outside every symbol, the first that holds the rarest terms.
fn best_line(index: &Index, file: FileId, rarities: &FxHashMap<tenet_graph::Term, f32>) -> u32 {
    let (source, facts) = (index.source(file), index.facts(file));
    let mut taken = vec![false; source.lines().count() + 2];
    for symbol in facts.symbols.iter().filter(|symbol| symbol.parent.is_none()) {
        taken
            .get_mut(symbol.first_line as usize..=symbol.last_line as usize)
            .unwrap_or_default()
            .fill(true);
    }
    let mut known = FxHashMap::default();
    let mut best = (1, 0.0);
    for (number, line) in (1..).zip(source.lines()).filter(|(number, _)| !taken[*number as usize]) {
        let mut held = Vec::new();
        for (_, word) in words::words(line) {
            let matching = known.entry(word).or_insert_with(|| {
                words::terms(word)
                    .into_iter()
                    .filter(|term| rarities.contains_key(term))
                    .collect::<Vec<_>>()
            });
            held.extend_from_slice(matching);
        }
        held.sort();
        held.dedup();
        let score: f32 = held.iter().map(|term| rarities[term]).sum();
        if score > best.1 {
            best = (number, score);
        }
    }
    best.0
}
