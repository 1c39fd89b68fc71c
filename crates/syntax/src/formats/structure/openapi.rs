//! The schemas and operations of OpenAPI 3 and Swagger 2.

use heck::{ToLowerCamelCase, ToSnakeCase, ToUpperCamelCase};

use super::tree::Node;
use super::yaml;
use crate::builder::Builder;
use crate::{Format, Space, SymbolKind};

const METHODS: [&str; 8] = ["get", "put", "post", "delete", "options", "head", "patch", "trace"];
const SCHEMA_POINTERS: [&str; 2] = ["/components/schemas/", "/definitions/"];

pub(crate) fn read(b: &mut Builder, format: Format) {
    if !states_version(b.source) {
        return;
    }
    let api = if format == Format::Json { Node::of_json(b) } else { yaml::parse(b) };
    if api.get("openapi").or(api.get("swagger")).is_none() {
        // Some other file that mentions a version, in a dialect that is none of our business.
        b.facts.problem = b.facts.problem.filter(|_| b.source.contains("paths"));
        return;
    }
    for (key, value) in api.entries() {
        match key.text() {
            "paths" | "webhooks" => value.entries().iter().for_each(|it| path(b, it)),
            "definitions" => schemas(b, value.entries()),
            "components" => schemas(b, value.entries_at("schemas")),
            _ => {}
        }
    }
}

/// Most YAML and JSON is something else, and is not worth parsing to find that out.
fn states_version(source: &str) -> bool {
    ["openapi", "swagger"].into_iter().any(|key| {
        memchr::memmem::find_iter(source.as_bytes(), key).any(|at| {
            let after = source[at + key.len()..].trim_start_matches(['"', '\'', ' ']);
            let value = after.strip_prefix(':').map(|it| it.trim_start_matches(['"', '\'', ' ']));
            value.is_some_and(|value| value.starts_with("3.") || value.starts_with("2.0"))
        })
    })
}

fn path(b: &mut Builder, (path, item): &(Node, Node)) {
    for entry @ (key, value) in item.entries() {
        b.within = None;
        if METHODS.contains(&key.text()) {
            let name = format!("{} {}", key.text().to_uppercase(), path.text());
            b.open_entry(SymbolKind::Route, &name, entry);
            value.get("operationId").inspect(|id| handler(b, id));
        }
        references(b, key.text(), value);
    }
}

/// Generators spell an operation's id as their language spells a function.
fn handler(b: &mut Builder, id: &Node) {
    let (qualifier, name) = id.text().rsplit_once('.').unwrap_or(("", id.text()));
    let mut spellings = vec![
        name.into(),
        name.to_snake_case(),
        name.to_lower_camel_case(),
        name.to_upper_camel_case(),
    ];
    spellings.sort();
    spellings.dedup();
    for name in spellings {
        b.link_code(&[qualifier], &name, Space::Any, id.span.start);
    }
}

fn schemas(b: &mut Builder, schemas: &[(Node, Node)]) {
    for entry @ (name, schema) in schemas {
        b.open_entry(SymbolKind::Schema, name.text(), entry);
        b.link_model(name.text().rsplit('.').next().unwrap_or_default(), name.span.start);
        references(b, "", schema);
    }
}

fn references(b: &mut Builder, key: &str, node: &Node) {
    node.each_text(key, &mut |key, target| {
        if key != "$ref" || target.text().contains("://") {
            return;
        }
        let (file, pointer) = target.text().split_once('#').unwrap_or((target.text(), ""));
        let schema = SCHEMA_POINTERS.iter().find_map(|start| pointer.strip_prefix(start));
        let schema = schema.and_then(|rest| rest.split('/').next()).unwrap_or_default();
        if file.is_empty() {
            b.link_node(schema, target.span.start);
        } else {
            let file = [format!("./{file}")];
            b.link_file(&file, target.span.start);
            b.link_in_file(&file, schema, target.span.start);
        }
    });
}
