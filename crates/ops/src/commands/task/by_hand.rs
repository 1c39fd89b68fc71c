//! What a person does to a task without a worker's lease.

use schemars::JsonSchema;
use serde::Serialize;
use tenet_record::Digest;
use tenet_replica::Transaction;
use tenet_state::{Act, Asks, CommitId, Noting, Position, Scope, Sequel, Task, TaskId};

use crate::commands::org::email;
use crate::commands::work::check_text;
use crate::performing::builtin::{self, seize};
use crate::views::TaskView;
use crate::workflows::{ASK, Order};
use crate::{
    Access, Aim, Code, Context, Error, Operation, Page, Render, Writing, changing, ids, record,
    text,
};

/// Say how far a task has come. The next worker's brief has the last four notes
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  tenet task note 5be1 \"The parser is done. The tests of dates are not\""
)]
pub struct Note {
    /// The task's id, or that of one of its attempts
    pub id: String,
    /// The note, or `-` to read it from standard input
    #[arg(allow_hyphen_values = true)]
    pub text: String,
    #[command(flatten)]
    pub writing: Writing,
}

/// Plan an ask that waits for the lead, by choosing its workflow
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  tenet task plan 5be1 edit --at src/mail --because \"One small change\""
)]
pub struct Plan {
    /// The task's id
    pub id: String,
    /// One that takes `ask` alone, such as `edit`, `judge`, `person` or `deliver`
    pub workflow: String,
    /// Keep the work to these scopes [default: those of the ask]
    #[arg(long, value_name = "SCOPE")]
    pub at: Vec<String>,
    /// Keep it for the holders of a position
    #[arg(long, value_name = "POSITION")]
    pub to: Option<String>,
    /// Whose its jobs are [default: whoever asked]
    #[arg(long, value_name = "EMAIL")]
    pub assignee: Option<String>,
    /// What its jobs discharge
    #[arg(long, value_name = "NAME")]
    pub obligation: Option<String>,
    /// The reason, or `-` to read it from standard input
    #[arg(long, value_name = "TEXT")]
    pub because: Option<String>,
    #[command(flatten)]
    pub writing: Writing,
}

/// Answer a judgment or a survey in one step, with no work tree
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet task answer 5be1 \"Nothing calls for a new practice\"")]
pub struct Answer {
    /// The task's id
    pub id: String,
    /// The answer, or `-` to read it from standard input
    #[arg(allow_hyphen_values = true)]
    pub text: String,
    #[command(flatten)]
    pub writing: Writing,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Noted {
    pub task: TaskId,
    pub notes: usize,
}

/// The choice of a workflow for an ask, whoever made it.
pub(crate) struct Planning {
    pub(crate) workflow: String,
    /// None means those of the ask.
    pub(crate) scopes: Vec<Scope>,
    pub(crate) to: Option<String>,
    pub(crate) assignee: Option<String>,
    pub(crate) obligation: Option<String>,
    pub(crate) because: Option<String>,
}

impl Operation for Note {
    type Answer = Noted;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Noted, Error> {
        let text = text::REASON.read(context, &self.text)?;
        self.writing.transact(context, |transaction| {
            let task = ids::task(transaction.state()?, &self.id)?;
            let text = self.writing.about(context, task.admission.data).file(
                transaction,
                "the note",
                &text,
            )?;
            transaction.act(task.id.0, &Act::Noting(Noting { text }))?;
            Ok(Noted { task: task.id, notes: transaction.state()?.task(task.id)?.notes.len() })
        })
    }
}

impl Operation for Plan {
    type Answer = TaskView;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<TaskView, Error> {
        let Self { id, workflow, at, to, assignee, obligation, because, writing } = self;
        let scopes = if at.is_empty() {
            Vec::new()
        } else {
            Aim { at, ..Aim::default() }.scopes(context)?
        };
        let because = text::REASON.read_optional(context, because.as_deref())?;
        let planning = Planning { workflow, scopes, to, assignee, obligation, because };
        at_once(context, &writing, (&id, &[Asks::Plan]), |transaction, held, base| {
            planning.write((context, &writing), transaction, held, base)
        })
    }
}

impl Operation for Answer {
    type Answer = TaskView;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<TaskView, Error> {
        let (writing, words) = (&self.writing, text::WORK.read(context, &self.text)?);
        at_once(
            context,
            writing,
            (&self.id, &[Asks::Judgment, Asks::Survey]),
            |transaction, (task, lease), _| {
                let text = writing.about(context, task.admission.data).file(
                    transaction,
                    "the answer",
                    &words,
                )?;
                Ok(transaction
                    .act(task.id.0, &Act::Answer(tenet_state::Answer { lease, text, sequel: None }))
                    .map(drop)?)
            },
        )
    }
}

fn at_once(
    context: &Context,
    writing: &Writing,
    (typed, kinds): (&str, &[Asks]),
    answer: impl Fn(&mut Transaction, (&Task, u64), &CommitId) -> Result<(), Error>,
) -> Result<TaskView, Error> {
    let id = writing.contest(context, |transaction| {
        let task = ids::task(transaction.state()?, typed)?;
        if !kinds.contains(&task.work().asks) {
            let message = format!("task {} asks for a {}", task.id.short(), task.work().asks);
            return Err(Error::new(
                Code::Usage,
                message,
                format!("This command is for a {}.", kinds[0]),
            ));
        }
        if task.admission.data.is_protected() {
            context.check_person()?;
        }
        if transaction.resume("attempt.answered", Some(task.id.0))?.is_none() {
            check_text(context, transaction, &task)?;
            let base = changing::base(context, &task.work().branch)?;
            let lease = seize(transaction, &task, &base)?;
            answer(transaction, (&task, lease), &base)?;
        }
        Ok(task.id)
    })?;
    builtin::advance(context)?;
    record::read(context, |view| TaskView::one(context, view, id))
}

impl Planning {
    /// Starts the workflow and answers the task in one write, so an ask is never planned twice.
    pub(crate) fn write(
        &self,
        (context, writing): (&Context, &Writing),
        transaction: &mut Transaction,
        (task, lease): (&Task, u64),
        base: &CommitId,
    ) -> Result<(), Error> {
        let (state, work) = (transaction.state()?, task.work());
        let asked =
            record::Texts::read(&transaction.view, [work.text])?.revealed(context, work.text);
        // Whoever happened to tick did not ask for it.
        let asker = match state.origin_of(task).and_then(|origin| origin.schedule) {
            Some((_, convener)) => state
                .org()
                .chart()
                .successor(&convener)
                .and_then(|it| state.org().holders(&it).into_iter().next()),
            None => state.org().person(task.author.person).map(|it| it.email.clone()),
        };
        let assignee = self.assignee.as_deref().map(email).transpose()?;
        let is_known =
            |it: &_| state.org().person_id(it).and_then(|id| state.org().person(id)).is_some();
        if let Some(stranger) =
            assignee.as_ref().filter(|it| transaction.request().agent.is_some() && !is_known(it))
        {
            return Err(Error::new(
                Code::UnknownId,
                format!("nobody in the record has the email `{stranger}`"),
                "`tenet org` shows the people.",
            ));
        }
        let order = Order {
            inputs: [(ids::label(ASK)?, asked)].into(),
            scopes: if self.scopes.is_empty() { &work.scopes } else { &self.scopes }.clone(),
            branch: work.branch.clone(),
            to: self.to.as_deref().map(Position::named),
            assignee: assignee.or(asker),
            obligation: self.obligation.as_deref().map(ids::label).transpose()?,
            priority: task.admission.priority,
            data: task.admission.data,
        };
        let start = order.bind((context, writing), transaction, &self.workflow, base)?;
        let words = format!(
            "Planned as `{}`. {}",
            start.workflow.name,
            self.because.as_deref().unwrap_or_default()
        );
        let text =
            writing.about(context, order.data).file(transaction, "the reason", words.trim_end())?;
        let root = TaskId(Digest::of(format!("tenet plan\n{}", task.id)));
        transaction.act(root.0, &Act::Start(start))?;
        let answer = tenet_state::Answer { lease, text, sequel: Some(Sequel::Execution(root)) };
        Ok(transaction.act(task.id.0, &Act::Answer(answer)).map(drop)?)
    }
}

impl Render for Noted {
    fn render(&self, page: &mut Page) {
        page.line(format!("Noted on task {}.", self.task.short()));
    }
}
