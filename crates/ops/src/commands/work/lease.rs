use std::sync::OnceLock;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::Serialize;
use tenet_replica::Transaction;
use tenet_state::{
    About, Act, Attempt, AttemptId, AttemptStatus, Expiry, MAX_LEASE_SECONDS, Raising, Refusal,
    Remark, Renewal, Signal, SignalKind, State, Surrender, Task, TaskId, TaskState,
};

use crate::filing::Filer;
use crate::limit::Limit;
use crate::output::minute;
use crate::{
    Access, Code, Context, Entrance, Error, Fault, Operation, Page, Render, Writing, ids, record,
    text,
};

pub(super) const TTL: Limit =
    Limit { noun: "lease in seconds", default: 1_800, range: 1..=MAX_LEASE_SECONDS as usize };

/// What `work next` gave a worker.
#[derive(Clone, Debug, clap::Args)]
pub struct Held {
    /// The attempt's id
    pub attempt: String,
    /// Its fencing token
    #[arg(long, value_name = "LEASE")]
    pub lease: u64,
    #[command(flatten)]
    pub writing: Writing,
}

/// Extend the lease of an attempt
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet work renew 9c2e --lease 7 --ttl 3600")]
pub struct Renew {
    #[command(flatten)]
    pub held: Held,
    /// How long it lasts from now [default: as long as before]
    #[arg(long, value_name = "SECONDS")]
    pub ttl: Option<usize>,
}

/// Give a task back, for another attempt. The work tree is kept
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  tenet work release 9c2e --lease 7 --because \"It needs the staging database\""
)]
pub struct Release {
    #[command(flatten)]
    pub held: Held,
    /// The reason, for the next worker, or `-` to read it from standard input
    #[arg(long, value_name = "TEXT")]
    pub because: Option<String>,
    /// Say that the attempt failed, and was not just put down
    #[arg(long)]
    pub failed: bool,
}

/// File what got in a worker's way
///
/// The next worker and `tenet report` get it, and it counts as pressure on the task's first scope.
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  tenet work friction 9c2e --lease 7 \"The tests need a running Redis\""
)]
pub struct Friction {
    #[command(flatten)]
    pub held: Held,
    /// What it was, or `-` to read it from standard input
    pub text: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Leased {
    pub task: TaskId,
    pub state: TaskState,
    pub attempt: AttemptId,
    pub status: AttemptStatus,
    #[schemars(with = "String")]
    pub until: Timestamp,
}

impl Held {
    pub(crate) fn of(attempt: AttemptId, lease: u64, writing: Writing) -> Self {
        Self { attempt: attempt.to_string(), lease, writing }
    }

    pub(crate) fn anew(&self) -> Self {
        Self { writing: self.writing.anew(), ..self.clone() }
    }

    pub(crate) fn find(&self, state: &State) -> Result<(Task, Attempt), Error> {
        let id = ids::look_up(&self.attempt, |start| state.attempt_ids(start))?.map(AttemptId);
        let found = id.and_then(|id| {
            let task = state.task_of(id)?;
            Some((task.attempts.iter().find(|it| it.id == id)?.clone(), task))
        });
        match found {
            Some((attempt, task)) if attempt.lease == self.lease => Ok((task, attempt)),
            Some(_) => {
                let hint = "Give the lease that came with the attempt's id.".to_owned();
                Err(Error { hint, ..Refusal::NotTheLease(self.lease).into() })
            }
            None => Err(ids::unknown("attempt", &self.attempt, "`tenet work next` gave its id.")),
        }
    }

    /// The record lets a person act on all their agents' attempts. A token gets only its own.
    pub(super) fn check_own(&self, context: &Context) -> Result<(), Error> {
        let Entrance::Token(token) = &context.settings.entrance else { return Ok(()) };
        let (_, attempt) = record::read(context, |view| self.find(view.state()))?;
        let is_own = attempt.worker.agent.as_ref() == Some(&token.name)
            && Some(attempt.worker.person) == context.org()?.person_id(&token.email);
        let other =
            || Error::new(Code::NotPermitted, "the attempt is another worker's", "Claim one.");
        if is_own { Ok(()) } else { Err(other()) }
    }

    fn leased(&self, state: &State) -> Result<Leased, Error> {
        let (task, Attempt { id, status, until, .. }) = self.find(state)?;
        Ok(Leased { task: task.id, state: state.state_of(&task), attempt: id, status, until })
    }

    fn act(&self, transaction: &mut Transaction, act: Act) -> Result<(), Error> {
        let (task, _) = self.find(transaction.state()?)?;
        Ok(transaction.act(task.id.0, &act).map(drop)?)
    }

    pub(super) fn filer<'a>(
        &'a self,
        context: &'a Context,
        transaction: &Transaction,
    ) -> Result<Filer<'a>, Error> {
        Ok(self.writing.about(context, self.find(transaction.state()?)?.0.admission.data))
    }

    /// Files what a program printed.
    pub(crate) fn remark(
        &self,
        context: &Context,
        about: &About,
        output: &str,
    ) -> Result<(), Error> {
        self.writing.anew().transact(context, |transaction| {
            let text =
                self.filer(context, transaction)?.screened(transaction, "the output", output)?;
            self.act(
                transaction,
                Act::Remark(Remark { lease: self.lease, about: about.clone(), text }),
            )
        })
    }

    /// Keeps the lease alive while `work` runs, and tells it whether the lease is still its own.
    /// Once the lease is lost, that is the answer.
    pub(crate) fn during<T>(
        &self,
        context: &Context,
        work: impl FnOnce(&dyn Fn() -> bool) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let (_, attempt) = record::read(context, |view| self.find(view.state()))?;
        if attempt.status == AttemptStatus::Submitted {
            return work(&|| false);
        }
        let third = Duration::from_secs(attempt.lease_seconds.unsigned_abs()) / 3;
        let left = Duration::try_from(attempt.until.duration_since(Timestamp::now()));
        // With a ledger, `until` is by another clock.
        let mut wait = left.unwrap_or_default().saturating_sub(2 * third).min(third);
        let (lost, (done, is_done)) = (&OnceLock::new(), mpsc::channel::<()>());
        let answer = std::thread::scope(|threads| {
            threads.spawn(move || {
                while is_done.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
                    wait = third;
                    match (Renew { held: self.anew(), ttl: None }).run(context) {
                        Err(error) if error.fault() == Fault::Refused => {
                            return drop(lost.set(error));
                        }
                        Err(error) => {
                            context.host.warn(&format!("the lease was not renewed: {error}"))
                        }
                        Ok(_) => {}
                    }
                }
            });
            let _done = done;
            work(&|| lost.get().is_none() && !context.host.is_stopped())
        });
        lost.get().cloned().map_or(answer, Err)
    }
}

pub(crate) fn until(transaction: &Transaction, seconds: i64) -> Timestamp {
    transaction.request().time + SignedDuration::from_secs(seconds)
}

/// Ends each lease that has run out, and gives its task.
pub(crate) fn expire(transaction: &mut Transaction) -> Result<Vec<TaskId>, Error> {
    let (now, mut ended) = (transaction.request().time, Vec::new());
    for task in transaction.state()?.leased_until(now) {
        if let Some(attempt) = task.running() {
            transaction.act(task.id.0, &Act::Expiry(Expiry { lease: attempt.lease }))?;
            ended.push(task.id);
        }
    }
    Ok(ended)
}

impl Operation for Renew {
    type Answer = Leased;
    const ACCESS: Access = Access::Work;

    fn run(self, context: &Context) -> Result<Leased, Error> {
        self.held.check_own(context)?;
        let (held, ttl) = (&self.held, self.ttl.map(|it| TTL.check(Some(it))).transpose()?);
        held.writing.contest(context, |transaction| {
            let (task, attempt) = held.find(transaction.state()?)?;
            if transaction.resume("attempt.renewed", Some(task.id.0))?.is_none() {
                let until = until(transaction, ttl.map_or(attempt.lease_seconds, |it| it as i64));
                held.act(transaction, Act::Renewal(Renewal { lease: held.lease, until }))?;
            }
            held.leased(transaction.state()?)
        })
    }
}

impl Operation for Release {
    type Answer = Leased;
    const ACCESS: Access = Access::Work;

    fn run(self, context: &Context) -> Result<Leased, Error> {
        self.held.check_own(context)?;
        self.end(context, false)
    }
}

impl Release {
    pub(super) fn end(&self, context: &Context, unstarted: bool) -> Result<Leased, Error> {
        let (held, lease) = (&self.held, self.held.lease);
        let because = text::REASON.read_optional(context, self.because.as_deref())?;
        held.writing.contest(context, |transaction| {
            if let Some(text) = held.filer(context, transaction)?.optional(
                transaction,
                "the reason",
                because.as_deref(),
            )? {
                held.act(transaction, Act::Remark(Remark { lease, about: About::Stop {}, text }))?;
            }
            held.act(
                transaction,
                Act::Surrender(Surrender { lease, failed: self.failed, unstarted }),
            )?;
            held.leased(transaction.state()?)
        })
    }
}

impl Operation for Friction {
    type Answer = Leased;
    const ACCESS: Access = Access::Work;

    fn run(self, context: &Context) -> Result<Leased, Error> {
        self.held.check_own(context)?;
        let (held, text) = (&self.held, text::ENTRY.read(context, &self.text)?);
        held.writing.transact(context, |transaction| {
            let text = held.filer(context, transaction)?.file(transaction, "the text", &text)?;
            let remark = Remark { lease: held.lease, about: About::Friction {}, text };
            held.act(transaction, Act::Remark(remark))?;
            let (task, _) = held.find(transaction.state()?)?;
            // Everyone reads the signals, and a protected task's words are not for everyone.
            if let Some(source) =
                task.work().scopes.first().filter(|_| !task.admission.data.is_protected())
            {
                let kind = SignalKind::Pressure;
                let raising =
                    Raising { kind, source: source.clone(), text, severity: 1, reading: None };
                transaction.act(Signal::id(kind, source), &Act::Raising(raising))?;
            }
            held.leased(transaction.state()?)
        })
    }
}

impl Render for Leased {
    fn render(&self, page: &mut Page) {
        let (attempt, task) = (self.attempt.short(), self.task.short());
        page.line(match self.status {
            AttemptStatus::Running => {
                format!("Recorded. Attempt {attempt} has task {task} until {}.", minute(self.until))
            }
            status => {
                format!("Recorded. Attempt {attempt} is {status}. Task {task}: {}.", self.state)
            }
        });
    }
}
