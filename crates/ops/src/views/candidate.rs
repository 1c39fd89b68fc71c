//! A change, as its review shows it.

use schemars::JsonSchema;
use serde::Serialize;
use tenet_record::Digest;
use tenet_replica::View;
use tenet_state::{
    AllowanceId, Candidate, CommitId, Land, Position, Review, ReviewId, TaskId, TaskState,
};

use super::task::is_veiled;
use super::{Detail, RouteView};
use crate::output::listed;
use crate::record::Texts;
use crate::text::headline;
use crate::writing::now;
use crate::{Context, Error, Page, Render, Style};

const MAX_SAID_BYTES: usize = 2_000;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct CandidateView {
    pub task: TaskId,
    /// What the task asked.
    pub text: String,
    pub task_state: TaskState,
    pub commit: CommitId,
    pub base: CommitId,
    pub branch: String,
    pub land: Land,
    pub landed: bool,
    pub dropped: bool,
    /// The review of the candidate that it was refreshed from.
    pub replaces: Option<ReviewId>,
    pub route: RouteView,
    /// The signers that have not approved it.
    pub unsigned: Vec<Position>,
    pub evidence: Vec<EvidenceView>,
    /// The gates that it has yet to pass on the forge.
    pub awaits: Vec<String>,
    /// The address of its task's pull request.
    pub pull: Option<String>,
    /// The commit by which a forge has brought it to its branch.
    pub merged: Option<CommitId>,
    /// What the lead said of it, if it looked and gave no verdict.
    pub lead_said: Option<String>,
    /// Null in a list.
    pub detail: Option<Box<Detail>>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct EvidenceView {
    pub gate: String,
    /// The receipt of what it printed.
    pub output: Digest,
    pub duration_ms: u32,
}

impl CandidateView {
    pub(crate) fn new(context: &Context, view: &View, review: &Review) -> Result<Self, Error> {
        let (state, org) = (view.state(), view.state().org());
        let change = state.change(review.id)?;
        let (task, landed) = (state.task(change.task)?, state.has_landed(&change));
        let holders = |signer: &Position| {
            let people = state.signatories(review, signer).into_iter();
            people.filter_map(|it| Some(org.person(it)?.email.clone())).collect()
        };
        let awaits = change.awaited();
        let Candidate { commit, base, pack, footprint, land, evidence, .. } = change.candidate;
        let evidence = evidence.into_iter().chain(change.passed);
        let looked = state.allowance(AllowanceId(review.id.0)).and_then(|it| it.reply);
        let reply = looked.filter(|_| review.verdicts.iter().all(|given| given.agent.is_none()));
        Ok(Self {
            task: task.id,
            text: match is_veiled(context, &task) {
                true => format!("({})", task.admission.data),
                false => Texts::read(view, [task.work().text])?.revealed(context, task.work().text),
            },
            task_state: state.state_of(&task),
            commit,
            base,
            branch: task.work().branch.clone(),
            land,
            landed,
            dropped: state.is_redacted(pack),
            replaces: change.replaces,
            route: RouteView::new(
                state,
                (&change.route, &footprint),
                review.terms.gates.clone(),
                holders,
            ),
            unsigned: if landed { Vec::new() } else { state.unsigned(review, now()) },
            evidence: Vec::from_iter(evidence.map(|it| EvidenceView {
                gate: it.gate,
                output: it.output,
                duration_ms: it.duration_ms,
            })),
            lead_said: reply
                .map(|it| Ok::<_, Error>(Texts::read(view, [it])?.get_or_say_so(it)))
                .transpose()?,
            awaits,
            pull: state.pull(task.id).map(|pull| pull.url),
            merged: change.merged,
            detail: None,
        })
    }

    pub(crate) fn question(&self) -> String {
        match self.merged.as_ref().filter(|_| !self.landed) {
            Some(merge) => format!("accept what {} merged into {}", merge.short(), self.branch),
            None => format!("land {} on {}", self.commit.short(), self.branch),
        }
    }

    pub(crate) fn render_briefly(&self, page: &mut Page) {
        page.quote(&headline(&self.text, 100));
        let standing = match self.task_state {
            _ if self.landed => " It has landed.".to_owned(),
            _ if self.dropped => " It has been dropped.".to_owned(),
            TaskState::Review if !self.unsigned.is_empty() => {
                format!(" It waits for {}.", listed(&self.unsigned))
            }
            TaskState::Review => " It is approved, and has not landed.".to_owned(),
            _ => String::new(),
        };
        page.line(format!("  Task {}: {}.{standing}", self.task.short(), self.route.size()));
    }
}

impl Render for CandidateView {
    fn render(&self, page: &mut Page) {
        page.styled(Style::Label, format!("Task {} ({})", self.task.short(), self.task_state));
        page.quote(&self.text);
        let (size, base) = (self.route.size(), self.base.short());
        page.line(format!("A change of {size}, on base {base}. Its `land` is {}.", self.land));
        self.pull.iter().for_each(|url| page.line(format!("Its pull request is {url}")));
        if self.merged.is_some() && !self.landed {
            page.styled(
                Style::Error,
                "The forge has merged this, and it is not what was approved.",
            );
        }
        page.gap();
        self.route
            .render_signers(page, |it| if self.unsigned.contains(it) { "" } else { " [approved]" });
        if let Some(said) = &self.lead_said {
            page.line("The lead has read it, and left it to people:");
            page.quote(&said[..said.floor_char_boundary(MAX_SAID_BYTES)]);
        }
        page.section("Gates that it passed", &self.evidence, usize::MAX, |it| {
            let seconds = f64::from(it.duration_ms) / 1000.0;
            format!("{}  {seconds:.1} s, receipt {}", it.gate, it.output.short())
        });
        page.section(
            "Gates that it has yet to pass on the forge",
            &self.awaits,
            usize::MAX,
            String::clone,
        );
        if self.evidence.is_empty() && self.awaits.is_empty() {
            page.styled(Style::Error, "No gate counts for this change, so nothing has tested it.");
        }
        self.detail.iter().for_each(|detail| detail.render(page));
        page.gap();
    }
}
