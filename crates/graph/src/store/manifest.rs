use std::fs::Metadata;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::BlobKey;
use super::housekeeping::change_of;
use crate::Skip;

/// What each path of one work tree held when it was last looked at.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub(crate) root: PathBuf,
    /// Of the settings that the entries were made under.
    pub(crate) settings: u64,
    /// In order of path.
    pub(crate) entries: Vec<Entry>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub(crate) path: Box<str>,
    /// `None` while a further write could leave the stamp as it is.
    pub(crate) stamp: Option<Stamp>,
    pub(crate) content: Content,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Content {
    Blob(BlobKey, Location),
    Skipped(Skip),
}

/// Where a blob was last seen. Compaction moves blobs, so this is only a hint.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Location {
    pub(crate) segment: u64,
    pub(crate) slot: u32,
}

/// Changes whenever a file is written, replaced or has its mode changed.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Stamp([u8; 8]);

impl Stamp {
    /// `now` must be from before the file is read.
    pub(crate) fn of(metadata: &Metadata, now: SystemTime) -> Option<Self> {
        let (changed, inode) = change_of(metadata)?;
        // File times move in ticks: a few milliseconds, or two seconds where they have no fraction.
        let tick = Duration::from_millis(if changed.subsec_nanos() == 0 { 2000 } else { 25 });
        let modified =
            metadata.modified().ok()?.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        let fields = [changed.as_nanos() as u64, modified.as_nanos() as u64, metadata.len(), inode];
        let stamp = Self(xxh3_64(bytemuck::bytes_of(&fields)).to_le_bytes());
        (SystemTime::UNIX_EPOCH + changed + tick < now).then_some(stamp)
    }
}
