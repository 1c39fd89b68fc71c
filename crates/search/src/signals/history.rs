//! What past commits say: which files they changed under words like the task's, and how often.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;
use tenet_graph::history::{History, Limits};
use tenet_graph::{FileId, Index};

use super::{Evidence, Signal};
use crate::Query;
use crate::bm25::{by_length, rarity, saturate};

/// For churn, a commit counts half as much for each so many that came after it.
const RECENT_COMMITS: f32 = 150.0;
/// The message of a commit with more files says little of any one.
const MAX_DESCRIBED_FILES: usize = 8;
/// The mean length of a file's messages, in commits.
const MEAN_COMMITS: f32 = 15.0;
const VOTERS: usize = 30;

/// The commits that are no sweeps and changed a file that is still there, whatever the task.
struct Edits {
    /// The history's newest commit, its length and its limits.
    of: (Option<Box<str>>, usize, Limits),
    /// Each with its place in the history, the newest first.
    files: Vec<(usize, Vec<FileId>)>,
    mean_terms: f32,
    /// By file, how many changed it, and the same with the older ones counting less.
    counts: Vec<(f32, f32)>,
}

/// One whose message has some of the task's terms.
struct Edit<'h> {
    terms: usize,
    files: &'h [FileId],
    /// The places of those in the query.
    held: Vec<usize>,
}

pub(crate) fn measure(evidence: &mut Evidence, query: &Query, history: &History) {
    let all = Edits::of(evidence.index, history);
    for ((file, _), (_, churn)) in evidence.index.paths().zip(&all.counts).filter(|it| it.1.0 > 0.0)
    {
        evidence.add(file, Signal::Churn, *churn);
    }
    let places: FxHashMap<_, _> = query.terms.iter().map(|it| it.term.short()).zip(0..).collect();
    let edits = all.files.iter().filter_map(|(commit, files)| {
        let terms = &history.commits()[*commit].terms;
        let held = Vec::from_iter(terms.iter().filter_map(|term| places.get(term).copied()));
        (!held.is_empty()).then_some(Edit { terms: terms.len(), files, held })
    });
    let (edits, mut holders) = (Vec::from_iter(edits), vec![0; query.terms.len()]);
    edits.iter().flat_map(|edit| &edit.held).for_each(|&place| holders[place] += 1);
    evidence.is_in_messages = holders.iter().map(|&commits| commits > 0).collect();
    let worth = query.terms.iter().zip(holders).map(|(wanted, holders)| {
        wanted.weight * rarity(holders, all.files.len()) * if wanted.in_title { 2.0 } else { 1.0 }
    });
    let worth: Vec<_> = worth.collect();
    best_messages(evidence, &edits, &worth, all.mean_terms);

    let mut counts = FxHashMap::<(FileId, usize), f32>::default();
    for Edit { files, held, .. } in edits.iter().filter(|it| it.files.len() <= MAX_DESCRIBED_FILES)
    {
        for &place in held {
            files.iter().for_each(|&it| *counts.entry((it, place)).or_default() += share(files));
        }
    }
    // In order, so that each file's sum is the same in every run.
    for ((file, place), count) in BTreeMap::from_iter(counts) {
        let count = by_length(count, all.counts[file.index()].0, MEAN_COMMITS, 0.6);
        evidence.add(file, Signal::Messages, worth[place] * saturate(count));
    }
}

impl Edits {
    fn of(index: &Index, history: &History) -> Arc<Self> {
        let commits = history.commits();
        let of = (commits.first().map(|it| it.id.clone()), commits.len(), history.limits());
        let last = index.derived(Mutex::<Option<Arc<Self>>>::default);
        let mut last = last.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(edits) = last.as_ref().filter(|it| it.of == of) {
            return edits.clone();
        }
        let mut known = vec![None; history.paths().len()];
        let files = commits.iter().enumerate().filter_map(|(place, commit)| {
            let files = commit.edited()?.into_iter().filter_map(|path| {
                *known[path.index()].get_or_insert_with(|| index.file(history.path(path)))
            });
            Some((place, Vec::from_iter(files))).filter(|(_, files)| !files.is_empty())
        });
        let (files, mut counts) = (Vec::from_iter(files), vec![(0.0, 0.0); index.paths().len()]);
        for (age, (_, files)) in files.iter().enumerate() {
            for file in files {
                let (all, recent) = &mut counts[file.index()];
                *all += 1.0;
                *recent += (-(age as f32) / RECENT_COMMITS).exp2();
            }
        }
        let terms: f32 = files.iter().map(|(place, _)| commits[*place].terms.len() as f32).sum();
        let mean_terms = terms / files.len().max(1) as f32;
        last.insert(Arc::new(Self { of, files, mean_terms, counts })).clone()
    }
}

fn best_messages(evidence: &mut Evidence, edits: &[Edit], worth: &[f32], mean_terms: f32) {
    let scores = edits.iter().map(|edit| {
        let shared: f32 = edit.held.iter().map(|&place| worth[place]).sum();
        (shared * saturate(by_length(1.0, edit.terms as f32, mean_terms, 0.5)), edit)
    });
    let mut scores: Vec<_> = scores.collect();
    scores.sort_by(|a, b| b.0.total_cmp(&a.0));
    for (score, Edit { files, .. }) in scores.iter().take(VOTERS) {
        let vote = (score / scores[0].0).powi(3) * share(files);
        files.iter().for_each(|&file| evidence.raise(file, Signal::BestMessage, vote));
    }
}

/// How much of a commit's message is about each of its files.
fn share(files: &[FileId]) -> f32 {
    1.0 / (files.len() as f32).sqrt()
}
