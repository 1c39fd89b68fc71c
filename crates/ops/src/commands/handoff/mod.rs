//! Work and receipts that cross between records.

mod answer;
mod connection;
mod exchange;
mod list;

use schemars::JsonSchema;
use serde::Serialize;
use tenet_state::{Act, DataClass, Dispatch, Handoff, HandoffId, Parcel, State};

pub use self::answer::{Accept, Decline};
pub use self::connection::{Connect, Disconnect};
pub use self::exchange::Sync;
pub use self::list::{HandoffView, List};
use crate::{Access, Context, Error, Operation, Page, Render, Writing, ids, record, sealing, text};

/// Offer a task, or a receipt's digest, to the record of a connection
///
/// The task waits until the other team answers, and is done only if they accept. A protected task
/// crosses without its text. Sending the same again only delivers what has not arrived.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  tenet handoff send payments --task 5be1 --note \"It is in your retry loop\"
  tenet handoff send auditors --receipt 9d1a --data confidential")]
pub struct Send {
    /// The connection's name
    pub connection: String,
    /// A change or a judgment that is ready
    #[arg(long, value_name = "TASK", required_unless_present = "receipt")]
    pub task: Option<String>,
    /// A receipt, whose body stays here
    #[arg(long, value_name = "DIGEST", conflicts_with = "task")]
    pub receipt: Option<String>,
    /// The receipt's class, unless it is a protected one's own [default: internal]
    #[arg(long, value_name = "CLASS", requires = "receipt")]
    pub data: Option<String>,
    /// A few words for the other team, which enter the git of both
    #[arg(long, value_name = "TEXT")]
    pub note: Option<String>,
    #[command(flatten)]
    pub writing: Writing,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Handed {
    #[serde(flatten)]
    pub handoff: HandoffView,
    /// False when it was so already.
    pub written: bool,
}

impl Operation for Send {
    type Answer = Handed;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Handed, Error> {
        let (name, own) = (ids::label(&self.connection)?, context.record_id()?);
        let note = text::REASON.read_optional(context, self.note.as_deref())?;
        let class = self.data.as_deref().map_or(Ok(DataClass::Internal), text::data_class)?;
        let (id, written) = self.writing.contest(context, |transaction| {
            let (view, state) = (&transaction.view, transaction.state()?);
            let (parcel, data) = match &self.task {
                Some(typed) => {
                    let task = ids::task(state, typed)?;
                    (Parcel::Task { id: task.id, asks: task.work().asks }, task.admission.data)
                }
                None => {
                    let digest =
                        super::receipt::find(view, self.receipt.as_deref().unwrap_or_default())?;
                    (
                        Parcel::Receipt { digest },
                        sealing::protection(view, digest)?.unwrap_or(class),
                    )
                }
            };
            let id = HandoffId::of(own, state.org().carrier(&name, data)?.record, parcel);
            if state.handoff(id).is_err() {
                let note = self.writing.file_optional(transaction, "the note", note.as_deref())?;
                transaction.act(
                    id.0,
                    &Act::Dispatch(Dispatch { connection: name.clone(), parcel, data, note }),
                )?;
            }
            Ok((id, transaction.wrote()))
        })?;
        Handed::deliver(context, id, written)
    }
}

impl Handed {
    /// Writing comes first, so nothing arrives that this record does not know it sent.
    fn deliver(context: &Context, id: HandoffId, written: bool) -> Result<Self, Error> {
        let handoff = record::read(context, |view| {
            Ok(HandoffView::all(view, &[view.state().handoff(id)?])?.remove(0))
        })?;
        exchange::send(context, context.org()?.connection(&handoff.connection)?)?;
        Ok(Self { handoff, written })
    }
}

/// For a hand-off whose task has ended.
pub(crate) fn withdraw(context: &Context, id: HandoffId) {
    if let Err(error) = Handed::deliver(context, id, false) {
        let id = id.short();
        context.host.warn(&format!(
            "hand-off {id} stands until `tenet handoff sync` withdraws it: {error}"
        ));
    }
}

fn find(state: &State, typed: &str) -> Result<Handoff, Error> {
    let id = ids::look_up(typed, |start| state.handoff_ids(start))?;
    let id = id
        .ok_or_else(|| ids::unknown("hand-off", typed, "`tenet handoff sync` fetches new ones."))?;
    Ok(state.handoff(HandoffId(id))?)
}

impl Render for Handed {
    fn render(&self, page: &mut Page) {
        self.handoff.render(page);
        (!self.written)
            .then(|| page.line("It was so already. One thing crosses to one record once."));
    }
}
