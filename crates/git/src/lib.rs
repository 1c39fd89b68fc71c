//! Finds a checkout and runs the user's own `git` in it.
//!
//! [`Checkout`] is one work tree. Every git process of Tenet starts from [`Checkout::command`], so
//! that none of them runs a hook or a monitor, or fetches, unasked.

mod checkout;
mod error;
#[cfg(any(test, feature = "testing"))]
pub mod testing;
mod watch;

pub use checkout::{Checkout, REPOSITORY_VARIABLES, finish};
pub use error::GitError;
pub use watch::Ground;
