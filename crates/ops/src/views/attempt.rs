use std::path::PathBuf;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use tenet_record::Digest;
use tenet_state::{About, Attempt, AttemptId, AttemptStatus, CommitId, Effect, ReviewId, State};

use super::AuthorView;
use crate::changing::gates::tail;
use crate::changing::worktree::Worktrees;
use crate::output::minute;
use crate::writing::now;
use crate::{Page, Render, Style};

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct AttemptView {
    pub id: AttemptId,
    pub number: usize,
    pub status: AttemptStatus,
    pub effect: Effect,
    pub worker: AuthorView,
    #[schemars(with = "String")]
    pub time: Timestamp,
    pub lease: u64,
    #[schemars(with = "String")]
    pub until: Timestamp,
    pub base: CommitId,
    /// The receipt of what its worker was handed.
    pub brief: Option<Digest>,
    /// Null unless it is in this clone.
    pub worktree: Option<PathBuf>,
    pub reviews: Vec<ReviewId>,
    pub remarks: Vec<RemarkView>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct RemarkView {
    /// `friction`, `gate`, `output` or `stop`.
    pub about: &'static str,
    pub gate: Option<String>,
    pub receipt: Digest,
    /// For a gate, the end of its output.
    pub text: String,
}

impl AttemptView {
    pub(super) fn new(
        state: &State,
        (attempt, number): (&Attempt, usize),
        text: &dyn Fn(Digest) -> String,
        worktrees: &Worktrees,
    ) -> Self {
        let remarks = attempt.remarks.iter().map(|remark| {
            let (about, gate, text) = match &remark.about {
                About::Friction {} => ("friction", None, text(remark.text)),
                About::Output {} => ("output", None, tail(&text(remark.text))),
                About::Stop {} => ("stop", None, text(remark.text)),
                About::Gate { name } => ("gate", Some(name.clone()), tail(&text(remark.text))),
            };
            RemarkView { about, gate, receipt: remark.text, text }
        });
        Self {
            id: attempt.id,
            number,
            status: attempt.status,
            worker: AuthorView::new(state, &attempt.worker),
            time: attempt.time,
            effect: attempt.effect,
            lease: attempt.lease,
            until: attempt.until,
            base: attempt.base.clone(),
            brief: attempt.briefed.as_ref().map(|it| it.text),
            worktree: worktrees.existing(attempt.id),
            reviews: attempt.reviews.clone(),
            remarks: remarks.collect(),
        }
    }

    pub(super) fn render(&self, page: &mut Page, most: u8) {
        let AttemptView { id, number, status, worker, until, .. } = self;
        page.gap();
        let id = id.short();
        page.styled(Style::Label, format!("Attempt {number} of {most}, {id}: {status} ({worker})"));
        if *status == AttemptStatus::Running {
            let lasts =
                if *until < now() { "can be ended by any claim, since" } else { "lasts until" };
            page.line(format!("  Lease {} {lasts} {}.", self.lease, minute(*until)));
        }
        self.worktree.iter().for_each(|it| page.line(format!("  Work tree: {}", it.display())));
        self.brief.iter().for_each(|it| page.line(format!("  Brief: receipt {}", it.short())));
        self.remarks.iter().for_each(|remark| remark.render(page));
    }
}

impl Render for RemarkView {
    fn render(&self, page: &mut Page) {
        page.line(match (&self.gate, self.about) {
            (Some(gate), _) => {
                format!("  Gate `{gate}` failed (receipt {}):", self.receipt.short())
            }
            (_, "friction") => "  What got in its way:".to_owned(),
            (_, "output") => format!("  What it printed (receipt {}):", self.receipt.short()),
            _ => "  Why it stopped:".to_owned(),
        });
        page.quote(&self.text);
    }
}
