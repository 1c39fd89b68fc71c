use std::fs::{File, TryLockError};
use std::path::PathBuf;
use std::process::Stdio;
use std::thread;
use std::time::{Duration, Instant};

use tenet_git::Checkout;

use crate::RecordError;

/// Beside the cache folder, not in it: deleting the cache must not let a second writer in.
pub(super) const WRITER: &str = "tenet-writer";
pub(super) const SYNC: &str = "tenet-sync";
const PATIENCE: Duration = Duration::from_secs(60);
const PAUSE: Duration = Duration::from_millis(3);

/// A turn at something in one clone. The system takes it back from a process that dies.
pub struct Lock {
    file: File,
    path: PathBuf,
}

impl Lock {
    pub fn wait(checkout: &Checkout, name: &str) -> Result<Self, RecordError> {
        let path = checkout.common_dir().join(name);
        let failed = |source| RecordError::Write { path: path.clone(), source };

        let file = File::options().create(true).append(true).open(&path).map_err(failed)?;
        let began = Instant::now();
        while began.elapsed() < PATIENCE {
            match file.try_lock() {
                Ok(()) => return Ok(Self { file, path }),
                Err(TryLockError::WouldBlock) => thread::sleep(PAUSE),
                Err(TryLockError::Error(error)) => return Err(failed(error)),
            }
        }
        Err(RecordError::Busy(PATIENCE.as_secs()))
    }

    /// Whether no process is writing to the record or syncing it, this one included.
    pub fn is_record_idle(checkout: &Checkout) -> bool {
        let open = |name| File::open(checkout.common_dir().join(name));
        [SYNC, WRITER].into_iter().all(|name| open(name).map_or(true, |it| it.try_lock().is_ok()))
    }

    /// A stream for a child that prints nothing. Through it the child holds the lock too, so a git
    /// that outlives its killed parent ends before the next writer starts.
    pub(super) fn share(&self) -> Result<Stdio, RecordError> {
        let failed = |source| RecordError::Write { path: self.path.clone(), source };
        Ok(self.file.try_clone().map_err(failed)?.into())
    }
}
