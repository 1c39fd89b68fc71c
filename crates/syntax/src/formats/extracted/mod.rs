//! Documents whose text must be taken out of them. In that text a line that opens with `#` marks
//! is the heading of a page, a slide, a sheet or a section, and no other line opens so.

mod archive;
pub(super) mod docx;
pub(super) mod pdf;
pub(super) mod pptx;
pub(super) mod xlsx;
pub(super) mod xml;

use std::cell::Cell;
use std::panic;
use std::sync::Once;

use super::link::offset_in;
use super::prose::{Heading, sections};
use crate::Problem;
use crate::builder::Builder;

pub(super) const MAX_TEXT_BYTES: usize = 4 << 20;
/// All that one document may inflate to.
const MAX_INFLATED_BYTES: usize = 64 << 20;
/// The libraries bound their recursion, but unoptimised frames are large.
const STACK_BYTES: usize = 16 << 20;
/// Stands in the text for a part that could not be read.
const GAP: &str = "[unreadable]";

#[derive(Debug, thiserror::Error)]
pub(super) enum Unreadable {
    #[error("not a valid {0} ({1})")]
    Damaged(&'static str, String),
    #[error("it needs a password")]
    Encrypted,
    #[error("it needs a password, or is in Office's old binary format")]
    EncryptedOrOld,
    #[error("a Git LFS pointer, whose content is not checked out")]
    Pointer,
    #[error("it holds no text")]
    NoText,
    #[error("it holds no text, and may be a scan")]
    Scanned,
    #[error("its text is larger than {} MiB", MAX_TEXT_BYTES >> 20)]
    TooMuchText,
    #[error("it inflates to more than {} MiB", .0 >> 20)]
    Inflates(usize),
    #[error("it has more than {0} objects")]
    TooManyObjects(usize),
    #[error("the reader failed on it")]
    Crashed,
}

thread_local! {
    static IS_EXTRACTING: Cell<bool> = const { Cell::new(false) };
}

/// Runs `extract` so that a library's panic costs this file alone, and prints nothing.
pub(super) fn contain(
    bytes: &[u8],
    extract: fn(&[u8]) -> Result<String, Unreadable>,
) -> Result<String, Unreadable> {
    static QUIET_HOOK: Once = Once::new();
    QUIET_HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IS_EXTRACTING.get() {
                usual(info)
            }
        }));
    });
    if bytes.is_empty() {
        return Err(Unreadable::NoText);
    }
    if bytes.starts_with(b"version https://git-lfs.") {
        return Err(Unreadable::Pointer);
    }
    IS_EXTRACTING.set(true);
    let text = panic::catch_unwind(|| stacker::grow(STACK_BYTES, || extract(bytes)));
    IS_EXTRACTING.set(false);
    text.unwrap_or_else(|why| Err(why.downcast().map_or(Unreadable::Crashed, |why| *why)))
}

pub(super) fn read(b: &mut Builder) {
    let mut headings = Vec::new();
    for line in b.source.lines() {
        let (title, start) = (line.trim_start_matches('#'), offset_in(b.source, line));
        if title.len() < line.len() {
            let (level, title) = (line.len() - title.len(), title.to_owned());
            headings.push(Heading { level, title, start, title_offset: start });
        } else if line == GAP {
            b.problem_at(start, |line| Problem::UnreadablePart { line });
        }
    }
    sections(b, &headings);
}

/// The text of a document, as it is written out.
#[derive(Default)]
struct Writer {
    text: String,
    line: String,
    has_body: bool,
}

impl Writer {
    fn push(&mut self, text: &str) -> Result<(), Unreadable> {
        if self.text.len() + self.line.len() + text.len() > MAX_TEXT_BYTES {
            return Err(Unreadable::TooMuchText);
        }
        for c in text.chars() {
            match c {
                'ﬀ'..='ﬄ' => {
                    self.line += ["ff", "fi", "fl", "ffi", "ffl"][c as usize - 'ﬀ' as usize]
                }
                '\u{ad}' | char::REPLACEMENT_CHARACTER => {}
                _ if c.is_control() || c.is_whitespace() => self.space(),
                _ => self.line.push(c),
            }
        }
        Ok(())
    }

    fn space(&mut self) {
        if !self.line.is_empty() && !self.line.ends_with(' ') {
            self.line.push(' ');
        }
    }

    /// Ends a table's cell. An empty one leaves no mark, so a sparse sheet costs nothing.
    fn end_cell(&mut self) {
        self.space();
        if !self.line.is_empty() && !self.line.ends_with("| ") {
            self.line.push_str("| ");
        }
    }

    fn end_line(&mut self) {
        let mark = if self.line.starts_with('#') { " " } else { "" };
        self.has_body |= self.write_line(mark);
    }

    /// Ends the open line as a heading, where 1 is the outermost level.
    fn end_heading(&mut self, level: usize) {
        self.write_line(&format!("{} ", "#".repeat(level)));
    }

    fn heading(&mut self, title: &str) -> Result<(), Unreadable> {
        self.end_line();
        self.push(title)?;
        self.end_heading(1);
        Ok(())
    }

    fn gap(&mut self) {
        self.end_line();
        self.text.extend([GAP, "\n"]);
    }

    fn write_line(&mut self, mark: &str) -> bool {
        let line = self.line.trim_end_matches([' ', '|']);
        let is_written = !line.is_empty();
        if is_written {
            self.text.extend([mark, line, "\n"]);
        }
        self.line.clear();
        is_written
    }

    /// `None` if it has nothing but headings.
    fn finish(mut self) -> Option<String> {
        self.end_line();
        self.has_body.then_some(self.text)
    }
}
