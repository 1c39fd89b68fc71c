//! The branches of code on a remote, which a landing moves together with the record.

use tenet_git::GitError;

use super::GitRemote;
use crate::{RecordError, Remote, Revision};

/// A branch that goes with a push, unless it has left `from`.
#[derive(Clone, Debug)]
pub struct BranchMove {
    pub branch: String,
    /// Absent for a branch that the remote must lack.
    pub from: Option<String>,
    /// Empty to delete it.
    pub to: String,
}

impl GitRemote<'_> {
    /// The commit that a branch is at there, which this clone then has. No ref moves.
    pub fn branch(&self, name: &str) -> Result<Option<String>, RecordError> {
        self.commit_at(&format!("refs/heads/{name}"))
    }

    /// As [`Self::branch`], for any ref.
    pub fn commit_at(&self, full: &str) -> Result<Option<String>, RecordError> {
        let args = ["ls-remote", "--refs", "--", self.name(), full];
        let listing = self.ask(self.checkout.command(), &args)?;
        let mut refs = listing.lines().filter_map(|line| line.split_once('\t'));
        let Some((tip, _)) = refs.find(|(_, name)| *name == full) else { return Ok(None) };
        self.have(tip).map(|()| Some(tip.to_owned()))
    }

    /// Fetches a commit that this clone lacks.
    pub fn have(&self, commit: &str) -> Result<(), RecordError> {
        match self.checkout.run(&["cat-file", "-e", commit]) {
            Err(GitError::Failed { .. }) => self.fetch(&[&Revision(commit.to_owned())]),
            found => Ok(found.map(drop)?),
        }
    }

    /// Has the pushes from here on also make this move, or fail whole.
    pub fn carry(&self, branch: Option<BranchMove>) {
        self.carried.replace(branch);
    }
}
