//! oxc gives nothing for a file with a fatal error, and a file that is being edited often has one.

use std::ops::Range;

use oxc_allocator::Allocator;
use oxc_span::SourceType;

use super::{error_offset, parse};

/// Blanks what does not parse, and keeps every offset: in each top-level statement first the line
/// of the error, and if that does not help, the statement.
pub(super) fn mend(source: &str, dialect: SourceType) -> String {
    let error_in = |text: &str| {
        let allocator = Allocator::default();
        let parsed = parse(&allocator, text, dialect);
        parsed.panicked.then(|| error_offset(&parsed) as usize)
    };
    let mut mended = String::with_capacity(source.len());
    for statement in statements(source) {
        let Some(offset) = error_in(statement) else {
            mended.push_str(statement);
            continue;
        };
        // An unfinished line is often noticed only on the next.
        let line = line_around(statement, offset);
        let before = line_around(statement, line.start.saturating_sub(1));
        let attempts = [line, before].into_iter().map(|line| blank(statement, line));
        let kept = attempts.into_iter().find(|attempt| error_in(attempt).is_none());
        mended.push_str(&kept.unwrap_or_else(|| blank(statement, 0..statement.len())));
    }
    mended
}

/// Cuts before each line that opens a declaration at the left margin.
fn statements(source: &str) -> impl Iterator<Item = &str> {
    const OPENERS: [&str; 11] = [
        "export ",
        "import ",
        "function",
        "async ",
        "class ",
        "const ",
        "let ",
        "var ",
        "interface ",
        "type ",
        "/**",
    ];
    let lines = source.match_indices('\n').map(|(newline, _)| newline + 1);
    let cuts =
        lines.filter(|&start| OPENERS.iter().any(|opener| source[start..].starts_with(opener)));
    cuts.chain([source.len()])
        .scan(0, |start, end| Some(&source[std::mem::replace(start, end)..end]))
}

fn line_around(text: &str, offset: usize) -> Range<usize> {
    let (before, after) = text.as_bytes().split_at(offset.min(text.len()));
    let start = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
    start..before.len() + memchr::memchr(b'\n', after).unwrap_or(after.len())
}

fn blank(text: &str, range: Range<usize>) -> String {
    format!("{}{}{}", &text[..range.start], " ".repeat(range.len()), &text[range.end..])
}
