#![allow(clippy::unwrap_used)]

mod cache;
mod endpoint;
mod fetch;
mod listing;
mod real_model;

use std::time::Duration;

use tenet_embed::testing::Server;
use tenet_embed::{EmbedError, Endpoint, Provider};

const KEY: &str = "sk-secret";

fn provider(server: &Server, model: &str) -> Provider {
    let (url, timeout) = (format!("{}/v1", server.url), Duration::from_secs(60));
    Provider::Endpoint(Endpoint::new(&url, model, Some(KEY.to_owned()), timeout).unwrap())
}

#[track_caller]
fn assert_fails<T>(outcome: Result<T, EmbedError>, part: &str) {
    let message = outcome.err().unwrap().to_string();
    assert!(message.contains(part) && !message.contains(KEY), "`{part}` is not in: {message}");
}
