//! The record: an append-only log of events, and the receipts that they name.
//!
//! An [`Event`] is an envelope around a body that this crate does not interpret. Encoding it gives
//! a [`Line`], whose bytes fix the event's id, and beside which a [`Signer`] puts its signature.
//!
//! A [`Store`] is the little that the record needs of git: commits, and refs that move by
//! compare-and-swap. A [`Remote`] is the same at a distance. [`GitStore`] and [`GitRemote`] run the
//! user's git, and [`MemoryStore`] stands in for both. A [`Turn`] holds the writer's lock on any
//! store, and knows in which order refs must move. `docs/record/README.md` describes the format.
//!
//! A [`Ledger`] is the second store, which a team may adopt for its busy kinds of event. A
//! [`Mailbox`] is a chain on another record's remote.

mod batch;
mod error;
mod event;
mod git;
mod id;
mod json;
mod key_file;
mod ledger;
mod line;
mod memory;
mod name;
mod signature;
mod store;
#[cfg(feature = "testing")]
pub mod testing;
mod turn;

pub use batch::{Batch, MAX_BATCH_BYTES, MAX_RECEIPT_BYTES};
pub use error::{PushFailure, RecordError};
pub use event::{Actor, Event, FORMAT};
pub use git::{BranchMove, Cell, FALLBACK_BRANCH, GitRemote, GitStore, Lock, Mailbox, RECORD_REF};
pub use id::{Digest, EventId, InvalidDigest, PersonId, RecordId};
pub use json::{canonical, exactly, id_of};
pub use key_file::KeyFile;
pub use ledger::{Clerk, Head, Ledger, LedgerError, Ledgers, Run, Sheet};
pub use line::{Line, MAX_EVENT_BYTES, Unreadable};
pub use memory::{MemoryRemote, MemoryStore};
pub use name::{AgentName, Email, InvalidName, KeyId, RequestId};
pub use signature::{BadSignature, NAMESPACE, Signed, Signer, sign};
pub use store::{
    Blob, Body, Commit, Draft, Move, Remote, Revision, Shelf, Slot, Store, Stretch, Tips, Writer,
};
pub use turn::Turn;
