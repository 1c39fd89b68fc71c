//! Vue and Svelte: one component a file, with scripts and a template.

mod markup;
mod options;
mod uses;

use crate::builder::{Builder, Declaration};
use crate::{BlockId, BlockKind, ExprId, Format, Language, Space, Span, SymbolKind, script};

/// The name of any default export that has none of its own.
const DEFAULT: &str = "default";

pub(super) fn read(b: &mut Builder, format: Format) {
    let markup = markup::scan(b.source, format);
    let language = match markup.script_language {
        "ts" | "typescript" => Language::TypeScript,
        "tsx" => Language::Tsx,
        _ => Language::JavaScript,
    };
    let code = only(b.source, &markup.scripts);

    // Symbols are kept in order of source.
    let is_declared = code.lines().any(|line| line.trim_start().starts_with("export default"));
    let is_first = markup.scripts.first().is_none_or(|first| markup.template.start < first.start);
    let declare = |b: &mut Builder| {
        b.symbol(Declaration::new(
            SymbolKind::Class,
            DEFAULT,
            markup.template.start,
            markup.template,
        ))
    };
    let early = (!is_declared && is_first).then(|| declare(b));
    script::read_text(b, language, &code);
    let implied = early.or_else(|| (!is_declared).then(|| declare(b)));
    if implied.is_some() {
        b.define(BlockId::EXPORTS, DEFAULT, Space::Any, ExprId::UNKNOWN, implied);
    }

    let facts = &b.facts;
    let component =
        facts.symbol_ids().find(|&id| facts.name(facts.symbol(id).qualified) == DEFAULT);
    b.block = b.new_block(BlockKind::Function, Some(BlockId::FILE));
    if let Some(component) = component {
        options::bind(b, component);
    }
    b.within = component;
    uses::read(b, &markup, format);
}

/// A text of the same length as `source`, which is blank outside the scripts.
fn only(source: &str, scripts: &[Span]) -> String {
    let mut code = String::with_capacity(source.len());
    for script in scripts {
        code.extend(std::iter::repeat_n('\n', script.start as usize - code.len()));
        code.push_str(script.of(source));
    }
    code
}
