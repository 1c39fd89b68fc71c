//! The one chain that a clone's and a remote's become.

use std::collections::HashSet;

use tenet_record::{Line, RecordId, Revision, Slot, Store};
use tenet_state::{Fold, Halt};

use crate::{ReplicaError, View};

/// What a person has chosen to do about a remote that does not go on from what this clone shared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// Put the shared events back in their order, with what the remote gained since after them.
    Restore,
    /// Take the remote's order, if it has lost nothing.
    Follow,
    /// Take the remote's record in place of this clone's own.
    Join,
}

#[derive(Default)]
pub(crate) struct Order {
    /// The commit that stays as it is.
    pub(crate) base: Option<Revision>,
    pub(crate) on_top: Vec<Line>,
    /// This clone's head, if it is that chain already.
    pub(crate) ready: Option<Revision>,
    /// What only the remote had.
    pub(crate) came: Vec<Line>,
    /// What only this clone had, and had not shared.
    pub(crate) local: Vec<Line>,
    /// Those whose place may have changed, and so their outcome.
    pub(crate) moved: Vec<Line>,
    /// The record that gives way to the other, and its head.
    pub(crate) displaced: Option<(RecordId, Revision)>,
    /// How many shared events go back to a remote that lost or moved them.
    pub(crate) restored: usize,
}

impl Order {
    pub(crate) fn of(
        store: &dyn Store,
        view: &View,
        their_head: Option<&Revision>,
        remedy: Option<Remedy>,
    ) -> Result<Self, ReplicaError> {
        let our_head = view.tips.get(&Slot::Record);
        let is_ours = |revision: &Revision| view.fold.mark(revision).is_some();
        let their_end = their_head.map(|head| store.commits(head, &is_ours)).transpose()?;
        let common = their_end.as_ref().and_then(|end| end.after.as_ref());
        let our_end = our_head.map(|head| store.commits(head, &|it| Some(it) == common));
        let our_end = our_end.transpose()?.unwrap_or_default();
        let theirs: Vec<_> = their_end.iter().flat_map(|end| end.lines()).cloned().collect();
        let ours: Vec<_> = our_end.lines().cloned().collect();
        // By lines and not by commits, since a push that seemed to fail may have arrived after all.
        let in_common = common.and_then(|it| view.fold.mark(it)).unwrap_or_default().chain.count;
        let settled = view.shared().chain.count.saturating_sub(in_common);
        let (settled, local) = ours.split_at(settled.min(ours.len()));
        let shared = view.tips.get(&Slot::Shared).cloned();
        let plain = Self { base: their_head.cloned(), ..Self::default() };

        if let (None, Some(their_head)) = (common, their_head)
            && let theirs_id = record_of(&theirs)?
            && let Some((ours_id, our_head)) = view.state().record().zip(our_head)
            && ours_id != theirs_id
        {
            return match remedy {
                Some(Remedy::Join) => {
                    Ok(Self { came: theirs, displaced: Some((ours_id, our_head.clone())), ..plain })
                }
                Some(Remedy::Restore) if !settled.is_empty() => Ok(Self {
                    base: shared,
                    on_top: local.to_vec(),
                    local: local.to_vec(),
                    moved: local.to_vec(),
                    displaced: Some((theirs_id, their_head.clone())),
                    restored: settled.len(),
                    ..plain
                }),
                _ => {
                    let was_shared = !settled.is_empty();
                    Err(ReplicaError::TwoRecords { ours: ours_id, theirs: theirs_id, was_shared })
                }
            };
        }

        let (came, unshared) = (without(&theirs, &ours), without(local, &theirs));
        let mut order = Self { came, on_top: unshared.clone(), local: unshared, ..plain };
        match (remedy, without(settled, &theirs).len()) {
            _ if theirs.starts_with(settled) => order.moved = local.to_vec(),
            (Some(Remedy::Restore), _) => {
                order.base = shared;
                order.on_top = [without(&theirs, settled), order.on_top].concat();
                order.moved = order.on_top.clone();
                order.restored = settled.len();
            }
            (Some(Remedy::Follow), 0) => order.moved = ours.clone(),
            (_, 0) => return Err(ReplicaError::Reordered),
            (_, lost) => return Err(ReplicaError::Rewound(lost)),
        }
        if order.base.as_ref() == common && our_end.commits.len() == 1 && order.on_top == ours {
            order.ready = our_head.cloned();
        }
        Ok(order)
    }
}

fn record_of(chain: &[Line]) -> Result<RecordId, ReplicaError> {
    let mut fold = Fold::default();
    match chain.first().map(|first| fold.read(first)) {
        Some(Err(upgrade @ Halt::Upgrade { .. })) => Err(upgrade.into()),
        _ => fold.state().record().ok_or(ReplicaError::RemoteIsNoRecord),
    }
}

/// By their bytes, so that a copy of an event without its signature does not stand in for it.
fn without(lines: &[Line], others: &[Line]) -> Vec<Line> {
    let others: HashSet<_> = others.iter().collect();
    lines.iter().filter(|line| !others.contains(line)).cloned().collect()
}
