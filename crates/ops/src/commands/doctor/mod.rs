mod hosts;
mod machine;
mod services;
mod team;

use schemars::JsonSchema;
use serde::Serialize;

use crate::output::counted;
use crate::{Access, Code, Context, Error, Operation, Page, Render, Style};

/// Check the set-up, and name the remedy for each thing that is wrong
///
/// It looks at git, the settings, the index, the record, the knowledge and the agent hosts. It
/// changes nothing, and exits 1 if something is broken.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet doctor")]
pub struct Doctor {}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Diagnosis {
    pub checks: Vec<Observation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Observation {
    pub name: &'static str,
    pub status: Health,
    pub message: String,
    /// Null when all is well.
    pub remedy: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Health {
    Ok,
    /// Tenet works, and could do more.
    Warning,
    Problem,
}

/// Where the observations under one name go.
struct Topic<'a> {
    name: &'static str,
    all: &'a mut Vec<Observation>,
}

type Examination = fn(&Context, &mut Topic) -> Result<(), Error>;

impl Operation for Doctor {
    type Answer = Diagnosis;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Diagnosis, Error> {
        let examinations: [(_, Examination); 12] = [
            ("git", machine::git),
            ("identity", machine::identity),
            ("settings", machine::settings),
            ("index", machine::index),
            ("record", team::record),
            ("ledger", services::ledger),
            ("bus", services::bus),
            ("keys", team::keys),
            ("knowledge", team::knowledge),
            ("checks", team::checks),
            ("hosts", hosts::hosts),
            ("export", hosts::export),
        ];
        let mut all: Vec<Observation> = Vec::new();
        for (name, examine) in examinations {
            let topic = &mut Topic { name, all: &mut all };
            // One cause, such as a broken tenet.toml, fails several.
            if let Err(Error { code, message, hint }) = examine(context, topic)
                && code != Code::NoRecord
                && topic.all.iter().all(|it| it.message != message)
            {
                topic.problem(message, hint);
            }
        }
        let problems = all.iter().filter(|it| it.status == Health::Problem).count();
        let error = (problems > 0).then(|| {
            let message = format!("the set-up has {}", counted(problems, "problem"));
            Error::new(Code::Found, message, "Each has its remedy beside it.")
        });
        Ok(Diagnosis { checks: all, error })
    }

    fn finding(answer: &Diagnosis) -> Option<&Error> {
        answer.error.as_ref()
    }
}

impl Topic<'_> {
    fn ok(&mut self, message: impl Into<String>) {
        self.note(Health::Ok, message.into(), None);
    }

    fn warning(&mut self, message: impl Into<String>, remedy: impl Into<String>) {
        self.note(Health::Warning, message.into(), Some(remedy.into()));
    }

    fn problem(&mut self, message: impl Into<String>, remedy: impl Into<String>) {
        self.note(Health::Problem, message.into(), Some(remedy.into()));
    }

    fn note(&mut self, status: Health, message: String, remedy: Option<String>) {
        self.all.push(Observation { name: self.name, status, message, remedy });
    }
}

impl Render for Diagnosis {
    fn render(&self, page: &mut Page) {
        for Observation { name, status, message, remedy } in &self.checks {
            let (style, status) = match status {
                Health::Ok => (Style::Plain, "ok"),
                Health::Warning => (Style::Label, "warning"),
                Health::Problem => (Style::Error, "problem"),
            };
            let label = format!("{status:<9}{name:<11}");
            page.hanging(style, &label, message);
            remedy.iter().for_each(|it| page.hanging(Style::Aside, &" ".repeat(label.len()), it));
        }
    }
}
