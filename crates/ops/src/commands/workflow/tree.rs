//! An execution or a definition, drawn whole.

use std::collections::BTreeMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use tenet_replica::View;
use tenet_state::{Asks, AttemptStatus, CommitId, Label, State, TaskId, TaskState};

use crate::output::{counted, minute};
use crate::text::headline;
use crate::views::{AuthorView, TaskView};
use crate::workflows::{Catalog, Definition, Part};
use crate::{Context, Error, Page, Render, Style};

/// What only an execution has is null for a definition.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Tree {
    #[serde(flatten)]
    pub node: Node,
    pub title: Option<String>,
    /// The execution that this one is a part of, at the top.
    pub root: Option<TaskId>,
    pub author: Option<AuthorView>,
    #[schemars(with = "Option<String>")]
    pub time: Option<Timestamp>,
    /// The one whose definitions were bound.
    pub commit: Option<CommitId>,
    pub schedule: Option<Label>,
    /// The first member that ended undone. While the root is open, the tree drains.
    pub failure: Option<TaskId>,
}

/// A workflow has `steps`, and a work has `asks` and `text`.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Node {
    pub id: Option<TaskId>,
    pub state: Option<TaskState>,
    pub workflow: Option<Label>,
    pub version: Option<u32>,
    /// The members of each, by key.
    pub steps: Vec<BTreeMap<Label, Node>>,
    pub asks: Option<Asks>,
    pub text: Option<String>,
    /// How each attempt stands.
    pub attempts: Vec<AttemptStatus>,
    /// What it waits for, or led to.
    pub remark: Option<String>,
}

impl Tree {
    pub(super) fn of(context: &Context, view: &View, id: TaskId) -> Result<Self, Error> {
        let (state, tasks) = (view.state(), view.state().tasks_in(id));
        let views =
            TaskView::all(context, view, &tasks)?.into_iter().map(|it| (it.id, it)).collect();
        let root = tasks.first().and_then(|task| state.execution(task.within?.root));
        let origin = root.as_ref().and_then(|root| root.origin.clone());
        Ok(Self {
            node: Node::of(state, id, &views)?,
            title: None,
            root: root.as_ref().map(|root| root.id).filter(|root| *root != id),
            author: tasks.first().map(|task| AuthorView::new(state, &task.author)),
            time: tasks.first().map(|task| task.time),
            commit: origin.as_ref().map(|it| it.commit.clone()),
            schedule: origin.and_then(|it| Some(it.schedule?.0)),
            failure: root.and_then(|root| root.failure),
        })
    }

    pub(super) fn of_definition(catalog: &Catalog, definition: &Definition) -> Result<Self, Error> {
        let (root, author, time, commit, schedule, failure) = Default::default();
        let (node, title) = (Node::of_definition(catalog, definition)?, definition.title.clone());
        Ok(Self { node, title, root, author, time, commit, schedule, failure })
    }
}

impl Node {
    fn of(state: &State, id: TaskId, tasks: &BTreeMap<TaskId, TaskView>) -> Result<Self, Error> {
        let node = Self { id: Some(id), state: Some(state.state_of_id(id)?), ..Self::default() };
        let Some(execution) = state.execution(id) else {
            let task = tasks.get(&id).ok_or_else(|| Error::internal("a member has no task"))?;
            let attempts = task.attempts.iter().map(|it| it.status).collect();
            return Ok(Self {
                asks: Some(task.asks),
                text: Some(task.text.clone()),
                attempts,
                remark: task.remark(),
                ..node
            });
        };
        let step = |step: BTreeMap<Label, TaskId>| {
            step.into_iter().map(|(key, id)| Ok((key, Self::of(state, id, tasks)?))).collect()
        };
        let steps = execution.steps.into_iter().map(step).collect::<Result<_, Error>>()?;
        Ok(Self { workflow: Some(execution.name), version: Some(execution.version), steps, ..node })
    }

    fn of_definition(catalog: &Catalog, definition: &Definition) -> Result<Self, Error> {
        let steps = definition.steps.iter().map(|step| {
            let members = step.get_ref().iter().map(|(key, member)| {
                let node = match member.get_ref().part() {
                    Part::Workflow(name) => Self::of_definition(catalog, catalog.find(name)?)?,
                    Part::Work(asks, text) => {
                        Self { asks: Some(asks), text: Some(text.to_owned()), ..Self::default() }
                    }
                };
                Ok((key.clone(), node))
            });
            members.collect()
        });
        let steps = steps.collect::<Result<_, Error>>()?;
        Ok(Self {
            workflow: Some(definition.name.clone()),
            version: Some(definition.version),
            steps,
            ..Self::default()
        })
    }

    fn line(&self) -> String {
        let what = match (&self.workflow, self.asks) {
            (Some(name), _) => format!("workflow {name}@{}", self.version.unwrap_or_default()),
            (_, asks) => format!(
                "{}: {}",
                asks.unwrap_or(Asks::Change),
                headline(self.text.as_deref().unwrap_or_default(), 60)
            ),
        };
        let tries = (self.attempts.len() > 1).then(|| counted(self.attempts.len(), "attempt"));
        let facts =
            self.state.iter().map(ToString::to_string).chain(tries).chain(self.remark.clone());
        match self.id {
            Some(id) => format!("{} [{}] {what}", id.short(), Vec::from_iter(facts).join(", ")),
            None => what,
        }
    }

    fn draw(&self, page: &mut Page, indent: &str) {
        let members = self
            .steps
            .iter()
            .zip(1..)
            .flat_map(|(step, number)| step.iter().map(move |it| (number, it)));
        let mut members = members.peekable();
        while let Some((number, (key, member))) = members.next() {
            let (branch, below) =
                if members.peek().is_some() { ("├─", "│  ") } else { ("└─", "   ") };
            page.line(format!("{indent}{branch} {number}. {key}  {}", member.line()));
            member.draw(page, &format!("{indent}{below}"));
        }
    }
}

impl Render for Tree {
    fn render(&self, page: &mut Page) {
        page.styled(Style::Heading, self.node.line());
        self.title.iter().for_each(|title| page.quote(title));
        self.node.draw(page, "");
        if let Some((author, time)) = self.author.as_ref().zip(self.time) {
            let by = self
                .schedule
                .as_ref()
                .map_or_else(|| author.to_string(), |name| format!("schedule `{name}`"));
            let part = self
                .root
                .map(|root| format!(" It is a part of {}.", root.short()))
                .unwrap_or_default();
            page.styled(Style::Aside, format!("Started by {by} on {}.{part}", minute(time)));
        }
        if let Some(failure) = self.failure {
            let is_open = !matches!(
                self.node.state,
                Some(TaskState::Done | TaskState::Failed | TaskState::Cancelled)
            );
            let rest = if is_open {
                " Nothing more starts, and it fails once all that is out has come back."
            } else {
                ""
            };
            page.line(format!("Member {} was not done.{rest}", failure.short()));
        }
    }
}
