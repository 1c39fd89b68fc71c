use serde::{Deserialize, Serialize};

use crate::program::{NameId, id};

id!(
    /// A symbol's place in its file's list, which is in order of source.
    SymbolId
);

/// Bytes of a file's decoded text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: u32, end: u32) -> Self {
        Self { start, end }
    }

    pub fn is_empty(self) -> bool {
        self.end <= self.start
    }

    pub fn of(self, text: &str) -> &str {
        text.get(self.start as usize..self.end as usize).unwrap_or_default()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SymbolKind {
    Function,
    Method,
    Class,
    Struct,
    Enum,
    Interface,
    Trait,
    Type,
    Module,
    Macro,
    Variable,
    Field,
    Variant,
    /// A case that is written as a call with a title, as in `it("adds", …)`.
    Test,
    Section,
    Package,
    Service,
    Job,
    Schema,
    Route,
    Table,
}

impl SymbolKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Function => "function",
            Self::Method => "method",
            Self::Class => "class",
            Self::Struct => "struct",
            Self::Enum => "enum",
            Self::Interface => "interface",
            Self::Trait => "trait",
            Self::Type => "type",
            Self::Module => "module",
            Self::Macro => "macro",
            Self::Variable => "variable",
            Self::Field => "field",
            Self::Variant => "variant",
            Self::Test => "test",
            Self::Section => "section",
            Self::Package => "package",
            Self::Service => "service",
            Self::Job => "job",
            Self::Schema => "schema",
            Self::Route => "route",
            Self::Table => "table",
        }
    }

    pub fn is_function(self) -> bool {
        matches!(self, Self::Function | Self::Method)
    }

    pub fn is_variable(self) -> bool {
        matches!(self, Self::Variable | Self::Field)
    }

    /// Whether it is read as a part of its parent, and means little alone.
    pub fn is_part(self) -> bool {
        matches!(self, Self::Field | Self::Variant)
    }
}

/// A definition that a person would call by name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Symbol {
    pub kind: SymbolKind,
    pub name: NameId,
    /// `Outer.inner`, unique in the file: a repeat ends in `#2`, `#3` and so on.
    pub qualified: NameId,
    /// The symbol whose source holds this one.
    pub parent: Option<SymbolId>,
    /// The line of its name.
    pub line: u32,
    pub first_line: u32,
    pub last_line: u32,
    /// All of it, with its doc comment, decorators and attributes.
    pub span: Span,
    pub signature: Span,
    pub doc: Span,
    /// Marked in the source as a test, or as only for tests. Its name and path play no part.
    pub is_test: bool,
    /// Marked as one test that a runner reports.
    pub is_test_case: bool,
    /// Under a build condition that does not hold on Linux.
    pub is_dormant: bool,
}

impl Symbol {
    /// The signature on one line.
    pub fn signature_in(&self, text: &str) -> String {
        let signature = self.signature.of(text).split_whitespace().collect::<Vec<_>>().join(" ");
        let signature = signature.replace("( ", "(").replace(", )", ")").replace(" )", ")");
        signature.trim_end_matches([':', '{', ';', ' ']).to_owned()
    }

    /// The doc comment without its comment marks or quotes.
    pub fn doc_in(&self, text: &str) -> String {
        let doc = self.doc.of(text).trim();
        let doc = match doc.strip_prefix("/*") {
            Some(inner) => inner.trim_end_matches("*/"),
            None => doc,
        };
        let lines = doc.lines().map(|line| line.trim().trim_start_matches(['/', '*', '#']).trim());
        lines.collect::<Vec<_>>().join("\n").trim().to_owned()
    }
}
