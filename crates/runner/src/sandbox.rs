use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use crate::{Job, RunError};

/// Confines a job with bubblewrap. It can write to its own folder and a private `/tmp`, and read
/// the rest. The network stays open, since an agent needs its model.
///
/// Links are followed, and of two paths the one inside the other wins. A path that is named twice
/// is hidden rather than shown.
#[derive(Clone, Debug, Default)]
pub struct Sandbox {
    pub writable: Vec<PathBuf>,
    /// Kept in sight even under `/tmp`, and not writable.
    pub readable: Vec<PathBuf>,
    /// Files, sockets and folders that seem empty. What is written there is lost.
    pub hidden: Vec<PathBuf>,
}

enum Mount {
    Writable,
    Readable,
    Hidden,
    /// A new file system, by the option that makes it.
    Fresh(&'static str),
    /// Stands in for a link that is covered, so that a path works as it was given.
    Link(PathBuf),
}

impl Sandbox {
    /// Whether it works on this machine, so that its failure is not taken for a job's.
    pub fn check(&self, folder: &Path) -> Result<(), RunError> {
        let ran = Job { sandbox: Some(self), ..Job::shell("true", folder) }.run(&mut || true)?;
        let source = io::Error::other(ran.output.text().trim().to_owned());
        if ran.ending.is_success() {
            Ok(())
        } else {
            Err(RunError { program: "bwrap".into(), source })
        }
    }

    pub(crate) fn command(&self, program: &OsStr, folder: &Path) -> Command {
        let mut command = Command::new("bwrap");
        command.args(["--unshare-pid", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]);
        for (path, mount) in &self.mounts(folder) {
            match mount {
                Mount::Writable => command.arg("--bind").arg(path),
                Mount::Readable => command.arg("--ro-bind-try").arg(path),
                Mount::Fresh(option) => command.arg(option),
                Mount::Hidden if path.is_dir() => command.arg("--tmpfs"),
                // Under any other kind of bind, a device cannot be opened.
                Mount::Hidden => command.args(["--dev-bind", "/dev/null"]),
                Mount::Link(target) => command.arg("--symlink").arg(target),
            };
            command.arg(path);
        }
        command.env_remove("SSH_AUTH_SOCK").env_remove("DBUS_SESSION_BUS_ADDRESS");
        command.env("TMPDIR", "/tmp").arg("--chdir").arg(real(folder)).arg("--").arg(program);
        command
    }

    /// A folder sorts before what is in it, and a later mount covers an earlier one.
    fn mounts(&self, folder: &Path) -> BTreeMap<PathBuf, Mount> {
        let mut mounts = BTreeMap::from([
            ("/".into(), Mount::Readable),
            ("/dev".into(), Mount::Fresh("--dev")),
            ("/proc".into(), Mount::Fresh("--proc")),
            (real(Path::new("/tmp")), Mount::Fresh("--tmpfs")),
        ]);
        mounts.extend(self.writable.iter().map(|path| (real(path), Mount::Writable)));
        mounts.extend(self.readable.iter().map(|path| (real(path), Mount::Readable)));
        mounts.insert(real(folder), Mount::Writable);
        let hidden: Vec<_> = self.hidden.iter().flat_map(fs::canonicalize).collect();
        // Git is run on the folder afterwards, and would obey whatever this was made to say.
        // A link is not followed, since it could bring anything into sight.
        let git = real(folder).join(".git");
        if !git.is_symlink() && !hidden.contains(&real(folder)) {
            mounts.insert(git, Mount::Readable);
        }
        mounts.extend(hidden.iter().map(|path| (path.clone(), Mount::Hidden)));
        for path in &hidden {
            // Its mount point would show in the hidden folder around it.
            if let Some(Mount::Hidden) = around(&mounts, path) {
                mounts.remove(path);
            }
        }
        let shown = self.writable.iter().chain(&self.readable).map(PathBuf::as_path);
        for link in shown.chain([folder]).flat_map(Path::ancestors).filter(|it| it.is_symlink()) {
            if let (Some(parent), Some(name)) = (link.parent(), link.file_name())
                && let place = real(parent).join(name)
                && let Some(Mount::Hidden | Mount::Fresh("--tmpfs")) = around(&mounts, &place)
            {
                mounts.entry(place).or_insert(Mount::Link(real(link)));
            }
        }
        mounts
    }
}

fn around<'a>(mounts: &'a BTreeMap<PathBuf, Mount>, path: &Path) -> Option<&'a Mount> {
    path.ancestors().skip(1).find_map(|folder| mounts.get(folder))
}

/// A path that is missing is left for bubblewrap to pass over or complain of.
fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}
