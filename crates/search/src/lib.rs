//! Ranks code and texts against a task, and says how far to trust the answer.
//!
//! A [`Query`] is a task, read into terms, names, paths and stack frames. [`find`] measures each
//! [`Signal`] for every file, weighs them into a score, picks the best symbols of the best files, and
//! gives [`Hit`]s with [`Advice`]. [`Lesson`]s from feedback move files up and down. [`replay`] turns
//! past commits into [`Trial`]s, from which [`Thresholds`] for the advice are set.
//!
//! [`rank_texts`] ranks loose texts, such as entries, and [`Edits`] predicts what changes together.

mod advice;
mod bm25;
mod census;
mod find;
mod lessons;
mod passages;
mod predict;
mod rank;
mod replay;
mod signals;
mod task;
mod texts;
mod weights;
mod why;

pub use advice::{Advice, MIN_TRIALS, Thresholds, Trial};
pub use find::{Aids, Found, Hit, Request, Within, find};
pub use lessons::{Gist, Lesson, Vote};
pub use predict::{Edits, Prediction};
pub use rank::measure;
pub use replay::{ReplayError, replay};
pub use signals::{Family, Signal, Values};
pub use task::{Correction, MAX_TERMS, Query, is_filler};
pub use texts::{TextScore, Wording, rank_texts};
pub use weights::{Ranker, weight};
