//! Several files written as one. No file system does that, so the old contents are put on disk first.
//! While that journal is there, the edit counts as not made, and the next one takes it back.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::files::{self, Change, Content};
use crate::local::{self, failed};
use crate::output::some;
use crate::{Code, Context, Error};

const STAGED: &str = ".tenet-edit";

#[derive(Serialize, Deserialize)]
struct Journal {
    changes: Vec<Change>,
    /// Those that it makes, the innermost last.
    folders: BTreeSet<PathBuf>,
}

/// The turn to edit one work tree.
pub(super) struct Turn<'a> {
    root: &'a Path,
    journal: PathBuf,
    _lock: File,
}

fn journal_path(context: &Context) -> PathBuf {
    context.checkout().git_dir().join("tenet-edit/journal-1")
}

/// Whether an edit is half written, or is being written now.
pub(crate) fn is_unfinished(context: &Context) -> bool {
    journal_path(context).exists()
}

impl<'a> Turn<'a> {
    pub(super) fn take(context: &'a Context) -> Result<Self, Error> {
        let journal = journal_path(context);
        Ok(Self {
            root: context.checkout().root(),
            _lock: local::lock(journal.parent().unwrap_or(&journal))?,
            journal,
        })
    }

    /// Takes back an edit that was cut off. Gives the paths that it put back, and those that someone
    /// has changed since, which it leaves.
    pub(super) fn recover(&self) -> Result<[Vec<String>; 2], Error> {
        let (mut restored, mut left) = (Vec::new(), Vec::new());
        let bytes = match fs::read(&self.journal) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok([restored, left]),
            read => read.map_err(|error| failed("read", &self.journal, error))?,
        };
        let Journal { changes, folders } = postcard::from_bytes(&bytes).map_err(|error| {
            let message = format!("{} is damaged: {error}", self.journal.display());
            Error::new(
                Code::Io,
                message,
                "An edit may be half written. Look at `git status`, and then remove that file.",
            )
        })?;
        for (number, Change { path, old, new }) in changes.iter().enumerate() {
            let (whole, now) = (self.root.join(path), files::read(self.root, path));
            let is = |side: &Option<Content>| {
                now.as_ref().is_ok_and(|now| Content::is(side.as_ref(), now.as_ref()))
            };
            if now.is_ok() {
                fs::remove_file(staged(&whole, number)).ok();
            }
            if is(new) {
                let put_back = stage(&whole, number, old.as_ref())
                    .and_then(|()| swap(&whole, number, old.is_some()));
                put_back.map_err(|error| failed("restore", &whole, error))?;
                restored.push(path.clone());
            } else if !is(old) {
                left.push(path.clone());
            }
        }
        folders.iter().rev().for_each(|folder| _ = fs::remove_dir(self.root.join(folder)));
        self.close(&changes).map(|()| [restored, left])
    }

    /// All of the changes, or none. Gives false if they were written already.
    pub(super) fn write(&self, changes: Vec<Change>) -> Result<bool, Error> {
        let now = changes
            .iter()
            .map(|it| files::read(self.root, &it.path))
            .collect::<Result<Vec<_>, _>>()?;
        if changes.iter().zip(&now).all(|(it, now)| Content::is(it.new.as_ref(), now.as_ref())) {
            return Ok(false);
        }
        self.check(&changes)?;
        let folders = changes
            .iter()
            .flat_map(|it| Path::new(&it.path).ancestors().skip(1))
            .filter(|it| !self.root.join(it).exists());
        let journal = Journal { folders: folders.map(Path::to_owned).collect(), changes };
        local::write(
            self.journal.parent().unwrap_or(self.root),
            &self.journal,
            &postcard::to_stdvec(&journal).map_err(Error::internal)?,
        )?;
        let each = |step: fn(&Path, usize, &Change) -> io::Result<()>| {
            journal.changes.iter().enumerate().try_for_each(|(number, change)| {
                let whole = self.root.join(&change.path);
                step(&whole, number, change).map_err(|error| failed("write", &whole, error))
            })
        };
        // Staging takes a while, in which an editor can save.
        let written = each(|whole, number, it| stage(whole, number, it.new.as_ref()))
            .and_then(|()| self.check(&journal.changes))
            .and_then(|()| each(|whole, number, it| swap(whole, number, it.new.is_some())));
        match written {
            Ok(()) => {
                self.close(&journal.changes)?;
                journal
                    .changes
                    .iter()
                    .filter(|it| it.new.is_none())
                    .for_each(|it| self.prune(&it.path));
                Ok(true)
            }
            Err(error) => self.recover().and(Err(error)),
        }
    }

    /// Removes the folders that a deleted file leaves empty, as git does.
    fn prune(&self, path: &str) {
        let mut folders =
            Path::new(path).ancestors().skip(1).filter(|it| !it.as_os_str().is_empty());
        folders.try_for_each(|it| fs::remove_dir(self.root.join(it))).ok();
    }

    fn check(&self, changes: &[Change]) -> Result<(), Error> {
        let is_as_before = |it: &&Change| {
            files::read(self.root, &it.path)
                .is_ok_and(|now| Content::is(it.old.as_ref(), now.as_ref()))
        };
        let moved =
            Vec::from_iter(changes.iter().filter(|it| !is_as_before(it)).map(|it| &it.path));
        let refusal = || {
            Error::new(
                Code::Conflict,
                format!("changed since the preview: {}", some(&moved, 5)),
                "Nothing was written. Preview the edit again.",
            )
        };
        if moved.is_empty() { Ok(()) } else { Err(refusal()) }
    }

    /// The journal goes only once every rename is on disk.
    fn close(&self, changes: &[Change]) -> Result<(), Error> {
        let folders = BTreeSet::from_iter(
            changes
                .iter()
                .flat_map(|it| Path::new(&it.path).ancestors().skip(1))
                .map(|it| self.root.join(it)),
        );
        let sync = |folder: &Path| File::open(folder)?.sync_all();
        let closed = folders
            .iter()
            .filter(|it| it.is_dir())
            .try_for_each(|it| sync(it))
            .and_then(|()| fs::remove_file(&self.journal));
        closed
            .and_then(|()| self.journal.parent().map_or(Ok(()), sync))
            .map_err(|error| failed("write", &self.journal, error))
    }
}

/// Beside its file, since a rename cannot cross file systems.
fn staged(whole: &Path, number: usize) -> PathBuf {
    whole.with_file_name(format!("{STAGED}-{number}"))
}

fn stage(whole: &Path, number: usize, content: Option<&Content>) -> io::Result<()> {
    let Some(Content { bytes, mode, is_executable }) = content else { return Ok(()) };
    whole.parent().map(fs::create_dir_all).transpose()?;
    let first = mode.unwrap_or(if *is_executable { 0o777 } else { 0o666 });
    let mut file =
        File::options().write(true).create_new(true).mode(first).open(staged(whole, number))?;
    file.write_all(bytes)?;
    mode.iter().try_for_each(|&mode| file.set_permissions(fs::Permissions::from_mode(mode)))?;
    file.sync_all()
}

fn swap(whole: &Path, number: usize, is_kept: bool) -> io::Result<()> {
    if is_kept { fs::rename(staged(whole, number), whole) } else { fs::remove_file(whole) }
}
