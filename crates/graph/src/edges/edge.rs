use schemars::JsonSchema;
use serde::Serialize;
use tenet_syntax::{SiteKind, SymbolId};

use crate::{FileId, SymbolRef};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Confidence {
    /// Imports, blocks and types lead here.
    Sure,
    /// It is one of several that the site can mean.
    Possible,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum EdgeKind {
    Call,
    Import,
    /// A use as a value or in a type, or a mention in a document.
    Reference,
    Extends,
    Implements,
    /// From a method to the one of a base or an interface that it stands in for.
    Overrides,
    /// From a test case to code outside the tests that it calls itself.
    Tests,
}

impl From<SiteKind> for EdgeKind {
    fn from(kind: SiteKind) -> Self {
        match kind {
            SiteKind::Call => Self::Call,
            SiteKind::Import => Self::Import,
            SiteKind::Reference => Self::Reference,
            SiteKind::Extends => Self::Extends,
            SiteKind::Implements => Self::Implements,
        }
    }
}

/// A symbol, or a file's top level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub file: FileId,
    pub symbol: Option<SymbolId>,
}

impl Place {
    pub fn symbol(self) -> Option<SymbolRef> {
        Some(SymbolRef { file: self.file, symbol: self.symbol? })
    }
}

impl From<SymbolRef> for Place {
    fn from(symbol: SymbolRef) -> Self {
        Self { file: symbol.file, symbol: Some(symbol.symbol) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Edge {
    pub from: Place,
    /// In the file of `from`.
    pub line: u32,
    pub to: Place,
    pub kind: EdgeKind,
    pub confidence: Confidence,
    /// The site's place in the facts of `from`. An edge between two definitions has none.
    pub site: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Edges {
    pub edges: Vec<Edge>,
    /// The place and line of each call that may belong among them, but could not be resolved.
    pub unresolved: Vec<(Place, u32)>,
}

impl Edges {
    pub(super) fn append(&mut self, mut other: Self) {
        self.edges.append(&mut other.edges);
        self.unresolved.append(&mut other.unresolved);
    }
}
