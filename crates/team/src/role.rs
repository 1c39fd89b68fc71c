use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a login may do. Each may do all that the one before may.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    Reader,
    /// Appends, and announces it.
    Writer,
    /// Projects, and takes readings off the bus.
    Server,
    /// Owns the schema. Only the database's operator makes one.
    Admin,
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Reader => "reader",
            Self::Writer => "writer",
            Self::Server => "server",
            Self::Admin => "admin",
        })
    }
}

/// It is safe inside an SQL identifier, a subject and a URL.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct LoginName(String);

#[derive(Debug, thiserror::Error)]
#[error("a login's name has 1 to 32 lower-case letters, digits, `-` and `_`")]
pub struct InvalidName;

impl FromStr for LoginName {
    type Err = InvalidName;

    fn from_str(text: &str) -> Result<Self, InvalidName> {
        let is_plain = |c: char| matches!(c, 'a'..='z' | '0'..='9' | '-' | '_');
        let is_valid = (1..=32).contains(&text.len()) && text.chars().all(is_plain);
        is_valid.then(|| Self(text.to_owned())).ok_or(InvalidName)
    }
}

impl fmt::Display for LoginName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
