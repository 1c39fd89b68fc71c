use serde::Serialize;
use tenet_state::{
    Act, Decision, EntryId, EntryStatus, Known, Question, Review, ReviewId, ReviewStatus, Verdict,
};

use crate::output::counted;
use crate::record::Record;
use crate::transaction::transact;
use crate::views::ReviewView;
use crate::{Access, Code, Context, Error, Operation, Page, Render, Style, ids, text};

/// List the reviews that wait for a verdict, oldest first
#[derive(Debug, Default, clap::Args)]
#[command(after_help = "Examples:\n  tenet review list\n  tenet review list --all --json")]
pub struct List {
    /// Include those that are decided
    #[arg(long)]
    pub all: bool,
}

#[derive(Debug, Serialize)]
pub struct Queue {
    pub reviews: Vec<ReviewView>,
    /// The agent that asked.
    #[serde(skip)]
    agent: Option<String>,
}

impl Operation for List {
    type Answer = Queue;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Queue, Error> {
        let record = Record::read(context)?;
        let mut reviews = record.state().reviews();
        reviews.retain(|review| self.all || review.status == ReviewStatus::Pending);
        let agent = context.settings.caller.agent().map(|name| name.to_string());
        Ok(Queue { reviews: ReviewView::all(context, &record, &reviews)?, agent })
    }
}

impl Render for Queue {
    fn render(&self, page: &mut Page) {
        for ReviewView { id, question, status, entry, author, .. } in &self.reviews {
            let decided = match status {
                ReviewStatus::Pending => String::new(),
                decided => format!(", {decided}"),
            };
            let asks = format!("{question} a {}", entry.summary());
            page.styled(Style::Label, format!("{}  {asks} (from {author}{decided})", id.short()));
            entry.render_text(page);
        }
        page.gap();
        match self.reviews.iter().filter(|it| it.status == ReviewStatus::Pending).count() {
            0 => page.line("No review is pending."),
            count => {
                let how = match &self.agent {
                    None => "Decide with `tenet review`, or `tenet review approve ID`.".to_owned(),
                    Some(name) => format!(
                        "This terminal is marked as that of agent {name}, and only a person can \
                         decide. See \"Agents and verdicts\" in docs/knowledge.md."
                    ),
                };
                page.styled(Style::Aside, format!("{} pending. {how}", counted(count, "review")));
            }
        }
    }
}

/// Show a review: its question, the exact text, who asked and why, and its verdicts
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet review show 3f9a")]
pub struct Show {
    /// The review's id, or a unique start of it
    pub id: String,
}

impl Operation for Show {
    type Answer = ReviewView;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<ReviewView, Error> {
        let record = Record::read(context)?;
        let review = ids::review(record.state(), &self.id)?;
        Ok(ReviewView::all(context, &record, &[review])?.remove(0))
    }
}

#[derive(Debug, clap::Args)]
pub struct Verdicts {
    /// The reviews. If one of them cannot be decided, none is
    #[arg(required = true, value_name = "ID")]
    pub ids: Vec<String>,
    /// A remark to keep with the verdict, or `-` to read it from standard input
    #[arg(long, short = 'm', value_name = "TEXT")]
    pub comment: Option<String>,
    /// An id for this request, which makes a retry harmless
    #[arg(long, value_name = "ID")]
    pub request: Option<String>,
}

/// Approve reviews. Only a person who holds the board can
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  tenet review approve 3f9a\n  \
    tenet review approve 3f9a 71c0 --comment \"Agreed on Tuesday\"")]
pub struct Approve {
    #[command(flatten)]
    pub verdicts: Verdicts,
}

/// Reject reviews. Only a person who holds the board can
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  tenet review reject 3f9a --comment \"Only true of the old queue\""
)]
pub struct Reject {
    #[command(flatten)]
    pub verdicts: Verdicts,
}

#[derive(Debug, Serialize)]
pub struct Decided {
    pub reviews: Vec<DecidedReview>,
    /// False when an earlier try of the request had done it.
    pub written: bool,
}

#[derive(Debug, Serialize)]
pub struct DecidedReview {
    pub id: ReviewId,
    pub status: ReviewStatus,
    pub entry: DecidedEntry,
}

#[derive(Debug, Serialize)]
pub struct DecidedEntry {
    pub id: EntryId,
    pub status: EntryStatus,
}

impl Operation for Approve {
    type Answer = Decided;
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<Decided, Error> {
        self.verdicts.give(context, Decision::Approve)
    }
}

impl Operation for Reject {
    type Answer = Decided;
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<Decided, Error> {
        self.verdicts.give(context, Decision::Reject)
    }
}

impl Verdicts {
    fn give(&self, context: &Context, decision: Decision) -> Result<Decided, Error> {
        let comment = text::COMMENT.read_optional(context, self.comment.as_deref())?;
        transact(context, self.request.as_deref(), |transaction| {
            let state = transaction.state()?;
            let found = self.ids.iter().map(|typed| ids::review(state, typed).cloned());
            let mut reviews = found.collect::<Result<Vec<_>, _>>()?;
            // In one order, so that a retry is the same request however it lists them.
            reviews.sort_by_key(|review| review.order);
            reviews.dedup_by_key(|review| review.id);
            if decision == Decision::Approve {
                check_readable(&transaction.record, &reviews)?;
            }
            let comment = transaction.file_optional(comment.as_deref())?;
            let mut decided = Vec::new();
            for Review { id, digest, .. } in reviews {
                let verdict = Verdict { decision, digest, known: Known::Claimed, comment };
                transaction.act(id.0, &Act::Verdict(verdict))?;
                let state = transaction.state()?;
                let review = state.review(id).expect("a verdict removes no review");
                let entry =
                    DecidedEntry { id: review.entry, status: state.entry_under(review).status };
                decided.push(DecidedReview { id, status: review.status, entry });
            }
            Ok(Decided { reviews: decided, written: transaction.wrote() })
        })
    }
}

/// Nobody should ratify a text that they cannot have read.
fn check_readable(record: &Record, reviews: &[Review]) -> Result<(), Error> {
    let texts = record.texts(reviews.iter().map(|review| review.digest))?;
    let mut to_ratify = reviews.iter().filter(|it| it.question == Question::Ratify);
    match to_ratify.find(|review| texts.get(review.digest).is_none()) {
        None => Ok(()),
        Some(review) => Err(Error::new(
            Code::MissingReceipt,
            format!("this clone lacks the text that review {} is about", review.id.short()),
            "Fetch the refs of receipts from the clone that proposed it, or reject it.",
        )),
    }
}

impl Render for Decided {
    fn render(&self, page: &mut Page) {
        for DecidedReview { id, status, entry } in &self.reviews {
            let (id, entry_id) = (id.short(), entry.id.short());
            page.line(format!("Review {id} is {status}. Entry {entry_id} is {}.", entry.status));
        }
    }
}
