//! A model on loopback that speaks both shapes and says what a test tells it to.

use serde_json::{Value, json};
use tenet_http::testing::{Reply, Request, Server};

const INPUT_TOKENS: u64 = 1000;
const OUTPUT_TOKENS: u64 = 100;
const JSON: &str = "content-type: application/json\r\n";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    Text(String),
    Tool {
        name: String,
        arguments: String,
    },
    /// A text that met the token limit.
    Cut(String),
    /// With `retry-after: 0`.
    Status(u16),
    /// Closes the connection in the middle of the body.
    Half,
    /// Status 200 with this body.
    Raw(String),
    /// Waits for the client to give up.
    Hang,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Received {
    pub path: String,
    pub key: Option<String>,
    pub body: String,
}

/// It serves until the test's process ends.
pub struct MockModel(Server<Received>);

impl Answer {
    pub fn text(text: &str) -> Self {
        Self::Text(text.to_owned())
    }

    pub fn tool(name: &str, arguments: Value) -> Self {
        Self::Tool { name: name.to_owned(), arguments: arguments.to_string() }
    }

    fn reply(self, received: &Received, before: usize) -> Reply {
        let path = received.path.split('?').next().unwrap_or_default();
        let body = match path {
            "/v1/messages" => self.as_anthropic(before),
            "/v1/chat/completions" => self.as_openai(before),
            _ => return Reply::Whole(404, "", Vec::new()),
        };
        let body = body.to_string().into_bytes();
        match self {
            Self::Text(_) | Self::Tool { .. } | Self::Cut(_) => Reply::Whole(200, JSON, body),
            Self::Status(status) => {
                let body = json!({ "error": { "message": "the mock was told to refuse" } });
                Reply::Whole(status, "retry-after: 0\r\n", body.to_string().into())
            }
            Self::Half => Reply::Cut(body),
            Self::Raw(body) => Reply::Whole(200, JSON, body.into()),
            Self::Hang => Reply::Stalled(body),
        }
    }

    fn as_anthropic(&self, before: usize) -> Value {
        let (block, reason) = match self {
            Self::Tool { name, arguments } => {
                let input = serde_json::from_str(arguments).unwrap_or_else(|_| json!(arguments));
                let id = format!("toolu_{before}");
                (json!({ "type": "tool_use", "id": id, "name": name, "input": input }), "tool_use")
            }
            Self::Cut(text) => (json!({ "type": "text", "text": text }), "max_tokens"),
            _ => (json!({ "type": "text", "text": self.words() }), "end_turn"),
        };
        json!({
            "type": "message",
            "role": "assistant",
            "content": [block],
            "stop_reason": reason,
            "usage": { "input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS },
        })
    }

    fn as_openai(&self, before: usize) -> Value {
        let (message, reason) = match self {
            Self::Tool { name, arguments } => {
                let function = json!({ "name": name, "arguments": arguments });
                let id = format!("call_{before}");
                let call = json!({ "id": id, "type": "function", "function": function });
                let message = json!({ "role": "assistant", "content": null, "tool_calls": [call] });
                (message, "tool_calls")
            }
            Self::Cut(text) => (json!({ "role": "assistant", "content": text }), "length"),
            _ => (json!({ "role": "assistant", "content": self.words() }), "stop"),
        };
        json!({
            "object": "chat.completion",
            "choices": [{ "index": 0, "message": message, "finish_reason": reason }],
            "usage": { "prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS },
        })
    }

    fn words(&self) -> &str {
        if let Self::Text(text) = self { text } else { "" }
    }
}

impl From<Request> for Received {
    fn from(request: Request) -> Self {
        let bearer = || request.header("authorization")?.strip_prefix("Bearer ");
        Self {
            path: request.head.split(' ').nth(1).unwrap_or_default().to_owned(),
            key: request.header("x-api-key").or_else(bearer).map(str::to_owned),
            body: String::from_utf8_lossy(&request.body).into_owned(),
        }
    }
}

impl MockModel {
    pub fn answering(answer: impl Fn(&Received) -> Answer + Send + Sync + 'static) -> Self {
        Self(Server::start(move |received, before| answer(received).reply(received, before)))
    }

    /// Gives the answers in order, and then the last one again and again.
    pub fn scripted(answers: Vec<Answer>) -> Self {
        let last = answers.len().checked_sub(1).expect("a script has an answer");
        Self(Server::start(move |received, before| {
            answers[before.min(last)].clone().reply(received, before)
        }))
    }

    pub fn url(&self) -> String {
        format!("{}/v1", self.0.url)
    }

    pub fn received(&self) -> Vec<Received> {
        self.0.requests()
    }
}
