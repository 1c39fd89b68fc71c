//! Moving the busy kinds to a ledger, and back. The entity is the record.

use serde::{Deserialize, Serialize};
use tenet_record::Run;

use super::Occasion;
use crate::{Adopted, Refusal, Returned, State};

/// From the next line on, the busy kinds are in the ledger.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cutover {
    /// What the ledger held when it was checked.
    pub rows: Run,
}

/// The lines just before it are the ledger's own rows, and the busy kinds are in git again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Abandonment {
    pub rows: Run,
}

fn check(state: &State, occasion: &Occasion) -> Result<(), Refusal> {
    if state.record().is_none_or(|record| record.0 != occasion.entity) {
        return Err(Refusal::WrongEntity);
    }
    state.org().check_board(occasion.author.person)
}

impl Cutover {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        check(state, occasion)?;
        if state.ledger().is_some() {
            return Err(Refusal::NoChange("the record has a ledger".to_owned()));
        }
        if self.rows != state.busy() {
            return Err(Refusal::Forbidden("the ledger's copy differs from the record".to_owned()));
        }
        state.progress.stores.adopted = Some(Adopted {
            event: occasion.event,
            time: occasion.time,
            epoch: state.abandoned().len() + 1,
            copied: self.rows,
            rows: self.rows,
            settled: state.chain().count + 1,
            returned: self.rows,
        });
        Ok(())
    }
}

impl Abandonment {
    /// It is held against the chain alone, so that a clone with no database agrees.
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        check(state, occasion)?;
        let none = || Refusal::NoChange("the record has no ledger".to_owned());
        let Adopted { epoch, copied, rows, returned, .. } = *state.ledger().ok_or_else(none)?;
        if self.rows != returned {
            return Err(Refusal::Forbidden("the ledger's rows are not just before it".to_owned()));
        }
        let end = state.chain().count;
        let lines = end.saturating_sub(returned.count - copied.count)..end;
        let stores = &mut state.progress.stores;
        stores.returned.push(Returned { epoch, lines, is_woven: rows == returned });
        stores.adopted = None;
        Ok(())
    }
}
