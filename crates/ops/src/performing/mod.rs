//! Who does a task that has been claimed: a command, a model, a harness, the lead, or Tenet itself.

pub(crate) mod backend;
pub(crate) mod builtin;
pub(crate) mod command;
pub(crate) mod conversation;
pub(crate) mod harness;
pub(crate) mod lead;
pub(crate) mod meter;
mod tools;

use std::time::{Duration, Instant};

use tenet_state::{Asks, AttemptStatus, Refusal};

use crate::commands::work::{Claimed, Held, Release, Submit, Submitted, subject};
use crate::{Code, Confining, Context, Error, Fault, Operation, Page, record, text};

const PAUSE: Duration = Duration::from_secs(2);
const MAX_REASON_CHARS: usize = 900;
const MAX_SUMMARY_CHARS: usize = 800;

/// One attempt, in the hands of this process.
pub(crate) struct Sitting<'a> {
    pub(crate) context: &'a Context<'a>,
    pub(crate) claimed: &'a Claimed,
    pub(crate) held: Held,
    /// How often its performer may be told why its work was refused, and one more.
    pub(crate) tries: usize,
    pub(crate) confining: &'a Confining,
    /// How long it goes on trying to hand in, while the remote is out of reach.
    pub(crate) patience: Duration,
}

/// What a performer says at its end.
pub(crate) enum Said {
    /// The answer to a judgment, and nothing for a change.
    Output(String),
    /// For a change it goes in the commit's message.
    Summary(String),
}

/// It is given why its last work was refused, and a way to ask whether it is still wanted.
pub(crate) type Performer<'a> =
    dyn FnMut(Option<&str>, &dyn Fn() -> bool) -> Result<Said, Error> + 'a;

impl Sitting<'_> {
    /// Has the work done and submits it, again and again while it is refused and tries are left.
    pub(crate) fn work(&self, perform: &mut Performer) -> Result<Submitted, Error> {
        let (context, held, mut refusal) = (self.context, &self.held, None);
        let status = || {
            self.patiently(|| record::read(context, |view| Ok(held.find(view.state())?.1.status)))
        };
        for left in (0..self.tries).rev() {
            let said = match status()? {
                AttemptStatus::Running => {
                    held.during(context, |is_wanted| perform(refusal.as_deref(), is_wanted))
                }
                ended => Err(Refusal::Fenced(ended).into()),
            };
            let (message, answer) = match (said, self.claimed.asks) {
                // By the performer itself, or by an earlier try of this request.
                _ if status()? == AttemptStatus::Submitted => (None, None),
                (Err(error), _) => return Err(error),
                (Ok(Said::Output(_)), Asks::Change) => (None, None),
                (Ok(Said::Summary(words)), Asks::Change) => (self.message(&words)?, None),
                (Ok(Said::Output(words) | Said::Summary(words)), _) => (None, Some(words)),
            };
            match self.hand_in(message, answer) {
                Err(_) if context.host.is_stopped() => {
                    return Err(interrupted("it was stopped while it was handed in"));
                }
                Err(error)
                    if left > 0
                        && matches!(
                            error.code,
                            Code::GateFailed | Code::OutOfScope | Code::Conflict
                        ) =>
                {
                    let mut page = Page::default();
                    page.line("# Your work is in this work tree, and was refused. Mend it");
                    page.quote(&error.message);
                    refusal = Some(page.to_string());
                }
                submitted => return submitted,
            }
        }
        Err(Error::internal("a performer was given no try"))
    }

    fn hand_in(&self, message: Option<String>, answer: Option<String>) -> Result<Submitted, Error> {
        self.patiently(|| {
            let (held, confining) = (self.held.clone(), self.confining.clone());
            let (message, answer) = (message.clone(), answer.clone());
            Submit { patch: None, held, message, answer, class: Vec::new(), confining }
                .run(self.context)
        })
    }

    /// Work that is done is worth the wait for a remote or a ledger that is out of reach.
    fn patiently<T>(&self, step: impl Fn() -> Result<T, Error>) -> Result<T, Error> {
        let began = Instant::now();
        loop {
            match step() {
                Err(error)
                    if error.code == Code::Network
                        && began.elapsed() < self.patience
                        && !self.context.host.is_stopped() =>
                {
                    std::thread::sleep(PAUSE)
                }
                done => return done,
            }
        }
    }

    /// The brief, and after it any refusal, for a performer that remembers nothing.
    pub(crate) fn prompt(&self, refusal: Option<&str>) -> String {
        Vec::from_iter([self.claimed.brief.as_str()].into_iter().chain(refusal)).join("\n")
    }

    /// Ends an attempt that came to nothing, and gives whether it has ended.
    pub(crate) fn give_back(&self, failure: &Error) -> bool {
        let because =
            Some(crate::vault::scrub(&text::headline(&failure.message, MAX_REASON_CHARS)));
        let failed = failure.code != Code::Interrupted;
        let released = Release { held: self.held.anew(), because, failed }.run(self.context);
        !released.is_err_and(|error| error.fault() == Fault::Environment)
    }

    fn message(&self, summary: &str) -> Result<Option<String>, Error> {
        let (task, _) = record::read(self.context, |view| self.held.find(view.state()))?;
        let summary = String::from_iter(summary.trim().chars().take(MAX_SUMMARY_CHARS));
        let is_fit = !summary.is_empty() && !task.admission.data.is_protected();
        is_fit.then(|| Ok(format!("{}\n\n{summary}", subject(self.context, &task)?))).transpose()
    }
}

pub(crate) fn interrupted(message: impl ToString) -> Error {
    Error::new(Code::Interrupted, message, "Its work tree is kept.")
}
