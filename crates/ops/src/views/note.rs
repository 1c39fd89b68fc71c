use schemars::JsonSchema;
use serde::Serialize;
use tenet_state::{EntryId, EntryKind};

use crate::freshness::{Comparison, Freshness};
use crate::local::notes::{Note, Notes, Origin};
use crate::{Error, Page, Render, Style};

/// A text that is private to one clone or one person, and that nobody has reviewed.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct NoteView {
    pub id: EntryId,
    pub text: String,
    pub scope: String,
    pub kind: EntryKind,
    pub always: bool,
    pub freshness: Freshness,
    /// Always false.
    pub ratified: bool,
    /// Null unless it is a personal entry.
    pub origin: Option<Origin>,
}

impl NoteView {
    pub(crate) fn new(notes: &Notes, note: &Note, comparison: &Comparison) -> Result<Self, Error> {
        Ok(Self {
            id: note.id(),
            text: notes.text(note.text)?,
            scope: note.scope.to_string(),
            kind: note.kind,
            always: note.always,
            freshness: comparison.freshness(note),
            origin: note.origin.clone(),
            ratified: false,
        })
    }
}

impl Render for NoteView {
    fn render(&self, page: &mut Page) {
        let (id, place) = (self.id.short(), super::in_words(&self.scope));
        page.styled(
            Style::Label,
            match &self.origin {
                None => format!("{id}  unratified note for {place}{}", self.freshness.remark()),
                Some(origin) => {
                    format!("{id}  personal entry for {place}, from project {}", origin.project)
                }
            },
        );
        page.quote(&self.text);
    }
}
