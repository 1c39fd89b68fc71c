//! What one record writes into its mailbox on another's remote. `docs/record/services.md` has the format.

use serde::{Deserialize, Serialize};
use tenet_record::{Email, GitRemote, Line, Mailbox, RecordId, canonical};
use tenet_state::{Connection, DataClass, HandoffId, Parcel};

use crate::{Code, Context, Error};

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Envelope {
    #[serde(rename = "letter")]
    format: u32,
    from: RecordId,
    to: RecordId,
    #[serde(flatten)]
    content: Message,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Message {
    Offer(Offer),
    Answer {
        id: HandoffId,
        accepted: bool,
    },
    /// The sender no longer waits for an answer.
    Withdrawal {
        id: HandoffId,
    },
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Offer {
    pub(crate) parcel: Parcel,
    pub(crate) data: DataClass,
    pub(crate) sender: Email,
    pub(crate) text: Option<String>,
    pub(crate) note: Option<String>,
}

/// Counts those that the other's mailbox lacked.
pub(crate) fn send(
    context: &Context,
    from: RecordId,
    to: &Connection,
    messages: Vec<Message>,
) -> Result<usize, Error> {
    if messages.is_empty() {
        return Ok(0);
    }
    let line = |content| {
        canonical(&Envelope { format: FORMAT, from, to: to.record, content }).map(Line::of)
    };
    let lines = messages.into_iter().map(line).collect::<Result<Vec<_>, _>>()?;
    let delivered = Mailbox::of(&GitRemote::at(context.checkout(), &to.url), from).deliver(&lines);
    delivered.map_err(|error| Error {
        hint: "It is recorded here. `tenet handoff sync` delivers it once you can push there."
            .to_owned(),
        ..error.into()
    })
}

/// The messages of one record to this one, and how many lines there were none.
pub(crate) fn receive(
    context: &Context,
    from: RecordId,
    to: RecordId,
) -> Result<(Vec<Message>, usize), Error> {
    let remote =
        GitRemote::configured(context.checkout()).map_err(|error| match Error::from(error) {
            error if error.code == Code::NoRemote => {
                Error { message: format!("{error}, so no message can arrive"), ..error }
            }
            error => error,
        })?;
    let lines = Mailbox::of(&remote, from).read()?;
    let envelopes =
        lines.iter().filter_map(|line| serde_json::from_slice::<Envelope>(line.bytes()).ok());
    let own = envelopes.filter(|it| (it.format, it.from, it.to) == (FORMAT, from, to));
    let messages = Vec::from_iter(own.map(|it| it.content));
    let unread = lines.len() - messages.len();
    Ok((messages, unread))
}

pub(crate) fn is_withdrawn(messages: &[Message], handoff: HandoffId) -> bool {
    messages.iter().any(|it| matches!(it, Message::Withdrawal { id } if *id == handoff))
}
