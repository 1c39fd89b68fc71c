use serde::{Deserialize, Serialize};
use tenet_record::{Digest, Email, PersonId, RecordId};

use super::Occasion;
use crate::{Person, Position, Refusal, State};

/// The first event. Its founder holds the board.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Created {
    /// Random, so that no two records have one id.
    pub nonce: Digest,
    pub founder: Email,
}

impl Created {
    pub(crate) fn found(&self, state: &mut State, record: RecordId) -> PersonId {
        let founder = PersonId::of(record, &self.founder);
        state.record = Some(record);
        state.people.insert(founder, Person { email: self.founder.clone() });
        state.holders.insert(Position::board(), [founder].into());
        founder
    }
}

/// Gives the email behind a person's id, ahead of their first act. It grants nothing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Joined {
    pub email: Email,
}

impl Joined {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        let person = occasion.author.person;
        if state.person_id(&self.email) != Some(person) || occasion.entity != person.0 {
            return Err(Refusal::WrongEntity);
        }
        // One person may join from two clones.
        state.people.entry(person).or_insert_with(|| Person { email: self.email.clone() });
        Ok(())
    }
}
