//! Real repositories in temporary folders, for the tests of every crate.
#![allow(clippy::unwrap_used)]

use std::fs;
use std::path::{Path, PathBuf};

use crate::Checkout;

pub struct TestRepo {
    root: PathBuf,
    scratch: tempfile::TempDir,
}

impl TestRepo {
    /// A repository of alice@example.com with no commit yet.
    pub fn empty() -> Self {
        Self::made_by(&["init", "-q", "-b", "main"], "alice")
    }

    /// As [`TestRepo::empty`], with an option of `git init`.
    pub fn empty_with(option: &str) -> Self {
        Self::made_by(&["init", "-q", "-b", "main", option], "alice")
    }

    /// A clone of `name`@example.com, with only the objects that a network would bring.
    pub fn clone_of(url: &str, name: &str) -> Self {
        Self::made_by(&["clone", "-q", "--no-local", url, "."], name)
    }

    fn made_by(command: &[&str], name: &str) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path().canonicalize().unwrap().join("repo");
        fs::create_dir(&root).unwrap();
        let repo = Self { root, scratch };
        repo.git(command);
        repo.git(&["config", "user.name", &(name[..1].to_uppercase() + &name[1..])]);
        repo.git(&["config", "user.email", &format!("{name}@example.com")]);
        repo
    }

    /// A repository with one commit. In `fixture`, a line `//- PATH` opens each file.
    pub fn with(fixture: &str) -> Self {
        Self::empty().holding(fixture)
    }

    pub fn holding(self, fixture: &str) -> Self {
        for file in fixture.split("//- ").skip(1) {
            let (path, content) = file.split_once('\n').unwrap();
            self.write(path, content);
        }
        self.commit("start");
        self
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// A folder beside the repository that goes away with it.
    pub fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    pub fn checkout(&self) -> Checkout {
        Checkout::discover(&self.root).unwrap()
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn commit(&self, message: &str) {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", message]);
    }

    /// Runs git without the machine's settings, and gives what it printed.
    pub fn git(&self, args: &[&str]) -> String {
        let output = std::process::Command::new("git")
            .current_dir(&self.root)
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("HOME", self.scratch.path())
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .args(args)
            .output()
            .unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "git {args:?}: {stderr}");
        String::from_utf8_lossy(&output.stdout).trim_end().to_owned()
    }
}
