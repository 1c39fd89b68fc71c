//! The pull request of a task.

use serde::{Deserialize, Serialize};
use tenet_record::Digest;

use crate::tables::{Table, Tag};
use crate::{Change, CommitId, ReviewId, State, TaskId};

const PULLS: Table<Digest, Pull> = Table::new(Tag::Pulls);
const OPEN: Table<Digest, TaskId> = Table::new(Tag::OpenPulls);
const DEPARTURES: Table<Digest, ReviewId> = Table::new(Tag::Departures);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pull {
    pub task: TaskId,
    /// That of the newest candidate that it has shown.
    pub review: ReviewId,
    pub number: u32,
    pub url: String,
    /// The commit that its merge made.
    pub merged: Option<CommitId>,
    /// Whether Tenet still has anything to read there, or to say.
    pub is_open: bool,
}

impl State {
    pub fn pull(&self, task: TaskId) -> Option<Pull> {
        self.tables.get(PULLS, task.0)
    }

    pub fn open_pulls(&self) -> Vec<Pull> {
        self.tables.values(OPEN, ()).into_iter().filter_map(|task| self.pull(task)).collect()
    }

    /// Each merge that was not what had been approved, as the change that it got its review for.
    pub fn departures(&self) -> Vec<Change> {
        let reviews = self.tables.values(DEPARTURES, ()).into_iter();
        reviews.filter_map(|review| self.change(review).ok()).collect()
    }

    pub(crate) fn put_departure(&mut self, review: ReviewId) {
        self.tables.put(DEPARTURES, review.0, &review);
    }

    pub(crate) fn put_pull(&mut self, pull: &Pull) {
        match pull.is_open {
            true => self.tables.put(OPEN, pull.task.0, &pull.task),
            false => self.tables.remove(OPEN, pull.task.0),
        }
        self.tables.put(PULLS, pull.task.0, pull);
    }
}
