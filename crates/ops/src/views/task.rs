use std::collections::BTreeSet;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use tenet_record::Digest;
use tenet_replica::View;
use tenet_state::{
    Asks, AttemptStatus, CommitId, DataClass, End, HandoffId, Label, Owner, Position, ReviewId,
    Sequel, State, Task, TaskId, TaskState,
};

use super::{AttemptView, AuthorView, JobView, job};
use crate::changing::worktree::Worktrees;
use crate::output::{listed, minute};
use crate::record::Texts;
use crate::text::headline;
use crate::{Caller, Context, Error, Page, Render, Style};

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct TaskView {
    pub id: TaskId,
    pub text: String,
    pub state: TaskState,
    /// Why it ended as it did.
    pub because: Option<String>,
    pub asks: Asks,
    pub scopes: Vec<String>,
    pub branch: String,
    pub after: Vec<TaskId>,
    pub priority: i16,
    pub data: DataClass,
    pub to: Option<Position>,
    pub needs: BTreeSet<Label>,
    pub author: AuthorView,
    #[schemars(with = "String")]
    pub time: Timestamp,
    /// That of its newest candidate, or of what it proposed. Null while it is with the workers.
    pub review: Option<ReviewId>,
    /// The one that landed.
    pub commit: Option<CommitId>,
    /// For a judgment.
    pub answer: Option<String>,
    pub max_attempts: u8,
    pub attempts: Vec<AttemptView>,
    /// The root of the execution that it is a member of.
    pub workflow: Option<TaskId>,
    /// The execution that its plan started.
    pub planned: Option<TaskId>,
    pub job: Option<JobView>,
    pub notes: Vec<ProgressView>,
    /// The owner whose members may work on it. Null for the record's own team.
    pub owner: Owner,
    /// Whether that owner has yet to accept it.
    pub offered: bool,
    /// The one that waits for another record's answer, or that it has accepted.
    pub handoff: Option<HandoffId>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ProgressView {
    pub author: AuthorView,
    #[schemars(with = "String")]
    pub time: Timestamp,
    pub text: String,
}

/// Whether a task's words are kept from this caller, who gets them only by claiming it.
pub(crate) fn is_veiled(context: &Context, task: &Task) -> bool {
    task.admission.data.is_protected() && context.settings.caller != Caller::Person
}

impl TaskView {
    pub(crate) fn all(context: &Context, view: &View, tasks: &[Task]) -> Result<Vec<Self>, Error> {
        let (texts, worktrees) =
            (Texts::read(view, tasks.iter().flat_map(receipts))?, Worktrees::of(context)?);
        let one = |task: &Task| {
            let text = |digest| match is_veiled(context, task) {
                true => {
                    format!("({}: only for a worker that names this class)", task.admission.data)
                }
                false => texts.revealed(context, digest),
            };
            Self::new(view.state(), task, &text, &worktrees)
        };
        Ok(tasks.iter().map(one).collect())
    }

    pub(crate) fn one(context: &Context, view: &View, task: TaskId) -> Result<Self, Error> {
        Ok(Self::all(context, view, &[view.state().task(task)?])?.remove(0))
    }

    fn new(
        state: &State,
        task: &Task,
        text: &dyn Fn(Digest) -> String,
        worktrees: &Worktrees,
    ) -> Self {
        let (work, attempts) = (task.work(), task.attempts.iter().zip(1..));
        let commit = |review| state.change(review).ok().map(|it| it.commit().clone());
        let (commit, answer, because) = match task.end {
            None => (None, None, None),
            Some(End::Landed(review)) => (commit(review), None, None),
            Some(End::Answered(answer)) => (None, Some(text(answer)), None),
            Some(End::Faulted(review, why)) => (commit(review), None, Some(text(why))),
            Some(End::Cancelled(why) | End::GivenUp(why)) => (None, None, why.map(text)),
            Some(End::Completed(note)) => (None, note.map(text), None),
            Some(End::Resolved(why)) => (None, None, Some(text(why))),
            Some(End::Dropped(it)) => {
                (None, None, Some(format!("Member {} of its workflow was not done.", it.short())))
            }
            Some(End::Rejected(it)) => {
                (None, None, Some(format!("Review {} was rejected.", it.short())))
            }
            Some(End::HandedOff(_)) => (None, None, Some("Another record has accepted it.".into())),
            Some(End::OutOfAttempts) => (None, None, Some("It has used all its attempts.".into())),
            Some(End::Stranded(it)) => (
                None,
                None,
                Some(format!("It comes after task {}, which will not be done.", it.short())),
            ),
        };
        let (planned, proposed) = match task.sequel {
            Some(Sequel::Execution(id)) => (Some(id), None),
            Some(Sequel::Review(id)) => (None, Some(id)),
            None => (None, None),
        };
        let notes = task.notes.iter().map(|it| ProgressView {
            author: AuthorView::new(state, &it.author),
            time: it.time,
            text: text(it.text),
        });
        Self {
            workflow: task.within.map(|within| within.root),
            planned,
            job: JobView::new(state, task, text),
            notes: notes.collect(),
            owner: state.owner_of(task),
            offered: state.offered_to(task).is_some(),
            handoff: if let Some(End::HandedOff(id)) = task.end { Some(id) } else { task.handoff },
            id: task.id,
            text: text(work.text),
            state: state.state_of(task),
            because,
            asks: work.asks,
            scopes: work.scopes.iter().map(ToString::to_string).collect(),
            branch: work.branch.clone(),
            after: task.admission.after.clone(),
            priority: task.admission.priority,
            data: task.admission.data,
            to: state.position_of(task).or(work.to.clone()),
            needs: work.needs.clone(),
            author: AuthorView::new(state, &task.author),
            time: task.time,
            review: task.review().or(proposed),
            commit,
            answer,
            max_attempts: task.max_attempts(),
            attempts: attempts.map(|it| AttemptView::new(state, it, text, worktrees)).collect(),
        }
    }

    /// Whom it waits for, or what it led to.
    pub fn remark(&self) -> Option<String> {
        let is_unknown = self.attempts.last().is_some_and(|it| it.status == AttemptStatus::Unknown);
        Some(match (self.state, self.asks) {
            _ if is_unknown => "its effect is unknown".to_owned(),
            _ if self.offered => format!("offered to {}", self.owner),
            (TaskState::Waiting | TaskState::Done, _) if self.handoff.is_some() => {
                "handed off".to_owned()
            }
            (TaskState::Running, Asks::Job) => format!("with {}", self.job.as_ref()?.assignee),
            (TaskState::Ready, Asks::Plan | Asks::Survey) => "for the lead".to_owned(),
            (TaskState::Done, Asks::Plan) => format!("led to {}", self.planned?.short()),
            _ => return None,
        })
    }

    pub(crate) fn line(&self) -> String {
        let (state, text) = (self.state.to_string(), headline(&self.text, 70));
        let remark = self.remark().map(|it| format!(" ({it})")).unwrap_or_default();
        format!("{}  {state:9}  {text}{remark}", self.id.short())
    }
}

fn receipts(task: &Task) -> impl Iterator<Item = Digest> {
    let remarks = task.attempts.iter().flat_map(|attempt| &attempt.remarks);
    let others =
        task.notes.iter().map(|note| note.text).chain(task.job.iter().flat_map(job::receipts));
    remarks
        .map(|remark| remark.text)
        .chain(others)
        .chain(task.end.and_then(End::words))
        .chain([task.work().text])
}

impl Render for TaskView {
    fn render(&self, page: &mut Page) {
        page.styled(Style::Heading, format!("Task {} ({})", self.id.short(), self.state));
        page.quote(&self.text);
        let (asks, scopes) = (self.asks, listed(&self.scopes));
        page.line(format!("It asks for a {asks} in {scopes}, on branch {}.", self.branch));
        let (author, time) = (&self.author, minute(self.time));
        page.line(format!(
            "From {author} on {time}. Priority {}, {} data.",
            self.priority, self.data
        ));
        let facts = [
            ("Workflow", listed(self.workflow.iter().map(TaskId::short))),
            ("Led to", listed(self.planned.iter().map(TaskId::short))),
            ("After", listed(self.after.iter().map(TaskId::short))),
            ("For", listed(&self.to)),
            ("Owner", listed(&self.owner.0)),
            ("Hand-off", listed(self.handoff.iter().map(HandoffId::short))),
            ("Needs", listed(&self.needs)),
            ("Review", listed(self.review.iter().map(ReviewId::short))),
            ("Landed as", listed(&self.commit)),
        ];
        for (label, value) in facts.iter().filter(|(_, value)| !value.is_empty()) {
            page.line(format!("{label}: {value}"));
        }
        self.job.iter().for_each(|job| job.render(page));
        for ProgressView { author, time, text } in &self.notes {
            page.line(format!("Note of {author}, {}:", minute(*time)));
            page.quote(text);
        }
        for (label, words) in [("Answer:", &self.answer), ("Why it ended:", &self.because)] {
            words.iter().for_each(|words| {
                page.line(label);
                page.quote(words);
            });
        }
        for attempt in &self.attempts {
            attempt.render(page, self.max_attempts);
        }
        let is_unknown = self.attempts.last().is_some_and(|it| it.status == AttemptStatus::Unknown);
        let next = match (self.state, self.asks) {
            (TaskState::Waiting, _) if is_unknown => {
                "See whether it took effect, then: tenet effect resolve ID --outcome ok|failed"
            }
            _ if self.offered => "It waits for a member of its owner: tenet owner accept ID",
            (TaskState::Waiting, _) if self.handoff.is_some() => {
                "It waits for the other record's answer: tenet handoff sync"
            }
            (TaskState::Running, Asks::Job) => "Its assignee closes it: tenet job done ID",
            (TaskState::Ready, Asks::Plan) => {
                "It waits for the lead, or for: tenet task plan ID WORKFLOW"
            }
            (TaskState::Ready, Asks::Survey) => {
                "It waits for the lead, or for: tenet task answer ID TEXT"
            }
            _ => return,
        };
        page.styled(Style::Aside, next.replace("ID", &self.id.short()));
    }
}
