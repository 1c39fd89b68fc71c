//! Files that change together.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::{ChangeKind, Commit, History, PathId};

/// A commit of more files is a sweep, such as a reformat, and ties none of them together.
pub const MAX_COMPANION_FILES: usize = 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Companion {
    pub file: PathId,
    /// Of the files that were asked about, the one that it follows most closely.
    pub with: PathId,
    /// The commits that changed both.
    pub together: usize,
    /// The commits that changed `with`, and were small enough to count.
    pub of: usize,
}

impl Companion {
    /// Whether it happened often enough, three times and in a third of the commits, to expect it.
    pub fn is_usual(&self) -> bool {
        self.together >= 3 && self.together * 3 >= self.of
    }

    /// The share of the commits, less for one that rests on few.
    fn strength(&self) -> usize {
        self.together * 1_000_000 / (self.of + 2)
    }
}

impl History {
    /// The other files that were changed with any of those that `is_asked` picks, the closest
    /// first. Some may have been deleted since.
    pub fn companions(&self, is_asked: impl Fn(&str) -> bool) -> Vec<Companion> {
        let asked: Vec<_> = self.paths().map(|(_, path)| is_asked(path)).collect();
        let (mut commits, mut pairs) = (FxHashMap::default(), FxHashMap::default());
        for files in self.commits.iter().filter_map(Commit::edited) {
            let (inside, outside): (Vec<_>, Vec<_>) =
                files.into_iter().partition(|file| asked[file.0 as usize]);
            for with in inside {
                *commits.entry(with).or_insert(0) += 1;
                outside.iter().for_each(|&file| *pairs.entry((file, with)).or_insert(0) += 1);
            }
        }
        let pairs = pairs.into_iter();
        let mut found: Vec<_> = pairs
            .map(|((file, with), together)| Companion { file, with, together, of: commits[&with] })
            .collect();
        found.sort_by_key(|it| (!it.is_usual(), Reverse(it.strength()), it.file, it.with));
        let mut seen = vec![false; self.paths.len()];
        found.retain(|it| !std::mem::replace(&mut seen[it.file.0 as usize], true));
        found
    }
}

impl Commit {
    /// The files that it changed and left in place, unless it is a sweep.
    pub fn edited(&self) -> Option<Vec<PathId>> {
        (self.changes.len() <= MAX_COMPANION_FILES).then(|| {
            let changes = self.changes.iter().filter(|change| change.kind != ChangeKind::Deleted);
            let mut files: Vec<_> = changes.map(|change| change.file).collect();
            files.sort();
            files.dedup();
            files
        })
    }
}
