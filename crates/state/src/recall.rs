//! Landed changes that were rolled back, and the commits that undo them.

use serde::{Deserialize, Serialize};
use tenet_record::Digest;

use crate::tables::{Table, Tag};
use crate::{Change, CommitId, End, Land, Refusal, ReviewId, State, Task, TaskId};

const RECALLS: Table<Digest, Recall> = Table::new(Tag::Recalls);
/// By the commit that its branch has.
const LANDED: Table<Digest, ReviewId> = Table::new(Tag::Landed);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Recall {
    pub task: TaskId,
    pub commit: CommitId,
    pub branch: String,
    pub land: Land,
    /// A revision with the change is not deployed unless it has this too.
    pub revert: Option<CommitId>,
}

impl State {
    pub fn recall(&self, task: TaskId) -> Option<Recall> {
        self.tables.get(RECALLS, task.0)
    }

    pub fn recalls(&self) -> Vec<Recall> {
        self.tables.values(RECALLS, ())
    }

    /// Those that wait for their revert.
    pub fn unreverted(&self) -> Vec<Recall> {
        self.recalls().into_iter().filter(|it| it.revert.is_none()).collect()
    }

    /// The change that landed as this commit, whatever became of it.
    pub fn landed_as(&self, commit: &CommitId) -> Option<Change> {
        self.change(self.tables.get(LANDED, Digest::of(commit.as_str()))?).ok()
    }

    pub(crate) fn note_landed(&mut self, review: ReviewId) {
        if let Ok(change) = self.change(review) {
            self.tables.put(LANDED, Digest::of(change.commit().as_str()), &review);
        }
    }

    pub(crate) fn put_recall(&mut self, recall: &Recall) {
        self.tables.put(RECALLS, recall.task.0, recall);
    }

    /// Fails the task of a landed change, and counts it against the grants that approved it.
    pub(crate) fn fault(&mut self, id: TaskId, why: Digest) -> Result<ReviewId, Refusal> {
        let task = self.task(id)?;
        let Some(End::Landed(review)) = task.end else {
            return Err(Refusal::TaskIs { task: id, state: self.state_of(&task) });
        };
        self.review(review).inspect(|review| self.blame_grants(review));
        self.put_task(Task { end: Some(End::Faulted(review, why)), ..task });
        Ok(review)
    }

    /// As [`Self::fault`], unless that was done before, and asks for a revert.
    pub(crate) fn take_back(&mut self, id: TaskId, why: Digest) -> Result<(), Refusal> {
        if self.recall(id).is_some() {
            return Err(Refusal::NoChange(format!("task {} is rolled back", id.short())));
        }
        let task = self.task(id)?;
        let review = match task.end {
            Some(End::Faulted(review, _)) => review,
            _ => self.fault(id, why)?,
        };
        let change = self.change(review)?;
        let (commit, land) = (change.commit().clone(), change.candidate.land);
        let branch = task.admission.work.branch;
        self.put_recall(&Recall { task: id, commit, branch, land, revert: None });
        Ok(())
    }
}
