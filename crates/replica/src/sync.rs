use std::collections::BTreeSet;

use tenet_record::{
    EventId, Line, Move, PushFailure, RecordError, RecordId, Remote, Slot, Tips, Turn,
};

use crate::order::Order;
use crate::{Remedy, Replica, ReplicaError, View};

/// Each lost race means that another clone's push went through.
const MAX_ROUNDS: usize = 24;

pub struct SyncOptions<'a> {
    pub may_push: bool,
    pub remedy: Option<Remedy>,
    /// Waits after this many lost races.
    pub pause: &'a dyn Fn(usize),
}

#[derive(Debug, Default)]
pub struct Synced {
    pub came: BTreeSet<EventId>,
    /// The events that the remote lacked. After a push they are all shared.
    pub local: BTreeSet<EventId>,
    /// Those whose place may have changed, and so their outcome.
    pub moved: BTreeSet<EventId>,
    pub restored: usize,
    /// How many the record has in all.
    pub redactions: usize,
    pub erased: usize,
    /// The record, if it has a ledger.
    pub(crate) with_ledger: Option<RecordId>,
}

impl Replica<'_> {
    /// Fetches, puts this clone's events after the remote's, and pushes. Only one sync of a clone
    /// may run at a time. If it fails, nothing is lost and it can be run again.
    pub fn sync(self, remote: &dyn Remote, options: &SyncOptions) -> Result<Synced, ReplicaError> {
        let mut synced = Synced::default();
        let round = |theirs: &Tips| self.round(remote, theirs, options, &mut synced);
        Self::until_won(remote, options.pause, round).map(|()| synced)
    }

    /// Runs `round` on the remote's tips, and again each time that they moved under it.
    pub(crate) fn until_won<T>(
        remote: &dyn Remote,
        pause: &dyn Fn(usize),
        mut round: impl FnMut(&Tips) -> Result<T, ReplicaError>,
    ) -> Result<T, ReplicaError> {
        let (mut theirs, mut lost) = (remote.tips()?, 0);
        loop {
            let error = match round(&theirs) {
                Err(ReplicaError::Record(error)) => error,
                done => return done,
            };
            lost += 1;
            let is_race = match &error {
                _ if lost == MAX_ROUNDS => return Err(error.into()),
                RecordError::Moved | RecordError::Push { failure: PushFailure::Contended, .. } => {
                    pause(lost);
                    true
                }
                RecordError::Push { .. } | RecordError::Unreachable { .. } => false,
                _ => return Err(error.into()),
            };
            // A push whose answer was lost, or a fetch of a shelf that was just replaced, shows as
            // a remote that has moved.
            match remote.tips() {
                Ok(now) if is_race || now != theirs => theirs = now,
                _ => return Err(error.into()),
            }
        }
    }

    pub(crate) fn round(
        self,
        remote: &dyn Remote,
        theirs: &Tips,
        options: &SyncOptions,
        synced: &mut Synced,
    ) -> Result<(), ReplicaError> {
        let ours = self.store.tips()?;
        let wanted = theirs.values().filter(|tip| ours.values().all(|own| own != *tip));
        let wanted: Vec<_> = wanted.collect();
        if !wanted.is_empty() {
            remote.fetch(&wanted)?;
        }
        let (mut ours, is_decided) = self.combine(theirs, options.remedy, synced)?;
        ours.retain(|slot, _| matches!(slot, Slot::Record | Slot::Shelf(_)));
        // What cannot be judged may have redacted a body that this clone still holds.
        let may_push = options.may_push && is_decided.is_ok();
        if may_push {
            let moves = Move::between(theirs, &ours);
            if !moves.is_empty() {
                remote.push(&moves)?;
                Turn::wait(self.store)?.set(Slot::Shared, &ours[&Slot::Record])?;
            }
        }
        if synced.redactions > 0 {
            remote.forget_shelves(if may_push { &ours } else { theirs })?;
        }
        is_decided
    }

    /// Makes this clone hold all that `theirs` does. It gives the clone's refs, and an error in
    /// place of the state if that needs a newer build.
    pub(crate) fn combine(
        self,
        theirs: &Tips,
        remedy: Option<Remedy>,
        synced: &mut Synced,
    ) -> Result<(Tips, Result<(), ReplicaError>), ReplicaError> {
        let their_head = theirs.get(&Slot::Record);
        let mut turn = Turn::wait(self.store)?;
        let mut view = View::at(self.kept(), turn.tips().clone())?;
        let redacted = |view: &View| Ok::<_, ReplicaError>(view.state().redacted());
        let order = view.ask(|view| Order::of(self.store, view, their_head, remedy))?;
        if order.displaced.is_some() {
            turn.erase(&view.ask(redacted)?)?;
        }
        let head = match order.ready {
            Some(head) => head,
            None => (turn.stack(order.base.as_ref(), &order.on_top)?)
                .ok_or(ReplicaError::NoRecordAnywhere)?,
        };
        view.go_to(&head)?;
        view.check_pin()?;
        let redacted = view.ask(redacted)?;

        // Bodies come before the events that name them, and go after the events that redact them.
        turn.merge_receipts(theirs, &redacted)?;
        if let Some((record, head)) = &order.displaced {
            turn.set(Slot::Former(*record), head)?;
        }
        turn.set(Slot::Record, &head)?;
        if let Some(base) = &order.base {
            turn.set(Slot::Shared, base)?;
        }
        synced.erased += turn.erase(&redacted)?;

        synced.with_ledger = view.state().ledger().and(view.state().record());
        synced.came.extend(order.came.iter().map(Line::id));
        synced.local.extend(order.local.iter().map(Line::id));
        synced.moved.extend(order.moved.iter().map(Line::id));
        (synced.restored, synced.redactions) =
            (synced.restored.max(order.restored), redacted.len());
        Ok((turn.tips().clone(), view.check()))
    }
}
