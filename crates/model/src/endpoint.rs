//! One call to a model, with its further tries, its time limit and its way out.

use std::pin::pin;
use std::time::{Duration, Instant};

use genai::adapter::AdapterKind;
use genai::chat::ChatOptions;
use genai::resolver::AuthData;
use genai::{Client, Headers, ModelIden, ServiceTarget};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tenet_http::Url;

use crate::{CallError, Prompt, Reply, backoff, wire};

const POLL: Duration = Duration::from_millis(50);
const ANTHROPIC_VERSION: &str = "2023-06-01";

/// Whose API a server has. Most local servers have OpenAI's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Shape {
    Anthropic,
    OpenAi,
}

/// It has no `Debug`, which would print the key.
#[derive(Clone)]
pub struct Endpoint {
    pub shape: Shape,
    /// The API's base, such as `http://localhost:8080/v1`. `None` is the maker's own.
    pub url: Option<String>,
    pub model: String,
    pub key: Option<String>,
    /// For each try.
    pub timeout: Duration,
}

impl Endpoint {
    /// Whether it is an `http://` or `https://` address. Gateways have bases other than `/v1`.
    pub fn check_url(url: &str) -> bool {
        Url::join(url, "").is_some()
    }

    /// Blocks, so it must not be called from an async task. It ends soon after `is_wanted` is false.
    pub fn call(
        &self,
        prompt: &Prompt,
        max_tokens: u32,
        is_wanted: &dyn Fn() -> bool,
    ) -> Result<Reply, CallError> {
        let url = self.address()?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| CallError::unreachable(&url, &error))?;
        let outcome = runtime.block_on(self.ask(&url, prompt, max_tokens, is_wanted));
        // A plain drop would wait for a name lookup that hangs.
        runtime.shutdown_background();
        outcome
    }

    async fn ask(
        &self,
        url: &Url,
        prompt: &Prompt,
        max_tokens: u32,
        is_wanted: &dyn Fn() -> bool,
    ) -> Result<Reply, CallError> {
        let (target, request) = (self.target(url)?, wire::request(prompt)?);
        let http = url.async_client().map_err(|error| CallError::unreachable(url, &error))?;
        let client = Client::builder().with_reqwest(http).build();
        let client = client.map_err(|error| CallError::unreachable(url, &error))?;
        let options = ChatOptions::default()
            .with_max_tokens(max_tokens)
            .with_capture_raw_body(true)
            .with_extra_body(json!({ "model": self.model }));
        let mut tries = 0;
        loop {
            tries += 1;
            let sent = client.exec_chat(target.clone(), request.clone(), Some(&options));
            let error = match watch(sent, self.timeout, is_wanted).await? {
                Ok(response) => return wire::reply(self.shape, response),
                Err(error) => error,
            };
            let refusal = error.status().map(|status| status.as_u16()).zip(error.headers());
            match refusal.and_then(|(status, headers)| backoff::pause(status, headers, tries)) {
                Some(pause) => watch(tokio::time::sleep(pause), Duration::MAX, is_wanted).await?,
                None if refusal.is_some_and(|(status, _)| backoff::is_rate_limit(status)) => {
                    return Err(CallError::RateLimited { tries });
                }
                None => {
                    return wire::with_bad_arguments(&error)
                        .ok_or_else(|| CallError::of(&error, url, self.key(), prompt));
                }
            }
        }
    }

    fn key(&self) -> Option<&str> {
        self.key.as_deref().filter(|key| !key.is_empty())
    }

    fn address(&self) -> Result<Url, CallError> {
        let (makers, path) = match self.shape {
            Shape::Anthropic => ("https://api.anthropic.com/v1", "/messages"),
            Shape::OpenAi => ("https://api.openai.com/v1", "/chat/completions"),
        };
        Url::join(self.url.as_deref().unwrap_or(makers), path).ok_or_else(|| {
            CallError::Unreachable("its address is not an http:// or https:// one".to_owned())
        })
    }

    /// With the address and the headers given, genai reads no variable and needs no key.
    fn target(&self, url: &Url) -> Result<ServiceTarget, CallError> {
        if !self.key().is_none_or(tenet_http::is_sendable_key) {
            let problem = "its key has a space, or a character that is not ASCII";
            return Err(CallError::Unreachable(problem.to_owned()));
        }
        let mut headers = Vec::new();
        let (adapter, address) = match self.shape {
            Shape::Anthropic => {
                headers.push(("anthropic-version", ANTHROPIC_VERSION.to_owned()));
                headers.extend(self.key().map(|key| ("x-api-key", key.to_owned())));
                (AdapterKind::Anthropic, url.to_send(None))
            }
            Shape::OpenAi => {
                headers.extend(self.key().map(|key| ("authorization", format!("Bearer {key}"))));
                (AdapterKind::OpenAI, url.to_send(self.key()))
            }
        };
        Ok(ServiceTarget {
            endpoint: genai::resolver::Endpoint::from_owned(url.shown()),
            auth: AuthData::RequestOverride {
                url: address.into(),
                headers: Headers::from(headers),
            },
            // genai takes an ending such as `-high` for an effort of reasoning, which the dash
            // prevents. The name that is sent is the one in the options.
            model: ModelIden::new(adapter, format!("{}-", self.model)),
        })
    }
}

async fn watch<T>(
    work: impl Future<Output = T>,
    limit: Duration,
    is_wanted: &dyn Fn() -> bool,
) -> Result<T, CallError> {
    let (mut work, began) = (pin!(work), Instant::now());
    while is_wanted() {
        let left = limit.checked_sub(began.elapsed()).ok_or(CallError::TimedOut)?;
        if let Ok(outcome) = tokio::time::timeout(left.min(POLL), &mut work).await {
            return Ok(outcome);
        }
    }
    Err(CallError::Stopped)
}
