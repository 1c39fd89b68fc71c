//! What the events of a record amount to.
//!
//! A [`Fold`] takes lines in order and keeps a [`State`] of people and their [`Chart`], entries,
//! reviews, tasks, executions, schedules, changes, deploys, spend, signals and receipts, with a [`Step`] of history for each line. Each
//! kind of event is an [`Act`], in a file with its rules.
//!
//! A writer hands its act to [`Fold::write`], which encodes it and reads it back like any
//! other line, so whatever refuses a command also refuses a forged event.
//!
//! With a ledger the lines come from two stores, and [`Fold::weave`] makes them one history.
//!
//! All of it is rows under keys. A fold can start from the [`Rows`] of an earlier one and reads only
//! those that it needs, so a question costs the same at any length of history.
//!
//! Nothing here reads a clock, a file, the network or a random source.

mod account;
mod act;
mod budget;
mod change;
mod chart;
mod commits;
mod deploy;
mod engine;
mod entry;
mod family;
mod fold;
mod handoff;
mod history;
mod job;
mod judge;
mod knowledge;
mod label;
mod leader;
mod ledger;
mod letter;
mod money;
mod org;
mod owner;
mod pull;
mod reading;
mod recall;
mod receipt;
mod reflex;
mod refusal;
mod review;
mod route;
mod schedule;
mod scope;
mod signal;
mod spend;
mod state;
mod tables;
mod task;
mod workflow;

pub use account::Account;
pub use act::{
    Abandonment, About, Act, Admission, Adoption, Advance, Allotment, Alteration, Answer, Arrival,
    Beginning, Briefed, Call, Cancellation, Claim, Clearing, Closing, Closure, Compensation,
    Conclusion, Consent, Costing, Created, Cutover, DEFAULT_ATTEMPTS, Declaration, Delivery,
    Departure, Deposal, Disclosure, Disconnection, Dismissal, Dispatch, Earmark, Election,
    Exception, Exhaustion, Expiry, FamilyProposal, Fate, Fault, Filing, Firing, Hold, Instance,
    Joined, Landing, Launch, MAX_ATTEMPTS, MAX_CHECKS, MAX_INPUTS, MAX_INSTANCES,
    MAX_LEASE_SECONDS, MAX_PARTS, MAX_SCOPES, MAX_SHIPPED, Members, Merge, Missed, Motion, Motions,
    Noting, Occurrence, Offer, Opening, Passing, Posting, Proposal, Provision, Publication,
    Raising, Reaction, Reading, Reassignment, Recalling, Recovery, Redaction, Refresh, Release,
    Remark, Renewal, Reply, Reporting, Reservation, Resolution, Response, Retirement, Reversal,
    Revision, Roster, Ruling, Sequel, Settlement, Start, Submission, Surrender, Switch, Switching,
    Takeover, Touch, Verdict, Withdrawal,
};
pub use budget::{Allowance, AllowanceId, Balance, Budget, Charge, Purpose};
pub use change::{Candidate, Change, Evidence, Land, Standing};
pub use chart::{Chart, Contract, Grant, GrantUse, Limits, Pack, Placing, Post, Rank, Reform};
pub use commits::Mark;
pub use deploy::{Cause, Deploy, DeployId, Driver, Environment, Phase};
pub use entry::{
    Check, CommitId, Ending, Entry, EntryId, EntryKind, EntryStatus, Link, Pin, Relation,
};
pub use family::Family;
pub use fold::{Fold, Halt, RULES, Stamp, WriteError};
pub use handoff::{Connection, Handoff, HandoffId, HandoffStatus, Parcel};
pub use history::{Envelope, Outcome, Step};
pub use job::{Acceptance, Duty, Exhibit, Grade, Job, Report};
pub use knowledge::KnowledgeVersion;
pub use label::{InvalidLabel, Label};
pub use leader::Leader;
pub use ledger::{Adopted, Home, Returned};
pub use letter::{Addressee, Became, Letter, LetterId, LetterStatus, Replied, Stance};
pub use money::{Currency, InvalidAmount, Micros, Window};
pub use org::{Key, KeyUse, Org, Person, Trust};
pub use owner::Owner;
pub use pull::Pull;
pub use reading::{ReadingId, ReadingName};
pub use recall::Recall;
pub use receipt::{Order, Receipt};
pub use reflex::{Action, FiringStatus, Outage, Reflex};
pub use refusal::Refusal;
pub use review::{
    Class, Decision, Given, Known, Position, Question, Review, ReviewId, ReviewStatus, Subject,
    Terms,
};
pub use route::{ChangeClass, Footprint, Reason, Route, covers_path};
pub use schedule::{Cadence, Counts, MAX_INTERVAL_SECONDS, Schedule, Timetable};
pub use scope::{Direction, InvalidScope, MAX_SCOPE_BYTES, Place, Scope};
pub use signal::{Raised, Signal, SignalKind};
pub use spend::{Ceiling, Funds, Spend, SpendId};
pub use state::{Author, State, Tally};
pub use tables::{Changes, Rows};
pub use task::{
    Asks, Attempt, AttemptId, AttemptStatus, DataClass, Effect, End, Note, Reserved, Task, TaskId,
    TaskState, Work,
};
pub use workflow::{
    Execution, MAX_DEPTH, MAX_MEMBERS, MAX_STEPS, MAX_WORKS, Member, Origin, Within, Workflow,
};
