use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;
use tenet_state::{
    Act, Admission, Asks, DEFAULT_ATTEMPTS, MAX_ATTEMPTS, Position, TaskId, TaskState, Work,
};

use crate::commands::org::email;
use crate::limit::Limit;
use crate::workflows::Order;
use crate::{Access, Aim, Context, Error, Operation, Page, Render, Writing, ids, text};

const ATTEMPTS: Limit = Limit {
    noun: "count of attempts",
    default: DEFAULT_ATTEMPTS as usize,
    range: 1..=MAX_ATTEMPTS as usize,
};

/// Ask for a change to the code, for a judgment, or for a job of a person
///
/// A worker takes it with `tenet work next`. Other clones get it with the next sync.
#[derive(Debug, Default, clap::Args)]
#[command(after_help = "Examples:
  tenet task create \"Retry a send once before alerting\" --at src/mail --at tests
  tenet task create \"Document the retry\" --new docs/retry.md --after 5be1
  tenet task create \"Is the queue safe to drain twice?\" --judgment --to mail/reviewer")]
pub struct Create {
    /// What is wanted, or `-` to read it from standard input
    #[arg(allow_hyphen_values = true)]
    pub text: String,
    #[command(flatten)]
    pub aim: Aim,
    /// Wait until these tasks or workflows are done
    #[arg(long, value_name = "TASK")]
    pub after: Vec<String>,
    /// A higher one is claimed first
    #[arg(long, value_name = "N", default_value_t = 0, allow_negative_numbers = true)]
    pub priority: i16,
    /// `public`, `internal`, or for a protected task `customer` or `confidential`
    #[arg(long, value_name = "CLASS", default_value = "internal")]
    pub data: String,
    /// Keep it for the holders of a position, and give it that position's mandate
    #[arg(long, value_name = "POSITION")]
    pub to: Option<String>,
    /// Keep it for workers that name this capability
    #[arg(long, value_name = "CAPABILITY")]
    pub needs: Vec<String>,
    /// Ask for an answer in words, and no change
    #[arg(long)]
    pub judgment: bool,
    /// Make it a job for this person, and for no worker
    #[arg(long, value_name = "EMAIL", conflicts_with_all = ["judgment", "to", "needs", "attempts"])]
    pub assignee: Option<String>,
    /// What the job discharges. The practice of that name says when it is done
    #[arg(long, value_name = "NAME", requires = "assignee")]
    pub obligation: Option<String>,
    /// How many attempts it may take before it fails [default: 5]
    #[arg(long, value_name = "N")]
    pub attempts: Option<usize>,
    #[command(flatten)]
    pub writing: Writing,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Created {
    pub id: TaskId,
    pub state: TaskState,
    pub branch: String,
    /// False when an earlier try of the request had done it.
    pub written: bool,
}

impl Operation for Create {
    type Answer = Created;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Created, Error> {
        self.with(context, |_, created| Ok(created))
    }
}

impl Create {
    /// `then` adds to the same write.
    pub(crate) fn with<T>(
        self,
        context: &Context,
        then: impl Fn(&mut tenet_replica::Transaction, Created) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let (text, data) = (text::WORK.read(context, &self.text)?, text::data_class(&self.data)?);
        if data.is_protected() {
            warn_if_withheld(context)?;
        }
        let needs =
            self.needs.iter().map(|it| ids::label(it)).collect::<Result<BTreeSet<_>, _>>()?;
        let attempts = ATTEMPTS.check(self.attempts)? as u8;
        let order = Order {
            assignee: self.assignee.as_deref().map(email).transpose()?,
            obligation: self.obligation.as_deref().map(ids::label).transpose()?,
            ..Order::plain(self.aim.scopes(context)?, self.aim.branch(context)?)
        };
        let asks = match (self.judgment, &self.assignee) {
            (true, _) => Asks::Judgment,
            (_, Some(_)) => Asks::Job,
            _ => Asks::Change,
        };
        self.writing.transact(context, |transaction| {
            let after = self.after.iter().map(|it| ids::member(transaction.state()?, it));
            let after = Vec::from_iter(after.collect::<Result<BTreeSet<_>, Error>>()?);
            let work = Work {
                text: self.writing.about(context, data).file(transaction, "the text", &text)?,
                asks,
                scopes: order.scopes.clone(),
                branch: order.branch.clone(),
                to: self.to.as_deref().map(Position::named),
                needs: needs.clone(),
                attempts,
                effect: None,
                timeout_seconds: None,
                duty: (asks == Asks::Job).then(|| order.duty(context, transaction)).transpose()?,
            };
            let id = TaskId(ids::of_request("task", transaction)?);
            transaction.act(
                id.0,
                &Act::Admission(Admission { work, after, priority: self.priority, data }),
            )?;
            let (state, written) = (transaction.state()?, transaction.wrote());
            let task = state.task(id)?;
            let created = Created {
                id,
                state: state.state_of(&task),
                branch: task.admission.work.branch,
                written,
            };
            then(transaction, created)
        })
    }
}

impl Render for Created {
    fn render(&self, page: &mut Page) {
        page.line(format!(
            "Task {} is {}, on branch {}.",
            self.id.short(),
            self.state,
            self.branch
        ));
    }
}

fn warn_if_withheld(context: &Context) -> Result<(), Error> {
    let has_ledger = context.replica()?.view()?.state().ledger().is_some();
    match (has_ledger, has_ledger && context.services.seal_key()?.is_some()) {
        (_, true) => {}
        _ if context.is_guest() => {
            context.host.warn("only workers on the server's own machine will get this text")
        }
        (true, _) => {
            context.host.warn("this clone has no key to seal the text, so it is withheld here")
        }
        _ => {}
    }
    Ok(())
}
