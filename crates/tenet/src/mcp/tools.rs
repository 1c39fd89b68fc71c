use rmcp::model::{self, JsonObject, MetaObject, ToolAnnotations};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use tenet_ops::commands::{
    analyze, brief, edit, explore, find, graph, inbox, knowledge, learn, remember, show, work,
};
use tenet_ops::{Access, Code, Context, Error, Operation, Page, Render};

use super::schema;

pub(super) struct Tool {
    pub(super) listing: model::Tool,
    pub(super) access: Access,
    pub(super) call: fn(JsonObject, &Context) -> Result<Page, Error>,
}

/// Every schema is in an agent's context at every turn, so they stay within 12 tools and 10 KB.
pub(super) fn all() -> Vec<Tool> {
    vec![
        Tool::of::<brief::Brief>("brief").always_loaded(),
        Tool::of::<find::Find>("find"),
        Tool::of::<show::Show>("show"),
        Tool::of::<graph::Question>("graph"),
        Tool::of::<analyze::Question>("analyze"),
        Tool::of::<explore::Move>("explore").hinting(|it| it.read_only(false).idempotent(false)),
        Tool::of::<edit::Request>("edit").hinting(|it| it.destructive(true)),
        Tool::of::<inbox::Errand>("inbox").hinting(|it| it.idempotent(false)),
        Tool::of::<knowledge::List>("knowledge"),
        Tool::of::<remember::Remember>("remember"),
        Tool::of::<learn::Learn>("learn"),
        Tool::of::<work::Step>("work").hinting(|it| it.idempotent(false).open_world(true)),
    ]
}

impl Tool {
    fn of<O: Operation + DeserializeOwned + JsonSchema>(name: &'static str) -> Self {
        const { assert!(!matches!(O::ACCESS, Access::Decide), "no tool may give a verdict") };
        let (description, input) = schema::flat::<O>();
        let annotations = ToolAnnotations::new()
            .read_only(O::ACCESS == Access::Read)
            .destructive(false)
            .idempotent(true)
            .open_world(false);
        let listing = model::Tool::new(name, description, input).with_annotations(annotations);
        Self { listing, access: O::ACCESS, call: call::<O> }
    }

    fn hinting(mut self, change: fn(ToolAnnotations) -> ToolAnnotations) -> Self {
        self.listing.annotations = self.listing.annotations.take().map(change);
        self
    }

    /// Claude Code otherwise hides a tool until the model searches for it.
    fn always_loaded(mut self) -> Self {
        let meta = JsonObject::from_iter([("anthropic/alwaysLoad".to_owned(), true.into())]);
        self.listing = self.listing.with_meta(MetaObject::from(meta));
        self
    }
}

fn call<O: Operation + DeserializeOwned>(
    arguments: JsonObject,
    context: &Context,
) -> Result<Page, Error> {
    let request: O = serde_json::from_value(arguments.into()).map_err(|error| {
        let message = format!("the arguments do not fit the tool: {error}");
        Error::new(Code::Usage, message, "Follow the tool's input schema.")
    })?;
    Ok(context.perform(request)?.page())
}
