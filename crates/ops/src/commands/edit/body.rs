//! A symbol's new text, put in the place of its old one.

use std::collections::BTreeMap;
use std::ops::Range;

use tenet_graph::{Index, Language, SymbolKind, SymbolRef};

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

/// The text is the whole definition if it reads as one, and otherwise what stands inside a function.
fn replacement(index: &Index, own: SymbolRef, text: &str) -> (Range<usize>, String) {
    let (source, symbol, language) =
        (index.kept_source(own.file), index.symbol(own), index.language(own.file));
    let (start, end) = (symbol.span.start as usize, (symbol.span.end as usize).min(source.len()));
    let end = start + source[start..end].trim_end().len();
    let line_start = |at: usize| source[..at].rfind('\n').map_or(0, |it| it + 1);
    let name = index.facts(own.file).name(symbol.name);
    let name_line =
        tenet_graph::Lines::of(source).start_of(symbol.line).unwrap_or_default() as usize;
    // A text that starts at the name's line leaves the decorators and the comment above it.
    let first = text.lines().find(|it| !it.trim().is_empty()).unwrap_or_default().trim_start();
    let has_own_head = first.starts_with(['@', '#', '/', '[']) && language.is_code()
        || !first.contains(name) && !first.contains('(');
    let from = if has_own_head { start.min(name_line) } else { name_line };
    let from =
        if source[line_start(start)..start].trim().is_empty() || symbol.first_line < symbol.line {
            line_start(from)
        } else {
            start
        };
    let indent = indentation(&source[line_start(from)..]);
    let whole = (
        from..end,
        indented(text, indent)[if from == line_start(from) { 0 } else { indent.len() }
            .min(indented(text, indent).len())..]
            .to_owned(),
    );
    if !matches!(symbol.kind, SymbolKind::Function | SymbolKind::Method) || text.trim().is_empty() {
        return whole;
    }
    let facts = |(range, new): &(Range<usize>, String)| {
        tenet_graph::extract(
            language,
            &[&source[..range.start], new, &source[range.end..]].concat(),
        )
    };
    let made = facts(&whole);
    let defines = made.symbols.iter().any(|it| {
        matches!(it.kind, SymbolKind::Function | SymbolKind::Method)
            && (from..from + whole.1.len()).contains(&(it.signature.start as usize))
            && (made.name(it.name) == name || it.span.end as usize + 1 >= from + whole.1.len())
    });
    let head_end = (symbol.signature.end as usize).clamp(start, end);
    let inner = || {
        let opening = if language == Language::Python {
            head_end + source[head_end..end].find(':')?
        } else {
            head_end - 1 + source.get(head_end - 1..end)?.find('{')?
        };
        let old = source[opening + 1..end]
            .lines()
            .skip(1)
            .find(|it| !it.trim().is_empty())
            .map(indentation)
            .filter(|it| it.len() > indent.len());
        let deeper = old.map_or_else(|| format!("{indent}    "), str::to_owned);
        Some(match language {
            Language::Python => (opening + 1..end, format!("\n{}", indented(text, &deeper))),
            _ => (
                opening + 1..source[..end].rfind('}').filter(|it| *it > opening)?,
                format!("\n{}\n{indent}", indented(text, &deeper)),
            ),
        })
    };
    inner().filter(|it| !defines && facts(it).problem.is_none()).unwrap_or(whole)
}

fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// With `wanted` in place of its first line's indentation, on every line.
fn indented(text: &str, wanted: &str) -> String {
    let lines = Vec::from_iter(text.trim_end().lines().skip_while(|it| it.trim().is_empty()));
    let own = lines.first().map_or("", |it| indentation(it));
    let shifted = lines.iter().map(|line| match line.strip_prefix(own) {
        Some(rest) if !line.is_empty() => format!("{wanted}{rest}"),
        _ => (*line).to_owned(),
    });
    Vec::from_iter(shifted).join("\n")
}
