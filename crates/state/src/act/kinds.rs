//! Every kind of event, with the store that holds it and who may write it.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tenet_record::exactly;

use super::*;
use crate::Home;

enum By {
    Person,
    Anyone,
}

macro_rules! acts {
    ($($home:ident $by:ident $kind:literal => $variant:ident($body:ty),)*) => {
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

            /// Whether it binds by itself, and so is a person's alone.
            pub fn is_decision(&self) -> bool {
                match self {
                    $(Self::$variant(_) => matches!(By::$by, By::Person),)*
                }
            }

            /// The rules of its own kind.
            pub(super) fn apply_own(&self, state: &mut State, at: &Occasion) -> Result<(), Refusal> {
                match self {
                    $(Self::$variant(act) => act.apply(state, at),)*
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
    Git Anyone "record.created" => Created(Created),
    Git Anyone "person.joined" => Joined(Joined),
    Git Anyone "entry.proposed" => Proposal(Box<Proposal>),
    Git Anyone "retirement.proposed" => Retirement(Retirement),
    Git Anyone "revision.proposed" => Revision(Revision),
    Git Anyone "members.listed" => Members(Members),
    Git Anyone "family.proposed" => Family(FamilyProposal),
    Git Anyone "signal.raised" => Raising(Raising),
    Git Anyone "motions.proposed" => Motions(Motions),
    Git Person "verdict.given" => Verdict(Verdict),
    Git Person "keys.recovered" => Recovery(Recovery),
    Git Anyone "receipt.filed" => Filing(Filing),
    Git Person "receipt.held" => Hold(Hold),
    Git Person "receipt.released" => Release(Release),
    Git Person "receipt.redacted" => Redaction(Redaction),
    Git Person "event.dismissed" => Dismissal(Dismissal),
    Ledger Anyone "task.created" => Admission(Admission),
    Ledger Anyone "task.cancelled" => Cancellation(Cancellation),
    Ledger Anyone "attempt.claimed" => Claim(Claim),
    Ledger Anyone "attempt.briefed" => Briefed(Briefed),
    Ledger Anyone "attempt.renewed" => Renewal(Renewal),
    Ledger Anyone "attempt.remarked" => Remark(Remark),
    Ledger Anyone "attempt.released" => Surrender(Surrender),
    Ledger Anyone "attempt.expired" => Expiry(Expiry),
    Ledger Anyone "attempt.answered" => Answer(Answer),
    Ledger Anyone "change.submitted" => Submission(Box<Submission>),
    Git Anyone "change.refreshed" => Refresh(Box<Refresh>),
    Ledger Anyone "change.reserved" => Reservation(Reservation),
    Git Anyone "change.landed" => Landing(Landing),
    Git Person "change.faulted" => Fault(Fault),
    Ledger Anyone "task.noted" => Noting(Noting),
    Git Person "effect.resolved" => Resolution(Resolution),
    Ledger Anyone "workflow.started" => Start(Start),
    Git Person "job.closed" => Closing(Closing),
    Git Person "job.reassigned" => Reassignment(Reassignment),
    Git Person "job.excepted" => Exception(Exception),
    Git Person "job.reported" => Reporting(Reporting),
    Git Person "schedule.declared" => Declaration(Declaration),
    Git Person "schedule.switched" => Switching(Switching),
    Ledger Anyone "schedule.occurred" => Occurrence(Occurrence),
    Ledger Anyone "allowance.reserved" => Allotment(Allotment),
    Ledger Anyone "allowance.closed" => Closure(Closure),
    Ledger Anyone "model.called" => Call(Call),
    Ledger Anyone "budget.spent" => Exhaustion(Exhaustion),
    Git Anyone "lead.decided" => Ruling(Ruling),
    Ledger Anyone "spend.reserved" => Earmark(Earmark),
    Ledger Anyone "spend.settled" => Settlement(Settlement),
    Git Person "spend.compensated" => Compensation(Compensation),
    Git Anyone "pull.opened" => Publication(Publication),
    Git Anyone "pull.merged" => Merge(Box<Merge>),
    Git Anyone "pull.closed" => Conclusion(Conclusion),
    Git Anyone "gate.passed" => Passing(Passing),
    Git Person "ledger.adopted" => Cutover(Cutover),
    Git Person "ledger.abandoned" => Abandonment(Abandonment),
    Ledger Anyone "reading.recorded" => Reading(Reading),
    Git Person "disclosure.given" => Disclosure(Disclosure),
    Git Person "disclosure.ended" => Withdrawal(Withdrawal),
    Ledger Anyone "receipt.opened" => Opening(Opening),
    Git Person "offer.answered" => Consent(Consent),
    Git Person "connection.closed" => Disconnection(Disconnection),
    Git Anyone "handoff.sent" => Dispatch(Dispatch),
    Git Anyone "handoff.received" => Arrival(Box<Arrival>),
    Git Person "handoff.answered" => Reply(Box<Reply>),
    Git Anyone "handoff.settled" => Delivery(Delivery),
    Git Anyone "letter.left" => Posting(Posting),
    Git Anyone "letter.answered" => Response(Response),
    Git Anyone "leader.elected" => Election(Election),
    Git Person "leader.deposed" => Deposal(Deposal),
    Git Anyone "deploy.begun" => Beginning(Box<Beginning>),
    Git Anyone "deploy.advanced" => Advance(Advance),
    Git Anyone "deploy.resumed" => Takeover(Takeover),
    Git Person "change.recalled" => Recalling(Recalling),
    Git Anyone "change.reverted" => Reversal(Reversal),
    Git Anyone "node.reported" => Roster(Roster),
    Git Anyone "reflex.fired" => Firing(Firing),
    Git Anyone "reflex.settled" => Reaction(Reaction),
    Git Anyone "reflex.cleared" => Clearing(Clearing),
}
