//! Work that is a person's.

mod evidence;
mod practice;

use tenet_replica::Transaction;
use tenet_state::{Act, Closing, Exception, Reassignment, Reporting, Task};

pub use self::evidence::Evidence;
pub use self::practice::Practice;
use crate::caller::identity;
use crate::commands::org::email;
use crate::commands::task::Tasks;
use crate::filing::Filer;
use crate::views::TaskView;
use crate::{Access, Code, Context, Error, Operation, Writing, ids, record, text};

/// List your open jobs
#[derive(Debug, Default, clap::Args)]
#[command(after_help = "Examples:\n  tenet job list\n  tenet job list --all")]
pub struct List {
    /// Include those of other people
    #[arg(long)]
    pub all: bool,
}

#[derive(Debug, clap::Args)]
pub struct Which {
    /// The job's id
    pub id: String,
    #[command(flatten)]
    pub writing: Writing,
}

/// Close a job of yours as done
///
/// If the practice that it was handed out under demands evidence, give that, or have someone else
/// authorize an exception first.
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  tenet job done 5be1 --note \"Signed on Tuesday\"\n  tenet job done 5be1 --evidence-file contract.pdf"
)]
pub struct Done {
    #[command(flatten)]
    pub which: Which,
    /// What to say of it, or `-` to read that from standard input
    #[arg(long, value_name = "TEXT")]
    pub note: Option<String>,
    #[command(flatten)]
    pub evidence: Evidence,
    /// Close it under the exception that was authorized for it
    #[arg(long)]
    pub excepted: bool,
}

/// Say that a job of yours will not be done, which fails it
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet job fail 5be1 --because \"The vendor has withdrawn\"")]
pub struct Fail {
    #[command(flatten)]
    pub which: Which,
    /// The reason, or `-` to read it from standard input
    #[arg(long, value_name = "TEXT")]
    pub because: String,
}

/// Give a job to another person. Its assignee, its creator and the board can
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet job reassign 5be1 carol@example.com")]
pub struct Reassign {
    #[command(flatten)]
    pub which: Which,
    /// The new assignee's email
    pub to: String,
}

/// Authorize another person to close their job without the evidence that it demands
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet job except 5be1 --because \"I saw the signed copy\"")]
pub struct Except {
    #[command(flatten)]
    pub which: Which,
    /// The reason, or `-` to read it from standard input
    #[arg(long, value_name = "TEXT")]
    pub because: String,
}

/// Report what someone outside the team decided, for a job of yours
///
/// It is recorded as your report, and never as their verdict. It closes the job only if its
/// practice allows that.
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  tenet job report 5be1 \"Approved\" --by \"Acme's counsel\" --via email --evidence-file reply.eml"
)]
pub struct Report {
    #[command(flatten)]
    pub which: Which,
    /// What they decided
    pub text: String,
    /// Who decided
    #[arg(long, value_name = "PARTY")]
    pub by: String,
    /// How you learnt of it
    #[arg(long, value_name = "CHANNEL")]
    pub via: String,
    #[command(flatten)]
    pub evidence: Evidence,
}

impl Which {
    fn act(
        &self,
        context: &Context,
        act: impl Fn(&mut Transaction, &Filer, &Task) -> Result<Act, Error>,
    ) -> Result<TaskView, Error> {
        let id = self.writing.contest(context, |transaction| {
            let task = ids::task(transaction.state()?, &self.id)?;
            let act = act(transaction, &self.writing.about(context, task.admission.data), &task)?;
            transaction.act(task.id.0, &act)?;
            Ok(task.id)
        })?;
        record::read(context, |view| TaskView::one(context, view, id))
    }
}

impl Operation for List {
    type Answer = Tasks;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Tasks, Error> {
        let own = (!self.all).then(|| identity(context)).transpose()?;
        Tasks::open(
            context,
            "No such job is open. `tenet task create TEXT --assignee EMAIL` makes one.",
            |state, task| {
                let person = own.as_ref().and_then(|email| state.org().person_id(email));
                task.job
                    .as_ref()
                    .is_some_and(|job| person.is_none_or(|it| state.is_assignee(job, it)))
            },
        )
    }
}

impl Operation for Done {
    type Answer = TaskView;
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<TaskView, Error> {
        let (note, files) = (
            text::REASON.read_optional(context, self.note.as_deref())?,
            self.evidence.read(context)?,
        );
        self.which.act(context, |transaction, filer, task| {
            let evidence =
                self.evidence.file(transaction, (&self.which.writing, filer), task, &files)?;
            let note = filer.optional(transaction, "the note", note.as_deref())?;
            Ok(Act::Closing(Closing { failed: false, note, evidence, excepted: self.excepted }))
        })
    }
}

impl Operation for Fail {
    type Answer = TaskView;
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<TaskView, Error> {
        let why = text::REASON.read(context, &self.because)?;
        self.which.act(context, |transaction, filer, _| {
            let note = Some(filer.file(transaction, "the reason", &why)?);
            Ok(Act::Closing(Closing { failed: true, note, evidence: Vec::new(), excepted: false }))
        })
    }
}

impl Operation for Reassign {
    type Answer = TaskView;
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<TaskView, Error> {
        let to = email(&self.to)?;
        self.which.act(context, |_, _, _| Ok(Act::Reassignment(Reassignment { to: to.clone() })))
    }
}

impl Operation for Except {
    type Answer = TaskView;
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<TaskView, Error> {
        let why = text::REASON.read(context, &self.because)?;
        self.which.act(context, |transaction, filer, _| {
            Ok(Act::Exception(Exception { why: filer.file(transaction, "the reason", &why)? }))
        })
    }
}

impl Operation for Report {
    type Answer = TaskView;
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<TaskView, Error> {
        let [said, by, via] =
            [&self.text, &self.by, &self.via].map(|it| text::REASON.read(context, it));
        let (said, by, via, files) = (said?, by?, via?, self.evidence.read(context)?);
        let usage = |message, hint| Error::new(Code::Usage, message, hint);
        self.which.act(context, |transaction, filer, task| {
            if email(&by).is_ok_and(|it| {
                transaction.view.state().org().person_id(&it) == transaction.person().ok()
            }) {
                return Err(usage(
                    "a report is of someone else's decision",
                    "For your own, use `tenet job done`.",
                ));
            }
            let [evidence] =
                self.evidence.file(transaction, (&self.which.writing, filer), task, &files)?[..]
            else {
                return Err(usage(
                    "a report has one piece of evidence",
                    "Give `--evidence-file PATH`, or `--evidence RECEIPT`.",
                ));
            };
            let [text, party, channel] =
                [&said, &by, &via].map(|it| filer.file(transaction, "the report", it));
            Ok(Act::Reporting(Reporting {
                party: party?,
                channel: channel?,
                text: text?,
                evidence,
            }))
        })
    }
}
