use std::collections::BTreeSet;

use tenet_record::{Digest, canonical};
use tenet_replica::Transaction;
use tenet_state::{
    Act, Class, EntryStatus, FamilyProposal, Label, Members, Proposal, ReviewId, ReviewStatus,
    Subject,
};

use super::{Candidate, Import, Imported};
use crate::{Code, Error, ids};

/// Leaves room for the envelope and the signatures.
const PART_BYTES: usize = 48 << 10;

impl Import {
    pub(super) fn propose_family(
        &self,
        transaction: &mut Transaction,
        (name, version): (&Label, &Option<Label>),
        candidates: &[Candidate],
        imported: &mut Imported,
    ) -> Result<(), Error> {
        let state = transaction.state()?;
        let members: Vec<_> =
            candidates.iter().filter(|it| !state.is_redacted(it.digest())).collect();
        let ids = BTreeSet::from_iter(members.iter().map(|member| member.id()));
        let own = Digest::of(ids.iter().flat_map(|id| id.0.bytes()).copied().collect::<Vec<_>>());
        let version = match (version, &self.library) {
            (None, Some(_)) => Some(ids::label(&format!("v-{}", own.short()))?),
            _ => version.clone(),
        };
        if self.library.is_some() && members.is_empty() {
            let hint = "A library is Markdown files with text under their headings.";
            return Err(Error::new(Code::BadFile, "these paths hold no section", hint));
        }
        (imported.group, imported.version) = (Some(name.clone()), version.clone());

        let last = state.family_reviews(name).pop().and_then(|review| match review.subject {
            Subject::Family(family) if family.version == version => {
                Some((review.id, review.status, family))
            }
            _ => None,
        });
        let is_same =
            last.as_ref().is_some_and(|it| BTreeSet::from_iter(it.2.members.clone()) == ids);
        match (&last, &version) {
            (Some((_, ReviewStatus::Approved, _)), Some(version)) if !is_same => {
                let message = format!("version {version} of library {name} has other sections");
                return Err(Error::new(Code::Refused, message, "Give this one a new `--version`."));
            }
            _ if (is_same && !self.reopen)
                || (imported.proposed == 0 && (is_same || version.is_none())) =>
            {
                // A version that was rejected is not asked again.
                for entry in imported.entries.iter_mut().filter(|entry| entry.new) {
                    let status =
                        state.entry(entry.id).map_or(EntryStatus::Declined, |it| it.status);
                    (entry.new, entry.status) = (false, status);
                }
                (imported.review, imported.proposed) = (last.map(|(review, ..)| review), 0);
                return Ok(());
            }
            _ => {}
        }

        let mut lists: Vec<(usize, Vec<Proposal>)> = Vec::new();
        for member in members {
            let proposal = self.proposal(transaction, member)?;
            let bytes = canonical(&proposal)?.len() + 1;
            match lists.last_mut().filter(|(size, _)| size + bytes <= PART_BYTES) {
                Some((size, list)) => {
                    *size += bytes;
                    list.push(proposal);
                }
                None => lists.push((bytes, vec![proposal])),
            }
        }
        let mut parts = Vec::new();
        for (_, members) in lists {
            let members = Members { members };
            parts.push(members.digest()?);
            transaction.act(members.digest()?, &Act::Members(members))?;
        }
        let review = transaction.state()?.terms(Class::Knowledge);
        let family = FamilyProposal { name: name.clone(), version, parts, because: None, review };
        let review = Some(ReviewId(transaction.act(family.digest()?, &Act::Family(family))?.0));
        imported.entries.iter_mut().filter(|entry| entry.new).for_each(|it| it.review = review);
        imported.review = review;
        Ok(())
    }
}
