//! What this clone must have before it starts on a task.

use std::collections::BTreeSet;

use tenet_state::{Asks, CommitId, End, State, Task};

use crate::changing::{candidate, contains, git};
use crate::local::withheld;
use crate::{Code, Context, Error};

pub(crate) fn check_text(context: &Context, state: &State, task: &Task) -> Result<(), Error> {
    let (id, work) = (task.id.short(), task.work());
    let is_withheld = task.admission.data.is_protected() && work.asks != Asks::Command;
    if state.is_redacted(work.text) {
        return Err(Error::new(
            Code::Redacted,
            format!("the text of task {id} is redacted"),
            "Create it anew.",
        ));
    }
    if is_withheld && withheld::text(context, work.text).is_none() {
        let message =
            format!("the text of task {id} is protected, and only the clone that wrote it has it");
        return Err(Error::new(Code::Refused, message, "Work on it there."));
    }
    Ok(())
}

/// A task never starts on a base that lacks a change which it comes after, at any distance.
pub(super) fn check_base(
    context: &Context,
    state: &State,
    task: &Task,
    base: CommitId,
) -> Result<CommitId, Error> {
    let before = |task: &Task| Vec::from_iter(state.tasks_before(task).iter().map(|it| it.id));
    let mut earlier = BTreeSet::from_iter(before(task));
    let mut seen = earlier.clone();
    while let Some(id) = earlier.pop_first() {
        let other = state.task(id)?;
        let Some(End::Landed(review)) = other.end else {
            // What was before a member of the same workflow is in the list already.
            let is_apart =
                other.within.is_none_or(|it| Some(it.root) != task.within.map(|it| it.root));
            if is_apart {
                earlier.extend(before(&other).into_iter().filter(|id| seen.insert(*id)));
            }
            continue;
        };
        let commit = state.change(review)?.commit().clone();
        // A commit that was amended or rebased after it landed still names its task.
        let trailer = format!("--grep={}", candidate::trailer(id));
        let search = ["rev-list", "-1", "--fixed-strings", &trailer, base.as_str()];
        if !contains(context.checkout(), &base, &commit)?
            && git(context.checkout(), &search)?.is_empty()
        {
            let (task, branch, commit) = (task.id.short(), &task.work().branch, commit.short());
            let message = format!(
                "task {task} waits until `{branch}` has commit {commit}, so pull it, or create the task anew"
            );
            return Err(Error::new(Code::NoWork, message, ""));
        }
    }
    Ok(base)
}
