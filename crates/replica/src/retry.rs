//! Whether an act is the one that an earlier try of its request made.

use std::collections::BTreeSet;

use tenet_record::Digest;
use tenet_state::{Act, Admission, Outcome, Proposal, Scope, Step, Verdict, Work};

/// Pinned code may have been edited between a request and its retry, and a key enrolled.
pub(crate) fn is_same(earlier: &Step, entity: Digest, act: &Act) -> bool {
    let Outcome::Accepted(then) = &earlier.outcome else { return false };
    earlier.envelope.as_ref().is_some_and(|envelope| envelope.entity == Some(entity))
        && match (then, act) {
            (Act::Proposal(then), Act::Proposal(now)) => {
                **then == Proposal { pins: then.pins.clone(), ..(**now).clone() }
            }
            (Act::Revision(then), Act::Revision(now)) => {
                then.because == now.because && then.change.asks_the_same(&now.change)
            }
            (Act::Verdict(then), Act::Verdict(now)) => {
                *then == Verdict { known: then.known, ..now.clone() }
            }
            // A definition may have changed too.
            (Act::Start(then), Act::Start(now)) => {
                (&then.workflow.name, &then.inputs) == (&now.workflow.name, &now.inputs)
            }
            // A path may have come to exist, and another branch may be checked out.
            (Act::Admission(then), Act::Admission(now)) => {
                let written = |it: &Admission| {
                    BTreeSet::from_iter(it.work.scopes.iter().map(Scope::to_string))
                };
                let (scopes, branch) = (then.work.scopes.clone(), then.work.branch.clone());
                let work = Work { scopes, branch, ..now.work.clone() };
                written(then) == written(now) && *then == Admission { work, ..now.clone() }
            }
            _ => then == act,
        }
}
