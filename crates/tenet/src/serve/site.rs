//! All that the requests of one server share.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tenet_ops::{Access, Code, Error, Settings};
use tenet_record::Digest;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, watch};

use super::Serve;
use super::access::{Origin, Provider, Rates, Sessions};
use super::repositories::Repositories;

/// More writers than this would only wait for the record's lock.
const WRITERS: usize = 8;
/// Each may be running gates.
const WORKERS: usize = 16;
const MAX_WAITING: usize = 256;

pub(super) struct Site {
    pub(super) options: Serve,
    pub(super) settings: Settings,
    pub(super) origin: Origin,
    pub(super) provider: Option<Provider>,
    pub(super) launch_token: Option<Digest>,
    pub(super) sessions: Sessions,
    pub(super) rates: Rates,
    pub(super) repositories: Repositories,
    pub(super) stage: watch::Sender<Stage>,
    pub(super) streams: Arc<Semaphore>,
    /// Reads, writes and work each have their own, so that none can starve another.
    lanes: [Lane; 3],
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    Serving,
    /// It takes nothing new.
    Draining,
    /// What is still running must end now.
    Stopping,
}

struct Lane {
    places: Arc<Semaphore>,
    size: usize,
    waiting: AtomicUsize,
}

/// Counts a request as waiting, also until its client hangs up.
struct Waiting<'a>(&'a AtomicUsize);

impl Site {
    pub(super) fn open(
        options: Serve,
        settings: Settings,
        origin: Origin,
        (provider, launch_token): (Option<Provider>, Option<&str>),
    ) -> Result<Self, Error> {
        let writable =
            options.writable.iter().map(|it| std::path::absolute(settings.folder.join(it)));
        let writable = writable.collect::<Result<_, _>>().map_err(Error::internal)?;
        let settings = Settings {
            paths_from_folder: false,
            read_only: options.read_only,
            writable,
            ..settings
        };
        if options.repos_under.as_ref().is_some_and(|it| !settings.folder.join(it).is_dir()) {
            return Err(Error::new(
                Code::Usage,
                "`--repos-under` names no folder",
                "Create it first.",
            ));
        }
        let readers = 2 * std::thread::available_parallelism().map_or(2, usize::from);
        let lane = |size| Lane {
            places: Arc::new(Semaphore::new(size)),
            size,
            waiting: AtomicUsize::new(0),
        };
        Ok(Self {
            repositories: Repositories::open(&settings, &options.repo)?,
            rates: Rates::new(options.rate),
            sessions: Sessions::default(),
            launch_token: launch_token.map(Digest::of),
            stage: watch::Sender::new(Stage::Serving),
            streams: Arc::new(Semaphore::new(super::api::MAX_STREAMS)),
            lanes: [readers, WRITERS, WORKERS].map(lane),
            options,
            settings,
            origin,
            provider,
        })
    }

    pub(super) fn patience(&self) -> Duration {
        Duration::from_secs(self.options.patience.into())
    }

    pub(super) fn stage(&self) -> Stage {
        *self.stage.borrow()
    }

    /// The leave to run one operation.
    pub(super) async fn turn(&self, access: Access) -> Result<OwnedSemaphorePermit, Error> {
        let lane = &self.lanes[match access {
            Access::Read => 0,
            Access::Write | Access::Decide => 1,
            Access::Work | Access::Report => 2,
        }];
        let (ahead, _waiting) = (lane.waiting.fetch_add(1, Relaxed), Waiting(&lane.waiting));
        if ahead >= MAX_WAITING {
            return Err(busy(format!("{MAX_WAITING} requests are waiting, which is the limit")));
        }
        lane.places.clone().acquire_owned().await.map_err(Error::internal)
    }

    /// An operation goes on after its client has left.
    pub(super) fn has_requests(&self) -> bool {
        self.lanes.iter().any(|lane| lane.places.available_permits() < lane.size)
    }
}

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Relaxed);
    }
}

pub(super) fn busy(message: impl ToString) -> Error {
    Error::new(Code::Busy, message, "Nothing was done. Try again in a moment.")
}

/// A panic costs one request, and what it held is still sound.
pub(super) fn held<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// To standard error, which is the server's log.
pub(super) fn log(line: &str) {
    use std::io::Write;
    writeln!(std::io::stderr(), "{}", tenet_ops::printable(line)).ok();
}
