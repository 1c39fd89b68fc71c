//! Carrying messages both ways. Which are due follows from the record, so any clone can do it, at
//! any time and again.

use schemars::JsonSchema;
use serde::Serialize;
use tenet_state::{
    Act, Arrival, Connection, Delivery, Handoff, HandoffId, HandoffStatus, Label, Parcel,
};

use super::HandoffView;
use crate::mailbox::{self, Message, Offer};
use crate::output::counted;
use crate::record::{self, Texts};
use crate::{Access, Context, Error, Fault, Operation, Page, Render, Writing, text};

/// Of one connection. The rest come as these are answered.
const MAX_PENDING: usize = 100;

/// Deliver what waits to go, and take in the hand-offs and answers that have come
///
/// `tenet serve` does this by itself.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet handoff sync")]
pub struct Sync {}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Posted {
    /// The messages that the other remotes lacked.
    pub delivered: usize,
    /// The hand-offs that came, or were answered.
    pub news: Vec<HandoffView>,
    /// What was not admitted, and why.
    pub gaps: Vec<String>,
    /// The first failure to reach a remote.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
}

impl Operation for Sync {
    type Answer = Posted;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Posted, Error> {
        // The board may have approved a connection in another clone.
        crate::commands::sync::has_remote(context)?.then(|| record::pull(context)).transpose()?;
        let (mut posted, mut news) = (Posted::default(), Vec::new());
        for (name, connection) in context.org()?.connections() {
            let received = receive(context, name, connection, true).map(|(ids, gaps)| {
                news.extend(ids);
                posted.gaps.extend(gaps);
            });
            let sent = send(context, connection).map(|count| posted.delivered += count);
            let failure = received.and(sent).err();
            let named =
                failure.map(|it| Error { message: format!("connection `{name}`: {it}"), ..it });
            posted.error = posted.error.or(named);
        }
        if !news.is_empty() {
            posted.news = record::read(context, |view| {
                HandoffView::all(
                    view,
                    &Vec::from_iter(news.iter().flat_map(|id| view.state().handoff(*id))),
                )
            })?;
        }
        Ok(posted)
    }

    fn finding(answer: &Posted) -> Option<&Error> {
        answer.error.as_ref()
    }
}

pub(super) fn send(context: &Context, to: &Connection) -> Result<usize, Error> {
    let due = record::read(context, |view| {
        let state = view.state();
        let all = Vec::from_iter(state.handoffs().into_iter().filter(|it| it.record == to.record));
        let waiting = all.iter().filter(|it| it.is_outgoing && it.status == HandoffStatus::Pending);
        let texts = Texts::read(view, waiting.flat_map(|it| it.text.into_iter().chain(it.note)))?;
        let has_ended = |it: &Handoff| matches!(it.parcel, Parcel::Task { id, .. } if state.open_task(id).is_err());
        let message = |it: &Handoff| match (it.is_outgoing, it.status) {
            (true, HandoffStatus::Pending) if has_ended(it) => {
                Some(Message::Withdrawal { id: it.id })
            }
            (true, HandoffStatus::Ended) => Some(Message::Withdrawal { id: it.id }),
            (true, HandoffStatus::Pending) => {
                let text = it.text.map_or(Some(None), |digest| texts.get(digest).map(Some))?;
                let note = it.note.and_then(|digest| texts.get(digest));
                let offer = Offer {
                    parcel: it.parcel,
                    data: it.data,
                    sender: it.sender.clone(),
                    text,
                    note,
                };
                to.classes.contains(&it.data).then_some(Message::Offer(offer))
            }
            (true, _) | (false, HandoffStatus::Pending) => None,
            (false, status) => {
                Some(Message::Answer { id: it.id, accepted: status == HandoffStatus::Accepted })
            }
        };
        Ok(all.iter().filter_map(message).collect())
    })?;
    mailbox::send(context, context.record_id()?, to, due)
}

/// Gives the hand-offs that it wrote an event for, and what it left.
pub(super) fn receive(
    context: &Context,
    name: &Label,
    from: &Connection,
    takes_offers: bool,
) -> Result<(Vec<HandoffId>, Vec<String>), Error> {
    let own = context.record_id()?;
    let ((all, unread), writing) =
        (mailbox::receive(context, from.record, own)?, Writing::default());
    let id_of = |offer: &Offer| HandoffId::of(from.record, own, offer.parcel);
    let is_new = |state: &tenet_state::State, message: &Message| match message {
        Message::Offer(it) => {
            takes_offers
                && state.handoff(id_of(it)).is_err()
                && !mailbox::is_withdrawn(&all, id_of(it))
        }
        Message::Answer { id, .. } => state.handoff(*id).is_ok_and(|it| {
            it.is_outgoing && it.record == from.record && it.status == HandoffStatus::Pending
        }),
        Message::Withdrawal { .. } => false,
    };
    let unread = (unread > 0)
        .then(|| format!("From `{name}`, {} could not be read.", counted(unread, "message")));
    if !record::read(context, |view| Ok(all.iter().any(|it| is_new(view.state(), it))))? {
        return Ok((Vec::new(), Vec::from_iter(unread)));
    }
    writing.contest(context, |transaction| {
        let (mut news, mut gaps) = (Vec::new(), Vec::from_iter(unread.clone()));
        let is_waiting = |it: &Handoff| it.is_to_answer() && it.record == from.record;
        let mut pending = transaction.state()?.handoffs().into_iter().filter(is_waiting).count();
        // A try whose answer was lost has done it all.
        if !transaction.resume_all().is_empty() {
            return Ok((news, gaps));
        }
        for message in &all {
            let (id, act) = match message {
                _ if !is_new(transaction.state()?, message) => continue,
                Message::Answer { id, accepted } => {
                    (*id, Ok(Act::Delivery(Delivery { accepted: *accepted })))
                }
                Message::Offer(_) if pending >= MAX_PENDING => {
                    gaps.push(format!(
                        "`{name}` has more than {MAX_PENDING} waiting. Answer these first."
                    ));
                    continue;
                }
                Message::Offer(offer) => {
                    (id_of(offer), arrival(&writing, transaction, name, offer))
                }
                Message::Withdrawal { .. } => continue,
            };
            match act.and_then(|act| Ok(transaction.act(id.0, &act)?)) {
                Ok(_) => {
                    pending += usize::from(matches!(message, Message::Offer(_)));
                    news.push(id);
                }
                Err(error) if error.fault() == Fault::Environment => return Err(error),
                Err(error) => gaps.push(format!(
                    "Hand-off {} from `{name}` is not admitted: {error}.",
                    id.short()
                )),
            }
        }
        gaps.dedup();
        Ok((news, gaps))
    })
}

fn arrival(
    writing: &Writing,
    transaction: &mut tenet_replica::Transaction,
    name: &Label,
    offer: &Offer,
) -> Result<Act, Error> {
    let mut file = |limit: &text::Limit, what, words: &Option<String>| {
        let words = words.as_deref().map(|it| limit.cleaned(it)).transpose()?.flatten();
        writing.file_optional(transaction, what, words.as_deref())
    };
    let (text, note) = (
        file(&text::WORK, "its text", &offer.text)?,
        file(&text::REASON, "its note", &offer.note)?,
    );
    let Offer { parcel, data, sender, .. } = offer.clone();
    Ok(Act::Arrival(Arrival { connection: name.clone(), parcel, data, sender, text, note }.into()))
}

impl Render for Posted {
    fn render(&self, page: &mut Page) {
        page.line(format!(
            "{} went, and {} came.",
            counted(self.delivered, "message"),
            self.news.len()
        ));
        self.news.iter().for_each(|handoff| handoff.render(page));
        page.gaps(&self.gaps);
        self.error.iter().for_each(|error| error.render(page));
    }
}
