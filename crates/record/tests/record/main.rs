#![allow(clippy::unwrap_used)]

mod git;
mod lines;
mod stores;

use tenet_record::{Appended, Batch, Line, Log};

/// Stores keep lines without reading them, so any text will do for one.
fn batch(lines: &str, receipts: &[&str]) -> Batch {
    let mut batch = Batch::default();
    Line::split(lines.as_bytes()).for_each(|line| batch.push(&line).unwrap());
    for body in receipts {
        batch.file(body.as_bytes()).unwrap();
    }
    batch
}

fn append(log: &dyn Log, lines: &str, receipts: &[&str]) {
    let mut writer = log.lock().unwrap();
    let revision = log.read().unwrap().revision;
    assert_eq!(writer.append(revision.as_ref(), &batch(lines, receipts)).unwrap(), Appended::Done);
}

fn lines(log: &dyn Log) -> Vec<String> {
    let lines = log.read().unwrap().lines;
    lines.iter().map(|line| String::from_utf8_lossy(line.bytes()).into_owned()).collect()
}
