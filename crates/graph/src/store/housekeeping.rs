//! What every cache does with its folder. One that cannot be read counts as empty.

use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::time::Duration;

use xxhash_rust::xxh3::xxh3_64;

/// A temporary file as old as this was left by a killed process.
const KEEP_TEMPORARY: Duration = Duration::from_secs(3600);

/// A file's name that stands for a path.
pub fn hashed(path: &Path) -> String {
    format!("{:016x}", xxh3_64(path.as_os_str().as_encoded_bytes()))
}

pub(super) fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|child| child.path())
}

pub fn files(folder: &Path, extension: &'static str) -> impl Iterator<Item = PathBuf> + use<> {
    children(folder).filter(move |path| path.extension().is_some_and(|it| it == extension))
}

pub fn is_older(path: &Path, age: Duration) -> bool {
    let modified = fs::metadata(path).and_then(|metadata| metadata.modified());
    modified.is_ok_and(|modified| modified.elapsed().is_ok_and(|elapsed| elapsed > age))
}

pub fn sweep_temporary(folder: &Path) {
    for path in files(folder, "tmp").filter(|path| is_older(path, KEEP_TEMPORARY)) {
        fs::remove_file(path).ok();
    }
}

/// When the file last changed, since the epoch and by a time that no program can set back, and its
/// inode.
#[cfg(unix)]
pub fn change_of(metadata: &Metadata) -> Option<(Duration, u64)> {
    use std::os::unix::fs::MetadataExt;
    let changed =
        Duration::new(metadata.ctime().try_into().ok()?, metadata.ctime_nsec().try_into().ok()?);
    Some((changed, metadata.ino()))
}

#[cfg(not(unix))]
pub fn change_of(metadata: &Metadata) -> Option<(Duration, u64)> {
    Some((metadata.modified().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?, 0))
}
