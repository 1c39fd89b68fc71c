use tenet_record::{BadSignature, Digest, Email, EventId, KeyId, RequestId};

use crate::{
    AttemptStatus, DataClass, DeployId, EntryId, EntryStatus, HandoffId, InvalidScope, Known,
    Label, Position, ReviewId, ReviewStatus, Scope, SpendId, TaskId, TaskState, Window,
};

/// Why an event does not count. A writer is told this, and a reader shows it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("it is malformed: {0}")]
    Malformed(String),
    #[error("it belongs to another record")]
    OtherRecord,
    #[error("the record has begun already")]
    AlreadyCreated,
    #[error("its actor has not joined the record")]
    UnknownPerson,
    #[error("its entity is not the id that its body gives")]
    WrongEntity,
    #[error("request `{0}` was used before, for another act")]
    RequestUsed(RequestId),
    #[error(transparent)]
    Scope(#[from] InvalidScope),
    #[error("`{from}` is neither above nor below `{scope}`, and a proposal does not go sideways")]
    Sideways { from: Box<Scope>, scope: Box<Scope>, parent: Box<Scope> },
    #[error("it does not pin the symbol that it is bound to")]
    Unpinned,
    #[error("its review does not ask for the signers that the rules require")]
    WrongTerms,
    #[error("entry {} has this text at this scope, and is {status}", entry.short())]
    EntryExists { entry: EntryId, status: EntryStatus },
    #[error("there is no entry {}", .0.short())]
    UnknownEntry(EntryId),
    #[error("entry {} is {status}, and not ratified", entry.short())]
    NotRatified { entry: EntryId, status: EntryStatus, review: ReviewId },
    #[error("entry {} has been superseded by {}, and one version has one successor", entry.short(), successor.short())]
    Superseded { entry: EntryId, successor: EntryId },
    #[error("entry {} has the name `{name}`", entry.short())]
    NameTaken { name: Label, entry: EntryId },
    #[error("nothing would change: {0}")]
    NoRevision(&'static str),
    #[error("an entry keeps at least one scope")]
    LastScope,
    #[error("the scopes of entry {} have changed since this was proposed", .0.short())]
    ScopesMoved(EntryId),
    #[error("an entry has at most {most} {what}")]
    TooMany { what: &'static str, most: usize },
    #[error("no event lists the members {}", .0.short())]
    UnknownMembers(Digest),
    #[error("`{0}` has no parent for a concern to go to")]
    NoParent(Scope),
    #[error("review {} of this is still pending", .0.short())]
    UnderReview(ReviewId),
    #[error("there is no review {}", .0.short())]
    UnknownReview(ReviewId),
    #[error("review {} is {status} already", review.short())]
    Settled { review: ReviewId, status: ReviewStatus },
    #[error("the verdict names another digest than review {} does", .0.short())]
    WrongDigest(ReviewId),
    #[error("only a person can decide, and this is an agent")]
    AgentVerdict,
    #[error("only {} can decide review {}", listed(holders), review.short())]
    NotASigner { review: ReviewId, holders: Vec<Email> },
    #[error("the verdict says that its giver was {0}, and nothing proves that")]
    Unproven(Known),
    #[error("the same event is earlier in the record")]
    Repeated,
    #[error("it needs a newer Tenet, and the board has dismissed it")]
    Dismissed,
    #[error("there is no event {}", .0.short())]
    UnknownEvent(EventId),

    #[error("its signature does not hold: {0}")]
    BadSignature(#[from] BadSignature),
    #[error("this record requires signatures, and no enrolled key of its actor signed it")]
    Unsigned,
    #[error("it needs the signature of a person's own key, with a touch if that is a hardware key")]
    NeedsPersonKey,
    #[error("key {0} did not sign the event that enrols it")]
    KeyUnproven(KeyId),
    #[error("no enrolled recovery key of its actor signed it")]
    NeedsRecoveryKey,
    #[error("key {0} has been enrolled before")]
    KeyUsed(KeyId),
    #[error("key {0} is not enrolled")]
    UnknownKey(KeyId),
    #[error("the board would be left with no key to sign with")]
    NoBoardKey,
    #[error("the board or its keys have changed since this was proposed")]
    BoardMoved,
    #[error("there is no position `{0}`")]
    UnknownPosition(Position),
    #[error("the last holder of the board cannot leave it")]
    LastHolder,
    #[error("{0} belongs to a person who has a seat, a key or another email")]
    EmailTaken(Email),
    #[error("{0} is a person's first email, which their id comes from")]
    FirstEmail(Email),
    #[error("nothing would change: {0}")]
    NoChange(String),
    #[error("{0}")]
    Misplaced(String),
    #[error("there is a position `{0}` already")]
    PositionExists(Position),
    #[error("there is no contract `{0}`")]
    UnknownContract(Label),
    #[error("the board has not trusted {0} as a source of packs")]
    UntrustedSource(String),
    #[error("the organization has changed since this was planned")]
    GroundMoved,
    #[error("only one who is seated alone can be allowed their own changes")]
    NotAlone,

    #[error("there is no task {}", .0.short())]
    UnknownTask(TaskId),
    #[error("task {} is {}", task.short(), in_words(*state))]
    TaskIs { task: TaskId, state: TaskState },
    #[error("task {} would come after itself", .0.short())]
    Cycle(TaskId),
    #[error("an agent can cancel only what its person's agents created, and not task {}", .0.short())]
    NotOwnTask(TaskId),
    #[error("task {} is only for {why}", task.short())]
    Unfit { task: TaskId, why: String },
    #[error("{0} is not a lease that you hold on this task")]
    NotTheLease(u64),
    #[error("the lease is stale: its attempt is {0}")]
    Fenced(AttemptStatus),
    #[error("no file differs from the base, so there is no change")]
    EmptyChange,
    #[error("{0} is outside the task's scopes")]
    OutOfScope(String),
    #[error("its review does not ask for the signers that its route has now")]
    RouteMoved,
    #[error("review {} is not of a change", .0.short())]
    NotAChange(ReviewId),
    #[error("review {} is of a candidate that its task has left behind", review.short())]
    OldCandidate { review: ReviewId, newest: Option<ReviewId> },
    #[error("it has yet to pass {} on the forge", .0.join(", "))]
    Unchecked(Vec<String>),
    #[error("this needs the signature of a server's enrolled key")]
    NeedsServerKey,
    #[error("the change of task {} is being landed in some clone", .0.short())]
    Reserved(TaskId),
    #[error("an author never approves their own change")]
    OwnChange,
    #[error("review {} lacks the approval of {}", review.short(), joined(unsigned, " and "))]
    Unapproved { review: ReviewId, unsigned: Vec<Position> },

    #[error("{0}")]
    Forbidden(String),
    #[error("{0} has retired")]
    Retired(String),
    #[error("task {} is not a person's job", .0.short())]
    NotAJob(TaskId),
    #[error("job {} is with {assignee}, and nobody else can close it", task.short())]
    NotTheAssignee { task: TaskId, assignee: Email },
    #[error("job {} stays open: {why}", task.short())]
    Unaccepted { task: TaskId, why: String },
    #[error("there is no schedule `{0}`")]
    UnknownSchedule(String),
    #[error("nobody holds `{0}`, so it convenes nothing")]
    Unheld(Position),
    #[error("the budget for models is spent for this {0}")]
    BudgetSpent(Window),
    #[error("what is left of the budget for models is held by open allowances ({0})")]
    BudgetHeld(usize),
    #[error("there is no allowance {}", .0.short())]
    UnknownAllowance(Digest),
    #[error("`{position}` {why}")]
    BeyondFunds { position: Position, why: String },
    #[error("there is no payment {}", .0.short())]
    UnknownSpend(SpendId),

    #[error("its kind lives in the other store")]
    WrongHome,
    #[error("no application `{0}` is attached")]
    UnknownApplication(Label),
    #[error("`{scope}` is outside the scopes of application `{application}`")]
    ForeignConcern { application: Label, scope: Box<Scope> },
    #[error("no disclosure lets you read receipt {}", .0.short())]
    Undisclosed(Digest),
    #[error("another holder of the board must approve a connection than the one who asked for it")]
    OwnConnection,
    #[error("there is no connection `{0}`")]
    UnknownConnection(Label),
    #[error("connection `{connection}` does not carry {data} data")]
    NotCarried { connection: Label, data: DataClass },
    #[error("there is no hand-off {}", .0.short())]
    UnknownHandoff(HandoffId),

    #[error("token {0} is not the leader's")]
    Deposed(u64),
    #[error("there is no deploy {}", .0.short())]
    UnknownDeploy(DeployId),
    #[error("deploy {} is under way there", .0.short())]
    Deploying(DeployId),
    #[error("another process has taken deploy {} over", .0.short())]
    TakenOver(DeployId),
    #[error("environment `{0}` is not as this supposes")]
    EnvironmentMoved(Label),
    #[error("only {} can do this", listed(holders))]
    NotBoard { holders: Vec<Email> },
    #[error("no event names receipt {}", .0.short())]
    UnknownReceipt(Digest),
    #[error("receipt {} has been redacted, and its body cannot be filed again", .0.short())]
    Redacted(Digest),
    #[error("receipt {} is under a hold", .0.short())]
    Held(Digest),
    #[error("receipt {} is not under that hold", .0.short())]
    NotHeld(Digest),
}

impl Refusal {
    pub(crate) fn limit(what: &'static str, count: usize, most: usize) -> Result<(), Self> {
        if count <= most { Ok(()) } else { Err(Self::TooMany { what, most }) }
    }

    /// Whether the same event might count if it had other signatures.
    pub fn is_about_signatures(&self) -> bool {
        use Refusal::*;
        matches!(
            self,
            BadSignature(_)
                | Unsigned
                | Unproven(_)
                | NeedsPersonKey
                | KeyUnproven(_)
                | NeedsRecoveryKey
        )
    }

    /// Whether no lost race explains it, so that an honest writer would not have written it.
    pub(crate) fn is_flaw(&self) -> bool {
        use Refusal::*;
        self.is_about_signatures()
            || matches!(
                self,
                Malformed(_)
                    | OtherRecord
                    | AlreadyCreated
                    | UnknownPerson
                    | WrongEntity
                    | Scope(_)
                    | Sideways { .. }
                    | Unpinned
                    | NoParent(_)
                    | WrongTerms
                    | WrongDigest(_)
                    | AgentVerdict
                    | Repeated
            )
    }
}

fn listed(emails: &[Email]) -> String {
    if emails.is_empty() {
        "a signer who is yet to be seated".into()
    } else {
        joined(emails, " or ")
    }
}

fn joined(all: &[impl ToString], between: &str) -> String {
    all.iter().map(ToString::to_string).collect::<Vec<_>>().join(between)
}

fn in_words(state: TaskState) -> String {
    if state == TaskState::Review { "in review".to_owned() } else { state.to_string() }
}
