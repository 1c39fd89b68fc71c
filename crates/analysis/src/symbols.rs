//! What several analyses ask of a symbol.

use tenet_graph::{
    Facts, Index, Language, Lines, Place, Symbol, SymbolId, SymbolKind, SymbolRef, is_test_code,
};
use tenet_syntax::{Binding, BlockId, Token, TokenKind, tokens};

pub(crate) fn kind_of(index: &Index, place: Place) -> Option<SymbolKind> {
    place.symbol().map(|symbol| index.symbol(symbol).kind)
}

pub(crate) fn parent(index: &Index, place: Place) -> Option<Place> {
    index.symbol(place.symbol()?).parent.map(|parent| Place { symbol: Some(parent), ..place })
}

pub(crate) fn is_test(index: &Index, place: Place) -> bool {
    is_test_code(index.path(place.file), index.facts(place.file), place.symbol)
}

pub(crate) fn lines(symbol: &Symbol) -> u32 {
    symbol.last_line - symbol.first_line + 1
}

/// `Outer` of `Outer.inner`, also where the source does not nest them.
pub(crate) fn owner(index: &Index, place: Place) -> Option<&str> {
    Some(index.name(place.symbol()?).rsplit_once('.')?.0)
}

/// Its tokens without comments, with spans that count in the file.
pub(crate) fn code_of<'s>(
    language: Language,
    source: &'s str,
    symbol: &Symbol,
) -> impl Iterator<Item = Token<'s>> + use<'s> {
    let (start, doc) = (symbol.span.start, symbol.doc);
    let all = tokens(language, symbol.span.of(source)).map(move |mut token| {
        (token.span.start, token.span.end) = (token.span.start + start, token.span.end + start);
        token
    });
    all.filter(move |it| {
        it.kind != TokenKind::Comment
            && (doc.is_empty() || doc.start < it.span.start || it.span.end < doc.end)
    })
}

/// The names that a method takes from its own object, as in `self.name`, each with its line.
pub(crate) fn own_members(index: &Index, method: SymbolRef) -> Vec<(&str, u32)> {
    let (source, symbol) = (index.kept_source(method.file), index.symbol(method));
    let code = Vec::from_iter(code_of(index.language(method.file), source, symbol));
    let lines = Lines::of(symbol.span.of(source));
    let members = code.windows(3).filter(|it| {
        matches!((it[0].text, it[1].text, it[2].kind), ("self" | "this", ".", TokenKind::Word))
    });
    let line =
        |token: &Token| symbol.first_line + lines.line_at(token.span.start - symbol.span.start) - 1;
    members.map(|it| (it[2].text, line(&it[2]))).collect()
}

/// Whether a module of JavaScript or TypeScript exports it. False in every other language.
pub fn is_exported(index: &Index, symbol: SymbolRef) -> bool {
    exports(index.language(symbol.file), index.facts(symbol.file), symbol.symbol)
}

/// Only a module of JavaScript or TypeScript exports anything.
pub(crate) fn exports(language: Language, facts: &Facts, id: SymbolId) -> bool {
    let has_exports =
        language.family() == Language::TypeScript && facts.blocks.len() > BlockId::EXPORTS.index();
    let Symbol { name, parent, .. } = facts.symbol(id);
    // `export { name }` binds no symbol.
    let is_it = |it: &Binding| it.symbol == Some(id) || (parent.is_none() && it.name == *name);
    has_exports && facts.bindings[facts.bindings_of(BlockId::EXPORTS)].iter().any(is_it)
}
