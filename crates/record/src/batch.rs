use std::collections::{BTreeMap, BTreeSet};

use crate::{Digest, Line, RecordError};

pub const MAX_BATCH_BYTES: usize = 16 * 1024 * 1024;
pub const MAX_RECEIPT_BYTES: usize = 8 * 1024 * 1024;

/// Events that are appended together, with the receipts that they name.
#[derive(Clone, Debug, Default)]
pub struct Batch {
    pub lines: Vec<Line>,
    pub(crate) receipts: BTreeMap<Digest, Vec<u8>>,
}

impl Batch {
    pub fn file(&mut self, body: &[u8]) -> Result<Digest, RecordError> {
        RecordError::check_size("a receipt", body.len(), MAX_RECEIPT_BYTES)?;
        let digest = Digest::of(body);
        self.receipts.insert(digest, body.to_vec());
        Ok(digest)
    }

    pub fn receipts(&self) -> &BTreeMap<Digest, Vec<u8>> {
        &self.receipts
    }

    /// A batch with no lines, and those of the receipts that are named.
    pub fn naming(&self, named: &BTreeSet<Digest>) -> Self {
        let receipts = self.receipts.iter().filter(|(digest, _)| named.contains(digest));
        Self {
            lines: Vec::new(),
            receipts: receipts.map(|(it, body)| (*it, body.clone())).collect(),
        }
    }
}

/// The contents of as few `events.jsonl` as hold these lines.
pub(crate) fn files(lines: &[Line]) -> Vec<Vec<u8>> {
    let mut files = Vec::<Vec<u8>>::new();
    for line in lines.iter().map(Line::bytes) {
        match files.last_mut() {
            Some(file) if file.len() + line.len() < MAX_BATCH_BYTES => {
                file.extend_from_slice(line);
                file.push(b'\n');
            }
            _ => files.push([line, b"\n"].concat()),
        }
    }
    files
}
