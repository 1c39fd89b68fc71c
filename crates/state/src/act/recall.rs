//! Acts on a change that is rolled back. The event's entity is its task.

use serde::{Deserialize, Serialize};
use tenet_record::Digest;

use super::Occasion;
use crate::{CommitId, Recall, Refusal, State, TaskId};

/// The board does by hand what an unhealthy deploy does to its one change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Recalling {
    /// The receipt of the reason.
    pub why: Digest,
}

/// Says which commit undoes the change, or makes it good.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reversal {
    pub commit: CommitId,
    /// That of a leader. Absent for a person.
    pub token: Option<u64>,
}

impl Recalling {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        state.org().check_board(occasion.author.person)?;
        state.take_back(TaskId(occasion.entity), self.why)
    }
}

impl Reversal {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        occasion.check_operator(state, self.token)?;
        let recall = state.recall(TaskId(occasion.entity)).filter(|it| it.revert.is_none());
        let recall =
            recall.ok_or_else(|| Refusal::NoChange("it waits for no revert".to_owned()))?;
        state.put_recall(&Recall { revert: Some(self.commit.clone()), ..recall });
        Ok(())
    }
}
