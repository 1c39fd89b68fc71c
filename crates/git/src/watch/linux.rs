//! Changes, by inotify.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use rustix::io::Errno;

use super::Ground::{self, Files, Head, Record};
use crate::{Checkout, GitError};

/// ext2 to ext4, XFS, Btrfs, tmpfs, overlayfs, ZFS, F2FS and bcachefs. One that is shared over a
/// network, or with a virtual machine's host, does not report what others do.
const LOCAL_FILE_SYSTEMS: [u32; 8] = [
    0xef53,
    0x5846_5342,
    0x9123_683e,
    0x0102_1994,
    0x794c_7630,
    0x2fc1_2fc1,
    0xf2f5_2010,
    0xca45_1a4e,
];

pub(super) struct Notices {
    queue: OwnedFd,
    folders: HashMap<i32, Folder>,
    counts: [u64; 4],
    /// For the work tree, and for git's own folders.
    coverage: [Coverage; 2],
}

#[derive(Clone, Copy, PartialEq)]
enum Coverage {
    /// There may be a folder that is not watched yet.
    Doubtful,
    Whole,
    /// The system allows no more watches.
    Lost,
}

#[derive(Clone, Copy)]
enum Folder {
    Work,
    /// A git directory itself, where it depends on the name.
    Git,
    Of(&'static [Ground]),
}

impl Notices {
    pub(super) fn start(checkout: &Checkout) -> Option<Self> {
        let is_local = |path| {
            rustix::fs::statfs(path)
                .is_ok_and(|it| LOCAL_FILE_SYSTEMS.contains(&(it.f_type as u32)))
        };
        [checkout.root(), checkout.common_dir()].into_iter().all(is_local).then_some(())?;
        let queue = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok()?;
        Some(Self {
            queue,
            folders: HashMap::new(),
            counts: [0; 4],
            coverage: [Coverage::Doubtful; 2],
        })
    }

    /// A count that grows with each change. Absent if one could go unseen.
    pub(super) fn changes(&mut self, checkout: &Checkout, ground: Ground) -> Option<u64> {
        self.read()?;
        let whole_if = |is_whole: bool| if is_whole { Coverage::Whole } else { Coverage::Lost };
        if self.coverage[1] == Coverage::Doubtful {
            self.coverage[1] = whole_if(self.watch_git(checkout).is_some());
        }
        if ground == Files && self.coverage[0] == Coverage::Doubtful {
            let ignored = ignored(checkout).ok()?;
            self.coverage[0] =
                whole_if(self.watch_all(checkout.root(), Folder::Work, &ignored).is_some());
        }
        let is_whole =
            self.coverage[usize::from(ground != Files)..].iter().all(|it| *it == Coverage::Whole);
        is_whole.then_some(self.counts[ground as usize])
    }

    fn read(&mut self) -> Option<()> {
        let mut buffer = [MaybeUninit::uninit(); 4096];
        let mut reader = inotify::Reader::new(&self.queue, &mut buffer);
        loop {
            let event = match reader.next() {
                Err(Errno::AGAIN) => return Some(()),
                event => event.ok()?,
            };
            let name = event.file_name().map_or(&b""[..], |name| name.to_bytes());
            let is_of_a_folder = event.events().contains(ReadFlags::ISDIR) || name.is_empty();
            // The queue's overflow is an event of no folder.
            let (grounds, doubts): (&[Ground], _) = match (self.folders.get(&event.wd()), name) {
                (Some(Folder::Work), _) => {
                    (&[Files], [is_of_a_folder || name == b".gitignore", false])
                }
                (Some(Folder::Git), b"index") => (&[Files], [true, false]),
                (Some(Folder::Git), b"HEAD" | b"packed-refs" | b"shallow") => {
                    (&[Head, Record], [false; 2])
                }
                (None, _)
                | (
                    Some(Folder::Git),
                    b"" | b"config" | b"config.worktree" | b"info" | b"refs" | b"reftable",
                ) => (&[Files, Head, Record], [true; 2]),
                (Some(Folder::Git), _) => (&[], [false; 2]),
                (Some(Folder::Of(grounds)), _) => {
                    (grounds, [grounds.contains(&Files), is_of_a_folder])
                }
            };
            grounds.iter().for_each(|ground| self.counts[*ground as usize] += 1);
            for (coverage, _) in self
                .coverage
                .iter_mut()
                .zip(doubts)
                .filter(|(it, doubt)| *doubt && **it == Coverage::Whole)
            {
                *coverage = Coverage::Doubtful;
            }
            if event.events().contains(ReadFlags::IGNORED) {
                self.folders.remove(&event.wd());
            }
        }
    }

    fn watch_git(&mut self, checkout: &Checkout) -> Option<()> {
        for folder in [checkout.git_dir(), checkout.common_dir()] {
            self.watch(folder, Folder::Git)?;
            self.watch(&folder.join("refs"), Folder::Of(&[Head, Record]))?;
            let inner: [(_, &[Ground]); 4] = [
                ("refs/heads", &[Head]),
                ("refs/tenet", &[Record]),
                ("reftable", &[Head, Record]),
                ("info", &[Files]),
            ];
            for (name, grounds) in inner {
                self.watch_all(&folder.join(name), Folder::Of(grounds), &HashSet::new())?;
            }
        }
        Some(())
    }

    /// Each is watched before it is listed, so a folder that is made meanwhile is seen one way or the other.
    fn watch_all(&mut self, top: &Path, kind: Folder, ignored: &HashSet<PathBuf>) -> Option<()> {
        let mut left = vec![top.to_owned()];
        while let Some(folder) = left.pop() {
            self.watch(&folder, kind)?;
            let inner = std::fs::read_dir(folder).into_iter().flatten().flatten();
            let inner = inner.filter(|it| {
                it.file_type().is_ok_and(|it| it.is_dir()) && it.file_name() != ".git"
            });
            left.extend(inner.map(|it| it.path()).filter(|path| !ignored.contains(path)));
        }
        Some(())
    }

    fn watch(&mut self, folder: &Path, kind: Folder) -> Option<()> {
        let changes = WatchFlags::MODIFY
            | WatchFlags::ATTRIB
            | WatchFlags::CREATE
            | WatchFlags::DELETE
            | WatchFlags::MOVE;
        match inotify::add_watch(&self.queue, folder, changes | WatchFlags::ONLYDIR) {
            Ok(id) => _ = self.folders.insert(id, kind),
            // Its parent reports when that changes.
            Err(Errno::NOENT | Errno::NOTDIR | Errno::ACCESS) => {}
            Err(_) => return None,
        }
        Some(())
    }
}

/// The folders in which no file can count, whatever its name.
fn ignored(checkout: &Checkout) -> Result<HashSet<PathBuf>, GitError> {
    let listed = checkout.run(&[
        "ls-files",
        "-z",
        "--others",
        "--ignored",
        "--exclude-standard",
        "--directory",
    ])?;
    let folders =
        Vec::from_iter(listed.split(|it| *it == 0).filter_map(|it| it.strip_suffix(b"/")));
    // That list also has a folder which merely holds only ignored files today.
    let matched =
        match checkout.run_with_input(&["check-ignore", "-z", "--stdin"], &folders.join(&0)) {
            Err(GitError::Failed { .. }) => Vec::new(),
            matched => matched?,
        };
    let matched = matched.split(|it| *it == 0).filter(|it| !it.is_empty());
    Ok(matched.map(|path| checkout.root().join(OsStr::from_bytes(path))).collect())
}
