use serde::Serialize;
use tenet_replica::{ReplicaError, Transaction};
use tenet_state::{
    Act, Class, Direction, EntryId, EntryKind, EntryStatus, Proposal, Refusal, ReviewId, Scope,
};

use crate::local::notes::Note;
use crate::{Error, Page, Render};

#[derive(Debug, Serialize)]
pub struct Proposed {
    pub id: EntryId,
    pub review: ReviewId,
    pub status: EntryStatus,
    pub scope: String,
    pub kind: EntryKind,
    pub direction: Direction,
    /// False when the entry was there already.
    pub written: bool,
    /// The options that were given and that the entry which was there already does not have.
    pub ignored: Vec<&'static str>,
}

pub(crate) fn proposal(
    transaction: &Transaction,
    note: &Note,
    from: &Scope,
    reopen: bool,
) -> Result<Proposal, Error> {
    let Note { text, scope, kind, always, because, pins } = note.clone();
    let (from, review) = (from.clone(), transaction.state()?.terms(Class::Knowledge));
    Ok(Proposal { text, scope, from, kind, always, because, pins, reopen, review })
}

/// With the proposal that the entry has now, which is an earlier one if it was there already.
pub(crate) fn propose(
    transaction: &mut Transaction,
    proposal: &Proposal,
) -> Result<(Proposed, Proposal), Error> {
    use EntryStatus::{Proposed as Pending, Ratified};

    let id = proposal.entry();
    let review = match transaction.act(id.0, &Act::Proposal(proposal.clone().into())) {
        Err(ReplicaError::Refused(Refusal::EntryExists { status: Pending | Ratified, .. })) => None,
        opened => Some(ReviewId(opened?.0)),
    };
    let entry = transaction.state()?.entry(id).ok_or(Refusal::UnknownEntry(id))?;
    let proposed = Proposed {
        id,
        // Not a review of its retirement, which a script would then approve by mistake.
        review: review.unwrap_or(entry.proposed_in),
        status: entry.status,
        scope: entry.proposal.scope.to_string(),
        kind: entry.proposal.kind,
        direction: entry.direction,
        written: transaction.wrote(),
        ignored: Vec::new(),
    };
    Ok((proposed, entry.proposal))
}

impl Render for Proposed {
    fn render(&self, page: &mut Page) {
        let place = if self.scope == "." { "the whole repository" } else { &self.scope };
        let entry = format!("{}, a {} for {place}", self.id.short(), self.kind);
        if self.written {
            page.line(format!("Proposed entry {entry}."));
        } else {
            page.line(format!("Entry {entry}, is {} already. Nothing was written.", self.status));
        }
        if !self.ignored.is_empty() {
            let options = self.ignored.join("`, `--");
            let remedy = "To change an entry, reject or retire it, then use `--reopen`.";
            page.line(format!("Ignored `--{options}`. {remedy}"));
        }
        if self.status == EntryStatus::Proposed {
            let review = self.review.short();
            page.line(format!(
                "It enters briefs once a person approves: tenet review approve {review}"
            ));
        }
    }
}
