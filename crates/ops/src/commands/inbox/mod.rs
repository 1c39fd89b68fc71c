//! Letters: what an agent or a person leaves for whoever comes to some code, a position or a task.

mod answer;
mod grouping;
mod list;
mod tool;
mod turn;

use schemars::JsonSchema;
use serde::Serialize;
use tenet_replica::Transaction;
use tenet_state::{Act, Addressee, Letter, LetterId, LetterStatus, Posting, Scope, State, TaskId};

pub use self::answer::{Close, Reply};
pub use self::list::{Inbox, LetterGroup, LetterView, List, Show};
pub use self::tool::Errand;
pub use self::turn::{IntoConcern, IntoTask};
use crate::bounds::Bounds;
use crate::{Access, Code, Context, Error, Operation, Page, Render, Writing, ids, record, text};

/// Whom a letter is for.
#[derive(Clone, Debug, Default, clap::Args)]
#[group(id = "address", multiple = false)]
pub struct Address {
    /// For whoever works on this code: a folder, a file, a symbol or a glob
    #[arg(long, value_name = "SCOPE")]
    pub at: Option<String>,
    /// For the holders of this position
    #[arg(long)]
    pub position: Option<String>,
    /// For whoever works on this task
    #[arg(long)]
    pub task: Option<String>,
}

/// Leave a letter for some code, a position or a task
///
/// It binds nobody. A brief counts the letters on its code, and never quotes them.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  tenet inbox leave \"The retry test is flaky under load\" --at src/mail
  tenet inbox leave \"Please look at the new timeout\" --position mail/reviewer")]
pub struct Leave {
    /// What to say, or `-` to read it from standard input
    #[arg(allow_hyphen_values = true)]
    pub text: String,
    #[command(flatten)]
    pub to: Address,
    /// An earlier letter on the same problem. This one goes to the same place unless you name another
    #[arg(long, value_name = "ID")]
    pub about: Option<String>,
    #[command(flatten)]
    pub writing: Writing,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Posted {
    pub id: LetterId,
    pub to: String,
    pub status: LetterStatus,
    /// The task that it became.
    pub task: Option<TaskId>,
    /// Whether it became a concern.
    pub concern: bool,
    /// The other letters that were closed with it.
    pub with: Vec<LetterId>,
    /// False when an earlier try of the request had done it.
    pub written: bool,
}

impl Address {
    fn read(&self, context: &Context) -> Result<Option<Addressee>, Error> {
        if let Some(task) = &self.task {
            let task = record::read(context, |view| ids::task(view.state(), task))?;
            if task.admission.data.is_protected() {
                return Err(Error::new(
                    Code::Refused,
                    "the task is protected, and letters are kept in git",
                    "`tenet task note` keeps a text as the task's own are kept.",
                ));
            }
            return Ok(Some(Addressee::Task(task.id)));
        }
        let position =
            self.position.as_ref().map(|it| format!("{}:{}", Scope::POSITION, it.trim()));
        let scope = |typed| {
            context.with_index(|index| {
                Ok(Bounds::named(context, index, std::slice::from_ref(&typed))?.scopes.remove(0))
            })
        };
        self.at.clone().or(position).map(|typed| scope(typed).map(Addressee::Scope)).transpose()
    }
}

impl Operation for Leave {
    type Answer = Posted;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Posted, Error> {
        let (said, to) = (text::ENTRY.read(context, &self.text)?, self.to.read(context)?);
        self.writing.transact(context, |transaction| {
            let about =
                self.about.as_deref().map(|it| letter(transaction.state()?, it)).transpose()?;
            let nobody = || {
                Error::new(
                    Code::Usage,
                    "the letter is for nobody",
                    "Name a scope with `--at`, a `--position` or a `--task`.",
                )
            };
            let to = to.clone().or(about.as_ref().map(|it| it.to.clone())).ok_or_else(nobody)?;
            let (id, text) = (
                ids::of_request("letter", transaction)?,
                self.writing.file(transaction, "the letter", &said)?,
            );
            transaction
                .act(id, &Act::Posting(Posting { to, text, about: about.map(|it| it.id) }))?;
            Posted::new(transaction, LetterId(id))
        })
    }
}

fn letter(state: &State, typed: &str) -> Result<Letter, Error> {
    let found = ids::look_up(typed, |start| state.letter_ids(start))?
        .and_then(|id| state.letter(LetterId(id)));
    found.ok_or_else(|| {
        ids::unknown(
            "letter",
            typed,
            "`tenet inbox list --all` shows them, and `tenet sync` gets those of other clones.",
        )
    })
}

/// A sentence on the letters that wait at some code, if any do. One for the root is for no code in particular.
pub(crate) fn waiting_at(state: &State, places: &[tenet_state::Place]) -> Option<String> {
    let is_here = |it: &&Letter| matches!(&it.to, Addressee::Scope(to) if *to != Scope::Root && places.iter().any(to.coverage()));
    let letters = state.letters();
    let ids = Vec::from_iter(
        letters
            .iter()
            .filter(|it| it.status() != LetterStatus::Closed)
            .filter(is_here)
            .map(|it| it.id.short()),
    );
    (!ids.is_empty()).then(|| {
        format!(
            "{} left at this code, which nobody has ratified: {}. `tenet inbox show ID` reads one.",
            crate::counted(ids.len(), "letter"),
            crate::output::some(&ids, 3)
        )
    })
}

impl Posted {
    fn new(transaction: &Transaction, id: LetterId) -> Result<Self, Error> {
        let letter = letter(transaction.state()?, &id.to_string())?;
        Ok(Self {
            id,
            to: letter.to.to_string(),
            status: letter.status(),
            task: None,
            concern: false,
            with: Vec::new(),
            written: transaction.wrote(),
        })
    }
}

impl Render for Posted {
    fn render(&self, page: &mut Page) {
        let task = match self.task {
            Some(task) => format!(" It became task {}.", task.short()),
            None if self.concern => " It became a concern, which `tenet signals` shows.".to_owned(),
            None => String::new(),
        };
        let with = if self.with.is_empty() {
            String::new()
        } else {
            format!(" Closed with it: {}.", crate::listed(self.with.iter().map(|it| it.short())))
        };
        page.line(format!(
            "Letter {}, for {}, is {}.{with}{task}",
            self.id.short(),
            self.to,
            list::in_words(self.status)
        ));
    }
}
