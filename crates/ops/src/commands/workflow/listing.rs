use std::collections::BTreeSet;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use tenet_state::{Execution, Label, State, TaskId, TaskState};

use crate::output::listed;
use crate::workflows::Catalog;
use crate::{Access, Code, Context, Error, Operation, Page, Render, record};

/// List the executions that are open, and the definitions of the work tree
#[derive(Debug, Default, clap::Args)]
#[command(after_help = "Examples:\n  tenet workflow list\n  tenet workflow list --all --json")]
pub struct List {
    /// Include the executions that have ended
    #[arg(long)]
    pub all: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Workflows {
    pub executions: Vec<ExecutionView>,
    pub definitions: Vec<DefinitionView>,
    /// What is wrong with the definitions.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ExecutionView {
    pub id: TaskId,
    pub workflow: Label,
    pub version: u32,
    pub state: TaskState,
    pub works: usize,
    pub done: usize,
    #[schemars(with = "Option<String>")]
    pub time: Option<Timestamp>,
    pub schedule: Option<Label>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct DefinitionView {
    pub name: Label,
    pub version: u32,
    pub title: Option<String>,
    pub takes: BTreeSet<Label>,
    pub built_in: bool,
}

impl Operation for List {
    type Answer = Workflows;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Workflows, Error> {
        let catalog = Catalog::on_disk(context);
        let definitions =
            catalog.iter().flat_map(Catalog::all).map(|(it, built_in)| DefinitionView {
                name: it.name.clone(),
                version: it.version,
                title: it.title.clone(),
                takes: it.takes.clone(),
                built_in,
            });
        let executions = record::read(context, |view| {
            let roots =
                if self.all { view.state().executions() } else { view.state().open_executions() };
            roots.into_iter().map(|root| ExecutionView::new(view.state(), root)).collect()
        });
        let executions = match executions {
            // Definitions can be written before there is a record, and a broken file hides the record.
            Err(error) if error.code == Code::NoRecord || catalog.is_err() => Vec::new(),
            executions => executions?,
        };
        Ok(Workflows {
            executions,
            definitions: definitions.collect(),
            error: catalog.as_ref().err().cloned(),
        })
    }

    fn finding(answer: &Workflows) -> Option<&Error> {
        answer.error.as_ref()
    }
}

impl ExecutionView {
    fn new(
        state: &State,
        Execution { id, name, version, origin, .. }: Execution,
    ) -> Result<Self, Error> {
        let tasks = state.tasks_in(id);
        Ok(Self {
            id,
            workflow: name,
            version,
            state: state.state_of_id(id)?,
            works: tasks.len(),
            done: tasks.iter().filter(|task| state.state_of(task) == TaskState::Done).count(),
            time: origin.as_ref().map(|it| it.time),
            schedule: origin.and_then(|it| Some(it.schedule?.0)),
        })
    }
}

impl Render for Workflows {
    fn render(&self, page: &mut Page) {
        page.section("Executions", &self.executions, usize::MAX, |it| {
            let (state, by) = (
                it.state.to_string(),
                it.schedule.iter().map(|name| format!(", by schedule `{name}`")),
            );
            format!(
                "{}  {state:9}  {}@{}, {} of {} done{}",
                it.id.short(),
                it.workflow,
                it.version,
                it.done,
                it.works,
                String::from_iter(by)
            )
        });
        page.section("Definitions", &self.definitions, usize::MAX, |it| {
            let takes = if it.takes.is_empty() {
                String::new()
            } else {
                format!(" ({})", listed(&it.takes))
            };
            let name = format!("{}@{}{takes}", it.name, it.version);
            format!("{name:20}  {}", it.title.as_deref().unwrap_or_default()).trim_end().to_owned()
        });
        self.error.iter().for_each(|error| error.render(page));
    }
}
