//! Putting an approved commit on its branch, exactly and once.

use tenet_record::{BranchMove, Digest, GitRemote, Lock};
use tenet_replica::Transaction;
use tenet_state::{
    Act, Candidate, Change, Land, Landing, Reservation, ReviewId, ReviewStatus, State, TaskId,
};

use super::forward::fast_forward;
use super::{carrying, contains, forge, tip};
use crate::local::clone::ThisClone;
use crate::{Code, Context, Error, Writing, record};

/// The one turn in a clone to land a change or to stop one, so that neither overtakes the other.
pub(crate) struct Lander<'a> {
    context: &'a Context<'a>,
    _turn: Lock,
}

impl<'a> Lander<'a> {
    pub(crate) fn wait(context: &'a Context) -> Result<Self, Error> {
        Ok(Self { context, _turn: Lock::wait(context.checkout(), "tenet-landing")? })
    }

    /// For a write that fails a landed change's task. Those that come after it are cancelled, unless
    /// they have landed, so any such landing is recorded first.
    pub(crate) fn before_a_fault<T>(
        context: &'a Context,
        write: impl FnOnce() -> Result<T, Error>,
    ) -> Result<T, Error> {
        let lander = Self::wait(context)?;
        let mut others = lander.contest(|it| Ok(it.state()?.open_tasks()))?;
        others.retain(|task| task.review().is_some() && !task.admission.after.is_empty());
        others.iter().try_for_each(|task| lander.settle(task.id, false))?;
        write().inspect(|_| others.iter().for_each(|task| forge::withdraw(context, task.id)))
    }

    /// Under `forge` it only offers the commit, until the branch has it.
    pub(crate) fn land(&self, review: ReviewId) -> Result<(), Error> {
        let (change, task) = record::read(self.context, |view| {
            let change = view.state().change(review)?;
            if !view.state().has_landed(&change) {
                carrying::verify(self.context, view, &change)?;
            }
            Ok((change.clone(), view.state().task(change.task)?))
        })?;
        match change.candidate.land {
            _ if change.merged.is_some() => self.contest(|it| note(it, &change)).map(drop),
            Land::Local => self.move_own(&change, &task.work().branch),
            Land::Push => self.push(&change, &task.work().branch),
            Land::Forge => self.offer(&change, &task.work().branch),
        }
    }

    /// The reservation keeps every other clone from stopping or landing it while the branch moves.
    fn move_own(&self, change: &Change, branch: &str) -> Result<(), Error> {
        let own = ThisClone::id(self.context)?;
        let is_due = self.contest(|transaction| {
            let state = transaction.state()?;
            if state.has_landed(change) {
                if !self.has(change, branch)? {
                    self.context
                        .host
                        .warn(&format!("it has landed, and this clone's `{branch}` lacks it"));
                }
                return Ok(false);
            }
            let reserved = state.check_landing(change.review, transaction.request().time)?.reserved;
            if self.is_there(change, branch)? {
                return note(transaction, change).map(|_| false);
            }
            if reserved.is_none_or(|it| it.clone != own) {
                reserve(transaction, change, Some(own))?;
            }
            Ok(true)
        })?;
        if !is_due {
            return Ok(());
        }
        let Candidate { commit, footprint, .. } = &change.candidate;
        let moved = fast_forward(self.context.checkout(), branch, commit, &footprint.paths);
        let settled = self.settle(change.task, false);
        moved.and(settled.map_err(|error| Error {
            message: format!(
                "`{branch}` has the commit, and the record does not say so yet: {error}"
            ),
            hint: format!("{}\nThen approve again, in this clone.", error.hint),
            ..error
        }))
    }

    fn push(&self, change: &Change, branch: &str) -> Result<(), Error> {
        // A ledger cannot move with the remote's branch, so it is told first.
        if record::read(self.context, |view| Ok(view.state().ledger().is_some()))? {
            let own = ThisClone::id(self.context)?;
            self.contest(|transaction| {
                let state = transaction.state()?;
                if state.has_landed(change) {
                    return Ok(());
                }
                let reserved =
                    state.check_landing(change.review, transaction.request().time)?.reserved;
                reserved
                    .is_none()
                    .then(|| reserve(transaction, change, Some(own)))
                    .transpose()
                    .map(drop)
            })?;
        }
        let landed = self.push_with_record(change, branch);
        landed.inspect_err(|_| _ = self.settle(change.task, false))
    }

    fn push_with_record(&self, change: &Change, branch: &str) -> Result<(), Error> {
        let remote = GitRemote::configured(self.context.checkout())?.for_sync()?;
        let Candidate { base, commit, .. } = &change.candidate;
        let landed =
            Writing::default().contest_at(self.context, &remote, &[], &mut |transaction| {
                remote.carry(None);
                if note(transaction, change)? && !self.is_there(change, branch)? {
                    let (from, to) = (Some(base.to_string()), commit.to_string());
                    remote.carry(Some(BranchMove { branch: branch.to_owned(), from, to }));
                }
                Ok(())
            });
        let hint =
            format!("The remote must let you push to `{branch}`. Or set `land = \"forge\"`.");
        landed.map_err(|it| if it.code == Code::PushRefused { Error { hint, ..it } } else { it })
    }

    fn offer(&self, change: &Change, branch: &str) -> Result<(), Error> {
        let is_due = |transaction: &mut Transaction| {
            if transaction.state()?.has_landed(change) || self.has(change, branch)? {
                return note(transaction, change).map(|_| false);
            }
            Ok(transaction
                .state()?
                .check_landing(change.review, transaction.request().time)
                .map(|_| true)?)
        };
        let is_shown = |view: &tenet_replica::View| {
            Ok(view.state().pull(change.task).is_some_and(|it| it.review == change.review))
        };
        if !self.contest(is_due)? || record::read(self.context, is_shown)? {
            return Ok(());
        }
        forge::offer(self.context, change)?;
        // Another clone may have stopped it meanwhile, and found no branch to take away.
        self.contest(is_due).map(drop).inspect_err(|_| forge::withdraw(self.context, change.task))
    }

    /// Records a landing that the branch shows and the record lacks, or ends this clone's
    /// reservation. With `to_stop` it refuses a change that the branch has and that may not land.
    pub(crate) fn settle(&self, id: TaskId, to_stop: bool) -> Result<(), Error> {
        let is_atomic = |state: &State| {
            let is_free = state.task(id).is_ok_and(|task| task.reserved.is_none());
            is_free && newest(state, id).is_some_and(|change| change.candidate.land == Land::Push)
        };
        if record::read(self.context, |view| Ok(is_atomic(view.state())))? {
            return Ok(());
        }
        self.contest(|transaction| {
            let state = transaction.state()?;
            let is_approved = |it: &Change| state.review(it.review).is_some_and(|it| it.status == ReviewStatus::Approved);
            let Some(change) = newest(state, id).filter(is_approved) else { return Ok(()) };
            let (task, may_land) = (state.task(id)?, approved(state, id).is_some());
            match (self.has(&change, &task.work().branch)?, task.reserved) {
                (true, _) if may_land => note(transaction, &change).map(drop),
                (true, _) if to_stop => Err(Error::new(
                    Code::NotLanded,
                    format!("`{}` has this change, whose approval has lapsed", task.work().branch),
                    "Have the board approve it again, and then use `tenet change fault` if it is bad.",
                )),
                (false, Some(it)) if it.clone == ThisClone::id(self.context)? => reserve(transaction, &change, None),
                _ => Ok(()),
            }
        })
    }

    /// Ends the reservation of a clone that will never finish.
    pub(crate) fn abandon(&self, change: &Change) -> Result<(), Error> {
        self.settle(change.task, false)?;
        self.contest(|transaction| match transaction.state()?.task(change.task)?.reserved {
            Some(_) => reserve(transaction, change, None),
            None => Ok(()),
        })
    }

    fn contest<T>(
        &self,
        decide: impl FnMut(&mut Transaction) -> Result<T, Error>,
    ) -> Result<T, Error> {
        Writing::default().contest(self.context, decide)
    }

    fn has(&self, change: &Change, branch: &str) -> Result<bool, Error> {
        // Only the forge can say what else came with it.
        let is_shown = |view: &tenet_replica::View| Ok(view.state().pull(change.task).is_some());
        if change.merged.is_none()
            && change.candidate.land == Land::Forge
            && record::read(self.context, is_shown)?
        {
            return Ok(false);
        }
        match tip(self.context, branch, change.candidate.land) {
            Err(error) if error.code == Code::UnknownCommit => Ok(false),
            tip => contains(self.context.checkout(), &tip?, change.commit()),
        }
    }

    /// Whether the branch has the commit. If not, it must be at the base.
    fn is_there(&self, change: &Change, branch: &str) -> Result<bool, Error> {
        let Candidate { base, commit, land, .. } = &change.candidate;
        let (checkout, tip) = (self.context.checkout(), tip(self.context, branch, *land)?);
        if tip == *base || contains(checkout, &tip, commit)? {
            return Ok(tip != *base);
        }
        let refresh = format!("`tenet change refresh {}`", change.review.short());
        let (how, hint) = match contains(checkout, base, &tip)? {
            true => (
                "is behind",
                "Pull it, and approve again. If it was reset, use `tenet review revise`."
                    .to_owned(),
            ),
            false => ("has moved on from", format!("{refresh} makes a candidate on its new tip.")),
        };
        Err(Error::new(
            Code::BaseMoved,
            format!("`{branch}` {how} the base, {}", base.short()),
            hint,
        ))
    }
}

/// The change of a task that is in review.
fn newest(state: &State, task: TaskId) -> Option<Change> {
    state.change(state.open_task(task).ok()?.review()?).ok()
}

/// A task's change, if it is approved and only has to land.
pub(crate) fn approved(state: &State, task: TaskId) -> Option<Change> {
    newest(state, task).filter(|it| state.check_landing(it.review, crate::writing::now()).is_ok())
}

fn reserve(
    transaction: &mut Transaction,
    change: &Change,
    clone: Option<Digest>,
) -> Result<(), Error> {
    let reservation = Reservation { review: change.review, clone };
    Ok(transaction.act(change.task.0, &Act::Reservation(reservation)).map(drop)?)
}

/// False if the record says so already.
fn note(transaction: &mut Transaction, change: &Change) -> Result<bool, Error> {
    if transaction.state()?.has_landed(change) {
        return Ok(false);
    }
    let landing = Landing { review: change.review, commit: change.candidate.commit.clone() };
    transaction.act(change.task.0, &Act::Landing(landing))?;
    Ok(true)
}
