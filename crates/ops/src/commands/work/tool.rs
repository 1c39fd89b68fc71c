use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenet_state::Asks;

use super::{Claimed, Friction, Held, Leased, Next, Release, Renew, Submit, Submitted, Taking};
use crate::commands::task::{Note, Noted};
use crate::{Access, Code, Confining, Context, Error, Operation, Page, Render, Writing, record};

/// Work on the team's tasks
///
/// `next` claims one, and gives an attempt, a lease, a work tree and a brief. Edit there, then
/// `submit`, which runs the gates. `note` keeps your progress, and `friction` what got in your way.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Step {
    pub action: Action,
    pub attempt: Option<String>,
    pub lease: Option<u64>,
    /// The commit message, judgment, reason, note or friction
    pub text: Option<String>,
    /// Seconds that the lease lasts [default: 1800]
    pub ttl: Option<usize>,
    /// Claim only this
    pub task: Option<String>,
    /// Claim only for this
    pub position: Option<String>,
    /// Your capabilities
    #[serde(default)]
    pub can: Vec<String>,
    /// Protected data classes that you may see
    #[serde(default)]
    pub data: Vec<String>,
    /// An id that makes a retry harmless
    #[schemars(description = "")]
    pub request: Option<String>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Next,
    Renew,
    Release,
    Submit,
    Friction,
    Note,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Stepped {
    Claimed(Claimed),
    Leased(Leased),
    Submitted(Submitted),
    Noted(Noted),
}

impl Operation for Step {
    type Answer = Stepped;
    const ACCESS: Access = Access::Work;

    fn run(self, context: &Context) -> Result<Stepped, Error> {
        let Self { action, attempt, lease, text, ttl, task, position, can, data, request } = self;
        let writing = Writing { request, allow_secret: false };
        let held = attempt.zip(lease).map(|(attempt, lease)| Held {
            attempt,
            lease,
            writing: writing.clone(),
        });
        let held = held.ok_or_else(|| {
            Error::new(Code::Usage, "this action needs `attempt` and `lease`", "`next` gave them.")
        });
        Ok(match action {
            Action::Next => Stepped::Claimed(
                Next { taking: Taking { task, position, can, data, ttl, effect: None }, writing }
                    .run(context)?,
            ),
            Action::Renew => Stepped::Leased(Renew { held: held?, ttl }.run(context)?),
            Action::Release => {
                Stepped::Leased(Release { held: held?, because: text, failed: false }.run(context)?)
            }
            Action::Friction => Stepped::Leased(
                Friction { held: held?, text: text.unwrap_or_default() }.run(context)?,
            ),
            Action::Note => {
                let held = held?;
                held.check_own(context)?;
                let note = Note { id: held.attempt, text: text.unwrap_or_default(), writing };
                Stepped::Noted(note.run(context)?)
            }
            Action::Submit => {
                let held = held?;
                let (task, _) = record::read(context, |view| held.find(view.state()))?;
                let (message, answer) = match task.work().asks {
                    Asks::Change => (text, None),
                    _ => (None, text),
                };
                Stepped::Submitted(
                    Submit {
                        patch: None,
                        held,
                        message,
                        answer,
                        class: Vec::new(),
                        confining: Confining::default(),
                    }
                    .run(context)?,
                )
            }
        })
    }
}

impl Render for Stepped {
    fn render(&self, page: &mut Page) {
        match self {
            Self::Claimed(claimed) => claimed.render(page),
            Self::Noted(noted) => noted.render(page),
            Self::Leased(leased) => leased.render(page),
            Self::Submitted(submitted) => submitted.render(page),
        }
    }
}
