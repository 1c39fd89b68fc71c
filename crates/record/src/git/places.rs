//! Under which refs a remote keeps the record.

use std::collections::BTreeMap;

use super::refs::{self, RECORD_REF};
use crate::{Revision, Shelf, Slot, Tips};

/// Where a remote that refuses other refs is advised to keep the record. A clone finds it there
/// with no setting.
pub const FALLBACK_BRANCH: &str = "tenet-record";

pub(super) struct Places {
    /// The ref that `tenet.ref` names for the chain.
    pub(super) chosen: Option<String>,
    /// The remote's refs, as they were last listed.
    pub(super) listing: BTreeMap<String, Revision>,
}

impl Places {
    /// The refs that may hold a chain, in order of preference. A team moves to the branch on
    /// purpose, and may be unable to delete the ref that it leaves, which a stray `git push` can
    /// also bring back.
    pub(super) fn candidates(&self) -> Vec<String> {
        let usual = [format!("refs/heads/{FALLBACK_BRANCH}"), RECORD_REF.to_owned()];
        self.chosen.iter().cloned().chain(usual).collect()
    }

    /// Every ref that is worth listing.
    pub(super) fn names(&self) -> Vec<String> {
        let candidates = self.candidates();
        candidates.iter().flat_map(|chain| slots().map(move |slot| name(chain, slot))).collect()
    }

    pub(super) fn chain(&self) -> String {
        self.chosen.clone().or_else(|| self.listed().next()).unwrap_or_else(|| RECORD_REF.into())
    }

    pub(super) fn other_chain(&self) -> Option<String> {
        self.listed().find(|chain| *chain != self.chain())
    }

    pub(super) fn tips(&self) -> Tips {
        let chain = self.chain();
        slots().filter_map(|it| Some((it, self.listing.get(&name(&chain, it))?.clone()))).collect()
    }

    fn listed(&self) -> impl Iterator<Item = String> {
        self.candidates().into_iter().filter(|chain| self.listing.contains_key(chain))
    }
}

/// A slot's ref on a remote that has its chain at `chain`.
pub(super) fn name(chain: &str, slot: Slot) -> String {
    match slot {
        _ if chain == RECORD_REF => refs::name(slot),
        Slot::Shelf(shelf) => format!("{chain}-receipts/{shelf}"),
        _ => chain.to_owned(),
    }
}

fn slots() -> impl Iterator<Item = Slot> {
    [Slot::Record].into_iter().chain(Shelf::all().map(Slot::Shelf))
}
