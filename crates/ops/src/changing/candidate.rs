//! A candidate's commit: making it, and what it may not hold.

use std::path::Path;
use std::process::Stdio;

use tenet_git::{Checkout, GitError};
use tenet_graph::history::Snapshot;
use tenet_state::{CommitId, Refusal, Scope, TaskId, covers_path};

use super::{commit_id, git};
use crate::{Code, Error, Writing};

const LINK: &str = "120000";
const SUBMODULE: &str = "160000";

pub(crate) fn trailer(task: TaskId) -> String {
    format!("Tenet-Task: {task}")
}

/// One commit on `base` with all that the work tree holds, whatever its worker has committed.
pub(crate) fn seal(worktree: &Checkout, base: &CommitId, message: &str) -> Result<CommitId, Error> {
    let args = ["commit-tree", &tree(worktree, base)?, "-p", base.as_str()];
    let commit = worktree.run_with_input(&args, message.as_bytes())?;
    commit_id(String::from_utf8_lossy(&commit).trim().to_owned())
}

/// A commit that is no worker's, from these arguments of `git commit-tree`.
pub(crate) fn by_tenet(
    checkout: &Checkout,
    email: &str,
    args: &[&str],
    message: &str,
) -> Result<CommitId, Error> {
    let mut command = checkout.command();
    for role in ["AUTHOR", "COMMITTER"] {
        command.env(format!("GIT_{role}_NAME"), "Tenet").env(format!("GIT_{role}_EMAIL"), email);
    }
    command.stdout(Stdio::piped());
    let args = [&["commit-tree", "--no-gpg-sign"], args].concat();
    let printed = tenet_git::finish(command, &args, message.as_bytes())?.stdout;
    commit_id(String::from_utf8_lossy(&printed).trim().to_owned())
}

pub(crate) fn tree(worktree: &Checkout, base: &CommitId) -> Result<String, Error> {
    let unmerged = git(worktree, &["diff-files", "--name-only", "--diff-filter=U", "-z"])?;
    let has_markers = |path: &&str| {
        let bytes = std::fs::read(worktree.root().join(path)).unwrap_or_default();
        bytes.split(|byte| *byte == b'\n').any(|line| line.starts_with(b"<<<<<<< "))
    };
    if let Some(path) = unmerged.split_terminator('\0').find(has_markers) {
        let message = format!("{path} still has the markers of a conflict");
        return Err(Error::new(Code::Conflict, message, "Resolve it, and submit again."));
    }
    worktree.run(&["add", "--all"])?;
    unstage_untouched(worktree, base)?;
    Ok(git(worktree, &["write-tree"])?)
}

/// `git add` also rewrites a file that nobody touched, if its line ends break the attributes.
fn unstage_untouched(worktree: &Checkout, base: &CommitId) -> Result<(), Error> {
    let raw = git(worktree, &["diff-index", "--cached", "-z", "--diff-filter=M", base.as_str()])?;
    let raw = Vec::from_iter(raw.split_terminator('\0'));
    let files = raw.as_chunks().0.iter().filter_map(|[modes, path]| {
        let [old, new, blob, ..] = modes.strip_prefix(':')?.split(' ').collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let is_plain =
            old == new && old.starts_with("100") && !path.contains(['\n', '\r', '"', '\u{fffd}']);
        is_plain.then_some((old, blob, *path))
    });
    let files: Vec<_> = files.collect();
    let paths = String::from_iter(files.iter().map(|(.., path)| format!("{path}\n")));
    let hashes = worktree
        .run_with_input(&["hash-object", "--no-filters", "--stdin-paths"], paths.as_bytes())?;
    let hashes = String::from_utf8_lossy(&hashes);
    let same = files.iter().zip(hashes.lines()).filter(|((_, blob, _), hash)| blob == hash);
    let rows =
        String::from_iter(same.map(|((mode, blob, path), _)| format!("{mode} {blob}\t{path}\0")));
    Ok(worktree
        .run_with_input(&["update-index", "-z", "--index-info"], rows.as_bytes())
        .map(drop)?)
}

/// The same change, with its author and message, on another base.
pub(crate) fn rebase(
    checkout: &Checkout,
    old: &CommitId,
    base: &CommitId,
) -> Result<CommitId, Error> {
    let snapshot = Snapshot::of(checkout)?;
    let there = snapshot.check_out(base.as_str())?;
    let identity =
        git(checkout, &["show", "-s", "--no-show-signature", "--format=%an%n%ae", old.as_str()])?;
    let (name, email) = identity.split_once('\n').unwrap_or_default();
    let mut command = there.command();
    command.env("GIT_OBJECT_DIRECTORY", checkout.common_dir().join("objects"));
    command
        .envs([("GIT_COMMITTER_NAME", name), ("GIT_COMMITTER_EMAIL", email)])
        .stdout(Stdio::null());
    let args = ["cherry-pick", "--no-gpg-sign", "--keep-redundant-commits", old.as_str()];
    if let Err(failure) = tenet_git::finish(command, &args, b"") {
        let paths = git(there, &["diff", "--name-only", "--diff-filter=U", "-z"])?;
        let paths = Vec::from_iter(paths.split_terminator('\0')).join(", ");
        let message = format!("the change conflicts with its branch in {paths}");
        return Err(if paths.is_empty() {
            failure.into()
        } else {
            Error::new(Code::Conflict, message, "")
        });
    }
    commit_id(git(there, &["rev-parse", "HEAD"])?)
}

/// The source diff, with `context` lines around each hunk.
pub(crate) fn patch(
    checkout: &Checkout,
    [base, commit]: [&CommitId; 2],
    context: u8,
) -> Result<String, GitError> {
    let options =
        ["-c", "core.quotePath=false", "diff-tree", "-r", "-M", "--ignore-submodules=none"];
    git(
        checkout,
        &[&options[..], &[&format!("-U{context}"), base.as_str(), commit.as_str()]].concat(),
    )
}

/// The pack is compressed, so the screen for credentials sees the added lines here.
pub(crate) fn screen(
    checkout: &Checkout,
    writing: &Writing,
    ends: [&CommitId; 2],
) -> Result<(), Error> {
    for file in patch(checkout, ends, 0)?.split("\ndiff --git ") {
        let name = file.lines().find_map(|line| line.strip_prefix("+++ b/")).unwrap_or_default();
        let added = file.lines().filter_map(|line| line.strip_prefix('+')).skip(1);
        let what = format!("what the change adds to {}", name.trim_end());
        writing.screen(&what, Vec::from_iter(added).join("\n").as_bytes())?;
    }
    Ok(())
}

/// Refuses a submodule that is added or moved, whose commit no signer could see, and a link by which the change would reach outside its scopes.
/// `root` is a clean checkout of it.
pub(crate) fn check_links(
    checkout: &Checkout,
    root: &Path,
    [base, commit]: [&CommitId; 2],
    scopes: &[Scope],
) -> Result<(), Error> {
    let raw =
        git(checkout, &["diff-tree", "-r", "-z", "--no-renames", base.as_str(), commit.as_str()])?;
    let (raw, covers) = (Vec::from_iter(raw.split_terminator('\0')), covers_path(scopes));
    for [modes, path] in raw.as_chunks().0 {
        let leaves = match modes.trim_start_matches(':').split(' ').collect::<Vec<_>>()[..] {
            [_, SUBMODULE, ..] => format!("{path}, a repository of its own,"),
            [_, LINK, _, blob, ..] => {
                let target = git(checkout, &["cat-file", "blob", blob])?;
                if destination(root, path, &target).is_some_and(|it| covers(&it)) {
                    continue;
                }
                format!("{target}, where the link {path} leads,")
            }
            _ => continue,
        };
        return Err(Refusal::OutOfScope(leaves).into());
    }
    Ok(())
}

/// Absent if it leaves the repository, enters `.git`, or goes by way of another link.
fn destination(root: &Path, link: &str, target: &str) -> Option<String> {
    let mut steps: Vec<_> = link.split('/').collect();
    steps.pop().filter(|_| !target.starts_with('/'))?;
    for step in target.split('/') {
        match step {
            "" | "." => {}
            ".." => _ = steps.pop()?,
            step if step.eq_ignore_ascii_case(".git") => return None,
            step => steps.push(step),
        }
        if root.join(steps.join("/")).is_symlink() {
            return None;
        }
    }
    Some(steps.join("/"))
}
