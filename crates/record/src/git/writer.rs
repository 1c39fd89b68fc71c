use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tenet_git::Checkout;

use super::import::{Import, Imported};
use super::lock::{Lock, WRITER};
use super::refs;
use crate::{Draft, Move, RecordError, Revision, Writer};

/// By default git syncs neither loose objects nor refs, and on macOS never flushes the drive.
const SETTINGS: [&str; 5] = [
    "core.fsync=all",
    "core.fsyncMethod=fsync",
    // A live git holds a ref's lock for a moment. One that stands this long was left behind.
    "core.filesRefLockTimeout=1000",
    "reftable.lockTimeout=1000",
    // A reflog would keep a redacted receipt reachable.
    "core.logAllRefUpdates=false",
];

pub(super) struct GitWriter<'a> {
    checkout: &'a Checkout,
    lock: Lock,
}

impl Writer for GitWriter<'_> {
    fn write(&mut self, drafts: &[Draft]) -> Result<Vec<Revision>, RecordError> {
        let mut trees = self.base_trees(drafts)?.into_iter();
        let mut import = Import::default();
        for draft in drafts {
            match draft {
                Draft::Events { parent, file } => import.events(*parent, file),
                Draft::Shelf { base, changes } => {
                    import.shelf(base.and_then(|_| trees.next()), changes);
                }
            }
        }
        let args = ["fast-import", "--quiet", "--done"];
        let imported = Imported::parse(&self.git(&args, &import.finish(), Stdio::piped())?);
        let ids = imported.commits.iter().chain(&imported.trees_and_blobs);
        // Git keeps a small import as loose objects, and a large one as a pack.
        let folders = ids.filter_map(|id| id.get(..2)).chain(["pack", ""]);
        let folders = folders.map(|folder| Path::new("objects").join(folder));
        sync_folders(self.checkout, folders.collect())?;
        assert_eq!(imported.commits.len(), drafts.len(), "git names every commit that it imports");
        Ok(imported.commits.into_iter().map(Revision).collect())
    }

    fn move_refs(&mut self, moves: &[Move]) -> Result<(), RecordError> {
        let names: Vec<_> = moves.iter().map(|it| refs::name(it.slot)).collect();
        let script: String = (names.iter().zip(moves))
            .map(|(name, Move { from, to, .. })| match from {
                Some(from) => format!("update {name} {to} {from}\n"),
                None => format!("create {name} {to}\n"),
            })
            .collect();
        let update = || self.git(&["update-ref", "--stdin"], script.as_bytes(), self.lock.share()?);
        if let Err(error) = update() {
            let now = refs::tips(self.checkout)?;
            if moves.iter().any(|it| now.get(&it.slot) != it.from.as_ref()) {
                return Err(RecordError::Moved);
            }
            if !self.clear_ref_locks(&names) {
                return Err(error);
            }
            update()?;
        }
        let folders = names.iter().flat_map(|name| Path::new(name).ancestors().skip(1));
        let folders = folders.chain([Path::new("reftable")]).map(Path::to_owned);
        sync_folders(self.checkout, folders.collect())
    }
}

impl<'a> GitWriter<'a> {
    pub(super) fn wait(checkout: &'a Checkout) -> Result<Self, RecordError> {
        Ok(Self { checkout, lock: Lock::wait(checkout, WRITER)? })
    }

    /// The tree of each shelf that a draft starts from.
    fn base_trees(&self, drafts: &[Draft]) -> Result<Vec<String>, RecordError> {
        let tree = |draft: &Draft| match draft {
            Draft::Shelf { base: Some(base), .. } => Some(format!("{base}^{{tree}}")),
            _ => None,
        };
        let names: Vec<_> = drafts.iter().filter_map(tree).collect();
        if names.is_empty() {
            return Ok(names);
        }
        let args = ["rev-parse"].into_iter().chain(names.iter().map(String::as_str));
        let trees = self.checkout.run(&args.collect::<Vec<_>>())?;
        Ok(String::from_utf8_lossy(&trees).lines().map(str::to_owned).collect())
    }

    /// Whether there was one. Reftable has a single lock for all refs, which is not ours to clear.
    fn clear_ref_locks(&self, names: &[String]) -> bool {
        let locks = names.iter().map(|it| self.checkout.common_dir().join(format!("{it}.lock")));
        locks.filter(|lock| fs::remove_file(lock).is_ok()).count() > 0
    }

    fn git(&self, args: &[&str], input: &[u8], stdout: Stdio) -> Result<Vec<u8>, RecordError> {
        let mut command = durable_git(self.checkout);
        command.stdout(stdout);
        Ok(tenet_git::finish(command, args, input)?.stdout)
    }
}

pub(super) fn durable_git(checkout: &Checkout) -> Command {
    let mut command = checkout.command();
    command.args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
    command
}

/// Git syncs a file before it renames it into place, but not the folder that records the name.
pub(super) fn sync_folders(
    checkout: &Checkout,
    folders: BTreeSet<PathBuf>,
) -> Result<(), RecordError> {
    use io::ErrorKind::{NotADirectory, NotFound};

    for folder in folders.iter().rev() {
        let path = checkout.common_dir().join(folder);
        match File::open(&path).and_then(|folder| folder.sync_all()) {
            // Which of them exist depends on how this repository stores refs and objects.
            Err(error) if matches!(error.kind(), NotFound | NotADirectory) => {}
            synced => synced.map_err(|source| RecordError::Write { path, source })?,
        }
    }
    Ok(())
}
