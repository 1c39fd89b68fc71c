use serde::{Deserialize, Serialize};
use tenet_record::{Digest, Email, PersonId, RecordId};

use super::Occasion;
use crate::{Org, Position, Refusal, State};

/// The first event. Its founder holds the board.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Created {
    /// Random, so that no two records have one id.
    pub nonce: Digest,
    pub founder: Email,
}

impl Created {
    /// Only the first event of a record is one.
    pub(super) fn apply(&self, _: &mut State, _: &Occasion) -> Result<(), Refusal> {
        Err(Refusal::AlreadyCreated)
    }

    pub(crate) fn found(&self, record: RecordId) -> Org {
        let founder = PersonId::of(record, &self.founder);
        let mut org = Org { record: Some(record), ..Org::default() };
        org.join(founder, &self.founder);
        org.seat(founder, &Position::board());
        org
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
        let derived = state.record().map(|record| PersonId::of(record, &self.email));
        if derived != Some(person) || occasion.entity != person.0 {
            return Err(Refusal::WrongEntity);
        }
        let mut org = state.org().clone();
        org.join(person, &self.email);
        state.put_org(org);
        Ok(())
    }
}
