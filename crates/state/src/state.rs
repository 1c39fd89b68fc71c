use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use tenet_record::{AgentName, Digest, EventId, PersonId, RecordId};

use crate::ledger::Stores;
use crate::tables::{Table, Tables, Tag};
use crate::{
    Class, EntryStatus, KnowledgeVersion, Mark, Org, Position, Receipt, Refusal, Review, ReviewId,
    ReviewStatus, Subject, Terms,
};

const ORG: Table<(), Org> = Table::new(Tag::Org);
const PROGRESS: Table<(), (Progress, Tally)> = Table::new(Tag::Progress);
const REVIEWS: Table<Digest, Review> = Table::new(Tag::Reviews);
const PENDING: Table<usize, ReviewId> = Table::new(Tag::Pending);
/// The latest review of each list of motions.
const MOTIONS: Table<Digest, ReviewId> = Table::new(Tag::Motions);
const RECEIPTS: Table<Digest, Receipt> = Table::new(Tag::Receipts);
const REDACTED: Table<Digest, ()> = Table::new(Tag::Redacted);

/// Who is in a record, what they know and what they have been asked.
#[derive(Clone, Default)]
pub struct State {
    pub(crate) tables: Tables,
    pub(crate) progress: Progress,
    pub(crate) tally: Tally,
    org: Org,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Progress {
    pub(crate) mark: Mark,
    /// Of the chain.
    pub(crate) last: Option<EventId>,
    pub(crate) stores: Stores,
    pub(crate) knowledge: KnowledgeVersion,
    /// The event that nothing can be decided after, and why.
    pub(crate) halted: Option<(EventId, String)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub(crate) entries: [usize; 4],
    pub reviews: usize,
    pub pending_reviews: usize,
    pub tasks: usize,
    /// The roots.
    pub executions: usize,
    pub calls: usize,
    pub readings: usize,
    pub refused_events: usize,
    pub carried_events: usize,
    /// Those with a flaw that the board has not dismissed.
    pub flawed_events: usize,
}

impl Tally {
    pub fn entries(&self) -> usize {
        self.entries.iter().sum()
    }

    pub fn entries_that_are(&self, status: EntryStatus) -> usize {
        self.entries[status as usize]
    }
}

/// A person, and the agent if one acted for them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Author {
    pub person: PersonId,
    pub agent: Option<AgentName>,
}

impl State {
    pub(crate) fn from_tables(tables: Tables) -> Self {
        let (progress, tally) = tables.get(PROGRESS, ()).unwrap_or_default();
        Self { org: tables.get(ORG, ()).unwrap_or_default(), progress, tally, tables }
    }

    /// Absent until the first event.
    pub fn record(&self) -> Option<RecordId> {
        self.org.record
    }

    pub fn org(&self) -> &Org {
        &self.org
    }

    pub fn tally(&self) -> Tally {
        self.tally
    }

    /// Whether anything that a ledger would hold has been asked for since the last call.
    pub fn was_asked_of_work(&self) -> bool {
        self.tables.was_asked_of_work()
    }

    pub fn review(&self, id: ReviewId) -> Option<Review> {
        self.tables.get(REVIEWS, id.0)
    }

    /// Oldest first.
    pub fn reviews(&self) -> Vec<Review> {
        let mut reviews = self.tables.values(REVIEWS, ());
        reviews.sort_by_key(|review| review.order);
        reviews
    }

    /// Oldest first.
    pub fn pending_reviews(&self) -> Vec<Review> {
        self.tables.values(PENDING, ()).into_iter().filter_map(|id| self.review(id)).collect()
    }

    pub fn review_ids(&self, digits: &str) -> Vec<Digest> {
        self.tables.digests(REVIEWS, digits)
    }

    /// The latest review of the motions with this digest.
    pub fn review_of_motions(&self, digest: Digest) -> Option<Review> {
        self.review(self.tables.get(MOTIONS, digest)?)
    }

    pub fn receipt(&self, digest: Digest) -> Option<Receipt> {
        self.tables.get(RECEIPTS, digest)
    }

    pub fn receipts(&self) -> Vec<Receipt> {
        self.tables.values(RECEIPTS, ())
    }

    pub fn receipt_digests(&self, digits: &str) -> Vec<Digest> {
        self.tables.digests(RECEIPTS, digits)
    }

    pub fn is_redacted(&self, digest: Digest) -> bool {
        self.tables.get(REDACTED, digest).is_some()
    }

    pub fn redacted(&self) -> BTreeSet<Digest> {
        self.tables.digests(REDACTED, "").into_iter().collect()
    }

    /// The terms that a review of knowledge or of motions must freeze if it opens now.
    pub fn terms(&self, class: Class) -> Terms {
        Terms { class, signers: vec![Position::board()], gates: Vec::new() }
    }

    pub(crate) fn check_terms(&self, terms: &Terms, class: Class) -> Result<(), Refusal> {
        if *terms == self.terms(class) { Ok(()) } else { Err(Refusal::WrongTerms) }
    }

    pub(crate) fn put_org(&mut self, org: Org) {
        self.tables.put(ORG, (), &org);
        self.org = org;
    }

    pub(crate) fn void(&mut self, review: Review) {
        self.put_review(&Review { status: ReviewStatus::Void, ..review });
    }

    pub(crate) fn put_review(&mut self, review: &Review) {
        if review.order == self.tally.reviews {
            self.tally.reviews += 1;
            if let Subject::Org(_) = review.subject {
                self.tables.put(MOTIONS, review.digest, &review.id);
            }
        }
        let was_pending = self.tables.get(PENDING, review.order).is_some();
        match (was_pending, review.status == ReviewStatus::Pending) {
            (false, true) => {
                self.tally.pending_reviews += 1;
                self.tables.put(PENDING, review.order, &review.id);
            }
            (true, false) => {
                self.tally.pending_reviews = self.tally.pending_reviews.saturating_sub(1);
                self.tables.remove(PENDING, review.order);
            }
            _ => {}
        }
        self.tables.put(REVIEWS, review.id.0, review);
        if was_pending && review.task().is_none() {
            self.end_awaiting(review);
        }
    }

    pub(crate) fn put_receipt(&mut self, receipt: &Receipt) {
        if receipt.redaction.is_some() {
            self.tables.put(REDACTED, receipt.digest, &());
        }
        self.tables.put(RECEIPTS, receipt.digest, receipt);
    }

    /// These change with every line, so they become a row only once a commit.
    pub(crate) fn keep_progress(&mut self) {
        self.tables.put(PROGRESS, (), &(self.progress.clone(), self.tally));
    }
}
