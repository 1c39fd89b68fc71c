//! Acts on the receipt that is the event's entity. Each `why` is the receipt of a reason.

use serde::{Deserialize, Serialize};
use tenet_record::{Digest, EventId};

use super::Occasion;
use crate::{Ending, Order, Receipt, Refusal, State};

/// Keeps a body for its own sake.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Filing {}

/// Blocks redaction.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hold {
    pub why: Digest,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Release {
    /// So that a release which was written offline does not end a later hold.
    pub hold: EventId,
    pub why: Digest,
}

/// Orders every clone to erase the body.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Redaction {
    pub why: Digest,
}

impl Filing {
    /// Every event's receipts are noted, and it does no more.
    pub(super) fn apply(&self, _: &mut State, _: &Occasion) -> Result<(), Refusal> {
        Ok(())
    }
}

impl Hold {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        state.org().check_board(occasion.author.person)?;
        let digest = occasion.entity;
        let receipt = state.receipt(digest).ok_or(Refusal::UnknownReceipt(digest))?;
        check_free(&receipt)?;
        state.put_receipt(&Receipt { hold: Some(order(occasion, self.why)), ..receipt });
        Ok(())
    }
}

impl Release {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        state.org().check_board(occasion.author.person)?;
        let is_held = |it: &Receipt| it.hold.as_ref().is_some_and(|hold| hold.event == self.hold);
        let receipt = state.receipt(occasion.entity).filter(is_held);
        let receipt = receipt.ok_or(Refusal::NotHeld(occasion.entity))?;
        state.put_receipt(&Receipt { hold: None, ..receipt });
        Ok(())
    }
}

impl Redaction {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        let (digest, person) = (occasion.entity, occasion.author.person);
        // A refused event brings receipts too, and the state knows nothing of those.
        let unknown = || Receipt::new(digest, occasion.event, None);
        let receipt = state.receipt(digest).unwrap_or_else(unknown);
        if receipt.owner != Some(person) {
            state.org().check_board(person)?;
        }
        check_free(&receipt)?;
        if self.why == digest {
            return Err(Refusal::Malformed("its reason is the text that it redacts".to_owned()));
        }
        for entry in receipt.entries.iter().filter_map(|id| state.entry(*id)).collect::<Vec<_>>() {
            state.retire(entry, Ending::Redacted);
        }
        state.put_receipt(&Receipt { redaction: Some(order(occasion, self.why)), ..receipt });
        Ok(())
    }
}

fn check_free(receipt: &Receipt) -> Result<(), Refusal> {
    match receipt {
        Receipt { redaction: Some(_), .. } => Err(Refusal::Redacted(receipt.digest)),
        Receipt { hold: Some(_), .. } => Err(Refusal::Held(receipt.digest)),
        _ => Ok(()),
    }
}

fn order(occasion: &Occasion, why: Digest) -> Order {
    Order { event: occasion.event, person: occasion.author.person, time: occasion.time, why }
}
