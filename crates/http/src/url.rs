//! An address, and the secrets in it.

use serde_json::Value;

use crate::loopback::{address, is_loopback};

const MAX_QUOTED_CHARS: usize = 200;
/// Anything shorter is in too many innocent words.
const MIN_SECRET_BYTES: usize = 4;

/// An absolute HTTP or HTTPS address. It has no `Debug`, which would print a password.
#[derive(Clone)]
pub struct Url(reqwest::Url);

impl Url {
    /// Just as it is written.
    pub fn parse(whole: &str) -> Option<Self> {
        Self::join(whole, "").and(reqwest::Url::parse(whole).ok().map(Self))
    }

    /// `base` with `path` at the end of its own path, unless that ends so already.
    pub fn join(base: &str, path: &str) -> Option<Self> {
        // The parser would mend these, and so hide a slip.
        if !base.contains("://") || base.contains(char::is_whitespace) {
            return None;
        }
        let mut url = reqwest::Url::parse(base).ok()?;
        let own = url.path().trim_end_matches('/').to_owned();
        url.set_path(&if own.ends_with(path) { own } else { own + path });
        matches!(url.scheme(), "http" | "https").then_some(Self(url))
    }

    /// Without the user and the query, where a secret may be.
    pub fn shown(&self) -> String {
        format!("{}{}", self.0.origin().ascii_serialization(), self.0.path())
    }

    /// A bearer key displaces the address's user, which would make a second `authorization` header.
    pub fn to_send(&self, bearer: Option<&str>) -> reqwest::Url {
        let mut url = self.0.clone();
        if bearer.is_some() {
            url.set_password(None).and_then(|()| url.set_username("")).ok();
        }
        url
    }

    /// The reason in the body of a refusal, as one short line, without the secrets that some
    /// servers repeat.
    pub fn reason(&self, body: &[u8], key: Option<&str>) -> String {
        let json = serde_json::from_slice::<Value>(body).unwrap_or_default();
        let reason = json["error"]["message"].as_str().or(json["error"].as_str());
        let mut reason = reason.map_or_else(|| String::from_utf8_lossy(body).into(), str::to_owned);
        if let Some(key) = key.filter(|key| !key.is_empty()) {
            reason = reason.replace(key, "(the key)");
        }
        for secret in self.secrets() {
            reason = reason.replace(&secret, "…");
        }
        let words = reason.split(|it: char| it.is_whitespace() || it.is_control());
        let reason = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
        reason.chars().take(MAX_QUOTED_CHARS).collect()
    }

    fn secrets(&self) -> impl Iterator<Item = String> {
        let whole = [self.0.query(), self.0.password(), Some(self.0.username())];
        let values = self.0.query_pairs().map(|(_, value)| value.into_owned());
        let secrets = whole.into_iter().flatten().map(str::to_owned).chain(values);
        secrets.filter(|secret| secret.len() >= MIN_SECRET_BYTES)
    }

    pub(crate) fn is_plain(&self) -> bool {
        self.0.scheme() == "http"
    }

    pub(crate) fn is_loopback(&self) -> bool {
        let host = self.0.host_str().unwrap_or_default();
        // A proxy must not get `[::ffff:127.0.0.1]` either.
        is_loopback(host) || address(host).is_some_and(|it| it.to_canonical().is_loopback())
    }
}
