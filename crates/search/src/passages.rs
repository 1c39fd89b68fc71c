//! Which symbols of a file to read.

use rustc_hash::FxHashMap;
use tenet_graph::{FileId, Place, words};

use crate::Query;
use crate::signals::{Evidence, Passage, Role};

// What each kind of evidence adds, on the scale of files' scores.
const WORDS: f32 = 4.0;
const TITLE: f32 = 3.0;
const NAMED: f32 = 2.0;
/// No namesake makes up for it with words.
const QUALIFIED: f32 = WORDS + TITLE;
const FRAME: f32 = 3.0;
const PHRASE: f32 = 1.5;
const REACHED: f32 = 1.0;
const SIMILAR: f32 = 1.5;
const TAUGHT: f32 = 10.0;
/// For a test in a source file, unless the task is about tests.
const TEST: f32 = -3.5;
/// For each better one of its file, so that the best file does not take every place.
const PER_BETTER_SYMBOL: f32 = 0.5;
/// A manual is written in a task's words, so its sections would fill an answer that needs code.
const PER_BETTER_SECTION: f32 = 2.5;

pub(crate) struct Scorer {
    most_words: f32,
    most_title: f32,
    test: f32,
}

impl Scorer {
    pub(crate) fn new(evidence: &Evidence, query: &Query) -> Self {
        let (most_words, most_title) = evidence.best_passage;
        Self { most_words, most_title, test: if query.is_about_tests() { 0.0 } else { TEST } }
    }

    pub(crate) fn score(&self, evidence: &Evidence, place: Place, passage: Passage) -> f32 {
        let marks = evidence.marks.get(&place).copied().unwrap_or_default();
        let is_own_test = passage.is_test && evidence.role(place.file) != Role::Test;
        WORDS * passage.words / self.most_words
            + TITLE * passage.title / self.most_title
            + NAMED * marks.named
            + QUALIFIED * f32::from(marks.is_qualified == Some(true))
            + FRAME * marks.frame
            + PHRASE * marks.phrase / (1.0 + marks.phrase)
            + REACHED * marks.reached
            + SIMILAR * marks.similar
            + TAUGHT * marks.taught
            + if is_own_test { self.test } else { 0.0 }
    }

    /// The file's passages that have anything for them, each with how far it is behind the best.
    pub(crate) fn best(
        &self,
        evidence: &Evidence,
        file: FileId,
        covers: impl Fn(Place) -> bool,
    ) -> Vec<(Place, f32)> {
        let has_cause = |(place, passage): &(Place, Passage)| {
            passage.words > 0.0 || evidence.marks.contains_key(place)
        };
        let all = evidence.passages(file).filter(has_cause).filter(|(place, _)| covers(*place));
        let mut all: Vec<_> =
            all.map(|(place, it)| (place, self.score(evidence, place, it))).collect();
        all.sort_by(|a, b| b.1.total_cmp(&a.1));
        let Some(&(_, best)) = all.first() else {
            // Its path or its history speaks for it.
            let whole = Place { file, symbol: None };
            return covers(whole).then_some((whole, 0.0)).into_iter().collect();
        };
        let thinning = if evidence.index.language(file).is_code() {
            PER_BETTER_SYMBOL
        } else {
            PER_BETTER_SECTION
        };
        let behind = |(better, (place, score)): (u8, (Place, f32))| {
            (place, best - score + thinning * f32::from(better))
        };
        (0..4).chain(std::iter::repeat(4)).zip(all).map(behind).collect()
    }
}

/// Of the lines outside every symbol, the first that holds the rarest terms.
pub(crate) fn best_line(evidence: &Evidence, query: &Query, file: FileId) -> u32 {
    let rarities =
        query.terms.iter().map(|wanted| wanted.term).zip(evidence.rarities.iter().copied());
    let rarities: FxHashMap<_, _> = rarities.collect();
    let (source, facts) = (evidence.index.kept_source(file), evidence.index.facts(file));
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
