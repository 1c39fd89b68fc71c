//! Rows that prove what is there, and what is not.
//!
//! SQLite checks the shape of its pages and not their bytes, so one changed bit in a key would hide
//! a row in silence. Here each row has a checksum and names the next key, from a first row whose
//! key is empty. A key is absent only when an intact row says that the next one is past it.

use rusqlite::{Connection, Error, OptionalExtension, Result, Row};
use tenet_state::Changes;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

const AT_OR_BEFORE: &str = "SELECT key, value FROM rows WHERE key <= ? ORDER BY key DESC LIMIT 1";
const BEFORE: &str = "SELECT key, value FROM rows WHERE key < ? ORDER BY key DESC LIMIT 1";

pub(super) struct Links<'a>(pub(super) &'a Connection);

struct Link {
    key: Vec<u8>,
    /// Empty in the last row.
    next: Vec<u8>,
    value: Vec<u8>,
}

impl Link {
    fn read(row: &Row) -> Result<Self> {
        let (key, stored): (Vec<u8>, Vec<u8>) = (row.get(0)?, row.get(1)?);
        let intact = stored.split_last_chunk().filter(|(body, sum)| **sum == checksum(&key, body));
        let parts = intact.and_then(|(body, _)| {
            let (length, rest) = body.split_first()?;
            rest.split_at_checked(usize::from(*length))
        });
        let (next, value) = parts.ok_or(DAMAGED)?;
        Ok(Self { next: next.to_vec(), value: value.to_vec(), key })
    }

    /// Whether it proves that there is no row between it and `key`.
    fn reaches(&self, key: &[u8]) -> bool {
        *self.key <= *key && (self.next.is_empty() || *key <= *self.next)
    }
}

const DAMAGED: Error = Error::InvalidQuery;

pub(super) fn is_broken_link(error: &Error) -> bool {
    matches!(error, Error::InvalidQuery | Error::InvalidColumnType(..))
}

impl Links<'_> {
    /// False when nothing was ever saved.
    pub(super) fn has_start(&self) -> Result<bool> {
        self.0.prepare("SELECT 1 FROM rows WHERE key = x''")?.exists(())
    }

    pub(super) fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>> {
        match self.find(AT_OR_BEFORE, key)? {
            link if link.key == key => Ok(Some(link.value)),
            link if link.next == key => Err(DAMAGED),
            _ => Ok(None),
        }
    }

    pub(super) fn scan(&self, prefix: &[u8]) -> Result<Vec<(Vec<u8>, Vec<u8>)>> {
        let (mut next, mut found) = (self.find(BEFORE, prefix)?.next, Vec::new());
        let mut query =
            self.0.prepare_cached("SELECT key, value FROM rows WHERE key >= ? ORDER BY key")?;
        let mut links = query.query_map([prefix], Link::read)?;
        while next.starts_with(prefix) {
            let link = links.next().transpose()?.filter(|link| link.key == next).ok_or(DAMAGED)?;
            next = link.next;
            found.push((link.key, link.value));
        }
        Ok(found)
    }

    pub(super) fn replace_all(&self, rows: &Changes) -> Result<()> {
        self.0.execute("DELETE FROM rows", ())?;
        let mut last = (&[][..], &[][..]);
        for row in rows.iter().filter_map(|(key, value)| Some((&key[..], value.as_deref()?))) {
            self.write(last.0, row.0, last.1)?;
            last = row;
        }
        self.write(last.0, &[], last.1)
    }

    pub(super) fn set(&self, key: &[u8], value: Option<&[u8]>) -> Result<()> {
        let before = self.find(BEFORE, key)?;
        let old = (before.next == key).then(|| self.find(AT_OR_BEFORE, key)).transpose()?;
        match (old, value) {
            (Some(old), _) if old.key != key => Err(DAMAGED),
            (Some(old), Some(value)) => self.write(key, &old.next, value),
            (Some(old), None) => {
                self.0.prepare_cached("DELETE FROM rows WHERE key = ?")?.execute([key])?;
                self.write(&before.key, &old.next, &before.value)
            }
            (None, Some(value)) => {
                self.write(key, &before.next, value)?;
                self.write(&before.key, key, &before.value)
            }
            (None, None) => Ok(()),
        }
    }

    fn find(&self, sql: &str, key: &[u8]) -> Result<Link> {
        let link = self.0.prepare_cached(sql)?.query_row([key], Link::read).optional()?;
        link.filter(|link| link.reaches(key)).ok_or(DAMAGED)
    }

    fn write(&self, key: &[u8], next: &[u8], value: &[u8]) -> Result<()> {
        let length = u8::try_from(next.len()).expect("keys are short");
        let mut stored = [&[length], next, value].concat();
        stored.extend(checksum(key, &stored));
        let mut put = self.0.prepare_cached("INSERT OR REPLACE INTO rows VALUES (?, ?)")?;
        put.execute((key, stored)).map(drop)
    }
}

fn checksum(key: &[u8], value: &[u8]) -> [u8; 8] {
    xxh3_64_with_seed(value, xxh3_64(key)).to_le_bytes()
}
