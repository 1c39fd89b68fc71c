//! The JSON that an application sends.

use serde::Deserialize;
use serde_json::Value;
use tenet_state::{ReadingId, Signal};
use tenet_team::MAX_READING_BYTES;

use crate::{Code, Error, text};

pub(super) struct Payload {
    pub(super) id: ReadingId,
    /// As it was sent, since a parser would round a long number.
    pub(super) json: String,
    /// A reading is kept even if its concern makes no sense.
    pub(super) concern: Option<Result<Concern, Error>>,
}

#[derive(Clone, Deserialize)]
pub(super) struct Concern {
    pub(super) source: String,
    pub(super) text: String,
    #[serde(default = "middling")]
    pub(super) severity: u8,
}

fn middling() -> u8 {
    3
}

pub(super) fn too_large() -> Error {
    let message = format!("a reading has at most {} KiB", MAX_READING_BYTES >> 10);
    Error::new(Code::TooLarge, message, "Send a summary, or a link to the rest.")
}

fn malformed(why: impl std::fmt::Display) -> Error {
    let hint = r#"Send one JSON object in UTF-8, such as {"id": "p95-0412", "ms": 840}."#;
    Error::new(Code::BadText, format!("the reading is malformed: {why}"), hint)
}

impl Payload {
    pub(super) fn parse(body: &[u8]) -> Result<Self, Error> {
        if body.len() > MAX_READING_BYTES {
            return Err(too_large());
        }
        let json = str::from_utf8(body).map_err(|_| malformed("it is not UTF-8"))?;
        let json = json.trim_start_matches('\u{feff}').trim().to_owned();
        let Value::Object(object) = serde_json::from_str(&json).map_err(malformed)? else {
            return Err(malformed("it is not an object"));
        };
        let id = match object.get("id") {
            Some(Value::String(id)) => id.clone(),
            Some(Value::Number(id)) if !id.is_f64() => id.to_string(),
            _ => {
                return Err(malformed("it has no `id` that is a string, or an integer of 64 bits"));
            }
        };
        let concern = object.get("concern").filter(|it| !it.is_null()).map(Concern::of);
        Ok(Self { id: id.try_into().map_err(malformed)?, json, concern })
    }
}

/// However each is laid out.
pub(super) fn is_same(json: &str, other: &str) -> bool {
    serde_json::from_str::<Value>(json).ok() == serde_json::from_str(other).ok()
}

impl Concern {
    fn of(value: &Value) -> Result<Self, Error> {
        let unlike = || {
            malformed("a `concern` has a `source`, a `text`, and may have a `severity` from 1 to 5")
        };
        let concern =
            Self::deserialize(value).ok().filter(|it| Signal::SEVERITIES.contains(&it.severity));
        let concern = concern.ok_or_else(unlike)?;
        Ok(Self { text: text::ENTRY.cleaned(&concern.text)?.ok_or_else(unlike)?, ..concern })
    }
}
