//! What Tenet writes on a forge. But for the title, every word of a user's is in a code span or
//! block, where it can be neither markup nor a mention.

use tenet_forge::{Draft, Outcome, Status};
use tenet_record::Digest;
use tenet_replica::View;
use tenet_state::{Change, CommitId, Land, Pull, Refusal, ReviewId, ReviewStatus, Task};

use crate::changing::git;
use crate::output::listed;
use crate::views::{ReviewView, VerdictView};
use crate::writing::now;
use crate::{Context, Error, Page, Render, Size, printable, record};

/// The name under which a forge can require it.
const CONTEXT: &str = "tenet/review";
/// GitHub takes 65,536 characters in a body.
const ROOM: Size = Size { bytes: 14_000, lines: 300 };
const MAX_STATUS_CHARS: usize = 130;

/// How the change of a pull request stands.
pub(super) struct Standing {
    pub(super) review: ReviewId,
    pub(super) commit: CommitId,
    pub(super) status: Status,
    pub(super) outcome: String,
    /// Whether the outcome says more than that it waits.
    pub(super) is_news: bool,
}

fn status(state: Outcome, words: &str) -> Status {
    Status { context: CONTEXT, state, description: crate::text::headline(words, MAX_STATUS_CHARS) }
}

pub(super) fn replaced() -> Status {
    status(Outcome::Failure, "Replaced by a newer candidate")
}

impl Standing {
    pub(super) fn of(
        view: &View,
        task: &Task,
        pull: &Pull,
        remarks: &[String],
    ) -> Result<Self, Error> {
        let (state, shown) = (view.state(), view.state().change(pull.review)?);
        let mut changes =
            task.attempts.iter().flat_map(|it| &it.reviews).filter_map(|it| state.change(*it).ok());
        let merged = changes.find(|it| it.merged.is_some() && it.merged == pull.merged);
        let change = merged.unwrap_or_else(|| shown.clone());
        let review = state.review(change.review).ok_or(Refusal::UnknownReview(change.review))?;
        let (id, unsigned) = (review.id.short(), state.unsigned(&review, now()));
        let (outcome, words) = match review.status {
            _ if state.has_landed(&change) => {
                let is_here = change.candidate.land != Land::Local || change.merged.is_some();
                let place =
                    if is_here { "" } else { " in one clone. A push from there brings it here" };
                (
                    Outcome::Success,
                    format!("Approved, and landed as {}{place}", change.commit().short()),
                )
            }
            ReviewStatus::Rejected => (Outcome::Failure, "Rejected".to_owned()),
            ReviewStatus::Revised => (Outcome::Failure, "Sent back for another attempt".to_owned()),
            _ if task.end.is_some() => {
                (Outcome::Failure, format!("Its task is {}", state.state_of(task)))
            }
            _ if state.awaiting(&change).is_err() => (Outcome::Failure, replaced().description),
            _ if change.review != shown.review => (
                Outcome::Pending,
                format!("What was merged is not what was approved. Review {id} decides on it"),
            ),
            _ if !unsigned.is_empty() => {
                (Outcome::Pending, format!("Review {id} waits for {}", listed(&unsigned)))
            }
            _ if !change.awaited().is_empty() => {
                (Outcome::Pending, format!("Approved. It waits for {}", listed(change.awaited())))
            }
            _ => (Outcome::Success, "Approved at this commit".to_owned()),
        };
        let verdicts = VerdictView::all(view, &review)?;
        let is_news = !verdicts.is_empty()
            || !remarks.is_empty()
            || outcome != Outcome::Pending
            || change.review != shown.review;
        let mut page = Page::default();
        page.line(format!("{words}."));
        remarks.iter().for_each(|remark| page.line(remark));
        verdicts.iter().for_each(|verdict| verdict.render(&mut page));
        Ok(Self {
            review: review.id,
            commit: shown.candidate.commit,
            status: status(outcome, &words),
            outcome: format!("**Tenet review {id}**\n\n{}", block(page)),
            is_news,
        })
    }

    pub(super) fn digest(&self) -> Digest {
        Digest::of(format!("{}\n{}", self.review, self.outcome))
    }
}

/// The review's views, less the diff that the forge shows by itself.
pub(super) fn draft(context: &Context, change: &Change) -> Result<Draft, Error> {
    let review = record::read(context, |view| {
        let review =
            view.state().review(change.review).ok_or(Refusal::UnknownReview(change.review))?;
        ReviewView::in_full(context, view, &review)
    })?;
    let (commit, id) = (&change.candidate.commit, change.review.short());
    let mut body = format!(
        "Tenet review `{id}`, of commit {commit}. Approving here, or asking for changes, is a \
         verdict if your account is linked and you may sign. It covers that commit alone.\n"
    );
    if let Some(mut candidate) = review.candidate {
        let detail = candidate.detail.take().unwrap_or_default();
        body += &section("The change, its signers and its gates", candidate.page());
        body += &section(
            "What it does to the code and the knowledge",
            detail.semantic.map(|it| it.page()).unwrap_or_default(),
        );
        let mut gaps = detail.debrief.map(|it| it.page()).unwrap_or_default();
        gaps.gaps(&detail.gaps);
        body += &section("Notes", gaps);
    }
    let subject = git(
        context.checkout(),
        &["show", "-s", "--no-show-signature", "--format=%s", commit.as_str()],
    )?;
    Ok(Draft { title: crate::text::headline(&printable(&subject), 200), body })
}

/// Nothing for an empty page.
pub(crate) fn section(heading: &str, page: Page) -> String {
    if page.size().bytes <= 1 {
        String::new()
    } else {
        format!("\n### {heading}\n\n{}", block(page))
    }
}

fn block(mut page: Page) -> String {
    page.clip(ROOM, "the `tenet` command shows all");
    let text = crate::vault::scrub(page.to_string().trim_matches('\n'));
    let fence = "`".repeat(ticks(&text).max(2) + 1);
    format!("{fence}text\n{text}\n{fence}\n")
}

pub(super) fn literal(text: &str) -> String {
    let (text, fence) = (printable(text), "`".repeat(ticks(text) + 1));
    format!("{fence} {text} {fence}")
}

/// The longest run of backticks.
fn ticks(text: &str) -> usize {
    text.split(|it| it != '`').map(str::len).max().unwrap_or_default()
}
