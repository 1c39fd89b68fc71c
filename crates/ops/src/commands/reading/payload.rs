//! The JSON that an application sends.

use serde::Deserialize;
use serde_json::Value;
use tenet_state::{ReadingId, Signal};
use tenet_team::MAX_READING_BYTES;

use crate::{Code, Error, text};

pub(super) struct Payload {
    pub(super) id: ReadingId,
    /// In one spelling, so that the same reading is the same receipt however it was laid out.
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
        let body = str::from_utf8(body).map_err(|_| malformed("it is not UTF-8"))?;
        let mut object =
            match serde_json::from_str(body.trim_start_matches('\u{feff}')).map_err(malformed)? {
                Value::Object(object) => object,
                _ => return Err(malformed("it is not an object")),
            };
        let id = match object.get("id") {
            Some(Value::String(id)) => id.clone(),
            Some(Value::Number(id)) => id.to_string(),
            _ => return Err(malformed("it has no `id` that is a string or a number")),
        };
        let concern = object.get("concern").filter(|it| !it.is_null()).map(Concern::of);
        object.sort_keys();
        object.values_mut().for_each(Value::sort_all_objects);
        let json = Value::from(object).to_string();
        Ok(Self { id: id.try_into().map_err(malformed)?, json, concern })
    }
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
