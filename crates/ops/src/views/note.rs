use serde::Serialize;
use tenet_state::{EntryId, EntryKind};

use crate::freshness::{Comparison, Freshness};
use crate::local::notes::{Note, Notes};
use crate::{Error, Page, Render, Style};

/// A text that is private to one clone, and that nobody has reviewed.
#[derive(Clone, Debug, Serialize)]
pub struct NoteView {
    pub id: EntryId,
    pub text: String,
    pub scope: String,
    pub kind: EntryKind,
    pub always: bool,
    pub freshness: Freshness,
    /// Always false.
    pub ratified: bool,
}

impl NoteView {
    pub(crate) fn new(notes: &Notes, note: &Note, comparison: &Comparison) -> Result<Self, Error> {
        Ok(Self {
            id: note.id(),
            text: notes.text(note.text)?,
            scope: note.scope.to_string(),
            kind: note.kind,
            always: note.always,
            freshness: comparison.of(&note.scope, &note.pins),
            ratified: false,
        })
    }
}

impl Render for NoteView {
    fn render(&self, page: &mut Page) {
        let place = if self.scope == "." { "the whole repository" } else { &self.scope };
        let (id, remark) = (self.id.short(), self.freshness.remark());
        page.styled(Style::Label, format!("{id}  unratified note for {place}{remark}"));
        page.quote(&self.text);
    }
}
