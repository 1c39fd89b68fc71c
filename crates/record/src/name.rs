//! Short texts that sit in the chain itself, where nothing can be erased, so each has a strict
//! form.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Digest, RecordError};

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct InvalidName(&'static str);

macro_rules! name_type {
    ($(#[$doc:meta])* $name:ident, $valid:expr, $rule:literal) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, schemars::JsonSchema)]
        #[serde(try_from = "String")]
        pub struct $name(String);

        impl TryFrom<String> for $name {
            type Error = InvalidName;

            fn try_from(text: String) -> Result<Self, InvalidName> {
                let valid: fn(&str) -> bool = $valid;
                if valid(&text) { Ok(Self(text)) } else { Err(InvalidName($rule)) }
            }
        }

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&self.0)
            }
        }
    };
}

name_type! {
    /// An address with its ASCII letters in lower case.
    Email,
    |text| {
        let refused = |c: char| c.is_control() || c == ' ' || c.is_ascii_uppercase();
        (1..=254).contains(&text.len()) && !text.contains(refused)
    },
    "an email has 1 to 254 bytes, and no space or control code"
}

impl FromStr for Email {
    type Err = InvalidName;

    fn from_str(typed: &str) -> Result<Self, InvalidName> {
        typed.trim().to_ascii_lowercase().try_into()
    }
}

name_type! {
    /// The agent that acted for a person.
    AgentName,
    |text| (1..=AgentName::MAX_BYTES).contains(&text.len()) && text.chars().all(is_plain),
    "an agent's name has 1 to 64 letters, digits and `-_.:/@`"
}

impl AgentName {
    const MAX_BYTES: usize = 64;

    /// The nearest valid name. An agent with an odd name must still count as an agent.
    pub fn nearest(typed: &str) -> Self {
        let plain = typed.trim().chars().map(|c| if is_plain(c) { c } else { '-' });
        let name: String = plain.take(Self::MAX_BYTES).collect();
        Self(if name.is_empty() { "agent".to_owned() } else { name })
    }
}

name_type! {
    /// Names one event among those of its actor, so that a retry is not a second act.
    RequestId,
    |text| (1..=160).contains(&text.len()) && text.chars().all(|c| is_plain(c) || c == '#'),
    "a request id has 1 to 160 letters, digits and `-_.:/@#`"
}

impl RequestId {
    pub fn random() -> Result<Self, RecordError> {
        Ok(Self(Digest::random()?.to_string()[..32].to_owned()))
    }

    /// The id of the event by which a request's author joins, ahead of the request's own.
    pub fn for_joining(&self) -> Self {
        Self(format!("{self}#0"))
    }

    /// The id of one event of a request that makes several. The first keeps the request's own.
    pub fn nth(&self, index: usize) -> Self {
        if index == 0 { self.clone() } else { Self(format!("{self}#{}", index + 1)) }
    }
}

impl FromStr for RequestId {
    type Err = InvalidName;

    /// An id that a caller chose, which leaves room for the suffix of [`RequestId::nth`].
    fn from_str(typed: &str) -> Result<Self, InvalidName> {
        let typed = typed.trim();
        if (1..=128).contains(&typed.len()) && typed.chars().all(is_plain) {
            Ok(Self(typed.to_owned()))
        } else {
            Err(InvalidName("a request id has 1 to 128 letters, digits and `-_.:/@`"))
        }
    }
}

name_type! {
    /// An SSH key, by the fingerprint that `ssh-keygen -l` prints.
    KeyId,
    |text| {
        let is_base64 = |c: char| c.is_ascii_alphanumeric() || "+/".contains(c);
        text.strip_prefix("SHA256:").is_some_and(|it| it.len() == 43 && it.chars().all(is_base64))
    },
    "a key's fingerprint is `SHA256:` and 43 digits of base64"
}

fn is_plain(c: char) -> bool {
    c.is_ascii_alphanumeric() || "-_.:/@".contains(c)
}
