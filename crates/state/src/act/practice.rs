//! The part of a list of motions that is about entries and jobs.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tenet_record::Digest;

use crate::{
    Class, Ending, Entry, EntryId, EntryKind, Motion, Proposal, Refusal, ReviewId, Scope, State,
};

/// An entry that is ratified with the motions around it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Adoption {
    /// The receipt of its text.
    pub text: Digest,
    pub scope: Scope,
    pub kind: EntryKind,
    pub always: bool,
}

impl Adoption {
    pub fn entry(&self) -> EntryId {
        EntryId::of(self.text, &self.scope)
    }
}

/// What carrying some motions does outside the organization.
#[derive(Default)]
pub(super) struct Turnover {
    adopted: Vec<Entry>,
    retired: Vec<EntryId>,
    has_leavers: bool,
}

impl Turnover {
    pub(super) fn of(motions: &[Motion], state: &State, review: ReviewId) -> Result<Self, Refusal> {
        let mut turnover = Self::default();
        for motion in motions {
            match motion {
                Motion::Adopt(Adoption { text, scope, kind, always }) => {
                    let plain = Proposal::new(*text, scope.clone(), state.terms(Class::Knowledge));
                    let proposal = Proposal { kind: *kind, always: *always, reopen: true, ..plain };
                    turnover.adopted.push(proposal.proposed(state, review)?);
                }
                Motion::Retire { entry } => turnover.retired.push(state.ratified_entry(*entry)?.id),
                Motion::Succeed { .. } | Motion::Member { .. } => turnover.has_leavers = true,
                _ => {}
            }
        }
        match motions.iter().filter_map(Motion::receipt).find(|text| state.is_redacted(*text)) {
            Some(text) => Err(Refusal::Redacted(text)),
            None => Ok(turnover),
        }
    }

    pub(super) fn carry(self, state: &mut State, time: Timestamp) {
        if self.has_leavers {
            state.pass_on_jobs();
        }
        for id in self.retired {
            state.entry(id).into_iter().for_each(|entry| state.retire(entry, Ending::Decided));
        }
        for entry in self.adopted {
            if state.ratified_entry(entry.id).is_err() {
                let order = state.entry(entry.id).map_or(state.tally().entries(), |it| it.order);
                state.ratify(Entry { order, ..entry }, time);
            }
        }
    }
}
