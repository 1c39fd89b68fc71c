//! The parts of some code that a reader wants to tell apart.

use std::ops::Range;

use tree_sitter::Node;

use crate::{Language, grammar};

const MAX_BYTES: usize = 256 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colour {
    Comment,
    Text,
    Constant,
    Keyword,
    Type,
    /// The name of what is defined or called.
    Name,
}

/// In order, and none overlaps another. `source` can be any fragment, such as one side of a hunk.
/// Every grammar names its nodes much alike, so none needs a query of its own.
pub fn colours(language: Language, source: &str) -> Vec<(Range<usize>, Colour)> {
    let (mut parser, mut found) = (tree_sitter::Parser::new(), Vec::new());
    let grammar = grammar::of(language).filter(|_| source.len() <= MAX_BYTES);
    let tree = grammar.and_then(|it| parser.set_language(&it).ok().and(parser.parse(source, None)));
    let Some(tree) = tree else { return found };
    let mut cursor = tree.walk();
    loop {
        let colour = colour(cursor.node(), cursor.field_name());
        found.extend(colour.map(|colour| (cursor.node().byte_range(), colour)));
        if colour.is_none() && cursor.goto_first_child() {
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                found.retain(|(span, _)| source.get(span.clone()).is_some_and(|it| !it.is_empty()));
                return found;
            }
        }
    }
}

fn colour(node: Node, field: Option<&str>) -> Option<Colour> {
    let (kind, is_leaf) = (node.kind(), node.child_count() == 0);
    let has = |words: &[&str]| kind.split('_').any(|word| words.contains(&word));
    Some(match kind {
        _ if !node.is_named() => {
            let is_word = kind.len() > 1 && kind.bytes().all(|it| it.is_ascii_alphabetic());
            is_word.then_some(Colour::Keyword)?
        }
        _ if has(&["comment"]) => Colour::Comment,
        _ if has(&["string", "char", "character", "rune", "heredoc"]) => Colour::Text,
        _ if !is_leaf => return None,
        "self" | "this" | "super" | "mutable_specifier" => Colour::Keyword,
        _ if has(&["type"]) => Colour::Type,
        _ if has(&[
            "integer", "int", "float", "number", "true", "false", "none", "null", "nil",
        ]) =>
        {
            Colour::Constant
        }
        _ if matches!(field, Some("name" | "function" | "method")) => Colour::Name,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fragment_is_coloured_in_any_language() {
        use Colour::*;
        for (language, source, wanted) in [
            (
                Language::Python,
                "    return f('é', 2) # So",
                &[Keyword, Name, Text, Constant, Comment][..],
            ),
            (Language::Rust, "}\nfn f() -> Mail { \"é\" }", &[Keyword, Name, Type, Text]),
            (Language::Text, "return 2", &[]),
        ] {
            let found = Vec::from_iter(colours(language, source).into_iter().map(|it| it.1));
            assert_eq!(found, wanted, "{source}");
        }
    }
}
