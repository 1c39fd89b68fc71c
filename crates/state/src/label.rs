use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The name of an entry, a group or a family. None can be mistaken for the start of an id.
#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(try_from = "String")]
pub struct Label(String);

#[derive(Debug, thiserror::Error)]
#[error(
    "a name has 1 to 64 lower-case letters, digits and `-_./`, starts with a letter or a digit, \
     and is not made of four or more hex digits alone"
)]
pub struct InvalidLabel;

impl TryFrom<String> for Label {
    type Error = InvalidLabel;

    fn try_from(text: String) -> Result<Self, InvalidLabel> {
        let is_letter = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
        let is_plain = text.chars().all(|c| is_letter(c) || "-_./".contains(c));
        let is_id = text.len() >= 4 && text.chars().all(|c| c.is_ascii_hexdigit());
        let is_valid = text.starts_with(is_letter) && text.len() <= 64 && is_plain && !is_id;
        if is_valid { Ok(Self(text)) } else { Err(InvalidLabel) }
    }
}

impl FromStr for Label {
    type Err = InvalidLabel;

    fn from_str(typed: &str) -> Result<Self, InvalidLabel> {
        typed.trim().to_ascii_lowercase().try_into()
    }
}

impl Label {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
