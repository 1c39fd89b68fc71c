use serde::{Deserialize, Serialize};
use tenet_record::Digest;

use super::Occasion;
use crate::{ReadingName, Refusal, State};

/// Keeps what an application said. It acts on nothing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reading {
    pub reading: ReadingName,
    /// The receipt of its JSON.
    pub payload: Digest,
}

impl Reading {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        if occasion.entity != self.reading.entity() {
            return Err(Refusal::WrongEntity);
        }
        state.scopes_of(&self.reading.application)?;
        if state.has_reading(&self.reading) {
            return Err(Refusal::NoChange(format!("reading `{}` is recorded", self.reading.id)));
        }
        state.put_reading(&self.reading);
        Ok(())
    }
}
