//! The code and the hint for each failure of the crates below.

mod record;
mod refusal;
mod services;

use tenet_git::GitError;
use tenet_graph::IndexError;
use tenet_graph::history::SnapshotError;
use tenet_hosts::{Flaw, SetupError};

use crate::{Code, Error};

impl From<GitError> for Error {
    fn from(error: GitError) -> Self {
        let (code, hint) = match error {
            GitError::Spawn(_) => (Code::Git, "Install git 2.36 or later, and put it on PATH."),
            GitError::NoFolder(_) => (Code::NoRepository, "Check the folder that `-C` names."),
            GitError::NoWorkTree(_) => (
                Code::NoRepository,
                "Start `tenet` in a repository, name one with `-C DIR`, or run `git init` here.",
            ),
            GitError::Failed { .. } => (Code::Git, "Mend what git reports, then try again."),
        };
        Self::new(code, error, hint)
    }
}

impl From<IndexError> for Error {
    fn from(error: IndexError) -> Self {
        match error {
            IndexError::Discovery(error) => error.into(),
            IndexError::Settings(error) => {
                let keys = "`include` and `exclude` (lists of patterns), `max_file_kib` and `max_document_kib`";
                Self::of_settings(
                    error,
                    &format!("Mend tenet.toml. Its [index] table takes {keys}."),
                )
            }
            IndexError::Unsettled => {
                Self::new(Code::Busy, error, "Try again when the work tree has stopped changing.")
            }
        }
    }
}

impl From<tenet_graph::DiffError> for Error {
    fn from(error: tenet_graph::DiffError) -> Self {
        use tenet_graph::DiffError::*;
        let (code, hint) = match error {
            Git(error) => return error.into(),
            NoCommit(_) => (
                Code::UnknownCommit,
                "A range is `A`, `A..B`, `A...B` or `A^!`. A shallow clone may lack the commit.",
            ),
            NoBase(_) => (Code::UnknownCommit, "Use `A..B`, or deepen a shallow clone."),
            TooLarge(_) => (Code::TooLarge, "Give a shorter range, or ignore generated files."),
        };
        Self::new(code, error, hint)
    }
}

impl From<SnapshotError> for Error {
    fn from(error: SnapshotError) -> Self {
        Self::new(Code::Io, error, "It needs room for one copy of the files in $TMPDIR.")
    }
}

impl From<tenet_runner::RunError> for Error {
    fn from(error: tenet_runner::RunError) -> Self {
        let hint = match error.program.as_str() {
            "bwrap" => "Confinement needs Linux, bubblewrap, and leave to make namespaces.",
            _ => "Give a program that is on PATH, or its path.",
        };
        match error.source.kind() {
            std::io::ErrorKind::NotFound => Self::new(
                Code::CannotRun,
                format!("cannot run `{}`: there is no such program", error.program),
                hint,
            ),
            _ => Self::new(Code::CannotRun, error, hint),
        }
    }
}

impl From<SetupError> for Error {
    fn from(error: SetupError) -> Self {
        let (code, hint) = match error.flaw {
            Flaw::Io(_) | Flaw::ReadOnly => (Code::Io, "Check the permissions and the free space."),
            Flaw::Outside => (Code::BadFile, "Nothing was changed. Edit that file by hand."),
            Flaw::Taken => (Code::BadFile, "Nothing was changed. Add `tenet hook` to that script."),
            _ => (Code::BadFile, "Nothing was changed. Mend that file, and try again."),
        };
        Self::new(code, error, hint)
    }
}
