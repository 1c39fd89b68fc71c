//! The parts that several answers share.

use std::fmt;

use jiff::Timestamp;
use serde::Serialize;
use tenet_record::{AgentName, Digest, Email, PersonId};
use tenet_state::{
    Author, Decision, Direction, Entry, EntryId, EntryKind, EntryStatus, Known, Position, Question,
    Review, ReviewId, ReviewStatus, State,
};

use crate::freshness::Comparison;
pub use crate::freshness::Freshness;
use crate::output::minute;
use crate::record::{Record, Texts};
use crate::{Context, Error, Page, Render, Style};

#[derive(Clone, Debug, Serialize)]
pub struct EntryView {
    pub id: EntryId,
    /// Null when this clone lacks the receipt.
    pub text: Option<String>,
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

#[derive(Clone, Debug, Serialize)]
pub struct ReviewView {
    pub id: ReviewId,
    pub question: Question,
    pub status: ReviewStatus,
    pub digest: Digest,
    pub entry: EntryView,
    pub because: Option<String>,
    pub author: AuthorView,
    pub time: Timestamp,
    pub signers: Vec<Position>,
    pub verdicts: Vec<VerdictView>,
}

#[derive(Clone, Debug, Serialize)]
pub struct VerdictView {
    pub decision: Decision,
    pub author: AuthorView,
    pub known: Known,
    pub time: Timestamp,
    pub comment: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct AuthorView {
    pub person: PersonId,
    /// Null for one who never joined, whose events are refused.
    pub email: Option<Email>,
    pub agent: Option<AgentName>,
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
            scope: proposal.scope.to_string(),
            scope_kind: proposal.scope.kind(),
            kind: proposal.kind,
            always: proposal.always,
            status: entry.status,
            freshness: comparison.entry(entry),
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

impl ReviewView {
    pub(crate) fn all(
        context: &Context,
        record: &Record,
        reviews: &[&Review],
    ) -> Result<Vec<Self>, Error> {
        let state = record.state();
        let texts = record.texts(reviews.iter().flat_map(|review| Self::digests(review)))?;
        let entries: Vec<_> = reviews.iter().map(|review| state.entry_under(review)).collect();
        let comparison = Comparison::new(context, &entries)?;
        Ok(reviews.iter().map(|review| Self::new(state, review, &texts, &comparison)).collect())
    }

    fn digests(review: &Review) -> impl Iterator<Item = Digest> + use<'_> {
        let comments = review.verdicts.iter().filter_map(|given| given.verdict.comment);
        comments.chain(review.because).chain([review.digest])
    }

    fn new(state: &State, review: &Review, texts: &Texts, comparison: &Comparison) -> Self {
        let verdicts = review.verdicts.iter().map(|given| VerdictView {
            decision: given.verdict.decision,
            author: AuthorView::new(state, &Author { person: given.person, agent: None }),
            known: given.verdict.known,
            time: given.time,
            comment: given.verdict.comment.map(|digest| texts.get_or_say_so(digest)),
        });
        Self {
            id: review.id,
            question: review.question,
            status: review.status,
            digest: review.digest,
            entry: EntryView::new(state.entry_under(review), texts, comparison),
            because: review.because.map(|digest| texts.get_or_say_so(digest)),
            author: AuthorView::new(state, &review.author),
            time: review.time,
            signers: review.terms.signers.clone(),
            verdicts: verdicts.collect(),
        }
    }

    /// Who asked and why, and who answered.
    pub(crate) fn render_course(&self, page: &mut Page) {
        let asked = match self.question {
            Question::Ratify => "Proposed",
            Question::Retire => "Retirement proposed",
        };
        let said = |page: &mut Page, line: String, words: &Option<String>| {
            page.line(format!("{line}{}", if words.is_some() { ":" } else { "." }));
            words.iter().for_each(|words| page.quote(words));
        };
        said(page, format!("{asked} by {} on {}", self.author, minute(self.time)), &self.because);
        for VerdictView { decision, author, known, time, comment } in &self.verdicts {
            let decided = if *decision == Decision::Approve { "Approved" } else { "Rejected" };
            said(page, format!("{decided} by {author} ({known}) on {}", minute(*time)), comment);
        }
    }
}

impl Render for ReviewView {
    fn render(&self, page: &mut Page) {
        let (id, entry) = (self.id.short(), &self.entry);
        let question = format!("{} entry {}", self.question, entry.id.short());
        page.styled(Style::Heading, format!("Review {id} ({}): {question}?", self.status));
        page.styled(Style::Label, format!("A {}", entry.summary()));
        entry.render_text(page);
        entry.render_origin(page);
        self.render_course(page);
    }
}

impl AuthorView {
    pub(crate) fn new(state: &State, author: &Author) -> Self {
        let email = state.person(author.person).map(|person| person.email.clone());
        Self { person: author.person, email, agent: author.agent.clone() }
    }
}

impl fmt::Display for AuthorView {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(agent) = &self.agent {
            write!(f, "agent {agent} for ")?;
        }
        match &self.email {
            Some(email) => email.fmt(f),
            None => write!(f, "unknown person {}", self.person.short()),
        }
    }
}
