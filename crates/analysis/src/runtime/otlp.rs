//! Traces in OTLP's JSON encoding: one export, or one a line as the collector's file exporter writes.

use serde::Deserialize;
use serde_json::Value;

use super::Malformed;

/// The attributes of a resource that say which commit ran, the current convention first.
const REVISIONS: [&str; 3] =
    ["vcs.ref.head.revision", "vcs.repository.ref.revision", "git.commit.sha"];

pub(super) struct Span {
    /// The trace's and its own.
    pub(super) id: (String, String),
    pub(super) parent: String,
    pub(super) name: String,
    /// With its type or module, if the trace says those.
    pub(super) function: Option<String>,
    pub(super) path: Option<String>,
    pub(super) line: Option<u32>,
    pub(super) revision: Option<String>,
    pub(super) nanoseconds: u64,
    pub(super) has_failed: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Export {
    #[serde(alias = "resource_spans", alias = "batches")]
    resource_spans: Vec<ResourceSpans>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ResourceSpans {
    resource: Resource,
    #[serde(alias = "scope_spans")]
    scope_spans: Vec<ScopeSpans>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Resource {
    attributes: Vec<Attribute>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ScopeSpans {
    spans: Vec<Written>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Written {
    #[serde(alias = "trace_id")]
    trace_id: String,
    #[serde(alias = "span_id")]
    span_id: String,
    #[serde(alias = "parent_span_id")]
    parent_span_id: Option<String>,
    name: String,
    #[serde(alias = "start_time_unix_nano")]
    start_time_unix_nano: Value,
    #[serde(alias = "end_time_unix_nano")]
    end_time_unix_nano: Value,
    attributes: Vec<Attribute>,
    status: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Attribute {
    key: String,
    value: Value,
}

pub(super) fn read(text: &str) -> Result<Vec<Span>, Malformed> {
    let mut spans = Vec::new();
    for export in serde_json::Deserializer::from_str(text).into_iter::<Export>() {
        let export = export.map_err(|error| Malformed {
            line: None,
            why: format!("it is not OTLP as JSON: {error}"),
        })?;
        for ResourceSpans { resource, scope_spans } in export.resource_spans {
            let revision = attribute(&resource.attributes, &REVISIONS);
            spans.extend(
                scope_spans.into_iter().flat_map(|it| it.spans).map(|it| it.span(revision.clone())),
            );
        }
    }
    Ok(spans)
}

impl Written {
    fn span(self, revision: Option<String>) -> Span {
        let own = |keys: &[&str]| attribute(&self.attributes, keys);
        let namespace = own(&["code.namespace"]).map(|it| it + ".").unwrap_or_default();
        let [start, end] = [&self.start_time_unix_nano, &self.end_time_unix_nano]
            .map(|it| plain(it).parse::<u64>().unwrap_or(0));
        Span {
            function: own(&["code.function.name", "code.function"]).map(|it| namespace + &it),
            path: own(&["code.file.path", "code.filepath"]),
            line: own(&["code.line.number", "code.lineno"]).and_then(|it| it.parse().ok()),
            nanoseconds: end.saturating_sub(start),
            has_failed: matches!(&*plain(&self.status["code"]), "2" | "STATUS_CODE_ERROR"),
            id: (self.trace_id.to_lowercase(), self.span_id.to_lowercase()),
            parent: self.parent_span_id.unwrap_or_default().to_lowercase(),
            name: self.name,
            revision,
        }
    }
}

fn attribute(all: &[Attribute], keys: &[&str]) -> Option<String> {
    let found = keys.iter().find_map(|key| all.iter().find(|it| it.key == *key))?;
    Some(plain(found.value.as_object()?.values().next()?)).filter(|it| !it.is_empty())
}

/// A number of 64 bits may be written as a string or as a number.
fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
