//! The API's description, made from the requests and answers of its routes.

use std::any::TypeId;
use std::sync::LazyLock;

use clap::Arg;
use schemars::SchemaGenerator;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};
use tenet_ops::commands::reading::Recorded;
use tenet_ops::{Access, Error};

use super::arguments::{Form, form, may_be_bare};
use super::paging::{DEFAULT_SIZE, MAX_SIZE};
use super::routes::{ROUTES, Route};
use super::server::{Change, Served};

pub(super) static DOCUMENT: LazyLock<Value> = LazyLock::new(|| {
    let settings = SchemaSettings::draft2020_12()
        .for_serialize()
        .with(|it| it.definitions_path = "/components/schemas".into());
    let mut schemas = settings.into_generator();
    let mut paths = Map::from_iter(
        ROUTES.iter().map(|route| (format!("/{}", route.path), route.describe(&mut schemas))),
    );
    let (served, error) = (schemas.subschema_for::<Served>(), schemas.subschema_for::<Error>());
    let change = SchemaSettings::draft2020_12()
        .with(|it| it.meta_schema = None)
        .into_generator()
        .into_root_schema_for::<Change>();
    let (served, first) =
        (responses(media("application/json", served.into())), json!([{ "url": "/api/v1" }]));
    paths.extend([
        ("/repos".into(), json!({
            "servers": first,
            "get": { "operationId": "repos", "summary": "List the repositories that you are let in to", "responses": served },
            "post": {
                "operationId": "post_repos",
                "summary": change.get("description"),
                "requestBody": { "content": media("application/json", change.clone().into()) },
                "responses": served,
            },
        })),
        ("/events".into(), json!({ "get": {
            "operationId": "events",
            "summary": "Get an event `position` now, and another whenever the record moves",
            "responses": responses(media("text/event-stream", json!({ "type": "string" }))),
        } })),
        ("/readings".into(), json!({ "post": {
            "operationId": "readings",
            "summary": "Record a reading of the application that the token is named for, once for its `id`",
            "description": "A token needs the scope `readings`.",
            "requestBody": { "content": media("application/json", json!({ "type": "object", "required": ["id"] })) },
            "responses": responses(media("application/json", schemas.subschema_for::<Recorded>().into())),
        } })),
        ("/mcp".into(), json!({ "post": {
            "operationId": "mcp",
            "summary": "Call the MCP tools, over its Streamable HTTP transport",
            "requestBody": { "content": media("application/json", json!({ "type": "object" })) },
            "responses": responses(media("application/json", json!({ "type": "object" }))),
        } })),
    ]);
    let failure =
        json!({ "type": "object", "properties": { "error": error }, "required": ["error"] });
    json!({
        "openapi": "3.1.0",
        "info": { "title": "Tenet", "version": env!("CARGO_PKG_VERSION") },
        "servers": [
            { "url": "/api/v1", "description": "The repository that the server was started in" },
            { "url": "/api/v1/repos/{name}", "description": "Any, by its name", "variables": { "name": { "default": "NAME" } } },
        ],
        "security": [{ "token": [] }],
        "paths": paths,
        "components": {
            "securitySchemes": { "token": { "type": "http", "scheme": "bearer" } },
            "responses": { "Failure": { "description": "Why it was not done", "content": media("application/json", failure) } },
            "schemas": schemas.take_definitions(true),
        },
    })
});

fn media(kind: &str, schema: Value) -> Value {
    json!({ kind: { "schema": schema } })
}

fn responses(content: Value) -> Value {
    json!({ "200": { "description": "The answer", "content": content }, "default": { "$ref": "#/components/responses/Failure" } })
}

impl Route {
    fn describe(&self, schemas: &mut SchemaGenerator) -> Value {
        let (id, inputs) = (self.path.replace(['/', '-'], "_"), self.inputs());
        let text = |text: Option<&clap::builder::StyledStr>| {
            text.map(ToString::to_string).unwrap_or_default()
        };
        let caller = match self.access {
            _ if self.is_own => "Only the launch token may call it.",
            Access::Read => "A token needs the scope `read`.",
            Access::Write => "A token needs the scope `write`.",
            Access::Work => "A token needs the scope `work`.",
            Access::Report => "A token needs the scope `readings`.",
            Access::Decide => "Only a person may call it.",
        };
        let shared = json!({
            "summary": text(self.command.get_about()),
            "description": format!("{}\n\n{caller}", text(self.command.get_long_about())).trim_start(),
            "tags": [self.path.split('/').next()],
            "responses": responses(self.answer(schemas)),
        });
        let required = Vec::from_iter(inputs.iter().filter(|it| it.1).map(|it| &it.0));
        let properties =
            Map::from_iter(inputs.iter().map(|(name, _, schema)| (name.clone(), schema.clone())));
        let body = json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false });
        let (mut post, mut get) = (shared.clone(), shared);
        post["requestBody"] = json!({ "content": media("application/json", body) });
        if !self.is_safe() {
            post["operationId"] = id.into();
            return json!({ "post": post });
        }
        let parameter = |(name, required, schema): &(String, bool, Value)| json!({ "name": name, "in": "query", "required": required, "schema": schema });
        get["parameters"] = inputs.iter().map(parameter).collect();
        (post["operationId"], get["operationId"]) = (format!("post_{id}").into(), id.into());
        json!({ "get": get, "post": post })
    }

    /// Each with its name, and whether it must be given.
    fn inputs(&self) -> Vec<(String, bool, Value)> {
        let mut inputs = Vec::new();
        for (name, arg) in self.arguments() {
            if self.is_upload(arg) {
                let encoded = json!({ "type": "string", "contentEncoding": "base64", "description": format!("In place of `{name}`") });
                inputs.push((format!("{name}_base64"), false, encoded));
                inputs.push((
                    name,
                    false,
                    json!({ "type": "string", "description": "The file's content" }),
                ));
            } else {
                inputs.push((name, arg.is_required_set(), schema(arg)));
            }
        }
        if self.list.is_some() {
            let size = json!({ "type": "integer", "minimum": 1, "maximum": MAX_SIZE, "default": DEFAULT_SIZE });
            inputs.push(("page_size".into(), false, size));
            inputs.push((
                "page".into(),
                false,
                json!({ "type": "string", "description": "The last answer's `next_page`" }),
            ));
        }
        inputs
    }

    fn answer(&self, schemas: &mut SchemaGenerator) -> Value {
        let Some(schema) = self.schema else { return media("*/*", json!({})) };
        let mut more = json!({ "warnings": { "type": "array", "items": { "type": "string" } } });
        if let Some(list) = self.list {
            more["next_page"] = json!({ "type": ["string", "null"], "description": format!("Null at the end of `{list}`") });
            more["item_count"] =
                json!({ "type": "integer", "description": "On all pages together" });
        }
        media(
            "application/json",
            json!({ "allOf": [schema(schemas), { "type": "object", "properties": more }] }),
        )
    }
}

fn schema(arg: &Arg) -> Value {
    let integers = [
        TypeId::of::<usize>(),
        TypeId::of::<u64>(),
        TypeId::of::<u32>(),
        TypeId::of::<u8>(),
        TypeId::of::<i16>(),
    ];
    let is_integer = integers.iter().any(|it| arg.get_value_parser().type_id() == *it);
    let mut schema = match form(arg) {
        Form::Flag => json!({ "type": "boolean" }),
        _ if may_be_bare(arg) => json!({ "type": ["string", "boolean"] }),
        _ => json!({ "type": if is_integer { "integer" } else { "string" } }),
    };
    let choices =
        Vec::from_iter(arg.get_possible_values().iter().map(|it| it.get_name().to_owned()));
    if form(arg) != Form::Flag && !choices.is_empty() {
        schema["enum"] = choices.into();
    }
    if let [default] = arg.get_default_values() {
        let default = default.to_string_lossy();
        schema["default"] =
            default.parse::<i64>().ok().filter(|_| is_integer).map_or(default.into(), Value::from);
    }
    if form(arg) == Form::Many {
        schema = json!({ "type": "array", "items": schema });
    }
    let help = arg.get_help().map(ToString::to_string).unwrap_or_default();
    schema["description"] = help.replace(", or `-` to read it from standard input", "").into();
    schema
}
