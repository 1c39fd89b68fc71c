//! A review as text.

use tenet_state::{Decision, Question, ReviewStatus};

use super::{Cited, ReviewView, VerdictView};
use crate::output::minute;
use crate::views::{EntryView, chart};
use crate::{Page, Render, Style};

const MAX_CITED_LINES: usize = 40;

impl ReviewView {
    /// What it asks. `entry` words an entry that is to be ratified or retired.
    fn asks(&self, entry: impl Fn(&EntryView) -> String) -> String {
        match (&self.change, &self.family, &self.entry) {
            (Some(change), ..) => change.summary.clone(),
            (_, Some(family), _) => family.summary(),
            (.., Some(it)) => format!("{} {}", self.question, entry(it)),
            _ => {
                self.candidate.as_ref().map_or("change the organization".into(), |it| it.question())
            }
        }
    }

    /// As one item of a list.
    pub(crate) fn render_briefly(&self, page: &mut Page) {
        let decided = match self.status {
            ReviewStatus::Pending => String::new(),
            decided => format!(", {decided}"),
        };
        let asks = self.asks(|entry| format!("a {}", entry.summary()));
        let (id, author) = (self.id.short(), &self.author);
        page.styled(Style::Label, format!("{id}  {asks} (from {author}{decided})"));
        self.entry.iter().for_each(|entry| entry.render_text(page));
        self.motions.iter().for_each(|motion| motion.render(page));
        self.candidate.iter().for_each(|candidate| candidate.render_briefly(page));
        if self.family.is_some() {
            page.styled(Style::Aside, format!("  `tenet review show {id}` has them."));
        }
        self.render_others(page);
    }

    /// The other entries that bear on it.
    fn render_others(&self, page: &mut Page) {
        let linked = self.change.as_ref().and_then(|change| change.other.as_ref());
        for (label, other) in [("Supersedes", self.supersedes.as_ref()), ("The other is", linked)] {
            if let Some(other) = other {
                page.line(format!("  {label} entry {}, a {}:", other.id.short(), other.summary()));
                other.render_text(page);
            }
        }
        self.drops.render(page);
        self.matches.iter().for_each(|trial| trial.render(page));
        self.resembles.iter().for_each(|other| other.render(page));
        self.obstacle
            .iter()
            .for_each(|why| page.styled(Style::Error, format!("  It cannot be approved: {why}.")));
    }

    /// Who asked and why, and who answered.
    pub(crate) fn render_course(&self, page: &mut Page) {
        let asked = match self.question {
            Question::Ratify | Question::Family | Question::Org => "Proposed",
            Question::Change => "Submitted",
            Question::Revise => "Revision proposed",
            Question::Retire => "Retirement proposed",
        };
        let (author, known, time) = (&self.author, self.known, minute(self.time));
        said(page, format!("{asked} by {author} ({known}) on {time}"), &self.because);
        self.verdicts.iter().for_each(|verdict| verdict.render(page));
    }
}

fn said(page: &mut Page, line: String, words: &Option<String>) {
    page.line(format!("{line}{}", if words.is_some() { ":" } else { "." }));
    words.iter().for_each(|words| page.quote(words));
}

impl Render for VerdictView {
    fn render(&self, page: &mut Page) {
        let Self { decision, author, known, time, comment } = self;
        let decided = match decision {
            Decision::Approve => "Approved",
            Decision::Reject => "Rejected",
            Decision::Revise => "Sent back",
        };
        said(page, format!("{decided} by {author} ({known}) on {}", minute(*time)), comment);
    }
}

impl Render for ReviewView {
    fn render(&self, page: &mut Page) {
        let question = self.asks(|entry| format!("entry {}", entry.id.short()));
        let (id, status) = (self.id.short(), self.status);
        page.styled(Style::Heading, format!("Review {id} ({status}): {question}?"));
        if let Some(entry) = &self.entry {
            page.styled(Style::Label, format!("A {}", entry.summary()));
            entry.render_text(page);
            entry.render_origin(page);
        }
        for Cited { path, symbol, source } in &self.cited {
            page.line(format!("  {path}::{symbol}"));
            page.code(source, MAX_CITED_LINES);
        }
        self.change.iter().flat_map(|change| &change.drift).for_each(|drift| drift.render(page));
        self.family.iter().for_each(|family| family.render(page));
        self.motions.iter().for_each(|motion| motion.render(page));
        self.chart_diff.iter().for_each(|diff| chart::render_diff(page, diff));
        self.candidate.iter().for_each(|candidate| candidate.render(page));
        self.render_others(page);
        self.render_course(page);
    }
}
