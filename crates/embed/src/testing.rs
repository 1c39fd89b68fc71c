//! An embeddings endpoint on loopback, for the tests of every crate.
#![allow(clippy::unwrap_used)]

use serde_json::{Value, json};
pub use tenet_http::testing::Reply;

/// Each group is one dimension of [`meanings`].
const SYNONYMS: [&[&str]; 3] =
    [&["send", "deliver", "post"], &["invoice", "total", "money"], &["bounces", "returned"]];

#[derive(Clone, Debug)]
pub struct Request {
    /// The request line and the headers.
    pub head: String,
    /// Null if there was none.
    pub body: Value,
}

pub type Server = tenet_http::testing::Server<Request>;

impl From<tenet_http::testing::Request> for Request {
    fn from(request: tenet_http::testing::Request) -> Self {
        Self { head: request.head, body: serde_json::from_slice(&request.body).unwrap_or_default() }
    }
}

impl Request {
    pub fn texts(&self) -> Vec<&str> {
        self.body["input"].as_array().unwrap().iter().map(|it| it.as_str().unwrap()).collect()
    }
}

/// Answers as a model that knows a few synonyms. The order is reversed, as the indexes allow.
pub fn meanings(request: &Request) -> Reply {
    let data = request.texts().into_iter().enumerate().rev().map(|(index, text)| {
        let count = |words: &[&str]| words.iter().filter(|word| text.contains(**word)).count();
        let embedding: Vec<_> = SYNONYMS.iter().map(|words| count(words) as f32 + 0.01).collect();
        json!({ "object": "embedding", "index": index, "embedding": embedding })
    });
    Reply::ok(json!({ "object": "list", "data": data.collect::<Vec<_>>() }).to_string())
}
