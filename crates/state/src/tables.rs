//! Typed tables over plain rows, with the changes since those rows were kept.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::ops::Bound;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rmp_serde::config::BytesMode;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tenet_record::Digest;

/// The rows of an earlier fold, as they were at one moment.
///
/// A read that fails gives nothing, and is noted by the implementation. Whoever lent the rows must
/// ask it before trusting any answer that came from them.
pub trait Rows: Send + Sync {
    fn get(&self, key: &[u8]) -> Option<Vec<u8>>;

    fn scan(&self, prefix: &[u8]) -> Vec<(Vec<u8>, Vec<u8>)>;

    /// Notes that a row made no sense.
    fn distrust(&self);
}

/// New values by key. `None` removes a row.
pub type Changes = BTreeMap<Vec<u8>, Option<Vec<u8>>>;

/// The first byte of each table's keys.
#[derive(Clone, Copy)]
pub(crate) enum Tag {
    Org,
    Progress,
    Entries,
    Ratified,
    Versions,
    Names,
    Parts,
    Families,
    Signals,
    Reviews,
    Pending,
    Motions,
    Receipts,
    Redacted,
    Steps,
    About,
    Refused,
    Flawed,
    Held,
    Seen,
    Dismissed,
    Requests,
    Hashes,
    Counted,
    Disclosures,
    Handoffs,
    Letters,
    Leaders,
    Environments,
    Deploys,
    Rosters,
    Reflexes,
    Outages,
    Changes,
    Awaited,
    WaitingJobs,
    Pulls,
    OpenPulls,
    Departures,
    Tasks,
    OpenTasks,
    Queue,
    Leases,
    Attempts,
    Executions,
    OpenExecutions,
    Schedules,
    Allowances,
    OpenAllowances,
    Days,
    Told,
    Charges,
    Spends,
    Outlays,
    Readings,
    Landed,
    Recalls,
    /// From here on they depend on how the events were batched, and differ between clones.
    Head,
    Marks,
    Undo,
}

/// The tables that are incomplete while a ledger is out of reach.
const OF_WORK: std::ops::Range<u8> = Tag::Tasks as u8..Tag::Head as u8;

pub(crate) struct Table<K, V>(Tag, PhantomData<(K, V)>);

impl<K: Key, V> Table<K, V> {
    pub(crate) const fn new(tag: Tag) -> Self {
        Self(tag, PhantomData)
    }

    fn key(&self, key: &impl Key) -> Vec<u8> {
        let mut bytes = vec![self.0 as u8];
        key.write(&mut bytes);
        bytes
    }
}

/// Rows are in the order of these bytes.
pub(crate) trait Key {
    fn write(&self, bytes: &mut Vec<u8>);
}

impl Key for () {
    fn write(&self, _: &mut Vec<u8>) {}
}

impl Key for usize {
    fn write(&self, bytes: &mut Vec<u8>) {
        bytes.extend((*self as u64).to_be_bytes());
    }
}

impl Key for Digest {
    fn write(&self, bytes: &mut Vec<u8>) {
        bytes.extend(self.bytes());
    }
}

impl Key for &[u8] {
    fn write(&self, bytes: &mut Vec<u8>) {
        bytes.extend(*self);
    }
}

impl<A: Key, B: Key> Key for (A, B) {
    fn write(&self, bytes: &mut Vec<u8>) {
        self.0.write(bytes);
        self.1.write(bytes);
    }
}

#[derive(Clone, Default)]
pub(crate) struct Tables {
    pub(crate) kept: Option<Arc<dyn Rows>>,
    pub(crate) changes: Changes,
    /// While it is there, it gathers the changes that would bring back the rows as they were.
    pub(crate) undo: Option<Changes>,
    pub(crate) of_work: Arc<AtomicBool>,
}

impl Tables {
    pub(crate) fn was_asked_of_work(&self) -> bool {
        self.of_work.swap(false, Relaxed)
    }

    fn note(&self, key: &[u8]) {
        if key.first().is_some_and(|tag| OF_WORK.contains(tag)) {
            self.of_work.store(true, Relaxed);
        }
    }

    pub(crate) fn get<K: Key, V: DeserializeOwned>(&self, table: Table<K, V>, key: K) -> Option<V> {
        self.decode(&self.row(&table.key(&key))?)
    }

    pub(crate) fn put<K: Key, V: Serialize>(&mut self, table: Table<K, V>, key: K, value: &V) {
        let mut row = rmp_serde::Serializer::new(Vec::new()).with_bytes(BytesMode::ForceIterables);
        value.serialize(&mut row).expect("rows are plain data");
        self.set(table.key(&key), Some(row.into_inner()));
    }

    pub(crate) fn remove<K: Key, V>(&mut self, table: Table<K, V>, key: K) {
        self.set(table.key(&key), None);
    }

    /// The values whose keys begin with `start`, in order.
    pub(crate) fn values<K: Key, V: DeserializeOwned>(
        &self,
        table: Table<K, V>,
        start: impl Key,
    ) -> Vec<V> {
        self.scan(&table.key(&start)).values().filter_map(|value| self.decode(value)).collect()
    }

    /// The digests that keys begin with, of those whose hex form begins with `digits`.
    pub(crate) fn digests<K: Key, V>(&self, table: Table<K, V>, digits: &str) -> Vec<Digest> {
        let Ok(padded) = format!("{digits:0<64}").parse::<Digest>() else { return Vec::new() };
        let rows = self.scan(&table.key(&&padded.bytes()[..digits.len() / 2]));
        let digests = rows.keys().filter_map(|key| Digest::from_bytes(key.get(1..33)?));
        let mut digests: Vec<_> = digests.filter(|digest| digest.starts_with(digits)).collect();
        digests.dedup();
        digests
    }

    pub(crate) fn set(&mut self, key: Vec<u8>, value: Option<Vec<u8>>) {
        if self.undo.as_ref().is_some_and(|undo| !undo.contains_key(&key)) {
            let old = self.row(&key);
            self.undo.get_or_insert_default().insert(key.clone(), old);
        }
        if value.is_none() && self.kept.is_none() {
            self.changes.remove(&key);
        } else {
            self.changes.insert(key, value);
        }
    }

    pub(crate) fn scan(&self, prefix: &[u8]) -> BTreeMap<Vec<u8>, Vec<u8>> {
        self.note(prefix);
        let mut rows = BTreeMap::from_iter(self.kept.iter().flat_map(|kept| kept.scan(prefix)));
        let later = self.changes.range::<[u8], _>((Bound::Included(prefix), Bound::Unbounded));
        for (key, value) in later.take_while(|(key, _)| key.starts_with(prefix)) {
            match value {
                Some(value) => rows.insert(key.clone(), value.clone()),
                None => rows.remove(key),
            };
        }
        rows
    }

    fn row(&self, key: &[u8]) -> Option<Vec<u8>> {
        self.note(key);
        self.changes.get(key).cloned().unwrap_or_else(|| self.kept.as_ref()?.get(key))
    }

    fn decode<V: DeserializeOwned>(&self, value: &[u8]) -> Option<V> {
        let decoded = rmp_serde::from_slice(value);
        if decoded.is_err() {
            self.kept.as_ref().expect("a row that this process wrote decodes").distrust();
        }
        decoded.ok()
    }
}
