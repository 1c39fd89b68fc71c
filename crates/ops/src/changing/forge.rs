//! The branch from which a pull request is opened.

use tenet_record::{BranchMove, GitRemote, Remote};
use tenet_state::{Change, Decision, Land, State, TaskId};

use super::landing::approved;
use crate::{Context, Error, record};

pub(crate) fn branch(task: TaskId) -> String {
    format!("tenet-task/{}", task.short())
}

pub(crate) fn offer(context: &Context, change: &Change) -> Result<(), Error> {
    push(context, change.task, change.candidate.commit.as_str())
}

pub(crate) fn remove(context: &Context, task: TaskId) -> Result<(), Error> {
    push(context, task, "")
}

/// Takes a task's branch off the remote, if its commit may no longer land.
pub(crate) fn withdraw(context: &Context, task: TaskId) {
    let is_stopped = record::read(context, |view| Ok(is_stopped(view.state(), task) == Some(true)));
    if let Err(error) = is_stopped.and_then(|it| it.then(|| remove(context, task)).transpose()) {
        context
            .host
            .warn(&format!("close the pull request of task {} by hand: {error}", task.short()));
    }
}

fn is_stopped(state: &State, id: TaskId) -> Option<bool> {
    let task = state.task(id).ok().filter(|_| approved(state, id).is_none())?;
    let last = state.change(*task.attempts.iter().flat_map(|it| &it.reviews).last()?).ok()?;
    // The forge refuses a commit that never had an approval, so that discussion can go on.
    let shown = state.pull(id).and_then(|pull| state.review(pull.review));
    let is_harmless = shown
        .is_some_and(|it| it.verdicts.iter().all(|it| it.verdict.decision != Decision::Approve));
    Some(last.candidate.land == Land::Forge && !state.has_landed(&last) && !is_harmless)
}

fn push(context: &Context, task: TaskId, to: &str) -> Result<(), Error> {
    let (remote, branch) = (GitRemote::configured(context.checkout())?, branch(task));
    let from = remote.branch(&branch)?;
    if from.as_deref().unwrap_or_default() != to {
        remote.carry(Some(BranchMove { branch, from, to: to.to_owned() }));
        remote.push(&[])?;
    }
    Ok(())
}
