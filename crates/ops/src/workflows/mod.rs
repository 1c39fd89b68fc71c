//! From the definitions in `tenet.toml` to the tree that an admission binds.

mod binding;
mod cadence;
mod catalog;
mod definition;

pub(crate) use self::binding::{Order, check_inputs};
pub(crate) use self::cadence::{Due, cron, every, in_words, next_time, seconds_of};
pub(crate) use self::catalog::Catalog;
pub(crate) use self::definition::{Definition, Part, Written, variable};

/// The input that a bare text on the command line gives.
pub(crate) const ASK: &str = "ask";
