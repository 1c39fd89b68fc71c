//! One request to a forge.

use std::io::Read;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use reqwest::Method;
use reqwest::header::HeaderMap;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tenet_http::Url;

use crate::ForgeError;

const TIMEOUT: Duration = Duration::from_secs(30);
const MAX_ANSWER_BYTES: u64 = 32 << 20;
const MAX_TRIES: u32 = 3;
const MAX_WAIT: SignedDuration = SignedDuration::from_hours(2);
pub(crate) const MAX_PAGES: usize = 100;

pub struct Api {
    client: reqwest::blocking::Client,
    url: Url,
    root: String,
    repository: String,
    token: String,
    patience: Duration,
}

pub struct Answer {
    pub(crate) address: String,
    pub(crate) status: u16,
    headers: HeaderMap,
    pub(crate) body: Vec<u8>,
}

/// What differs between forges in any request.
pub struct Manners {
    pub(crate) scheme: &'static str,
    pub(crate) headers: &'static [(&'static str, &'static str)],
    /// How long to wait, if an answer says that the rate is limited. It is told the tries so far.
    pub(crate) wait: fn(&Answer, u32) -> Option<SignedDuration>,
}

impl Api {
    pub(crate) fn new(
        root: &str,
        repository: &str,
        token: &str,
        patience: Duration,
    ) -> Result<Self, ForgeError> {
        let bad = |why: &str| ForgeError::BadPlace(why.to_owned());
        let url = Url::join(root, "").ok_or_else(|| bad("the forge's address is not one"))?;
        if token.is_empty() || !tenet_http::is_sendable_key(token) {
            return Err(bad("the forge's token is empty, or has a space or an odd character"));
        }
        let client = url.blocking_client().map_err(|error| unreachable(root, &error))?;
        let (root, repository, token) = (root.into(), repository.into(), token.into());
        Ok(Self { client, url, root, repository, token, patience })
    }

    pub(crate) fn owner(&self) -> &str {
        self.repository.split('/').next().unwrap_or_default()
    }

    pub(crate) fn at_root(&self, path: &str) -> String {
        format!("{}/{path}", self.root)
    }

    pub(crate) fn in_repository(&self, path: &str) -> String {
        self.at_root(&format!("repos/{}/{path}", self.repository))
    }

    /// Whether the token may be sent there.
    pub(crate) fn is_own(&self, address: &str) -> bool {
        address.starts_with(&self.at_root(""))
    }

    pub(crate) fn send(
        &self,
        manners: &Manners,
        (method, address): (Method, &str),
        body: Option<&Value>,
    ) -> Result<Answer, ForgeError> {
        let mut tries = 0;
        loop {
            let answer = self.once(manners, (method.clone(), address), body)?;
            if (200..300).contains(&answer.status) {
                return Ok(answer);
            }
            tries += 1;
            let wait = (manners.wait)(&answer, tries).ok_or_else(|| self.refusal(answer))?;
            let wait = wait.clamp(SignedDuration::from_secs(1), MAX_WAIT);
            if tries == MAX_TRIES || wait.unsigned_abs() > self.patience {
                return Err(ForgeError::Limited { until: Timestamp::now() + wait });
            }
            std::thread::sleep(wait.unsigned_abs());
        }
    }

    fn once(
        &self,
        manners: &Manners,
        (method, address): (Method, &str),
        body: Option<&Value>,
    ) -> Result<Answer, ForgeError> {
        let credential = format!("{} {}", manners.scheme, self.token);
        let mut request = self.client.request(method, address).timeout(TIMEOUT);
        for (name, value) in manners.headers.iter().chain([&("authorization", &*credential)]) {
            request = request.header(*name, *value);
        }
        if let Some(body) = body {
            request = request.header("content-type", "application/json").body(body.to_string());
        }
        let response = request.send().map_err(|error| unreachable(&self.root, &error))?;
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        let mut body = Vec::new();
        let read = response.take(MAX_ANSWER_BYTES).read_to_end(&mut body);
        read.map_err(|error| unreachable(&self.root, &error))?;
        let address = address.split('?').next().unwrap_or_default().to_owned();
        Ok(Answer { address, status, headers, body })
    }

    fn refusal(&self, Answer { address, status, body, .. }: Answer) -> ForgeError {
        let json = serde_json::from_slice::<Value>(&body).unwrap_or_default();
        let details = json["errors"].as_array().into_iter().flatten().map(|it| &it["message"]);
        let said = [&json["message"]].into_iter().chain(details).filter_map(Value::as_str);
        let said = Vec::from_iter(said).join(": ");
        let said = if said.is_empty() { &body } else { said.as_bytes() };
        ForgeError::Refused { address, status, reason: self.url.reason(said, Some(&self.token)) }
    }
}

fn unreachable(address: &str, error: &(dyn std::error::Error + 'static)) -> ForgeError {
    ForgeError::Unreachable { address: address.to_owned(), cause: tenet_http::cause(error) }
}

impl Answer {
    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub(crate) fn number(&self, header: &str) -> Option<i64> {
        self.header(header)?.trim().parse().ok()
    }

    pub(crate) fn read<T: DeserializeOwned>(&self) -> Result<T, ForgeError> {
        serde_json::from_slice(&self.body)
            .map_err(|error| self.malformed(format!("is not in the form of its API: {error}")))
    }

    pub(crate) fn malformed(&self, why: String) -> ForgeError {
        ForgeError::Malformed { address: self.address.clone(), why }
    }

    /// A part of a list must not pass for all of it.
    pub(crate) fn endless(&self) -> ForgeError {
        self.malformed(format!("goes on for more than {MAX_PAGES} pages"))
    }
}
