use tenet_state::{Act, Resolution};

use crate::commands::task::Tasks;
use crate::views::TaskView;
use crate::{Access, Code, Context, Error, Operation, Writing, ids, record, text};

/// List the tasks whose last attempt may or may not have had its effect
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet effect list")]
pub struct List {}

/// Say what became of an unknown effect, once you have looked
///
/// Until then it is never run again. Its creator, its convener and the board can.
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  tenet effect resolve 5be1 --outcome ok --because \"The registry has 2.4.0\""
)]
pub struct Resolve {
    /// The id of its task or its attempt
    pub id: String,
    /// With `ok` the task is done. With `failed` it gets its next attempt, if it has one
    #[arg(long)]
    pub outcome: Outcome,
    /// How you know, or `-` to read it from standard input
    #[arg(long, value_name = "TEXT")]
    pub because: Option<String>,
    #[command(flatten)]
    pub writing: Writing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Outcome {
    Ok,
    Failed,
}

impl Operation for List {
    type Answer = Tasks;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Tasks, Error> {
        Tasks::open(context, "No effect is unknown.", |_, task| task.unknown().is_some())
    }
}

impl Operation for Resolve {
    type Answer = TaskView;
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<TaskView, Error> {
        let (failed, because) = (
            self.outcome == Outcome::Failed,
            text::REASON.read_optional(context, self.because.as_deref())?,
        );
        let why = because.unwrap_or_else(|| {
            format!(
                "A person found that its effect {}.",
                if failed { "failed" } else { "took place" }
            )
        });
        // The one that the person has looked at, though the remote may have a later one.
        let seen = record::read(context, |view| {
            Ok(ids::task(view.state(), &self.id).ok().and_then(|it| Some(it.unknown()?.lease)))
        })?;
        let id = self.writing.contest(context, |transaction| {
            let task = ids::task(transaction.state()?, &self.id)?;
            let earlier = match transaction.earlier().map(|step| step.outcome) {
                Some(tenet_state::Outcome::Accepted(Act::Resolution(it))) => Some(it.lease),
                _ => None,
            };
            let message = format!("task {} has no effect that is unknown", task.id.short());
            let lease = earlier.or(seen).or(task.unknown().map(|it| it.lease));
            let lease = lease.ok_or_else(|| {
                Error::new(Code::Refused, message, "`tenet effect list` shows those that are.")
            })?;
            let why = self.writing.about(context, task.admission.data).file(
                transaction,
                "the reason",
                &why,
            )?;
            transaction.act(task.id.0, &Act::Resolution(Resolution { lease, failed, why }))?;
            Ok(task.id)
        })?;
        record::read(context, |view| TaskView::one(context, view, id))
    }
}
