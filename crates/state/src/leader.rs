//! Which server acts for each owner. Its lease is kept outside the record, and its token in it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tenet_record::{Digest, PersonId};

use crate::tables::{Table, Tag};
use crate::{Author, Owner, Refusal, State};

const LEADERS: Table<Digest, Leader> = Table::new(Tag::Leaders);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Leader {
    /// The fencing token. It rises with every election and every deposal.
    pub token: u64,
    /// Absent once it is deposed.
    pub person: Option<PersonId>,
    /// How long its lease lasts without a renewal.
    pub seconds: u32,
    pub time: Timestamp,
}

impl Leader {
    pub const SECONDS: std::ops::RangeInclusive<u32> = 4..=3_600;

    /// The entity of its events.
    pub fn id(owner: &Owner) -> Digest {
        Digest::of(format!("tenet leader\n{}", owner.0.as_ref().map_or("", |it| it.as_str())))
    }
}

impl State {
    /// Absent until a first election.
    pub fn leader(&self, owner: &Owner) -> Option<Leader> {
        self.tables.get(LEADERS, Leader::id(owner))
    }

    pub(crate) fn put_leader(&mut self, owner: &Owner, leader: &Leader) {
        self.tables.put(LEADERS, Leader::id(owner), leader);
    }

    /// What runs is for a leader to say, under its token, or for a person on the board.
    pub fn check_operator(&self, author: &Author, token: Option<u64>) -> Result<(), Refusal> {
        let Some(token) = token else {
            return match author.agent {
                Some(_) => Err(Refusal::AgentVerdict),
                None => self.org().check_board(author.person),
            };
        };
        let leader = self.leader(&self.org().owner_of(author.person));
        match leader.is_some_and(|it| it.token == token && it.person == Some(author.person)) {
            true => Ok(()),
            false => Err(Refusal::Deposed(token)),
        }
    }
}
