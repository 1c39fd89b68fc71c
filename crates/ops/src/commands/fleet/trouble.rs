//! Why an environment waits for a person.

use tenet_replica::View;
use tenet_state::{Deploy, Environment, Label, Phase, Recall, State, TaskId};

use crate::changing::resolve;
use crate::deploying::unreverted_of;
use crate::output::listed;
use crate::views::DeployView;
use crate::{Code, Context, Error};

pub(crate) fn trouble_in(
    context: &Context,
    view: &View,
    environment: &Environment,
) -> Result<Option<Error>, Error> {
    let last = view.state().deploy(environment.last)?;
    let recalled = recalled_in(context, view, &last)?;
    Ok(trouble(&environment.name, &DeployView::new(view, &last)?, &recalled))
}

/// The tasks that were rolled back, whose changes a deploy has left running.
pub(super) fn recalled_in(
    context: &Context,
    view: &View,
    last: &Deploy,
) -> Result<Vec<TaskId>, Error> {
    let (checkout, state, name) = (context.checkout(), view.state(), &last.launch.environment);
    let recalls = state.recalls();
    let Some(running) = last.runs().filter(|_| !last.phase.is_open() && !recalls.is_empty()) else {
        return Ok(Vec::new());
    };
    if resolve(checkout, running.as_str())?.is_some() {
        return Ok(unreverted_of(checkout, running, &recalls)?.iter().map(|it| it.task).collect());
    }
    if recalls.iter().any(|it| may_run(state, name, it)) {
        context.host.warn(&format!(
            "`{name}` may still run a task that was rolled back. This clone can tell after `git fetch`."
        ));
    }
    Ok(Vec::new())
}

/// By the record alone, which does not know of a revert that went out under later commits.
fn may_run(state: &State, name: &Label, recall: &Recall) -> bool {
    let is_revert = |it: &Deploy| {
        it.phase == Phase::Kept && recall.revert.as_ref() == Some(&it.launch.revision)
    };
    let mut since = state.deploys(name).take_while(|it| !is_revert(it));
    since
        .find(|it| it.launch.changes.contains(&recall.task))
        .is_some_and(|it| it.phase == Phase::Kept)
}

pub(super) fn trouble(name: &Label, last: &DeployView, recalled: &[TaskId]) -> Option<Error> {
    let overdue = || {
        let message = format!("the deploy to `{name}` was cut off");
        Error::new(Code::Interrupted, message, "`tenet deploy` ends it.")
    };
    let recalled = recalled.first().map(|first| {
        let tasks = listed(recalled.iter().map(|it| format!("task {}", it.short())));
        let message = format!("`{name}` still runs {tasks}, though rolled back");
        let hint =
            format!("`tenet rollback {}` takes it out, or says what is in the way.", first.short());
        Error::new(Code::Refused, message, hint)
    });
    last.failure().filter(|_| last.held).or_else(|| last.overdue.then(overdue)).or(recalled)
}
