//! What else usually changes with some files.

use std::collections::BTreeMap;

use tenet_graph::history::{ChangeKind, History, PathId};

use crate::Trial;

/// Of a file's commits, each counts for this much of the one after it.
const AGEING: f32 = 0.97;
/// As if so many more commits had changed the file alone, so that two of two is no certainty.
const DOUBT: f32 = 1.5;
/// Once is chance.
const MIN_TOGETHER: usize = 2;
const USEFUL_PREDICTIONS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prediction {
    pub file: PathId,
    /// From 0 to 1.
    pub chance: f32,
    /// Of the files that were asked about, the one that it follows most closely.
    pub with: PathId,
    /// The commits that changed both.
    pub together: usize,
    /// The commits that changed `with`.
    pub of: usize,
}

/// The files of each commit that is no sweep, the newest first.
pub struct Edits(Vec<Vec<PathId>>);

impl Edits {
    pub fn of(history: &History) -> Self {
        Self(history.commits().iter().map(|it| it.edited().unwrap_or_default()).collect())
    }

    /// Whether any commit changed one of the files.
    pub fn know(&self, asked: &[PathId]) -> bool {
        self.0.iter().flatten().any(|file| asked.binary_search(file).is_ok())
    }

    /// The likeliest first. `asked` is in order.
    pub fn predict(&self, asked: &[PathId], exists: impl Fn(PathId) -> bool) -> Vec<Prediction> {
        predict(&self.0, asked, exists)
    }

    /// Asks about a part of each of the newest `most` commits, of the commits before it. The part
    /// can be all of it, as when a change is complete and nothing else should be named.
    pub fn replay(&self, history: &History, most: usize) -> Vec<Trial> {
        let (mut trials, mut exists) = (Vec::new(), vec![false; history.paths().len()]);
        let edited = self.0.iter().enumerate().filter(|(_, files)| !files.is_empty());
        let oldest = edited.take(most).last().map_or(0, |(age, _)| age);
        for (age, commit) in history.commits().iter().enumerate().rev() {
            let files = &self.0[age];
            if age <= oldest && !files.is_empty() {
                let count = if age % 2 == 0 { 1 } else { 1 + age / 2 % files.len() };
                let mut asked: Vec<_> =
                    files.iter().cycle().skip(age / 2 % files.len()).take(count).copied().collect();
                asked.sort();
                let found = predict(&self.0[age + 1..], &asked, |file| exists[file.index()]);
                let is_right = |it: &Prediction| files.contains(&it.file);
                trials.extend(found.first().map(|first| Trial {
                    confidence: first.chance,
                    is_right: is_right(first),
                    is_useful: found.iter().take(USEFUL_PREDICTIONS).any(is_right),
                }));
            }
            for change in &commit.changes {
                exists[change.file.index()] = change.kind != ChangeKind::Deleted;
            }
        }
        trials
    }
}

#[derive(Clone, Copy, Default)]
struct Count {
    commits: usize,
    weight: f32,
}

fn predict(
    edits: &[Vec<PathId>],
    asked: &[PathId],
    exists: impl Fn(PathId) -> bool,
) -> Vec<Prediction> {
    let (mut own, mut pairs) = (vec![Count::default(); asked.len()], BTreeMap::<_, Count>::new());
    for files in edits {
        for with in files.iter().filter_map(|file| asked.binary_search(file).ok()) {
            let weight = AGEING.powi(own[with].commits as i32);
            let add = |count: &mut Count| {
                *count = Count { commits: count.commits + 1, weight: count.weight + weight }
            };
            add(&mut own[with]);
            for &file in files.iter().filter(|file| asked.binary_search(file).is_err()) {
                add(pairs.entry((file, with)).or_default());
            }
        }
    }
    let pairs =
        pairs.into_iter().filter(|((file, _), both)| both.commits >= MIN_TOGETHER && exists(*file));
    let each = pairs.map(|((file, with), both)| Prediction {
        file,
        chance: both.weight / (own[with].weight + DOUBT),
        with: asked[with],
        together: both.commits,
        of: own[with].commits,
    });
    let mut each: Vec<_> = each.collect();
    each.sort_by(|a, b| a.file.cmp(&b.file).then(b.chance.total_cmp(&a.chance)));
    // The asked files tend to share their commits, so each further one adds less than it would alone.
    let combine = |all: &[Prediction]| {
        let misses = (0..).zip(all).map(|(place, it)| 1.0 - it.chance * 0.3_f32.powi(place));
        Prediction { chance: 1.0 - misses.product::<f32>(), ..all[0] }
    };
    let mut found: Vec<_> = each.chunk_by(|a, b| a.file == b.file).map(combine).collect();
    found.sort_by(|a, b| b.chance.total_cmp(&a.chance));
    found
}
