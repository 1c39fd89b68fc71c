use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;
use tenet_state::{Attempt, AttemptId, AttemptStatus, CommitId, End, Task};

use crate::changing::worktree::Worktrees;
use crate::output::counted;
use crate::{Access, Context, Error, Operation, Page, Render, record};

/// Remove the work trees of attempts that have ended
///
/// One that holds anything which was never submitted is kept, unless `--force` is given. The ignored
/// files of one that was submitted go with it.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  tenet work clean\n  tenet work clean --force")]
pub struct Clean {
    /// Also remove those with files that were never submitted. Only a person can
    #[arg(long)]
    pub force: bool,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Cleaned {
    pub removed: Vec<PathBuf>,
    /// Those with files that were never submitted, and the one that the command ran in.
    pub kept: Vec<PathBuf>,
}

impl Operation for Clean {
    type Answer = Cleaned;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Cleaned, Error> {
        if self.force {
            context.check_person()?;
        }
        remove(context, self.force, |_, attempt| attempt.status != AttemptStatus::Running)
    }
}

/// Removes the work trees of the attempts that did their tasks, which would otherwise pile up.
pub(super) fn finished(context: &Context) {
    let has_landed = |task: &Task, attempt: &Attempt| matches!(task.end, Some(End::Landed(review)) if attempt.reviews.contains(&review));
    let has_answered = |task: &Task, attempt: &Attempt| {
        matches!(task.end, Some(End::Answered(_))) && attempt.status == AttemptStatus::Submitted
    };
    // No edit is kept of a task that is done by an answer.
    let removed =
        remove(context, true, has_answered).and_then(|_| remove(context, false, has_landed));
    if let Err(error) = removed {
        context.host.warn(&format!("old work trees were not removed: {error}"));
    }
}

fn remove(
    context: &Context,
    force: bool,
    is_over: impl Fn(&Task, &Attempt) -> bool,
) -> Result<Cleaned, Error> {
    let worktrees = Worktrees::of(context)?;
    let over: Vec<(AttemptId, bool, CommitId)> = record::read(context, |view| {
        let state = view.state();
        let names = worktrees.names().into_iter().filter(|name| name.len() == 8);
        let over =
            names.flat_map(|name| state.attempt_ids(&name)).map(AttemptId).filter_map(|id| {
                let task = state.task_of(id)?;
                let attempt = task.attempts.iter().find(|it| it.id == id && is_over(&task, it))?;
                let change = attempt.reviews.first().and_then(|review| state.change(*review).ok());
                Some((
                    id,
                    change.is_none(),
                    change.map_or(attempt.base.clone(), |it| it.candidate.commit),
                ))
            });
        Ok(over.collect())
    })?;
    let mut cleaned = Cleaned::default();
    for (attempt, is_unsubmitted, commit) in over {
        let path = worktrees.existing(attempt);
        let has_more = || worktrees.has_more(attempt, &commit, is_unsubmitted).unwrap_or(true);
        if worktrees.is_current(attempt) || (!force && has_more()) {
            cleaned.kept.extend(path);
        } else if let Err(error) = worktrees.remove(attempt) {
            // Another worker may have been quicker.
            worktrees.existing(attempt).map_or(Ok(()), |_| Err(error))?;
        } else {
            cleaned.removed.extend(path);
        }
    }
    Ok(cleaned)
}

impl Render for Cleaned {
    fn render(&self, page: &mut Page) {
        page.line(format!("Removed {}.", counted(self.removed.len(), "work tree")));
        let heading = "Kept, as the current folder or for files that were never submitted";
        page.section(heading, &self.kept, usize::MAX, |path| path.display().to_string());
    }
}
