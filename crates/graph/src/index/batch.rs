//! Reads changed files, a batch to a thread.

use std::fs;
use std::io::{self, Read};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rustc_hash::FxHashMap;
use tenet_syntax::Language;

use super::Skip;
use super::ingest::Ingester;
use super::settings::{Settings, is_container};
use crate::store::{BlobKey, Cache, Content, Entry, Location, Segment, Stamp};

/// A path to read again.
pub(super) struct Changed {
    pub(super) path: Box<str>,
    pub(super) stamp: Option<Stamp>,
    pub(super) size_bytes: u64,
}

/// Each batch becomes one segment. Its size bounds a thread's memory, and what a kill can lose.
pub(super) fn batches(changed: &[Changed]) -> Vec<&[Changed]> {
    let threads = rayon::current_num_threads() as u64;
    let total: u64 = changed.iter().map(|file| file.size_bytes).sum();
    let target = (total / (4 * threads)).clamp(512 << 10, (64 << 20) / threads.clamp(2, 8));
    let mut filled = 0;
    let batches = changed.split_inclusive(|file| {
        filled = if filled >= target { 0 } else { filled } + file.size_bytes;
        filled >= target
    });
    batches.collect()
}

pub(super) struct Reader<'a> {
    pub(super) root: &'a Path,
    pub(super) settings: &'a Settings,
    pub(super) cache: &'a Cache,
    pub(super) known: FxHashMap<BlobKey, Location>,
    pub(super) parsed: &'a AtomicUsize,
    pub(super) tick: &'a (dyn Fn() + Sync),
}

impl Reader<'_> {
    pub(super) fn read(&self, batch: &[Changed]) -> (Vec<Entry>, Option<Segment>) {
        /// Stands for the batch's own segment until that has its id.
        const OWN: u64 = 0;
        let (mut ingester, mut slots) = (Ingester::default(), FxHashMap::default());
        let (mut entries, mut bytes) = (Vec::new(), Vec::new());
        for Changed { path, stamp, .. } in batch {
            (self.tick)();
            bytes.clear();
            let language = Language::of_path(path);
            let file = fs::File::open(self.root.join(&**path));
            if let Err(error) = file.and_then(|file| {
                file.take(self.settings.limit_bytes(language)).read_to_end(&mut bytes)
            }) {
                let content = Content::Skipped(Skip::Unreadable(error.kind().to_string()));
                entries.extend((!is_gone(&error)).then(|| Entry {
                    path: path.clone(),
                    stamp: None,
                    content,
                }));
                continue;
            }
            let key = BlobKey::of(language, &bytes);
            let mut ingest = || {
                let text = tenet_syntax::text_of(language, &bytes)?;
                Skip::by_text(&text).filter(|_| !is_container(language)).map_or(Ok(()), Err)?;
                self.parsed.fetch_add(1, Relaxed);
                let slot = *slots.entry(key).or_insert_with(|| ingester.add(key, language, &text));
                Ok(Location { segment: OWN, slot })
            };
            let location = self.known.get(&key).map_or_else(&mut ingest, |&known| Ok(known));
            let content =
                location.map_or_else(Content::Skipped, |location| Content::Blob(key, location));
            entries.push(Entry { path: path.clone(), stamp: *stamp, content });
        }
        if ingester.writer.is_empty() {
            return (entries, None);
        }
        let segment = self.cache.save_segment(ingester.writer);
        for entry in &mut entries {
            if let Content::Blob(_, Location { segment: id @ OWN, .. }) = &mut entry.content {
                *id = segment.id;
            }
        }
        (entries, Some(segment))
    }
}

pub(super) fn is_gone(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}
