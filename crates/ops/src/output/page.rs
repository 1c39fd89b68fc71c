use std::fmt::{self, Write as _};

use super::escape::is_plain;
use super::{counted, printable};

/// An answer as text, the same for a person and a model.
pub trait Render {
    fn render(&self, page: &mut Page);

    fn page(&self) -> Page {
        let mut page = Page::default();
        self.render(&mut page);
        page
    }
}

/// Lines that are safe to print. All text enters through [`Page::styled`], which escapes it.
#[derive(Debug, Default)]
pub struct Page {
    lines: Vec<(Style, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    Heading,
    /// The line that opens an item.
    Label,
    Aside,
    Error,
}

/// The room that a text takes, or may take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size {
    pub bytes: usize,
    pub lines: usize,
}

impl Size {
    pub fn fits(self, room: Self) -> bool {
        self.bytes <= room.bytes && self.lines <= room.lines
    }

    pub(crate) fn percent(self, share: usize) -> Self {
        Self { bytes: self.bytes * share / 100, lines: self.lines * share / 100 }
    }

    pub(crate) fn min(self, other: Self) -> Self {
        Self { bytes: self.bytes.min(other.bytes), lines: self.lines.min(other.lines) }
    }

    pub(crate) fn plus(self, other: Self) -> Self {
        Self { bytes: self.bytes + other.bytes, lines: self.lines + other.lines }
    }

    pub(crate) fn less(self, other: Self) -> Self {
        let bytes = self.bytes.saturating_sub(other.bytes);
        Self { bytes, lines: self.lines.saturating_sub(other.lines) }
    }
}

impl Page {
    pub fn styled(&mut self, style: Style, text: impl AsRef<str>) {
        self.lines.push((style, printable(text.as_ref())));
    }

    pub fn line(&mut self, text: impl AsRef<str>) {
        self.styled(Style::Plain, text);
    }

    /// Parts what follows from what came before, if anything did.
    pub fn gap(&mut self) {
        if self.lines.last().is_some_and(|(_, text)| !text.is_empty()) {
            self.line("");
        }
    }

    /// Someone's words. Every line is marked, so that none can pose as one of ours.
    pub fn quote(&mut self, text: &str) {
        for line in text.split('\n') {
            self.line(if line.is_empty() { "  >".to_owned() } else { format!("  > {line}") });
        }
    }

    /// Source code. Every line has its number, so that none can pose as one of ours.
    pub fn source_line(&mut self, number: u32, line: &str) {
        let line = line.trim_end_matches([' ', '\t']);
        let mut text = String::with_capacity(line.len() + 8);
        _ = write!(text, "{number:>5}{}", if line.is_empty() { "" } else { "  " });
        text.push_str(line);
        self.lines.push((Style::Plain, if is_plain(line) { text } else { printable(&text) }));
    }

    /// The first lines of some code that has no numbers, each behind a bar.
    pub(crate) fn code(&mut self, code: &str, limit: usize) {
        code.lines().take(limit).for_each(|line| self.line(format!("    | {line}").trim_end()));
        if let more @ 1.. = code.lines().count().saturating_sub(limit) {
            self.styled(
                Style::Aside,
                format!("    ({} more; `--json` has all)", counted(more, "line")),
            );
        }
    }

    /// A text whose later lines are indented under its first.
    pub fn hanging(&mut self, style: Style, label: &str, text: &str) {
        for (index, line) in text.lines().enumerate() {
            match index {
                0 => self.styled(style, format!("{label}{line}")),
                _ => self.line(format!("{:1$}{line}", "", label.len()).trim_end()),
            }
        }
    }

    /// A heading with its count, and the first `limit` items. Nothing for an empty list.
    pub(crate) fn section<T>(
        &mut self,
        heading: &str,
        items: &[T],
        limit: usize,
        line: impl Fn(&T) -> String,
    ) {
        if items.is_empty() {
            return;
        }
        self.gap();
        self.styled(Style::Heading, format!("{heading} ({}):", items.len()));
        items.iter().take(limit).for_each(|item| self.line(format!("  {}", line(item))));
        if items.len() > limit {
            self.styled(Style::Aside, format!("  and {} more", items.len() - limit));
        }
    }

    /// What an answer could not see or left out.
    pub(crate) fn gaps(&mut self, gaps: &[String]) {
        if !gaps.is_empty() {
            self.gap();
        }
        gaps.iter().for_each(|gap| self.styled(Style::Aside, gap));
    }

    /// The page that `render` makes with the greatest limit, up to `most`, that fits the room.
    pub(crate) fn fitting(room: Option<Size>, most: usize, render: impl Fn(usize) -> Self) -> Self {
        let mut limit = room.map_or(most, |room| most.min(room.lines));
        loop {
            let page = render(limit);
            if limit <= 1 || room.is_none_or(|room| page.size().fits(room)) {
                return page;
            }
            limit = limit * 7 / 8;
        }
    }

    pub fn append(&mut self, other: Self) {
        self.lines.extend(other.lines);
    }

    pub fn lines(&self) -> impl Iterator<Item = (Style, &str)> {
        self.lines.iter().map(|(style, text)| (*style, text.as_str()))
    }

    pub fn size(&self) -> Size {
        Size { bytes: self.lines().map(|(_, text)| text.len() + 1).sum(), lines: self.lines.len() }
    }

    /// Drops the lines that do not fit, and says so, with a short `remedy`.
    pub fn clip(&mut self, room: Size, remedy: &str) {
        let notice = Size { bytes: remedy.len() + 50, lines: 1 };
        let mut size = self.size();
        if size.fits(room) {
            return;
        }
        let all = size.lines;
        while !size.plus(notice).fits(room)
            && let Some((_, text)) = self.lines.pop()
        {
            size = size.less(Size { bytes: text.len() + 1, lines: 1 });
        }
        let cut = all - size.lines;
        self.line(format!("({} left out: {remedy})", counted(cut, "line")));
    }
}

impl fmt::Display for Page {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lines().try_for_each(|(_, text)| writeln!(f, "{text}"))
    }
}
