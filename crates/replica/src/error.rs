use tenet_record::{LedgerError, RecordError, RecordId};
use tenet_state::{Halt, Refusal, WriteError};

#[derive(Debug, thiserror::Error)]
pub enum ReplicaError {
    #[error(transparent)]
    Record(#[from] RecordError),
    #[error(transparent)]
    Halted(#[from] Halt),
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error("this clone has no record")]
    NoRecord,
    #[error("neither this clone nor the remote has a record")]
    NoRecordAnywhere,
    #[error("the remote's ref holds something other than a record")]
    RemoteIsNoRecord,
    #[error("tenet.toml pins record {}, and the one found is {}", pinned.short(), found.short())]
    NotPinned { pinned: RecordId, found: RecordId },
    #[error("this clone has record {}, and the remote has record {}", ours.short(), theirs.short())]
    TwoRecords { ours: RecordId, theirs: RecordId, was_shared: bool },
    #[error("the remote has lost {0} of the events that it had")]
    Rewound(usize),
    #[error("the remote has put events that it had in another order")]
    Reordered,
}

impl From<WriteError> for ReplicaError {
    fn from(error: WriteError) -> Self {
        match error {
            WriteError::Refused(refusal) => refusal.into(),
            WriteError::Halted(halt) => halt.into(),
            WriteError::Unencodable(error) => error.into(),
        }
    }
}

impl From<LedgerError> for ReplicaError {
    fn from(error: LedgerError) -> Self {
        Self::Record(error.into())
    }
}
