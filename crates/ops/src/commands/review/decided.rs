use schemars::JsonSchema;
use serde::Serialize;
use tenet_state::{
    EntryId, EntryStatus, Position, Refusal, ReviewId, ReviewStatus, State, Subject,
};

use crate::commands::change::Landed;
use crate::output::{counted, listed};
use crate::views::{MotionView, change_in_words};
use crate::{Error, Page, Render};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Decided {
    pub reviews: Vec<DecidedReview>,
    /// False when an earlier try of the request had done it.
    pub written: bool,
    /// Why a change that is approved has not landed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct DecidedReview {
    pub id: ReviewId,
    pub status: ReviewStatus,
    /// Null for a review of motions or of a family.
    pub entry: Option<DecidedEntry>,
    /// What each motion asked.
    pub motions: Vec<String>,
    /// What a revision, a family or a change asked.
    pub summary: Option<String>,
    /// The signers that a pending review still waits for.
    pub unsigned: Vec<Position>,
    /// Null unless it is of a change that has gone to its branch.
    pub landing: Option<Landed>,
    /// Why it has not.
    pub obstacle: Option<Error>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct DecidedEntry {
    pub id: EntryId,
    pub status: EntryStatus,
}

impl DecidedReview {
    pub(super) fn of(state: &State, id: ReviewId) -> Result<Self, Error> {
        let review = state.review(id).ok_or(Refusal::UnknownReview(id))?;
        let entry = review.entry().and_then(|id| state.entry(id));
        let motions = match &review.subject {
            Subject::Org(all) => MotionView::summaries(state, all),
            _ => Vec::new(),
        };
        let summary = match &review.subject {
            Subject::Revise(entry, change) => Some(change_in_words(change, &entry.short())),
            Subject::Family(family) => {
                let count = counted(state.proposed_in(family, id).len(), "entry");
                Some(format!("ratify {count} of {}", family.name))
            }
            Subject::Change(task) => Some(format!("the change of task {}", task.short())),
            _ => None,
        };
        let entry = entry.map(|entry| DecidedEntry { id: entry.id, status: entry.status });
        let is_pending = review.status == ReviewStatus::Pending;
        let unsigned =
            if is_pending { state.unsigned(&review, crate::writing::now()) } else { Vec::new() };
        Ok(Self {
            id,
            status: review.status,
            entry,
            motions,
            summary,
            unsigned,
            landing: None,
            obstacle: None,
        })
    }
}

impl Render for Decided {
    fn render(&self, page: &mut Page) {
        for DecidedReview { id, status, entry, motions, summary, unsigned, landing, obstacle } in
            &self.reviews
        {
            let id = id.short();
            page.line(match (summary, entry) {
                (Some(summary), _) => format!("Review {id} is {status}: {summary}."),
                (_, Some(it)) => {
                    format!("Review {id} is {status}. Entry {} is {}.", it.id.short(), it.status)
                }
                _ => format!("Review {id} is {status}: {}.", MotionView::in_brief(motions)),
            });
            if !unsigned.is_empty() {
                page.line(format!("It waits for {}.", listed(unsigned)));
            }
            landing.iter().for_each(|landing| landing.render(page));
            obstacle.iter().for_each(|obstacle| obstacle.render(page));
        }
    }
}
