//! A compiler's own answers, from a SCIP index.
//!
//! [`import`] keeps, for each file, which definition every name on every line means, with a hash
//! of the file's text. Those answers replace ours while the text is the same. A definition is kept
//! by path and qualified name, so an answer outlives edits to the file that it points into.

mod import;
mod read;
mod store;

use std::io;
use std::path::PathBuf;

pub use self::import::{Imported, import};
pub(crate) use self::store::{Row, Store, Target};
use crate::Index;

#[derive(Debug, thiserror::Error)]
pub enum ScipError {
    #[error("cannot read {}: {}", .0.display(), .1)]
    Read(PathBuf, #[source] io::Error),
    #[error("{} is not a SCIP index: {}", .0.display(), .1)]
    Malformed(PathBuf, String),
    #[error("none of the index's {documents} files is in this work tree (the first is {first})")]
    Elsewhere { documents: usize, first: String },
    #[error("cannot write {}: {}", .0.display(), .1)]
    Write(PathBuf, #[source] io::Error),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    /// Files whose edges are the compiler's.
    pub current: usize,
    /// Files that were imported, and have changed or gone since.
    pub outdated: usize,
    /// What was imported cannot be read, and is not used.
    pub is_damaged: bool,
}

pub fn coverage(index: &Index) -> Coverage {
    let store = index.scip();
    let is_current =
        |path: &&str| index.file(path).is_some_and(|file| store.rows(index, file).is_some());
    let current = store.paths().filter(is_current).count();
    Coverage { current, outdated: store.paths().count() - current, is_damaged: store.is_damaged() }
}

/// Gives whether anything had been imported.
pub fn forget(index: &Index) -> Result<bool, ScipError> {
    match std::fs::remove_file(&index.scip_path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        removed => {
            removed.map(|()| true).map_err(|error| ScipError::Write(index.scip_path.clone(), error))
        }
    }
}
