//! Weighs the signals into one score for each file. A score is a logit: one more is e times as
//! likely to be the place to change.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::mem::take;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use tenet_graph::history::History;
use tenet_graph::{FileId, Index, Place};

use crate::census::Census;
use crate::lessons::{self, Gist, Lesson};
use crate::signals::{self, Evidence, Role, Scale, Signal, Signals, Values};
use crate::{Query, weight};

/// How many of the first hits are read for phrases.
const READ_FILES: usize = 30;
/// A test or a manual often has the task's words best, and should not flatten all the source.
const ASIDE_SHARE: f32 = 0.6;
/// For what a task of one name or one path asks for.
const LOOKUP: f32 = 8.0;
/// What feedback on the very same task takes from a file, or lifts it above the best by.
const TAUGHT_WRONG: f32 = 10.0;
const TAUGHT_RIGHT: f32 = 2.0;
/// What the file nearest in meaning gains.
const SIMILAR: f32 = 1.5;
/// From this cosine on a symbol is about the task, whatever words they share.
const NEAR_COSINE: f32 = 0.3;

static WEIGHTS: LazyLock<[f32; Signal::COUNT]> = LazyLock::new(|| Signal::ALL.map(weight));

pub(crate) struct Ranking<'i> {
    pub(crate) evidence: Evidence<'i>,
    /// Whether the task names a symbol in a way that only code does, or a file.
    pub(crate) names_code: bool,
    pub(crate) is_near_in_meaning: bool,
    pub(crate) unread: Vec<FileId>,
    /// By file. Absent for one with nothing for it.
    scores: Vec<Option<f32>>,
    taught: FxHashMap<FileId, f32>,
}

impl<'i> Ranking<'i> {
    pub(crate) fn new(
        index: &'i Index,
        query: &Query,
        history: Option<&History>,
        is_wanted: &dyn Fn(FileId) -> bool,
    ) -> Self {
        let mut evidence = signals::text::measure(index, query);
        signals::paths::measure_words(&mut evidence, query);
        let unread = signals::paths::measure_mentions(&mut evidence, query);
        let mentioned = query.mentions.iter().flat_map(|(_, meant)| &meant.files);
        let mut mentioned = mentioned.map(|file| &evidence.files[file.index()]);
        let names_file = mentioned.any(|it| it[Signal::Path] + it[Signal::Innermost] > 0.0);
        let names_code = signals::names::measure(&mut evidence, query) || names_file;
        history.into_iter().for_each(|it| signals::history::measure(&mut evidence, query, it));
        let (scores, taught) = (vec![None; evidence.files.len()], FxHashMap::default());
        let mut ranking =
            Self { evidence, names_code, is_near_in_meaning: false, unread, scores, taught };
        ranking.weigh(false);

        let (first, census) = (&ranking.scores, ranking.evidence.census.clone());
        let read = best(index, &census, first, READ_FILES, is_wanted);
        signals::phrases::measure(&mut ranking.evidence, query, &read);
        signals::spread::measure(&mut ranking.evidence, |role, count| {
            let files = best(index, &census, first, count, |it| census.roles[it.index()] == role);
            files.into_iter().filter_map(|file| Some((file, first[file.index()]?))).collect()
        });
        ranking.weigh(true);
        ranking
    }

    /// Scales the signals of one stage, and scores anew the files that have any of them.
    fn weigh(&mut self, is_late: bool) {
        let Evidence { index, files, touched, census, looked_up, .. } = &mut self.evidence;
        let touched =
            index.paths().zip(touched).filter_map(|((file, _), is)| take(is).then_some(file));
        let touched = Vec::from_iter(touched);

        let mut most = [0.0_f32; Signal::COUNT];
        for file in &touched {
            let share = if census.roles[file.index()] == Role::Source { 1.0 } else { ASIDE_SHARE };
            for (most, value) in most.iter_mut().zip(&files[file.index()].0) {
                // Unlike `max`, which must mind NaN, this is one vector instruction.
                *most = if share * value > *most { share * value } else { *most };
            }
        }
        // One division of the whole row does most of it, and leaves the other signals as they are.
        let (mut divisors, mut roots, mut logs) = ([1.0; Signal::COUNT], Vec::new(), Vec::new());
        for (signal, most) in Signal::ALL.into_iter().zip(most) {
            match signal.scale() {
                _ if most == 0.0 || signal.family().is_late() != is_late => {}
                Scale::Raw => {}
                Scale::Share(least) => divisors[signal as usize] = most.max(least),
                Scale::Root(least) => {
                    divisors[signal as usize] = most.max(least);
                    roots.push(signal);
                }
                Scale::Log => logs.push((signal, most.ln_1p().max(2.0))),
            }
        }
        let causes = Signals::with(|it| !it.family().is_prior() && it != Signal::Neighbourhood);
        for file in touched {
            let values = &mut files[file.index()];
            values.0.iter_mut().zip(&divisors).for_each(|(value, divisor)| *value /= divisor);
            roots.iter().for_each(|&signal| values[signal] = values[signal].sqrt());
            for &(signal, most) in &logs {
                if values[signal] > 0.0 {
                    values[signal] = values[signal].ln_1p() / most;
                }
            }
            let score = || sum(values) + if looked_up.contains(&file) { LOOKUP } else { 0.0 };
            self.scores[file.index()] = causes.any_in(values).then(score);
        }
    }

    pub(crate) fn score(&self, file: FileId) -> f32 {
        self.scores[file.index()].unwrap_or(f32::MIN)
    }

    /// The first of the wanted files that have anything for them, best first.
    pub(crate) fn first(&self, count: usize, is_wanted: impl Fn(FileId) -> bool) -> Vec<FileId> {
        best(self.evidence.index, &self.evidence.census, &self.scores, count, is_wanted)
    }

    /// Among all files, since a search that is kept to a scope may have been kept from the answer.
    pub(crate) fn chance(&self, file: FileId) -> f32 {
        1.0 / self
            .scores
            .iter()
            .flatten()
            .map(|score| (score - self.score(file)).exp())
            .sum::<f32>()
    }

    fn best(&self) -> f32 {
        self.scores.iter().flatten().copied().reduce(f32::max).unwrap_or_default()
    }

    fn score_mut(&mut self, file: FileId) -> &mut f32 {
        self.scores[file.index()].get_or_insert_with(|| sum(&self.evidence.files[file.index()]))
    }

    /// `unmatched` is the share of the task's words that no file has. The more that is, the less
    /// the best match of words is worth beside the best match of meaning.
    pub(crate) fn add_similar(&mut self, similar: &[(Place, f32)], unmatched: f32) {
        let Some(&(_, nearest)) = similar.first() else { return };
        self.is_near_in_meaning = nearest >= NEAR_COSINE;
        // Cosines lie close together, so each counts by where it stands among the nearest.
        let floor = similar[similar.len() - 1].1.min(nearest - 0.1);
        let (best, mut files) = (self.best(), std::collections::BTreeMap::new());
        for &(place, cosine) in similar.iter().filter(|(_, cosine)| *cosine > floor) {
            let value = (cosine - floor) / (nearest - floor);
            self.evidence.mark(place).similar = value;
            files.entry(place.file).or_insert(value);
        }
        for (file, value) in files {
            let lift =
                if self.is_near_in_meaning { (2.0 * unmatched).min(1.0) * value } else { 0.0 };
            if self.is_near_in_meaning || self.scores[file.index()].is_some() {
                let score = self.score_mut(file);
                *score += SIMILAR * value + lift * (best - *score).max(0.0);
            }
        }
    }

    pub(crate) fn add_lessons(&mut self, gist: &Gist, lessons: &[Lesson]) {
        let (best, mut files) = (self.best(), std::collections::BTreeMap::<_, f32>::new());
        for (place, weight) in lessons::taught(self.evidence.index, gist, lessons) {
            if place.symbol.is_some() {
                self.evidence.mark(place).taught = weight;
            }
            // A wrong symbol does not make all its file wrong.
            let share = if place.symbol.is_some() && weight < 0.0 { 0.2 } else { 1.0 };
            *files.entry(place.file).or_default() += share * weight;
        }
        for (file, weight) in files {
            let weight = weight.clamp(-1.0, 1.0);
            if weight > 0.0 {
                let score = self.score_mut(file);
                *score += weight * (best + TAUGHT_RIGHT - *score);
            } else if let Some(score) = &mut self.scores[file.index()] {
                *score += weight * TAUGHT_WRONG;
            }
            self.taught.insert(file, weight);
        }
    }

    /// From -1 to 1.
    pub(crate) fn taught(&self, file: FileId) -> f32 {
        self.taught.get(&file).copied().unwrap_or_default()
    }
}

fn best(
    index: &Index,
    census: &Census,
    scores: &[Option<f32>],
    count: usize,
    is_wanted: impl Fn(FileId) -> bool,
) -> Vec<FileId> {
    // In the order of `f32::total_cmp`.
    let rank =
        |score: f32| score.to_bits() ^ if score.is_sign_negative() { u32::MAX } else { 1 << 31 };
    // The worst of those that are kept is on top.
    let mut kept = BinaryHeap::new();
    for ((file, _), score) in index.paths().zip(scores) {
        let Some(place) = score.map(|score| (Reverse(rank(score)), file)) else { continue };
        let is_better = kept.len() < count || kept.peek().is_some_and(|worst| place < *worst);
        if is_better && !census.is_skipped[file.index()] && is_wanted(file) {
            kept.push(place);
            if kept.len() > count {
                kept.pop();
            }
        }
    }
    kept.into_sorted_vec().into_iter().map(|(_, file)| file).collect()
}

fn sum(values: &Values) -> f32 {
    WEIGHTS.iter().zip(&values.0).map(|(weight, value)| weight * value).sum()
}

/// Every file that has anything for it, best first, with its scaled signals. It is what weights
/// are fitted on.
pub fn measure(index: &Index, query: &Query, history: Option<&History>) -> Vec<(FileId, Values)> {
    let ranking = Ranking::new(index, query, history, &|_| true);
    ranking
        .first(usize::MAX, |_| true)
        .into_iter()
        .map(|file| (file, ranking.evidence.files[file.index()]))
        .collect()
}
