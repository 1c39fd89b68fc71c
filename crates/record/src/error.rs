use std::io;
use std::path::PathBuf;

use tenet_git::GitError;

use crate::LedgerError;

#[derive(Debug, thiserror::Error)]
pub enum RecordError {
    #[error(transparent)]
    Git(#[from] GitError),
    #[error(transparent)]
    Ledger(#[from] LedgerError),
    #[error("cannot write {}: {source}", path.display())]
    Write { path: PathBuf, source: io::Error },
    #[error("the record is damaged: {0}")]
    Damaged(String),
    #[error("git config tenet.ref is `{0}`, which cannot name a ref")]
    BadRef(String),
    #[error("the record moved while this was being written")]
    Moved,
    #[error("this repository has {0}")]
    NoRemote(String),
    #[error("cannot read the remote `{remote}`: {why}")]
    Unreachable { remote: String, why: String },
    #[error("{name} on the remote `{remote}` is not a commit")]
    NotACommit { remote: String, name: String },
    #[error("the remote `{remote}` did not take the push: {why}")]
    Push { remote: String, why: String, failure: PushFailure },
    #[error("cannot use the key {}: {why}", path.display())]
    Key { path: PathBuf, why: String },
    #[error("another writer has held the record for over {0} seconds")]
    Busy(u64),
    #[error("{what} has {bytes} bytes, and the limit is {limit}")]
    TooLarge { what: &'static str, bytes: usize, limit: usize },
    #[error("cannot encode an event: {0}")]
    Encode(#[from] serde_json::Error),
    #[error("the system gave no random bytes: {0}")]
    Random(getrandom::Error),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PushFailure {
    /// Another push moved a ref, or held its lock.
    Contended,
    /// The remote's own rules declined refs outside `refs/heads/`.
    CustomRefs,
    /// The remote's own rules declined the branches.
    Branches,
    NotAtomic,
    /// As for lack of rights, or a broken connection.
    Other,
}

impl RecordError {
    pub(crate) fn check_size(what: &'static str, bytes: usize, limit: usize) -> Result<(), Self> {
        if bytes > limit { Err(Self::TooLarge { what, bytes, limit }) } else { Ok(()) }
    }
}
