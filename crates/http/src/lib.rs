//! The one HTTP client: reqwest over rustls with ring, the system's trust store and the usual proxy
//! variables.
//!
//! A [`Url`] is a checked address. It makes the client that reaches it, and it knows what of itself
//! must stay out of messages. Connections that are not HTTP share [`set_up_tls`] and [`is_loopback`].

mod client;
mod loopback;
#[cfg(feature = "testing")]
pub mod testing;
mod tls;
mod url;

pub use client::{cause, is_sendable_key, is_timeout};
pub use loopback::is_loopback;
pub use tls::set_up_tls;
pub use url::Url;
