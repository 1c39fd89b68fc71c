//! One file in, its [`Facts`] out.
//!
//! Facts depend on a file's text and [`Language`] alone, so they can be kept by content. They
//! hold the file's [`Symbol`]s, and a small language-neutral program that says what its names
//! mean: [`Block`]s of [`Binding`]s, whose values are [`Expr`]s. A [`Site`] is a place that uses
//! one. Nothing here looks at another file: `tenet-graph` evaluates the program across files.

mod builder;
mod colour;
mod condition;
mod dialects;
mod extent;
mod facts;
mod formats;
mod go;
mod grammar;
mod language;
mod nesting;
mod pattern;
mod program;
mod python;
pub mod routine;
mod rust;
mod script;
mod shape;
mod symbol;
mod text;
mod token;
mod tree;
mod walker;

pub use colour::{Colour, colours};
pub use condition::is_for_another_platform;
pub use extent::pinned_text;
pub use facts::{Facts, Problem};
pub use formats::{Citation, Cited, Claims, Format, Statement};
pub use language::Language;
pub use pattern::{Matches, Pattern};
pub use program::*;
pub use shape::Shape;
pub use symbol::{Span, Symbol, SymbolId, SymbolKind};
pub use text::{Lines, NoText, decode, text_of};
pub use token::{Token, TokenKind, tokens};

use builder::Builder;

/// Reads what it can of `source`. Half-written code gives the facts that were understood, and a
/// [`Facts::problem`].
pub fn extract(language: Language, source: &str) -> Facts {
    if language == Language::Text {
        return Facts::default();
    }
    let facts = || {
        let mut builder = Builder::new(source);
        read(language, &mut builder);
        builder.finish()
    };
    match language {
        // Their readers do not recurse, and brackets in prose need not close.
        Language::Format(format) if format.is_document() => facts(),
        _ => nesting::with_stack_for(source, facts)
            .unwrap_or_else(|| Facts::unread(Problem::TooDeep)),
    }
}

fn read(language: Language, builder: &mut Builder) {
    match language {
        Language::Text => {}
        Language::Python => python::read(builder),
        Language::JavaScript | Language::TypeScript | Language::Tsx => {
            script::read(builder, language)
        }
        Language::Rust => rust::read(builder),
        Language::Go => go::read(builder),
        Language::Java => dialects::java::DIALECT.read(builder),
        Language::Kotlin => dialects::kotlin::DIALECT.read(builder),
        Language::Scala => dialects::scala::DIALECT.read(builder),
        Language::CSharp => dialects::csharp::DIALECT.read(builder),
        Language::C | Language::Cpp => dialects::c::read(builder, language),
        Language::Ruby => dialects::ruby::DIALECT.read(builder),
        Language::Php => dialects::php::DIALECT.read(builder),
        Language::Swift => dialects::swift::DIALECT.read(builder),
        Language::Bash => dialects::bash::DIALECT.read(builder),
        Language::Format(format) => format.read(builder),
    }
}
