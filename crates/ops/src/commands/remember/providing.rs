use tenet_replica::Transaction;
use tenet_state::{Class, EntryStatus, Label, Proposal, Provision, Scope};

use super::{Proposed, propose};
use crate::commands::work::mandate;
use crate::{Code, Context, Error, Writing, ids};

/// A named practice that puts something in force. It supersedes the one that has its name.
pub(crate) struct Providing<'a> {
    pub(crate) name: Label,
    pub(crate) text: String,
    pub(crate) writing: &'a Writing,
}

impl Providing<'_> {
    pub(crate) fn propose(
        &self,
        context: &Context,
        provision: impl Fn(&mut Transaction) -> Result<Provision, Error>,
    ) -> Result<Proposed, Error> {
        self.writing.transact(context, |transaction| {
            let (provision, text) =
                (provision(transaction)?, self.writing.file(transaction, "the text", &self.text)?);
            // It is about who does what and when, and so stays out of the briefs for code.
            let scope: Scope = match &provision {
                Provision::Schedule(timetable) => mandate(&timetable.convener),
                Provision::Acceptance(_) | Provision::Reflex(_) => {
                    mandate(&tenet_state::Position::board())
                }
            };
            let state = transaction.state()?;
            let is_taken =
                state.named(&self.name).is_some_and(|it| it.status == EntryStatus::Ratified);
            let proposal = Proposal {
                supersedes: is_taken
                    .then(|| ids::superseded(transaction, self.name.as_str()))
                    .transpose()?,
                name: Some(self.name.clone()),
                provision: Some(provision.into()),
                reopen: true,
                ..Proposal::new(text, scope, state.terms(Class::Knowledge))
            };
            let (proposed, entry) = propose(context, transaction, &proposal, &self.text)?;
            if entry.proposal.provision == proposal.provision && entry.name == proposal.name {
                return Ok(proposed);
            }
            let message = format!(
                "entry {} has these words, and puts something else in force",
                entry.id.short()
            );
            Err(Error::new(
                Code::Refused,
                message,
                "An entry is known by its words, so say what is different in them.",
            ))
        })
    }
}
