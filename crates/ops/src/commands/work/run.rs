use std::ffi::OsString;

use schemars::JsonSchema;
use serde::Serialize;
use tenet_state::{AttemptId, Effect, ReviewId, TaskId};

use super::{Claimed, Held, Next, Submitted};
use crate::limit::Limit;
use crate::output::counted;
use crate::performing::Sitting;
use crate::performing::command::Program;
use crate::{Access, Code, Confining, Context, Error, Fault, Operation, Page, Render, Style};

/// Short, since it is renewed for as long as this process lives.
pub(super) const TTL_SECONDS: usize = 120;
pub(super) const TRIES: Limit = Limit { noun: "count of tries", default: 2, range: 1..=10 };

/// Claim tasks, run a command for each, and submit what it did
///
/// The command runs in the attempt's work tree, with the brief on standard input, and as an agent.
/// Exit status 0 submits. For a judgment, its standard output is the answer. The lease is renewed
/// meanwhile, and the command is ended if the lease is lost. It stops when no task is ready.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  tenet work run --once -- my-agent --headless
  tenet work run --can python --confine -- ./fix.sh")]
pub struct Run {
    /// Stop after one task
    #[arg(long)]
    pub once: bool,
    /// How often to run the command in one attempt, each time with why its work was refused [default: 2]
    #[arg(long, value_name = "N")]
    pub tries: Option<usize>,
    /// End the command after so long
    #[arg(long, value_name = "SECONDS")]
    pub timeout: Option<u64>,
    #[command(flatten)]
    pub confining: Confining,
    #[command(flatten)]
    pub next: Next,
    /// The program and its arguments
    #[arg(last = true, required = true, value_name = "COMMAND")]
    pub command: Vec<OsString>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Runs {
    /// The first of `attempts`.
    #[serde(flatten)]
    pub first: Outcome,
    pub attempts: Vec<Outcome>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Outcome {
    pub task: TaskId,
    pub attempt: AttemptId,
    pub review: Option<ReviewId>,
    /// Why it was not submitted.
    pub failure: Option<Error>,
    #[serde(skip)]
    submitted: Option<Submitted>,
}

impl Operation for Run {
    type Answer = Runs;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Runs, Error> {
        let (effect, program) =
            (self.next.taking.effect()?, Program::find(context, &self.command, self.timeout)?);
        // A second try would be a second run.
        let tries = TRIES.check(self.tries.or((effect == Effect::Uncertain).then_some(1)))?;
        let (context, confining) = (&context.as_agent(&program.name())?, &self.confining);
        confining.sandbox(context)?;

        let mut next = self.next.clone();
        next.taking.ttl = next.taking.ttl.or(Some(TTL_SECONDS));
        let (mut attempts, mut error) = (Vec::<Outcome>::new(), None);
        while error.is_none() && (attempts.is_empty() || !self.once) {
            // Another worker may do better, and this one would use up the task's attempts.
            let tried = attempts.iter().filter(|it| it.failure.is_some()).map(|it| it.task);
            let claimed = match next.claim_any(context, &Vec::from_iter(tried)) {
                Err(failure) if !attempts.is_empty() => {
                    error = Some(failure).filter(|it| it.code != Code::NoWork);
                    break;
                }
                claimed => claimed?,
            };
            next.writing = next.writing.anew();
            let held = Held::of(claimed.attempt, claimed.lease, next.writing.clone());
            let sitting = Sitting {
                context,
                claimed: &claimed,
                held,
                tries,
                confining,
                patience: std::time::Duration::ZERO,
            };
            let outcome = Outcome::of(&sitting, program.work(&sitting, effect));
            error = outcome.failure.clone().filter(|it| it.fault() == Fault::Environment);
            attempts.push(outcome);
        }
        let failure = attempts.iter().find_map(|it| it.failure.clone());
        Ok(Runs { first: attempts[0].clone(), attempts, error: error.or(failure) })
    }

    fn finding(answer: &Runs) -> Option<&Error> {
        answer.error.as_ref()
    }
}

impl Outcome {
    /// An attempt that was not handed in is given back.
    pub(super) fn of(sitting: &Sitting, submitted: Result<Submitted, Error>) -> Self {
        let Claimed { task, attempt, worktree, .. } = sitting.claimed;
        let failure = submitted.as_ref().err().cloned().map(|error| {
            let end = if sitting.give_back(&error) {
                "The attempt has ended"
            } else {
                "Its lease will run out"
            };
            let kept = format!("{end}. Its files are kept in {}.", worktree.display());
            let hint = if error.fault() == Fault::Environment {
                format!("{}\n{kept}", error.hint)
            } else {
                kept
            };
            Error { hint, ..error }
        });
        let submitted = submitted.ok();
        Self {
            task: *task,
            attempt: *attempt,
            review: submitted.as_ref().and_then(|it| it.review),
            failure,
            submitted,
        }
    }
}

impl Render for Outcome {
    fn render(&self, page: &mut Page) {
        self.submitted.iter().for_each(|submitted| submitted.render(page));
        if let Some(failure) = &self.failure {
            page.styled(Style::Label, format!("Task {} was not submitted.", self.task.short()));
            failure.render(page);
        }
    }
}

impl Render for Runs {
    fn render(&self, page: &mut Page) {
        self.attempts.iter().for_each(|outcome| outcome.render(page));
        if self.attempts.len() > 1 {
            let done = self.attempts.iter().filter(|it| it.failure.is_none()).count();
            page.line(format!("Submitted {done} of {}.", counted(self.attempts.len(), "attempt")));
        }
        let is_shown =
            |error: &&Error| self.attempts.iter().any(|it| it.failure.as_ref() == Some(error));
        self.error.iter().filter(|error| !is_shown(error)).for_each(|error| error.render(page));
    }
}
