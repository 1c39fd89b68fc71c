//! A coding agent at work in a private clone, out of sight of the repository and its record.

use std::path::Path;
use std::time::Duration;

use tempfile::TempDir;
use tenet_git::Checkout;
use tenet_runner::{Errand, Harness, Report};
use tenet_state::{Asks, Micros};

use super::backend::Backend;
use super::meter::Meter;
use super::{Said, Sitting};
use crate::changing::git;
use crate::changing::worktree::Worktrees;
use crate::commands::work::Submitted;
use crate::confining::without_repositories;
use crate::{Error, local};

const INSTRUCTIONS: &str = "You are in a private clone, whose git history cannot be written. \
    Do the task below by editing files, and end with a few words on what you did. \
    If it asks for a judgment, your last message is the answer.";

pub(crate) fn work(sitting: &Sitting, meter: &Meter) -> Result<Submitted, Error> {
    let worktree = Worktrees::of(sitting.context)?.open(sitting.claimed.attempt)?;
    sitting.work(&mut |refusal, is_wanted| {
        let folder = scratch()?;
        lay_out(&worktree, sitting.claimed.base.as_str(), folder.path())?;
        let said = meter.errand(
            &format!("{INSTRUCTIONS}\n\n{}", sitting.prompt(refusal)),
            folder.path(),
            is_wanted,
        );
        // Also after a failure, so that what it did is not lost.
        if sitting.claimed.asks == Asks::Change {
            copy(&worktree, folder.path(), worktree.root())?;
        }
        said.map(Said::Summary)
    })
}

pub(super) fn scratch() -> Result<TempDir, Error> {
    let made = tempfile::Builder::new().prefix("tenet-harness-").tempdir();
    made.map_err(|error| local::failed("write", &std::env::temp_dir(), error))
}

/// A repository with the base alone, and the work tree's files. It borrows no object, so it has
/// nothing of the record.
fn lay_out(worktree: &Checkout, base: &str, folder: &Path) -> Result<(), Error> {
    let format =
        format!("--object-format={}", git(worktree, &["rev-parse", "--show-object-format"])?);
    worktree.run(&["init", "-q", "--template=", &format, &folder.to_string_lossy()])?;
    let clone = Checkout::discover(folder)?;
    let objects =
        git(worktree, &["rev-list", "--objects", "--no-walk", "--no-object-names", base])?;
    let packs = clone.git_dir().join("objects/pack/pack");
    worktree.run_with_input(
        &["pack-objects", "-q", &packs.to_string_lossy()],
        format!("{objects}\n").as_bytes(),
    )?;
    let shallow = clone.git_dir().join("shallow");
    std::fs::write(&shallow, format!("{base}\n"))
        .map_err(|error| local::failed("write", &shallow, error))?;
    clone.run(&["update-ref", "HEAD", base])?;
    clone.run(&["read-tree", base])?;
    worktree.run(&["add", "--all"])?;
    Ok(worktree
        .run(&["checkout-index", "--all", &format!("--prefix={}/", folder.display())])
        .map(drop)?)
}

/// Makes `to` hold what `from` holds, by way of the work tree's own git, which the harness never saw.
fn copy(worktree: &Checkout, from: &Path, to: &Path) -> Result<(), Error> {
    let within = |folder: &Path, args: &[&str]| {
        git(worktree, &[&["--work-tree", &folder.to_string_lossy()], args].concat())
    };
    let before = git(worktree, &["write-tree"])?;
    within(from, &["add", "--all", ":/"])?;
    let after = git(worktree, &["write-tree"])?;
    worktree.run(&["read-tree", &before])?;
    Ok(within(to, &["read-tree", "--reset", "-u", "--no-recurse-submodules", &after]).map(drop)?)
}

pub(super) fn run(
    meter: &Meter,
    (backend, harness): (&Backend, Harness),
    (prompt, folder): (&str, &Path),
    left: Option<Micros>,
    is_wanted: &dyn Fn() -> bool,
) -> Result<Report, Error> {
    let home = local::home()?.join("harness").join(harness.to_string());
    std::fs::create_dir_all(&home).map_err(|error| local::failed("write", &home, error))?;
    let sandbox = meter.confining.sandbox(meter.context)?;
    let mut sandbox = sandbox.map(|it| without_repositories(meter.context, it)).transpose()?;
    sandbox.iter_mut().for_each(|it| it.writable.push(home.clone()));
    let errand = Errand {
        harness,
        prompt: prompt.to_owned(),
        folder,
        home: &home,
        model: backend.name.clone(),
        url: backend.url.clone(),
        key: backend.key()?,
        allowance_micros: left.map(Micros::get),
        limit: Duration::from_secs(backend.timeout_seconds),
        sandbox: sandbox.as_ref(),
    };
    Ok(errand.run(&mut || is_wanted())?)
}
