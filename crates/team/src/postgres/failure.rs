//! What each failure of PostgreSQL means to a caller. The codes that start with `TN` are our own.

use deadpool_postgres::PoolError;
use tenet_record::LedgerError;

pub(super) fn explain(error: tokio_postgres::Error) -> LedgerError {
    let Some(said) = error.as_db_error() else {
        let causes =
            std::iter::successors(Some(&error as &dyn std::error::Error), |it| it.source());
        let is_io = causes.clone().any(|it| it.is::<std::io::Error>());
        let words = Vec::from_iter(causes.map(ToString::to_string)).join(": ");
        return if is_io || error.is_closed() {
            LedgerError::Unreachable(words)
        } else {
            LedgerError::Failed(words)
        };
    };
    let (code, why) = (said.code().code(), said.message().to_owned());
    match (code, code.get(..2).unwrap_or_default()) {
        ("TN001", _) => LedgerError::Moved,
        ("TN002", _) => LedgerError::Closed,
        ("TN003", _) | (_, "22" | "23") => LedgerError::Refused(why),
        ("TN004", _) => LedgerError::Fenced(why),
        ("42501", _) => LedgerError::Denied(why),
        ("3F000" | "42P01", _) => LedgerError::Unmigrated,
        ("3D000", _) => LedgerError::Setting(why),
        ("55P03", _) => LedgerError::Failed("another writer does not end its turn".to_owned()),
        (_, "28") => LedgerError::Login(why),
        // A shutdown, a turn that was idle for too long, or no room for another connection.
        ("25P03" | "53300", _) | (_, "08" | "57") => LedgerError::Unreachable(why),
        _ => LedgerError::Failed(why),
    }
}

pub(super) fn of_pool(error: PoolError) -> LedgerError {
    match error {
        PoolError::Backend(error) => match explain(error) {
            LedgerError::Failed(why) => LedgerError::Unreachable(why),
            other => other,
        },
        _ => LedgerError::Unreachable("no connection was made in time".to_owned()),
    }
}
