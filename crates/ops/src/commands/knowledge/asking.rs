//! What every request to change a ratified entry has in common, and the plainest of them.

use schemars::JsonSchema;
use serde::Serialize;
use tenet_record::Digest;
use tenet_replica::{ReplicaError, Transaction};
use tenet_state::{
    Act, Alteration, Class, Decision, EntryId, Outcome, Refusal, Retirement, ReviewId,
    ReviewStatus, Revision, Subject, Terms,
};

use crate::commands::review::give;
use crate::views::change_in_words;
use crate::{Access, Context, Error, Operation, Page, Render, Writing, ids, text};

#[derive(Clone, Debug, Default, clap::Args)]
pub struct Asking {
    /// The reason, for the reviewer, or `-` to read it from standard input
    #[arg(long, value_name = "TEXT")]
    pub because: Option<String>,
    /// Approve it in the same step. Only a person who holds the board can
    #[arg(long)]
    pub approve: bool,
    #[command(flatten)]
    pub writing: Writing,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Asked {
    /// The entry that the review is about.
    pub id: EntryId,
    pub review: ReviewId,
    pub review_status: ReviewStatus,
    /// What the review asks.
    pub summary: String,
    /// False when the same had been asked already.
    pub written: bool,
}

impl Asking {
    /// `draw_up` is given the reason and the terms, and gives the entry and the act about it.
    pub(super) fn ask(
        &self,
        context: &Context,
        mut draw_up: impl FnMut(
            &mut Transaction,
            Option<Digest>,
            Terms,
        ) -> Result<(EntryId, Act), Error>,
    ) -> Result<Asked, Error> {
        if self.approve {
            context.check_access(crate::Access::Decide)?;
        }
        let because = text::REASON.read_optional(context, self.because.as_deref())?;
        self.writing.transact(context, |transaction| {
            let because =
                self.writing.file_optional(transaction, "the reason", because.as_deref())?;
            let terms = transaction.state()?.terms(Class::Knowledge);
            let (id, act) = draw_up(transaction, because, terms)?;
            let review = match approved_before(transaction, id, &act).filter(|_| self.approve) {
                Some(review) => review,
                None => match transaction.act(id.0, &act) {
                    Err(ReplicaError::Refused(Refusal::UnderReview(review))) => review,
                    opened => ReviewId(opened?.0),
                },
            };
            if self.approve {
                give(transaction, review, Decision::Approve, None)?;
            }
            let state = transaction.state()?;
            let opened = state.review(review).ok_or(Refusal::UnknownReview(review))?;
            let older = state.entry(id).and_then(|entry| entry.proposal.supersedes);
            let summary = match (&opened.subject, older) {
                (Subject::Revise(_, change), _) => change_in_words(change, &id.short()),
                (Subject::Ratify(_), Some(older)) => {
                    format!("supersede entry {} with {}", older.short(), id.short())
                }
                _ => format!("{} entry {}", opened.question(), id.short()),
            };
            let written = transaction.wrote();
            Ok(Asked { id, review, review_status: opened.status, summary, written })
        })
    }

    pub(super) fn revise(
        &self,
        context: &Context,
        typed: &str,
        mut change: impl FnMut(&mut Transaction) -> Result<Alteration, Error>,
    ) -> Result<Asked, Error> {
        self.ask(context, |transaction, because, review| {
            let id = ids::entry(transaction.state()?, typed)?.id;
            Ok((id, Act::Revision(Revision { change: change(transaction)?, because, review })))
        })
    }
}

/// For a retry of a request that found its review open already, and so only gave the verdict.
fn approved_before(transaction: &Transaction, id: EntryId, act: &Act) -> Option<ReviewId> {
    let step = transaction.earlier()?;
    matches!(step.outcome, Outcome::Accepted(Act::Verdict(_))).then_some(())?;
    let review = transaction.view.state().review(ReviewId(step.envelope?.entity?))?;
    let is_same = match (&review.subject, act) {
        (Subject::Revise(_, then), Act::Revision(now)) => then.asks_the_same(&now.change),
        (subject, _) => matches!((subject, act), (Subject::Retire(_), Act::Retirement(_))),
    };
    (is_same && review.entry() == Some(id)).then_some(review.id)
}

impl Render for Asked {
    fn render(&self, page: &mut Page) {
        let (summary, review, status) = (&self.summary, self.review.short(), self.review_status);
        if !self.written {
            page.line(format!("Review {review} asked to {summary} already, and is {status}."));
        } else if status == ReviewStatus::Pending {
            page.line(format!("Proposed to {summary}. Nothing changes until a person approves:"));
            page.line(format!("  tenet review approve {review}"));
        } else {
            page.line(format!("Review {review} is {status}: {summary}."));
        }
    }
}

/// Propose to retire an entry
///
/// It stays in briefs until a person approves the review.
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  tenet knowledge retire 8c1d --because \"The queue retries now\""
)]
pub struct Retire {
    /// The entry's name, its id, or a unique start of that
    pub id: String,
    #[command(flatten)]
    pub asking: Asking,
}

impl Operation for Retire {
    type Answer = Asked;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Asked, Error> {
        self.asking.ask(context, |transaction, because, review| {
            let id = ids::entry(transaction.state()?, &self.id)?.id;
            Ok((id, Act::Retirement(Retirement { because, review })))
        })
    }
}
