//! One repository's vectors on disk.
//!
//! Each model has a folder with a [`Store`] for code and one for prose. Each work tree has a
//! [`Listing`], which all models share. Files are renamed into place whole and checked when read,
//! so a reader needs no lock, and what is damaged only counts as missing.

mod listing;
mod pack;
mod sealed;
mod store;

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use tenet_git::Checkout;
use tenet_graph::Index;
use tenet_graph::housekeeping::{files, hashed, is_older, sweep_temporary};
use xxhash_rust::xxh3::xxh3_64;

pub use self::listing::Listing;
pub use self::store::Store;
use crate::{EmbedError, Kind, Provider};

const FOLDER: &str = "embeddings-1";
const PROSE: &str = "prose";
/// Vectors take minutes or money to make, so a short trial of another model does not drop them.
const KEEP_OTHER_MODELS: Duration = Duration::from_secs(30 * 24 * 3600);

/// A text, hashed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TextKey(#[serde(with = "postcard::fixint::le")] u64);

impl TextKey {
    pub fn of(text: &str) -> Self {
        Self(xxh3_64(text.as_bytes()))
    }
}

pub struct Cache {
    folder: PathBuf,
    root: PathBuf,
}

impl Cache {
    /// Beside the index: in `tenet/` under git's common directory, or `elsewhere`. Reads nothing.
    pub fn new(checkout: &Checkout, elsewhere: Option<&Path>) -> Self {
        let base = tenet_graph::cache_folder(checkout, elsewhere);
        Self { folder: base.join(FOLDER), root: checkout.root().to_owned() }
    }

    /// Whether embeddings are set up for this repository. It costs one `stat`.
    pub fn exists(&self) -> bool {
        self.folder.is_dir()
    }

    /// Sets embeddings up, and keeps two processes from doing the same long work.
    pub fn lock(&self, waiting: impl FnOnce()) -> Result<File, EmbedError> {
        lock(&self.folder, waiting).map_err(|error| self.unwritable(error))
    }

    pub fn store(&self, provider: &Provider, kind: Kind) -> Store {
        let name = if kind == Kind::Code { "code" } else { PROSE };
        Store::open(self.model_folder(provider).join(name), kind)
    }

    /// That of the work tree as `index` has it. Only files that changed since the last are read.
    pub fn listing(&self, index: &Index) -> Listing {
        Listing::refresh(&self.folder.join(hashed(&self.root) + ".listing"), &self.root, index)
    }

    /// Drops what no work tree uses, and the vectors of models that were long since given up.
    pub fn tidy(&self, provider: &Provider, code: &mut Store, listing: &Listing) {
        let mut live: FxHashSet<_> = listing.symbols().map(|(_, key)| key).collect();
        live.extend(files(&self.folder, "listing").flat_map(|path| listing::keys_in_use(&path)));
        code.tidy(&live);

        let current = self.model_folder(provider);
        File::open(&current).and_then(|folder| folder.set_modified(SystemTime::now())).ok();
        for other in files(&self.folder, "model") {
            if other != current && is_older(&other, KEEP_OTHER_MODELS) {
                remove_folder(&other).ok();
            }
        }
        sweep_temporary(&self.folder);
    }

    /// False when there was nothing to remove.
    pub fn forget(&self) -> Result<bool, EmbedError> {
        remove_folder(&self.folder).map_err(|error| self.unwritable(error))
    }

    /// Drops the vectors of all entries if the record's redactions are not those of the last call.
    /// A vector tells much about its text, and that text is no longer there to find it by.
    pub fn follow_redactions(&self, redactions: &str) -> Result<(), EmbedError> {
        let mark = self.folder.join("redactions");
        if !self.exists() || std::fs::read(&mark).is_ok_and(|last| last == redactions.as_bytes()) {
            return Ok(());
        }
        let mut models = files(&self.folder, "model");
        let dropped = models.try_for_each(|model| remove_folder(&model.join(PROSE)).map(drop));
        dropped.and_then(|()| std::fs::write(mark, redactions)).map_err(|it| self.unwritable(it))
    }

    fn model_folder(&self, provider: &Provider) -> PathBuf {
        self.folder.join(format!("{:016x}.model", xxh3_64(provider.identity().as_bytes())))
    }

    fn unwritable(&self, error: io::Error) -> EmbedError {
        EmbedError::WriteCache(self.folder.clone(), error)
    }
}

/// Makes a folder and waits to be its only writer. The lock ends with the file, or the process.
pub(crate) fn lock(folder: &Path, waiting: impl FnOnce()) -> io::Result<File> {
    fs::create_dir_all(folder)?;
    let file = File::create(folder.join("lock"))?;
    // Checksums keep readers right on a file system that has no locks.
    if let Err(TryLockError::WouldBlock) = file.try_lock() {
        waiting();
        file.lock()?;
    }
    Ok(file)
}

pub(crate) fn remove_folder(folder: &Path) -> io::Result<bool> {
    match fs::remove_dir_all(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        outcome => outcome.map(|()| true),
    }
}
