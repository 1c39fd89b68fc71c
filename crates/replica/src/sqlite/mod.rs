//! Snapshots in one SQLite file, whose write-ahead log lets readers and a writer run side by side.

mod links;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use rusqlite::{Connection, ErrorCode};
use tenet_state::{Changes, Rows};

use self::links::{Links, is_broken_link};
use crate::{Snapshot, Snapshots};

const PREFIX: &str = "snapshot-";
const FILE: &str = "fold.sqlite";
/// Another release may still be running, so its folder is not removed at once.
const KEEP_OTHER_FORMATS: Duration = Duration::from_secs(7 * 24 * 3600);
/// Only a process that creates, recovers or closes the file makes another wait.
const PATIENCE: Duration = Duration::from_secs(5);

/// `NORMAL` can lose the last saves to a power cut, and never leaves half of one.
const SET_UP: &str = "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS rows (key BLOB PRIMARY KEY, value BLOB NOT NULL) WITHOUT ROWID;
    BEGIN;";

pub struct SqliteSnapshots {
    folder: PathBuf,
}

struct Open {
    connection: Mutex<Connection>,
    is_empty: bool,
    is_sound: AtomicBool,
}

impl SqliteSnapshots {
    /// In a folder of its own under `cache`. Nothing is read or made yet.
    pub fn under(cache: &Path) -> Self {
        Self { folder: cache.join(format!("{PREFIX}{}", env!("TENET_SNAPSHOT_FORMAT"))) }
    }

    fn connect(&self) -> rusqlite::Result<Open> {
        if !self.folder.is_dir() && fs::create_dir_all(&self.folder).is_ok() {
            self.remove_other_formats();
        }
        let connection = Connection::open(self.folder.join(FILE))?;
        connection.busy_timeout(PATIENCE)?;
        connection.execute_batch(SET_UP)?;
        let is_empty = !Links(&connection).has_start()?;
        Ok(Open { connection: Mutex::new(connection), is_empty, is_sound: true.into() })
    }

    fn remove_other_formats(&self) {
        let siblings = self.folder.parent().and_then(|cache| fs::read_dir(cache).ok());
        for folder in siblings.into_iter().flatten().flatten() {
            let age = folder.metadata().ok().and_then(|it| it.modified().ok()?.elapsed().ok());
            if folder.file_name().to_string_lossy().starts_with(PREFIX)
                && age.is_some_and(|age| age > KEEP_OTHER_FORMATS)
            {
                fs::remove_dir_all(folder.path()).ok();
            }
        }
    }
}

impl Snapshots for SqliteSnapshots {
    fn open(&self) -> Option<Arc<dyn Snapshot>> {
        let open = self.connect().or_else(|error| {
            if is_damage(&error) {
                self.discard();
            }
            self.connect()
        });
        Some(Arc::new(open.ok()?))
    }

    fn discard(&self) {
        fs::remove_dir_all(&self.folder).ok();
    }
}

impl Open {
    fn read<T: Default>(&self, read: impl FnOnce(Links) -> rusqlite::Result<T>) -> T {
        if self.is_empty {
            return T::default();
        }
        let found = read(Links(&self.connection.lock().unwrap_or_else(PoisonError::into_inner)));
        found.inspect_err(|_| self.distrust()).unwrap_or_default()
    }
}

impl Rows for Open {
    fn get(&self, key: &[u8]) -> Option<Vec<u8>> {
        self.read(|links| links.get(key))
    }

    fn scan(&self, prefix: &[u8]) -> Vec<(Vec<u8>, Vec<u8>)> {
        self.read(|links| links.scan(prefix))
    }

    fn distrust(&self) {
        self.is_sound.store(false, Relaxed);
    }
}

impl Snapshot for Open {
    fn is_sound(&self) -> bool {
        self.is_sound.load(Relaxed)
    }

    /// SQLite refuses to turn a read into a write once another write has come between.
    fn save(&self, changes: &Changes, is_whole: bool) {
        let connection = self.connection.lock().unwrap_or_else(PoisonError::into_inner);
        let write = || {
            let links = Links(&connection);
            if is_whole || self.is_empty {
                links.replace_all(changes)?;
            } else {
                changes.iter().try_for_each(|(key, value)| links.set(key, value.as_deref()))?;
            }
            connection.execute_batch("COMMIT")
        };
        if write().is_err_and(|error| is_damage(&error)) {
            self.distrust();
        }
    }
}

/// As opposed to a file that is busy, or a disk that is full or read-only.
fn is_damage(error: &rusqlite::Error) -> bool {
    use ErrorCode::{DatabaseCorrupt, NotADatabase, Unknown};
    is_broken_link(error)
        || matches!(error.sqlite_error_code(), Some(DatabaseCorrupt | NotADatabase | Unknown))
}
