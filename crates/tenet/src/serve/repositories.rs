//! The repositories of one server.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread::JoinHandle;

use tenet_ops::commands::serving::Warm;
use tenet_ops::commands::watermark::{Ask, Watermark};
use tenet_ops::{Announcement, Code, Context, Error, Host, Settings, Tenure, Troubles};
use tenet_record::RecordId;
use tenet_state::{Home, Label};
use tokio::sync::{Notify, watch};

use super::site::{Site, Stage, held, log};

const MAX_REPOSITORIES: usize = 64;

/// The first is the one that the server was started in.
pub(super) struct Repositories(Mutex<Vec<Arc<Repository>>>);

pub(super) struct Repository {
    pub(super) name: Label,
    pub(super) root: PathBuf,
    warm: Warm,
    /// The first that it was seen to have. It never answers for another.
    record: OnceLock<RecordId>,
    /// What its clock last failed at, by step.
    pub(super) troubles: Mutex<Troubles>,
    /// It proves nothing unless the server stands for leader.
    pub(super) tenure: Arc<Tenure>,
    /// For the streams of events.
    pub(super) news: watch::Sender<Option<Watermark>>,
    pub(super) written: Notify,
    pub(super) is_unsynced: AtomicBool,
    /// Whether the bus has said that the remote moved.
    pub(super) has_news: AtomicBool,
    is_removed: AtomicBool,
    pub(super) threads: Mutex<Vec<JoinHandle<()>>>,
}

struct Log;

impl Host for Log {
    fn warn(&self, message: &str) {
        log(&format!("warning: {message}"));
    }
}

impl Repositories {
    pub(super) fn open(settings: &Settings, typed: &[String]) -> Result<Self, Error> {
        let all = Self(Mutex::default());
        let home = all.add(settings, None, Path::new("."))?;
        for typed in typed {
            let (name, folder) =
                typed.split_once('=').filter(|(name, _)| !name.contains('/')).unzip();
            all.add(settings, name, Path::new(folder.unwrap_or(typed)))?;
        }
        for (name, folder) in home.open(settings.clone(), &Log)?.0.added_repositories()? {
            if all.all().iter().all(|it| it.root != folder)
                && let Err(error) = all.add(settings, Some(name.as_str()), &folder)
            {
                Log.warn(&format!("`{name}` is not served: {error}"));
            }
        }
        Ok(all)
    }

    pub(super) fn add(
        &self,
        settings: &Settings,
        name: Option<&str>,
        folder: &Path,
    ) -> Result<Arc<Repository>, Error> {
        let hint = "Give the folder of a git clone on the server's machine.".into();
        let warm = Warm::open(&settings.folder.join(folder)).map_err(|it| Error { hint, ..it })?;
        let root = warm.root().to_owned();
        let own = root.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let own = own.replace(|it: char| !it.is_ascii_alphanumeric() && !"-_.".contains(it), "-");
        let name = match name {
            Some(typed) => typed.parse().ok().filter(|it: &Label| !it.as_str().contains('/')),
            None => own.parse().or("repository".parse()).ok(),
        };
        let bad = || {
            Error::new(
                Code::Usage,
                "a repository's name has only letters, digits and `-_.`",
                "Choose another.",
            )
        };
        let (name, mut all) = (name.ok_or_else(bad)?, held(&self.0));
        if let Some(other) = all.iter().find(|it| it.name == name || it.root == root) {
            let (message, hint) = match other.root == root {
                true => (format!("it is served already, as `{}`", other.name), "Switch to that."),
                false => (
                    format!("a repository is called `{name}` already"),
                    "Give this one another name.",
                ),
            };
            return Err(Error::new(Code::NameTaken, message, hint));
        }
        if all.len() >= MAX_REPOSITORIES {
            let message = format!("a server holds at most {MAX_REPOSITORIES} repositories");
            return Err(Error::new(Code::Refused, message, "Remove one, or start another server."));
        }
        let (record, troubles, written, is_unsynced, has_news, is_removed, threads) =
            Default::default();
        let news = watch::Sender::new(None);
        let repository = Arc::new(Repository {
            warm,
            name,
            root,
            record,
            troubles,
            tenure: Arc::default(),
            news,
            written,
            is_unsynced,
            has_news,
            is_removed,
            threads,
        });
        all.push(repository.clone());
        Ok(repository)
    }

    pub(super) fn remove(&self, repository: &Repository) {
        held(&self.0).retain(|it| it.name != repository.name);
        repository.is_removed.store(true, Relaxed);
        repository.wake();
    }

    pub(super) fn all(&self) -> Vec<Arc<Repository>> {
        held(&self.0).clone()
    }

    pub(super) fn named(&self, name: Option<&str>) -> Option<Arc<Repository>> {
        held(&self.0).iter().find(|it| name.is_none_or(|name| it.name.as_str() == name)).cloned()
    }

    pub(super) fn are_still(&self) -> bool {
        self.all().iter().all(|it| held(&it.threads).iter().all(JoinHandle::is_finished))
    }
}

impl Repository {
    pub(super) fn open<'a>(
        &self,
        settings: Settings,
        host: &'a dyn Host,
    ) -> Result<(Context<'a>, Watermark), Error> {
        let other = || {
            let message =
                format!("`{}` is no longer the repository that the server began with", self.name);
            Error::new(Code::OtherRecord, message, "If that is meant, restart the server.")
        };
        let context = self.warm.context(settings, host).ok_or_else(other)?;
        let watermark = context.perform(Ask {})?;
        let first = watermark.record.map(|id| self.record.get_or_init(|| id)).or(self.record.get());
        if first == watermark.record.as_ref() { Ok((context, watermark)) } else { Err(other()) }
    }

    pub(super) fn is_served(&self, site: &Site) -> bool {
        site.stage() == Stage::Serving && !self.is_removed.load(Relaxed)
    }

    pub(super) fn note_write(&self) {
        self.is_unsynced.store(true, Relaxed);
        self.written.notify_one();
        self.wake();
    }

    pub(super) fn hear(&self, news: &Announcement) {
        self.written.notify_one();
        if news.store == Home::Git {
            self.has_news.store(true, Relaxed);
            self.wake();
        }
    }

    pub(super) fn wake(&self) {
        held(&self.threads).iter().for_each(|it| it.thread().unpark());
    }
}
