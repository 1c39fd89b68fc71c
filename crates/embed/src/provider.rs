//! Which model makes the vectors. Only this machine's settings choose: a tracked file that could
//! name an endpoint would let a repository send code elsewhere.

use std::time::Duration;

use tenet_git::Checkout;

use crate::{EmbedError, Endpoint, ModelFolder};

const DEFAULT_QUERY_TIMEOUT: Duration = Duration::from_secs(2);
const MAX_QUERY_TIMEOUT_MS: u64 = 600_000;

pub enum Provider {
    Local(ModelFolder),
    Endpoint(Endpoint),
}

impl Provider {
    /// Reads `TENET_EMBEDDINGS_*` and git config `tenet.embeddings.*`. The variables win.
    pub fn configured(checkout: &Checkout) -> Result<Self, EmbedError> {
        let config = checkout.run(&["config", "--null", "--list"])?;
        let config = String::from_utf8_lossy(&config);
        let setting = |name: &str| {
            let key = format!("tenet.embeddings.{name}\n");
            let configured = || config.rsplit('\0').find_map(|entry| entry.strip_prefix(&key));
            variable(&variable_name(name))
                .or_else(|| Some(configured()?.trim().to_owned()).filter(|it| !it.is_empty()))
        };
        let Some(url) = setting("url") else {
            return Ok(Self::Local(ModelFolder::of_user()?));
        };
        let model = setting("model").ok_or_else(|| bad("model", "must be set for an endpoint"))?;
        let timeout = match setting("timeout").map(|ms| ms.parse()) {
            None => DEFAULT_QUERY_TIMEOUT,
            Some(Ok(ms @ 1..=MAX_QUERY_TIMEOUT_MS)) => Duration::from_millis(ms),
            Some(_) => return Err(bad("timeout", "must be from 1 to 600000 milliseconds")),
        };
        Endpoint::new(&url, &model, variable(&variable_name("key")), timeout).map(Self::Endpoint)
    }

    pub fn model(&self) -> &str {
        match self {
            Self::Local(folder) => folder.model.name,
            Self::Endpoint(endpoint) => &endpoint.model,
        }
    }

    /// Where texts are sent, if they leave the process.
    pub fn url(&self) -> Option<String> {
        match self {
            Self::Local(_) => None,
            Self::Endpoint(endpoint) => Some(endpoint.url.shown()),
        }
    }

    /// Vectors can be compared only if this is the same for both.
    pub fn identity(&self) -> String {
        let origin = match self {
            Self::Local(folder) => folder.model.revision.to_owned(),
            Self::Endpoint(endpoint) => endpoint.url.shown(),
        };
        format!("{origin}\n{}", self.model())
    }
}

/// An empty variable counts as one that is not set.
pub(crate) fn variable(name: &str) -> Option<String> {
    Some(std::env::var(name).ok()?.trim().to_owned()).filter(|value| !value.is_empty())
}

pub(crate) fn variable_name(setting: &str) -> String {
    format!("TENET_EMBEDDINGS_{}", setting.to_uppercase())
}

pub(crate) fn bad(setting: &str, problem: &'static str) -> EmbedError {
    let name = format!("tenet.embeddings.{setting} (or {})", variable_name(setting));
    EmbedError::Setting { name, problem }
}
