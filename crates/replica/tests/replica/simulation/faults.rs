//! One run of the program, on a disk that can fail it.

use std::collections::BTreeMap;
use std::io;
use std::sync::atomic::{AtomicBool, AtomicIsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use fastrand::Rng;
use tenet_record::{
    Blob, Digest, Draft, Move, RecordError, Revision, Store, Stretch, Tips, Writer,
};
use tenet_replica::{Replica, Snapshot, Snapshots};
use tenet_state::{Changes, Rows};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Fault {
    /// The process dies just before a write, or just after it.
    Crash,
    /// It dies in the middle of one, with any part of it done.
    TornWrite,
    /// That write and all later ones fail, and the process goes on.
    FullDisk,
    /// A row of the snapshot fails its checksum.
    DamagedSnapshot,
}

pub(super) struct Process<'a> {
    store: &'a dyn Store,
    snapshots: &'a dyn Snapshots,
    fate: Arc<Fate>,
}

struct Fate {
    fault: Option<Fault>,
    /// The writes, or for a damaged snapshot the reads, that still succeed.
    fuse: AtomicIsize,
    is_dead: AtomicBool,
    chance: Mutex<Rng>,
}

impl<'a> Process<'a> {
    pub(super) fn new(
        (store, snapshots): (&'a dyn Store, &'a dyn Snapshots),
        fault: Option<Fault>,
        mut chance: Rng,
    ) -> Self {
        let fuse = chance.isize(0..if fault == Some(Fault::DamagedSnapshot) { 40 } else { 6 });
        let fate = Fate { fault, fuse: fuse.into(), is_dead: false.into(), chance: chance.into() };
        Self { store, snapshots, fate: Arc::new(fate) }
    }

    pub(super) fn replica(&self) -> Replica<'_> {
        Replica { store: self, snapshots: self, pinned: None, ledgers: None }
    }

    /// The fault, if it struck.
    pub(super) fn struck(&self) -> Option<Fault> {
        self.fate.fault.filter(|_| self.fate.fuse.load(Relaxed) < 0)
    }

    pub(super) fn check_alive(&self) -> Result<(), RecordError> {
        if self.fate.is_dead.load(Relaxed) { Err(failure()) } else { Ok(()) }
    }
}

impl Fate {
    /// Writes as many of `parts` as fate allows.
    fn write<P, T>(
        &self,
        parts: &[P],
        mut write: impl FnMut(&[P]) -> Result<T, RecordError>,
    ) -> Result<T, RecordError> {
        let fault = self.fault.filter(|fault| *fault != Fault::DamagedSnapshot);
        let Some(fault) = fault.filter(|_| self.fuse.fetch_sub(1, Relaxed) <= 0) else {
            return write(parts);
        };
        if !self.is_dead.load(Relaxed) {
            let mut chance = self.chance.lock().unwrap();
            match fault {
                Fault::Crash if chance.bool() => drop(write(parts)),
                Fault::TornWrite => {
                    parts.chunks(1).filter(|_| chance.bool()).for_each(|part| drop(write(part)));
                }
                _ => {}
            }
        }
        self.is_dead.store(fault != Fault::FullDisk, Relaxed);
        Err(failure())
    }
}

fn failure() -> RecordError {
    RecordError::Write { path: "disk".into(), source: io::ErrorKind::StorageFull.into() }
}

impl Store for Process<'_> {
    fn tips(&self) -> Result<Tips, RecordError> {
        self.check_alive().and_then(|()| self.store.tips())
    }

    fn commits(
        &self,
        head: &Revision,
        is_known: &dyn Fn(&Revision) -> bool,
    ) -> Result<Stretch, RecordError> {
        self.store.commits(head, is_known)
    }

    fn listing(&self, shelf: &Revision) -> Result<BTreeMap<Digest, Blob>, RecordError> {
        self.store.listing(shelf)
    }

    fn receipts(
        &self,
        tips: &Tips,
        digests: &[Digest],
    ) -> Result<BTreeMap<Digest, Vec<u8>>, RecordError> {
        self.store.receipts(tips, digests)
    }

    fn lock(&self) -> Result<Box<dyn Writer + '_>, RecordError> {
        Ok(Box::new(FatedWriter(self.store.lock()?, &self.fate)))
    }
}

struct FatedWriter<'a>(Box<dyn Writer + 'a>, &'a Fate);

impl Writer for FatedWriter<'_> {
    fn write(&mut self, drafts: &[Draft]) -> Result<Vec<Revision>, RecordError> {
        self.1.write(drafts, |drafts| self.0.write(drafts))
    }

    fn move_refs(&mut self, moves: &[Move]) -> Result<(), RecordError> {
        self.1.write(moves, |moves| self.0.move_refs(moves))
    }
}

impl Snapshots for Process<'_> {
    fn open(&self) -> Option<Arc<dyn Snapshot>> {
        let (inner, fate) = (self.snapshots.open()?, self.fate.clone());
        Some(Arc::new(FatedSnapshot { inner, fate, is_sound: true.into() }))
    }

    fn discard(&self) {
        if self.check_alive().is_ok() {
            self.snapshots.discard();
        }
    }
}

struct FatedSnapshot {
    inner: Arc<dyn Snapshot>,
    fate: Arc<Fate>,
    is_sound: AtomicBool,
}

impl FatedSnapshot {
    fn read<T: Default>(&self, read: impl FnOnce() -> T) -> T {
        let may_fail = self.fate.fault == Some(Fault::DamagedSnapshot);
        if may_fail && self.fate.fuse.fetch_sub(1, Relaxed) == 0 {
            self.is_sound.store(false, Relaxed);
            return T::default();
        }
        read()
    }
}

impl Rows for FatedSnapshot {
    fn get(&self, key: &[u8]) -> Option<Vec<u8>> {
        self.read(|| self.inner.get(key))
    }

    fn scan(&self, prefix: &[u8]) -> Vec<(Vec<u8>, Vec<u8>)> {
        self.read(|| self.inner.scan(prefix))
    }

    fn distrust(&self) {
        self.inner.distrust();
    }
}

impl Snapshot for FatedSnapshot {
    fn is_sound(&self) -> bool {
        self.is_sound.load(Relaxed) && self.inner.is_sound()
    }

    fn save(&self, changes: &Changes, is_whole: bool) {
        let save = |_: &[()]| {
            self.inner.save(changes, is_whole);
            Ok(())
        };
        self.fate.write(&[()], save).ok();
    }
}
