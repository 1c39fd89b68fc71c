//! Why an environment waits for a person.

use tenet_replica::View;
use tenet_state::{Deploy, Environment, Label, TaskId};

use crate::deploying::unreverted_of;
use crate::views::DeployView;
use crate::{Code, Context, Error};

pub(crate) fn trouble_in(
    context: &Context,
    view: &View,
    environment: &Environment,
) -> Result<Option<Error>, Error> {
    let last = view.state().deploy(environment.last)?;
    let recalled = recalled_in(context, view, &last);
    Ok(trouble(&environment.name, &DeployView::new(view, &last)?, &recalled))
}

/// The tasks that were rolled back, whose changes a deploy has left running. A clone that lacks one
/// of the commits cannot tell.
pub(super) fn recalled_in(context: &Context, view: &View, last: &Deploy) -> Vec<TaskId> {
    let settled = last.runs().filter(|_| !last.phase.is_open());
    let recalls =
        settled.and_then(|it| unreverted_of(context.checkout(), it, &view.state().recalls()).ok());
    recalls.into_iter().flatten().map(|it| it.task).collect()
}

pub(super) fn trouble(name: &Label, last: &DeployView, recalled: &[TaskId]) -> Option<Error> {
    let overdue = || {
        let message = format!("the deploy to `{name}` was cut off");
        Error::new(Code::Interrupted, message, "`tenet deploy` ends it.")
    };
    let recalled = recalled.first().map(|task| {
        let message = format!("`{name}` still runs task {}, which was rolled back", task.short());
        Error::new(
            Code::Refused,
            message,
            format!("`tenet deploy --to {name}` deploys its revert."),
        )
    });
    last.failure().filter(|_| last.held).or_else(|| last.overdue.then(overdue)).or(recalled)
}
