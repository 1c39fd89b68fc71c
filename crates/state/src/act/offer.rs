use serde::{Deserialize, Serialize};
use tenet_record::Digest;

use super::Occasion;
use crate::{End, Refusal, State, Task, TaskId};

/// A member's answer to a task that another owner has asked of theirs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Consent {
    pub accepted: bool,
    /// The receipt of a reason.
    pub because: Option<Digest>,
}

impl Consent {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        let task = state.open_task(TaskId(occasion.entity))?;
        let unoffered =
            || Refusal::NoChange(format!("task {} waits for no owner", task.id.short()));
        let owner = state.offered_to(&task).ok_or_else(unoffered)?;
        if state.org().owner_of(occasion.author.person) != owner {
            return Err(Refusal::Unfit { task: task.id, why: format!("a member of {owner}") });
        }
        state.put_task(match self.accepted {
            true => Task { accepted_by: Some(owner), ..task },
            false => Task { end: Some(End::Cancelled(self.because)), ..task },
        });
        Ok(())
    }
}
