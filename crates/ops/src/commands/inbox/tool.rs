//! The inbox, and who is here, as one tool.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Address, Close, Inbox, IntoConcern, IntoTask, Leave, List, Posted, Reply, Show};
use crate::commands::presence::{self, Present};
use crate::{Access, Aim, Code, Context, Error, Operation, Page, Render, Writing};

/// Letters for other agents and people
///
/// `who` lists those at work here.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Errand {
    action: Action,
    /// A scope, `position:NAME` or `task:ID`
    to: Option<String>,
    id: Option<String>,
    text: Option<String>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    List,
    Show,
    Leave,
    Reply,
    Close,
    Task,
    Concern,
    Who,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Done {
    Letters(Inbox),
    Posted(Posted),
    Present(Present),
}

impl Operation for Errand {
    type Answer = Done;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Done, Error> {
        let Self { action, to, id, text } = self;
        let needed = |value: Option<String>, name: &str| {
            value.ok_or_else(|| {
                Error::new(
                    Code::Usage,
                    format!("this action needs `{name}`"),
                    "Follow the tool's description.",
                )
            })
        };
        let task = to.as_deref().and_then(|it| it.strip_prefix("task:")).map(str::to_owned);
        let (to, writing) = (
            Address { at: to.filter(|_| task.is_none()), position: None, task },
            Writing::default(),
        );
        match action {
            Action::List => List { to, ..List::default() }.run(context).map(Done::Letters),
            Action::Show => Show { id: needed(id, "id")? }.run(context).map(Done::Letters),
            Action::Leave => Leave { text: needed(text, "text")?, to, about: id, writing }
                .run(context)
                .map(Done::Posted),
            Action::Reply => {
                Reply { id: needed(id, "id")?, text: needed(text, "text")?, reopen: false, writing }
                    .run(context)
                    .map(Done::Posted)
            }
            Action::Close => {
                Close { id: needed(id, "id")?, text, writing }.run(context).map(Done::Posted)
            }
            Action::Task => {
                let aim = Aim { at: Vec::from_iter(to.at), ..Aim::default() };
                IntoTask { id: needed(id, "id")?, alone: false, aim, writing }
                    .run(context)
                    .map(Done::Posted)
            }
            Action::Concern => IntoConcern { id: needed(id, "id")?, at: to.at, writing }
                .run(context)
                .map(Done::Posted),
            Action::Who => presence::List {}.run(context).map(Done::Present),
        }
    }
}

impl Render for Done {
    fn render(&self, page: &mut Page) {
        match self {
            Self::Letters(answer) => answer.render(page),
            Self::Posted(answer) => answer.render(page),
            Self::Present(answer) => answer.render(page),
        }
    }
}
