use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use tenet_record::Digest;
use tenet_replica::View;
use tenet_state::{Cause, CommitId, Deploy, DeployId, Label, Phase, Recall, TaskId};

use super::AuthorView;
use crate::output::{listed, minute};
use crate::record::Texts;
use crate::text::headline;
use crate::{Code, Error, Page, Render, Style};

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct DeployView {
    pub id: DeployId,
    pub environment: Label,
    pub revision: CommitId,
    /// What a rollback goes to.
    pub previous: Option<CommitId>,
    /// The tasks of the changes that it ships.
    pub changes: Vec<TaskId>,
    pub phase: Phase,
    /// Why it is rolled back.
    pub cause: Option<Cause>,
    /// What it has left running. Null if that is unknown.
    pub runs: Option<CommitId>,
    /// Whether nothing is deployed after it until a person names a revision.
    pub held: bool,
    /// Whether it is open past the time that its phase can take, so that its process has died.
    pub overdue: bool,
    pub author: AuthorView,
    #[schemars(with = "String")]
    pub time: Timestamp,
    /// What led to each phase after the first.
    pub evidence: Vec<PhaseView>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct PhaseView {
    pub phase: Phase,
    pub receipt: Digest,
    /// Its first line.
    pub summary: String,
}

/// A change that was rolled back.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct RecallView {
    pub task: TaskId,
    pub commit: CommitId,
    pub branch: String,
    /// The commit that undoes it. Null until the branch has one.
    pub revert: Option<CommitId>,
}

/// The first line of a receipt.
pub(crate) fn summary(texts: &Texts, receipt: Digest) -> String {
    headline(texts.get_or_say_so(receipt).lines().next().unwrap_or_default(), 500)
}

impl DeployView {
    pub(crate) fn new(view: &View, deploy: &Deploy) -> Result<Self, Error> {
        let (state, launch) = (view.state(), deploy.launch.clone());
        let texts = Texts::read(view, deploy.evidence.iter().map(|it| it.1))?;
        let phase =
            |&(phase, receipt)| PhaseView { phase, receipt, summary: summary(&texts, receipt) };
        let is_last = state.environment(&launch.environment).is_some_and(|it| it.last == deploy.id);
        Ok(Self {
            id: deploy.id,
            environment: launch.environment,
            revision: launch.revision,
            previous: launch.previous,
            changes: launch.changes,
            phase: deploy.phase,
            cause: deploy.cause,
            runs: deploy.runs().cloned(),
            held: is_last && state.is_held(deploy),
            overdue: deploy.phase.is_open() && deploy.until <= crate::writing::now(),
            author: AuthorView::new(state, &deploy.author),
            time: deploy.time,
            evidence: deploy.evidence.iter().map(phase).collect(),
        })
    }

    fn before(&self, phase: Phase) -> Option<&PhaseView> {
        self.evidence.iter().find(|it| it.phase == phase)
    }

    /// Absent unless it has ended otherwise than it was asked to.
    pub(crate) fn failure(&self) -> Option<Error> {
        let (name, revision) = (&self.environment, self.revision.short());
        let why = |phase| self.before(phase).map_or("", |it| &it.summary);
        let by_hand = format!("`tenet deploy REVISION --to {name}`");
        match (self.phase, self.cause) {
            (Phase::Stuck, _) => Some(Error::new(
                Code::RollbackFailed,
                format!(
                    "THE ROLLBACK OF `{name}` FAILED, and what runs there is unknown: {}",
                    why(Phase::Stuck)
                ),
                format!("Nothing more is done there by itself. Mend it, and then run {by_hand}."),
            )),
            (Phase::RolledBack, Some(cause)) if cause != Cause::Recalled => Some(Error::new(
                Code::RolledBack,
                format!("{revision} was rolled back in `{name}`: {}", why(Phase::RollingBack)),
                match self.held {
                    true => format!(
                        "No change is blamed, and nothing is deployed until {by_hand} or `tenet rollback CHANGE`."
                    ),
                    false => format!("`tenet fleet history {}` has the evidence.", self.id.short()),
                },
            )),
            _ => None,
        }
    }

    pub fn line(&self) -> String {
        let (id, name, revision) = (self.id.short(), &self.environment, self.revision.short());
        let previous = self.previous.as_ref().map_or("nothing", CommitId::short);
        let what = match self.phase {
            Phase::Deploying => "is being deployed".to_owned(),
            Phase::Observing | Phase::Confirming => "is being watched".to_owned(),
            Phase::Kept => "is kept".to_owned(),
            Phase::RollingBack => format!("is being rolled back to {previous}"),
            Phase::RolledBack => format!("was rolled back to {previous}"),
            Phase::Stuck => "could not be rolled back".to_owned(),
        };
        format!("Deploy {id}: {revision} in {name} {what}.")
    }
}

impl Render for DeployView {
    fn render(&self, page: &mut Page) {
        page.styled(
            if self.phase == Phase::Stuck { Style::Error } else { Style::Label },
            self.line(),
        );
        let tasks = listed(self.changes.iter().map(|it| it.short()));
        let ships = if tasks.is_empty() { tasks } else { format!(", with task {tasks}") };
        page.styled(Style::Aside, format!("  {}, by {}{ships}", minute(self.time), self.author));
        for PhaseView { phase, receipt, summary } in &self.evidence {
            let after = match phase {
                Phase::Deploying | Phase::Observing => "deployed",
                Phase::Confirming => "watched",
                Phase::Kept => "kept",
                Phase::RollingBack => "failed",
                Phase::RolledBack => "went back",
                Phase::Stuck => "stuck",
            };
            page.line(format!("  {after:<10} {summary} (receipt {})", receipt.short()));
        }
    }
}

impl From<Recall> for RecallView {
    fn from(Recall { task, commit, branch, revert, .. }: Recall) -> Self {
        Self { task, commit, branch, revert }
    }
}

impl Render for RecallView {
    fn render(&self, page: &mut Page) {
        let (task, commit, branch) = (self.task.short(), self.commit.short(), &self.branch);
        page.line(match &self.revert {
            Some(revert) => format!(
                "Task {task} has failed, and {} reverts its commit on {branch}.",
                revert.short()
            ),
            None => format!(
                "Task {task} has failed, and its commit {commit} is yet to be reverted on {branch}."
            ),
        });
    }
}
