//! Where a fold stands among the commits of a chain, and how it goes back to an earlier one.
//!
//! A sync puts a clone's own events after those that it fetched. Undoing only the commits that
//! held them keeps its cost in step with what changed. So it is with a ledger's new rows, which go
//! before the lines of the chain that their writers had not seen.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use tenet_record::{Commit, Digest, Line, Revision, Run};

use crate::tables::{Table, Tag};
use crate::{Adopted, Changes, Fold, Halt, Home, State};

/// Going further back than this many commits, or past one with a larger undo, takes a new fold.
const UNDO_COMMITS: usize = 1_000;
const MAX_UNDO_ROWS: usize = 50_000;

const HEAD: Table<(), (Revision, usize)> = Table::new(Tag::Head);
const MARKS: Table<Digest, Mark> = Table::new(Tag::Marks);
const UNDO: Table<usize, Changes> = Table::new(Tag::Undo);

/// The history up to the end of one commit, with the rows that come right after it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    pub events: usize,
    pub chain: Run,
}

impl Fold {
    /// Absent unless the commit is in the chain that was read.
    pub fn mark(&self, revision: &Revision) -> Option<Mark> {
        self.state.tables.get(MARKS, Digest::of(revision.to_string()))
    }

    pub fn head(&self) -> Option<Revision> {
        self.state.tables.get(HEAD, ()).map(|(revision, _)| revision)
    }

    /// Reads the commits that follow the head, with no ledger.
    pub fn read_commits(&mut self, commits: &[Commit]) -> Result<(), Halt> {
        self.weave(commits, |_| Vec::new())
    }

    /// Reads the commits that follow the head, and each row of a ledger after the lines that it
    /// names. `rows_of` gives those that the fold lacks, once for each adoption.
    pub fn weave(
        &mut self,
        commits: &[Commit],
        mut rows_of: impl FnMut(&Adopted) -> Vec<Line>,
    ) -> Result<(), Halt> {
        let mut rows = VecDeque::from(self.state.ledger().map(&mut rows_of).unwrap_or_default());
        if let Some(head) = self.head().filter(|_| self.is_next(rows.front())) {
            self.begin_commit();
            self.take_rows(&mut rows, false)?;
            self.end_commit(&head);
        }
        for (number, commit) in commits.iter().enumerate() {
            if commits.len() - number <= UNDO_COMMITS {
                self.begin_commit();
            }
            for line in &commit.lines {
                let epoch = self.state.ledger().map(|ledger| ledger.epoch);
                self.read(line)?;
                match self.state.ledger() {
                    Some(ledger) if Some(ledger.epoch) == epoch => {}
                    ledger => rows = ledger.map(&mut rows_of).unwrap_or_default().into(),
                }
                // A row that names lines which the chain never had goes last.
                let is_last = self.state.ledger().is_some_and(|it| {
                    it.returned != it.copied && it.returned.count == it.rows.count + rows.len()
                });
                self.take_rows(&mut rows, is_last)?;
            }
            self.end_commit(&commit.revision);
        }
        Ok(())
    }

    /// Whether the ledger's next row goes before lines that were read already.
    pub fn has_passed(&self, row: &Line) -> bool {
        let open = self.state.ledger().map_or(0..0, |it| it.settled..self.state.chain().count);
        row.after().is_some_and(|lines| open.contains(&lines.count))
    }

    fn is_next(&self, row: Option<&Line>) -> bool {
        row.is_some_and(|row| row.after().is_none_or(|lines| lines == self.state.chain()))
    }

    fn take_rows(&mut self, rows: &mut VecDeque<Line>, all: bool) -> Result<(), Halt> {
        while let Some(row) = rows.pop_front_if(|row| all || self.is_next(Some(row))) {
            self.read_from(Home::Ledger, &row)?;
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
        while self.head()? != *to {
            self = self.undone()?;
        }
        Some(self)
    }

    /// The fold as it was before the last commit or rows that it read, if it can still tell.
    pub fn undone(mut self) -> Option<Self> {
        let tables = &mut self.state.tables;
        let (_, depth) = tables.get(HEAD, ())?;
        let undo = tables.get(UNDO, depth)?;
        tables.remove(UNDO, depth);
        undo.into_iter().for_each(|(key, old)| tables.set(key, old));
        Some(Self { state: State::from_tables(self.state.tables) })
    }
}
