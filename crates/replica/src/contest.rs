//! Acts that must have one winner among all clones.
//!
//! They are decided on top of the remote's head and pushed before any ref of this clone moves. So
//! a lost race leaves no event behind, and an act that this clone holds is one that counts.

use tenet_record::{LedgerError, Move, RecordError, Remote, Slot, Tips, Turn};

use crate::ledger::{Posting, wait};
use crate::transaction::Written;
use crate::{Replica, ReplicaError, Request, SyncOptions, Synced, Transaction, View};

struct Staged<T> {
    answer: T,
    /// The refs that the remote would have with it, if it writes.
    tips: Option<Tips>,
    posting: Option<Posting>,
    /// Whether it stands only once the ledger has that.
    is_of_work: bool,
}

impl Replica<'_> {
    /// As [`Replica::transact`], but the acts count only once the remote has taken them, with all
    /// that this clone wrote before. It takes the turn of a sync, and that of a ledger.
    ///
    /// After a failure the remote may have them all the same, and the same request finds out.
    pub fn contest<T, E: From<ReplicaError>>(
        self,
        remote: &dyn Remote,
        pause: &dyn Fn(usize),
        request: &Request,
        mut decide: impl FnMut(&mut Transaction) -> Result<T, E>,
    ) -> Result<T, E> {
        let pull = SyncOptions { may_push: false, remedy: None, pause };
        let ledger = std::cell::OnceCell::new();
        let (mut desk, mut lagged_at) = (None, None);
        Self::until_won(remote, pause, |theirs| {
            let mut synced = Synced::default();
            self.round(remote, theirs, &pull, &mut synced)?;
            if let Some(record) = synced.with_ledger.filter(|_| desk.is_none()) {
                desk = Some(wait(ledger.get_or_init(|| self.ledger_of(record))));
            }
            let Staged { answer, tips, posting, is_of_work } =
                match self.stage(request, &mut decide) {
                    Ok(Some(staged)) => staged,
                    // Another writer may have had its turn between the fetch and ours.
                    Ok(None) if lagged_at.replace(theirs.clone()).as_ref() != Some(theirs) => {
                        return Err(RecordError::Moved.into());
                    }
                    Ok(None) => return Err(LedgerError::Behind.into()),
                    Err(error) => return Ok(Err(error)),
                };
            if let (Some(_), Some(Err(error)), true) = (&posting, &desk, is_of_work) {
                return Err(error.clone().into());
            }
            let moves = tips.as_ref().map(|tips| Move::between(theirs, tips)).unwrap_or_default();
            if let Some(tips) = tips.as_ref().filter(|_| !moves.is_empty()) {
                remote.push(&moves)?;
                self.combine(tips, None, &mut Synced::default())?.1?;
            }
            match posting.zip(desk.take()).map(|(posting, desk)| posting.post(desk)) {
                Some(Err(LedgerError::Moved)) if is_of_work => Err(RecordError::Moved.into()),
                Some(Err(error)) if is_of_work => Err(error.into()),
                _ => Ok(Ok(answer)),
            }
        })?
    }

    /// Absent if the ledger is ahead of this clone.
    fn stage<T, E: From<ReplicaError>>(
        self,
        request: &Request,
        decide: &mut impl FnMut(&mut Transaction) -> Result<T, E>,
    ) -> Result<Option<Staged<T>>, E> {
        let mut turn = Turn::wait(self.store).map_err(ReplicaError::from)?;
        let mut view = View::at(self, turn.tips().clone())?;
        let Some((answer, written)) = view.decide(request, None, decide)? else { return Ok(None) };
        let is_of_work = written.as_ref().is_some_and(|it| it.is_of_work);
        let stage = || {
            let Some(Written { chain, rows, fold, .. }) = written else {
                return Ok((None, Posting::of(&view, Default::default(), view.shared().chain)?));
            };
            let posting = Posting::of(&view, rows, fold.state().chain())?;
            let is_empty = chain.lines.is_empty();
            let mut tips = if is_empty { turn.tips().clone() } else { turn.stage(&chain)? };
            tips.retain(|slot, _| matches!(slot, Slot::Record | Slot::Shelf(_)));
            Ok::<_, ReplicaError>((Some(tips), posting))
        };
        let (tips, posting) = stage()?;
        Ok(Some(Staged { answer, tips, posting, is_of_work }))
    }
}
