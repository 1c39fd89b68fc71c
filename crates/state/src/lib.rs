//! What the events of a record amount to.
//!
//! A [`Fold`] takes lines in order and keeps a [`State`] of people, entries and reviews, with a
//! [`Step`] of history for each line. Each kind of event is an [`Act`], in a file with its rules.
//! A writer hands its act to [`Fold::write`], which encodes it and reads it back like any other
//! line, so whatever refuses a command also refuses a forged event.
//!
//! Nothing here reads a clock, a file, the network or a random source.

mod act;
mod entry;
mod fold;
mod refusal;
mod review;
mod scope;
mod state;

pub use act::{Act, Created, Joined, Proposal, Retirement, Verdict};
pub use entry::{CommitId, Entry, EntryId, EntryKind, EntryStatus, Pin};
pub use fold::{Fold, Halt, Outcome, RULES, Stamp, Step, WriteError};
pub use refusal::Refusal;
pub use review::{
    Class, Decision, Given, Known, Position, Question, Review, ReviewId, ReviewStatus, Terms,
};
pub use scope::{Direction, InvalidScope, MAX_SCOPE_BYTES, Place, Scope};
pub use state::{Author, Person, State};
