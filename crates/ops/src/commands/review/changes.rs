//! Verdicts among which is one on a change. They count only once the remote has them.

use tenet_state::{Change, Decision, ReviewId, ReviewStatus};

use super::{Decided, DecidedReview, Verdicts};
use crate::changing::landing::Lander;
use crate::changing::{carrying, forge};
use crate::commands::change::Landed;
use crate::{Context, Error, record};

impl Verdicts {
    pub(super) fn give_with_changes(
        &self,
        context: &Context,
        changes: &[Change],
        (decision, comment): (Decision, Option<&str>),
    ) -> Result<Decided, Error> {
        let (lander, is_approval) = (Lander::wait(context)?, decision == Decision::Approve);
        for change in changes {
            lander.settle(change.task, !is_approval)?;
            record::read(context, |view| {
                match is_approval && view.state().awaiting(change).is_ok() {
                    true => carrying::verify(context, view, change),
                    false => Ok(()),
                }
            })?;
        }
        let mut decided = self.writing.contest(context, |it| self.decide(it, decision, comment))?;
        changes
            .iter()
            .filter(|_| !is_approval)
            .for_each(|change| forge::withdraw(context, change.task));
        for review in decided.reviews.iter_mut().filter(|it| it.status == ReviewStatus::Approved) {
            if let Some(change) = changes.iter().find(|change| change.review == review.id) {
                let failure = land(context, &lander, change, review).err();
                decided.error = decided.error.take().or(failure);
            }
        }
        Ok(decided)
    }
}

fn land(
    context: &Context,
    lander: &Lander,
    change: &Change,
    review: &mut DecidedReview,
) -> Result<(), Error> {
    // A check on the forge takes its time, which is nobody's fault.
    let is_due =
        record::read(context, |view| Ok(view.state().change(change.review)?.awaited().is_empty()))?;
    if let Err(error) = is_due.then(|| lander.land(change.review)).transpose() {
        let message = format!(
            "review {} is approved, and its landing is held up: {error}",
            change.review.short()
        );
        review.obstacle = Some(Error { message, ..error });
        return review.obstacle.clone().map_or(Ok(()), Err);
    }
    review.landing = Some(record::read(context, |view| Landed::of(view.state(), change))?);
    Ok(())
}

/// Whether this person's approval of a change would add nothing, so that it is only a retry.
pub(super) fn has_approved(
    transaction: &tenet_replica::Transaction,
    id: ReviewId,
) -> Result<bool, Error> {
    let (state, person, now) =
        (transaction.state()?, transaction.person()?, transaction.request().time);
    let (Ok(change), Some(review)) = (state.change(id), state.review(id)) else { return Ok(false) };
    let (own, unsigned) =
        (state.standing(&review, person, now).positions, state.unsigned(&review, now));
    let is_spent = !own.is_empty() && own.iter().all(|position| !unsigned.contains(position));
    Ok(state.has_landed(&change) || (state.awaiting(&change).is_ok() && is_spent))
}
