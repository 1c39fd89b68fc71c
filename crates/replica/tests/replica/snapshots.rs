//! The snapshot in SQLite, on a real disk.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use tenet_record::*;
use tenet_replica::{Replica, ReplicaError, Request, SqliteSnapshots};
use tenet_state::{Act, Filing, Fold};

struct Site {
    store: Counting,
    snapshots: SqliteSnapshots,
    cache: tempfile::TempDir,
}

/// Counts the commits that are read.
#[derive(Default)]
struct Counting(MemoryStore, AtomicUsize);

impl Store for Counting {
    fn tips(&self) -> Result<Tips, RecordError> {
        self.0.tips()
    }

    fn commits(
        &self,
        head: &Revision,
        is_known: &dyn Fn(&Revision) -> bool,
    ) -> Result<Stretch, RecordError> {
        self.0.commits(head, is_known).inspect(|it| _ = self.1.fetch_add(it.commits.len(), Relaxed))
    }

    fn listing(&self, shelf: &Revision) -> Result<BTreeMap<Digest, Blob>, RecordError> {
        self.0.listing(shelf)
    }

    fn receipts(
        &self,
        tips: &Tips,
        digests: &[Digest],
    ) -> Result<BTreeMap<Digest, Vec<u8>>, RecordError> {
        self.0.receipts(tips, digests)
    }

    fn lock(&self) -> Result<Box<dyn Writer + '_>, RecordError> {
        self.0.lock()
    }
}

impl Site {
    fn with_events(count: usize) -> Self {
        let cache = tempfile::tempdir().unwrap();
        let clone = Self {
            store: Counting::default(),
            snapshots: SqliteSnapshots::under(cache.path()),
            cache,
        };
        (0..count).for_each(|number| clone.write(number));
        clone
    }

    fn replica(&self) -> Replica<'_> {
        Replica { store: &self.store, snapshots: &self.snapshots, pinned: None, ledgers: None }
    }

    fn write(&self, number: usize) {
        let request = Request {
            presence: tenet_replica::Presence::Own,
            email: "alice".parse().unwrap(),
            agent: None,
            id: number.to_string().parse().unwrap(),
            time: jiff::Timestamp::UNIX_EPOCH,
            keys: Vec::new(),
            cosigners: Vec::new(),
        };
        let written = self.replica().transact(&request, |transaction| {
            let digest = transaction.file(number.to_string().as_bytes())?;
            match number {
                0 => transaction.create(digest),
                _ => transaction.act(digest, &Act::Filing(Filing {})),
            }
        });
        written.unwrap();
    }

    /// Checks the view against a fold from the start, and gives how many commits the view read.
    #[track_caller]
    fn check(&self) -> usize {
        let before = self.store.1.load(Relaxed);
        let digest =
            self.replica().view().unwrap().ask(|view| Ok::<_, ReplicaError>(view.fold().digest()));
        let (mut fold, head) = (Fold::default(), &self.store.tips().unwrap()[&Slot::Record]);
        fold.read_commits(&self.store.0.commits(head, &|_| false).unwrap().commits).unwrap();
        assert_eq!(digest.unwrap(), fold.digest());
        self.store.1.load(Relaxed) - before
    }

    fn file(&self) -> PathBuf {
        fs::read_dir(self.cache.path()).unwrap().next().unwrap().unwrap().path().join("fold.sqlite")
    }

    fn rewind_to(&self, commits: usize) {
        let mut turn = Turn::wait(&self.store).unwrap();
        let chain = self.store.0.commits(&turn.tips()[&Slot::Record], &|_| false).unwrap();
        turn.set(Slot::Record, &chain.commits[commits - 1].revision).unwrap();
    }
}

#[test]
fn no_read_or_write_replays_history() {
    let clone = Site::with_events(30);
    assert_eq!(clone.store.1.load(Relaxed), 1, "only the first commit is read back");
    assert_eq!(clone.check(), 0);
    clone.rewind_to(20);
    assert_eq!(clone.check(), 0);
}

#[test]
fn a_snapshot_with_any_byte_changed_gives_the_same_state() {
    let clone = Site::with_events(12);
    clone.check();
    let (bytes, mut chance) = (fs::read(clone.file()).unwrap(), fastrand::Rng::with_seed(1));
    let used: Vec<_> = (0..bytes.len()).filter(|at| bytes[*at] != 0).collect();
    let mut replays = 0;
    for _ in 0..400 {
        let mut damaged = bytes.clone();
        damaged[used[chance.usize(..used.len())]] ^= 1 << chance.u8(..8);
        fs::write(clone.file(), damaged).unwrap();
        replays += usize::from(clone.check() > 0);
        assert_eq!(clone.check(), 0, "it is mended");
    }
    assert!(replays > 0);
}

#[test]
fn a_snapshot_that_is_cut_short_or_cannot_be_kept_costs_only_time() {
    let clone = Site::with_events(12);
    for content in [&fs::read(clone.file()).unwrap()[..5000], b"rubbish", b""] {
        fs::write(clone.file(), content).unwrap();
        assert_eq!((clone.check(), clone.check()), (12, 0));
    }
    let folder = clone.file().parent().unwrap().to_owned();
    fs::remove_dir_all(&folder).unwrap();
    fs::write(&folder, "a file in the folder's place").unwrap();
    clone.write(12);
    assert_eq!((clone.check(), clone.check()), (13, 13));
}

#[test]
fn a_reader_keeps_its_moment_while_others_write() {
    let clone = Site::with_events(3);
    let view = clone.replica().view().unwrap();
    clone.write(3);
    assert_eq!((view.state().receipts().len(), view.state().events()), (2, 3));
    drop(view);
    assert_eq!(clone.check(), 0);
}
