use std::path::PathBuf;

use tenet_git::Checkout;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Another process is indexing the same repository.
    Waiting,
    Parsing,
    Resolving,
    /// Counts commits.
    History,
    /// Counts the past commits that were asked as tasks.
    Replaying,
}

/// How many files of a phase are done.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    pub phase: Phase,
    pub done: usize,
    pub total: usize,
}

#[derive(Default)]
pub struct Options<'a> {
    /// In place of `tenet/` in git's common directory.
    pub cache_dir: Option<PathBuf>,
    /// The repository whose cache to use, for a snapshot of it.
    pub lender: Option<&'a Checkout>,
    /// Files to take as if they were written already.
    pub overlay: Option<&'a super::Overlay>,
    /// Called from any thread.
    pub progress: Option<&'a (dyn Fn(Progress) + Sync)>,
    /// Checks every page of the cache, and not only those that the query reads.
    pub verify: bool,
}

impl Options<'_> {
    pub(crate) fn report(&self, progress: Progress) {
        if let Some(report) = self.progress {
            report(progress);
        }
    }
}
