//! What this clone must have before it starts on a task.

use std::collections::BTreeSet;

use tenet_replica::Transaction;
use tenet_state::{Asks, CommitId, End, State, Task};

use crate::changing::{candidate, contains, git};
use crate::local::withheld;
use crate::{Code, Context, Error, record, sealing};

pub(crate) fn check_text(
    context: &Context,
    transaction: &Transaction,
    task: &Task,
) -> Result<(), Error> {
    let (state, id, work) = (transaction.state()?, task.id.short(), task.work());
    let is_withheld = task.admission.data.is_protected() && work.asks != Asks::Command;
    if state.is_redacted(work.text) {
        return Err(Error::new(
            Code::Redacted,
            format!("the text of task {id} is redacted"),
            "Create it anew.",
        ));
    }
    if is_withheld && context.is_guest() {
        let message =
            format!("the text of task {id} is protected, and no guest of a server gets it");
        return Err(Error::new(Code::Refused, message, "Work on it in the clone that wrote it."));
    }
    if is_withheld && withheld::text(context, work.text).is_none() {
        if let Some(data) = sealing::class(&transaction.view, work.text)? {
            let sealed = |it: Error| {
                Error::new(
                    Code::Refused,
                    format!("the text of task {id} is sealed, and {it}"),
                    it.hint,
                )
            };
            state
                .disclosure(transaction.person()?, (work.text, data))
                .map_err(|it| sealed(it.into()))?;
            return sealing::key(context).map(drop).map_err(sealed);
        }
        let message =
            format!("the text of task {id} is protected, and only the clone that wrote it has it");
        return Err(Error::new(Code::Refused, message, "Work on it there."));
    }
    Ok(())
}

/// Reads a task's sealed text into this clone, unless it is here.
pub(super) fn fetch_text(context: &Context, task: &Task) -> Result<(), Error> {
    let receipt = task.work().text;
    if task.admission.data.is_protected()
        && withheld::text(context, receipt).is_none()
        && let Some(data) = record::read(context, |view| sealing::class(view, receipt))?
    {
        withheld::keep(context, receipt, &sealing::open(context, receipt, data)?)?;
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
    (task.work().asks == Asks::Command)
        .then(|| check_merges(context, state, task, &base))
        .transpose()?;
    Ok(base)
}

/// A command may deploy what it runs on, so none runs on a merge that nobody has approved.
fn check_merges(
    context: &Context,
    state: &State,
    task: &Task,
    base: &CommitId,
) -> Result<(), Error> {
    let checkout = context.checkout();
    for change in state.departures() {
        let (end, merge) = (state.task(change.task)?.end, change.commit());
        if matches!(end, Some(End::Landed(_))) || !contains(checkout, base, merge)? {
            continue;
        }
        let args =
            ["diff-tree", "-r", "-z", "--name-only", "--no-renames", merge.as_str(), base.as_str()];
        let since = git(checkout, &args)?;
        let since = BTreeSet::from_iter(since.split('\0'));
        let (merge, review) = (merge.short(), change.review.short());
        let until = match end {
            None => format!("review {review} has approved merge {merge}"),
            _ if change.candidate.footprint.paths.iter().all(|it| since.contains(&**it)) => {
                continue;
            }
            _ => format!("merge {merge} is reverted, as review {review} did not approve it"),
        };
        return Err(Error::new(
            Code::NoWork,
            format!("task {} waits until {until}", task.id.short()),
            "",
        ));
    }
    Ok(())
}
