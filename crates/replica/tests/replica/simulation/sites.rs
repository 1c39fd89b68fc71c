//! Where the clones and their remote keep things: in memory, or in real repositories.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use tenet_git::Checkout;
use tenet_git::testing::TestRepo;
use tenet_record::{GitRemote, GitStore, MemoryRemote, MemoryStore, Remote, Store};
use tenet_replica::{Snapshot, Snapshots, SqliteSnapshots};
use tenet_state::{Changes, Rows};

pub(super) trait Sites: Sync {
    /// How many steps a history can have beyond its least.
    const MOST_STEPS: usize;

    fn new(clones: usize) -> Self;
    fn store(&self, clone: usize) -> &dyn Store;
    fn snapshots(&self, clone: usize) -> &dyn Snapshots;
    /// The remote, as a clone reaches it.
    fn remote(&self, clone: usize) -> Box<dyn Remote + '_>;
    /// The remote, as its administrator does.
    fn server(&self) -> &dyn Store;
}

pub(super) struct MemorySites {
    clones: Vec<(MemoryStore, MemorySnapshots)>,
    server: MemoryStore,
}

impl Sites for MemorySites {
    const MOST_STEPS: usize = 120;

    fn new(clones: usize) -> Self {
        Self {
            clones: (0..clones).map(|_| Default::default()).collect(),
            server: Default::default(),
        }
    }

    fn store(&self, clone: usize) -> &dyn Store {
        &self.clones[clone].0
    }

    fn snapshots(&self, clone: usize) -> &dyn Snapshots {
        &self.clones[clone].1
    }

    fn remote(&self, clone: usize) -> Box<dyn Remote + '_> {
        Box::new(MemoryRemote { clone: &self.clones[clone].0, remote: &self.server })
    }

    fn server(&self) -> &dyn Store {
        &self.server
    }
}

/// The last is the remote.
pub(super) struct GitSites(Vec<(TestRepo, Checkout, GitStore, SqliteSnapshots)>);

impl Sites for GitSites {
    const MOST_STEPS: usize = 10;

    fn new(clones: usize) -> Self {
        let site = |_| {
            let repo = TestRepo::empty();
            let (checkout, snapshots) = (repo.checkout(), SqliteSnapshots::under(repo.scratch()));
            let store = GitStore::new(&checkout);
            (repo, checkout, store, snapshots)
        };
        let sites: Vec<_> = (0..=clones).map(site).collect();
        for (repo, ..) in &sites[..clones] {
            repo.git(&["remote", "add", "origin", sites[clones].0.root().to_str().unwrap()]);
        }
        Self(sites)
    }

    fn store(&self, clone: usize) -> &dyn Store {
        &self.0[clone].2
    }

    fn snapshots(&self, clone: usize) -> &dyn Snapshots {
        &self.0[clone].3
    }

    fn remote(&self, clone: usize) -> Box<dyn Remote + '_> {
        Box::new(GitRemote::configured(&self.0[clone].1).unwrap())
    }

    fn server(&self) -> &dyn Store {
        self.store(self.0.len() - 1)
    }
}

type Table = Arc<BTreeMap<Vec<u8>, Vec<u8>>>;

#[derive(Default)]
struct MemorySnapshots(Arc<Mutex<Table>>);

struct MemorySnapshot {
    rows: Table,
    latest: Arc<Mutex<Table>>,
}

impl Snapshots for MemorySnapshots {
    fn open(&self) -> Option<Arc<dyn Snapshot>> {
        let rows = self.0.lock().unwrap().clone();
        Some(Arc::new(MemorySnapshot { rows, latest: self.0.clone() }))
    }

    fn discard(&self) {
        *self.0.lock().unwrap() = Table::default();
    }
}

impl Rows for MemorySnapshot {
    fn get(&self, key: &[u8]) -> Option<Vec<u8>> {
        self.rows.get(key).cloned()
    }

    fn scan(&self, prefix: &[u8]) -> Vec<(Vec<u8>, Vec<u8>)> {
        let rows = self.rows.range(prefix.to_vec()..).take_while(|row| row.0.starts_with(prefix));
        rows.map(|(key, value)| (key.clone(), value.clone())).collect()
    }

    fn distrust(&self) {
        panic!("a row that was saved whole does not decode");
    }
}

impl Snapshot for MemorySnapshot {
    fn is_sound(&self) -> bool {
        true
    }

    fn save(&self, changes: &Changes, is_whole: bool) {
        let mut latest = self.latest.lock().unwrap();
        if Arc::ptr_eq(&latest, &self.rows) {
            let mut rows = if is_whole { BTreeMap::new() } else { (*self.rows).clone() };
            for (key, value) in changes {
                match value {
                    Some(value) => rows.insert(key.clone(), value.clone()),
                    None => rows.remove(key),
                };
            }
            *latest = Arc::new(rows);
        }
    }
}
