//! What a clone has learnt for itself. It is in no ref, so it is never pushed, and outside the
//! cache, because it cannot be made again from the files.

pub(crate) mod briefs;
pub(crate) mod calibration;
pub(crate) mod feedback;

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
        let (folder, path) = (folder(context), path::<Self>(context));
        let lock = || {
            fs::create_dir_all(&folder)?;
            let lock = File::create(folder.join("lock"))?;
            lock.lock().map(|()| lock)
        };
        let _lock = lock().map_err(|error| failed("write", &path, error))?;
        let (content, answer) = make()?;
        let bytes =
            serde_json::to_vec(&Stored { format: FORMAT, content }).map_err(Error::internal)?;
        let write = || {
            let temporary = path.with_extension("new");
            let mut file = File::create(&temporary)?;
            file.write_all(&bytes)?;
            file.sync_all()?;
            fs::rename(temporary, &path)?;
            [&folder, context.checkout().common_dir()]
                .iter()
                .try_for_each(|it| File::open(it)?.sync_all())
        };
        write().map_err(|error| failed("write", &path, error))?;
        Ok(answer)
    }
}

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    format: u32,
    #[serde(flatten)]
    content: T,
}

#[derive(Deserialize)]
struct Nothing {}

fn folder(context: &Context) -> PathBuf {
    context.checkout().common_dir().join(FOLDER)
}

fn path<T: Kept>(context: &Context) -> PathBuf {
    folder(context).join(T::NAME)
}

fn failed(verb: &str, path: &Path, error: io::Error) -> Error {
    let message = format!("cannot {verb} {}: {error}", path.display());
    Error::new(Code::Io, message, "Check the permissions and the free space there.")
}
