//! The servers that a team can add to its git remote.
//!
//! A [`Database`] is one record's schema in PostgreSQL. It is that record's
//! [`tenet_record::Ledger`], takes a [`Projection`] of what git holds, and keeps the bodies that a
//! [`SealKey`] has sealed. Its rules are in `postgres/schema/`, since a client can be any program.
//!
//! A [`Bus`] is one record's subjects in NATS, for [`Announcement`]s and for the readings of
//! applications. [`Accounts`] is the file that tells the NATS server who may use which.
//!
//! Every call blocks, and has a deadline. `docs/ledger.md` is the operator's side of all this.

mod bus;
mod postgres;
mod role;
mod runtime;
mod seal;

pub use bus::{
    Account, Accounts, Announcement, Bus, BusError, Delivery, Holder, Intake, Listener,
    MAX_READING_BYTES,
};
pub use postgres::{
    BindingRow, Database, DisclosureRow, EntryRow, Likeness, Login, Migrated, PartRow, PersonRow,
    PositionRow, Projection, SCHEMA_VERSION, Sealed, SignalRow, Size, Stamp, Structure, Table,
};
pub use role::{InvalidName, LoginName, Role};
pub use seal::{SealError, SealKey};

/// What stands for a record in the names of its schema, roles, stream and subjects.
fn handle(record: tenet_record::RecordId) -> String {
    record.to_string()[..16].to_owned()
}
