//! What the record needs of the database that holds its busy kinds of event.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Batch, Digest, EventId, Line, RecordId};

/// Finds the ledger of a record. It is asked only once the record has adopted one.
pub trait Ledgers: Sync {
    fn of(&self, record: RecordId) -> Result<Arc<dyn Ledger>, LedgerError>;
}

pub trait Ledger: Send + Sync {
    /// All the rows after the first `seen`, as they were at one moment.
    fn read(&self, seen: usize) -> Result<Sheet, LedgerError>;

    /// The bodies that it holds intact, of those asked for.
    fn receipts(&self, digests: &[Digest]) -> Result<BTreeMap<Digest, Vec<u8>>, LedgerError>;

    /// Keeps all other writers out, for one who must write to git before the ledger moves.
    fn lock(&self) -> Result<Box<dyn Clerk + '_>, LedgerError>;

    /// Waits for other writers only if it has lately lost a race to one. That saves deciding
    /// twice, and [`Clerk::append`] checks the revision either way.
    fn queue(&self) -> Result<Box<dyn Clerk + '_>, LedgerError>;
}

/// One writer's turn at a ledger.
pub trait Clerk {
    /// Adds all of `batch` or none, if the rows are still those of `at`. From then on no row can
    /// come before the lines of `chain`. An empty batch does only that.
    fn append(self: Box<Self>, at: &Head, batch: &Batch, chain: Run) -> Result<(), LedgerError>;
}

/// The first so many events of a store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    pub count: usize,
    /// The running hash of their ids.
    pub hash: Digest,
}

impl Default for Run {
    fn default() -> Self {
        Self { count: 0, hash: Digest::of("") }
    }
}

impl Run {
    pub fn then(self, id: EventId) -> Self {
        Self { count: self.count + 1, hash: Digest::of(format!("{}\n{id}", self.hash)) }
    }

    pub fn then_all(self, lines: &[Line]) -> Self {
        lines.iter().map(Line::id).fold(self, Self::then)
    }
}

/// Where a ledger stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Head {
    /// Which of the record's adoptions it is for, from 1.
    pub epoch: usize,
    /// False once it is being abandoned.
    pub is_open: bool,
    pub rows: Run,
    /// The lines of the chain that every later row comes after.
    pub chain: Run,
    /// By the database's clock, to the second.
    pub now: Timestamp,
}

#[derive(Debug)]
pub struct Sheet {
    pub head: Head,
    pub rows: Vec<Line>,
}

/// None of these holds a password.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LedgerError {
    #[error("this needs the record's database, and this clone has no login for it")]
    Unset,
    #[error("the database's address cannot be used: {0}")]
    Setting(String),
    #[error("the database does not answer: {0}")]
    Unreachable(String),
    #[error("the database did not say whether it took the write: {0}")]
    Unanswered(String),
    #[error("the database refused the login: {0}")]
    Login(String),
    #[error("the database is not set up for this record")]
    Unmigrated,
    #[error("the database has schema {found}, and this build knows up to {known}")]
    Newer { found: i32, known: i32 },
    #[error("the database's schema `{schema}` is that of record {}", found.short())]
    OtherRecord { schema: String, found: RecordId },
    #[error("this login may not do that: {0}")]
    Denied(String),
    #[error("the database refused it: {0}")]
    Refused(String),
    #[error("the lease is stale: {0}")]
    Fenced(String),
    #[error("the ledger moved while this was being written")]
    Moved,
    #[error("the ledger is being abandoned, and takes no more")]
    Closed,
    #[error("the ledger follows events of git that this clone lacks")]
    Behind,
    #[error("the ledger lacks rows that it had")]
    Lost,
    #[error("the database failed: {0}")]
    Failed(String),
}
