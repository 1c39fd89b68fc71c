//! A server that answers `POST …/embeddings` as OpenAI's does.

use std::error::Error;
use std::io::Read;
use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use tenet_http::{Url, cause, is_sendable_key, is_timeout};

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
        if !key.as_deref().is_none_or(is_sendable_key) {
            let problem = "has a space, or a character that is not ASCII";
            return Err(EmbedError::Setting { name: variable_name("key"), problem });
        }
        Ok(Self { url, model: model.to_owned(), key, query_timeout })
    }
}

pub(crate) struct Client {
    endpoint: Endpoint,
    http: reqwest::blocking::Client,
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
    pub(crate) fn new(endpoint: &Endpoint, pace: Pace) -> Result<Self, EmbedError> {
        let (timeout, tries) = match pace {
            Pace::Query => (endpoint.query_timeout, 1),
            Pace::Bulk => (BULK_TIMEOUT.max(endpoint.query_timeout), BULK_TRIES),
        };
        let http = endpoint.url.blocking_client().map_err(|error| EmbedError::Endpoint {
            url: endpoint.url.shown(),
            status: None,
            problem: format!("cannot be asked: {}", cause(&error)),
        })?;
        Ok(Self { endpoint: endpoint.clone(), http, timeout, tries })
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
                self.post(texts).map_err(|problem| self.failure(None, problem))?;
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

    fn post(&self, texts: &[&str]) -> Result<Reply, String> {
        let Endpoint { url, model, key, .. } = &self.endpoint;
        let mut request = (self.http.post(url.to_send(key.as_deref())))
            .timeout(self.timeout)
            .header("content-type", "application/json")
            .body(json!({ "model": model, "input": texts }).to_string());
        if let Some(key) = key {
            request = request.bearer_auth(key);
        }
        let response = request.send().map_err(|error| self.explain(&error))?;
        let status = response.status().as_u16();
        let seconds = response.headers().get("retry-after");
        let seconds = seconds.and_then(|it| it.to_str().ok()?.parse().ok());
        let (limit, mut body) = (texts.len() * MAX_WIDTH * MAX_NUMBER_BYTES, Vec::new());
        response.take(limit as u64 + 1).read_to_end(&mut body).map_err(|it| self.explain(&it))?;
        if body.len() > limit {
            return Err(format!("gave more than {limit} bytes"));
        }
        Ok(Reply { status, retry_after: seconds.map(Duration::from_secs), body })
    }

    fn explain(&self, error: &(dyn Error + 'static)) -> String {
        match is_timeout(error) {
            true => format!("timed out (the limit is {} ms)", self.timeout.as_millis()),
            false => format!("gave no whole answer: {}", cause(error)),
        }
    }

    fn quote(&self, body: &[u8]) -> String {
        let reason = self.endpoint.url.reason(body, self.endpoint.key.as_deref());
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
