use schemars::JsonSchema;
use serde::Serialize;

use crate::{Page, Render, Style};

/// What went wrong, and what to try next.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, thiserror::Error, JsonSchema)]
#[error("{message}")]
pub struct Error {
    pub code: Code,
    pub message: String,
    pub hint: String,
}

/// Scripts match on these, so none is ever renamed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    NoRecord,
    NoEmbeddings,
    ReadOnly,
    PersonRequired,
    NotASigner,
    Sideways,
    NeedsReopen,
    NotRatified,
    AlreadyDecided,
    RequestUsed,
    Refused,
    NotBoard,
    Unsigned,
    Secret,
    Held,
    Redacted,
    OtherRecord,
    RewoundRemote,
    PushRefused,
    BadEvent,
    QueueFull,
    Superseded,
    NameTaken,
    NoWork,
    StaleLease,
    GateFailed,
    WorkerFailed,
    EmptyChange,
    OutOfScope,
    OwnChange,
    OldCandidate,
    BaseMoved,
    Conflict,
    NotLanded,
    GroundMoved,
    NotTheAssignee,
    Unaccepted,
    OverBudget,
    BeyondGrant,
    ModelFailed,
    TapeMiss,
    /// The request showed no credential that holds.
    BadToken,
    NotLinked,
    NotPermitted,
    RateLimited,
    /// No disclosure lets the caller read a sealed receipt.
    Undisclosed,
    /// A connection does not carry that class.
    NotCarried,
    /// Work was broken off, and may be half done.
    Interrupted,
    /// Another deploy is under way in that environment.
    Deploying,
    RolledBack,
    /// A check ran, and found something.
    Found,

    Usage,
    NoRepository,
    BadText,
    TooLarge,
    BadScope,
    UnknownScope,
    UnknownSymbol,
    AmbiguousSymbol,
    UnknownId,
    AmbiguousId,
    BadPattern,
    UnknownCommit,
    BadFile,
    BadKey,
    /// No such route or repository.
    NotFound,
    StalePage,
    TooSlow,

    NoIdentity,
    BadSetting,
    BadModel,
    ModelRefused,
    Network,
    NoRemote,
    /// This clone has no login for the database, or the database is not set up.
    NoDatabase,
    /// The ledger and this clone's git do not fit.
    LedgerApart,
    CannotSign,
    Upgrade,
    DamagedRecord,
    MissingReceipt,
    NotFetched,
    CannotRun,
    ForgeDown,
    ForgeRefused,
    /// What an environment runs is unknown, and a person must see to it.
    RollbackFailed,
    Busy,
    Git,
    Io,
    Internal,
}

/// Whose fault an error is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The request was understood, and the rules say no.
    Refused,
    Input,
    Environment,
}

impl Error {
    pub fn new(code: Code, message: impl ToString, hint: impl Into<String>) -> Self {
        Self { code, message: message.to_string(), hint: hint.into() }
    }

    pub fn fault(&self) -> Fault {
        use Code::*;
        match self.code {
            NoRecord | ReadOnly | PersonRequired | NotASigner | Sideways | NeedsReopen
            | NotRatified | AlreadyDecided | RequestUsed | Refused | NoEmbeddings | NotBoard
            | Unsigned | Secret | Held | Redacted | OtherRecord | RewoundRemote | PushRefused
            | BadEvent | QueueFull | Superseded | NameTaken | NoWork | StaleLease | GateFailed
            | WorkerFailed | EmptyChange | OutOfScope | OwnChange | OldCandidate | BaseMoved
            | Conflict | NotLanded | GroundMoved | NotTheAssignee | Unaccepted | OverBudget
            | BeyondGrant | ModelFailed | TapeMiss | Interrupted | BadToken | NotLinked
            | NotPermitted | RateLimited | Undisclosed | NotCarried | Deploying | RolledBack
            | Found => Fault::Refused,
            Usage | NoRepository | BadText | TooLarge | BadScope | UnknownScope | UnknownSymbol
            | AmbiguousSymbol | UnknownId | AmbiguousId | BadPattern | UnknownCommit | BadFile
            | BadKey | NotFound | StalePage | TooSlow => Fault::Input,
            NoIdentity | BadSetting | Upgrade | DamagedRecord | MissingReceipt | Busy | Git
            | Io | Internal | BadModel | ModelRefused | Network | NoRemote | CannotSign
            | NotFetched | CannotRun | NoDatabase | LedgerApart | ForgeDown | ForgeRefused
            | RollbackFailed => Fault::Environment,
        }
    }

    /// A failure that only a bug of ours can cause.
    pub fn internal(message: impl ToString) -> Self {
        Self::new(Code::Internal, message, "This is a bug in Tenet. Please report it.")
    }
}

impl Error {
    /// `hint` says what one table of `tenet.toml` takes.
    pub(crate) fn of_settings(error: tenet_graph::SettingsError, hint: &str) -> Self {
        let no_toml = "Mend tenet.toml at that line, or take back the last file that worked: \
            `git checkout COMMIT -- tenet.toml`.";
        let hint = if error.is_toml { hint } else { no_toml };
        Self::new(Code::BadSetting, error, hint)
    }

    /// With a sentence before its hint.
    pub(crate) fn prefaced(self, first: &str) -> Self {
        Self { hint: format!("{first} {}", self.hint), ..self }
    }

    /// For a trouble that a command only reports, and does not fail of.
    pub(crate) fn render_waiting(&self, page: &mut Page) {
        self.render_after("needs a person: ", page);
    }

    fn render_after(&self, label: &str, page: &mut Page) {
        page.hanging(Style::Error, label, &self.message);
        page.hanging(Style::Plain, "hint: ", &self.hint);
    }
}

impl Render for Error {
    fn render(&self, page: &mut Page) {
        self.render_after("error: ", page);
    }
}
