//! A change under review: its candidate, its route, and who can still sign it.

use std::collections::BTreeSet;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenet_record::{Digest, PersonId};

use crate::entry::display_as_word;
use crate::tables::{Table, Tag};
use crate::{
    CommitId, Decision, End, Footprint, Position, Refusal, Review, ReviewId, ReviewStatus, Route,
    State, Task, TaskId,
};

const CHANGES: Table<Digest, Change> = Table::new(Tag::Changes);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    pub review: ReviewId,
    pub task: TaskId,
    pub candidate: Candidate,
    /// As it was when the review opened.
    pub route: Route,
    /// The review of the candidate that this one was refreshed from.
    pub replaces: Option<ReviewId>,
    /// The gates that it has passed on the forge.
    pub passed: Vec<Evidence>,
    /// The commit by which a forge brought it to its branch.
    pub merged: Option<CommitId>,
}

/// One commit, whose only parent is `base`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Candidate {
    pub commit: CommitId,
    pub base: CommitId,
    /// The receipt of a git pack with all that the commit adds to its base.
    pub pack: Digest,
    pub footprint: Footprint,
    pub land: Land,
    /// The gates that it passed.
    pub evidence: Vec<Evidence>,
    /// The gates that are checks on the forge, which it must pass before it lands.
    pub awaits: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Evidence {
    pub gate: String,
    /// The receipt of what it printed.
    pub output: Digest,
    pub duration_ms: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Land {
    #[default]
    Local,
    Push,
    Forge,
}

display_as_word!(Land);

/// What one person's verdict on a change would count for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Standing {
    pub positions: Vec<Position>,
    /// The position by whose grant they sign for the board.
    pub deputy: Option<Position>,
}

impl Change {
    pub fn awaited(&self) -> Vec<String> {
        let is_open = |gate: &&String| self.passed.iter().all(|it| it.gate != **gate);
        self.candidate.awaits.iter().filter(is_open).cloned().collect()
    }

    /// The one that its branch has, once it has landed.
    pub fn commit(&self) -> &CommitId {
        self.merged.as_ref().unwrap_or(&self.candidate.commit)
    }
}

impl Candidate {
    /// What a verdict must name.
    pub fn digest(&self) -> Digest {
        Digest::of(format!("tenet change\n{}\n{}", self.base, self.commit))
    }
}

impl State {
    pub fn change(&self, review: ReviewId) -> Result<Change, Refusal> {
        self.tables.get(CHANGES, review.0).ok_or(Refusal::NotAChange(review))
    }

    pub(crate) fn put_change(&mut self, change: &Change) {
        self.tables.put(CHANGES, change.review.0, change);
    }

    /// The task of a change that is still its newest, and that has not ended.
    pub fn awaiting(&self, change: &Change) -> Result<Task, Refusal> {
        let task = self.open_task(change.task)?;
        match task.review() {
            Some(newest) if newest == change.review => Ok(task),
            newest => Err(Refusal::OldCandidate { review: change.review, newest }),
        }
    }

    pub fn has_landed(&self, change: &Change) -> bool {
        let end = self.task(change.task).ok().and_then(|task| task.end);
        matches!(end, Some(End::Landed(it) | End::Faulted(it, _)) if it == change.review)
    }

    /// Who can sign for one of a review's signers today. The board does where nobody else can.
    pub fn signatories(&self, review: &Review, signer: &Position) -> BTreeSet<PersonId> {
        let org = self.org();
        let of = |position: &Position| {
            let mut holders = org.holders.get(position).cloned().unwrap_or_default();
            holders.retain(|person| !self.is_barred(review, *person));
            holders
        };
        let own = org.chart().successor(signer).map(|it| of(&it)).filter(|it| !it.is_empty());
        own.unwrap_or_else(|| of(&Position::board()))
    }

    /// An author never approves their change, though they may approve their agent's.
    pub(crate) fn is_barred(&self, review: &Review, person: PersonId) -> bool {
        let is_own = review.author.person == person && review.author.agent.is_none();
        is_own && review.task().is_some() && !self.org().chart().allows_own_changes
    }

    pub fn standing(&self, review: &Review, person: PersonId, time: Timestamp) -> Standing {
        let signs = |signer: &&Position| self.signatories(review, signer).contains(&person);
        let mut positions: Vec<_> = review.terms.signers.iter().filter(signs).cloned().collect();
        let is_free = !positions.contains(&Position::board()) && !self.is_barred(review, person);
        let deputies = if is_free { self.deputies(review, time) } else { Vec::new() };
        let deputy = deputies.into_iter().find(|it| self.org().holds(person, it));
        positions.extend(deputy.is_some().then(Position::board));
        Standing { positions, deputy }
    }

    /// A time from before the review opened does not bring an expired grant back.
    pub fn deputies(&self, review: &Review, time: Timestamp) -> Vec<Position> {
        let Ok(change) = self.change(review.id) else { return Vec::new() };
        let (org, footprint) = (self.org(), &change.candidate.footprint);
        let deputies = org.deputies(&change.route, footprint, time.max(review.time));
        // A grant never takes the place of a reviewer, also of one who was seated since.
        let is_unreviewed = || {
            let now = org.route(footprint, None).unreviewed;
            change.route.unreviewed.iter().all(|path| now.contains(path))
        };
        if deputies.is_empty() || is_unreviewed() { deputies } else { Vec::new() }
    }

    /// The signers that have not approved. An approval lasts only while its grant still covers it.
    pub fn unsigned(&self, review: &Review, time: Timestamp) -> Vec<Position> {
        let (chart, deputies) = (self.org().chart(), self.deputies(review, time));
        let has_signed = |signer: &Position| {
            let approvals = review.verdicts.iter().filter(|given| {
                given.verdict.decision == Decision::Approve && given.positions.contains(signer)
            });
            let mut grants = approvals.map(|it| it.grant.as_ref().filter(|_| signer.is_board()));
            grants.any(|grant| {
                grant.is_none_or(|it| chart.is_current(it) && deputies.contains(&it.position))
            })
        };
        review.terms.signers.iter().filter(|signer| !has_signed(signer)).cloned().collect()
    }

    /// Whether the candidate of this review may land now.
    pub fn check_landing(&self, id: ReviewId, time: Timestamp) -> Result<Task, Refusal> {
        let change = self.change(id)?;
        let task = self.awaiting(&change)?;
        let review = self.review(id).ok_or(Refusal::UnknownReview(id))?;
        let unsigned = self.unsigned(&review, time);
        let is_approved = review.status == ReviewStatus::Approved && unsigned.is_empty();
        // Its branch may have moved already, while the approval held.
        match is_approved || task.reserved.is_some() {
            true if !change.awaited().is_empty() => Err(Refusal::Unchecked(change.awaited())),
            true => Ok(task),
            false => Err(Refusal::Unapproved { review: id, unsigned }),
        }
    }

    /// Counts a change that turned out badly against the grants that approved it.
    pub(crate) fn blame_grants(&mut self, review: &Review) {
        let mut org = self.org().clone();
        let uses = review.verdicts.iter().filter_map(|given| given.grant.as_ref());
        uses.for_each(|used| org.chart.count_failure(used));
        self.put_org(org);
    }
}
