//! JSON with one spelling and one reading, so that every reader of a record agrees.

use serde::Serialize;
use serde::de::{DeserializeOwned, Error};
use serde_json::Value;

use crate::{Digest, RecordError};

/// The JSON of `value` by RFC 8785.
pub fn canonical(value: &impl Serialize) -> Result<Vec<u8>, RecordError> {
    Ok(serde_json_canonicalizer::to_vec(value)?)
}

/// The id of a list that an event holds. Members that are `null` are left out, so a release can add
/// an optional field and change no id.
pub fn id_of(value: &impl Serialize) -> Result<Digest, RecordError> {
    fn prune(value: &mut Value) {
        match value {
            Value::Object(members) => {
                members.retain(|_, it| !it.is_null());
                members.values_mut().for_each(prune);
            }
            Value::Array(items) => items.iter_mut().for_each(prune),
            _ => {}
        }
    }

    let mut value = serde_json::to_value(value)?;
    prune(&mut value);
    canonical(&value).map(Digest::of)
}

/// Reads only what `T` would write, give or take unknown fields and absent nulls. By itself serde
/// also takes a list for an object, an object for a word, and many forms of a time.
pub fn exactly<T: Serialize + DeserializeOwned>(json: &str) -> serde_json::Result<T> {
    let read = serde_json::from_str(json)?;
    if has(&serde_json::from_str(json)?, &serde_json::to_value(&read)?) {
        return Ok(read);
    }
    Err(Error::custom("a value is not in the form that the format gives it"))
}

fn has(given: &Value, written: &Value) -> bool {
    match (given, written) {
        (Value::Object(given), Value::Object(written)) => {
            written.iter().all(|(name, it)| has(given.get(name).unwrap_or(&Value::Null), it))
        }
        (Value::Array(given), Value::Array(written)) => {
            given.len() == written.len() && given.iter().zip(written).all(|(a, b)| has(a, b))
        }
        _ => given == written,
    }
}
