use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::{Appended, Batch, Chain, Digest, Line, Log, RecordError, Revision, Writer};

/// A log that lasts as long as the value does.
#[derive(Debug, Default)]
pub struct MemoryLog {
    contents: Mutex<Contents>,
    turn: Mutex<()>,
}

#[derive(Debug, Default)]
struct Contents {
    lines: Vec<Line>,
    receipts: BTreeMap<Digest, Vec<u8>>,
}

impl Contents {
    fn revision(&self) -> Option<Revision> {
        (!self.lines.is_empty()).then(|| Revision(self.lines.len().to_string()))
    }
}

impl Log for MemoryLog {
    fn read(&self) -> Result<Chain, RecordError> {
        let contents = hold(&self.contents);
        Ok(Chain { revision: contents.revision(), lines: contents.lines.clone() })
    }

    fn receipts(&self, digests: &[Digest]) -> Result<BTreeMap<Digest, Vec<u8>>, RecordError> {
        let held = &hold(&self.contents).receipts;
        Ok(digests.iter().filter_map(|digest| Some((*digest, held.get(digest)?.clone()))).collect())
    }

    fn lock(&self) -> Result<Box<dyn Writer + '_>, RecordError> {
        Ok(Box::new(MemoryWriter { contents: &self.contents, _turn: hold(&self.turn) }))
    }
}

struct MemoryWriter<'a> {
    contents: &'a Mutex<Contents>,
    _turn: MutexGuard<'a, ()>,
}

impl Writer for MemoryWriter<'_> {
    fn append(&mut self, after: Option<&Revision>, batch: &Batch) -> Result<Appended, RecordError> {
        let mut contents = hold(self.contents);
        if contents.revision().as_ref() != after {
            return Ok(Appended::Moved);
        }
        contents.receipts.extend(batch.receipts.clone());
        contents.lines.extend(Line::split(&batch.events));
        Ok(Appended::Done)
    }
}

fn hold<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
