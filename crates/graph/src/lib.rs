//! The code of one work tree, always as it is now.
//!
//! [`Index::read`] brings the index up to date and hands it to a query. An [`Index`] lists the
//! files, gives each one's facts and source, and has the [`Posting`]s of each [`Term`] for ranking.
//! A [`Graph`] over it resolves sites to [`Edge`]s when asked. Edges are never stored, so none
//! can be stale.
//!
//! [`Impact`], [`Trace`] and [`importance`] walk those edges. A [`Diff`] says which symbols
//! changed, and [`history`] what git remembers of the files. [`follow`] finds pinned code again,
//! and [`docs`] what Markdown names in vain.

mod diff;
pub mod docs;
mod edges;
pub mod follow;
pub mod grep;
pub mod history;
mod index;
pub mod observed;
mod plain_path;
mod resolve;
pub mod scip;
mod store;
mod test_paths;
mod traverse;
pub mod words;

pub use diff::{ChangedLines, Diff, DiffError, FileDiff, FileStatus, Removed, text_at};
pub use edges::{Confidence, Edge, EdgeKind, Edges, Graph, Place};
pub use index::{
    FileId, FileSize, Index, IndexError, Options, Overlay, Phase, Posting, Progress, SettingsError,
    Skip, Spelling, SymbolRef, Totals, Wording, check_settings, parse_settings, read_settings,
};
pub use plain_path::{folder_of, normalize};
pub use store::{
    Hits, Passage, cache_folder, housekeeping, read_checked, write_checked, write_whole,
};
pub use tenet_syntax::{
    Facts, Language, Lines, Pattern, Problem, Shape, Span, Symbol, SymbolId, SymbolKind, Token,
    TokenKind, decode, extract, tokens,
};
pub use test_paths::{is_test_code, is_test_path, test_case};
pub use traverse::{
    Boundary, Crossings, Dangling, Hop, Impact, Importance, MAX_FOLLOWED, Reached, Seed, Trace,
    Uses, importance, is_aside,
};
pub use words::Term;
