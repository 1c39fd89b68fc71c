//! The organization's positions, and the contracts between them.

mod grant;
mod reform;

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenet_record::{Digest, Email};

pub use self::grant::{Grant, GrantUse, Limits};
pub use self::reform::{Placing, Reform};
use crate::entry::display_as_word;
use crate::{Budget, CommitId, EntryId, Funds, Label, Position, Refusal, Scope};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Chart {
    /// A running hash of the motions that made it and its seats. A batch names the one it saw.
    pub ground: Option<Digest>,
    /// Receipts.
    pub purpose: Option<Digest>,
    pub charter: Option<Digest>,
    /// Every position but the board.
    pub posts: BTreeMap<Position, Post>,
    /// Those that were closed, each with the one that it was merged into.
    pub closed: BTreeMap<Position, Option<Position>>,
    pub contracts: BTreeMap<Label, Contract>,
    pub withdrawn: BTreeSet<Label>,
    /// Whether the only seated person may approve changes that they wrote.
    pub allows_own_changes: bool,
    /// The git URLs that packs may come from.
    pub pack_sources: BTreeSet<String>,
    pub packs: BTreeMap<Label, Pack>,
    /// Absent while model calls are not limited.
    pub budget: Option<Budget>,
    /// How many grants have been given, so that no two have one epoch.
    pub(crate) grants: u32,
}

/// What a position is, whoever holds it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Post {
    pub placing: Placing,
    pub scopes: Vec<Scope>,
    pub grant: Option<Grant>,
    pub funds: Option<Funds>,
}

/// Highest first. A position is never under one of a lower rank.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Rank {
    Board,
    Lead,
    Supervisor,
    /// The only rank that must sign changes in its scopes.
    Reviewer,
    /// Takes tasks, and decides nothing.
    Worker,
}

display_as_word!(Rank);

/// Files that one position offers and others rely on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Contract {
    pub provider: Position,
    pub scopes: Vec<Scope>,
    pub consumers: BTreeSet<Position>,
}

/// A pack as it was applied, with what it brought.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Pack {
    pub version: String,
    /// Absent for one that is built in.
    pub url: Option<String>,
    /// The branch or tag that it follows.
    pub rev: Option<String>,
    pub commit: Option<CommitId>,
    pub parameters: BTreeMap<String, String>,
    pub positions: Vec<Position>,
    pub seats: Vec<(Position, Email)>,
    pub contracts: Vec<Label>,
    pub entries: Vec<EntryId>,
    pub allows_own_changes: bool,
}

impl Chart {
    pub fn post(&self, position: &Position) -> Result<&Post, Refusal> {
        self.posts.get(position).ok_or_else(|| missing(position))
    }

    pub(crate) fn post_mut(&mut self, position: &Position) -> Result<&mut Post, Refusal> {
        self.posts.get_mut(position).ok_or_else(|| missing(position))
    }

    pub fn rank(&self, position: &Position) -> Option<Rank> {
        let post = self.posts.get(position).map(|post| post.placing.rank);
        post.or(position.is_board().then_some(Rank::Board))
    }

    /// The position that answers for this one today, through any merges.
    pub fn successor(&self, position: &Position) -> Option<Position> {
        let mut line = std::iter::successors(Some(position), |it| self.closed.get(*it)?.as_ref());
        line.find(|it| self.rank(it).is_some()).cloned()
    }

    /// A position and those above it, short of the board.
    pub(crate) fn line<'a>(
        &'a self,
        position: &Position,
    ) -> impl Iterator<Item = (&'a Position, &'a Post)> + use<'a> {
        let first = self.posts.get_key_value(position);
        std::iter::successors(first, |(_, post)| self.posts.get_key_value(&post.placing.parent))
    }
}

fn missing(position: &Position) -> Refusal {
    match position.is_board() {
        true => Refusal::Misplaced("the board has every scope and power, and stays".to_owned()),
        false => Refusal::UnknownPosition(position.clone()),
    }
}
