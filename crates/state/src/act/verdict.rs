use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use tenet_record::Digest;

use super::Occasion;
use super::practice::Turnover;
use crate::{
    AttemptStatus, Author, Decision, End, Ending, Given, Known, Motion, Position, Refusal, Review,
    ReviewId, ReviewStatus, Standing, State, Subject, Trust,
};

/// A person's answer to the review that is the event's entity.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Verdict {
    pub decision: Decision,
    /// What the person was shown.
    pub digest: Digest,
    pub known: Known,
    /// The receipt of their comment.
    pub comment: Option<Digest>,
}

impl Verdict {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        let id = ReviewId(occasion.entity);
        let known = occasion.known();
        if ![known, Known::Claimed].contains(&self.known) {
            return Err(Refusal::Unproven(self.known));
        }
        let review = state.review(id).ok_or(Refusal::UnknownReview(id))?;
        let standing = self.check(state, &review, occasion)?;
        self.count(state, review, (standing, known), occasion)
    }

    /// Gives its effect to a verdict whose giver has this standing.
    pub(super) fn count(
        &self,
        state: &mut State,
        mut review: Review,
        (Standing { positions, deputy }, known): (Standing, Known),
        occasion: &Occasion,
    ) -> Result<(), Refusal> {
        let (id, Author { person, agent }) = (review.id, occasion.author.clone());
        let mut grant = None;
        if let Some(deputy) = deputy.filter(|_| self.decision == Decision::Approve) {
            let mut org = state.org().clone();
            grant = org.chart.use_grant(&deputy);
            state.put_org(org);
        }
        let (verdict, time) = (self.clone(), occasion.time);
        review.verdicts.push(Given { verdict, person, agent, known, positions, grant, time });
        review.status = match self.decision {
            Decision::Reject => ReviewStatus::Rejected,
            Decision::Revise => ReviewStatus::Revised,
            Decision::Approve if state.unsigned(&review, time).is_empty() => ReviewStatus::Approved,
            Decision::Approve => ReviewStatus::Pending,
        };
        match (&review.subject, review.status) {
            (Subject::Ratify(entry), ReviewStatus::Approved) => {
                let entry = state.entry(*entry).ok_or(Refusal::UnknownEntry(*entry))?;
                state.check_succession(&entry.proposal)?;
                state.ratify(entry, time);
            }
            (Subject::Ratify(entry), ReviewStatus::Rejected) => {
                state.entry(*entry).into_iter().for_each(|it| state.decline(it, Ending::Decided));
            }
            (Subject::Retire(entry), ReviewStatus::Approved) => {
                // Settled first, or the retirement would void its own review.
                state.put_review(&review);
                state.entry(*entry).into_iter().for_each(|it| state.retire(it, Ending::Decided));
                return Ok(());
            }
            (Subject::Revise(entry, change), ReviewStatus::Approved) => {
                change.carry(state, *entry)?;
            }
            (Subject::Family(family), ReviewStatus::Approved) => family.ratify(state, id, time),
            (Subject::Family(family), ReviewStatus::Rejected) => family.decline(state, id),
            (Subject::Org(motions), ReviewStatus::Approved) => {
                let connects = motions.iter().any(|it| matches!(it, Motion::Connect { .. }));
                if connects && review.author.person == person {
                    return Err(Refusal::OwnConnection);
                }
                let (org, turnover) =
                    (state.org().after(motions)?, Turnover::of(motions, state, id)?);
                // So that a team cannot lock itself out with a key that nobody can sign with, and a
                // server cannot make itself the board.
                if [&org, state.org()].iter().any(|it| it.trust() == Trust::Signed)
                    && known != Known::Signed
                {
                    return Err(Refusal::NeedsPersonKey);
                }
                state.put_org(org);
                turnover.carry(state, time);
            }
            (Subject::Change(task), ReviewStatus::Rejected | ReviewStatus::Revised) => {
                let mut task = state.task(*task)?;
                if review.status == ReviewStatus::Rejected {
                    state.blame_grants(&review);
                    task.end = Some(End::Rejected(id));
                } else {
                    task.end_attempt(AttemptStatus::Revised);
                }
                state.put_task(task);
            }
            _ => {}
        }
        state.put_review(&review);
        Ok(())
    }

    fn check(
        &self,
        state: &State,
        review: &Review,
        occasion: &Occasion,
    ) -> Result<Standing, Refusal> {
        let (id, person, org) = (review.id, occasion.author.person, state.org());
        let is_approval = self.decision == Decision::Approve;
        let change = review.task().map(|_| state.change(id)).transpose()?;
        let standing = state.standing(review, person, occasion.time);
        // The board has the last word, so it can stop a change that it need not sign.
        let may_stop = change.is_some() && !is_approval && org.check_board(person).is_ok();
        let unsigned = state.unsigned(review, occasion.time);
        let not_a_signer = || {
            let signers = if unsigned.is_empty() { &review.terms.signers } else { &unsigned };
            let people = signers.iter().flat_map(|signer| state.signatories(review, signer));
            let mut others = state.deputies(review, occasion.time);
            others.extend((change.is_some() && !is_approval).then(Position::board));
            let people =
                people.chain(others.iter().filter_map(|it| org.holders.get(it)).flatten().copied());
            let emails = people.filter_map(|it| Some(org.person(it)?.email.clone()));
            Refusal::NotASigner { review: id, holders: Vec::from_iter(BTreeSet::from_iter(emails)) }
        };
        if standing.positions.is_empty() && !may_stop {
            let is_own = is_approval && state.is_barred(review, person);
            return Err(if is_own { Refusal::OwnChange } else { not_a_signer() });
        }
        let is_open = match (&change, review.status) {
            (Some(change), ReviewStatus::Pending | ReviewStatus::Approved | ReviewStatus::Void) => {
                // Until it lands, a change can still be stopped, and a fenced approval replaced.
                state.awaiting(change)?.check_unreserved()?;
                !is_approval || !unsigned.is_empty()
            }
            (None, _) if self.decision == Decision::Revise => return Err(Refusal::NotAChange(id)),
            (_, status) => status == ReviewStatus::Pending,
        };
        if !is_open {
            return Err(Refusal::Settled { review: id, status: review.status });
        }
        if review.digest != self.digest {
            return Err(Refusal::WrongDigest(id));
        }
        if is_approval && standing.positions.iter().all(|it| !unsigned.contains(it)) {
            return Err(not_a_signer());
        }
        Ok(standing)
    }
}
