//! The tables and views of a SQL file, in any dialect: only the words around their names are read.

use heck::ToUpperCamelCase;
use rustc_hash::FxHashMap;

use crate::builder::Builder;
use crate::formats::link::offset_in;
use crate::{Span, SymbolKind};

/// How many words can stand between `CREATE` and `TABLE`, as in `OR REPLACE GLOBAL TEMPORARY`.
const MAX_MODIFIERS: usize = 4;
/// How many tokens of one statement are kept. Only one that holds data has more.
const MAX_TOKENS: usize = 100_000;

pub(crate) fn read(b: &mut Builder) {
    // By lower-case name, as most dialects ignore case.
    let mut tables = FxHashMap::default();
    let mut links = Vec::new();
    for statement in statements(b.source) {
        let keyword = statement.iter().take(MAX_MODIFIERS + 2).position(|it| is(it, "table view"));
        let Some(keyword) = keyword.filter(|_| is(statement[0], "create alter")) else { continue };
        let Some(name) = name_at(&statement[keyword + 1..]) else { continue };
        let at = offset_in(b.source, name);
        if is(statement[0], "create") {
            let last = statement[statement.len() - 1];
            let end = offset_in(b.source, last) + last.len() as u32;
            let span = Span::new(offset_in(b.source, statement[0]), end);
            let doc = b.comment_above(span.start, "--");
            b.within = None;
            b.within = b.node(
                SymbolKind::Table,
                name,
                at,
                Span::new(if doc.is_empty() { span.start } else { doc.start }, end),
            );
            tables.extend(b.within.map(|table| (name.to_lowercase(), table)));
            models(name).iter().for_each(|model| b.link_model(model, at));
        } else {
            b.within = tables.get(&name.to_lowercase()).copied();
            links.extend(b.within.is_none().then_some((None, name)));
        }
        let before_table =
            if is(statement[keyword], "view") { "from join" } else { "references inherits" };
        for place in (0..statement.len()).filter(|&place| is(statement[place], before_table)) {
            links.extend(name_at(&statement[place + 1..]).map(|other| (b.within, other)));
        }
    }
    for (within, written) in links {
        let known = tables.get(&written.to_lowercase()).map(|&id| b.facts.symbol(id).name);
        let name = known.map_or(written, |name| b.facts.name(name)).to_owned();
        b.within = within;
        b.link_node(&name, offset_in(b.source, written));
    }
}

fn is(token: &str, keywords: &str) -> bool {
    keywords.split(' ').any(|keyword| token.eq_ignore_ascii_case(keyword))
}

/// The last part of the `schema.name` that the tokens start with, without its quotes.
fn name_at<'s>(tokens: &[&'s str]) -> Option<&'s str> {
    let mut rest = &tokens[tokens.iter().take(4).position(|it| !is(it, "if not exists only"))?..];
    while let [_, ".", after @ ..] = rest {
        rest = after;
    }
    let name = rest.first()?.trim_matches(['"', '`', '[', ']']);
    name.starts_with(|c: char| c.is_alphanumeric() || c == '_').then_some(name)
}

/// What a type for the rows of `order_items` may be called.
fn models(table: &str) -> Vec<String> {
    let name = table.to_upper_camel_case();
    let endings = [("ies", "y"), ("es", ""), ("s", "")].into_iter();
    let singulars =
        endings.filter_map(|(many, one)| Some(format!("{}{one}", name.strip_suffix(many)?)));
    singulars.chain([name.clone()]).collect()
}

/// Each has a token at least. Some dialects need no `;`, so a word that opens one also ends one.
fn statements(source: &str) -> impl Iterator<Item = Vec<&str>> {
    let mut tokens = tokens(source).peekable();
    std::iter::from_fn(move || {
        let mut statement = vec![tokens.next()?];
        let mut last = statement[0];
        while last != ";" {
            let is_inner = |next: &&str| {
                let opens_line = source[..offset_in(source, next) as usize].ends_with('\n');
                !is(next, if opens_line { "create go insert" } else { "create" })
            };
            let Some(next) = tokens.next_if(is_inner) else { break };
            last = next;
            statement.extend((statement.len() < MAX_TOKENS).then_some(next));
        }
        Some(statement)
    })
}

/// Words, quoted names, strings and single marks.
fn tokens(source: &str) -> impl Iterator<Item = &str> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut rest = source;
    std::iter::from_fn(move || {
        loop {
            rest = rest.trim_start();
            let through = |skip: usize, end: &str| {
                rest[skip..].find(end).map_or(rest.len(), |at| skip + at + end.len())
            };
            let (length, is_comment) = match rest.chars().next()? {
                '-' if rest.starts_with("--") => (through(2, "\n"), true),
                '#' if rest.starts_with("# ") => (through(2, "\n"), true),
                '/' if rest.starts_with("/*") => (through(2, "*/"), true),
                '\'' => (string_length(rest), false),
                '"' | '`' => (through(1, &rest[..1]), false),
                '[' => (through(1, "]"), false),
                '$' if rest[1..].trim_start_matches(is_word).starts_with('$') => {
                    let tag = through(1, "$");
                    (through(tag, &rest[..tag]), false)
                }
                first if is_word(first) => {
                    (rest.len() - rest.trim_start_matches(is_word).len(), false)
                }
                other => (other.len_utf8(), false),
            };
            let token;
            (token, rest) = rest.split_at(length);
            if !is_comment {
                return Some(token);
            }
        }
    })
}

/// Only some dialects escape a quote with a backslash. It does not where the value plainly ends.
fn string_length(text: &str) -> usize {
    let mut quotes = text.match_indices('\'').skip(1);
    let closing = quotes.find(|&(at, _)| {
        let backslashes = text[..at].bytes().rev().take_while(|&byte| byte == b'\\').count();
        backslashes % 2 == 0 || text[at + 1..].starts_with([',', ')', ';', '\n'])
    });
    closing.map_or(text.len(), |(at, _)| at + 1)
}
