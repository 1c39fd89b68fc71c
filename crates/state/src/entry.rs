use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenet_record::{Digest, id_type};

use crate::{Direction, Label, Proposal, ReviewId, Scope};

id_type! {
    /// One piece of knowledge.
    EntryId
}

impl EntryId {
    /// The same text at the same scope is the same entry, in any clone.
    pub fn of(text: Digest, scope: &Scope) -> Self {
        Self(Digest::of(format!("tenet entry\n{text}\n{}\n{scope}", scope.kind())))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub id: EntryId,
    pub status: EntryStatus,
    /// Its latest proposal.
    pub proposal: Proposal,
    pub direction: Direction,
    /// The review that this proposal opened.
    pub proposed_in: ReviewId,
    /// Every review of it, oldest first.
    pub reviews: Vec<ReviewId>,
    /// Where it applies, after its revisions. Never empty, and the first is its own scope.
    pub scopes: Vec<Scope>,
    /// After its revisions.
    pub pins: Vec<Pin>,
    /// The last day that it holds, after its revisions.
    pub expires: Option<Date>,
    /// Its own, or that of the version before it.
    pub name: Option<Label>,
    /// Those from it and those to it.
    pub links: Vec<Link>,
    /// Why it is declined or retired.
    pub ending: Option<Ending>,
    /// Its place among the entries, by first proposal.
    pub order: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum EntryKind {
    #[default]
    Practice,
    Fact,
    Decision,
    Concern,
    Mandate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum EntryStatus {
    Proposed,
    Ratified,
    Declined,
    Retired,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    /// By a verdict on the entry itself.
    Decided,
    Superseded(EntryId),
    /// Its family was rejected, or its library has a version without it. Nobody judged it alone.
    WithFamily,
    Redacted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link {
    pub from: EntryId,
    pub relation: Relation,
    pub to: EntryId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Relation {
    Supports,
    Contradicts,
    Refines,
}

/// What a machine can test of the code in an entry's scopes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Check {
    /// Nothing matches the structural pattern in this receipt.
    Forbid { pattern: Digest },
    /// Nothing imports or uses the target directly.
    ForbidImport { target: Scope },
    /// No way leads to the target, however long.
    ForbidReach { target: Scope },
}

impl Check {
    pub fn pattern(&self) -> Option<Digest> {
        if let Self::Forbid { pattern } = self { Some(*pattern) } else { None }
    }

    pub fn target(&self) -> Option<&Scope> {
        match self {
            Self::Forbid { .. } => None,
            Self::ForbidImport { target } | Self::ForbidReach { target } => Some(target),
        }
    }
}

/// A symbol as it was when an entry was proposed.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Pin {
    pub path: String,
    pub name: String,
    /// The receipt of its source.
    pub source: Digest,
    /// What was checked out. Only a hint, since the source may have been uncommitted.
    pub commit: Option<CommitId>,
}

impl Pin {
    pub fn scope(&self) -> Scope {
        Scope::Symbol { path: self.path.clone(), name: self.name.clone() }
    }
}

/// The full id of a git commit, in either of git's hashes.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct CommitId(String);

impl CommitId {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn short(&self) -> &str {
        &self.0[..10]
    }
}

impl std::fmt::Display for CommitId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl TryFrom<String> for CommitId {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let hex = text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
        let valid = hex && matches!(text.len(), 40 | 64);
        if valid { Ok(Self(text)) } else { Err("a commit is 40 or 64 lower-case hex digits") }
    }
}

/// Shows a plain enum as the word that the record has for it.
macro_rules! display_as_word {
    ($($name:ty),*) => {$(
        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                serde::Serialize::serialize(self, f)
            }
        }
    )*};
}
pub(crate) use display_as_word;

impl Entry {
    pub fn scope(&self) -> &Scope {
        self.scopes.first().unwrap_or(&self.proposal.scope)
    }

    /// Whether it binds, or still may.
    pub fn is_live(&self) -> bool {
        matches!(self.status, EntryStatus::Proposed | EntryStatus::Ratified)
    }

    pub fn is_expired(&self, today: Date) -> bool {
        self.expires.is_some_and(|last| last < today)
    }

    pub fn successor(&self) -> Option<EntryId> {
        if let Some(Ending::Superseded(successor)) = self.ending { Some(successor) } else { None }
    }

    /// A proposal of it as its revisions have left it.
    pub fn as_proposal(&self) -> Proposal {
        let is_moved = *self.scope() != self.proposal.scope;
        Proposal {
            scope: self.scope().clone(),
            from: if is_moved { self.scope() } else { &self.proposal.from }.clone(),
            also: self.scopes.iter().skip(1).cloned().collect(),
            pins: self.pins.clone(),
            expires: self.expires,
            name: self.name.clone(),
            supersedes: None,
            reopen: false,
            ..self.proposal.clone()
        }
    }
}

display_as_word!(EntryKind, EntryStatus, Direction, Relation);
