use std::collections::BTreeMap;
use std::sync::Arc;

use tenet_record::{Digest, Head, LedgerError, Revision, Slot, Stretch, Tips};
use tenet_state::{Fold, Halt, Home, Mark, Outcome, State, Step};

use crate::weaving::Sight;
use crate::{Replica, ReplicaError, Snapshot};

/// The record as it was at one moment. When dropped, it saves what it had to work out.
pub struct View<'a> {
    replica: Replica<'a>,
    pub(crate) tips: Tips,
    pub(crate) fold: Fold,
    pub(crate) sight: Sight,
    snapshot: Option<Arc<dyn Snapshot>>,
}

impl<'a> Replica<'a> {
    /// The record, or a view with none if this clone has none.
    pub fn view(self) -> Result<View<'a>, ReplicaError> {
        let view = self.view_of_any()?;
        view.check()?;
        Ok(view)
    }

    /// Also a record that is not the pinned one, or that ends in events that cannot be judged.
    pub fn view_of_any(self) -> Result<View<'a>, ReplicaError> {
        View::at(self, self.store.tips()?)
    }
}

impl<'a> View<'a> {
    pub(crate) fn at(replica: Replica<'a>, tips: Tips) -> Result<Self, ReplicaError> {
        let head = tips.get(&Slot::Record).cloned();
        let (fold, sight) = Default::default();
        let mut view = Self { replica, tips, fold, sight, snapshot: None };
        head.map(|head| view.go_to(&head)).transpose()?;
        Ok(view)
    }

    /// A view that is folded from the first event, and has no snapshot.
    pub(crate) fn replayed(replica: Replica<'a>) -> Result<Self, ReplicaError> {
        let mut view = Self::at(replica, Tips::new())?;
        view.tips = replica.store.tips()?;
        view.replay()?;
        Ok(view)
    }

    /// Has a replayed view take the snapshot's place, whatever that held.
    pub(crate) fn replace_snapshot(&mut self) {
        self.snapshot = self.replica.snapshots.open();
    }

    pub fn exists(&self) -> bool {
        self.state().record().is_some()
    }

    /// Use it inside [`View::ask`], since a damaged snapshot reads as if rows were absent.
    pub fn state(&self) -> &State {
        self.fold.state()
    }

    pub fn fold(&self) -> &Fold {
        &self.fold
    }

    /// How much of the chain the remote is known to have. The rest is local.
    pub fn shared(&self) -> Mark {
        self.tips.get(&Slot::Shared).and_then(|shared| self.fold.mark(shared)).unwrap_or_default()
    }

    /// Why it may lack rows of the record's ledger.
    pub fn lag(&self) -> Option<&LedgerError> {
        self.sight.lag.as_ref()
    }

    pub fn check_no_lag(&self) -> Result<(), LedgerError> {
        self.lag().cloned().map_or(Ok(()), Err)
    }

    /// Whether it was refused for all that this view can tell, since its writer had seen rows that
    /// the view lacks.
    pub fn cannot_judge(&self, step: &Step) -> bool {
        let (seen, ledger) =
            (step.envelope.as_ref().and_then(|it| it.across), self.state().ledger());
        matches!((step.home, &step.outcome), (Home::Git, Outcome::Refused(_)))
            && self.lag().and(seen.zip(ledger)).is_some_and(|(seen, it)| seen > it.rows.count)
    }

    /// Of the events that are known to be refused.
    pub fn refused_places(&self) -> Vec<usize> {
        let is_known =
            |place: &usize| self.state().step(*place).is_none_or(|it| !self.cannot_judge(&it));
        self.state()
            .refused_places()
            .into_iter()
            .filter(|it| self.lag().is_none() || is_known(it))
            .collect()
    }

    /// Where the record's ledger stood, if it has one and that answered.
    pub fn ledger_head(&self) -> Option<Head> {
        self.sight.reached.as_ref().map(|(_, head)| *head)
    }

    /// The bodies that this clone or the ledger holds, and that may be shown.
    pub fn receipts(&self, digests: &[Digest]) -> Result<BTreeMap<Digest, Vec<u8>>, ReplicaError> {
        let mut digests = digests.to_vec();
        digests.retain(|digest| !self.state().is_redacted(*digest));
        let is_a_rows = |it: &&Digest| self.state().receipt(**it).is_some_and(|it| !it.is_in_git);
        let of_rows = self.state().ledger().map(|_| digests.iter().filter(is_a_rows).copied());
        let of_rows = Vec::from_iter(of_rows.into_iter().flatten());
        let mut bodies = match &self.sight.reached {
            Some((ledger, _)) if !of_rows.is_empty() => ledger.receipts(&of_rows)?,
            _ => BTreeMap::new(),
        };
        digests.retain(|digest| !bodies.contains_key(digest));
        bodies.append(&mut self.replica.store.receipts(&self.tips, &digests)?);
        match self.lag() {
            Some(lag) if of_rows.iter().any(|it| !bodies.contains_key(it)) => {
                Err(lag.clone().into())
            }
            _ => Ok(bodies),
        }
    }

    /// Every receipt on this clone's shelves, whether or not an event that counts names it.
    pub fn shelved(&self) -> Result<Vec<Digest>, ReplicaError> {
        let mut digests = Vec::new();
        for (_, shelf) in self.tips.iter().filter(|(slot, _)| matches!(slot, Slot::Shelf(_))) {
            digests.extend(self.replica.store.listing(shelf)?.into_keys());
        }
        Ok(digests)
    }

    /// The commits themselves: all of them, or those that are local.
    pub fn commits(&self, is_only_local: bool) -> Result<Stretch, ReplicaError> {
        let shared = self.tips.get(&Slot::Shared).filter(|_| is_only_local);
        let head = self.tips.get(&Slot::Record).ok_or(ReplicaError::NoRecord)?;
        Ok(self.replica.store.commits(head, &|revision| Some(revision) == shared)?)
    }

    /// Runs `question`, and again on a new fold if it met a damaged snapshot. A question about work
    /// gets no answer from a view that lags.
    pub fn ask<T, E: From<ReplicaError>>(
        &mut self,
        mut question: impl FnMut(&Self) -> Result<T, E>,
    ) -> Result<T, E> {
        self.ask_as_is(|view| {
            view.state().was_asked_of_work();
            let answer = question(view);
            match view.lag().filter(|_| view.state().was_asked_of_work()) {
                Some(lag) => Err(ReplicaError::from(lag.clone()).into()),
                None => answer,
            }
        })
    }

    /// As [`Self::ask`], for a caller that tells of the lag itself.
    pub fn ask_as_is<T, E: From<ReplicaError>>(
        &mut self,
        mut question: impl FnMut(&Self) -> Result<T, E>,
    ) -> Result<T, E> {
        let answer = question(self);
        if self.is_sound() {
            return answer;
        }
        self.replay()?;
        question(self)
    }

    /// An error for a record that is not the pinned one, or that ends in events that cannot be judged.
    pub fn check(&self) -> Result<(), ReplicaError> {
        self.check_pin()?;
        Ok(self.fold.check_decided()?)
    }

    pub(crate) fn check_pin(&self) -> Result<(), ReplicaError> {
        match self.replica.pinned.zip(self.state().record()) {
            Some((pinned, found)) if pinned != found => {
                Err(ReplicaError::NotPinned { pinned, found })
            }
            _ => Ok(()),
        }
    }

    /// False once a read has met a damaged snapshot, so that its answer must not be kept.
    pub fn is_sound(&self) -> bool {
        self.snapshot.as_ref().is_none_or(|snapshot| snapshot.is_sound())
    }

    /// The record without this clone's local events. Absent if it has shared none.
    pub fn as_shared(&self) -> Result<Option<Self>, ReplicaError> {
        let Some(shared) = self.tips.get(&Slot::Shared) else { return Ok(None) };
        let mut view = self.trial();
        if self.tips.get(&Slot::Record) != Some(shared) {
            view.tips.insert(Slot::Record, shared.clone());
            view.catch_up(shared)?;
        }
        Ok(Some(view))
    }

    /// A copy to try acts on, which saves nothing.
    pub(crate) fn trial(&self) -> Self {
        let (tips, fold, sight) = (self.tips.clone(), self.fold.clone(), self.sight.clone());
        Self { replica: self.replica, tips, fold, sight, snapshot: None }
    }

    /// Makes it a view of the chain that ends at `head`, reading only the commits that it lacks.
    pub(crate) fn go_to(&mut self, head: &Revision) -> Result<(), ReplicaError> {
        self.tips.insert(Slot::Record, head.clone());
        if self.fold.head().is_none() && self.snapshot.is_none() {
            self.snapshot = self.replica.snapshots.open();
            self.fold = self.snapshot.clone().map(|rows| Fold::resume(rows)).unwrap_or_default();
        }
        let caught_up = self.catch_up(head);
        if self.is_sound() { caught_up } else { self.replay() }
    }

    /// Folds the whole chain, and trusts no snapshot.
    fn replay(&mut self) -> Result<(), ReplicaError> {
        self.fold = Fold::default();
        if !self.is_sound() {
            self.snapshot = None;
            self.replica.snapshots.discard();
            self.snapshot = self.replica.snapshots.open();
        }
        self.tips.get(&Slot::Record).cloned().map_or(Ok(()), |head| self.catch_up(&head))
    }

    fn catch_up(&mut self, head: &Revision) -> Result<(), ReplicaError> {
        let (fold, sight) = self.replica.catch_up(std::mem::take(&mut self.fold), head)?;
        if fold.state().record().is_none() {
            return Err(Halt::NotARecord.into());
        }
        (self.fold, self.sight) = (fold, sight);
        Ok(())
    }
}

impl Drop for View<'_> {
    fn drop(&mut self) {
        let Some(snapshot) = self.snapshot.take() else { return };
        if snapshot.is_sound() && !self.fold.changes().is_empty() {
            snapshot.save(self.fold.changes(), !self.fold.is_resumed());
        }
        if !snapshot.is_sound() {
            self.replica.snapshots.discard();
        }
    }
}
