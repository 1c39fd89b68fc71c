use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::Arc;

use crate::GitError;
use crate::watch::Watch;

/// What git exports to a hook or an alias to name its repository. We name ours by folder.
pub const REPOSITORY_VARIABLES: [&str; 5] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX"];

/// One work tree of a repository.
#[derive(Clone, Debug)]
pub struct Checkout {
    root: PathBuf,
    git_dir: PathBuf,
    common_dir: PathBuf,
    prefix: String,
    pub(crate) watch: Option<Arc<Watch>>,
}

impl Checkout {
    /// The work tree that holds `folder`.
    pub fn discover(folder: &Path) -> Result<Self, GitError> {
        let folder = folder
            .canonicalize()
            .ok()
            .filter(|folder| folder.is_dir())
            .ok_or_else(|| GitError::NoFolder(folder.to_owned()))?;
        let args = [
            "rev-parse",
            "--path-format=absolute",
            "--show-toplevel",
            "--git-dir",
            "--git-common-dir",
            "--show-prefix",
        ];
        let output = match run(git_in(&folder), &args, b"") {
            // Other failures, such as a repository of another owner, keep git's own advice.
            Err(GitError::Failed { stderr, .. })
                if stderr.contains("not a git repository") || stderr.contains("in a work tree") =>
            {
                return Err(GitError::NoWorkTree(folder));
            }
            other => other?,
        };
        let output = String::from_utf8_lossy(&output);
        let [root, git_dir, common_dir, prefix] = output.lines().collect::<Vec<_>>()[..] else {
            return Err(GitError::Failed {
                command: args[0].to_owned(),
                stderr: "its answer was not understood; Tenet needs git 2.36 or later".to_owned(),
            });
        };
        Ok(Self {
            root: root.into(),
            git_dir: git_dir.into(),
            common_dir: common_dir.into(),
            prefix: prefix.trim_end_matches('/').to_owned(),
            watch: None,
        })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The git directory of this work tree alone.
    pub fn git_dir(&self) -> &Path {
        &self.git_dir
    }

    /// The git directory that all work trees of the repository share.
    pub fn common_dir(&self) -> &Path {
        &self.common_dir
    }

    /// The folder that discovery began in, from the root. Empty at the root.
    pub fn prefix(&self) -> &str {
        &self.prefix
    }

    /// A git process at the root, still without its subcommand.
    pub fn command(&self) -> Command {
        git_in(&self.root)
    }

    /// What git prints, if it succeeds.
    pub fn run(&self, args: &[&str]) -> Result<Vec<u8>, GitError> {
        self.run_with_input(args, b"")
    }

    pub fn run_with_input(&self, args: &[&str], input: &[u8]) -> Result<Vec<u8>, GitError> {
        run(self.command(), args, input)
    }
}

fn git_in(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command
        .arg("-C")
        .arg(folder)
        .args(["-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null"])
        .envs([("LC_ALL", "C"), ("GIT_OPTIONAL_LOCKS", "0"), ("GIT_NO_LAZY_FETCH", "1")])
        .env("GIT_NO_REPLACE_OBJECTS", "1");
    for variable in REPOSITORY_VARIABLES {
        command.env_remove(variable);
    }
    command
}

fn run(mut command: Command, args: &[&str], input: &[u8]) -> Result<Vec<u8>, GitError> {
    command.stdout(Stdio::piped());
    Ok(finish(command, args, input)?.stdout)
}

/// Runs a command from [`Checkout::command`] to its end, for a caller that sets options before the
/// subcommand, chooses its standard output, or needs the warnings of a git that succeeded.
pub fn finish(mut command: Command, args: &[&str], input: &[u8]) -> Result<Output, GitError> {
    let stdin = if input.is_empty() { Stdio::null() } else { Stdio::piped() };
    command.args(args).stdin(stdin).stderr(Stdio::piped());
    let mut child = command.spawn().map_err(GitError::Spawn)?;
    let output = std::thread::scope(|scope| {
        if let Some(mut stdin) = child.stdin.take() {
            // A git that stops reading has failed, and its exit status says why.
            scope.spawn(move || stdin.write_all(input).ok());
        }
        child.wait_with_output()
    })
    .map_err(GitError::Spawn)?;
    if output.status.success() {
        return Ok(output);
    }
    Err(GitError::Failed {
        command: args.first().copied().unwrap_or_default().to_owned(),
        stderr: String::from_utf8_lossy(&output.stderr).trim().to_owned(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::TestRepo;

    #[test]
    fn a_subfolder_finds_its_root() {
        let repo = TestRepo::with("//- src/mail/send.py\npass\n");
        let checkout = Checkout::discover(&repo.root().join("src/mail")).unwrap();
        assert_eq!((checkout.root(), checkout.prefix()), (repo.root(), "src/mail"));
    }

    #[test]
    fn work_trees_share_the_common_directory() {
        let repo = TestRepo::with("//- a.txt\na\n");
        repo.git(&["worktree", "add", "-q", "other"]);
        let other = Checkout::discover(&repo.root().join("other")).unwrap();
        assert_eq!(other.common_dir(), repo.checkout().common_dir());
        assert_ne!(other.git_dir(), repo.checkout().git_dir());
    }

    #[test]
    fn a_folder_outside_any_repository_is_named() {
        let folder = tempfile::tempdir().unwrap();
        assert!(matches!(Checkout::discover(folder.path()), Err(GitError::NoWorkTree(_))));
        let absent = folder.path().join("absent");
        assert!(matches!(Checkout::discover(&absent), Err(GitError::NoFolder(_))));
    }
}
