//! What must hold of a store after every step, whatever failed.

use std::collections::BTreeSet;

use tenet_record::{Digest, EventId, Line, Slot, Store};
use tenet_state::Fold;

/// One store as it was last seen, read with no snapshot and no undo.
#[derive(Default)]
pub(super) struct Witness {
    pub(super) lines: Vec<Line>,
    pub(super) fold: Fold,
    pub(super) bodies: BTreeSet<Digest>,
    /// Of the chain, and of the records that it replaced.
    pub(super) events: BTreeSet<EventId>,
}

impl Witness {
    /// Looks again. It gives whether the chain only grew.
    pub(super) fn observe(&mut self, store: &dyn Store) -> bool {
        let (mut lines, mut bodies, mut events) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
        for (slot, tip) in store.tips().unwrap() {
            match slot {
                Slot::Shelf(_) => bodies.extend(store.listing(&tip).unwrap().into_keys()),
                Slot::Record => {
                    lines.extend(store.commits(&tip, &|_| false).unwrap().lines().cloned())
                }
                Slot::Former(_) => {
                    events.extend(store.commits(&tip, &|_| false).unwrap().lines().map(Line::id));
                }
                Slot::Shared => {}
            }
        }
        let only_grew = lines.starts_with(&self.lines);
        if !only_grew {
            (self.fold, self.lines) = Default::default();
        }
        lines[self.lines.len()..].iter().for_each(|line| _ = self.fold.read(line).unwrap());
        events.extend(lines.iter().map(Line::id));
        (self.lines, self.bodies, self.events) = (lines, bodies, events);
        only_grew
    }

    /// `doomed` has every receipt that anyone tried to redact.
    pub(super) fn check_receipts(&self, had: &BTreeSet<Digest>, doomed: &BTreeSet<Digest>) {
        let state = self.fold.state();
        for receipt in state.receipts().iter().filter(|it| !doomed.contains(&it.digest)) {
            assert!(self.bodies.contains(&receipt.digest), "an event lacks its receipt");
        }
        for digest in had.difference(&self.bodies) {
            assert!(
                state.is_redacted(*digest),
                "a body was erased before its redaction was recorded"
            );
        }
    }

    pub(super) fn check_erased(&self) {
        let redacted = self.fold.state().redacted();
        assert!(redacted.is_disjoint(&self.bodies), "a redacted body is still there");
    }
}
