//! The organizations that share one record.

use schemars::JsonSchema;
use serde::Serialize;
use tenet_record::Email;
use tenet_state::{Act, Consent, Motion, Owner, Position, TaskId};

use super::org::{Asked, Asking, email};
use crate::output::listed;
use crate::views::TaskView;
use crate::{Access, Context, Error, Operation, Page, Render, Style, Writing, ids, record, text};

/// Propose to make people members of an owner, and of no other
///
/// An owner's positions are those that a batch gives it. Once it has a member, only members hold
/// them and do their work.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet owner add acme bob@acme.example eve@acme.example")]
pub struct Add {
    /// The owner's name
    pub owner: String,
    /// Their emails
    #[arg(required = true)]
    pub email: Vec<String>,
    #[command(flatten)]
    pub asking: Asking,
}

/// Propose to return people to the record's own team
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet owner remove bob@acme.example")]
pub struct Remove {
    /// Their emails
    #[arg(required = true)]
    pub email: Vec<String>,
    #[command(flatten)]
    pub asking: Asking,
}

/// List the owners, with their members, their positions and the tasks that wait for them
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet owner list")]
pub struct List {}

/// Let your owner's workers take a task that another owner has asked for
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet owner accept 5be1")]
pub struct Accept {
    #[command(flatten)]
    pub answering: Answering,
}

/// Cancel a task that another owner has asked of yours
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  tenet owner decline 5be1 --because \"It is outside the contract\""
)]
pub struct Decline {
    #[command(flatten)]
    pub answering: Answering,
}

#[derive(Debug, clap::Args)]
pub struct Answering {
    /// The task's id, or a unique start of it
    pub task: String,
    /// The reason, or `-` to read it from standard input
    #[arg(long, value_name = "TEXT")]
    pub because: Option<String>,
    #[command(flatten)]
    pub writing: Writing,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Owners {
    /// The record's own team is first.
    pub owners: Vec<OwnerView>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct OwnerView {
    /// Null for the record's own team.
    pub name: Owner,
    pub members: Vec<Email>,
    pub positions: Vec<Position>,
    /// The tasks of other owners that it has yet to accept.
    pub offered: Vec<TaskId>,
}

fn ask(
    context: &Context,
    asking: &Asking,
    owner: &Owner,
    emails: &[String],
) -> Result<Asked, Error> {
    let member = |typed: &String| Ok(Motion::Member { email: email(typed)?, owner: owner.clone() });
    let motions = emails.iter().map(member).collect::<Result<Vec<_>, Error>>()?;
    asking.ask(context, &[], |_| Ok(motions.clone()))
}

impl Operation for Add {
    type Answer = Asked;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Asked, Error> {
        ask(context, &self.asking, &Owner(Some(ids::label(&self.owner)?)), &self.email)
    }
}

impl Operation for Remove {
    type Answer = Asked;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Asked, Error> {
        ask(context, &self.asking, &Owner::default(), &self.email)
    }
}

impl Operation for List {
    type Answer = Owners;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Owners, Error> {
        record::read(context, |view| {
            let (state, org, open) = (view.state(), view.state().org(), view.state().open_tasks());
            let names = [None].into_iter().chain(org.owners().into_iter().cloned().map(Some));
            let owners = names.map(Owner).map(|name| {
                let is_it = |owner: Option<Owner>| owner.as_ref() == Some(&name);
                let members = org
                    .people()
                    .filter(|it| org.owner_of(it.id) == name && !org.has_retired(it.id));
                OwnerView {
                    members: members.map(|it| it.email.clone()).collect(),
                    positions: org
                        .chart()
                        .posts
                        .keys()
                        .filter(|it| is_it(org.owner_at(it)))
                        .cloned()
                        .collect(),
                    offered: open
                        .iter()
                        .filter(|it| is_it(state.offered_to(it)))
                        .map(|it| it.id)
                        .collect(),
                    name: name.clone(),
                }
            });
            Ok(Owners { owners: owners.collect() })
        })
    }
}

impl Operation for Accept {
    type Answer = TaskView;
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<TaskView, Error> {
        self.answering.answer(context, true)
    }
}

impl Operation for Decline {
    type Answer = TaskView;
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<TaskView, Error> {
        self.answering.answer(context, false)
    }
}

impl Answering {
    fn answer(&self, context: &Context, accepted: bool) -> Result<TaskView, Error> {
        let because = text::REASON.read_optional(context, self.because.as_deref())?;
        let id = self.writing.contest(context, |transaction| {
            let task = ids::task(transaction.state()?, &self.task)?;
            let filer = self.writing.about(context, task.admission.data);
            let because = filer.optional(transaction, "the reason", because.as_deref())?;
            transaction.act(task.id.0, &Act::Consent(Consent { accepted, because }))?;
            Ok(task.id)
        })?;
        record::read(context, |view| TaskView::one(context, view, id))
    }
}

impl Render for Owners {
    fn render(&self, page: &mut Page) {
        for OwnerView { name, members, positions, offered } in &self.owners {
            page.styled(Style::Label, format!("Owner: {name}"));
            let offered = listed(offered.iter().map(TaskId::short));
            let facts = [
                ("Members", listed(members)),
                ("Positions", listed(positions)),
                ("To accept", offered),
            ];
            for (label, value) in facts.iter().filter(|(_, value)| !value.is_empty()) {
                page.line(format!("  {label}: {value}"));
            }
        }
    }
}
