use schemars::JsonSchema;
use serde::Serialize;
use tenet_state::{EntryId, EntryKind, EntryStatus, Label, ReviewId};

use super::Candidate;
use crate::output::counted;
use crate::views::in_words;
use crate::{Page, Render, Style};

const MAX_SHOWN: usize = 50;

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Imported {
    pub files: Vec<String>,
    /// With those that the record had already.
    pub entries: Vec<ImportedEntry>,
    /// How many of them are new.
    pub proposed: usize,
    pub skipped: Vec<LeftOut>,
    /// The name that decides them all. Null in a dry run.
    pub group: Option<Label>,
    /// Null unless they are a family or a library.
    pub review: Option<ReviewId>,
    pub version: Option<Label>,
    pub dry_run: bool,
    pub written: bool,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ImportedEntry {
    pub id: EntryId,
    pub text: String,
    /// The first of `scopes`.
    pub scope: String,
    pub scopes: Vec<String>,
    pub kind: EntryKind,
    pub path: String,
    pub line: usize,
    pub new: bool,
    pub status: EntryStatus,
    /// Null for a new entry in a dry run.
    pub review: Option<ReviewId>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct LeftOut {
    pub path: String,
    /// Null for a whole file.
    pub line: Option<usize>,
    pub reason: String,
}

impl ImportedEntry {
    pub(super) fn new(candidate: &Candidate, is_new: bool) -> Self {
        Self {
            id: candidate.id(),
            text: candidate.text.clone(),
            scope: candidate.scopes[0].to_string(),
            scopes: candidate.scopes.iter().map(ToString::to_string).collect(),
            kind: candidate.kind,
            path: candidate.path.clone(),
            line: candidate.line,
            new: is_new,
            status: EntryStatus::Proposed,
            review: None,
        }
    }
}

impl Render for Imported {
    fn render(&self, page: &mut Page) {
        let new = self.entries.iter().filter(|entry| entry.new);
        for entry in new.take(if self.dry_run { usize::MAX } else { MAX_SHOWN }) {
            let places = Vec::from_iter(entry.scopes.iter().map(|it| in_words(it))).join(", ");
            let ImportedEntry { kind, path, line, .. } = entry;
            page.styled(Style::Label, format!("{path}:{line}  {kind} for {places}"));
            page.quote(&entry.text);
        }
        page.section("Left out", &self.skipped, MAX_SHOWN, |LeftOut { path, line, reason }| {
            format!("{path}{}: {reason}", line.map(|line| format!(":{line}")).unwrap_or_default())
        });
        page.gap();
        if self.files.is_empty() && self.skipped.is_empty() {
            return page.line("No rules file or ADR was found. Name a file to read any other.");
        }
        let verb = if self.dry_run { "Would propose" } else { "Proposed" };
        let (proposed, files) =
            (counted(self.proposed, "entry"), counted(self.files.len(), "file"));
        let known = match self.entries.len() - self.proposed {
            0 => String::new(),
            known => format!(" The record had {known} already."),
        };
        page.line(format!("{verb} {proposed} from {files}.{known}"));
        match (self.review, &self.group) {
            _ if !self.written => {}
            (Some(review), _) => {
                page.line(format!("They have one review: tenet review show {}", review.short()));
            }
            (None, group) => group.iter().for_each(|group| {
                page.line(format!(
                    "Decide each with `tenet review`, or all: tenet review approve {group}"
                ));
            }),
        }
    }
}
