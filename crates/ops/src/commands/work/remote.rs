//! Code to and from a worker that has neither the work tree nor a clone.

use std::path::Path;
use std::process::Stdio;

use base64::prelude::{BASE64_STANDARD, Engine};
use schemars::JsonSchema;
use serde::Serialize;
use tenet_git::{Checkout, GitError};
use tenet_state::{AttemptStatus, CommitId, Refusal};

use super::Held;
use crate::changing::worktree::Worktrees;
use crate::changing::{candidate, git};
use crate::commands::receipt::read_file;
use crate::{Access, Code, Context, Error, Operation, Page, Render, record};

const MAX_BUNDLE_BYTES: usize = 64 << 20;
const MAX_PATCH_BYTES: usize = 8 << 20;

/// Get the code of a running attempt as a git bundle, with no history and no record
///
/// Its branch `base` has the files of the attempt's base, and `work` those of its work tree.
#[derive(Debug, clap::Args)]
pub struct Source {
    #[command(flatten)]
    pub held: Held,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Bundle {
    pub base: CommitId,
    /// For `git clone`.
    pub bundle_base64: String,
}

impl Operation for Source {
    type Answer = Bundle;
    const ACCESS: Access = Access::Work;

    fn run(self, context: &Context) -> Result<Bundle, Error> {
        self.held.check_own(context)?;
        let (_, attempt) = record::read(context, |view| self.held.find(view.state()))?;
        if attempt.status != AttemptStatus::Running {
            return Err(Refusal::Fenced(attempt.status).into());
        }
        let worktree = Worktrees::of(context)?.open(attempt.id)?;
        worktree.run(&["add", "--all"])?;
        let commit = |args: &[&str]| candidate::by_tenet(&worktree, "", args, "As handed out\n");
        let base = commit(&[&format!("{}^{{tree}}", attempt.base)])?;
        let work = commit(&[&git(&worktree, &["write-tree"])?, "-p", base.as_str()])?;
        let pack = worktree.run_with_input(
            &["pack-objects", "-q", "--revs", "--stdout"],
            format!("{work}\n").as_bytes(),
        )?;
        if pack.len() > MAX_BUNDLE_BYTES {
            let message = format!("the code packs to more than {} MiB", MAX_BUNDLE_BYTES >> 20);
            let hint = format!("Fetch commit {} from the git remote.", attempt.base);
            return Err(Error::new(Code::TooLarge, message, hint));
        }
        // `git bundle` takes only refs, and these commits are to have none here.
        let format = git(&worktree, &["rev-parse", "--show-object-format"])?;
        let refs = format!("{base} refs/heads/base\n{work} refs/heads/work\n{work} HEAD\n");
        let head = format!("# v3 git bundle\n@object-format={format}\n{refs}\n");
        let bundle_base64 = BASE64_STANDARD.encode([head.into_bytes(), pack].concat());
        Ok(Bundle { base: attempt.base, bundle_base64 })
    }
}

/// Makes a work tree hold its base with this patch. One that does not apply changes nothing.
pub(super) fn apply(
    context: &Context,
    worktree: &Checkout,
    base: &CommitId,
    patch: &Path,
) -> Result<(), Error> {
    let tree = tree(context, worktree, base, patch)?;
    worktree.run(&["add", "--all"])?;
    Ok(worktree.run(&["read-tree", "--reset", "-u", &tree]).map(drop)?)
}

pub(super) fn tree(
    context: &Context,
    checkout: &Checkout,
    base: &CommitId,
    patch: &Path,
) -> Result<String, Error> {
    let patch = read_file(context, patch, MAX_PATCH_BYTES)?;
    let scratch = tempfile::tempdir().map_err(tenet_graph::history::SnapshotError::from)?;
    let aside = |args: &[&str], input: &[u8]| {
        let mut command = checkout.command();
        command.env("GIT_INDEX_FILE", scratch.path().join("index")).stdout(Stdio::piped());
        tenet_git::finish(command, args, input).map(|output| output.stdout)
    };
    aside(&["read-tree", base.as_str()], b"")?;
    aside(&["apply", "--cached", "--whitespace=nowarn", "-"], &patch).map_err(
        |error| match error {
            GitError::Failed { stderr, .. } => Error::new(
                Code::BadFile,
                format!("the patch does not apply to {}: {stderr}", base.short()),
                "Make it with `git add --all` and `git diff --cached --binary` against the base.",
            ),
            other => other.into(),
        },
    )?;
    Ok(String::from_utf8_lossy(&aside(&["write-tree"], b"")?).trim().to_owned())
}

impl Render for Bundle {
    fn render(&self, page: &mut Page) {
        page.line(&self.bundle_base64);
    }
}
