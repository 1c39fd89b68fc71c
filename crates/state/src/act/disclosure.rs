//! Who may read a sealed receipt, and that they did.

use serde::{Deserialize, Serialize};
use tenet_record::{Digest, Email, PersonId};

use super::Occasion;
use crate::tables::{Table, Tag};
use crate::{DataClass, Refusal, State};

const DISCLOSURES: Table<Digest, Disclosure> = Table::new(Tag::Disclosures);

/// The board lets one person read one sealed receipt, or all of a class.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Disclosure {
    pub reader: Email,
    pub data: DataClass,
    pub receipt: Option<Digest>,
    /// The receipt of what the reader may use it for.
    pub purpose: Digest,
}

/// Ends the disclosure that is the event's entity.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Withdrawal {}

/// The actor is about to read the sealed receipt that is the event's entity.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Opening {
    pub data: DataClass,
    pub disclosure: Digest,
}

impl State {
    /// Those that are in force.
    pub fn disclosures(&self) -> Vec<Disclosure> {
        self.tables.values(DISCLOSURES, ())
    }

    /// The narrowest that lets this person read a sealed receipt.
    pub fn disclosure(
        &self,
        person: PersonId,
        (receipt, data): (Digest, DataClass),
    ) -> Result<Disclosure, Refusal> {
        let own =
            self.disclosures().into_iter().filter(|it| it.lets(self, person, (receipt, data)));
        own.max_by_key(|it| it.receipt).ok_or(Refusal::Undisclosed(receipt))
    }
}

impl Disclosure {
    /// The entity of its events.
    pub fn id(&self) -> Digest {
        let receipt = self.receipt.map(|it| it.to_string()).unwrap_or_default();
        Digest::of(format!("tenet disclosure\n{}\n{}\n{receipt}", self.reader, self.data))
    }

    fn lets(&self, state: &State, person: PersonId, (receipt, data): (Digest, DataClass)) -> bool {
        state.org().person_id(&self.reader) == Some(person)
            && self.data == data
            && self.receipt.is_none_or(|own| own == receipt)
    }

    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        state.org().check_board(occasion.author.person)?;
        if occasion.entity != self.id() {
            return Err(Refusal::WrongEntity);
        }
        if !self.data.is_protected() {
            return Err(Refusal::Malformed(format!("{} data is not sealed", self.data)));
        }
        state.org().check_active(&self.reader)?;
        state.tables.put(DISCLOSURES, self.id(), self);
        Ok(())
    }
}

impl Withdrawal {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        state.org().check_board(occasion.author.person)?;
        let none = || Refusal::NoChange("no such disclosure is in force".to_owned());
        state.tables.get(DISCLOSURES, occasion.entity).ok_or_else(none)?;
        state.tables.remove(DISCLOSURES, occasion.entity);
        Ok(())
    }
}

impl Opening {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        let (receipt, person) = (occasion.entity, occasion.author.person);
        state.receipt(receipt).ok_or(Refusal::UnknownReceipt(receipt))?;
        if state.is_redacted(receipt) {
            return Err(Refusal::Redacted(receipt));
        }
        let named = state.tables.get(DISCLOSURES, self.disclosure);
        let lets = named.is_some_and(|it| it.lets(state, person, (receipt, self.data)));
        if lets { Ok(()) } else { Err(Refusal::Undisclosed(receipt)) }
    }
}
