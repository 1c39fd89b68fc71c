//! Which symbols differ between two states of the repository.
//!
//! Git only says which paths may differ. Both texts are then parsed and compared symbol by symbol,
//! so neither line ends nor code that merely moved inside its file count as a change.

mod compare;
mod lines;
mod listing;
mod range;

use std::collections::BTreeSet;

use rayon::prelude::*;
use tenet_git::{Checkout, GitError};

use self::compare::Version;
pub use self::lines::ChangedLines;
use self::listing::{Listed, Side};
use self::range::Range;
use crate::history::offline;
use crate::{Confidence, Index, Place, Seed, SymbolRef};

const MAX_DIFF_FILES: usize = 5_000;

#[derive(Debug, thiserror::Error)]
pub enum DiffError {
    #[error(transparent)]
    Git(#[from] GitError),
    #[error("`{0}` names no commit in this clone")]
    NoCommit(String),
    #[error("the two sides of `{0}` have no ancestor in common in this clone")]
    NoBase(String),
    #[error("the diff has {0} files, and the limit is {MAX_DIFF_FILES}")]
    TooLarge(usize),
}

#[derive(Debug)]
pub struct Diff {
    /// In order of path.
    pub files: Vec<FileDiff>,
    /// Those that changed. Their files are not compared.
    pub submodules: Vec<String>,
    /// Whether the newer side is a commit other than `HEAD`, so that the work tree may not hold it.
    pub ends_elsewhere: bool,
    old: String,
    new: Option<String>,
}

#[derive(Debug)]
pub struct FileDiff {
    pub path: String,
    pub status: FileStatus,
    /// The qualified names of the symbols whose own text is new or different.
    pub symbols: Vec<String>,
    /// The words of the lines outside every symbol that differ. Absent when none does.
    pub top_level: Option<BTreeSet<String>>,
    /// The qualified names of the symbols that it no longer has.
    pub lost: Vec<String>,
    /// What other code can no longer find where it was: those, and all of a file that moved.
    pub removed: Vec<Removed>,
    /// A partial clone lacks a side, so all of the file counts as changed.
    pub is_unfetched: bool,
    old_lines: Vec<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FileStatus {
    Added,
    Modified,
    Deleted,
    Renamed { from: String },
}

/// A symbol, or a whole file, that is no longer where it was.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Removed {
    pub path: String,
    pub symbol: Option<String>,
}

impl Diff {
    /// `range` is as `git diff` takes it. With none, it is all that is not committed. Where the
    /// newer side is the work tree, that includes untracked files.
    pub fn read(checkout: &Checkout, range: Option<&str>) -> Result<Self, DiffError> {
        let range = Range::parse(checkout, range)?;
        let (mut listed, submodules) = listing::list(checkout, &range)?;
        let mut pairs = Vec::new();
        // A few at a time, so that only their texts are in memory.
        for chunk in listed.chunks_mut(64) {
            listing::load(checkout, chunk)?;
            pairs.par_extend(chunk.par_iter_mut().filter_map(|Listed { path, old, new }| {
                let (old, new) = (old.take(), new.take());
                let is_same =
                    matches!((&old, &new), (Some(Side::Bytes(a)), Some(Side::Bytes(b))) if a == b);
                let version = |side| Version::of(path, side);
                (!is_same).then(|| (old.map(version), new.map(version)))
            }));
        }
        let mut files = compare::files(pairs);
        files.sort_by(|a, b| a.path.cmp(&b.path));
        if files.len() > MAX_DIFF_FILES {
            return Err(DiffError::TooLarge(files.len()));
        }
        let Range { old, new, ends_elsewhere } = range;
        Ok(Self { files, submodules, ends_elsewhere, old, new })
    }

    /// Between two contents of each path, of which one can be absent. It has no texts to give.
    pub fn of_contents<'a>(files: impl Iterator<Item = (&'a str, [Option<&'a [u8]>; 2])>) -> Self {
        let versions = |(path, sides): (&str, [Option<&[u8]>; 2])| {
            sides
                .map(|side| side.map(|bytes| Version::of(path, Side::Bytes(bytes.to_vec()))))
                .into()
        };
        let mut files = compare::files(files.map(versions).collect());
        files.sort_by(|a, b| a.path.cmp(&b.path));
        Self { files, submodules: Vec::new(), ends_elsewhere: false, old: String::new(), new: None }
    }

    /// Those that are new or different, as far as `index` has them.
    pub fn changed_symbols(&self, index: &Index) -> impl Iterator<Item = SymbolRef> {
        self.files.iter().flat_map(|file| {
            file.symbols.iter().filter_map(|name| index.symbol_in(index.file(&file.path)?, name))
        })
    }

    /// The commit that is the older side, or the empty tree.
    pub fn start(&self) -> &str {
        &self.old
    }

    /// The commit that is the newer side. Absent for the work tree.
    pub fn end(&self) -> Option<&str> {
        self.new.as_deref()
    }

    /// The older and the newer text of a file. A side that lacks it is empty.
    pub fn texts(&self, checkout: &Checkout, file: &FileDiff) -> Result<[String; 2], GitError> {
        let old = match &file.status {
            FileStatus::Added => String::new(),
            FileStatus::Renamed { from } => text_at(checkout, &self.old, from)?,
            _ => text_at(checkout, &self.old, &file.path)?,
        };
        let new = match &self.new {
            _ if file.status == FileStatus::Deleted => String::new(),
            Some(commit) => text_at(checkout, commit, &file.path)?,
            None => match listing::from_disk(&checkout.root().join(&file.path)) {
                Some(Side::Bytes(bytes)) => tenet_syntax::decode(&bytes).unwrap_or_default().into(),
                _ => String::new(),
            },
        };
        Ok([old, new])
    }
}

/// Empty for a binary file.
pub fn text_at(checkout: &Checkout, commit: &str, path: &str) -> Result<String, GitError> {
    let bytes = offline(checkout, &["cat-file", "blob", &format!("{commit}:{path}")], "")?;
    Ok(tenet_syntax::decode(&bytes).unwrap_or_default().into())
}

impl FileDiff {
    /// The changed places as the work tree has them. A symbol that uses a name from a changed line
    /// of the top level, such as an import, has possibly changed too.
    pub fn seeds(&self, index: &Index) -> Vec<Seed> {
        let Some(file) = index.file(&self.path) else { return Vec::new() };
        let (facts, names) =
            (index.facts(file), BTreeSet::from_iter(self.symbols.iter().map(|it| &**it)));
        let changed = index
            .symbols_in(file)
            .filter(|&it| self.is_unfetched || names.contains(index.name(it)));
        let top_level = self.top_level.is_some().then_some(Place { file, symbol: None });
        let sure: BTreeSet<_> = changed.map(Place::from).chain(top_level).collect();
        let is_named = |name| self.top_level.as_ref().is_some_and(|words| words.contains(name));
        let sites = facts.sites.iter().filter(|site| {
            let first = std::iter::successors(Some(site.target), |&id| match facts.expr(id) {
                tenet_syntax::Expr::Member(of, ..) => Some(of),
                _ => None,
            });
            let first = first.last().and_then(|first| facts.last_name(first));
            first.is_some_and(|name| is_named(facts.name(name)))
        });
        let possible: BTreeSet<_> = sites.map(|site| Place { file, symbol: site.within }).collect();
        let seeds = sure.iter().map(|&place| Seed { place, confidence: Confidence::Sure });
        let possible = possible.difference(&sure);
        seeds
            .chain(possible.map(|&place| Seed { place, confidence: Confidence::Possible }))
            .collect()
    }
}
