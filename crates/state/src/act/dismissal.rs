use serde::{Deserialize, Serialize};
use tenet_record::{Digest, EventId};

use super::Occasion;
use crate::{Refusal, State};

/// The board's word that it has seen what is wrong with the event that is the entity.
///
/// That event then fails no verification, and halts no reader. One that counted still counts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dismissal {
    /// The receipt of the reason.
    pub why: Digest,
}

impl Dismissal {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        state.org().check_board(occasion.author.person)?;
        let event = EventId(occasion.entity);
        if state.steps_of(event).next().is_none() {
            return Err(Refusal::UnknownEvent(event));
        }
        state.dismiss(event);
        Ok(())
    }
}
