use tenet_record::{FALLBACK_BRANCH, PushFailure, RecordError};
use tenet_replica::ReplicaError;
use tenet_state::Halt;

use crate::{Code, Error};

impl From<RecordError> for Error {
    fn from(error: RecordError) -> Self {
        let (code, hint) = match error {
            RecordError::Git(error) => return error.into(),
            RecordError::Ledger(error) => return error.into(),
            RecordError::Encode(_) | RecordError::Random(_) => return Self::internal(error),
            RecordError::Write { .. } => (
                Code::Io,
                "The record is in `.git`, which must be writable and have room. \
                 In a sandbox that protects `.git`, use the MCP tools.",
            ),
            RecordError::Damaged(_) => (
                Code::DamagedRecord,
                "For a lost object, run `git fetch --refetch origin refs/tenet/record`. For a broken \
                 ref, delete its file in `.git` and run `tenet sync`; `git fsck --lost-found` then \
                 has any events that were only local.",
            ),
            RecordError::BadRef(_) => (
                Code::BadSetting,
                "Set it to a branch's name, or run `git config --unset tenet.ref`.",
            ),
            RecordError::Busy(_) => {
                (Code::Busy, "Let the other `tenet` process finish, or end it. Then try again.")
            }
            RecordError::Moved => (Code::Busy, "Nothing was written. Try again."),
            RecordError::NoRemote(_) => (
                Code::NoRemote,
                "Add one with `git remote add origin URL`, or name one in `git config tenet.remote`.",
            ),
            RecordError::Unreachable { .. } => (Code::Network, "Try again when `git fetch` works."),
            RecordError::NotACommit { ref remote, ref name } => {
                let hint = format!("Delete it with `git push {remote} :{name}`, and sync again.");
                return Self::new(Code::DamagedRecord, error, hint);
            }
            RecordError::Push { failure, .. } => return push_refused(&error, failure),
            RecordError::Key { .. } => (
                Code::CannotSign,
                "Nothing was written. For a public key, `ssh-add -l` must list it. \
                 `git config --get-all tenet.key` shows this clone's keys.",
            ),
            RecordError::TooLarge { .. } => (Code::TooLarge, "Split it into smaller requests."),
        };
        Self::new(code, error, hint)
    }
}

impl From<Halt> for Error {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::Upgrade { event, .. } => {
                let hint = format!(
                    "Upgrade Tenet. If no release wrote that event, a holder of the board can run \
                     `tenet dismiss {} --why TEXT`, and `tenet sync` brings that to each clone.",
                    event.short()
                );
                Self::new(Code::Upgrade, halt, hint)
            }
            Halt::NotARecord => Self::new(
                Code::DamagedRecord,
                format!("the record's ref holds something else: {halt}"),
                "Delete refs/tenet/record with `git update-ref -d`, and run `tenet sync`.",
            ),
        }
    }
}

fn push_refused(error: &RecordError, failure: PushFailure) -> Error {
    let without_rights = "Without push rights, use `tenet sync --pull`, and give a member the \
        file that `tenet export proposals` writes.";
    let (code, hint) = match failure {
        PushFailure::Contended => (
            Code::Busy,
            "Run `tenet sync` again. If it persists, a lock file was left on the remote.".into(),
        ),
        PushFailure::CustomRefs => (
            Code::PushRefused,
            format!(
                "If the remote takes only branches, run `git config tenet.ref {FALLBACK_BRANCH}` \
                 and sync again. Other clones find that branch by themselves.\n{without_rights}"
            ),
        ),
        PushFailure::Branches => (
            Code::PushRefused,
            format!("The branches of receipts must take forced pushes.\n{without_rights}"),
        ),
        PushFailure::NotAtomic => (
            Code::PushRefused,
            "Events and their receipts go together. Set `tenet.remote` to a remote that takes \
             `git push --atomic`."
                .into(),
        ),
        PushFailure::Other => {
            (Code::Network, format!("Try again when `git push` works.\n{without_rights}"))
        }
    };
    Error::new(code, error, hint)
}

impl From<ReplicaError> for Error {
    fn from(error: ReplicaError) -> Self {
        const JOIN: &str = "`tenet sync --join` takes the remote's record, and proposes this \
            clone's entries in it.";
        const RESTORE: &str = "`tenet sync --restore` puts back what this clone had shared.";
        let (code, hint) = match error {
            ReplicaError::Record(error) => return error.into(),
            ReplicaError::Halted(halt) => return halt.into(),
            ReplicaError::Refused(refusal) => return refusal.into(),
            ReplicaError::NoRecord => (
                Code::NoRecord,
                "If the team has one, `tenet sync` gets it. A person starts one with `tenet init`. A private note needs none.".into(),
            ),
            ReplicaError::NoRecordAnywhere => (
                Code::NoRecord,
                "Start one with `tenet init`. If the team keeps it on a branch, set `tenet.ref`."
                    .into(),
            ),
            ReplicaError::RemoteIsNoRecord => {
                (Code::BadSetting, "Set `tenet.ref` to a ref that only Tenet writes.".into())
            }
            ReplicaError::NotPinned { .. } => (
                Code::OtherRecord,
                format!(
                    "Check the remote and `[record] id`. If this clone has a record of its own and \
                     the remote has the pinned one, {JOIN}"
                ),
            ),
            ReplicaError::TwoRecords { was_shared: false, .. } => {
                (Code::OtherRecord, format!("Both ran `tenet init`. {JOIN}"))
            }
            ReplicaError::TwoRecords { .. } => {
                (Code::OtherRecord, format!("The remote's record was replaced. {RESTORE}\n{JOIN}"))
            }
            ReplicaError::Rewound(_) => (
                Code::RewoundRemote,
                format!(
                    "Nothing here was changed. {RESTORE} That also fills a new remote or a new \
                     `tenet.ref`."
                ),
            ),
            ReplicaError::Reordered => (
                Code::RewoundRemote,
                format!(
                    "Nothing here was changed. If a teammate has restored the remote, run \
                     `tenet sync --follow`. Otherwise {RESTORE}"
                ),
            ),
        };
        Self::new(code, error, hint)
    }
}
