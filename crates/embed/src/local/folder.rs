//! Where a user's model is kept, and whether its files are the pinned ones.

use std::fs::{self, File, Metadata};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use sha2::{Digest, Sha256};
use tenet_graph::housekeeping::change_of;

use super::MINI_LM;
use crate::{EmbedError, Pace};

/// The coarsest tick of file times. Within it, a further write could leave a stamp as it is.
const SETTLING: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug)]
pub struct PinnedModel {
    /// On the hub.
    pub name: &'static str,
    pub revision: &'static str,
    pub files: &'static [Pin],
}

#[derive(Clone, Copy, Debug)]
pub struct Pin {
    pub name: &'static str,
    pub bytes: u64,
    pub sha256: &'static str,
}

#[derive(Clone, Debug)]
pub struct ModelFolder {
    path: PathBuf,
    pub(crate) model: PinnedModel,
}

impl ModelFolder {
    /// The model's own folder inside `models`.
    pub fn new(models: &Path, model: PinnedModel) -> Self {
        Self { path: models.join(model.name.rsplit('/').next().unwrap_or_default()), model }
    }

    /// That of [`MINI_LM`], in `$TENET_MODEL_DIR` or the user's cache.
    pub fn of_user() -> Result<Self, EmbedError> {
        let folder = |name| std::env::var_os(name).filter(|it| !it.is_empty()).map(PathBuf::from);
        let cache = folder("XDG_CACHE_HOME").filter(|folder| folder.is_absolute());
        let cache = cache.or_else(|| Some(std::env::home_dir()?.join(".cache")));
        let models = folder("TENET_MODEL_DIR").or_else(|| Some(cache?.join("tenet/models")));
        Ok(Self::new(&models.ok_or(EmbedError::NoModelFolder)?, MINI_LM))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether every file is there and is the pinned one.
    pub fn check(&self, pace: Pace) -> Result<(), EmbedError> {
        self.model.files.iter().try_for_each(|pin| self.open(pin, pace).map(drop))
    }

    /// False when there was nothing to remove.
    pub fn remove(&self) -> Result<bool, EmbedError> {
        crate::cache::remove_folder(&self.path)
            .map_err(|error| EmbedError::WriteModel(self.path.clone(), error))
    }

    pub(super) fn open(&self, pin: &Pin, pace: Pace) -> Result<File, EmbedError> {
        let path = self.path.join(pin.name);
        let unreadable = |error: io::Error| match error.kind() {
            io::ErrorKind::NotFound => EmbedError::NoModel(path.clone()),
            _ => self.bad(pin, format!("cannot be read: {error}")),
        };
        let mut file = File::open(&path).map_err(unreadable)?;
        let metadata = file.metadata().map_err(unreadable)?;
        pin.check_size(metadata.len()).map_err(|problem| self.bad(pin, problem))?;

        // Hashing the weights takes longer than all the rest of a query.
        let stamp_path = path.with_added_extension("checked");
        let stamp = stamp(pin, &metadata);
        if pace == Pace::Query && stamp.is_some() && stamp == fs::read_to_string(&stamp_path).ok() {
            return Ok(file);
        }
        let (_, sha256) = copy(&mut file, io::sink(), |_| {}).map_err(unreadable)?;
        if let Err(problem) = pin.check_sum(&sha256) {
            fs::remove_file(stamp_path).ok();
            return Err(self.bad(pin, problem));
        }
        if let Some(stamp) = stamp {
            fs::write(stamp_path, stamp).ok();
        }
        file.rewind().map_err(unreadable)?;
        Ok(file)
    }

    pub(super) fn bad(&self, pin: &Pin, problem: String) -> EmbedError {
        EmbedError::BadModel { path: self.path.join(pin.name), problem }
    }
}

impl Pin {
    pub(super) fn check_size(&self, bytes: u64) -> Result<(), String> {
        match self.bytes {
            due if bytes < due => Err(format!("is cut short, at {bytes} of {due} bytes")),
            due if bytes > due => Err(format!("has more than its {due} bytes")),
            _ => Ok(()),
        }
    }

    pub(super) fn check_sum(&self, sha256: &str) -> Result<(), String> {
        if sha256 == self.sha256 {
            return Ok(());
        }
        Err(format!("is altered: its SHA-256 is {sha256}, and should be {}", self.sha256))
    }
}

/// How many bytes were copied, and their SHA-256.
pub(super) fn copy(
    mut from: impl Read,
    mut to: impl Write,
    mut progress: impl FnMut(u64),
) -> io::Result<(u64, String)> {
    let (mut buffer, mut hasher, mut bytes) = (vec![0; 1 << 16], Sha256::new(), 0);
    loop {
        let chunk = match from.read(&mut buffer) {
            Ok(0) => return Ok((bytes, hex::encode(hasher.finalize()))),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            count => &buffer[..count?],
        };
        hasher.update(chunk);
        to.write_all(chunk)?;
        bytes += chunk.len() as u64;
        progress(bytes);
    }
}

/// A text that changes whenever the file is written or replaced. `None` while it may not.
fn stamp(pin: &Pin, metadata: &Metadata) -> Option<String> {
    let (since_epoch, inode) = change_of(metadata)?;
    let changed = SystemTime::UNIX_EPOCH.checked_add(since_epoch)?;
    (changed.elapsed().ok()? > SETTLING)
        .then(|| format!("{} {inode} {}\n", pin.sha256, since_epoch.as_nanos()))
}
