//! The one HTTP client: reqwest over rustls with ring, the system's trust store and the usual proxy
//! variables.
//!
//! A [`Url`] is a checked address. It makes the client that reaches it, and it knows what of itself
//! must stay out of messages.

mod client;
#[cfg(feature = "testing")]
pub mod testing;
mod url;

pub use client::{cause, is_sendable_key, is_timeout};
pub use url::Url;
