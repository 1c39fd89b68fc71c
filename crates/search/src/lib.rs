//! Ranks code and texts against a task.
//!
//! A [`Query`] is a task's words as terms. [`find`] scores the passages of an index against it with
//! BM25 over names, paths, docs and bodies, and gives [`Hit`]s with [`Advice`] on how far to trust
//! them. [`rank_texts`] does the same for loose texts, such as entries.

mod bm25;
mod documents;
mod find;
mod mentions;
mod paths;
mod query;
mod score;
mod texts;

pub use find::{Advice, Found, Hit, Request, find};
pub use query::{MAX_TERMS, Query};
pub use texts::rank_texts;
