//! Calls to language models.
//!
//! An [`Endpoint`] is one model behind an API of some [`Shape`]. It is sent a [`Prompt`], which is
//! the whole conversation so far, and gives a [`Reply`] or a [`CallError`]. A [`Tape`] keeps the
//! replies of a run, so that a later run can do without the model.

mod backoff;
mod endpoint;
mod error;
mod prompt;
mod tape;
#[cfg(feature = "testing")]
pub mod testing;
mod wire;

pub use endpoint::{Endpoint, Shape};
pub use error::CallError;
pub use prompt::{Prompt, Reply, Tokens, Tool, ToolCall, ToolResult, Turn};
pub use tape::{Tape, TapeError};
