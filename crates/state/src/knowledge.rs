//! The entries, and the steps by which one begins and ceases to bind.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tenet_record::Digest;

use crate::tables::{Table, Tag};
use crate::{
    Ending, Entry, EntryId, EntryStatus, Label, Proposal, Receipt, Refusal, Review, ReviewStatus,
    Scope, State, Subject, Timetable,
};

const ENTRIES: Table<Digest, Entry> = Table::new(Tag::Entries);
/// By the entry's order.
const RATIFIED: Table<usize, EntryId> = Table::new(Tag::Ratified);
/// The entry that was last ratified under each name.
const NAMES: Table<Digest, EntryId> = Table::new(Tag::Names);
/// By their count, each version and the entry whose change made it.
const VERSIONS: Table<usize, (KnowledgeVersion, EntryId)> = Table::new(Tag::Versions);

/// Equal only for states with the same ratified entries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct KnowledgeVersion {
    changes: usize,
    hash: Option<Digest>,
}

impl State {
    pub fn entry(&self, id: EntryId) -> Option<Entry> {
        self.tables.get(ENTRIES, id.0)
    }

    /// Oldest first.
    pub fn entries(&self) -> Vec<Entry> {
        let mut entries = self.tables.values(ENTRIES, ());
        entries.sort_by_key(|entry| entry.order);
        entries
    }

    /// Oldest first.
    pub fn ratified(&self) -> Vec<Entry> {
        self.tables.values(RATIFIED, ()).into_iter().filter_map(|id| self.entry(id)).collect()
    }

    pub fn knowledge_version(&self) -> KnowledgeVersion {
        self.progress.knowledge
    }

    /// The entries that were ratified, revised or retired after a version, if this state came by it.
    pub fn changed_since(&self, version: KnowledgeVersion) -> Option<BTreeSet<EntryId>> {
        self.tables.get(VERSIONS, version.changes).filter(|(then, _)| *then == version)?;
        let later = version.changes + 1..=self.progress.knowledge.changes;
        later.map(|count| Some(self.tables.get(VERSIONS, count)?.1)).collect()
    }

    pub fn entry_ids(&self, digits: &str) -> Vec<Digest> {
        self.tables.digests(ENTRIES, digits)
    }

    /// The last version that was ratified under a name. It may be retired by now.
    pub fn named(&self, name: &Label) -> Option<Entry> {
        self.entry(self.tables.get(NAMES, Digest::of(name.as_str()))?)
    }

    /// The entry with this text at this scope, also if a revision has put it there.
    pub fn entry_at(&self, text: Digest, scope: &Scope) -> Option<Entry> {
        let same_text = self.receipt(text).map(|receipt| receipt.entries).unwrap_or_default();
        let mut entries = same_text.into_iter().filter_map(|id| self.entry(id));
        let bound = entries.find(|entry| entry.is_live() && entry.scopes.contains(scope));
        bound.or_else(|| self.entry(EntryId::of(text, scope)))
    }

    /// Oldest first.
    pub fn pending_reviews_of(&self, entry: &Entry) -> Vec<Review> {
        let reviews = entry.reviews.iter().filter_map(|id| self.review(*id));
        reviews.filter(|review| review.status == ReviewStatus::Pending).collect()
    }

    pub fn ratified_entry(&self, id: EntryId) -> Result<Entry, Refusal> {
        let entry = self.entry(id).ok_or(Refusal::UnknownEntry(id))?;
        match (entry.status, entry.successor()) {
            (EntryStatus::Ratified, _) => Ok(entry),
            (_, Some(successor)) => Err(Refusal::Superseded { entry: id, successor }),
            (status, _) => {
                Err(Refusal::NotRatified { entry: id, status, review: entry.proposed_in })
            }
        }
    }

    /// Whether a proposal can take the place and the name that it asks for. This is asked when it
    /// is made, and again when it is approved.
    pub fn check_succession(&self, proposal: &Proposal) -> Result<(), Refusal> {
        proposal.supersedes.map(|old| self.ratified_entry(old)).transpose()?;
        let Some(name) = &proposal.name else { return Ok(()) };
        let holder = self.named(name).filter(|holder| holder.status == EntryStatus::Ratified);
        match holder.filter(|it| it.name == proposal.name && Some(it.id) != proposal.supersedes) {
            Some(holder) => Err(Refusal::NameTaken { name: name.clone(), entry: holder.id }),
            None => Ok(()),
        }
    }

    pub(crate) fn check_unasked(&self, entry: &Entry, subject: &Subject) -> Result<(), Refusal> {
        let pending = self.pending_reviews_of(entry);
        let same = pending.iter().find(|review| review.subject == *subject);
        same.map_or(Ok(()), |review| Err(Refusal::UnderReview(review.id)))
    }

    pub(crate) fn ratify(&mut self, mut entry: Entry, time: Timestamp) {
        // First, so that the version before it finds the schedule no longer its own.
        if let Some(timetable) = entry.proposal.timetable() {
            self.declare(timetable, Some(entry.id), time);
        }
        entry.proposal.reflex().inspect(|reflex| self.set_reflex(entry.id, Some(reflex)));
        if let Some(old) = entry.proposal.supersedes.and_then(|id| self.entry(id)) {
            entry.name = entry.name.or_else(|| old.name.clone());
            self.retire(old, Ending::Superseded(entry.id));
        }
        if let Some(name) = &entry.name {
            self.tables.put(NAMES, Digest::of(name.as_str()), &entry.id);
        }
        // These are the team's from here on, and no longer their proposer's to redact.
        let patterns = entry.proposal.checks.iter().filter_map(|check| check.pattern());
        let of_reflex = entry.proposal.reflex().into_iter().flat_map(|it| it.receipts());
        for digest in patterns.chain(of_reflex).chain([entry.proposal.text]) {
            if let Some(receipt) = self.receipt(digest) {
                self.put_receipt(&Receipt { owner: None, ..receipt });
            }
        }
        self.put_entry(&Entry { status: EntryStatus::Ratified, ..entry });
    }

    pub(crate) fn decline(&mut self, entry: Entry, ending: Ending) {
        self.put_entry(&Entry { status: EntryStatus::Declined, ending: Some(ending), ..entry });
    }

    /// Its own pending reviews have nothing left to decide. That of its family still has.
    pub(crate) fn retire(&mut self, mut entry: Entry, ending: Ending) {
        for review in self.pending_reviews_of(&entry) {
            if review.entry().is_some() {
                self.void(review);
            }
        }
        if let Some(Timetable { name, .. }) = entry.proposal.timetable()
            && self.schedule(name).is_ok_and(|schedule| schedule.entry == Some(entry.id))
        {
            self.remove_schedule(name);
        }
        entry.proposal.reflex().inspect(|_| self.set_reflex(entry.id, None));
        for link in std::mem::take(&mut entry.links) {
            let other = if link.from == entry.id { link.to } else { link.from };
            if let Some(mut other) = self.entry(other) {
                other.links.retain(|it| *it != link);
                self.put_entry(&other);
            }
        }
        self.put_entry(&Entry { status: EntryStatus::Retired, ending: Some(ending), ..entry });
    }

    pub(crate) fn put_entry(&mut self, entry: &Entry) {
        let old = self.entry(entry.id).map(|old| old.status);
        if let Some(old) = old {
            let count = &mut self.tally.entries[old as usize];
            *count = count.saturating_sub(1);
        }
        self.tally.entries[entry.status as usize] += 1;
        if entry.status == EntryStatus::Ratified {
            self.tables.put(RATIFIED, entry.order, &entry.id);
        } else if old == Some(EntryStatus::Ratified) {
            self.tables.remove(RATIFIED, entry.order);
        }
        if [old, Some(entry.status)].contains(&Some(EntryStatus::Ratified)) {
            let change = rmp_serde::to_vec(&(self.progress.knowledge, entry));
            let hash = Some(Digest::of(change.expect("rows are plain data")));
            let version = KnowledgeVersion { changes: self.progress.knowledge.changes + 1, hash };
            self.tables.put(VERSIONS, version.changes, &(version, entry.id));
            self.progress.knowledge = version;
        }
        self.tables.put(ENTRIES, entry.id.0, entry);
    }
}
