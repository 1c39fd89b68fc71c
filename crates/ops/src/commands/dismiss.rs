use schemars::JsonSchema;
use serde::Serialize;
use tenet_record::EventId;
use tenet_state::{Act, Dismissal};

use crate::{Access, Context, Error, Operation, Page, Render, Writing, ids, text};

/// Record that the board has looked into a bad event, so that the team can go on
///
/// The event stays in the chain. It no longer fails `tenet verify`, and if it asked for a newer
/// Tenet it is refused. An event that counted still counts.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet dismiss 5be2 --why \"Pushed by a broken script\"")]
pub struct Dismiss {
    /// The events, as `tenet verify` names them
    #[arg(required = true, value_name = "EVENT")]
    pub events: Vec<String>,
    /// The reason, or `-` to read it from standard input
    #[arg(long, value_name = "TEXT")]
    pub why: String,
    #[command(flatten)]
    pub writing: Writing,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Dismissed {
    pub events: Vec<EventId>,
    /// False when all were dismissed already.
    pub written: bool,
}

impl Operation for Dismiss {
    type Answer = Dismissed;
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<Dismissed, Error> {
        let why = text::REASON.read(context, &self.why)?;
        self.writing.transact(context, |transaction| {
            let (why, mut events) =
                (self.writing.file(transaction, "the reason", &why)?, Vec::new());
            let person = transaction.person()?;
            transaction.view.state().org().check_board(person)?;
            for typed in &self.events {
                let state = transaction.view.state();
                let id = ids::look_up(typed, |start| state.subjects(start))?.map(EventId);
                let id = id.filter(|id| state.steps_of(*id).next().is_some());
                let id =
                    id.ok_or_else(|| ids::unknown("event", typed, "`tenet verify` names them."))?;
                if !state.is_dismissed(id) {
                    transaction.act(id.0, &Act::Dismissal(Dismissal { why }))?;
                }
                events.push(id);
            }
            Ok(Dismissed { events, written: transaction.wrote() })
        })
    }
}

impl Render for Dismissed {
    fn render(&self, page: &mut Page) {
        self.events.iter().for_each(|id| page.line(format!("Event {} is dismissed.", id.short())));
    }
}
