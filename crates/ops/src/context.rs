use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tenet_git::{Checkout, GitError, Ground};
use tenet_graph::history::History;
use tenet_graph::{Index, Options, Overlay, Progress};
use tenet_record::{AgentName, GitStore};
use tenet_replica::{Replica, SqliteSnapshots};

use crate::services::Services;
use crate::{Caller, Code, Entrance, Error, Operation, Size};

/// What a front end lends to an operation while it runs.
pub trait Host: Sync {
    /// Where a text given as `-` comes from, if this front end has such a place.
    fn input(&self) -> Option<Box<dyn Read>> {
        None
    }

    /// As [`Self::input`], and not shown as it is typed.
    fn secret_input(&self) -> Option<Box<dyn Read>> {
        None
    }

    /// How often the caller has asked to stop. From the first call on, asking no longer kills.
    fn stops(&self) -> usize {
        0
    }

    /// Whether whatever is running should end now.
    fn is_stopped(&self) -> bool {
        false
    }

    /// How to go on, to be said if a signal ends the process from now on.
    fn if_cut_off(&self, _hint: &'static str) {}

    /// What a long operation has just done.
    fn tell(&self, _news: &str) {}

    fn progress(&self, _progress: Progress) {}

    /// Progress of long work that is no phase of indexing.
    fn count(&self, _doing: &'static str, _unit: &str, _done: usize, _total: usize) {}

    /// Something that the caller should know, though the answer stands.
    fn warn(&self, message: &str);
}

#[derive(Clone, Debug)]
pub struct Settings {
    pub folder: PathBuf,
    /// Used when `folder` is in no repository.
    pub fallback_folder: Option<PathBuf>,
    /// Whether typed paths start at `folder` before the root. A tool's caller cannot see `folder`.
    pub paths_from_folder: bool,
    pub caller: Caller,
    pub entrance: Entrance,
    pub read_only: bool,
    /// The folders that a guest's gates may write to.
    pub writable: Vec<PathBuf>,
    /// The roots of the clones that the same server holds.
    pub served: Vec<PathBuf>,
    /// The most text that the caller can take, for answers that can choose what to leave out.
    pub room: Option<Size>,
    pub cache_dir: Option<PathBuf>,
    /// That of an agent host, for its hooks.
    pub session: Option<tenet_record::Digest>,
}

impl Settings {
    pub fn new(folder: PathBuf, caller: Caller) -> Self {
        let cache_dir = std::env::var_os("TENET_CACHE_DIR").filter(|folder| !folder.is_empty());
        Self {
            folder,
            fallback_folder: None,
            paths_from_folder: true,
            caller,
            entrance: Entrance::Own,
            writable: Vec::new(),
            served: Vec::new(),
            read_only: false,
            room: None,
            session: None,
            cache_dir: cache_dir.map(PathBuf::from),
        }
    }
}

/// One caller in one checkout. It keeps no answers of its own.
pub struct Context<'a> {
    pub(crate) settings: Settings,
    pub(crate) host: &'a dyn Host,
    checkout: Checkout,
    pub(crate) store: GitStore,
    snapshots: SqliteSnapshots,
    pub(crate) services: Services,
}

impl<'a> Context<'a> {
    pub fn open(settings: Settings, host: &'a dyn Host) -> Result<Self, Error> {
        let checkout = match (Checkout::discover(&settings.folder), &settings.fallback_folder) {
            (Err(GitError::NoWorkTree(_)), Some(fallback)) => Checkout::discover(fallback)?,
            (found, _) => found?,
        };
        Ok(Self::of(checkout, settings, host))
    }

    pub(crate) fn of(checkout: Checkout, settings: Settings, host: &'a dyn Host) -> Self {
        let cache = tenet_graph::cache_folder(&checkout, settings.cache_dir.as_deref());
        let (store, snapshots) = (GitStore::new(&checkout), SqliteSnapshots::under(&cache));
        Self { services: Services::of(&checkout), settings, host, checkout, store, snapshots }
    }

    pub fn perform<O: Operation>(&self, request: O) -> Result<O::Answer, Error> {
        let answer = self.check_access(O::ACCESS).and_then(|()| request.run(self));
        crate::metrics::note_operation(O::ACCESS, answer.as_ref().err().map(Error::fault));
        answer.map_err(|error| match (error.code, &self.settings.entrance) {
            (Code::Unsigned, Entrance::Launch) => Error {
                hint: "The launch token signs nothing. Use the command line, or sign in.".into(),
                ..error
            },
            _ => error,
        })
    }

    pub(crate) fn check_person(&self) -> Result<(), Error> {
        self.settings.caller.check_person()
    }

    /// The same place, for an agent of this name unless the caller is one already.
    pub(crate) fn as_agent(&self, name: &str) -> Result<Self, Error> {
        self.acting(
            self.settings.caller.agent().unwrap_or_else(|| AgentName::nearest(name)),
            self.host,
        )
    }

    pub(crate) fn acting<'h>(
        &self,
        agent: AgentName,
        host: &'h dyn Host,
    ) -> Result<Context<'h>, Error> {
        Context::open(Settings { caller: Caller::Agent(agent), ..self.settings.clone() }, host)
    }

    pub(crate) fn checkout(&self) -> &Checkout {
        &self.checkout
    }

    /// It never waits for a database, so what it says of work may be old.
    pub(crate) fn replica(&self) -> Result<Replica<'_>, Error> {
        let pinned = crate::record::pinned(self.checkout.root())?;
        Ok(Replica { store: &self.store, snapshots: &self.snapshots, pinned, ledgers: None })
    }

    /// With the record's ledger, if it has one.
    pub(crate) fn whole_replica(&self) -> Result<Replica<'_>, Error> {
        Ok(Replica { ledgers: Some(&self.services), ..self.replica()? })
    }

    /// A path that the caller typed, of a file that may be outside the repository.
    pub(crate) fn typed_path(&self, typed: &Path) -> PathBuf {
        let path = self.settings.folder.join(typed);
        std::path::absolute(&path).unwrap_or(path)
    }

    /// The same caller in another work tree, where typed paths start at the root.
    pub(crate) fn at(&self, folder: &Path) -> Result<Self, Error> {
        let (folder, settings) = (folder.to_owned(), self.settings.clone());
        let settings =
            Settings { folder, fallback_folder: None, paths_from_folder: false, ..settings };
        Self::open(settings, self.host)
    }

    pub(crate) fn history(&self) -> Result<Arc<History>, Error> {
        self.history_if(|| true)
    }

    /// It reports its progress only while `is_watched`.
    pub(crate) fn history_if(
        &self,
        is_watched: impl Fn() -> bool + Sync,
    ) -> Result<Arc<History>, Error> {
        let progress = |progress| _ = is_watched().then(|| self.host.progress(progress));
        let read = || History::read(&self.checkout, &self.options(&progress));
        Ok(self.checkout.recall(Ground::Head, |it: &History| it.limits().unfetched == 0, read)?)
    }

    pub(crate) fn cache_folder(&self) -> PathBuf {
        tenet_graph::cache_folder(&self.checkout, self.settings.cache_dir.as_deref())
    }

    fn options<'p>(&self, progress: &'p (dyn Fn(Progress) + Sync)) -> Options<'p> {
        let cache_dir = self.settings.cache_dir.clone();
        Options { cache_dir, progress: Some(progress), ..Options::default() }
    }

    /// Runs `query` on the work tree as it is now. It runs again if a file changed under it.
    pub(crate) fn with_index<T>(
        &self,
        mut query: impl FnMut(&Index) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.read_index(false, |index, _| query(index))
    }

    /// Runs `query` on a snapshot, and parses only what this repository's cache lacks.
    pub(crate) fn index_of<T>(
        &self,
        snapshot: &Checkout,
        mut query: impl FnMut(&Index, &Options) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let progress = |progress| self.host.progress(progress);
        let options = Options { lender: Some(&self.checkout), ..self.options(&progress) };
        Index::read(snapshot, &options, |index| query(index, &options))?
    }

    /// Runs `query` on the work tree as it would be with some files changed.
    pub(crate) fn index_with<T>(
        &self,
        overlay: &Overlay,
        mut query: impl FnMut(&Index, &Options) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let progress = |progress| self.host.progress(progress);
        let options = Options { overlay: Some(overlay), ..self.options(&progress) };
        Index::read(&self.checkout, &options, |index| query(index, &options))?
    }

    /// As [`Self::with_index`]. With `verify` it also mends the parts that `query` does not read.
    pub(crate) fn read_index<T>(
        &self,
        verify: bool,
        mut query: impl FnMut(&Index, &Options) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let progress = |progress| self.host.progress(progress);
        let options = Options { verify, ..self.options(&progress) };
        let (answer, unsaved) = Index::read(&self.checkout, &options, |index| {
            (query(index, &options), index.unsaved().map(str::to_owned))
        })?;
        if crate::commands::edit::is_unfinished(self) {
            self.host.warn("an edit may be half written. `tenet edit recover` takes it back");
        }
        if let Some(why) = unsaved {
            let remedy = "Set TENET_CACHE_DIR to a writable folder to keep it.";
            self.host.warn(&format!("the index could not be saved: {why}. {remedy}"));
        }
        answer
    }
}
