//! `work loop`: one process that claims, and a thread for each thing that it has claimed.

mod bell;
mod crew;
mod shift;

use std::ffi::OsString;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use self::crew::Crew;
use self::shift::Shift;
use super::Taking;
use super::run::Outcome;
use crate::limit::Limit;
use crate::output::counted;
use crate::performing::lead::Decided;
use crate::{Access, Confining, Context, Error, Operation, Page, Render};

const PARALLEL: Limit = Limit { noun: "count of workers", default: 1, range: 1..=64 };
const POLL: Limit = Limit { noun: "pause in seconds", default: 10, range: 1..=3_600 };
const GRACE: Limit = Limit { noun: "grace in seconds", default: 60, range: 0..=86_400 };

/// Keep claiming work, and have commands, models and coding agents do it
///
/// It runs the commands of workflows. Edits and judgments go to the models that `tenet models set`
/// has named, or to COMMAND as under `work run`. On SIGINT or SIGTERM it claims no more and lets what
/// is running finish. After the grace, or a second signal, it ends that and gives it back.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  tenet work loop --parallel 4 --lead --tick
  tenet work loop --until-idle --replay tests/tape
  tenet work loop --parallel 2 -- my-agent --headless")]
pub struct Loop {
    /// How many things may run at once [default: 1]
    #[arg(long, value_name = "N")]
    pub parallel: Option<usize>,
    /// Stop when nothing is running and nothing can be claimed
    #[arg(long)]
    pub until_idle: bool,
    /// Also let a model be the lead: plan asks, read the signals, and decide changes inside its grant
    #[arg(long)]
    pub lead: bool,
    /// Also start the schedules that are due, as `tenet tick` does
    #[arg(long)]
    pub tick: bool,
    /// How long to wait when there is nothing to do [default: 10]
    #[arg(long, value_name = "SECONDS")]
    pub poll: Option<usize>,
    /// How long running work may go on after a signal [default: 60]
    #[arg(long, value_name = "SECONDS")]
    pub grace: Option<usize>,
    /// How often to hand in within one attempt, each time after why the work was refused [default: 2]
    #[arg(long, value_name = "N")]
    pub tries: Option<usize>,
    /// End COMMAND after so long
    #[arg(long, value_name = "SECONDS", requires = "command")]
    pub timeout: Option<u64>,
    /// Keep each call to a model on a tape, in this folder
    #[arg(long, value_name = "DIR")]
    pub record: Option<PathBuf>,
    /// Answer each call from this tape, and call no model
    #[arg(long, value_name = "DIR", conflicts_with = "record")]
    pub replay: Option<PathBuf>,
    #[command(flatten)]
    pub confining: Confining,
    #[command(flatten)]
    pub taking: Taking,
    /// A program to do the edits and judgments, and its arguments
    #[arg(last = true, value_name = "COMMAND")]
    pub command: Vec<OsString>,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Looped {
    /// The last thousand.
    pub attempts: Vec<Outcome>,
    /// The last thousand changes that the lead looked at.
    pub reviews: Vec<Decided>,
    /// Why the tasks that were ready at the end were not taken.
    pub passed_over: Vec<String>,
    /// What went wrong on this machine, if it stopped for that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
}

impl Operation for Loop {
    type Answer = Looped;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Looped, Error> {
        let seconds = |limit: Limit, given| {
            limit.check(given).map(|it| std::time::Duration::from_secs(it as u64))
        };
        let shift = Shift {
            places: PARALLEL.check(self.parallel)?,
            poll: seconds(POLL, self.poll)?,
            grace: seconds(GRACE, self.grace)?,
            until_idle: self.until_idle,
            ticks: self.tick,
        };
        shift.run(context, &Crew::muster(context, &self)?)
    }

    fn finding(answer: &Looped) -> Option<&Error> {
        answer.error.as_ref()
    }
}

impl Render for Looped {
    fn render(&self, page: &mut Page) {
        let done = self.attempts.iter().filter(|it| it.failure.is_none()).count();
        page.line(format!("Handed in {done} of {}.", counted(self.attempts.len(), "attempt")));
        if !self.reviews.is_empty() {
            let decided = self.reviews.iter().filter(|it| it.decision.is_some()).count();
            page.line(format!(
                "The lead decided {decided} of {}.",
                counted(self.reviews.len(), "change")
            ));
        }
        page.section("Passed over", &self.passed_over, 10, String::clone);
        self.error.iter().for_each(|error| error.render(page));
    }
}
