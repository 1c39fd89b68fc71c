use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use super::GitLog;
use super::import::{Import, Imported};
use super::lock::WriterLock;
use super::refs::{self, Tips};
use crate::{Appended, Batch, RecordError, Revision, Writer};

/// By default git syncs neither loose objects nor refs, and on macOS never flushes the drive.
const SETTINGS: [&str; 4] = [
    "core.fsync=all",
    "core.fsyncMethod=fsync",
    // A live git holds a ref's lock for a moment. One that stands this long was left behind.
    "core.filesRefLockTimeout=1000",
    "reftable.lockTimeout=1000",
];

pub(super) struct GitWriter<'a> {
    log: &'a GitLog,
    lock: WriterLock,
}

/// A ref, and the commit that it should move to.
type Move<'a> = (&'a str, &'a str);

impl Writer for GitWriter<'_> {
    fn append(&mut self, after: Option<&Revision>, batch: &Batch) -> Result<Appended, RecordError> {
        let names = &self.log.names;
        let tips = self.tips()?;
        let head = tips.get(&names.record).map(|tip| tip.commit.as_str());
        if head != after.map(|revision| revision.0.as_str()) {
            return Ok(Appended::Moved);
        }

        let mut shards = BTreeMap::<_, Vec<_>>::new();
        for (digest, body) in &batch.receipts {
            let place = names.receipt(digest);
            shards.entry(place.ref_name.clone()).or_default().push((place, body.as_slice()));
        }
        let mut import = Import::default();
        for (name, receipts) in &shards {
            import.receipts(tips.get(name).map(|tip| tip.tree.as_str()), receipts);
        }
        import.events(head, &batch.events);
        let commits = self.write_objects(import)?;

        let refs = shards.keys().chain([&names.record]).map(String::as_str);
        let moves: Vec<Move> = refs.zip(commits.iter().map(String::as_str)).collect();
        assert_eq!(moves.len(), shards.len() + 1, "git names every commit that it imports");
        // In two steps, so that no crash leaves an event without its receipts.
        let (receipts, record) = moves.split_at(shards.len());
        if !receipts.is_empty() && self.move_refs(receipts, &tips)? == Appended::Moved {
            return Ok(Appended::Moved);
        }
        self.move_refs(record, &tips)
    }
}

impl<'a> GitWriter<'a> {
    pub(super) fn wait(log: &'a GitLog) -> Result<Self, RecordError> {
        Ok(Self { log, lock: WriterLock::wait(log.checkout.common_dir())? })
    }

    fn tips(&self) -> Result<Tips, RecordError> {
        refs::tips(&self.log.checkout, &[&self.log.names.record, &self.log.names.receipts])
    }

    fn write_objects(&self, import: Import) -> Result<Vec<String>, RecordError> {
        let args = ["fast-import", "--quiet", "--done", "--date-format=now"];
        let imported = Imported::parse(&self.git(&args, &import.finish(), Stdio::piped())?);
        let ids = imported.commits.iter().chain(&imported.trees_and_blobs);
        // Git keeps a small import as loose objects, and a large one as a pack.
        let folders = ids.filter_map(|id| id.get(..2)).chain(["pack", ""]);
        self.sync_folders(folders.map(|folder| Path::new("objects").join(folder)).collect())?;
        Ok(imported.commits)
    }

    fn move_refs(&self, moves: &[Move], before: &Tips) -> Result<Appended, RecordError> {
        let script: String = moves
            .iter()
            .map(|(name, new)| match before.get(*name) {
                Some(old) => format!("update {name} {new} {}\n", old.commit),
                None => format!("create {name} {new}\n"),
            })
            .collect();
        let update = || self.git(&["update-ref", "--stdin"], script.as_bytes(), self.lock.share()?);
        if let Err(error) = update() {
            let now = self.tips()?;
            if moves.iter().any(|(name, _)| now.get(*name) != before.get(*name)) {
                return Ok(Appended::Moved);
            }
            if !self.clear_ref_locks(moves) {
                return Err(error);
            }
            update()?;
        }
        let folders = moves.iter().flat_map(|(name, _)| Path::new(name).ancestors().skip(1));
        self.sync_folders(folders.chain([Path::new("reftable")]).map(Path::to_owned).collect())?;
        Ok(Appended::Done)
    }

    /// Whether there was one. Reftable has a single lock for all refs, which is not ours to clear.
    fn clear_ref_locks(&self, moves: &[Move]) -> bool {
        let common_dir = self.log.checkout.common_dir();
        let locks = moves.iter().map(|(name, _)| common_dir.join(format!("{name}.lock")));
        locks.filter(|lock| fs::remove_file(lock).is_ok()).count() > 0
    }

    /// Git syncs a file before it renames it into place, but not the folder that records the name.
    fn sync_folders(&self, folders: BTreeSet<PathBuf>) -> Result<(), RecordError> {
        use io::ErrorKind::{NotADirectory, NotFound};

        for folder in folders.iter().rev() {
            let path = self.log.checkout.common_dir().join(folder);
            match File::open(&path).and_then(|folder| folder.sync_all()) {
                // Which of them exist depends on how this repository stores refs and objects.
                Err(error) if matches!(error.kind(), NotFound | NotADirectory) => {}
                synced => synced.map_err(|source| RecordError::Write { path, source })?,
            }
        }
        Ok(())
    }

    fn git(&self, args: &[&str], input: &[u8], stdout: Stdio) -> Result<Vec<u8>, RecordError> {
        let mut command = self.log.checkout.command();
        command.args(SETTINGS.iter().flat_map(|setting| ["-c", setting])).stdout(stdout);
        Ok(tenet_git::finish(command, args, input)?.stdout)
    }
}
