//! The commits behind a work tree: who changed which files, and which files change together.
//!
//! What a commit changed never changes, so it is read from git once and kept by its id. Which
//! commits count is asked again whenever `HEAD` moves. So a rebase or a branch switch needs no
//! care of its own, and an updated history equals a cold one.

mod authors;
mod companions;
mod lineage;
mod log;
mod snapshot;
mod update;

use serde::{Deserialize, Serialize};

pub use self::authors::Author;
pub use self::companions::{Companion, MAX_COMPANION_FILES};
pub use self::log::messages;
pub(crate) use self::log::{commit_id, offline};
pub use self::snapshot::{Snapshot, SnapshotError};
use crate::words::ShortTerm;

/// How many of the newest commits are read, merges included.
pub const MAX_COMMITS: usize = 10_000;

/// A path's place in one [`History`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PathId(u32);

impl PathId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Commit {
    pub id: Box<str>,
    pub parents: Vec<Box<str>>,
    /// As the commit has it. [`History::authors`] applies the mailmap.
    pub author: Author,
    /// When it was authored, from the Unix epoch.
    pub time_seconds: i64,
    pub subject: Box<str>,
    /// The first distinct terms of its message.
    pub terms: Box<[ShortTerm]>,
    /// Empty for a merge.
    pub changes: Vec<Change>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    pub kind: ChangeKind,
    /// What the file was called in this commit.
    pub path: PathId,
    /// What it is called after all later renames.
    pub file: PathId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ChangeKind {
    Added,
    Modified,
    Deleted,
    Renamed { from: PathId },
}

/// Why a history is not all that happened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    /// There are more than [`MAX_COMMITS`].
    pub is_cut: bool,
    /// The clone lacks the older commits.
    pub is_shallow: bool,
    /// The clone may lack old content, so a rename is seen only if the content stayed the same.
    pub is_partial: bool,
    /// Commits that are left out because a partial clone lacks their trees.
    pub unfetched: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct History {
    /// Each before its parents, and otherwise the newest first.
    commits: Vec<Commit>,
    /// In order.
    paths: Vec<Box<str>>,
    limits: Limits,
}

impl History {
    /// Each before its parents, and otherwise the newest first.
    pub fn commits(&self) -> &[Commit] {
        &self.commits
    }

    pub fn limits(&self) -> Limits {
        self.limits
    }

    pub fn path(&self, id: PathId) -> &str {
        &self.paths[id.0 as usize]
    }

    /// Every path that a commit changed, in order.
    pub fn paths(&self) -> impl ExactSizeIterator<Item = (PathId, &str)> {
        (0..self.paths.len() as u32).map(PathId).zip(self.paths.iter().map(|path| &**path))
    }

    pub fn path_id(&self, path: &str) -> Option<PathId> {
        self.paths.binary_search_by(|known| (**known).cmp(path)).ok().map(|at| PathId(at as u32))
    }

    /// The history as it was when a commit, given by its full id, was `HEAD`. Nothing of its
    /// future is left, not even the later names of its files.
    pub fn as_of(&self, commit: &str) -> Option<Self> {
        let mut wanted = rustc_hash::FxHashSet::from_iter([commit]);
        let mut builder = lineage::Builder::default();
        for commit in &self.commits {
            if wanted.remove(&*commit.id) {
                wanted.extend(commit.parents.iter().map(|parent| &**parent));
                builder.add(commit, |path| self.path(path));
            }
        }
        Some(builder.finish(self.limits)).filter(|history| !history.commits.is_empty())
    }
}
