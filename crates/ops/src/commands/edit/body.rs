//! A symbol's new text, put in the place of its old one.

use std::collections::BTreeMap;
use std::ops::Range;

use tenet_graph::{Index, Language, SymbolRef, Token, TokenKind, tokens};

use super::files::{self, Change};
use crate::{Code, Context, Error, naming};

pub(super) fn apply(context: &Context, bodies: &[(String, String)]) -> Result<Vec<Change>, Error> {
    context.with_index(|index| {
        let mut edits = BTreeMap::<_, Vec<_>>::new();
        for (typed, text) in bodies {
            let symbol = naming::symbol(context, index, typed)?;
            edits.entry(symbol.file).or_default().push(replacement(index, symbol, text));
        }
        let change = |(file, mut edits): (_, Vec<(Range<usize>, String)>)| {
            let (path, mut text) = (index.path(file), index.source(file));
            let old = files::read(context.checkout().root(), path)?;
            let Some(content) = old
                .as_ref()
                .filter(|it| it.plain(path).is_ok_and(|plain| plain == text.as_bytes()))
            else {
                let message = format!(
                    "{path} is not plain text in UTF-8, so a symbol's place in it is not known"
                );
                return Err(Error::new(
                    Code::BadFile,
                    message,
                    "Give a patch, or save the file as UTF-8.",
                ));
            };
            edits.sort_by_key(|it| it.0.start);
            if edits.windows(2).any(|it| it[0].0.end > it[1].0.start) {
                return Err(Error::new(
                    Code::Usage,
                    format!("two of the symbols in {path} overlap"),
                    "Give the outer one alone.",
                ));
            }
            edits.into_iter().rev().for_each(|(range, new)| text.replace_range(range, &new));
            Ok(Change {
                path: path.to_owned(),
                new: Some(content.with_lines(text.as_bytes())),
                old,
            })
        };
        edits.into_iter().map(change).collect()
    })
}

type Splice = (Range<usize>, String);

/// A symbol's place in its file.
struct Old<'a> {
    language: Language,
    source: &'a str,
    name: &'a str,
    span: Range<usize>,
    name_line: usize,
    head_end: usize,
}

/// The text is the whole definition if it reads as one, and otherwise what stands inside a function.
fn replacement(index: &Index, own: SymbolRef, text: &str) -> Splice {
    let (old, kind) = (Old::of(index, own), index.symbol(own).kind);
    let whole = old.whole(text);
    if !kind.is_function() || old.is_defined_by(&whole, text) {
        return whole;
    }
    let is_inside = |it: &Splice| old.facts_with(it).problem.is_none() || !old.is_opened_by(text);
    old.inside(text).filter(is_inside).unwrap_or(whole)
}

impl<'a> Old<'a> {
    fn of(index: &'a Index, own: SymbolRef) -> Self {
        let (source, symbol, language) =
            (index.kept_source(own.file), index.symbol(own), index.language(own.file));
        let (start, end) =
            (symbol.span.start as usize, (symbol.span.end as usize).min(source.len()));
        let end = start + source[start..end].trim_end().len();
        // In Python, a comment after the last statement is about that statement.
        let rest = source[end..]
            .split('\n')
            .next()
            .filter(|it| language == Language::Python && it.trim_start().starts_with('#'));
        Self {
            language,
            source,
            name: index.facts(own.file).name(symbol.name),
            span: start..end + rest.map_or(0, str::len),
            name_line: tenet_graph::Lines::of(source).start_of(symbol.line).unwrap_or_default()
                as usize,
            head_end: (symbol.signature.end as usize).clamp(start, end),
        }
    }

    fn line_start(&self, at: usize) -> usize {
        self.source[..at].rfind('\n').map_or(0, |it| it + 1)
    }

    /// The comment and the decorators above the name stay, unless the text starts with its own.
    fn whole(&self, text: &str) -> Splice {
        let (start, first) =
            (self.span.start, text.trim_start().lines().next().unwrap_or_default());
        let is_comment = |it: &Token| it.kind == TokenKind::Comment;
        let from = if !self.language.is_code()
            || tokens(self.language, first).next().is_some_and(|it| is_comment(&it))
        {
            start
        } else if first.starts_with(['@', '#', '['])
            || !(first.contains(self.name) || first.contains('('))
        {
            let code =
                tokens(self.language, &self.source[self.span.clone()]).find(|it| !is_comment(it));
            start + code.map_or(0, |it| it.span.start as usize)
        } else {
            start.max(self.name_line)
        };
        let line = self.line_start(from);
        let indent = indentation(&self.source[line..]);
        let new = indented(self.language, text, indent);
        match self.source[line..from].trim() {
            "" => (line..self.span.end, new),
            _ => (from..self.span.end, new.trim_start().to_owned()),
        }
    }

    fn inside(&self, text: &str) -> Option<Splice> {
        let (source, end, language) = (self.source, self.span.end, self.language);
        let indent = indentation(&source[self.name_line..]);
        let block = |opening: usize| {
            let lines = source[opening..end].lines().skip(1);
            let old = lines
                .map(|it| (indentation(it), it))
                .find(|it| !it.1.trim().is_empty())
                .filter(|it| it.0.len() > indent.len());
            let step =
                if language == Language::Go || indent.contains('\t') { "\t" } else { "    " };
            indented(
                language,
                text,
                &old.map_or_else(|| format!("{indent}{step}"), |it| it.0.to_owned()),
            )
        };
        if language == Language::Python {
            let opening = self.head_end + source[self.head_end..end].find(':')? + 1;
            return Some((opening..end, format!("\n{}", block(opening))));
        }
        let head = source[..self.head_end].trim_end().trim_end_matches("=>").len();
        if let Some(value) = source[head..end]
            .trim_start()
            .strip_prefix("=>")
            .map(str::trim_start)
            .filter(|it| !it.starts_with('{'))
        {
            let range = end - value.len()..end - usize::from(value.ends_with(';'));
            let is_block =
                tokens(language, text).any(|it| matches!(it.text, "return" | "throw" | ";"));
            let new = if is_block {
                format!("{{\n{}\n{indent}}}", block(range.start))
            } else {
                indented(language, text, indent).trim_start().to_owned()
            };
            return Some((range, new));
        }
        let opening = self.head_end + source.get(self.head_end.checked_sub(1)?..end)?.find('{')?;
        let closing = source[..end].rfind('}').filter(|it| *it >= opening)?;
        Some((opening..closing, format!("\n{}\n{indent}", block(opening))))
    }

    fn facts_with(&self, (range, new): &Splice) -> tenet_graph::Facts {
        tenet_graph::extract(
            self.language,
            &[&self.source[..range.start], new, &self.source[range.end..]].concat(),
        )
    }

    fn is_defined_by(&self, whole: &Splice, text: &str) -> bool {
        let (made, new) = (self.facts_with(whole), whole.0.start..whole.0.start + whole.1.len());
        // In a class, `if (ready) { … }` reads as a method.
        let is_statement = tokens(self.language, text)
            .find(|it| it.kind != TokenKind::Comment)
            .is_some_and(|it| {
                it.text != self.name
                    && matches!(it.text, "if" | "for" | "while" | "switch" | "with" | "return")
            });
        !is_statement
            && made.symbols.iter().any(|it| {
                it.kind.is_function()
                    && new.contains(&(it.signature.start as usize))
                    && (made.name(it.name) == self.name || it.span.end as usize + 1 >= new.end)
            })
    }

    /// For a text with a syntax error: whether it starts as the old head does.
    fn is_opened_by(&self, text: &str) -> bool {
        let first = |line: &'a str| tokens(self.language, line).next().map(|it| it.text);
        let head = text
            .lines()
            .map(str::trim)
            .find(|it| !it.is_empty() && !it.starts_with(['@', '#', '/', '*', '[']));
        let mut words = tokens(self.language, head.unwrap_or_default()).map(|it| it.text);
        let opening = words.next();
        opening == first(&self.source[self.name_line..])
            && (opening == Some(self.name) || words.any(|it| it == self.name))
    }
}

fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// With `wanted` in place of its first line's indentation, on every line that is not inside a string.
fn indented(language: Language, text: &str, wanted: &str) -> String {
    let (mut strings, mut before) = (Vec::new(), ":");
    for token in
        tokens(language, text).filter(|it| language.is_code() && it.kind != TokenKind::Comment)
    {
        let start = token.span.start as usize;
        let opens_line = || {
            text[..start]
                .trim_end_matches([' ', '\t'])
                .chars()
                .next_back()
                .is_none_or(|it| it == '\n')
        };
        let is_docstring = language == Language::Python && before == ":" && opens_line();
        strings.extend(
            (token.kind == TokenKind::Text && !is_docstring)
                .then_some(start + 1..token.span.end as usize),
        );
        before = token.text;
    }
    let (mut start, mut own, mut lines) = (0, None, Vec::new());
    for line in text.trim_end().split('\n') {
        let string = strings.get(strings.partition_point(|it| it.end <= start));
        if own.is_some() || !line.trim().is_empty() {
            lines.push(match line.strip_prefix(*own.get_or_insert(indentation(line))) {
                Some(rest) if !line.is_empty() && !string.is_some_and(|it| it.contains(&start)) => {
                    format!("{wanted}{rest}")
                }
                _ => line.to_owned(),
            });
        }
        start += line.len() + 1;
    }
    lines.join("\n")
}
