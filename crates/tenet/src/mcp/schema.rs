//! Schemas plain enough for every host, and arguments as loose as hosts send them.

use rmcp::model::JsonObject;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

/// A request's description and its input schema. Some hosts reject `$ref`, a list of types or
/// `format`, so only what all of them accept is kept.
pub(super) fn flat<T: JsonSchema>() -> (String, JsonObject) {
    let settings = SchemaSettings::draft2020_12().with(|it| it.inline_subschemas = true);
    let full = settings.into_generator().into_root_schema_for::<T>().to_value();
    let properties = full["properties"].as_object().into_iter().flatten();
    let properties: JsonObject =
        properties.map(|(name, it)| (name.clone(), property(it))).collect();
    let mut schema = JsonObject::new();
    schema.insert("type".to_owned(), "object".into());
    schema.insert("properties".to_owned(), properties.into());
    if let Some(required) = full.get("required") {
        schema.insert("required".to_owned(), required.clone());
    }
    (prose(&full["description"]), schema)
}

fn property(full: &Value) -> Value {
    // An optional value's types are its own and then `null`.
    let kind = full["type"].get(0).unwrap_or(&full["type"]);
    let mut flat = json!({ "type": kind });
    // Later paragraphs are for `--help`, which has the room. A name that says all has an empty one.
    if let Some(about) = full["description"]
        .as_str()
        .and_then(|it| it.split("\n\n").next())
        .filter(|it| !it.is_empty())
    {
        flat["description"] = about.replace('\n', " ").into();
    }
    if let Some(choices) = full["enum"].as_array() {
        flat["enum"] = choices.iter().filter(|choice| !choice.is_null()).cloned().collect();
    }
    if let Some(items) = full.get("items") {
        flat["items"] = json!({ "type": items["type"] });
    }
    flat
}

/// Two paragraphs of a doc comment on one line. The first has no full stop, as is usual in help.
fn prose(comment: &Value) -> String {
    Vec::from_iter(comment.as_str().unwrap_or_default().split("\n\n").take(2))
        .join(". ")
        .replace('\n', " ")
}

/// Gives each argument the type that the schema names, where it can only have meant that.
pub(super) fn coerce(arguments: JsonObject, schema: &JsonObject) -> JsonObject {
    let coerced = arguments.into_iter().filter_map(|(name, value)| {
        let kind = schema["properties"][&name]["type"].as_str();
        let value = match (kind, value) {
            (Some(_), Value::Null) => return None,
            (Some(_), Value::String(text)) if text.is_empty() && !is_required(schema, &name) => {
                return None;
            }
            (Some("integer" | "boolean"), Value::String(text)) => {
                serde_json::from_str(&text.to_lowercase()).unwrap_or(Value::String(text))
            }
            (Some("integer"), Value::Number(number)) => {
                let whole = number.as_f64().filter(|it| it.fract() == 0.0 && *it >= 0.0);
                whole.map_or(Value::Number(number), |whole| json!(whole as u64))
            }
            (Some("array"), Value::String(text)) => {
                serde_json::from_str::<Vec<String>>(&text).unwrap_or_else(|_| vec![text]).into()
            }
            (Some("string"), Value::Number(number)) => number.to_string().into(),
            (_, value) => value,
        };
        Some((name, value))
    });
    coerced.collect()
}

fn is_required(schema: &JsonObject, name: &str) -> bool {
    let required = schema.get("required").and_then(Value::as_array);
    required.is_some_and(|required| required.iter().any(|it| it == name))
}
