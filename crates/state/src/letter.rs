use std::fmt;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenet_record::Digest;

use crate::entry::display_as_word;
use crate::tables::{Table, Tag};
use crate::{Author, Scope, State, TaskId};

const LETTERS: Table<Digest, Letter> = Table::new(Tag::Letters);

tenet_record::id_type!(LetterId);

/// What someone has left for whoever works on something next.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Letter {
    pub id: LetterId,
    pub to: Addressee,
    pub text: Digest,
    pub about: Option<LetterId>,
    pub author: Author,
    pub time: Timestamp,
    /// Rises from one letter to the next.
    pub order: usize,
    pub replies: Vec<Replied>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Addressee {
    /// Some code, or a position.
    Scope(Scope),
    Task(TaskId),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Replied {
    pub stance: Stance,
    pub text: Option<Digest>,
    pub became: Option<Became>,
    pub author: Author,
    pub time: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Stance {
    PicksUp,
    Closes,
    Reopens,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Became {
    Task(TaskId),
    Concern,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum LetterStatus {
    Open,
    PickedUp,
    Closed,
}

impl Letter {
    pub const MAX_REPLIES: usize = 200;

    /// A plain reply to one that is closed leaves it closed.
    pub fn status(&self) -> LetterStatus {
        self.replies.iter().fold(LetterStatus::Open, |status, reply| match (reply.stance, status) {
            (Stance::Reopens, _) => LetterStatus::Open,
            (Stance::Closes, _) | (_, LetterStatus::Closed) => LetterStatus::Closed,
            (Stance::PicksUp, _) => LetterStatus::PickedUp,
        })
    }
}

impl State {
    pub fn letter(&self, id: LetterId) -> Option<Letter> {
        self.tables.get(LETTERS, id.0)
    }

    /// Oldest first.
    pub fn letters(&self) -> Vec<Letter> {
        let mut letters = self.tables.values(LETTERS, ());
        letters.sort_by_key(|letter| letter.order);
        letters
    }

    pub fn letter_ids(&self, digits: &str) -> Vec<Digest> {
        self.tables.digests(LETTERS, digits)
    }

    pub(crate) fn put_letter(&mut self, letter: &Letter) {
        self.tables.put(LETTERS, letter.id.0, letter);
    }
}

impl fmt::Display for Addressee {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scope(scope) => scope.fmt(f),
            Self::Task(task) => write!(f, "task {}", task.short()),
        }
    }
}

display_as_word!(LetterStatus);
