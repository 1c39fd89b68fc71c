//! Moving a branch of the user's own clone.

use std::path::Path;

use tenet_git::{Checkout, GitError};
use tenet_state::CommitId;

use super::git;
use crate::{Code, Error};

/// Git itself refuses to go any way but forward, and to overwrite what is not committed.
pub(crate) fn fast_forward(
    checkout: &Checkout,
    branch: &str,
    commit: &CommitId,
    paths: &[String],
) -> Result<(), Error> {
    let full = format!("refs/heads/{branch}");
    let blocked = |why: &str| {
        let hint =
            "Nothing of yours was touched. Commit, stash, move or finish it, and approve again.";
        Error::new(Code::NotLanded, format!("`{branch}` has work in the way:\n{why}"), hint)
    };
    let worktrees = git(checkout, &["worktree", "list", "--porcelain", "-z"])?;
    let mut worktrees = worktrees.split("\0\0").map(|it| Vec::from_iter(it.split('\0')));
    let holder = worktrees.find(|it| it.contains(&format!("branch {full}").as_str()));
    let moved = match holder.and_then(|it| it.first()?.strip_prefix("worktree ")) {
        None => {
            let options = ["fetch", "-q", "--no-tags", "--no-write-fetch-head", "--no-auto-gc"];
            let refspec = format!("{commit}:{full}");
            checkout.run(&[&options[..], &["--no-recurse-submodules", ".", &refspec]].concat())
        }
        Some(folder) => {
            let there = Checkout::discover(Path::new(folder))?;
            // A merge would bring such a file back without a word.
            let deleted = git(&there, &["ls-files", "--deleted", "-z"])?;
            let mut deleted = deleted.split_terminator('\0');
            if let Some(path) = deleted.find(|it| paths.iter().any(|own| own == it)) {
                return Err(blocked(&format!("{path} is deleted, and that is not committed")));
            }
            let mut command = there.command();
            let key = format!("branch.{branch}.mergeOptions");
            command
                .args(["--config-env", &format!("{key}=TENET_NOTHING")])
                .env("TENET_NOTHING", "");
            let options = ["merge", "-q", "--ff-only", "--no-autostash", "--no-overwrite-ignore"];
            let args = [&options[..], &["--no-verify-signatures", commit.as_str()]].concat();
            command.stdout(std::process::Stdio::null());
            tenet_git::finish(command, &args, b"").map(|output| output.stdout)
        }
    };
    match moved {
        Err(GitError::Failed { stderr, .. }) => Err(blocked(&stderr)),
        moved => Ok(moved.map(drop)?),
    }
}
