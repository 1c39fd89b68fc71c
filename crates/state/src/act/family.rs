//! A family can be larger than an event, so its members are listed first, in parts that change
//! nothing. One event then proposes them all, so no order of events leaves half a family.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use tenet_record::{Digest, RecordError, canonical, id_of};

use super::Occasion;
use crate::tables::{Table, Tag};
use crate::{
    Class, Family, Label, Proposal, Refusal, ReviewId, ReviewStatus, State, Subject, Terms,
};

pub const MAX_PARTS: usize = 500;

const PARTS: Table<Digest, Vec<Proposal>> = Table::new(Tag::Parts);

/// One part of a family that is yet to be proposed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Members {
    pub members: Vec<Proposal>,
}

/// Proposes the members of its parts, and opens one review of them all.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FamilyProposal {
    pub name: Label,
    /// With one it is a library.
    pub version: Option<Label>,
    /// The digest of each list of [`Members`].
    pub parts: Vec<Digest>,
    /// The receipt of the proposer's reason.
    pub because: Option<Digest>,
    pub review: Terms,
}

impl Members {
    /// The event's entity.
    pub fn digest(&self) -> Result<Digest, RecordError> {
        id_of(&self.members)
    }

    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        if self.digest().ok() != Some(occasion.entity) {
            return Err(Refusal::WrongEntity);
        }
        for member in &self.members {
            member.check(state)?;
            // Either could be taken by the time of the verdict, which is for all members or none.
            if member.supersedes.is_some() || member.name.is_some() {
                let why = "a member of a family has no name, and supersedes nothing";
                return Err(Refusal::Malformed(why.to_owned()));
            }
        }
        state.tables.put(PARTS, occasion.entity, &self.members);
        Ok(())
    }
}

impl FamilyProposal {
    /// The event's entity, and what a verdict must name.
    pub fn digest(&self) -> Result<Digest, RecordError> {
        Ok(Digest::of(canonical(&(&self.name, &self.version, &self.parts))?))
    }

    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        if self.digest().ok() != Some(occasion.entity) {
            return Err(Refusal::WrongEntity);
        }
        if !(1..=MAX_PARTS).contains(&self.parts.len()) {
            return Err(Refusal::Malformed(format!("a family has 1 to {MAX_PARTS} parts")));
        }
        state.check_terms(&self.review, Class::Knowledge)?;
        let last = state.family_reviews(&self.name).pop();
        if let Some(pending) = last.filter(|review| review.status == ReviewStatus::Pending) {
            return Err(Refusal::UnderReview(pending.id));
        }
        let mut members = Vec::new();
        for &part in &self.parts {
            members.extend(state.tables.get(PARTS, part).ok_or(Refusal::UnknownMembers(part))?);
        }
        let mut seen = BTreeSet::new();
        members.retain(|it| !state.is_redacted(it.text) && seen.insert(it.entry()));

        let review = ReviewId(occasion.event.0);
        for member in &members {
            // One that is there already stays as it is.
            if let Ok(entry) = member.proposed(state, review) {
                state.put_entry(&entry);
            }
        }
        let members = members.iter().map(Proposal::entry).collect();
        let family = Family { name: self.name.clone(), version: self.version.clone(), members };
        state.put_family(&self.name, review);
        let question = (Subject::Family(family), occasion.entity);
        occasion.open_review(state, question, self.because, (&self.review, Some(&self.name)));
        Ok(())
    }
}
