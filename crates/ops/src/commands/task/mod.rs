mod by_hand;
mod create;

use schemars::JsonSchema;
use serde::Serialize;
use tenet_state::{Act, Cancellation, State, Task, TaskId, TaskState};

pub(crate) use self::by_hand::Planning;
pub use self::by_hand::{Answer, Note, Noted, Plan};
pub use self::create::{Create, Created};
use crate::changing::forge;
use crate::changing::landing::Lander;
use crate::output::listed;
use crate::views::TaskView;
use crate::{Access, Context, Error, Operation, Page, Render, Writing, ids, record, text};

/// List the tasks that have not ended, oldest first
#[derive(Debug, Default, clap::Args)]
#[command(after_help = "Examples:\n  tenet task list\n  tenet task list --all --json")]
pub struct List {
    /// Include those that are done, failed or cancelled
    #[arg(long)]
    pub all: bool,
}

/// Show a task, with each attempt at it
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet task show 5be1")]
pub struct Show {
    /// The task's id, or that of one of its attempts or reviews
    pub id: String,
}

/// Cancel a task, and all that come after it
///
/// Its worker is fenced, and its change can no longer land. Work trees and candidates are kept.
/// Its creator and the board can cancel it.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet task cancel 5be1 --because \"Fixed upstream\"")]
pub struct Cancel {
    /// The task's id
    pub id: String,
    /// The reason, or `-` to read it from standard input
    #[arg(long, value_name = "TEXT")]
    pub because: Option<String>,
    #[command(flatten)]
    pub writing: Writing,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Tasks {
    pub tasks: Vec<TaskView>,
    /// What to say if there are none.
    #[serde(skip)]
    none: &'static str,
}

impl Tasks {
    pub(crate) fn open(
        context: &Context,
        none: &'static str,
        keep: impl Fn(&State, &Task) -> bool,
    ) -> Result<Self, Error> {
        record::read(context, |view| {
            let mut tasks = view.state().open_tasks();
            tasks.retain(|task| keep(view.state(), task));
            Ok(Self { tasks: TaskView::all(context, view, &tasks)?, none })
        })
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Cancelled {
    pub id: TaskId,
    /// Those that were cancelled with it, since they came after it.
    pub stranded: Vec<TaskId>,
    /// False when it was cancelled already.
    pub written: bool,
}

impl Operation for List {
    type Answer = Tasks;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Tasks, Error> {
        record::read(context, |view| {
            let tasks = if self.all { view.state().tasks() } else { view.state().open_tasks() };
            Ok(Tasks {
                tasks: TaskView::all(context, view, &tasks)?,
                none: "No task is open. `tenet task create TEXT` makes one.",
            })
        })
    }
}

impl Operation for Show {
    type Answer = TaskView;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<TaskView, Error> {
        record::read(context, |view| {
            TaskView::one(context, view, ids::task(view.state(), &self.id)?.id)
        })
    }
}

impl Operation for Cancel {
    type Answer = Cancelled;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Cancelled, Error> {
        let because = text::REASON.read_optional(context, self.because.as_deref())?;
        let (id, tasks) = record::read(context, |view| {
            let id = ids::member(view.state(), &self.id)?;
            Ok((id, view.state().tasks_in(id)))
        })?;
        let is_change = |task: &&Task| task.work().asks == tenet_state::Asks::Change && task.is_due;
        let changes = Vec::from_iter(tasks.iter().filter(is_change).map(|task| task.id));
        let (lander, data) =
            (Lander::wait(context)?, tasks.first().map(|it| it.admission.data).unwrap_or_default());
        changes.iter().try_for_each(|task| lander.settle(*task, true))?;
        let cancelled = self.writing.contest(context, |transaction| {
            let open = transaction.state()?.open_tasks().into_iter().map(|task| task.id);
            let mut stranded: Vec<_> = open.filter(|other| *other != id).collect();
            if transaction.state()?.state_of_id(id)? != TaskState::Cancelled {
                let because = self.writing.about(context, data).optional(
                    transaction,
                    "the reason",
                    because.as_deref(),
                )?;
                transaction.act(id.0, &Act::Cancellation(Cancellation { because }))?;
            }
            let state = transaction.state()?;
            stranded.retain(|other| state.open_task(*other).is_err());
            Ok(Cancelled { id, stranded, written: transaction.wrote() })
        })?;
        changes.iter().for_each(|task| forge::withdraw(context, *task));
        tasks
            .iter()
            .filter_map(|task| task.handoff)
            .for_each(|it| super::handoff::withdraw(context, it));
        Ok(cancelled)
    }
}

impl Render for Tasks {
    fn render(&self, page: &mut Page) {
        self.tasks.iter().for_each(|task| page.line(task.line()));
        if self.tasks.is_empty() {
            page.line(self.none);
        }
    }
}

impl Render for Cancelled {
    fn render(&self, page: &mut Page) {
        page.line(format!("Task {} is cancelled.", self.id.short()));
        if !self.stranded.is_empty() {
            let ids = listed(self.stranded.iter().map(TaskId::short));
            page.line(format!("So are those that came after it: {ids}."));
        }
    }
}
