//! An old commit's files, laid out apart from the user's work tree.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::time::Duration;

use tenet_git::{Checkout, GitError};

use super::log::offline;

const PREFIX: &str = "tenet-snapshot-";
/// Outranks the repository's own attributes, so that no filter of theirs is run.
const ATTRIBUTES: &str = "* -filter -text -ident -working-tree-encoding\n";

#[derive(Debug, thiserror::Error)]
pub enum SnapshotError {
    #[error(transparent)]
    Git(#[from] GitError),
    #[error("cannot lay out an old commit in a temporary folder: {0}")]
    Folder(#[from] io::Error),
}

/// A temporary repository that borrows another's objects. It is removed when dropped.
pub struct Snapshot {
    checkout: Checkout,
    _folder: tempfile::TempDir,
    /// Tells that it is in use.
    _lock: File,
}

impl Snapshot {
    /// It is empty until [`Self::move_to`].
    pub fn of(source: &Checkout) -> Result<Self, SnapshotError> {
        sweep();
        let folder = tempfile::Builder::new().prefix(PREFIX).tempdir()?;
        let lock = File::open(folder.path())?;
        lock.lock()?;
        Ok(Self { checkout: Self::borrowing(source, folder.path())?, _folder: folder, _lock: lock })
    }

    /// A commit in a folder that stays, with what programs have left there. Only one may use it.
    pub fn lasting(
        source: &Checkout,
        folder: &Path,
        commit: &str,
    ) -> Result<Checkout, SnapshotError> {
        let checkout = Self::borrowing(source, folder)?;
        for left in ["index.lock", "HEAD.lock"] {
            fs::remove_file(checkout.git_dir().join(left)).ok();
        }
        checkout.run(&["update-ref", "--no-deref", "HEAD", commit])?;
        offline(&checkout, &["read-tree", "--reset", "-u", "--no-recurse-submodules", commit], "")?;
        Ok(checkout)
    }

    fn borrowing(source: &Checkout, folder: &Path) -> Result<Checkout, SnapshotError> {
        let format = source.run(&["rev-parse", "--show-object-format"])?;
        let format = format!("--object-format={}", String::from_utf8_lossy(&format).trim());
        source.run(&["init", "-q", "--template=", &format, &folder.to_string_lossy()])?;
        let checkout = Checkout::discover(folder)?;
        let objects = source.common_dir().join("objects");
        for (path, content) in [
            ("objects/info/alternates", objects.as_os_str().as_encoded_bytes()),
            ("info/attributes", ATTRIBUTES.as_bytes()),
        ] {
            let path = checkout.git_dir().join(path);
            path.parent().map(fs::create_dir_all).transpose()?;
            fs::write(path, content)?;
        }
        let shallow = source.common_dir().join("shallow");
        if shallow.exists() {
            fs::copy(shallow, checkout.git_dir().join("shallow"))?;
        }
        Ok(checkout)
    }

    /// Writes only the files that differ from the commit before.
    pub fn move_to(&self, commit: &str) -> Result<&Checkout, SnapshotError> {
        let args = ["read-tree", "--reset", "-u", "--no-recurse-submodules", commit];
        offline(&self.checkout, &args, "")?;
        Ok(&self.checkout)
    }

    /// Gives it the source's branches and tags, for a program that asks git about those.
    pub fn copy_refs(&self, source: &Checkout) -> Result<(), GitError> {
        let format = "--format=update %(refname) %(objectname)";
        let updates =
            source.run(&["for-each-ref", format, "refs/heads", "refs/remotes", "refs/tags"])?;
        self.checkout.run_with_input(&["update-ref", "--stdin"], &updates).map(drop)
    }

    /// Copies a commit and its parent, and from then on borrows nothing.
    pub fn keep_only(&self, [parent, commit]: [&str; 2]) -> Result<(), SnapshotError> {
        let git_dir = self.check_out(commit)?.git_dir();
        fs::write(git_dir.join("shallow"), format!("{parent}\n"))?;
        self.checkout.run(&["repack", "-a", "-q", "--window=0"])?;
        Ok(fs::remove_file(git_dir.join("objects/info/alternates"))?)
    }

    /// As [`Self::move_to`], with the commit as `HEAD`, for a program that asks git.
    pub fn check_out(&self, commit: &str) -> Result<&Checkout, SnapshotError> {
        self.checkout.run(&["update-ref", "--no-deref", "HEAD", commit])?;
        self.move_to(commit)
    }
}

/// Removes those that killed processes left. A new one may not have its lock yet.
fn sweep() {
    for left in fs::read_dir(std::env::temp_dir()).into_iter().flatten().flatten() {
        let is_old = |it: fs::Metadata| {
            let age = it.modified().ok().and_then(|time| time.elapsed().ok());
            it.is_dir() && age > Some(Duration::from_secs(60))
        };
        if left.file_name().to_string_lossy().starts_with(PREFIX)
            && left.metadata().is_ok_and(is_old)
            && File::open(left.path()).is_ok_and(|folder| folder.try_lock().is_ok())
        {
            fs::remove_dir_all(left.path()).ok();
        }
    }
}
