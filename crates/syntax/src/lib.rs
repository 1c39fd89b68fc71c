//! One file in, its [`Facts`] out.
//!
//! Facts depend on a file's text and [`Language`] alone, so they can be kept by content. They
//! hold the file's [`Symbol`]s, and a small language-neutral program that says what its names
//! mean: [`Block`]s of [`Binding`]s, whose values are [`Expr`]s. A [`Site`] is a place that uses
//! one. Nothing here looks at another file: `tenet-graph` evaluates the program across files.

mod builder;
mod condition;
mod facts;
mod go;
mod language;
mod nesting;
mod program;
mod python;
mod rust;
mod script;
mod symbol;
mod text;
mod tree;

pub use condition::is_for_another_platform;
pub use facts::{Facts, Problem};
pub use language::Language;
pub use program::*;
pub use symbol::{Span, Symbol, SymbolId, SymbolKind};
pub use text::{Lines, decode};

use builder::Builder;

/// Reads what it can of `source`. Half-written code gives the facts that were understood, and a
/// [`Facts::problem`].
pub fn extract(language: Language, source: &str) -> Facts {
    let read: fn(&mut Builder) = match language {
        Language::Text => return Facts::default(),
        Language::Python => python::read,
        Language::JavaScript => |builder| script::read(builder, Language::JavaScript),
        Language::TypeScript => |builder| script::read(builder, Language::TypeScript),
        Language::Tsx => |builder| script::read(builder, Language::Tsx),
        Language::Rust => rust::read,
        Language::Go => go::read,
    };
    let facts = nesting::with_stack_for(source, || {
        let mut builder = Builder::new(source);
        read(&mut builder);
        builder.finish()
    });
    facts.unwrap_or_else(|| Facts::unread(Problem::TooDeep))
}
