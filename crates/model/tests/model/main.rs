#![allow(clippy::unwrap_used)]

mod call;
mod failures;
mod services;
mod tape;

use std::time::Duration;

use tenet_model::{CallError, Endpoint, Prompt, Reply, Shape, Turn};

const KEY: &str = "sk-very-secret";
const SHAPES: [Shape; 2] = [Shape::Anthropic, Shape::OpenAi];

fn endpoint(shape: Shape, url: &str) -> Endpoint {
    let (url, key) = (Some(url.to_owned()), Some(KEY.to_owned()));
    Endpoint { shape, url, model: "small".to_owned(), key, timeout: Duration::from_secs(300) }
}

fn prompt(question: &str) -> Prompt {
    let turns = vec![Turn::User(question.to_owned())];
    Prompt { system: "Be brief.".to_owned(), turns, tools: Vec::new() }
}

fn ask(endpoint: &Endpoint) -> Result<Reply, CallError> {
    endpoint.call(&prompt("Why?"), 64, &|| true)
}

#[track_caller]
fn assert_has(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "{part:?} is not in {text:?}");
}
