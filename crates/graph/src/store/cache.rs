use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;
use tenet_git::Checkout;

use super::checked::Bytes;
use super::housekeeping::{children, files, hashed, is_older, sweep_temporary};
use super::{Manifest, Segment, SegmentWriter, read_checked, write_checked, write_whole};
use crate::Options;

const FORMAT: &str = concat!("index-", env!("TENET_INDEX_FORMAT"));
/// Another release may still be running, so its folder is not removed at once.
const KEEP_OTHER_FORMATS: Duration = Duration::from_secs(7 * 24 * 3600);

/// The folder that holds the index of one repository. A failed write is noted, and is no error.
pub(crate) struct Cache {
    folder: PathBuf,
    manifest: PathBuf,
    failure: OnceLock<String>,
}

impl Cache {
    pub(crate) fn new(checkout: &Checkout, options: &Options) -> Self {
        let owner = options.lender.unwrap_or(checkout);
        let folder = cache_folder(owner, options.cache_dir.as_deref()).join(FORMAT);
        let manifest = folder.join(hashed(checkout.root())).with_extension("manifest");
        Self { folder, manifest, failure: OnceLock::new() }
    }

    /// What was imported cannot be made again from the files, so it outlives a change of format.
    pub(crate) fn scip_path(&self) -> PathBuf {
        self.folder.with_file_name("scip-1")
    }

    /// Why a write failed, if one did.
    pub(crate) fn into_failure(self) -> Option<String> {
        self.failure.into_inner()
    }

    pub(crate) fn is_writable(&self) -> bool {
        self.failure.get().is_none()
    }

    pub(crate) fn manifest(&self) -> Manifest {
        read_checked(&self.manifest).unwrap_or_default()
    }

    /// Those of the other work trees that still exist. The rest are removed.
    pub(super) fn other_manifests(&self) -> impl Iterator<Item = Manifest> {
        self.files("manifest").filter(|path| *path != self.manifest).filter_map(|path| {
            let manifest =
                read_checked::<Manifest>(&path).filter(|manifest| manifest.root.exists());
            if manifest.is_none() {
                fs::remove_file(path.with_extension("history")).ok();
                fs::remove_file(path).ok();
            }
            manifest
        })
    }

    pub(crate) fn save_manifest(&self, manifest: &Manifest) {
        self.note(write_checked(&self.manifest, manifest));
    }

    pub(crate) fn history<T: DeserializeOwned>(&self) -> Option<T> {
        read_checked(&self.manifest.with_extension("history"))
    }

    /// That of any work tree, since they have most of their commits in common.
    pub(crate) fn other_history<T: DeserializeOwned>(&self) -> Option<T> {
        self.files("history").find_map(|path| read_checked(&path))
    }

    pub(crate) fn save_history(&self, history: &impl Serialize) {
        self.note(write_checked(&self.manifest.with_extension("history"), history));
    }

    /// Adds to `segments` those on disk that it lacks, but for the `damaged`.
    pub(crate) fn load_segments(&self, segments: &mut Vec<Segment>, damaged: &[u64]) {
        for path in self.files("segment") {
            let id = path.file_stem().and_then(|stem| u64::from_str_radix(stem.to_str()?, 16).ok());
            let Some(id) = id.filter(|&id| segments.iter().all(|known| known.id != id)) else {
                continue;
            };
            let Ok(bytes) = map(&path) else { continue };
            match Segment::new(id, bytes).filter(|_| !damaged.contains(&id)) {
                Some(segment) => segments.push(segment),
                None => self.remove_segment(id),
            }
        }
    }

    pub(crate) fn save_segment(&self, writer: SegmentWriter) -> Segment {
        let (id, bytes) = writer.finish();
        let path = self.segment_path(id);
        let mapped =
            self.note(write_whole(&path, &bytes)).and_then(|()| Segment::new(id, map(&path).ok()?));
        mapped.or_else(|| Segment::new(id, Bytes::Owned(bytes))).expect("a new segment is whole")
    }

    pub(super) fn remove_segment(&self, id: u64) {
        fs::remove_file(self.segment_path(id)).ok();
    }

    /// Keeps two processes from doing the same long work. Nothing depends on it for being right,
    /// so a holder that has stopped is only waited for so long.
    pub(crate) fn lock(&self, patience: Duration, mut waiting: impl FnMut()) -> Option<File> {
        fs::create_dir_all(&self.folder).ok()?;
        let file = File::create(self.folder.join("lock")).ok()?;
        let began = Instant::now();
        loop {
            match file.try_lock() {
                Ok(()) => return Some(file),
                Err(fs::TryLockError::WouldBlock) if began.elapsed() < patience => waiting(),
                Err(_) => return None,
            }
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    /// Removes what killed processes and other releases left behind.
    pub(super) fn sweep(&self) {
        sweep_temporary(&self.folder);
        for path in self.folder.parent().into_iter().flat_map(children) {
            let is_index =
                path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"index-"));
            if is_index && path != self.folder && is_older(&path, KEEP_OTHER_FORMATS) {
                fs::remove_dir_all(path).ok();
            }
        }
    }

    fn segment_path(&self, id: u64) -> PathBuf {
        self.folder.join(format!("{id:016x}.segment"))
    }

    fn files(&self, extension: &'static str) -> impl Iterator<Item = PathBuf> + use<> {
        files(&self.folder, extension)
    }

    fn note(&self, written: io::Result<()>) -> Option<()> {
        let note = |error: io::Error| {
            self.failure.set(format!("{}: {}", self.folder.display(), error.kind()))
        };
        written.map_err(note).ok()
    }
}

/// Holds all of one repository's caches, of which the index is one.
pub fn cache_folder(checkout: &Checkout, elsewhere: Option<&Path>) -> PathBuf {
    match elsewhere {
        Some(folder) => folder.join(hashed(checkout.common_dir())),
        None => checkout.common_dir().join("tenet"),
    }
}

#[allow(unsafe_code)]
fn map(path: &Path) -> io::Result<Bytes> {
    // SAFETY: a segment is renamed into place when it is whole, and is never written again.
    unsafe { memmap2::Mmap::map(&File::open(path)?) }.map(Bytes::Mapped)
}
