use serde::Serialize;
use tenet_record::Digest;
use tenet_state::{Direction, Entry, EntryId, EntryKind, EntryStatus};

use crate::freshness::{Comparison, Freshness};
use crate::record::Texts;
use crate::{Page, Render, Style};

#[derive(Clone, Debug, Serialize)]
pub struct EntryView {
    pub id: EntryId,
    /// Null when it is redacted, or this clone lacks the receipt.
    pub text: Option<String>,
    /// Names its receipt.
    pub text_digest: Digest,
    pub redacted: bool,
    pub scope: String,
    pub scope_kind: &'static str,
    pub kind: EntryKind,
    pub always: bool,
    pub status: EntryStatus,
    pub freshness: Freshness,
    pub from: String,
    pub direction: Direction,
    pub pins: Vec<PinView>,
}

#[derive(Clone, Debug, Serialize)]
pub struct PinView {
    pub path: String,
    pub symbol: String,
    pub source_digest: Digest,
    pub freshness: Freshness,
}

impl EntryView {
    pub(crate) fn new(entry: &Entry, texts: &Texts, comparison: &Comparison) -> Self {
        let proposal = &entry.proposal;
        let pins = proposal.pins.iter().map(|pin| PinView {
            path: pin.path.clone(),
            symbol: pin.name.clone(),
            source_digest: pin.source,
            freshness: comparison.pin(pin),
        });
        Self {
            id: entry.id,
            text: texts.get(proposal.text),
            text_digest: proposal.text,
            redacted: texts.is_redacted(proposal.text),
            scope: proposal.scope.to_string(),
            scope_kind: proposal.scope.kind(),
            kind: proposal.kind,
            always: proposal.always,
            status: entry.status,
            freshness: comparison.of(&proposal.scope, &proposal.pins),
            from: proposal.from.to_string(),
            direction: entry.direction,
            pins: pins.collect(),
        }
    }

    /// What it is and where, with whatever is unusual about it.
    pub(crate) fn summary(&self) -> String {
        let place = match self.scope_kind {
            "root" => "the whole repository",
            _ => &self.scope,
        };
        let always = if self.always { ", always" } else { "" };
        format!("{} for {place}{always}{}", self.kind, self.freshness.remark())
    }

    pub(crate) fn render_text(&self, page: &mut Page) {
        match &self.text {
            Some(text) => page.quote(text),
            None if self.redacted => page.styled(Style::Aside, "  (its text is redacted)"),
            None => page.styled(Style::Aside, "  (this clone lacks its text)"),
        }
    }

    pub(crate) fn render_origin(&self, page: &mut Page) {
        if self.direction != Direction::Initiative {
            page.line(format!("Comes from {}, as a {}.", self.from, self.direction));
        }
        for pin in &self.pins {
            page.line(format!("Pins {}::{} ({}).", pin.path, pin.symbol, pin.freshness));
        }
    }
}

impl Render for EntryView {
    fn render(&self, page: &mut Page) {
        let status = match self.status {
            EntryStatus::Ratified => String::new(),
            other => format!("{other} "),
        };
        page.styled(Style::Label, format!("{}  {status}{}", self.id.short(), self.summary()));
        self.render_text(page);
    }
}
