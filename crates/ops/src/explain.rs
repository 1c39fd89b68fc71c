//! The code and the hint for each failure of the crates below.

use tenet_git::GitError;
use tenet_graph::IndexError;
use tenet_record::RecordError;
use tenet_state::{EntryStatus, Halt, InvalidScope, Refusal, Scope, WriteError};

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
            IndexError::Settings(_) => {
                let keys = "`include` and `exclude` (lists of patterns), `max_file_kib` and `max_document_kib`";
                Self::new(
                    Code::BadSetting,
                    error,
                    format!("Mend tenet.toml. Its [index] table takes {keys}."),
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

impl From<RecordError> for Error {
    fn from(error: RecordError) -> Self {
        let (code, hint) = match error {
            RecordError::Git(error) => return error.into(),
            RecordError::Encode(_) | RecordError::Random(_) => return Self::internal(error),
            RecordError::Write { .. } => (
                Code::Io,
                "The record is in `.git`, which must be writable and have room. \
                 In a sandbox that protects `.git`, use the MCP tools.",
            ),
            RecordError::Damaged(_) => (
                Code::DamagedRecord,
                "`git fsck` names what is lost. Fetch the record's refs from a copy that has them.",
            ),
            RecordError::BadRef(_) => (
                Code::BadSetting,
                "Set it to a branch's name, or run `git config --unset tenet.ref`.",
            ),
            RecordError::Busy(_) => {
                (Code::Busy, "Let the other `tenet` process finish, or end it. Then try again.")
            }
            RecordError::TooLarge { .. } => (Code::TooLarge, "Split it into smaller requests."),
        };
        Self::new(code, error, hint)
    }
}

impl From<Halt> for Error {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::Upgrade { .. } => {
                Self::new(Code::Upgrade, halt, "Upgrade Tenet to read this record.")
            }
            Halt::NotARecord => Self::new(
                Code::DamagedRecord,
                format!("the record's ref holds something else: {halt}"),
                "If `git config tenet.ref` is set, it must name a branch that only Tenet writes.",
            ),
        }
    }
}

impl From<InvalidScope> for Error {
    fn from(error: InvalidScope) -> Self {
        let hint = "A scope is `.`, a folder, a file, `FILE::Symbol`, a glob or `language:NAME`.";
        Self::new(Code::BadScope, error, hint)
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        let (code, hint) = match &refusal {
            Refusal::Scope(error) => return error.clone().into(),
            Refusal::RequestUsed(_) => {
                (Code::RequestUsed, "Give each new act a request id of its own.".into())
            }
            Refusal::Sideways { parent, .. } => {
                // In a subfolder `.` would be read as that folder.
                let parent = if **parent == Scope::Root { "/".into() } else { parent.to_string() };
                (
                    Code::Sideways,
                    format!("Raise it with the parent that they share: `--at {parent}`."),
                )
            }
            Refusal::EntryExists { entry, .. } => (
                Code::NeedsReopen,
                format!("`tenet log {}` shows why. To ask again, add `--reopen`.", entry.short()),
            ),
            Refusal::NotRatified { status: EntryStatus::Proposed, review, .. } => (
                Code::NotRatified,
                format!("A person can decline it with `tenet review reject {}`.", review.short()),
            ),
            Refusal::NotRatified { .. } => {
                (Code::NotRatified, "It is in no brief as it is.".into())
            }
            Refusal::Settled { review, .. } => (
                Code::AlreadyDecided,
                format!(
                    "Nothing was written. `tenet review show {}` has the verdict.",
                    review.short()
                ),
            ),
            Refusal::AgentVerdict => (
                Code::PersonRequired,
                "Ask a person to run `tenet review` in a terminal of their own.".into(),
            ),
            Refusal::NotASigner { .. } => (
                Code::NotASigner,
                "Ask them to run `tenet review`. `tenet status` shows who git says you are.".into(),
            ),
            _ => (Code::Refused, "`tenet log` shows what the record holds.".into()),
        };
        Self::new(code, refusal, hint)
    }
}

impl From<WriteError> for Error {
    fn from(error: WriteError) -> Self {
        match error {
            WriteError::Refused(refusal) => refusal.into(),
            WriteError::Halted(halt) => halt.into(),
            WriteError::Unencodable(error) => error.into(),
        }
    }
}
