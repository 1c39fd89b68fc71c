use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;
use tenet_graph::{Confidence, EdgeKind, Index, Place};

/// A line, and the symbol that holds it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Spot {
    pub path: String,
    /// Null outside every symbol.
    pub symbol: Option<String>,
    pub line: u32,
}

impl Spot {
    pub(crate) fn new(index: &Index, place: Place, line: u32) -> Self {
        let symbol = place.symbol().map(|symbol| index.name(symbol).to_owned());
        Self { path: index.path(place.file).to_owned(), symbol, line }
    }

    /// Where a place is defined.
    pub(crate) fn of(index: &Index, place: Place) -> Self {
        Self::new(index, place, place.symbol().map_or(1, |symbol| index.symbol(symbol).line))
    }

    /// The symbol, or else the file.
    pub(crate) fn name(&self) -> &str {
        self.symbol.as_deref().unwrap_or(&self.path)
    }

    /// As commands take it.
    pub fn scope(&self) -> String {
        self.symbol.as_ref().map_or_else(|| self.path.clone(), |it| format!("{}::{it}", self.path))
    }
}

impl fmt::Display for Spot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}:{}  {}",
            self.path,
            self.line,
            self.symbol.as_deref().unwrap_or("(top level)")
        )
    }
}

pub(crate) fn verb(kind: EdgeKind) -> &'static str {
    match kind {
        EdgeKind::Call => "calls",
        EdgeKind::Import => "imports",
        EdgeKind::Extends => "extends",
        EdgeKind::Implements => "implements",
        EdgeKind::Overrides => "overrides",
        EdgeKind::Reference | EdgeKind::Tests => "uses",
    }
}

/// What follows a line about something that is not sure.
pub(crate) fn doubt(confidence: Confidence) -> &'static str {
    if confidence == Confidence::Sure { "" } else { "  (possible)" }
}
