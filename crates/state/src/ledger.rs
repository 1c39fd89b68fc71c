//! Which store each event is in, and where the ledger stands in a fold.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenet_record::{EventId, Run};

use crate::{Act, Refusal, State};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Home {
    Git,
    Ledger,
}

/// The adoption that is in force.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Adopted {
    pub event: EventId,
    pub time: Timestamp,
    /// Which of the record's adoptions it is, from 1.
    pub epoch: usize,
    /// The rows that are copies of events in git.
    pub copied: Run,
    /// Those, and the rows that the fold has taken since.
    pub rows: Run,
    /// How many lines of the chain are before the next row, at the least.
    pub(crate) settled: usize,
    /// The copies, and the returned rows that the chain now ends in.
    pub(crate) returned: Run,
}

/// Where the chain has the rows of a ledger that was abandoned.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Returned {
    pub epoch: usize,
    pub lines: std::ops::Range<usize>,
    /// False if the fold got there without having taken just those rows.
    pub is_woven: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Stores {
    pub(crate) adopted: Option<Adopted>,
    pub(crate) returned: Vec<Returned>,
    /// The accepted events of the ledger's kinds, in whichever store.
    pub(crate) busy: Run,
}

impl State {
    pub fn ledger(&self) -> Option<&Adopted> {
        self.progress.stores.adopted.as_ref()
    }

    /// Oldest first.
    pub fn abandoned(&self) -> &[Returned] {
        &self.progress.stores.returned
    }

    /// What a ledger that is adopted now must have copied.
    pub fn busy(&self) -> Run {
        self.progress.stores.busy
    }

    /// The lines of the chain, whatever they hold.
    pub fn chain(&self) -> Run {
        self.progress.mark.chain
    }

    /// Where an act is written now.
    pub fn home_of(&self, act: &Act) -> Home {
        self.ledger().map_or(Home::Git, |_| act.home())
    }

    /// An event that needs no winner may have waited in a clone while the ledger was adopted. It
    /// was acknowledged, so it counts where it is.
    pub(crate) fn check_home(
        &self,
        act: &Act,
        found: Home,
        knew_of_ledger: bool,
    ) -> Result<(), Refusal> {
        let may_wait = matches!(
            act,
            Act::Admission(_) | Act::Start(_) | Act::Noting(_) | Act::Remark(_) | Act::Call(_)
        );
        match found == self.home_of(act) || (found == Home::Git && may_wait && !knew_of_ledger) {
            true => Ok(()),
            false => Err(Refusal::WrongHome),
        }
    }
}
