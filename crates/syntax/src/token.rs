//! Source as words, texts and marks, with no parse. It is several times quicker than any grammar,
//! and takes a fragment as well as a file.

use crate::{Language, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Word,
    Number,
    /// A string, a character or a regular expression, with its quotes.
    Text,
    Mark,
    Comment,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'s> {
    pub kind: TokenKind,
    pub text: &'s str,
    pub span: Span,
}

pub fn tokens(language: Language, source: &str) -> impl Iterator<Item = Token<'_>> {
    let (family, bytes) = (language.family(), source.as_bytes());
    let (mut at, mut before) = (0, "");
    std::iter::from_fn(move || {
        let start = at + bytes[at..].iter().position(|byte| !byte.is_ascii_whitespace())?;
        let (kind, length) = read(family, &bytes[start..], before);
        at = source.ceil_char_boundary(start + length);
        let text = &source[start..at];
        before = if kind == TokenKind::Comment { before } else { text };
        Some(Token { kind, text, span: Span::new(start as u32, at as u32) })
    })
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

fn read(family: Language, rest: &[u8], before: &str) -> (TokenKind, usize) {
    use Language::*;
    use TokenKind::{Comment, Mark, Number, Word};

    let has_hashes = || matches!(family, Python | Ruby | Bash);
    let through = |end: &[u8], from: usize| {
        memchr::memmem::find(&rest[from..], end).map_or(rest.len(), |at| from + at + end.len())
    };
    let goes_on = |byte| is_in_word(byte) || (byte == b'$' && family == TypeScript);
    let line = || memchr::memchr(b'\n', rest).unwrap_or(rest.len());
    let text = |length: Option<usize>| length.map_or((Mark, 1), |it| (TokenKind::Text, it));
    match *rest {
        [b'r', b'"' | b'#', ..] if family == Rust => {
            let hashes = rest[1..].iter().take_while(|&&byte| byte == b'#').count();
            match rest.get(1 + hashes) {
                Some(b'"') => text(Some(through(&[b"\"", &rest[1..=hashes]].concat(), hashes + 2))),
                _ => (Word, 1),
            }
        }
        [first, ..] if goes_on(first) => {
            let length = rest.iter().position(|&byte| !goes_on(byte)).unwrap_or(rest.len());
            (if first.is_ascii_digit() { Number } else { Word }, length)
        }
        [b'#', b'[', ..] if family == Php => (Mark, 1),
        [b'#', ..] if (has_hashes() || family == Php) && before != "$" => (Comment, line()),
        [b'/', b'/', ..] if !has_hashes() => (Comment, line()),
        [b'/', b'*', ..] if !has_hashes() => (Comment, through(b"*/", 2)),
        [b'/', ..]
            if family == TypeScript && ("(,=:[!&|?;".contains(before) || before == "return") =>
        {
            text(quoted(rest, 1, false))
        }
        [b'"', b'"', b'"', ..] => text(quoted(rest, 3, true)),
        [b'\'', b'\'', b'\'', ..] if family == Python => text(quoted(rest, 3, true)),
        [b'`', ..] if family == Go => text(Some(through(b"`", 1))),
        [b'`', ..] if family == TypeScript => text(quoted(rest, 1, true)),
        // A lifetime or a label has no second quote.
        [b'\'', first, second, ..]
            if family == Rust && first.is_ascii() && is_in_word(first) && second != b'\'' =>
        {
            (Mark, 1)
        }
        [b'"' | b'\'', ..] => text(quoted(rest, 1, matches!(family, Rust | Php | Ruby | Bash))),
        _ => (Mark, 1),
    }
}

/// The length of a text that ends as it opens, with so many quotes.
fn quoted(rest: &[u8], quotes: usize, spans_lines: bool) -> Option<usize> {
    let mut at = quotes;
    loop {
        at += memchr::memchr3(rest[0], b'\\', b'\n', rest.get(at..)?)?;
        match rest[at] {
            b'\\' => at += 2,
            b'\n' if !spans_lines => return None,
            _ if rest[at..].starts_with(&rest[..quotes]) => return Some(at + quotes),
            _ => at += 1,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quote_or_a_comment_mark_inside_another_opens_nothing() {
        for (language, source, wanted) in [
            (Language::Python, "a = '#' # it's\n'''x\n'y''' // 2", "a = T C T / / 2"),
            (Language::Rust, "f::<'a>('\"', r#\"\"//\"#) // x", "f : : < ' a > ( T , T ) C"),
            (Language::JavaScript, "x = /'/.test(`a\n\"`) / é /* ' */", "x = T . test ( T ) / é C"),
            (Language::Go, "`\\` + \"a\\\"\" + \"open", "T + T + \" open"),
        ] {
            let shown = tokens(language, source).map(|token| match token.kind {
                TokenKind::Text => "T",
                TokenKind::Comment => "C",
                _ => token.text,
            });
            assert_eq!(Vec::from_iter(shown).join(" "), wanted);
        }
    }
}
