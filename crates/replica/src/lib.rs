//! One clone's copy of the record.
//!
//! A [`Replica`] joins a store of commits to [`Snapshots`] of their fold. It gives a [`View`] to
//! read, runs a [`Transaction`] to write, alone or in a [`Replica::contest`] at a remote, and can
//! [`Replica::sync`] with that remote and [`Replica::verify`] itself. It reads no clock and starts
//! no process, so the simulation in `tests/` runs all of it over stores that fail on demand.
//!
//! Once the record has a ledger, a view weaves its rows into the chain, and [`Replica::enter`]
//! writes there. Turns are taken in one order: a sync's, the ledger's, and the writer's.

mod contest;
mod error;
mod former;
mod ledger;
mod moving;
mod order;
mod retry;
mod snapshot;
mod sqlite;
mod sync;
mod transaction;
mod verify;
mod view;
mod weaving;
mod writing;

use tenet_record::{Ledgers, RecordId, Store};

pub use error::ReplicaError;
pub use former::Carried;
pub use order::Remedy;
pub use snapshot::{Snapshot, Snapshots};
pub use sqlite::SqliteSnapshots;
pub use sync::{SyncOptions, Synced};
pub use transaction::{Presence, Request, Transaction};
pub use verify::{Problem, Verification};
pub use view::View;

#[derive(Clone, Copy)]
pub struct Replica<'a> {
    pub store: &'a dyn Store,
    pub snapshots: &'a dyn Snapshots,
    /// The only record that this repository's settings allow.
    pub pinned: Option<RecordId>,
    /// Without it, a view has only those rows of a ledger that its snapshot kept.
    pub ledgers: Option<&'a dyn Ledgers>,
}

impl Replica<'_> {
    /// For what must never wait for a database, and can do without the newest work.
    pub fn kept(self) -> Self {
        Self { ledgers: None, ..self }
    }
}
