//! Past commits as tasks whose answers are known.

use tenet_git::{Checkout, GitError};
use tenet_graph::history::{self, ChangeKind, Commit, History, Snapshot, SnapshotError};
use tenet_graph::{Index, IndexError, Language, Options, is_test_path};

use crate::{Aids, Query, Request, Trial, find};

/// So many commits share one old tree, which is from before all of them.
const COMMITS_PER_TREE: usize = 10;
/// A commit of more source files is no one task.
const MAX_SOURCE_FILES: usize = 3;
const USEFUL_HITS: usize = 5;

#[derive(Debug, thiserror::Error)]
pub enum ReplayError {
    #[error(transparent)]
    Git(#[from] GitError),
    #[error(transparent)]
    Snapshot(#[from] SnapshotError),
    #[error(transparent)]
    Index(#[from] IndexError),
}

/// Asks the message of each of the newest `most` commits that changed a few source files, of a
/// tree and a history that hold nothing of that commit or of any later one.
pub fn replay(
    checkout: &Checkout,
    history: &History,
    most: usize,
    progress: impl Fn(usize, usize),
) -> Result<Vec<Trial>, ReplayError> {
    let tasks = history.commits().iter().map(|commit| (commit, sources(history, commit)));
    let tasks = tasks.filter(|(commit, files)| {
        commit.parents.len() == 1 && (1..=MAX_SOURCE_FILES).contains(&files.len())
    });
    let tasks: Vec<_> = tasks.take(most).collect();
    if tasks.is_empty() {
        return Ok(Vec::new());
    }
    let (snapshot, mut trials) = (Snapshot::of(checkout)?, Vec::new());
    for (round, block) in tasks.chunks(COMMITS_PER_TREE).enumerate() {
        progress(round * COMMITS_PER_TREE, tasks.len());
        // Children come before their parents, so no commit of the block is behind its last.
        let base = &block[block.len() - 1].0.parents[0];
        let before = history.as_of(base).unwrap_or_default();
        let ids: Vec<_> = block.iter().map(|(commit, _)| &*commit.id).collect();
        let messages = history::messages(checkout, &ids)?;
        let ask = |index: &Index| {
            let known = block.iter().zip(&messages);
            let known =
                known.filter(|((_, files), _)| files.iter().any(|it| index.file(it).is_some()));
            known
                .filter_map(|((_, files), task)| trial(index, &before, task, files))
                .collect::<Vec<_>>()
        };
        match Index::read(snapshot.move_to(base)?, &Options::default(), ask) {
            // A mistake in the settings of that time has been mended since.
            Err(IndexError::Settings(_)) => {}
            asked => trials.extend(asked?),
        }
    }
    Ok(trials)
}

/// The source files that a commit changed, by the names that they had before it.
fn sources<'h>(history: &'h History, commit: &Commit) -> Vec<&'h str> {
    let paths = commit.changes.iter().filter_map(|change| match change.kind {
        ChangeKind::Added => None,
        ChangeKind::Renamed { from } => Some(history.path(from)),
        ChangeKind::Modified | ChangeKind::Deleted => Some(history.path(change.path)),
    });
    paths.filter(|path| Language::of_path(path).is_code() && !is_test_path(path)).collect()
}

/// Absent if the answer is `abstain` at any threshold.
fn trial(index: &Index, history: &History, task: &str, right: &[&str]) -> Option<Trial> {
    let (query, aids) =
        (Query::read(index, task), Aids { history: Some(history), ..Aids::default() });
    let request =
        Request { query: &query, limit: USEFUL_HITS, one_per_file: true, within: None, aids };
    let found = find(index, &request);
    let is_right = |hit: &crate::Hit| right.contains(&index.path(hit.place.file));
    (found.advice != crate::Advice::Abstain).then(|| Trial {
        confidence: found.confidence,
        is_right: found.hits.first().is_some_and(is_right),
        is_useful: found.hits.iter().any(is_right),
    })
}
