use std::borrow::Cow;

use crate::Language;

/// Git looks this far into a file for a NUL before it calls the file text.
const SNIFF_BYTES: usize = 8000;

/// Why a file has no text to index.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NoText {
    Binary,
    /// A document that could not be read, and why.
    Unreadable(String),
}

/// The text that a file's symbols and lines count in. For a PDF that is the text inside it.
pub fn text_of(language: Language, bytes: &[u8]) -> Result<Cow<'_, str>, NoText> {
    match language {
        Language::Format(format) => format.text(bytes),
        _ => decode(bytes).ok_or(NoText::Binary),
    }
}

/// A file's text with `\n` line ends, or `None` for a binary file. Spans count its bytes.
pub fn decode(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let head = &text.as_bytes()[..text.len().min(SNIFF_BYTES)];
    if head.contains(&0) {
        return None;
    }
    Some(match (text.contains('\r'), text.contains('\n')) {
        (false, _) => text,
        (true, true) => text.replace("\r\n", "\n").into(),
        (true, false) => text.replace('\r', "\n").into(),
    })
}

/// Where each line of a text starts.
pub struct Lines {
    starts: Vec<u32>,
}

impl Lines {
    pub fn of(text: &str) -> Self {
        let rest = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at as u32 + 1);
        Self { starts: std::iter::once(0).chain(rest).collect() }
    }

    /// The line, counted from 1, that holds a byte.
    pub fn line_at(&self, offset: u32) -> u32 {
        self.starts.partition_point(|&start| start <= offset) as u32
    }

    pub fn start_of(&self, line: u32) -> Option<u32> {
        self.starts.get(line.checked_sub(1)? as usize).copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_and_line_ends_do_not_change_the_text() {
        let utf16 = b"\xff\xfea\0\r\0\n\0b\0";
        for saved in [&b"a\nb"[..], b"a\r\nb", b"a\rb", b"\xef\xbb\xbfa\nb", utf16] {
            assert_eq!(decode(saved).as_deref(), Some("a\nb"));
        }
        assert_eq!(decode(b"\x89PNG\0\0"), None);
    }
}
