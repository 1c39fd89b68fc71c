use std::collections::BTreeMap;
use std::path::PathBuf;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use tenet_record::Lock;
use tenet_replica::{Transaction, View};
use tenet_state::{
    Act, AllowanceId, Asks, AttemptId, AttemptStatus, Claim, CommitId, Effect, Offer, Outcome,
    Position, Refusal, State, Task, TaskId, TaskState,
};

use super::fitness::{check_base, check_text};
use super::lease::{Held, Release, TTL, expire, until};
use super::{clean, packet};
use crate::changing;
use crate::output::{counted, minute};
use crate::performing::meter;
use crate::{
    Access, Code, Context, Error, Fault, Operation, Page, Render, Style, Writing, ids, record, text,
};

const MAX_REASONS: usize = 5;

/// Claim the next task that is ready, and get a work tree and a brief for it
///
/// One worker wins, across all clones. It exits 1 if there is nothing to take.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(after_help = "Examples:
  tenet work next
  tenet work next --position mail/reviewer --can rust --data customer --json")]
pub struct Next {
    #[command(flatten)]
    pub taking: Taking,
    #[command(flatten)]
    pub writing: Writing,
}

/// Which tasks a worker takes, and on what terms.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Taking {
    /// Take only this task
    #[arg(long, value_name = "TASK")]
    pub task: Option<String>,
    /// Take only tasks for this position
    #[arg(long, value_name = "POSITION")]
    pub position: Option<String>,
    /// Also take tasks that need this capability
    #[arg(long, value_name = "CAPABILITY")]
    pub can: Vec<String>,
    /// Also take tasks of this protected class: `customer` or `confidential`
    #[arg(long, value_name = "CLASS")]
    pub data: Vec<String>,
    /// How long the lease lasts unless it is renewed [default: 1800, and 120 under `run` and `loop`]
    #[arg(long, value_name = "SECONDS")]
    pub ttl: Option<usize>,
    /// What the worker does outside its work tree: `free` of effects, `idempotent` or `uncertain` [default: free]
    #[arg(long, value_name = "EFFECT")]
    pub effect: Option<String>,
}

/// What a claim says of its worker.
#[derive(Clone, Copy)]
pub(crate) struct Terms {
    pub(crate) effect: Effect,
    pub(crate) metered: bool,
}

/// The terms on which a worker takes a task at a base, or why it does not.
type Fit<'a> = dyn Fn(&View, &Task, &CommitId) -> Result<Terms, Error> + 'a;

/// Why each task that was ready was not taken.
type PassedOver = Vec<Error>;

impl Taking {
    pub(super) fn effect(&self) -> Result<Effect, Error> {
        self.effect.as_deref().map_or(Ok(Effect::Free), |it| text::word(it, "kind of effect"))
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Claimed {
    pub task: TaskId,
    pub asks: Asks,
    pub attempt: AttemptId,
    pub number: usize,
    /// The fencing token.
    pub lease: u64,
    #[schemars(with = "String")]
    pub until: Timestamp,
    pub worktree: PathBuf,
    pub base: CommitId,
    /// The task, and all that its worker should know, as it was recorded.
    pub brief: String,
    /// Whether an earlier try of the request was handed it too.
    #[serde(skip)]
    pub(crate) is_repeat: bool,
}

impl Operation for Next {
    type Answer = Claimed;
    const ACCESS: Access = Access::Work;

    fn run(self, context: &Context) -> Result<Claimed, Error> {
        self.claim_any(context, &[])
    }
}

impl Next {
    /// An edit or a judgment, other than these.
    pub(super) fn claim_any(&self, context: &Context, tried: &[TaskId]) -> Result<Claimed, Error> {
        let terms = Terms { effect: self.taking.effect()?, metered: false };
        let fit = |_: &View, task: &Task, _: &CommitId| match tried.contains(&task.id) {
            true => Err(Error::new(Code::Refused, "this run has tried it", "")),
            false => Ok(terms),
        };
        self.claim(context, &[Asks::Change, Asks::Judgment], &fit)?.or_else(|reasons| {
            if let Some(bad) = reasons.iter().find(|error| error.fault() != Fault::Refused) {
                return Err(bad.clone());
            }
            let open =
                record::read(context, |view| Ok(counted(view.state().open_tasks().len(), "task")))?;
            let reasons =
                reasons.iter().take(MAX_REASONS).map(|it| format!("\nPassed over: {it}."));
            let hint =
                format!("`tenet task list` shows {open} open.{}", reasons.collect::<String>());
            Err(Error::new(Code::NoWork, "no task is ready for this worker", hint))
        })
    }

    pub(super) fn claim(
        &self,
        context: &Context,
        kinds: &[Asks],
        fit: &Fit,
    ) -> Result<Result<Claimed, PassedOver>, Error> {
        let Taking { can, data, ttl, .. } = &self.taking;
        let offer = Offer {
            can: can.iter().map(|it| ids::label(it)).collect::<Result<_, _>>()?,
            data: data.iter().map(|it| text::data_class(it)).collect::<Result<_, _>>()?,
        };
        let seconds = TTL.check(*ttl)? as i64;
        // Two tries of one request would both set up its work tree.
        let is_named = self.writing.request.is_some();
        let _turn = is_named.then(|| Lock::wait(context.checkout(), "tenet-claim")).transpose()?;
        // With no claim, it still writes the leases that it ended.
        let claim = self.writing.contest(context, |transaction| {
            let first = transaction.earlier().map(|step| step.outcome);
            match transaction.resume("attempt.claimed", None) {
                Ok(None) => self.choose(context, transaction, (&offer, seconds), (kinds, fit)),
                Ok(Some(step)) => Ok(Ok(AttemptId(step.id.0))),
                Err(_)
                    if matches!(
                        first,
                        Some(Outcome::Accepted(Act::Expiry(_) | Act::Exhaustion(_)))
                    ) =>
                {
                    Ok(Err(Vec::new()))
                }
                Err(used) => Err(used.into()),
            }
        })?;
        let id = match claim {
            Ok(id) => id,
            // What is broken must not pass for an empty queue.
            Err(reasons) => {
                let broken = reasons.iter().find(|error| error.fault() == Fault::Environment);
                return broken.cloned().map_or(Ok(Err(reasons)), Err);
            }
        };
        let attempt = record::read(context, |view| {
            let attempt = view
                .state()
                .task_of(id)
                .and_then(|it| it.attempts.into_iter().find(|it| it.id == id));
            attempt.ok_or_else(|| Error::internal("a claim has no attempt"))
        })?;
        if !matches!(attempt.status, AttemptStatus::Running | AttemptStatus::Submitted) {
            return Err(Refusal::Fenced(attempt.status).into());
        }
        let held = Held::of(id, attempt.lease, self.writing.anew());
        let claimed = held.during(context, |_| {
            clean::finished(context);
            packet::hand_over(context, &held)
        });
        claimed.map(Ok).inspect_err(|error| {
            let because = Some(text::headline(&format!("It could not be set up: {error}"), 500));
            let is_unstarted = attempt.briefed.is_none();
            let failed = is_unstarted || attempt.effect != Effect::Uncertain;
            let release = Release { held: held.clone(), because, failed };
            release.end(context, is_unstarted).ok();
            meter::close(context, AllowanceId(id.0));
        })
    }

    fn choose(
        &self,
        context: &Context,
        transaction: &mut Transaction,
        (offer, seconds): (&Offer, i64),
        (kinds, fit): (&[Asks], &Fit),
    ) -> Result<Result<AttemptId, Vec<Error>>, Error> {
        expire(transaction)?;
        let (person, mut bases, mut reasons) = (transaction.person()?, BTreeMap::new(), Vec::new());
        let (state, mut chosen) = (transaction.state()?, None);
        for task in self.wanted(state, kinds)? {
            let work = task.work();
            if !kinds.contains(&work.asks) {
                let why = format!(
                    "task {} is a {}, which `tenet work loop` takes",
                    task.id.short(),
                    work.asks
                );
                reasons
                    .extend(self.taking.task.is_some().then(|| Error::new(Code::Refused, why, "")));
                continue;
            }
            let claim =
                state.check_offer(&task, person, offer).map_err(Error::from).and_then(|()| {
                    check_text(context, transaction, &task)?;
                    let base = bases
                        .entry(work.branch.clone())
                        .or_insert_with(|| changing::base(context, &work.branch));
                    let base = check_base(context, state, &task, base.clone()?)?;
                    let named = |error| Error {
                        message: format!("task {}: {error}", task.id.short()),
                        ..error
                    };
                    let Terms { effect, metered } =
                        fit(&transaction.view, &task, &base).map_err(named)?;
                    metered
                        .then(|| state.check_budget(transaction.request().time))
                        .transpose()
                        .map_err(|it| named(it.into()))?;
                    Ok(Claim {
                        base,
                        until: until(transaction, seconds),
                        offer: offer.clone(),
                        effect,
                        metered,
                        lease: Some(task.next_lease()),
                    })
                });
            match claim {
                Ok(claim) => {
                    chosen = Some((task.id, claim));
                    break;
                }
                Err(error) => reasons.push(error),
            }
        }
        if let Some((task, claim)) = chosen {
            return Ok(Ok(AttemptId(transaction.act(task.0, &Act::Claim(claim))?.0)));
        }
        if reasons.iter().any(|error| error.code == Code::OverBudget) {
            meter::tell_if_spent(transaction)?;
        }
        Ok(Err(reasons))
    }

    /// The ready tasks that pass the filters, in the order that they are given out.
    fn wanted<'a>(
        &self,
        state: &'a State,
        kinds: &'a [Asks],
    ) -> Result<impl Iterator<Item = Task> + use<'a>, Error> {
        let (chart, position) =
            (state.org().chart(), self.taking.position.as_deref().map(Position::named));
        if let Some(unknown) = position.as_ref().filter(|it| chart.rank(it).is_none()) {
            return Err(Refusal::UnknownPosition(unknown.clone()).into());
        }
        let only = self.taking.task.as_deref().map(|typed| ids::task(state, typed)).transpose()?;
        let all = only.is_none().then(|| state.ready_tasks(|asks| kinds.contains(&asks)));
        let only = only.filter(|task| state.state_of(task) == TaskState::Ready);
        let tasks = all.into_iter().flatten().chain(only);
        Ok(tasks.filter(move |task| position.is_none() || state.spender(task) == position))
    }
}

impl Render for Claimed {
    fn render(&self, page: &mut Page) {
        let (attempt, lease) = (self.attempt.short(), self.lease);
        page.styled(
            Style::Heading,
            format!("Attempt {attempt}, lease {lease}, until {}.", minute(self.until)),
        );
        page.line(format!("Work in {}", self.worktree.display()));
        let answer = if self.asks == Asks::Judgment { " --answer TEXT" } else { "" };
        page.line(format!("Then submit: tenet work submit {attempt} --lease {lease}{answer}"));
        page.gap();
        self.brief.lines().for_each(|line| page.line(line));
    }
}
