use rustc_hash::FxHashSet;
use tenet_graph::history::History;
use tenet_graph::{FileId, Index, Place, words};

use crate::lessons::{Gist, Lesson};
use crate::passages::{self, Scorer};
use crate::rank::Ranking;
use crate::{Advice, Family, Query, Signal, Thresholds};

/// How far under the best hit's score another may be, to be worth reading too.
const CLOSE: f32 = 4.5;
/// With less of its words in any file, a task is about something else.
const MIN_COVERAGE: f32 = 0.4;
/// With less in files or commit messages, one word that happens to be a file's name can make all
/// of an answer's confidence.
const ACT_COVERAGE: f32 = 0.8;

pub struct Request<'a> {
    pub query: &'a Query,
    pub limit: usize,
    /// Only the best hit of each file.
    pub one_per_file: bool,
    /// Which places may be hits.
    pub within: Option<Within<'a>>,
    pub aids: Aids<'a>,
}

#[derive(Clone, Copy)]
pub struct Within<'a> {
    pub touches: &'a (dyn Fn(FileId) -> bool + Sync),
    pub covers: &'a (dyn Fn(Place) -> bool + Sync),
}

/// What a search can use beyond the index.
#[derive(Clone, Copy, Default)]
pub struct Aids<'a> {
    pub history: Option<&'a History>,
    /// Oldest first.
    pub lessons: &'a [Lesson],
    /// The symbols nearest to the task in meaning, with their cosines, best first.
    pub similar: &'a [(Place, f32)],
    pub thresholds: Thresholds,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    pub place: Place,
    /// The line of the symbol's name. Outside symbols, the line that matches best.
    pub line: u32,
    /// A line in it that the task gives or quotes.
    pub focus: Option<u32>,
    /// Comparable only with the other hits of one answer.
    pub score: f32,
    /// Whether it is near enough to the best hit to be worth reading too.
    pub is_close: bool,
}

pub struct Found<'i> {
    pub advice: Advice,
    /// From 0 to 1: the first file's share of the chance of being right. Only calibration says how
    /// far that holds in a repository.
    pub confidence: f32,
    /// Whether the first file is first without feedback and embeddings too.
    pub is_own_choice: bool,
    /// Best first.
    pub hits: Vec<Hit>,
    /// The words of the task that no file holds.
    pub unmatched: Vec<String>,
    /// The files that the task names, and the index could not read.
    pub unread: Vec<FileId>,
    pub gist: Gist,
    pub(crate) ranking: Ranking<'i>,
    pub(crate) scorer: Scorer,
}

pub fn find<'i>(index: &'i Index, request: &Request) -> Found<'i> {
    let Request { query, limit, one_per_file, within, aids } = *request;
    let touches = |file| within.is_none_or(|within| (within.touches)(file));
    // From outside the pool, each step that runs on several cores would wake and wait for it.
    let mut ranking = rayon::scope(|_| Ranking::new(index, query, aids.history, &touches));
    let own_choice = ranking.first(1, touches).pop();
    let confidence = own_choice.map_or(0.0, |file| ranking.chance(file));
    let gist = Gist::of(query, &ranking.evidence.rarities);
    let in_files = coverage(query, |term| ranking.evidence.rarities[term] > 0.0);
    ranking.add_similar(aids.similar, 1.0 - in_files);
    ranking.add_lessons(&gist, aids.lessons);

    let (scorer, mut places) = (Scorer::new(&ranking.evidence, query), Vec::<(Place, f32)>::new());
    // Each file gives a place, unless only some places are wanted.
    for file in ranking.first(if within.is_none() { limit } else { usize::MAX }, touches) {
        // No passage scores above its file.
        if places.len() == limit && places[limit - 1].1 >= ranking.score(file) {
            break;
        }
        let covers = |place| within.is_none_or(|within| (within.covers)(place));
        let own = scorer.best(&ranking.evidence, file, covers);
        let own = own.into_iter().take(if one_per_file { 1 } else { limit });
        places.extend(own.map(|(place, behind)| (place, ranking.score(file) - behind)));
        places.sort_by(|a, b| b.1.total_cmp(&a.1));
        places.truncate(limit);
    }
    let best = places.first().map_or(0.0, |(_, score)| *score);
    let hit = |(place, score): (Place, f32)| {
        let marks = ranking.evidence.marks.get(&place).copied().unwrap_or_default();
        let line = match place.symbol() {
            Some(symbol) => index.symbol(symbol).line,
            None => marks
                .line
                .unwrap_or_else(|| passages::best_line(&ranking.evidence, query, place.file)),
        };
        // What the task calls by name is wanted, however sure the best hit is.
        let is_close = score + CLOSE * if marks.is_asked_for { 3.0 } else { 1.0 } >= best;
        Hit { place, line, focus: marks.line, score, is_close }
    };
    let hits: Vec<_> = places.into_iter().map(hit).collect();

    let first = hits.first().map(|hit| hit.place.file);
    let mut found = Found {
        advice: Advice::Abstain,
        confidence,
        is_own_choice: first.is_some() && first == own_choice,
        hits,
        unmatched: unmatched(query, &ranking.evidence.rarities),
        unread: std::mem::take(&mut ranking.unread),
        gist,
        ranking,
        scorer,
    };
    found.advice = found.advise(query, aids.thresholds);
    found
}

impl Found<'_> {
    /// Very low for a file with nothing for it.
    pub fn file_score(&self, file: FileId) -> f32 {
        self.ranking.score(file)
    }

    /// How well a passage suits the task by itself, whatever its file.
    pub fn passage_score(&self, place: Place) -> f32 {
        self.scorer.score(&self.ranking.evidence, place, self.ranking.evidence.passage(place))
    }

    fn advise(&self, query: &Query, thresholds: Thresholds) -> Advice {
        if !self.unread.is_empty() {
            return Advice::Unprovable;
        }
        let Some(first) = self.hits.first() else { return Advice::Abstain };
        let (evidence, file) = (&self.ranking.evidence, first.place.file);
        let (taught, is_near) = (self.ranking.taught(file), self.ranking.is_near_in_meaning);
        let values = &evidence.files[file.index()];
        let is_in_files = |term: usize| evidence.rarities[term] > 0.0;
        let is_known = |term| is_in_files(term) || evidence.is_in_messages.get(term) == Some(&true);
        let covers = |is_held: &dyn Fn(usize) -> bool, least| {
            self.ranking.names_code || (!query.is_filler && coverage(query, is_held) >= least)
        };
        // In a scope that the task is not about, the first file is only near one that matches.
        let matches_itself = Signal::ALL.into_iter().any(|signal| {
            values[signal] > 0.0 && !signal.family().is_prior() && signal.family() != Family::Spread
        });
        let is_about_this = matches_itself && covers(&is_in_files, MIN_COVERAGE);
        let is_plain = self.is_own_choice
            && covers(&is_known, ACT_COVERAGE)
            && taught >= 0.0
            && !query.is_truncated();
        match thresholds.advise(self.confidence) {
            Advice::Act if is_about_this && is_plain => Advice::Act,
            _ if taught > 0.0 || is_near => Advice::Reverify,
            Advice::Abstain if !self.ranking.names_code => Advice::Abstain,
            _ if is_about_this => Advice::Reverify,
            _ => Advice::Abstain,
        }
    }
}

/// The share of a task's terms that are held, each by its place in the query.
fn coverage(query: &Query, is_held: impl Fn(usize) -> bool) -> f32 {
    let is_mended = |word: &str| query.corrections().iter().any(|it| word.contains(&it.written));
    let weights = query.terms.iter().enumerate().map(|(term, it)| match &it.word {
        word if is_mended(word) => 0.25,
        _ if is_held(term) => it.once(),
        // A log's ids and times, and the number of an issue, say nothing of the subject.
        word if word.contains(|digit: char| digit.is_ascii_digit()) => 0.0,
        // Most pairs of neighbouring characters lie across two words.
        word if word.contains(words::is_unspaced) => it.once() / 3.0,
        _ => it.once(),
    });
    let held = weights.clone().enumerate().filter(|(term, _)| is_held(*term));
    held.map(|(_, weight)| weight).sum::<f32>() / weights.sum::<f32>().max(f32::EPSILON)
}

fn unmatched(query: &Query, rarities: &[f32]) -> Vec<String> {
    let absent =
        query.terms.iter().zip(rarities).filter(|(it, rarity)| **rarity == 0.0 && it.weight >= 1.0);
    let absent: FxHashSet<_> = absent.map(|(wanted, _)| wanted.term).collect();
    let is_unmatched = |word: &&String| {
        let terms = words::terms(word);
        let is_mended = query.corrections().iter().any(|it| word.contains(&it.written));
        let is_absent = !terms.is_empty() && terms.iter().all(|term| absent.contains(term));
        is_absent && !is_mended && !query.is_in_found_path(word)
    };
    let mut listed = FxHashSet::default();
    let words = query.names.iter().map(|name| &name.text).filter(is_unmatched);
    words.filter(|word| listed.insert(*word)).cloned().collect()
}
