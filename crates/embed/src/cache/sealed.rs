//! Files that end in their own checksum, and appear whole or not at all.

use std::fs::File;
use std::io::{self, Write};
use std::ops::Deref;
use std::path::{Path, PathBuf};

use memmap2::Mmap;
use xxhash_rust::xxh3::xxh3_64;

pub(super) struct Sealed(Mmap);

impl Sealed {
    /// A file that is damaged gives [`io::ErrorKind::InvalidData`].
    pub(super) fn open(path: &Path) -> io::Result<Self> {
        Self::map(&File::open(path)?)
    }

    #[allow(unsafe_code)]
    fn map(file: &File) -> io::Result<Self> {
        // SAFETY: the file is renamed into place when it is whole, and is never written again.
        let bytes = unsafe { Mmap::map(file) }?;
        match bytes.split_last_chunk() {
            Some((body, sum)) if xxh3_64(body).to_le_bytes() == *sum => Ok(Self(bytes)),
            _ => Err(io::ErrorKind::InvalidData.into()),
        }
    }
}

impl Deref for Sealed {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0[..self.0.len() - size_of::<u64>()]
    }
}

/// Writes `body` in `folder`, at the path that `name` makes of a temporary one that is unique.
pub(super) fn write(
    folder: &Path,
    body: &[u8],
    name: impl FnOnce(&Path) -> PathBuf,
) -> io::Result<(PathBuf, Sealed)> {
    // Made as any file is, so that those who share the repository can read it.
    let create = |path: &Path| File::create_new(path);
    let mut file = tempfile::Builder::new()
        .prefix("")
        .rand_bytes(16)
        .suffix(".tmp")
        .make_in(folder, create)?;
    file.write_all(body)?;
    file.write_all(&xxh3_64(body).to_le_bytes())?;
    let path = name(file.path());
    // By its handle, since another process may merge it away as soon as it has its name.
    let sealed = Sealed::map(&file.persist(&path)?)?;
    Ok((path, sealed))
}
