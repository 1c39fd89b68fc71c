//! What past commits say: which files they changed under words like the task's, and how often.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use tenet_graph::FileId;
use tenet_graph::history::{Commit, History};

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

struct Edit<'h> {
    commit: &'h Commit,
    files: Vec<FileId>,
    /// The places in the query of the terms that its message has.
    held: Vec<usize>,
}

pub(crate) fn measure(evidence: &mut Evidence, query: &Query, history: &History) {
    let edits = edits(evidence, query, history);
    let (mut holders, mut commits) = (vec![0; query.terms.len()], vec![0.0; evidence.files.len()]);
    for (age, edit) in edits.iter().enumerate() {
        edit.held.iter().for_each(|&place| holders[place] += 1);
        for &file in &edit.files {
            commits[file.index()] += 1.0;
            evidence.add(file, Signal::Churn, (-(age as f32) / RECENT_COMMITS).exp2());
        }
    }
    evidence.is_in_messages = holders.iter().map(|&commits| commits > 0).collect();
    let worth = query.terms.iter().zip(holders).map(|(wanted, holders)| {
        wanted.weight * rarity(holders, edits.len()) * if wanted.in_title { 2.0 } else { 1.0 }
    });
    let worth: Vec<_> = worth.collect();
    best_messages(evidence, &edits, &worth);

    let mut counts = BTreeMap::<(FileId, usize), f32>::new();
    for Edit { files, held, .. } in edits.iter().filter(|it| it.files.len() <= MAX_DESCRIBED_FILES)
    {
        for &place in held {
            files.iter().for_each(|&it| *counts.entry((it, place)).or_default() += share(files));
        }
    }
    for ((file, place), count) in counts {
        let count = by_length(count, commits[file.index()], MEAN_COMMITS, 0.6);
        evidence.add(file, Signal::Messages, worth[place] * saturate(count));
    }
}

/// The commits that are no sweeps and changed a file that is still there, the newest first.
fn edits<'h>(evidence: &Evidence, query: &Query, history: &'h History) -> Vec<Edit<'h>> {
    let places: FxHashMap<_, _> = query.terms.iter().map(|it| it.term.short()).zip(0..).collect();
    let (index, mut known) = (evidence.index, vec![None; history.paths().len()]);
    let edits = history.commits().iter().filter_map(|commit| {
        let files = commit.edited()?.into_iter().filter_map(|path| {
            *known[path.index()].get_or_insert_with(|| index.file(history.path(path)))
        });
        let held = commit.terms.iter().filter_map(|term| places.get(term).copied()).collect();
        Some(Edit { commit, files: files.collect(), held }).filter(|edit| !edit.files.is_empty())
    });
    edits.collect()
}

fn best_messages(evidence: &mut Evidence, edits: &[Edit], worth: &[f32]) {
    let length = |edit: &Edit| edit.commit.terms.len() as f32;
    let mean = edits.iter().map(length).sum::<f32>() / edits.len().max(1) as f32;
    let scores = edits.iter().filter(|edit| !edit.held.is_empty()).map(|edit| {
        let shared: f32 = edit.held.iter().map(|&place| worth[place]).sum();
        (shared * saturate(by_length(1.0, length(edit), mean, 0.5)), edit)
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
