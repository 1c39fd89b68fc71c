//! Macros are not expanded. One with parameters is a symbol. One without is not: a large program
//! has millions of those.

use std::borrow::Cow;

use tree_sitter::Node;

use crate::tree::{children, field, start};
use crate::walker::Walker;
use crate::{ExprId, Space, SymbolKind};

const KEYWORDS: [&str; 8] =
    ["if", "for", "while", "switch", "return", "sizeof", "typeof", "defined"];
const TYPE_STARTS: [&str; 15] = [
    "void", "int", "char", "long", "short", "unsigned", "float", "double", "bool", "struct",
    "enum", "class", "static", "extern", "inline",
];

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

pub(super) fn is_macro_name(name: &str) -> bool {
    name.len() > 2
        && name.starts_with(|c: char| c.is_ascii_uppercase())
        && name.chars().all(|c| is_word(c) && !c.is_ascii_lowercase())
}

pub(super) fn define(walker: &mut Walker, node: Node) -> Option<ExprId> {
    let name = field(node, "name")?;
    let symbol = walker.symbol(SymbolKind::Macro, name, node);
    let home = crate::BlockId::FILE;
    walker.b.define(home, walker.text(name), Space::Runtime, ExprId::UNKNOWN, Some(symbol));
    walker.b.facts.bindings.last_mut()?.is_private = true;

    let body = field(node, "value")?;
    let parameters: Vec<_> =
        children(field(node, "parameters")?).map(|each| walker.text(each)).collect();
    let (text, outer) = (walker.text(body), walker.b.enter_symbol(Some(symbol)));
    let mut in_string = false;
    for (at, mark) in text.match_indices(['(', '"']) {
        in_string ^= mark == "\"" && !text[..at].ends_with('\\');
        let before = text[..at].trim_end_matches(is_word);
        let callee = &text[before.len()..at];
        let is_free = !before.trim_end().ends_with(['.', '#', ':']) && !before.ends_with("->");
        let is_named =
            !callee.is_empty() && !KEYWORDS.contains(&callee) && !parameters.contains(&callee);
        if mark == "(" && !in_string && is_free && is_named && callee != walker.text(name) {
            walker.bare_call(callee, start(body) + before.len() as u32);
        }
    }
    walker.b.within = outer;
    None
}

/// Blanks the macros that derail a parser: the `API` of `class API Name {` and of `API int f();`,
/// the `GUARDED_BY(lock)` of `int count GUARDED_BY(lock);`, and one that is alone on its line.
pub(super) fn without_noise(source: &str) -> Cow<'_, [u8]> {
    let mut text = Cow::Borrowed(source.as_bytes());
    let mut is_open = false;
    for line in source.lines() {
        let mut words = line.split_ascii_whitespace();
        let (Some(first), second) = (words.next(), words.next().unwrap_or_default()) else {
            continue;
        };
        let is_comment = first.starts_with(['/', '*']);
        let continues = is_open;
        if !is_comment {
            is_open = line.ends_with('\\')
                || (!line.contains(';')
                    && !first.starts_with('#')
                    && !line.ends_with('{')
                    && line.contains([',', '(', '=']));
        }
        let noise = match first {
            _ if second.is_empty() => {
                Some(first).filter(|lone| !continues && is_macro_name(lone.trim_start_matches('_')))
            }
            _ if first.starts_with(['#', '/', '*']) => None,
            "class" | "struct" if is_macro_name(second) => {
                let is_name = |name: &str| name != "final" && name.starts_with(char::is_alphabetic);
                Some(second).filter(|_| {
                    words.next().is_some_and(is_name)
                        && !line.ends_with([';', ',', ')'])
                        && !line.contains('=')
                })
            }
            _ if is_macro_name(first) && TYPE_STARTS.contains(&second.trim_end_matches('*')) => {
                Some(first)
            }
            _ => trailing_annotation(line),
        };
        if let Some(noise) = noise {
            let at = noise.as_ptr().addr() - source.as_ptr().addr();
            text.to_mut()[at..at + noise.len()].fill(b' ');
        }
    }
    text
}

fn trailing_annotation(line: &str) -> Option<&str> {
    let code =
        line.strip_suffix(';').or(line.strip_suffix(" {")).filter(|code| code.ends_with(')'))?;
    let before = code[..code.rfind('(')?].trim_end_matches(is_word);
    let (annotation, declaration) = (&code[before.len()..], before.trim());
    let is_statement = ["if", "else", "for", "while", "return", "case", "do", "}"]
        .contains(&declaration.split([' ', '(']).next()?);
    let is_whole = declaration.contains(' ')
        && declaration.ends_with(|c| is_word(c) || c == ')')
        && !declaration.contains('=')
        && declaration.matches('(').count() == declaration.matches(')').count();
    let is_function_name = TYPE_STARTS.contains(&declaration.rsplit(' ').next()?)
        || declaration.starts_with("static") && !declaration.ends_with(')');
    let is_macro =
        is_macro_name(annotation.split('(').next()?) && annotation.matches(')').count() == 1;
    (is_macro && is_whole && !is_statement && !is_function_name).then_some(annotation)
}

/// Blanks every `#if` with its later branches, for a file whose branches do not each balance.
pub(super) fn with_first_branches(text: &[u8]) -> Vec<u8> {
    let (mut text, mut skipped) = (text.to_vec(), Vec::new());
    let mut is_continued = false;
    for line in text.split_mut(|&byte| byte == b'\n') {
        let directive =
            line.trim_ascii_start().strip_prefix(b"#").unwrap_or_default().trim_ascii_start();
        let mut is_condition = true;
        match (directive, skipped.last_mut()) {
            ([b'i', b'f', ..], outer) => {
                let outer = outer.is_some_and(|outer| *outer);
                skipped.push(outer);
            }
            ([b'e', b'l', ..], Some(open)) => *open = true,
            ([b'e', b'n', b'd', ..], _) => _ = skipped.pop(),
            _ => is_condition = is_continued,
        }
        is_continued = is_condition && line.ends_with(b"\\");
        if is_condition || skipped.last() == Some(&true) {
            line.fill(b' ');
        }
    }
    text
}
