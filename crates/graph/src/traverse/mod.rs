//! Questions that take more than one edge to answer.

mod boundary;
mod dangling;
mod impact;
mod importance;
mod trace;
mod walk;

pub use self::boundary::{Boundary, Crossings, Uses};
pub use self::dangling::Dangling;
pub use self::impact::{Impact, Seed};
pub use self::importance::{Importance, importance, is_aside};
pub use self::trace::{Hop, Trace};
pub use self::walk::{MAX_FOLLOWED, Reached};
