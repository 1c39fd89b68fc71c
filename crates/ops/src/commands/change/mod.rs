mod refresh;

use schemars::JsonSchema;
use serde::Serialize;
use tenet_state::{Act, Change, CommitId, Redaction, Refusal, ReviewId, State, TaskId, TaskState};

pub use self::refresh::{Refresh, Refreshed};
use super::review::Queue;
use crate::changing::forge;
use crate::changing::landing::Lander;
use crate::output::{counted, listed};
use crate::views::TaskView;
use crate::{Access, Code, Context, Error, Operation, Page, Render, Writing, ids, record, text};

/// List the changes that are in review, or approved and not landed
#[derive(Debug, Default, clap::Args)]
#[command(after_help = "Examples:\n  tenet change list\n  tenet change list --all")]
pub struct List {
    /// List every candidate that there has been
    #[arg(long)]
    pub all: bool,
}

/// Land a change that is approved
///
/// An approval does this by itself. It is for one that was held up, and under `land = "forge"` it
/// records the merge.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet change land 3f9a")]
pub struct Land {
    /// The id of its review or its task
    pub id: String,
    /// End a `local` landing that another clone began and will never finish. Only a person can
    #[arg(long)]
    pub abandon: bool,
    #[command(flatten)]
    pub writing: Writing,
}

/// Erase the candidates that a task has left behind, here and in each clone that syncs
///
/// Their submitter and the board can. A commit that has landed stays on its branch.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet change drop 5be1")]
pub struct Drop {
    /// A review's id for that candidate, or a task's id for all of its
    pub id: String,
    #[command(flatten)]
    pub writing: Writing,
}

/// Record that a landed change was bad. Only a person who holds the board can
///
/// Its task has then failed, and it counts against the grant that approved it. The branch stays as
/// it is. `tenet rollback` also reverts it.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet change fault 3f9a --why \"It doubled the alerts\"")]
pub struct Fault {
    /// The id of its review or its task
    pub id: String,
    /// The reason, or `-` to read it from standard input
    #[arg(long, value_name = "TEXT")]
    pub why: String,
    #[command(flatten)]
    pub writing: Writing,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Landed {
    pub task: TaskId,
    pub review: ReviewId,
    pub commit: CommitId,
    pub branch: String,
    pub land: tenet_state::Land,
    pub landed: bool,
    /// The task's.
    pub state: TaskState,
    /// Under `forge`, the remote's branch to open a pull request from.
    pub pull_from: Option<String>,
    /// The address of the pull request that Tenet has opened.
    pub pull: Option<String>,
    /// The gates that it has yet to pass on the forge.
    pub awaits: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Dropped {
    pub dropped: Vec<CommitId>,
}

impl Operation for List {
    type Answer = Queue;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Queue, Error> {
        Queue::of(context, |state| {
            let open =
                || state.open_tasks().into_iter().filter_map(|it| state.review(it.review()?));
            let mut reviews = if self.all { state.reviews() } else { open().collect() };
            reviews.retain(|review| review.task().is_some());
            reviews
        })
    }
}

impl Operation for Land {
    type Answer = Landed;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Landed, Error> {
        let change = record::read(context, |view| ids::change(view.state(), &self.id))?;
        match (Lander::wait(context)?, self.abandon) {
            (lander, true) => context.check_person().and_then(|()| lander.abandon(&change))?,
            (lander, false) => lander.land(change.review)?,
        }
        record::read(context, |view| Landed::of(view.state(), &change))
    }
}

impl Operation for Drop {
    type Answer = Dropped;
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<Dropped, Error> {
        let dropped = self.writing.transact(context, |transaction| {
            let mut dropped = Vec::new();
            for Change { candidate, .. } in self.left_behind(transaction.state()?)? {
                let why = transaction
                    .file(format!("Candidate {} was dropped.", candidate.commit).as_bytes())?;
                if !transaction.state()?.is_redacted(candidate.pack) {
                    transaction.act(candidate.pack, &Act::Redaction(Redaction { why }))?;
                }
                dropped.push(candidate.commit);
            }
            Ok(dropped)
        })?;
        record::erase_redacted(context)?;
        record::follow_redactions(context).map(|()| Dropped { dropped })
    }
}

impl Drop {
    fn left_behind(&self, state: &State) -> Result<Vec<Change>, Error> {
        let named = ids::change(state, &self.id)?;
        let reviews = match ids::review(state, &self.id) {
            Ok(review) => vec![review.id],
            Err(_) => {
                state.task(named.task)?.attempts.into_iter().flat_map(|it| it.reviews).collect()
            }
        };
        let changes = reviews.into_iter().map(|id| state.change(id));
        let mut changes = changes.collect::<Result<Vec<_>, Refusal>>()?;
        changes.retain(|change| state.awaiting(change).is_err());
        if changes.is_empty() {
            let message = format!("candidate {} can still land", named.candidate.commit.short());
            return Err(Error::new(
                Code::Refused,
                message,
                "Reject it, or cancel its task, first.",
            ));
        }
        Ok(changes)
    }
}

impl Operation for Fault {
    type Answer = TaskView;
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<TaskView, Error> {
        let why = text::REASON.read(context, &self.why)?;
        let write = || {
            self.writing.contest(context, |transaction| {
                let task = ids::task(transaction.state()?, &self.id)?.id;
                let why = self.writing.file(transaction, "the reason", &why)?;
                transaction.act(task.0, &Act::Fault(tenet_state::Fault { why }))?;
                Ok(task)
            })
        };
        let task = Lander::before_a_fault(context, write)?;
        record::read(context, |view| TaskView::one(context, view, task))
    }
}

impl Landed {
    pub(crate) fn of(state: &State, change: &Change) -> Result<Self, Error> {
        let change = &state.change(change.review)?;
        let (landed, land) = (state.has_landed(change), change.candidate.land);
        Ok(Self {
            task: change.task,
            review: change.review,
            commit: change.commit().clone(),
            branch: state.task(change.task)?.admission.work.branch,
            land,
            landed,
            state: state.state_of(&state.task(change.task)?),
            pull_from: (!landed && land == tenet_state::Land::Forge)
                .then(|| forge::branch(change.task)),
            pull: state.pull(change.task).map(|pull| pull.url),
            awaits: change.awaited(),
        })
    }
}

impl Render for Landed {
    fn render(&self, page: &mut Page) {
        let (commit, branch, task) = (self.commit.short(), &self.branch, self.task.short());
        page.line(match (&self.pull_from, self.land) {
            _ if self.state != TaskState::Done && self.landed => {
                format!("Commit {commit} had landed, and the board has faulted it.")
            }
            _ if !self.awaits.is_empty() => format!(
                "Commit {commit} lands once it has passed {} on the forge.",
                listed(&self.awaits)
            ),
            (Some(_), _) if self.pull.is_some() => format!(
                "Merge {} as it is. `tenet forge sync` or the server records that.",
                listed(&self.pull)
            ),
            (Some(from), _) => format!(
                "Commit {commit} is on the remote as `{from}`. Merge it into {branch} as it is, \
                 then run `tenet change land {task}`."
            ),
            _ if !self.landed => format!("No clone is landing commit {commit} now."),
            (_, tenet_state::Land::Local) => {
                format!("Commit {commit} is on {branch}. Task {task} is done.")
            }
            _ => format!(
                "Commit {commit} is on the remote's {branch}, for `git pull`. Task {task} is done."
            ),
        });
    }
}

impl Render for Dropped {
    fn render(&self, page: &mut Page) {
        page.line(format!(
            "Dropped {}. Other clones follow as they sync.",
            counted(self.dropped.len(), "candidate")
        ));
    }
}
