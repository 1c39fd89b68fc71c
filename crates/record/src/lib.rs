//! The record: an append-only log of events, and the receipts that they name.
//!
//! An [`Event`] is an envelope around a body that this crate does not interpret. Encoding it gives
//! a [`Line`], whose bytes fix the event's id. A [`Log`] keeps lines in one order and receipts by
//! their [`Digest`]: [`GitLog`] in the refs of a repository, [`MemoryLog`] in memory.
//! `docs/record.md` describes the format.

mod error;
mod event;
mod git;
mod id;
mod line;
mod log;
mod memory;
mod name;

pub use error::RecordError;
pub use event::{Actor, Event, FORMAT};
pub use git::GitLog;
pub use id::{Digest, EventId, InvalidDigest, PersonId, RecordId};
pub use line::{Line, MAX_EVENT_BYTES, Unreadable, canonical};
pub use log::{Appended, Batch, Chain, Log, MAX_BATCH_BYTES, MAX_RECEIPT_BYTES, Revision, Writer};
pub use memory::MemoryLog;
pub use name::{AgentName, Email, InvalidName, RequestId};
