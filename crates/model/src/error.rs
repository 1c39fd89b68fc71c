//! Why a call gave no reply, in words that are safe to record.

use genai::webc;
use tenet_http::{Url, cause};

use crate::Prompt;

/// A server's words that share a run this long with the prompt are taken for an echo of it.
const ECHO_CHARS: usize = 20;

/// Each message follows "the model ".
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CallError {
    #[error("could not be reached: {0}")]
    Unreachable(String),
    #[error("answered with status {status}{}", quoted(message))]
    Refused { status: u16, message: String },
    #[error("was still busy after {tries} tries")]
    RateLimited { tries: u32 },
    #[error("gave a reply that {0}")]
    Garbled(String),
    #[error("did not answer in time")]
    TimedOut,
    #[error("was stopped before it answered")]
    Stopped,
}

impl CallError {
    /// Whether the model may have done work that will be billed, though no count of it came back.
    pub fn may_have_cost(&self) -> bool {
        matches!(self, Self::Garbled(_) | Self::TimedOut | Self::Stopped)
    }

    pub(crate) fn wrong_shape() -> Self {
        Self::Garbled("does not have the shape of its API".to_owned())
    }

    /// genai's own messages hold the request and the whole address, so none is passed on.
    pub(crate) fn of(error: &genai::Error, url: &Url, key: Option<&str>, prompt: &Prompt) -> Self {
        let error = match error {
            genai::Error::WebModelCall { webc_error, .. } => webc_error,
            genai::Error::ChatResponseGeneration { .. } => return Self::wrong_shape(),
            _ => return Self::Unreachable("the request could not be written".to_owned()),
        };
        match error {
            webc::Error::ResponseFailedStatus { status, body, .. } => {
                let message = without_echo(&url.reason(body.as_bytes(), key), prompt);
                Self::Refused { status: status.as_u16(), message }
            }
            webc::Error::Reqwest(error) if error.is_connect() || error.is_builder() => {
                Self::unreachable(url, error)
            }
            webc::Error::Reqwest(_) => Self::Garbled("broke off".to_owned()),
            _ => Self::Garbled("is not JSON".to_owned()),
        }
    }

    pub(crate) fn unreachable(url: &Url, error: &(dyn std::error::Error + 'static)) -> Self {
        Self::Unreachable(format!("{}: {}", url.shown(), cause(error).to_lowercase()))
    }
}

fn quoted(message: &str) -> String {
    if message.is_empty() { String::new() } else { format!(": \"{message}\"") }
}

/// Some servers quote the request that they refuse, and a prompt may be protected.
fn without_echo(reason: &str, prompt: &Prompt) -> String {
    let prompt = prompt.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
    let reason: Vec<char> = reason.chars().collect();
    let mut masked = reason.clone();
    for (at, run) in reason.windows(ECHO_CHARS).enumerate() {
        if prompt.contains(&String::from_iter(run)) {
            masked[at..at + ECHO_CHARS].fill('…');
        }
    }
    masked.dedup_by(|next, last| (*next, *last) == ('…', '…'));
    String::from_iter(masked)
}
