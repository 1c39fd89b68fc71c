use std::ops::RangeInclusive;

use schemars::JsonSchema;
use serde::Serialize;
use tenet_graph::Confidence;
use tenet_record::{Digest, canonical};
use tenet_search::Advice;

use crate::commands::find::{advice_in_words, label, render_why};
use crate::commands::presence;
use crate::spot::doubt;
use crate::views::{EntryView, NoteView};
use crate::{Error, Page, Render, Spot, Style};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Briefing {
    /// Covers all of the content. Its start is the brief's id.
    pub digest: Digest,
    /// Covers the ratified entries alone, whatever their order and freshness.
    pub knowledge_digest: Digest,
    #[serde(flatten)]
    pub content: Content,
    /// Who else is at work on its code. No digest covers this.
    pub others: Vec<presence::Neighbour>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Content {
    pub advice: Advice,
    pub knowledge: Vec<Known>,
    pub notes: Vec<NoteView>,
    pub personal: Vec<NoteView>,
    pub code: Vec<CodeItem>,
    pub neighbours: Vec<Neighbour>,
    pub tests: Vec<Test>,
    pub gaps: Vec<String>,
    /// Those of the gaps that are about entries.
    #[serde(skip)]
    pub(super) alerts: Vec<String>,
    /// So that two tasks with one answer have two ids, and feedback reaches the right one.
    pub task_digest: Digest,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Known {
    #[serde(flatten)]
    pub entry: EntryView,
    /// Empty unless an explanation was asked for.
    pub why: Vec<String>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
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
    /// How many of its lines are nowhere in the brief, nor in those that it follows.
    pub lines_left_out: usize,
    /// Empty unless an explanation was asked for.
    pub why: Vec<String>,
    /// All of a symbol's lines.
    #[serde(skip)]
    pub(super) extent: Option<RangeInclusive<u32>>,
    #[serde(skip)]
    pub(super) fingerprints: Vec<u64>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Neighbour {
    #[serde(flatten)]
    pub spot: Spot,
    pub signature: String,
    pub relation: Relation,
    /// A symbol of the brief's code.
    pub of: String,
}

#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Relation {
    Calls,
    Uses,
    CalledBy,
    BaseOf,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Test {
    #[serde(flatten)]
    pub spot: Spot,
    /// A symbol of the brief's code.
    pub reaches: String,
    /// The caller that it gets there by, if it does not call the symbol itself.
    pub through: Option<String>,
    pub confidence: Confidence,
}

impl Briefing {
    pub(crate) fn entries(&self) -> Vec<tenet_state::EntryId> {
        self.content.knowledge.iter().map(|known| known.entry.id).collect()
    }

    pub(super) fn new(content: Content) -> Result<Self, Error> {
        // An entry's id stands for its text.
        let entries = content.knowledge.iter().map(|Known { entry, .. }| {
            let scopes = Vec::from_iter(entry.scopes.iter().map(|it| &it.scope));
            (entry.id, entry.kind, entry.always, scopes, &entry.checks, &entry.links)
        });
        let mut entries: Vec<_> = entries.collect();
        entries.sort_by_key(|(id, ..)| *id);
        let knowledge_digest = Digest::of(canonical(&entries)?);
        Ok(Self {
            digest: Digest::of(canonical(&content)?),
            knowledge_digest,
            content,
            others: Vec::new(),
        })
    }

    pub(super) fn warning(others: &[presence::Neighbour]) -> Page {
        let mut page = Page::default();
        if !others.is_empty() {
            page.line("");
            page.styled(Style::Heading, "# Others are at work on this code");
        }
        others.iter().for_each(|other| page.line(format!("- {}", other.line())));
        page
    }

    pub(super) fn opening(&self) -> Page {
        let (id, advice) = (self.digest.short(), advice_in_words(self.content.advice));
        let mut page = Page::default();
        page.styled(Style::Aside, format!("Brief {id}. Advice: {advice}"));
        page
    }
}

impl Render for Briefing {
    fn render(&self, page: &mut Page) {
        page.append(self.opening());
        self.content.render(page);
        page.append(Self::warning(&self.others));
    }
}

impl Render for Content {
    fn render(&self, page: &mut Page) {
        let Self { knowledge, notes, personal, code, neighbours, tests, gaps, .. } = self;
        let heading = |page: &mut Page, text: &str, count: usize| {
            if count > 0 {
                page.gap();
                page.styled(Style::Heading, text);
            }
        };
        heading(page, "# Knowledge that the team has ratified", knowledge.len());
        knowledge.iter().for_each(|known| known.render(page));
        heading(page, "# Private notes of this clone, which nobody has ratified", notes.len());
        notes.iter().for_each(|note| note.render(page));
        heading(
            page,
            "# This person's own entries, which the team has not ratified",
            personal.len(),
        );
        personal.iter().for_each(|entry| entry.render(page));
        heading(page, "# Code that matches the task, best first", code.len());
        for (index, item) in code.iter().enumerate() {
            if index > 0 {
                page.line("");
            }
            item.render(page);
        }
        heading(page, "# Its neighbours", neighbours.len());
        neighbours.iter().for_each(|neighbour| neighbour.render(page));
        heading(page, "# Tests that reach it", tests.len());
        tests.iter().for_each(|test| test.render(page));
        heading(page, "# Gaps", gaps.len());
        gaps.iter().for_each(|gap| page.line(format!("- {gap}")));
    }
}

impl Render for Known {
    fn render(&self, page: &mut Page) {
        self.entry.render(page);
        render_why(page, &self.why);
    }
}

impl Render for Neighbour {
    fn render(&self, page: &mut Page) {
        let relation = match self.relation {
            Relation::Calls => "calls",
            Relation::Uses => "uses",
            Relation::CalledBy => "is called by",
            Relation::BaseOf => "is a base of",
        };
        page.line(format!("{}  {relation} {}", self.spot, self.of));
        page.line(format!("    {}", self.signature));
    }
}

impl Render for Test {
    fn render(&self, page: &mut Page) {
        let through = self.through.as_ref().map(|it| format!(" through {it}")).unwrap_or_default();
        page.line(format!(
            "{}  reaches {}{through}{}",
            self.spot,
            self.reaches,
            doubt(self.confidence)
        ));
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
        render_why(page, &self.why);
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
