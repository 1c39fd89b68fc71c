use std::ops::RangeInclusive;

use serde::Serialize;
use tenet_record::{Digest, canonical};
use tenet_search::Advice;

use crate::commands::find::label;
use crate::views::EntryView;
use crate::{Error, Page, Render, Style};

#[derive(Debug, Serialize)]
pub struct Briefing {
    /// Covers all the fields below.
    pub digest: Digest,
    /// Covers the ratified entries alone, whatever their order and freshness.
    pub knowledge_digest: Digest,
    pub advice: Advice,
    pub knowledge: Vec<EntryView>,
    pub notes: Vec<Note>,
    pub code: Vec<CodeItem>,
    pub gaps: Vec<String>,
}

/// A text that is private to one clone. No command writes one, so a brief's list is empty.
#[derive(Debug, Serialize)]
pub struct Note {
    pub text: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct CodeItem {
    pub path: String,
    /// Null for text outside every symbol.
    pub symbol: Option<String>,
    pub kind: Option<&'static str>,
    pub line: u32,
    /// The lines that are handed over.
    pub source: String,
    /// The number of each line of `source`.
    pub source_lines: Vec<u32>,
    /// How many of its lines are nowhere in the brief.
    pub lines_left_out: usize,
    /// All of a symbol's lines.
    #[serde(skip)]
    pub(super) extent: Option<RangeInclusive<u32>>,
}

impl Briefing {
    pub(super) fn new(
        advice: Advice,
        knowledge: Vec<EntryView>,
        code: Vec<CodeItem>,
        gaps: Vec<String>,
    ) -> Result<Self, Error> {
        let notes = Vec::new();
        let digest = Digest::of(canonical(&(advice, &knowledge, &notes, &code, &gaps))?);
        // An entry's id stands for its text and its scope.
        let mut entries: Vec<_> = knowledge.iter().map(|it| (it.id, it.kind, it.always)).collect();
        entries.sort_by_key(|(id, ..)| *id);
        let knowledge_digest = Digest::of(canonical(&entries)?);
        Ok(Self { digest, knowledge_digest, advice, knowledge, notes, code, gaps })
    }
}

impl Render for Briefing {
    fn render(&self, page: &mut Page) {
        if !self.knowledge.is_empty() {
            page.styled(Style::Heading, "# Knowledge that the team has ratified");
            self.knowledge.iter().for_each(|entry| entry.render(page));
        }
        if !self.code.is_empty() {
            page.gap();
            page.styled(Style::Heading, "# Code that matches the task, best first");
            for (index, item) in self.code.iter().enumerate() {
                if index > 0 {
                    page.line("");
                }
                item.render(page);
            }
        }
        if !self.gaps.is_empty() {
            page.gap();
            page.styled(Style::Heading, "# Gaps");
            self.gaps.iter().for_each(|gap| page.line(format!("- {gap}")));
        }
    }
}

impl Render for CodeItem {
    fn render(&self, page: &mut Page) {
        let mut label = label(&self.path, self.line, self.kind.zip(self.symbol.as_deref()));
        let (shown, all) =
            (self.source_lines.len(), self.extent.clone().map_or(0, Iterator::count));
        if shown < all {
            label += &format!("  ({shown} of {all} lines)");
        }
        page.styled(Style::Label, label);
        let mut expected = None;
        for (&number, line) in self.source_lines.iter().zip(self.source.split('\n')) {
            if expected.is_some_and(|expected| expected != number) {
                page.styled(Style::Aside, "    …");
            }
            page.source_line(number, line);
            expected = Some(number + 1);
        }
        if self.extent.as_ref().zip(expected).is_some_and(|(extent, next)| extent.contains(&next)) {
            page.styled(Style::Aside, "    …");
        }
    }
}
