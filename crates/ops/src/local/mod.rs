//! What a clone keeps for itself. It is in no ref, so it is never pushed, and outside the
//! cache, because it cannot be made again from the files.

pub(crate) mod briefs;
pub(crate) mod calibration;
pub(crate) mod clone;
pub(crate) mod feedback;
pub(crate) mod notes;
pub(crate) mod presence;
pub(crate) mod teamless;
pub(crate) mod trails;
pub(crate) mod usage;
pub(crate) mod withheld;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Code, Context, Error};

const FOLDER: &str = "tenet-local";
const FORMAT: u32 = 1;

/// One JSON file of the clone.
pub(crate) trait Kept: Serialize + DeserializeOwned + Default {
    const NAME: &'static str;

    /// The default if there is no file.
    fn read(context: &Context) -> Result<Self, Error> {
        let path = path::<Self>(context);
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Self::default()),
            read => read.map_err(|error| failed("read", &path, error))?,
        };
        let damaged = |error| {
            let message = format!("{} is damaged: {error}", path.display());
            Error::new(Code::Io, message, "Mend that file, or move it away to start again.")
        };
        let Stored::<Nothing> { format, .. } = serde_json::from_slice(&bytes).map_err(damaged)?;
        if format > FORMAT {
            let message = format!("{} is from a newer release of Tenet", path.display());
            return Err(Error::new(Code::Upgrade, message, "Upgrade Tenet."));
        }
        serde_json::from_slice(&bytes).map(|it: Stored<Self>| it.content).map_err(damaged)
    }

    /// Writes what `make` gives, while no other process can. It is on disk when this returns.
    fn replace<T>(
        context: &Context,
        make: impl FnOnce() -> Result<(Self, T), Error>,
    ) -> Result<T, Error> {
        let _lock = lock(&folder(context))?;
        let (content, answer) = make()?;
        let bytes =
            serde_json::to_vec(&Stored { format: FORMAT, content }).map_err(Error::internal)?;
        write(&folder(context), &path::<Self>(context), &bytes)?;
        Ok(answer)
    }
}

/// The turn to write any of the files under `folder`.
pub(crate) fn lock(folder: &Path) -> Result<File, Error> {
    let lock = || {
        fs::create_dir_all(folder)?;
        let lock = File::create(folder.join("lock"))?;
        lock.lock().map(|()| lock)
    };
    lock().map_err(|error| failed("write", folder, error))
}

/// Replaces a file under `home` whole. It is on disk when this returns.
pub(crate) fn write(home: &Path, path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let top = home.parent().unwrap_or(home);
    let mut folders = path.ancestors().skip(1).take_while(|it| it.starts_with(top));
    let mut write = || {
        path.parent().map(fs::create_dir_all).transpose()?;
        let temporary = path.with_extension("new");
        let mut file = File::create(&temporary)?;
        file.write_all(bytes)?;
        file.sync_all()?;
        fs::rename(temporary, path)?;
        folders.try_for_each(|it| File::open(it)?.sync_all())
    };
    write().map_err(|error| failed("write", path, error))
}

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    format: u32,
    #[serde(flatten)]
    content: T,
}

#[derive(Deserialize)]
struct Nothing {}

/// Where a person's own things are, for all their repositories.
pub(crate) fn home() -> Result<PathBuf, Error> {
    let set = |name| std::env::var_os(name).map(PathBuf::from).filter(|it| it.is_absolute());
    let data = set("XDG_DATA_HOME").or_else(|| Some(set("HOME")?.join(".local/share")));
    let message = "there is no home folder for personal entries and secrets";
    Ok(data
        .ok_or_else(|| Error::new(Code::BadSetting, message, "Set HOME or XDG_DATA_HOME."))?
        .join("tenet"))
}

pub(crate) fn folder(context: &Context) -> PathBuf {
    context.checkout().common_dir().join(FOLDER)
}

/// The files of a folder that are named by a digest.
pub(crate) fn digests_in(folder: &Path) -> impl Iterator<Item = tenet_record::Digest> + use<> {
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|file| file.file_name().to_str()?.parse().ok())
}

/// Another process may be removing the same ones.
pub(crate) fn keep_newest(folder: &Path, count: usize) {
    let mut all = Vec::from_iter(fs::read_dir(folder).into_iter().flatten().flatten());
    all.sort_by_cached_key(|file| {
        std::cmp::Reverse(file.metadata().and_then(|it| it.modified()).ok())
    });
    all.iter().skip(count).for_each(|file| _ = fs::remove_file(file.path()));
}

fn path<T: Kept>(context: &Context) -> PathBuf {
    folder(context).join(T::NAME)
}

pub(crate) fn failed(verb: &str, path: &Path, error: io::Error) -> Error {
    let message = format!("cannot {verb} {}: {error}", path.display());
    Error::new(Code::Io, message, "Check the permissions and the free space there.")
}
