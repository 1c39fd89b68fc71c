use tenet_git::{Checkout, GitError};

use super::DiffError;
use crate::history::{commit_id, offline};

pub(super) struct Range {
    /// A commit, or the empty tree.
    pub(super) old: String,
    /// Absent for the work tree.
    pub(super) new: Option<String>,
    pub(super) ends_elsewhere: bool,
}

impl Range {
    /// `A` against the work tree, `A..B`, `A...B` from where they parted, or `A^!` for one commit.
    pub(super) fn parse(checkout: &Checkout, typed: Option<&str>) -> Result<Self, DiffError> {
        let line = |args: &[&str]| {
            offline(checkout, args, "").map(|id| String::from_utf8_lossy(&id).trim().to_owned())
        };
        let empty_tree = || line(&["hash-object", "-t", "tree", "--stdin"]);
        let head = commit_id(checkout, "HEAD")?;
        let commit = |revision: &str| {
            let revision = if revision.is_empty() { "HEAD" } else { revision };
            let unknown = || DiffError::NoCommit(revision.to_owned());
            if revision.contains(char::is_control) {
                return Err(unknown());
            }
            match commit_id(checkout, revision) {
                // Git gives up on `@{upstream}` where there is none.
                Ok(None) | Err(GitError::Failed { .. }) => Err(unknown()),
                found => found?.ok_or_else(unknown),
            }
        };
        let typed = typed.map(str::trim).unwrap_or_default();
        let (old, new) = if typed.is_empty() {
            (head.clone().map_or_else(empty_tree, Ok)?, None)
        } else if let Some((ours, theirs)) = typed.split_once("...") {
            let (ours, theirs) = (commit(ours)?, commit(theirs)?);
            let base = line(&["merge-base", &ours, &theirs]);
            (base.map_err(|_| DiffError::NoBase(typed.to_owned()))?, Some(theirs))
        } else if let Some((old, new)) = typed.split_once("..") {
            (commit(old)?, Some(commit(new)?))
        } else if let Some(only) = typed.strip_suffix("^!") {
            let new = commit(only)?;
            // The object names its parent even where a shallow clone lacks it.
            let object = line(&["cat-file", "commit", &new])?;
            let is_root = !object.lines().nth(1).is_some_and(|line| line.starts_with("parent "));
            (if is_root { empty_tree()? } else { commit(&format!("{only}^"))? }, Some(new))
        } else {
            (commit(typed)?, None)
        };
        Ok(Self { old, ends_elsewhere: new.is_some() && new != head, new })
    }
}
