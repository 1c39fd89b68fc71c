//! Weighs the signals into one score for each file. A score is a logit: one more is e times as
//! likely to be the place to change.

use rustc_hash::FxHashMap;
use tenet_graph::history::History;
use tenet_graph::{FileId, Index, Place};

use crate::lessons::{self, Gist, Lesson};
use crate::signals::{self, Evidence, Role, Scale, Signal, Values};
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
        let mut evidence = Evidence::new(index);
        signals::priors::measure(&mut evidence, query);
        signals::text::measure(&mut evidence, query);
        signals::paths::measure_words(&mut evidence, query);
        let unread = signals::paths::measure_mentions(&mut evidence, query);
        let names_file =
            evidence.files.iter().any(|it| it[Signal::Path] + it[Signal::Innermost] > 0.0);
        let names_code = signals::names::measure(&mut evidence, query) || names_file;
        history.into_iter().for_each(|it| signals::history::measure(&mut evidence, query, it));
        let (scores, taught) = (Vec::new(), FxHashMap::default());
        let mut ranking =
            Self { evidence, names_code, is_near_in_meaning: false, unread, scores, taught };
        ranking.weigh(false);

        let first: Vec<_> = ranking.order().into_iter().map(|it| (it, ranking.score(it))).collect();
        let read = first.iter().map(|(file, _)| *file).filter(|&file| is_wanted(file));
        signals::phrases::measure(
            &mut ranking.evidence,
            query,
            &Vec::from_iter(read.take(READ_FILES)),
        );
        signals::spread::measure(&mut ranking.evidence, &first);
        ranking.weigh(true);
        ranking
    }

    /// Scales the signals of one stage, and scores the files by all that is known so far.
    fn weigh(&mut self, is_late: bool) {
        let Evidence { files, roles, looked_up, .. } = &mut self.evidence;
        let mut most = [0.0_f32; Signal::COUNT];
        for (values, &role) in files.iter().zip(&*roles) {
            let share = if role == Role::Source { 1.0 } else { ASIDE_SHARE };
            most.iter_mut().zip(values.0).for_each(|(most, value)| *most = most.max(share * value));
        }
        let stage = Signal::ALL.into_iter().filter(|signal| signal.family().is_late() == is_late);
        let stage: Vec<_> =
            stage.map(|signal| (signal, signal.scale(), most[signal as usize])).collect();
        let is_cause = Signal::ALL.map(|it| !it.family().is_prior() && it != Signal::Neighbourhood);
        let score = |values: &mut Values| {
            for &(signal, scale, most) in &stage {
                values[signal] = match (values[signal], scale) {
                    (0.0, _) => continue,
                    (value, Scale::Raw) => value,
                    (value, Scale::Share(least)) => value / most.max(least),
                    (value, Scale::Root(least)) => (value / most.max(least)).sqrt(),
                    (value, Scale::Log) => value.ln_1p() / most.ln_1p().max(2.0),
                };
            }
            let has_cause =
                values.0.iter().zip(is_cause).any(|(&value, is_cause)| is_cause && value > 0.0);
            has_cause.then(|| sum(values))
        };
        self.scores = files.iter_mut().map(score).collect();
        looked_up
            .iter()
            .for_each(|&file| _ = self.scores[file.index()].as_mut().map(|it| *it += LOOKUP));
    }

    pub(crate) fn score(&self, file: FileId) -> f32 {
        self.scores[file.index()].unwrap_or(f32::MIN)
    }

    /// The files that have anything for them, best first.
    pub(crate) fn order(&self) -> Vec<FileId> {
        let files = self.evidence.index.files().filter(|file| self.scores[file.index()].is_some());
        let mut files: Vec<_> = files.collect();
        files.sort_by(|&a, &b| self.score(b).total_cmp(&self.score(a)));
        files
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

fn sum(values: &Values) -> f32 {
    Signal::ALL.into_iter().map(|signal| weight(signal) * values[signal]).sum()
}

/// Every file that has anything for it, best first, with its scaled signals. It is what weights
/// are fitted on.
pub fn measure(index: &Index, query: &Query, history: Option<&History>) -> Vec<(FileId, Values)> {
    let ranking = Ranking::new(index, query, history, &|_| true);
    ranking.order().into_iter().map(|file| (file, ranking.evidence.files[file.index()])).collect()
}
