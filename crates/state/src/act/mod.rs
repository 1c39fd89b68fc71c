//! The kinds of event. Each `apply` checks everything before it changes anything.

mod attempt;
mod budget;
mod change;
mod deploy;
mod disclosure;
mod dismissal;
mod family;
mod handoff;
mod job;
mod kinds;
mod lead;
mod leader;
mod ledger;
mod letter;
mod membership;
mod motion;
mod offer;
mod practice;
mod proposal;
mod pull;
mod reading;
mod recall;
mod receipt;
mod receipts;
mod recovery;
mod reflex;
mod retirement;
mod revision;
mod roster;
mod schedule;
mod signal;
mod spend;
mod task;
mod verdict;
mod workflow;

use jiff::Timestamp;
use tenet_record::{Digest, EventId, Signed};

pub use self::attempt::{
    About, Answer, Briefed, Claim, Expiry, MAX_LEASE_SECONDS, Offer, Remark, Renewal, Sequel,
    Surrender,
};
pub use self::budget::{Allotment, Call, Closure, Costing, Exhaustion};
pub use self::change::{Fault, Landing, Refresh, Reservation, Submission};
pub use self::deploy::{Advance, Beginning, Launch, MAX_SHIPPED, Takeover, Touch};
pub use self::disclosure::{Disclosure, Opening, Withdrawal};
pub use self::dismissal::Dismissal;
pub use self::family::{FamilyProposal, MAX_PARTS, Members};
pub use self::handoff::{Arrival, Delivery, Disconnection, Dispatch, Reply};
pub use self::job::{Closing, Exception, Reassignment, Reporting};
pub use self::kinds::Act;
pub use self::lead::Ruling;
pub use self::leader::{Deposal, Election};
pub use self::ledger::{Abandonment, Cutover};
pub use self::letter::{Posting, Response};
pub use self::membership::{Created, Joined};
pub use self::motion::{Motion, Motions};
pub use self::offer::Consent;
pub use self::practice::Adoption;
pub use self::proposal::{MAX_CHECKS, MAX_SCOPES, Proposal, Provision};
pub use self::pull::{Conclusion, Departure, Merge, Passing, Publication};
pub use self::reading::Reading;
pub use self::recall::{Recalling, Reversal};
pub use self::receipt::{Filing, Hold, Redaction, Release};
pub use self::recovery::Recovery;
pub use self::reflex::{Clearing, Firing, Reaction};
pub use self::retirement::Retirement;
pub use self::revision::{Alteration, Revision};
pub use self::roster::{Instance, MAX_INSTANCES, Roster};
pub use self::schedule::{Declaration, Fate, Missed, Occurrence, Switch, Switching};
pub use self::signal::Raising;
pub use self::spend::{Compensation, Earmark, Settlement};
pub(crate) use self::task::check_branch;
pub use self::task::{Admission, Cancellation, DEFAULT_ATTEMPTS, MAX_ATTEMPTS, Noting, Resolution};
pub use self::verdict::Verdict;
pub use self::workflow::{MAX_INPUTS, Start};
use crate::{
    Author, KeyUse, Known, Label, Refusal, Review, ReviewId, ReviewStatus, State, Subject, Terms,
    Trust,
};

/// What the envelope and the signatures say about an act.
pub(crate) struct Occasion {
    pub(crate) event: EventId,
    pub(crate) entity: Digest,
    pub(crate) author: Author,
    pub(crate) time: Timestamp,
    pub(crate) signers: Vec<Signed>,
    /// The strongest enrolled key of the author among them.
    pub(crate) proof: Option<KeyUse>,
}

impl Act {
    /// Whether a reader that does not know its kind must stop. Nothing is judged by a letter.
    pub(crate) fn is_critical(&self) -> bool {
        !matches!(self, Self::Posting(_) | Self::Response(_))
    }

    /// What a person with no key in force must still be able to do. Each has its own check.
    pub(crate) fn needs_no_enrolled_key(&self, state: &State, occasion: &Occasion) -> bool {
        match self {
            Self::Joined(_) | Self::Recovery(_) => true,
            Self::Motions(motions) => motions.are_about_own_keys(state, occasion.author.person),
            _ => false,
        }
    }

    /// The rules for every event after the first.
    pub(crate) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        match self {
            Self::Created(_) | Self::Joined(_) => self.apply_own(state, occasion),
            _ if state.org().person(occasion.author.person).is_none() => {
                Err(Refusal::UnknownPerson)
            }
            // What a worker spent before its person retired is still counted.
            _ if state.org().has_retired(occasion.author.person)
                && !matches!(self, Self::Call(_)) =>
            {
                Err(Refusal::Retired(
                    state
                        .org()
                        .person(occasion.author.person)
                        .map(|it| it.email.to_string())
                        .unwrap_or_default(),
                ))
            }
            _ => self.apply_own(state, occasion),
        }
    }
}

impl Occasion {
    /// How a person's own act is known.
    fn known(&self) -> Known {
        match self.proof {
            Some(KeyUse::Person) => Known::Signed,
            Some(KeyUse::Server) => Known::SignedIn,
            _ => Known::Claimed,
        }
    }

    /// Whether a person acted, as far as the record can tell.
    fn is_a_persons(&self, state: &State) -> bool {
        let is_proven = state.org().trust() == Trust::Local || self.known() != Known::Claimed;
        self.author.agent.is_none() && is_proven
    }

    fn open_review(
        &self,
        state: &mut State,
        subject: (Subject, Digest),
        because: Option<Digest>,
        terms: (&Terms, Option<&Label>),
    ) {
        state.put_review(&self.review(state, subject, because, terms));
    }

    fn review(
        &self,
        state: &State,
        (subject, digest): (Subject, Digest),
        because: Option<Digest>,
        (terms, group): (&Terms, Option<&Label>),
    ) -> Review {
        Review {
            id: ReviewId(self.event.0),
            subject,
            digest,
            because,
            terms: terms.clone(),
            group: group.cloned(),
            author: self.author.clone(),
            known: match self.proof {
                Some(KeyUse::Server) if self.author.agent.is_none() => Known::SignedIn,
                Some(_) => Known::Signed,
                None => Known::Claimed,
            },
            time: self.time,
            status: ReviewStatus::Pending,
            verdicts: Vec::new(),
            order: state.tally().reviews,
        }
    }
}
