use std::collections::BTreeSet;

use tenet_replica::Transaction;
use tenet_state::{
    Act, Admission, DEFAULT_ATTEMPTS, Handoff, HandoffStatus, Parcel, Position, Reply, Work,
};

use super::{Handed, find};
use crate::{Access, Aim, Code, Context, Error, Operation, Writing, mailbox, record, text};

/// Accept a hand-off. A task becomes one of this record, and is done in the sender's
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet handoff accept 7c2e --at src/client")]
pub struct Accept {
    /// Its id, or a unique start of it
    pub id: String,
    #[command(flatten)]
    pub aim: Aim,
    /// Keep the task for the holders of a position
    #[arg(long, value_name = "POSITION")]
    pub to: Option<String>,
    /// The task in your own words. A protected one needs them, since its text did not cross
    #[arg(long, value_name = "TEXT")]
    pub text: Option<String>,
    #[command(flatten)]
    pub writing: Writing,
}

/// Decline a hand-off. A task goes back to the sender's workers
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet handoff decline 7c2e")]
pub struct Decline {
    /// Its id, or a unique start of it
    pub id: String,
    #[command(flatten)]
    pub writing: Writing,
}

impl Operation for Accept {
    type Answer = Handed;
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<Handed, Error> {
        let handoff = record::read(context, |view| find(view.state(), &self.id))?;
        if handoff.is_to_answer()
            && mailbox::is_withdrawn(
                &mailbox::receive(context, handoff.record, context.record_id()?)?.0,
                handoff.id,
            )
        {
            let message =
                format!("`{}` has withdrawn hand-off {}", handoff.connection, handoff.id.short());
            return Err(Error::new(Code::Refused, message, "Decline it."));
        }
        let words = text::WORK.read_optional(context, self.text.as_deref())?;
        let Parcel::Task { asks, .. } = handoff.parcel else {
            return reply(context, &self.writing, &handoff, true, |_| Ok(None));
        };
        let (scopes, branch) = (self.aim.scopes(context)?, self.aim.branch(context)?);
        reply(context, &self.writing, &handoff, true, |transaction| {
            let filer = self.writing.about(context, handoff.data);
            let text = filer.optional(transaction, "the text", words.as_deref())?.or(handoff.text);
            let hint = "Get it from the sender another way, and give it with `--text`.";
            let work = Work {
                text: text.ok_or_else(|| {
                    Error::new(Code::Usage, "a protected task crosses without its text", hint)
                })?,
                asks,
                scopes: scopes.clone(),
                branch: branch.clone(),
                to: self.to.as_deref().map(Position::named),
                needs: BTreeSet::new(),
                attempts: DEFAULT_ATTEMPTS,
                effect: None,
                timeout_seconds: None,
                duty: None,
            };
            Ok(Some(Admission { work, after: Vec::new(), priority: 0, data: handoff.data }))
        })
    }
}

impl Operation for Decline {
    type Answer = Handed;
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<Handed, Error> {
        let handoff = record::read(context, |view| find(view.state(), &self.id))?;
        reply(context, &self.writing, &handoff, false, |_| Ok(None))
    }
}

/// The same answer again only delivers it.
fn reply(
    context: &Context,
    writing: &Writing,
    handoff: &Handoff,
    accepted: bool,
    task: impl Fn(&mut Transaction) -> Result<Option<Admission>, Error>,
) -> Result<Handed, Error> {
    let written = writing.contest(context, |transaction| {
        let now = transaction.state()?.handoff(handoff.id)?;
        if now.is_outgoing || now.status != HandoffStatus::of(accepted) {
            let act = Act::Reply(Reply { accepted, task: task(transaction)? }.into());
            transaction.act(handoff.id.0, &act)?;
        }
        Ok(transaction.wrote())
    })?;
    Handed::deliver(context, handoff.id, written)
}
