//! A server that answers `POST …/embeddings` as OpenAI's does.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::http::Url;
use crate::provider::{bad, variable_name};
use crate::vector::MAX_WIDTH;
use crate::{EmbedError, Pace, Vector};

/// Servers that people run themselves often take no more.
const TEXTS_PER_REQUEST: usize = 32;
/// Room for a number at full precision on an indented line of its own.
const MAX_NUMBER_BYTES: usize = 40;
const BULK_TIMEOUT: Duration = Duration::from_secs(120);
const BULK_TRIES: u32 = 4;
const MAX_PAUSE: Duration = Duration::from_secs(30);
const MAX_QUOTED_CHARS: usize = 200;

/// It has no `Debug`, which would print the key.
#[derive(Clone)]
pub struct Endpoint {
    pub(crate) url: Url,
    pub(crate) model: String,
    key: Option<String>,
    query_timeout: Duration,
}

impl Endpoint {
    /// `url` may leave out the closing `/embeddings`.
    pub fn new(
        url: &str,
        model: &str,
        key: Option<String>,
        query_timeout: Duration,
    ) -> Result<Self, EmbedError> {
        let url = Url::join(url, "/embeddings")
            .ok_or_else(|| bad("url", "must be an http:// or https:// address"))?;
        if key.as_ref().is_some_and(|key| !key.bytes().all(|byte| byte.is_ascii_graphic())) {
            let problem = "has a space, or a character that is not ASCII";
            return Err(EmbedError::Setting { name: variable_name("key"), problem });
        }
        Ok(Self { url, model: model.to_owned(), key, query_timeout })
    }
}

pub(crate) struct Client {
    endpoint: Endpoint,
    agent: ureq::Agent,
    timeout: Duration,
    tries: u32,
}

struct Reply {
    status: u16,
    retry_after: Option<Duration>,
    body: Vec<u8>,
}

#[derive(Deserialize)]
struct Answer {
    data: Vec<Item>,
}

#[derive(Deserialize)]
struct Item {
    /// Some servers leave it out, and answer in order.
    index: Option<usize>,
    embedding: Vec<f32>,
}

impl Client {
    pub(crate) fn new(endpoint: &Endpoint, pace: Pace) -> Self {
        let (timeout, tries) = match pace {
            Pace::Query => (endpoint.query_timeout, 1),
            Pace::Bulk => (BULK_TIMEOUT.max(endpoint.query_timeout), BULK_TRIES),
        };
        // A redirect would send code to a place that the user did not name.
        let client = endpoint.url.client().timeout_global(Some(timeout)).max_redirects(0);
        Self { endpoint: endpoint.clone(), agent: client.build().into(), timeout, tries }
    }

    pub(crate) fn embed(&self, texts: &[&str]) -> Result<Vec<Vector>, EmbedError> {
        let mut vectors = Vec::new();
        for batch in texts.chunks(TEXTS_PER_REQUEST) {
            let body = self.ask(batch)?;
            vectors.extend(read(&body, batch.len()).map_err(|it| self.failure(None, it))?);
        }
        if vectors.iter().any(|vector| vector.width() != vectors[0].width()) {
            return Err(self.failure(None, "gave vectors of different lengths".to_owned()));
        }
        Ok(vectors)
    }

    fn ask(&self, texts: &[&str]) -> Result<Vec<u8>, EmbedError> {
        let mut tried = 0;
        loop {
            let Reply { status, retry_after, body } =
                self.post(texts).map_err(|error| self.failure(None, self.explain(error)))?;
            tried += 1;
            match status {
                200 => return Ok(body),
                429 | 500 | 502..=504 if tried < self.tries => {
                    let pause = retry_after.unwrap_or(Duration::from_millis(500) * 2u32.pow(tried));
                    std::thread::sleep(pause.min(MAX_PAUSE));
                }
                _ => {
                    let problem = format!("answered with status {status}{}", self.quote(&body));
                    return Err(self.failure(Some(status), problem));
                }
            }
        }
    }

    fn post(&self, texts: &[&str]) -> Result<Reply, ureq::Error> {
        let Endpoint { url, model, key, .. } = &self.endpoint;
        let mut request = self.agent.post(&url.0).content_type("application/json");
        if let Some(key) = key {
            request = request.header("authorization", format!("Bearer {key}"));
        }
        let mut response = request.send(json!({ "model": model, "input": texts }).to_string())?;
        let seconds = response.headers().get("retry-after");
        let seconds = seconds.and_then(|it| it.to_str().ok()?.parse().ok());
        let limit = (texts.len() * MAX_WIDTH * MAX_NUMBER_BYTES) as u64;
        Ok(Reply {
            status: response.status().as_u16(),
            retry_after: seconds.map(Duration::from_secs),
            body: response.body_mut().with_config().limit(limit).read_to_vec()?,
        })
    }

    fn explain(&self, error: ureq::Error) -> String {
        match error {
            ureq::Error::Timeout(_) => {
                format!("timed out (the limit is {} ms)", self.timeout.as_millis())
            }
            ureq::Error::BodyExceedsLimit(bytes) => format!("gave more than {bytes} bytes"),
            other => format!("gave no whole answer: {}", other.into_io()),
        }
    }

    /// The server's own reason, without the key, which some servers repeat.
    fn quote(&self, body: &[u8]) -> String {
        let json = serde_json::from_slice::<Value>(body).unwrap_or_default();
        let reason = json["error"]["message"].as_str().or(json["error"].as_str());
        let mut reason = reason.map_or_else(|| String::from_utf8_lossy(body), Into::into);
        if let Some(key) = &self.endpoint.key {
            reason = reason.replace(key, "(the key)").into();
        }
        let reason = reason.split_whitespace().collect::<Vec<_>>().join(" ");
        let reason: String = reason.chars().take(MAX_QUOTED_CHARS).collect();
        if reason.is_empty() { reason } else { format!(": \"{reason}\"") }
    }

    fn failure(&self, status: Option<u16>, problem: String) -> EmbedError {
        EmbedError::Endpoint { url: self.endpoint.url.shown(), status, problem }
    }
}

fn read(body: &[u8], count: usize) -> Result<Vec<Vector>, String> {
    let Answer { mut data } = serde_json::from_slice(body)
        .map_err(|_| "gave an answer that is not a JSON list of embeddings")?;
    data.sort_by_key(|item| item.index);
    let is_in_place = |(at, item): (usize, &Item)| item.index.is_none_or(|index| index == at);
    if data.len() != count || !data.iter().enumerate().all(is_in_place) {
        return Err("did not give one vector for each text".to_owned());
    }
    let vectors = data.iter().map(|item| Vector::new(&item.embedding)).collect::<Option<_>>();
    vectors.ok_or_else(|| format!("gave a vector that is zero or over {MAX_WIDTH} long"))
}
