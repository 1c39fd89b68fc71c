//! Acts on the hand-off that is the event's entity, and the end of a connection.

use serde::{Deserialize, Serialize};
use tenet_record::{Digest, Email};

use super::Occasion;
use super::task::check_owner;
use crate::{
    Admission, Asks, DataClass, End, Handoff, HandoffId, HandoffStatus, Label, Parcel, Refusal,
    State, Task, TaskState,
};

/// Offers something to the record of a connection. It is delivered after it is written.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dispatch {
    pub connection: Label,
    pub parcel: Parcel,
    pub data: DataClass,
    /// A receipt.
    pub note: Option<Digest>,
}

/// Admits what the record of a connection has offered. It binds nobody.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Arrival {
    pub connection: Label,
    pub parcel: Parcel,
    pub data: DataClass,
    pub sender: Email,
    /// Receipts.
    pub text: Option<Digest>,
    pub note: Option<Digest>,
}

/// A person accepts or declines what has arrived.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reply {
    pub accepted: bool,
    /// What a task that is accepted becomes here.
    pub task: Option<Admission>,
}

/// Takes in the other record's answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Delivery {
    pub accepted: bool,
}

/// Its entity is the other record.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Disconnection {
    pub connection: Label,
    /// A receipt.
    pub why: Digest,
}

impl Arrival {
    fn handoff(
        &self,
        state: &State,
        occasion: &Occasion,
        is_outgoing: bool,
    ) -> Result<Handoff, Refusal> {
        let Self { connection, parcel, data, sender, text, note } = self.clone();
        let record = state.org().carrier(&connection, data)?.record;
        let own = state.record().ok_or(Refusal::OtherRecord)?;
        let (from, to) = if is_outgoing { (own, record) } else { (record, own) };
        let id = HandoffId::of(from, to, parcel);
        if id.0 != occasion.entity {
            return Err(Refusal::WrongEntity);
        }
        if let Ok(earlier) = state.handoff(id) {
            return Err(Refusal::NoChange(format!(
                "hand-off {} is {}",
                id.short(),
                earlier.status
            )));
        }
        let has_text = match parcel {
            Parcel::Task { asks: Asks::Change | Asks::Judgment, .. } => !data.is_protected(),
            Parcel::Task { asks, .. } => {
                return Err(Refusal::Forbidden(format!("a {asks} cannot be handed off")));
            }
            Parcel::Receipt { .. } => false,
        };
        if text.is_some() != has_text {
            let why = "a task that is not protected crosses with its text, and nothing else does";
            return Err(Refusal::Malformed(why.to_owned()));
        }
        let (time, status) = (occasion.time, HandoffStatus::Pending);
        Ok(Handoff {
            id,
            is_outgoing,
            connection,
            record,
            parcel,
            data,
            sender,
            text,
            note,
            time,
            status,
        })
    }

    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        state.put_handoff(&self.handoff(state, occasion, false)?);
        Ok(())
    }
}

impl Dispatch {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        let Self { connection, parcel, data, note } = self.clone();
        let task = match parcel {
            Parcel::Task { id, .. } => Some(state.task(id)?),
            Parcel::Receipt { digest } if state.is_redacted(digest) => {
                return Err(Refusal::Redacted(digest));
            }
            Parcel::Receipt { digest } => {
                state.receipt(digest).map(|_| None).ok_or(Refusal::UnknownReceipt(digest))?
            }
        };
        let text = task.as_ref().map(|it| it.work().text).filter(|_| !data.is_protected());
        let sender = state.org().person(occasion.author.person).ok_or(Refusal::UnknownPerson)?;
        let sent = Arrival { connection, parcel, data, sender: sender.email.clone(), text, note };
        let handoff = sent.handoff(state, occasion, true)?;
        if let Some(task) = task {
            if (Parcel::Task { id: task.id, asks: task.work().asks }, task.admission.data)
                != (parcel, data)
            {
                return Err(Refusal::Malformed("the task is of another kind or class".to_owned()));
            }
            match state.state_of(&task) {
                TaskState::Ready => check_owner(state, &task, occasion)?,
                other => return Err(Refusal::TaskIs { task: task.id, state: other }),
            }
            state.put_task(Task { handoff: Some(handoff.id), ..task });
        }
        state.put_handoff(&handoff);
        Ok(())
    }
}

fn pending(state: &State, occasion: &Occasion, is_outgoing: bool) -> Result<Handoff, Refusal> {
    let handoff = state.handoff(HandoffId(occasion.entity))?;
    let id = handoff.id.short();
    match handoff.status {
        _ if handoff.is_outgoing != is_outgoing => Err(Refusal::Forbidden(format!(
            "hand-off {id} is for the record that gets it to answer"
        ))),
        HandoffStatus::Pending => Ok(handoff),
        status => Err(Refusal::NoChange(format!("hand-off {id} is {status}"))),
    }
}

/// A task that the other record does not take is this one's again.
fn settle(state: &mut State, handoff: Handoff, status: HandoffStatus) {
    if let (true, Parcel::Task { id, .. }) = (handoff.is_outgoing, handoff.parcel)
        && let Ok(task) = state.open_task(id)
    {
        let end = (status == HandoffStatus::Accepted).then_some(End::HandedOff(handoff.id));
        state.put_task(Task { handoff: None, end, ..task });
    }
    state.put_handoff(&Handoff { status, ..handoff });
}

impl HandoffStatus {
    pub fn of(accepted: bool) -> Self {
        if accepted { Self::Accepted } else { Self::Declined }
    }
}

impl Reply {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        let (handoff, org) = (pending(state, occasion, false)?, state.org());
        if org.positions().all(|position| !org.holds(occasion.author.person, position)) {
            return Err(Refusal::Forbidden(
                "only one who holds a position answers a hand-off".into(),
            ));
        }
        let wanted = match handoff.parcel {
            Parcel::Task { asks, .. } if self.accepted => Some((asks, handoff.data)),
            _ => None,
        };
        if self.task.as_ref().map(|it| (it.work.asks, it.data)) != wanted {
            return Err(Refusal::Malformed("it makes another task than was offered".to_owned()));
        }
        if let Some(admission) = &self.task {
            admission.check(state, handoff.id.task())?;
            state.put_task(admission.task(state, occasion, handoff.id.task(), None));
        }
        settle(state, handoff, HandoffStatus::of(self.accepted));
        Ok(())
    }
}

impl Delivery {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        settle(state, pending(state, occasion, true)?, HandoffStatus::of(self.accepted));
        Ok(())
    }
}

impl Disconnection {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        let mut org = state.org().clone();
        org.check_board(occasion.author.person)?;
        if org.connection(&self.connection)?.record.0 != occasion.entity {
            return Err(Refusal::WrongEntity);
        }
        org.connections.remove(&self.connection);
        state.put_org(org);
        for handoff in state.handoffs() {
            if handoff.record.0 == occasion.entity && handoff.status == HandoffStatus::Pending {
                settle(state, handoff, HandoffStatus::Ended);
            }
        }
        Ok(())
    }
}
