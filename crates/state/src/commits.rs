//! Where a fold stands among the commits of a chain, and how it goes back to an earlier one.
//!
//! A sync puts a clone's own events after those that it fetched. Undoing only the commits that
//! held them keeps its cost in step with what changed.

use serde::{Deserialize, Serialize};
use tenet_record::{Commit, Digest, Revision};

use crate::tables::{Table, Tag};
use crate::{Changes, Fold, Halt, State};

/// Going further back than this many commits, or past one with a larger undo, takes a new fold.
const UNDO_COMMITS: usize = 1_000;
const MAX_UNDO_ROWS: usize = 50_000;

const HEAD: Table<(), (Revision, usize)> = Table::new(Tag::Head);
const MARKS: Table<Digest, Mark> = Table::new(Tag::Marks);
const UNDO: Table<usize, Changes> = Table::new(Tag::Undo);

/// The chain up to the end of one commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    pub events: usize,
    /// The running hash of those events.
    pub hash: Digest,
}

impl Default for Mark {
    fn default() -> Self {
        Self { events: 0, hash: Digest::of("") }
    }
}

impl Fold {
    /// Absent unless the commit is in the chain that was read.
    pub fn mark(&self, revision: &Revision) -> Option<Mark> {
        self.state.tables.get(MARKS, Digest::of(revision.to_string()))
    }

    pub fn head(&self) -> Option<Revision> {
        self.state.tables.get(HEAD, ()).map(|(revision, _)| revision)
    }

    /// Reads the commits that follow the head.
    pub fn read_commits(&mut self, commits: &[Commit]) -> Result<(), Halt> {
        for (number, commit) in commits.iter().enumerate() {
            if commits.len() - number <= UNDO_COMMITS {
                self.begin_commit();
            }
            commit.lines.iter().try_for_each(|line| self.read(line).map(drop))?;
            self.end_commit(&commit.revision);
        }
        Ok(())
    }

    pub fn begin_commit(&mut self) {
        self.state.tables.undo = Some(Changes::new());
    }

    /// Says that the lines since the last commit are those of `revision`.
    pub fn end_commit(&mut self, revision: &Revision) {
        self.state.keep_progress();
        let (mark, tables) = (self.state.progress.mark, &mut self.state.tables);
        let depth = tables.get(HEAD, ()).map_or(0, |(_, depth)| depth + 1);
        tables.put(HEAD, (), &(revision.clone(), depth));
        tables.put(MARKS, Digest::of(revision.to_string()), &mark);
        if let Some(undo) = tables.undo.take().filter(|undo| undo.len() <= MAX_UNDO_ROWS) {
            tables.put(UNDO, depth, &undo);
        }
        if let Some(old) = depth.checked_sub(UNDO_COMMITS) {
            tables.remove(UNDO, old);
        }
    }

    /// The fold as it was at an earlier commit, if it can still tell.
    pub fn rewound(mut self, to: &Revision) -> Option<Self> {
        let tables = &mut self.state.tables;
        while let Some((_, depth)) = tables.get(HEAD, ()).filter(|(head, _)| head != to) {
            let undo = tables.get(UNDO, depth)?;
            tables.remove(UNDO, depth);
            undo.into_iter().for_each(|(key, old)| tables.set(key, old));
        }
        let fold = Self { state: State::from_tables(self.state.tables) };
        fold.head().is_some().then_some(fold)
    }
}
