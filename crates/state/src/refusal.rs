use tenet_record::{Email, RequestId};

use crate::{EntryId, EntryStatus, InvalidScope, Known, ReviewId, ReviewStatus, Scope};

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
    #[error("entry {} is {status}, and only a ratified entry can be retired", entry.short())]
    NotRatified { entry: EntryId, status: EntryStatus, review: ReviewId },
    #[error("review {} of this entry is still pending", .0.short())]
    UnderReview(ReviewId),
    #[error("there is no review {}", .0.short())]
    UnknownReview(ReviewId),
    #[error("review {} is {status} already", review.short())]
    Settled { review: ReviewId, status: ReviewStatus },
    #[error("the verdict names another digest than review {} does", .0.short())]
    WrongDigest(ReviewId),
    #[error("only a person can give a verdict, and this is an agent")]
    AgentVerdict,
    #[error("only {} can decide review {}", listed(holders), review.short())]
    NotASigner { review: ReviewId, holders: Vec<Email> },
    #[error("the verdict says that its giver was {0}, and nothing proves that")]
    Unproven(Known),
}

fn listed(emails: &[Email]) -> String {
    emails.iter().map(Email::to_string).collect::<Vec<_>>().join(" or ")
}
