//! The kinds of event. Each `apply` checks everything before it changes anything.

mod attempt;
mod budget;
mod change;
mod disclosure;
mod dismissal;
mod family;
mod handoff;
mod job;
mod lead;
mod ledger;
mod letter;
mod membership;
mod motion;
mod offer;
mod practice;
mod proposal;
mod pull;
mod reading;
mod receipt;
mod recovery;
mod retirement;
mod revision;
mod schedule;
mod signal;
mod spend;
mod task;
mod verdict;
mod workflow;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tenet_record::{Digest, EventId, Signed, exactly};

pub use self::attempt::{
    About, Answer, Briefed, Claim, Expiry, MAX_LEASE_SECONDS, Offer, Remark, Renewal, Sequel,
    Surrender,
};
pub use self::budget::{Allotment, Call, Closure, Costing, Exhaustion};
pub use self::change::{Fault, Landing, Refresh, Reservation, Submission};
pub use self::disclosure::{Disclosure, Opening, Withdrawal};
pub use self::dismissal::Dismissal;
pub use self::family::{FamilyProposal, MAX_PARTS, Members};
pub use self::handoff::{Arrival, Delivery, Disconnection, Dispatch, Reply};
pub use self::job::{Closing, Exception, Reassignment, Reporting};
pub use self::lead::Ruling;
pub use self::ledger::{Abandonment, Cutover};
pub use self::letter::{Posting, Response};
pub use self::membership::{Created, Joined};
pub use self::motion::{Motion, Motions};
pub use self::offer::Consent;
pub use self::practice::Adoption;
pub use self::proposal::{MAX_CHECKS, MAX_SCOPES, Proposal, Provision};
pub use self::pull::{Conclusion, Departure, Merge, Passing, Publication};
pub use self::reading::Reading;
pub use self::receipt::{Filing, Hold, Redaction, Release};
pub use self::recovery::Recovery;
pub use self::retirement::Retirement;
pub use self::revision::{Alteration, Revision};
pub use self::schedule::{Declaration, Fate, Missed, Occurrence, Switch, Switching};
pub use self::signal::Raising;
pub use self::spend::{Compensation, Earmark, Settlement};
pub(crate) use self::task::check_branch;
pub use self::task::{Admission, Cancellation, DEFAULT_ATTEMPTS, MAX_ATTEMPTS, Noting, Resolution};
pub use self::verdict::Verdict;
pub use self::workflow::{MAX_INPUTS, Start};
use crate::{
    Author, Home, KeyUse, Known, Label, Refusal, Review, ReviewId, ReviewStatus, State, Subject,
    Terms, Trust,
};

macro_rules! acts {
    ($($home:ident $kind:literal => $variant:ident($body:ty),)*) => {
        /// The body of an event of a kind that this build knows.
        #[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
        pub enum Act {
            $($variant($body),)*
        }

        impl Act {
            pub(crate) const KINDS: &[&str] = &[$($kind),*];

            /// Each kind, and the store that holds it while the record has a ledger.
            pub const HOMES: &[(&str, Home)] = &[$(($kind, Home::$home)),*];

            pub fn home(&self) -> Home {
                match self {
                    $(Self::$variant(_) => Home::$home,)*
                }
            }

            pub fn kind(&self) -> &'static str {
                match self {
                    $(Self::$variant(_) => $kind,)*
                }
            }

            pub(crate) fn body(&self) -> serde_json::Result<Value> {
                match self {
                    $(Self::$variant(body) => serde_json::to_value(body),)*
                }
            }

            /// Absent when the kind is unknown.
            pub fn decode(kind: &str, body: &str) -> Result<Option<Self>, Refusal> {
                let act = match kind {
                    $($kind => exactly(body).map(Self::$variant),)*
                    _ => return Ok(None),
                };
                act.map(Some).map_err(|error| Refusal::Malformed(error.to_string()))
            }
        }
    };
}

acts! {
    Git "record.created" => Created(Created),
    Git "person.joined" => Joined(Joined),
    Git "entry.proposed" => Proposal(Box<Proposal>),
    Git "retirement.proposed" => Retirement(Retirement),
    Git "revision.proposed" => Revision(Revision),
    Git "members.listed" => Members(Members),
    Git "family.proposed" => Family(FamilyProposal),
    Git "signal.raised" => Raising(Raising),
    Git "motions.proposed" => Motions(Motions),
    Git "verdict.given" => Verdict(Verdict),
    Git "keys.recovered" => Recovery(Recovery),
    Git "receipt.filed" => Filing(Filing),
    Git "receipt.held" => Hold(Hold),
    Git "receipt.released" => Release(Release),
    Git "receipt.redacted" => Redaction(Redaction),
    Git "event.dismissed" => Dismissal(Dismissal),
    Ledger "task.created" => Admission(Admission),
    Ledger "task.cancelled" => Cancellation(Cancellation),
    Ledger "attempt.claimed" => Claim(Claim),
    Ledger "attempt.briefed" => Briefed(Briefed),
    Ledger "attempt.renewed" => Renewal(Renewal),
    Ledger "attempt.remarked" => Remark(Remark),
    Ledger "attempt.released" => Surrender(Surrender),
    Ledger "attempt.expired" => Expiry(Expiry),
    Ledger "attempt.answered" => Answer(Answer),
    Ledger "change.submitted" => Submission(Box<Submission>),
    Git "change.refreshed" => Refresh(Box<Refresh>),
    Ledger "change.reserved" => Reservation(Reservation),
    Git "change.landed" => Landing(Landing),
    Git "change.faulted" => Fault(Fault),
    Ledger "task.noted" => Noting(Noting),
    Git "effect.resolved" => Resolution(Resolution),
    Ledger "workflow.started" => Start(Start),
    Git "job.closed" => Closing(Closing),
    Git "job.reassigned" => Reassignment(Reassignment),
    Git "job.excepted" => Exception(Exception),
    Git "job.reported" => Reporting(Reporting),
    Git "schedule.declared" => Declaration(Declaration),
    Git "schedule.switched" => Switching(Switching),
    Ledger "schedule.occurred" => Occurrence(Occurrence),
    Ledger "allowance.reserved" => Allotment(Allotment),
    Ledger "allowance.closed" => Closure(Closure),
    Ledger "model.called" => Call(Call),
    Ledger "budget.spent" => Exhaustion(Exhaustion),
    Git "lead.decided" => Ruling(Ruling),
    Ledger "spend.reserved" => Earmark(Earmark),
    Ledger "spend.settled" => Settlement(Settlement),
    Git "spend.compensated" => Compensation(Compensation),
    Git "pull.opened" => Publication(Publication),
    Git "pull.merged" => Merge(Box<Merge>),
    Git "pull.closed" => Conclusion(Conclusion),
    Git "gate.passed" => Passing(Passing),
    Git "ledger.adopted" => Cutover(Cutover),
    Git "ledger.abandoned" => Abandonment(Abandonment),
    Ledger "reading.recorded" => Reading(Reading),
    Git "disclosure.given" => Disclosure(Disclosure),
    Git "disclosure.ended" => Withdrawal(Withdrawal),
    Ledger "receipt.opened" => Opening(Opening),
    Git "offer.answered" => Consent(Consent),
    Git "connection.closed" => Disconnection(Disconnection),
    Git "handoff.sent" => Dispatch(Dispatch),
    Git "handoff.received" => Arrival(Box<Arrival>),
    Git "handoff.answered" => Reply(Box<Reply>),
    Git "handoff.settled" => Delivery(Delivery),
    Git "letter.left" => Posting(Posting),
    Git "letter.answered" => Response(Response),
}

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
    /// Whether it binds by itself, and so is a person's alone.
    pub fn is_decision(&self) -> bool {
        match self {
            Self::Verdict(_) | Self::Recovery(_) | Self::Dismissal(_) => true,
            Self::Hold(_) | Self::Release(_) | Self::Redaction(_) | Self::Fault(_) => true,
            Self::Closing(_) | Self::Reassignment(_) | Self::Exception(_) | Self::Reporting(_) => {
                true
            }
            Self::Resolution(_)
            | Self::Declaration(_)
            | Self::Switching(_)
            | Self::Compensation(_) => true,
            Self::Cutover(_) | Self::Abandonment(_) | Self::Disclosure(_) => true,
            Self::Withdrawal(_) | Self::Consent(_) | Self::Disconnection(_) | Self::Reply(_) => {
                true
            }
            Self::Reading(_) | Self::Opening(_) | Self::Posting(_) | Self::Response(_) => false,
            Self::Dispatch(_) | Self::Arrival(_) | Self::Delivery(_) => false,
            Self::Noting(_) | Self::Start(_) | Self::Occurrence(_) | Self::Ruling(_) => false,
            Self::Allotment(_) | Self::Closure(_) | Self::Call(_) | Self::Exhaustion(_) => false,
            Self::Earmark(_) | Self::Settlement(_) => false,
            Self::Publication(_) | Self::Merge(_) | Self::Conclusion(_) | Self::Passing(_) => false,
            Self::Admission(_) | Self::Cancellation(_) | Self::Claim(_) | Self::Briefed(_) => false,
            Self::Renewal(_) | Self::Remark(_) | Self::Surrender(_) | Self::Expiry(_) => false,
            Self::Answer(_) | Self::Submission(_) | Self::Refresh(_) | Self::Landing(_) => false,
            Self::Created(_) | Self::Joined(_) | Self::Filing(_) | Self::Reservation(_) => false,
            Self::Proposal(_) | Self::Retirement(_) | Self::Motions(_) => false,
            Self::Revision(_) | Self::Members(_) | Self::Family(_) | Self::Raising(_) => false,
        }
    }

    /// Whether a reader that does not know its kind must stop. Nothing is judged by a letter.
    pub(crate) fn is_critical(&self) -> bool {
        !matches!(self, Self::Posting(_) | Self::Response(_))
    }

    /// The receipts that come with it.
    pub fn receipts(&self, entity: Digest) -> Vec<Digest> {
        match self {
            Self::Created(_) | Self::Joined(_) | Self::Recovery(_) => Vec::new(),
            Self::Proposal(it) => it.receipts().collect(),
            Self::Members(it) => it.members.iter().flat_map(Proposal::receipts).collect(),
            Self::Revision(it) => {
                it.because.into_iter().chain(it.change.pins().iter().map(|it| it.source)).collect()
            }
            Self::Claim(_) | Self::Renewal(_) | Self::Surrender(_) => Vec::new(),
            Self::Expiry(_) | Self::Reservation(_) | Self::Landing(_) => Vec::new(),
            Self::Reassignment(_) | Self::Switching(_) | Self::Settlement(_) => Vec::new(),
            Self::Allotment(_) | Self::Closure(_) | Self::Exhaustion(_) => Vec::new(),
            Self::Publication(_) | Self::Conclusion(_) => Vec::new(),
            Self::Cutover(_) | Self::Abandonment(_) | Self::Withdrawal(_) => Vec::new(),
            Self::Opening(_) | Self::Delivery(_) => Vec::new(),
            Self::Reading(it) => vec![it.payload],
            Self::Disclosure(it) => vec![it.purpose],
            Self::Dispatch(it) => Vec::from_iter(it.note),
            Self::Arrival(it) => it.text.into_iter().chain(it.note).collect(),
            Self::Reply(it) => it.task.iter().map(|it| it.work.text).collect(),
            Self::Passing(it) => vec![it.evidence.output],
            Self::Merge(it) => it.departure.iter().flat_map(|it| it.candidate.receipts()).collect(),
            Self::Admission(it) => vec![it.work.text],
            Self::Start(it) => it.receipts(),
            Self::Occurrence(it) => it.receipts(),
            Self::Declaration(it) => it.timetable.inputs.values().copied().collect(),
            Self::Closing(it) => {
                it.note.into_iter().chain(it.evidence.iter().filter_map(|it| it.words())).collect()
            }
            Self::Reporting(it) => vec![it.text, it.party, it.channel],
            Self::Call(it) => vec![it.prompt, it.reply],
            Self::Submission(it) => it.because.into_iter().chain(it.candidate.receipts()).collect(),
            Self::Refresh(it) => it.candidate.receipts().collect(),
            Self::Motions(it) => it
                .because
                .into_iter()
                .chain(it.motions.iter().filter_map(Motion::receipt))
                .collect(),
            Self::Raising(Raising { text, .. })
            | Self::Briefed(Briefed { text, .. })
            | Self::Remark(Remark { text, .. })
            | Self::Noting(Noting { text })
            | Self::Posting(Posting { text, .. })
            | Self::Earmark(Earmark { text, .. })
            | Self::Ruling(Ruling { reasons: text, .. })
            | Self::Answer(Answer { text, .. }) => vec![*text],
            Self::Retirement(Retirement { because, .. })
            | Self::Family(FamilyProposal { because, .. })
            | Self::Cancellation(Cancellation { because })
            | Self::Consent(Consent { because, .. })
            | Self::Response(Response { text: because, .. })
            | Self::Verdict(Verdict { comment: because, .. }) => Vec::from_iter(*because),
            Self::Filing(_) => vec![entity],
            Self::Hold(Hold { why })
            | Self::Release(Release { why, .. })
            | Self::Redaction(Redaction { why })
            | Self::Fault(Fault { why })
            | Self::Disconnection(Disconnection { why, .. })
            | Self::Resolution(Resolution { why, .. })
            | Self::Exception(Exception { why })
            | Self::Compensation(Compensation { why, .. })
            | Self::Dismissal(Dismissal { why }) => vec![*why],
        }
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
            Self::Created(_) => Err(Refusal::AlreadyCreated),
            Self::Joined(act) => act.apply(state, occasion),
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
            Self::Proposal(act) => act.apply(state, occasion),
            Self::Retirement(act) => act.apply(state, occasion),
            Self::Revision(act) => act.apply(state, occasion),
            Self::Members(act) => act.apply(state, occasion),
            Self::Family(act) => act.apply(state, occasion),
            Self::Raising(act) => act.apply(state, occasion),
            Self::Motions(act) => act.apply(state, occasion),
            Self::Verdict(act) => act.apply(state, occasion),
            Self::Recovery(act) => act.apply(state, occasion),
            Self::Filing(_) => Ok(()),
            Self::Hold(act) => act.apply(state, occasion),
            Self::Release(act) => act.apply(state, occasion),
            Self::Redaction(act) => act.apply(state, occasion),
            Self::Dismissal(act) => act.apply(state, occasion),
            Self::Admission(act) => act.apply(state, occasion),
            Self::Cancellation(act) => act.apply(state, occasion),
            Self::Claim(act) => act.apply(state, occasion),
            Self::Briefed(act) => act.apply(state, occasion),
            Self::Renewal(act) => act.apply(state, occasion),
            Self::Remark(act) => act.apply(state, occasion),
            Self::Surrender(act) => act.apply(state, occasion),
            Self::Expiry(act) => act.apply(state, occasion),
            Self::Answer(act) => act.apply(state, occasion),
            Self::Submission(act) => act.apply(state, occasion),
            Self::Refresh(act) => act.apply(state, occasion),
            Self::Reservation(act) => act.apply(state, occasion),
            Self::Landing(act) => act.apply(state, occasion),
            Self::Fault(act) => act.apply(state, occasion),
            Self::Noting(act) => act.apply(state, occasion),
            Self::Resolution(act) => act.apply(state, occasion),
            Self::Start(act) => act.apply(state, occasion),
            Self::Closing(act) => act.apply(state, occasion),
            Self::Reassignment(act) => act.apply(state, occasion),
            Self::Exception(act) => act.apply(state, occasion),
            Self::Reporting(act) => act.apply(state, occasion),
            Self::Declaration(act) => act.apply(state, occasion),
            Self::Switching(act) => act.apply(state, occasion),
            Self::Occurrence(act) => act.apply(state, occasion),
            Self::Allotment(act) => act.apply(state, occasion),
            Self::Closure(act) => act.apply(state, occasion),
            Self::Call(act) => act.apply(state, occasion),
            Self::Exhaustion(act) => act.apply(state, occasion),
            Self::Ruling(act) => act.apply(state, occasion),
            Self::Earmark(act) => act.apply(state, occasion),
            Self::Settlement(act) => act.apply(state, occasion),
            Self::Compensation(act) => act.apply(state, occasion),
            Self::Publication(act) => act.apply(state, occasion),
            Self::Merge(act) => act.apply(state, occasion),
            Self::Conclusion(act) => act.apply(state, occasion),
            Self::Passing(act) => act.apply(state, occasion),
            Self::Cutover(act) => act.apply(state, occasion),
            Self::Abandonment(act) => act.apply(state, occasion),
            Self::Reading(act) => act.apply(state, occasion),
            Self::Disclosure(act) => act.apply(state, occasion),
            Self::Withdrawal(act) => act.apply(state, occasion),
            Self::Opening(act) => act.apply(state, occasion),
            Self::Consent(act) => act.apply(state, occasion),
            Self::Disconnection(act) => act.apply(state, occasion),
            Self::Dispatch(act) => act.apply(state, occasion),
            Self::Arrival(act) => act.apply(state, occasion),
            Self::Reply(act) => act.apply(state, occasion),
            Self::Delivery(act) => act.apply(state, occasion),
            Self::Posting(act) => act.apply(state, occasion),
            Self::Response(act) => act.apply(state, occasion),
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
