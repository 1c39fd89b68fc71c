use tenet_record::LedgerError;
use tenet_team::{BusError, SealError};

use crate::services::{BUS, LEDGER, SEAL_KEY};
use crate::{Code, Error};

impl From<LedgerError> for Error {
    fn from(error: LedgerError) -> Self {
        let (code, hint) = match error {
            LedgerError::Unset => {
                let how = LEDGER.how_to_set();
                (Code::NoDatabase, format!("Its operator makes a URL with `tenet ledger login add`. {how}\nIf the team has abandoned it, run `tenet sync`."))
            }
            LedgerError::Setting(_) => (Code::BadSetting, LEDGER.how_to_set()),
            LedgerError::Login(_) => {
                (Code::NoDatabase, "It may be revoked. Ask the database's operator for another.".into())
            }
            LedgerError::Unreachable(_) => (
                Code::Network,
                "Try again when it is back. Briefs and knowledge work without it.".into(),
            ),
            LedgerError::Unanswered(_) => (
                Code::Network,
                "When it is back, repeat the command with the same `--request`, or see `tenet log`.".into(),
            ),
            LedgerError::Unmigrated => {
                (Code::NoDatabase, "Check the URL, or run `tenet ledger migrate` as its admin.".into())
            }
            LedgerError::Newer { .. } => (Code::Upgrade, "Upgrade Tenet.".into()),
            LedgerError::OtherRecord { .. } => {
                (Code::OtherRecord, "Nothing was changed. Use another database.".into())
            }
            LedgerError::Denied(_) => {
                (Code::NotPermitted, "`tenet ledger status` shows this login's role.".into())
            }
            LedgerError::Refused(_) => (
                Code::Refused,
                "`tenet ledger status` shows the login, and whether the projection is behind.".into(),
            ),
            LedgerError::Fenced(_) => {
                (Code::StaleLease, "Stop work on it. `tenet work next` gives a new attempt.".into())
            }
            LedgerError::Moved => (Code::Busy, "Nothing was written. Try again.".into()),
            LedgerError::Closed => (
                Code::Busy,
                "Try again when `tenet ledger abandon` has finished. If it was cut off, run it again.".into(),
            ),
            LedgerError::Behind => (
                Code::LedgerApart,
                "Run `tenet sync`. If that brings nothing, see \"Recovery\" in docs/ledger.md.".into(),
            ),
            LedgerError::Lost => (
                Code::LedgerApart,
                "Check the URL. If the database was restored, `tenet verify` reads it anew.".into(),
            ),
            LedgerError::Failed(_) => (Code::Io, "See the database's log.".into()),
        };
        Self::new(code, error, hint)
    }
}

impl From<BusError> for Error {
    fn from(error: BusError) -> Self {
        let (code, hint) = match error {
            BusError::Setting(_) => (Code::BadSetting, BUS.how_to_set()),
            BusError::Unusable(_) => (
                Code::Network,
                "Check that NATS runs with JetStream, and has read this account and its role."
                    .into(),
            ),
            BusError::Accounts(_) => {
                (Code::BadFile, "Give these accounts a file of their own.".into())
            }
        };
        Self::new(code, error, hint)
    }
}

impl From<SealError> for Error {
    fn from(error: SealError) -> Self {
        match error {
            SealError::Random => Self::internal(error),
            _ => Self::new(
                Code::BadSetting,
                error,
                format!("Use the team's key. {}", SEAL_KEY.how_to_set()),
            ),
        }
    }
}
