//! GitHub and Gitea, behind the trait [`Forge`].
//!
//! A [`Place`] names a repository on one, and [`Place::connect`] gives its client. The two have most
//! routes in common, so the trait provides those. Each supplies its paging, its rate limits, and how
//! it finds a pull request and a commit's checks.

mod api;
mod error;
mod forge;
mod gitea;
mod github;
mod place;
mod wire;

pub use error::ForgeError;
pub use forge::Forge;
pub use place::{Kind, Place};
pub use wire::{Check, Comment, Draft, LineComment, Opinion, Outcome, Pull, Review, Status, User};
