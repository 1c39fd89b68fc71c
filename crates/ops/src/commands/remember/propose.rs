use schemars::JsonSchema;
use serde::Serialize;
use tenet_replica::{ReplicaError, Transaction};
use tenet_state::{
    Act, Class, Direction, Entry, EntryId, EntryKind, EntryStatus, Proposal, Refusal, ReviewId,
};

use crate::local::notes::Note;
use crate::views::{Dropped, Resemblance, Trial, in_words};
use crate::{Context, Error, Page, Render, resemblance};

#[derive(Debug, Serialize, JsonSchema)]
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
    pub drops: Dropped,
    pub resembles: Vec<Resemblance>,
    /// What its checks find today. Null if it has none.
    pub matches: Option<Trial>,
    #[serde(skip)]
    pub(super) has_provision: bool,
}

pub(crate) fn proposal(transaction: &Transaction, note: &Note) -> Result<Proposal, Error> {
    let Note { text, scope, kind, always, because, pins, .. } = note.clone();
    let plain = Proposal::new(text, scope, transaction.state()?.terms(Class::Knowledge));
    Ok(Proposal { kind, always, because, pins, ..plain })
}

/// With the entry, whose proposal is an earlier one if it was there already.
pub(crate) fn propose(
    context: &Context,
    transaction: &mut Transaction,
    proposal: &Proposal,
    text: &str,
) -> Result<(Proposed, Entry), Error> {
    use EntryStatus::{Proposed as Pending, Ratified};

    let id = proposal.entry();
    let (id, review) = match transaction.act(id.0, &Act::Proposal(proposal.clone().into())) {
        Err(ReplicaError::Refused(Refusal::EntryExists { entry, status: Pending | Ratified })) => {
            (entry, None)
        }
        opened => (id, Some(ReviewId(opened?.0))),
    };
    let entry = transaction.state()?.entry(id).ok_or(Refusal::UnknownEntry(id))?;
    let unratified = Vec::from_iter((entry.status == Pending).then_some((&entry, text)));
    let older = entry.proposal.supersedes.and_then(|id| transaction.view.state().entry(id));
    let proposed = Proposed {
        id,
        // Not a review of its retirement, which a script would then approve by mistake.
        review: review.unwrap_or(entry.proposed_in),
        status: entry.status,
        scope: entry.scope().to_string(),
        kind: entry.proposal.kind,
        direction: entry.direction,
        written: transaction.wrote(),
        ignored: Vec::new(),
        resembles: resemblance::find(context, &transaction.view, &unratified)?.concat(),
        matches: None,
        has_provision: entry.proposal.provision.is_some(),
        drops: older.map(|older| Dropped::by(&entry.proposal, &older)).unwrap_or_default(),
    };
    Ok((proposed, entry))
}

impl Render for Proposed {
    fn render(&self, page: &mut Page) {
        let entry = format!("{}, a {} for {}", self.id.short(), self.kind, in_words(&self.scope));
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
        self.drops.render(page);
        self.matches.iter().for_each(|trial| trial.render(page));
        self.resembles.iter().for_each(|other| other.render(page));
        if self.status == EntryStatus::Proposed {
            let review = self.review.short();
            let effect = if self.has_provision { "is in force" } else { "enters briefs" };
            page.line(format!("It {effect} once a person approves: tenet review approve {review}"));
        }
    }
}
