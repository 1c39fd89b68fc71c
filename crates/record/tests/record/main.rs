#![allow(clippy::unwrap_used)]

mod git;
mod lines;
mod signatures;
mod stores;

use std::collections::BTreeMap;

use tenet_record::{Batch, Digest, Line, RecordError, Slot, Store, Turn};

/// Stores keep lines without reading them, so any text will do for one.
fn batch(lines: &str, receipts: &[&str]) -> Batch {
    let mut batch = Batch::default();
    batch.lines.extend(Line::split(lines.as_bytes()));
    for body in receipts {
        batch.file(body.as_bytes()).unwrap();
    }
    batch
}

fn append(store: &dyn Store, lines: &str, receipts: &[&str]) {
    Turn::wait(store).unwrap().append(&batch(lines, receipts)).unwrap();
}

fn read(store: &dyn Store) -> Result<Vec<String>, RecordError> {
    let chain = store.commits(&store.tips()?[&Slot::Record], &|_| false)?;
    Ok(chain.lines().map(|line| String::from_utf8_lossy(line.bytes()).into_owned()).collect())
}

fn lines(store: &dyn Store) -> Vec<String> {
    read(store).unwrap()
}

fn receipts(store: &dyn Store, digests: &[Digest]) -> BTreeMap<Digest, Vec<u8>> {
    store.receipts(&store.tips().unwrap(), digests).unwrap()
}
