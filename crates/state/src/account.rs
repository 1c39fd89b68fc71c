//! Who someone is to an identity provider or a forge.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Refusal;

const MAX_BYTES: usize = 255;

/// An email is never enough, since a provider can let it pass to another.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Account {
    /// The provider's `iss`, or the address of a forge.
    pub issuer: String,
    /// Its `sub`, or a forge's number for the user.
    pub subject: String,
}

impl Account {
    pub(crate) fn check(&self) -> Result<(), Refusal> {
        let is_plain = |text: &str| {
            (1..=MAX_BYTES).contains(&text.len())
                && text.bytes().all(|it| it == b' ' || it.is_ascii_graphic())
        };
        if is_plain(&self.issuer) && is_plain(&self.subject) {
            return Ok(());
        }
        Err(Refusal::Malformed(format!(
            "an issuer and a subject have 1 to {MAX_BYTES} printable ASCII characters each"
        )))
    }
}

impl fmt::Display for Account {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` at {}", self.subject, self.issuer)
    }
}
