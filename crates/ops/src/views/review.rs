use jiff::Timestamp;
use serde::Serialize;
use tenet_record::Digest;
use tenet_replica::View;
use tenet_state::{
    Decision, Known, Position, Question, Review, ReviewId, ReviewStatus, State, Subject,
};

use super::{AuthorView, EntryView, MotionView};
use crate::freshness::{Comparison, pins_of};
use crate::output::minute;
use crate::record::Texts;
use crate::{Context, Error, Page, Render, Style};

#[derive(Clone, Debug, Serialize)]
pub struct ReviewView {
    pub id: ReviewId,
    pub question: Question,
    pub status: ReviewStatus,
    pub digest: Digest,
    /// Null when the question is `org`.
    pub entry: Option<EntryView>,
    /// Empty unless the question is `org`.
    pub motions: Vec<MotionView>,
    pub because: Option<String>,
    pub author: AuthorView,
    /// How the author was known.
    pub known: Known,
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

impl ReviewView {
    pub(crate) fn all(
        context: &Context,
        view: &View,
        reviews: &[Review],
    ) -> Result<Vec<Self>, Error> {
        let state = view.state();
        let texts = Texts::read(view, reviews.iter().flat_map(Self::digests))?;
        let entries: Vec<_> = reviews.iter().map(|review| state.entry(review.entry()?)).collect();
        let comparison = Comparison::new(context, &pins_of(entries.iter().flatten()))?;
        let views = reviews.iter().zip(&entries).map(|(review, entry)| {
            let entry = entry.as_ref().map(|entry| EntryView::new(entry, &texts, &comparison));
            Self::new(state, review, entry, &texts)
        });
        Ok(views.collect())
    }

    fn digests(review: &Review) -> impl Iterator<Item = Digest> {
        let comments = review.verdicts.iter().filter_map(|given| given.verdict.comment);
        comments.chain(review.because).chain(review.entry().map(|_| review.digest))
    }

    fn new(state: &State, review: &Review, entry: Option<EntryView>, texts: &Texts) -> Self {
        let verdicts = review.verdicts.iter().map(|given| VerdictView {
            decision: given.verdict.decision,
            author: AuthorView::of_person(state, given.person),
            known: given.known,
            time: given.time,
            comment: given.verdict.comment.map(|digest| texts.get_or_say_so(digest)),
        });
        let motions = match &review.subject {
            Subject::Org(motions) => MotionView::all(state, review, motions),
            _ => Vec::new(),
        };
        Self {
            id: review.id,
            question: review.question(),
            status: review.status,
            digest: review.digest,
            entry,
            motions,
            because: review.because.map(|digest| texts.get_or_say_so(digest)),
            author: AuthorView::new(state, &review.author),
            known: review.known,
            time: review.time,
            signers: review.terms.signers.clone(),
            verdicts: verdicts.collect(),
        }
    }

    /// As one item of a list.
    pub(crate) fn render_briefly(&self, page: &mut Page) {
        let decided = match self.status {
            ReviewStatus::Pending => String::new(),
            decided => format!(", {decided}"),
        };
        let asks = match &self.entry {
            Some(entry) => format!("{} a {}", self.question, entry.summary()),
            None => "change the organization".to_owned(),
        };
        let (id, author) = (self.id.short(), &self.author);
        page.styled(Style::Label, format!("{id}  {asks} (from {author}{decided})"));
        self.entry.iter().for_each(|entry| entry.render_text(page));
        self.motions.iter().for_each(|motion| motion.render(page));
    }

    /// Who asked and why, and who answered.
    pub(crate) fn render_course(&self, page: &mut Page) {
        let asked = match self.question {
            Question::Ratify | Question::Org => "Proposed",
            Question::Retire => "Retirement proposed",
        };
        let said = |page: &mut Page, line: String, words: &Option<String>| {
            page.line(format!("{line}{}", if words.is_some() { ":" } else { "." }));
            words.iter().for_each(|words| page.quote(words));
        };
        let (author, known, time) = (&self.author, self.known, minute(self.time));
        said(page, format!("{asked} by {author} ({known}) on {time}"), &self.because);
        for VerdictView { decision, author, known, time, comment } in &self.verdicts {
            let decided = if *decision == Decision::Approve { "Approved" } else { "Rejected" };
            said(page, format!("{decided} by {author} ({known}) on {}", minute(*time)), comment);
        }
    }
}

impl Render for ReviewView {
    fn render(&self, page: &mut Page) {
        let question = match &self.entry {
            Some(entry) => format!("{} entry {}", self.question, entry.id.short()),
            None => "change the organization".to_owned(),
        };
        let (id, status) = (self.id.short(), self.status);
        page.styled(Style::Heading, format!("Review {id} ({status}): {question}?"));
        if let Some(entry) = &self.entry {
            page.styled(Style::Label, format!("A {}", entry.summary()));
            entry.render_text(page);
            entry.render_origin(page);
        }
        self.motions.iter().for_each(|motion| motion.render(page));
        self.render_course(page);
    }
}
