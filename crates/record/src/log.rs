use std::collections::BTreeMap;

use crate::{Digest, Line, RecordError};

pub const MAX_BATCH_BYTES: usize = 16 * 1024 * 1024;
pub const MAX_RECEIPT_BYTES: usize = 8 * 1024 * 1024;

/// A store of events in one order, and of receipts by digest.
pub trait Log {
    /// Every line, oldest first. A store that cannot be read is an error, never an empty chain.
    fn read(&self) -> Result<Chain, RecordError>;

    /// The bodies that the store holds intact, of those asked for.
    fn receipts(&self, digests: &[Digest]) -> Result<BTreeMap<Digest, Vec<u8>>, RecordError>;

    /// Waits for the other writers, who then wait until the writer is dropped.
    fn lock(&self) -> Result<Box<dyn Writer + '_>, RecordError>;
}

pub trait Writer {
    /// Adds all of `batch`, durably, if the log still ends at `after`.
    fn append(&mut self, after: Option<&Revision>, batch: &Batch) -> Result<Appended, RecordError>;
}

#[derive(Debug, PartialEq, Eq)]
#[must_use]
pub enum Appended {
    Done,
    /// Something that takes no lock, such as a fetch, changed the log. Read it and decide again.
    Moved,
}

/// Where a log ended when it was read. Only its store can interpret it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Revision(pub(crate) String);

#[derive(Debug, Default)]
pub struct Chain {
    /// Absent when there is no record.
    pub revision: Option<Revision>,
    pub lines: Vec<Line>,
}

/// Events that are appended together, with the receipts that they name.
#[derive(Debug, Default)]
pub struct Batch {
    pub(crate) events: Vec<u8>,
    pub(crate) receipts: BTreeMap<Digest, Vec<u8>>,
}

impl Batch {
    pub fn push(&mut self, line: &Line) -> Result<(), RecordError> {
        let bytes = self.events.len() + line.bytes().len() + 1;
        RecordError::check_size("a batch of events", bytes, MAX_BATCH_BYTES)?;
        self.events.extend_from_slice(line.bytes());
        self.events.push(b'\n');
        Ok(())
    }

    pub fn file(&mut self, body: &[u8]) -> Result<Digest, RecordError> {
        RecordError::check_size("a receipt", body.len(), MAX_RECEIPT_BYTES)?;
        let digest = Digest::of(body);
        self.receipts.insert(digest, body.to_vec());
        Ok(digest)
    }

    pub fn is_empty(&self) -> bool {
        self.events.is_empty()
    }
}
