//! Finds code and prose by meaning, for words that the code does not use.
//!
//! A [`Provider`] is what this machine's settings choose: the local model in its [`ModelFolder`],
//! or an [`Endpoint`]. Opened, it is an [`Embedder`], which turns texts into [`Vector`]s. A
//! repository's [`Cache`] keeps them in [`Store`]s by the [`TextKey`] of their text, and has a
//! [`Listing`] of the key of each symbol's [`passage`].

mod cache;
mod embedder;
mod endpoint;
mod error;
mod local;
mod passage;
mod provider;
#[cfg(feature = "testing")]
pub mod testing;
mod vector;

pub use cache::{Cache, Listing, Store, TextKey};
pub use embedder::{Embedder, Kind, Pace};
pub use endpoint::Endpoint;
pub use error::EmbedError;
pub use local::{MINI_LM, ModelFolder, Pin, PinnedModel};
pub use passage::passage;
pub use provider::Provider;
pub use vector::Vector;
