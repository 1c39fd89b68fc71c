use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use tenet_replica::Transaction;
use tenet_state::{
    Act, Fate, Label, Land, Occurrence, Outcome, Schedule, Start, Step, TaskId, Timetable,
};

use crate::commands::work::expire;
use crate::performing::builtin;
use crate::record::Texts;
use crate::workflows::{Due, Order};
use crate::writing::now;
use crate::{Access, Code, Context, Error, Operation, Page, Render, Writing, changing, record};

/// Start the schedules that are due, end the leases that have run out, and do the steps that need no worker
///
/// It runs no command and calls no model. Any number of processes can tick, and an occurrence is
/// still one execution. It prints nothing when there was nothing to do, which suits system cron.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  tenet tick\n  tenet tick && tenet work loop --until-idle")]
pub struct Tick {}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Ticked {
    pub occurrences: Vec<Occurred>,
    /// The tasks whose leases were ended.
    pub expired: Vec<TaskId>,
    /// The proposals and concerns that were made.
    pub advanced: Vec<TaskId>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Occurred {
    pub schedule: Label,
    #[schemars(with = "String")]
    pub at: Timestamp,
    /// `started`, `skipped` or `refused`.
    pub fate: &'static str,
    pub execution: Option<TaskId>,
    /// How many earlier times passed with no tick.
    pub missed: u32,
    /// Why it was refused.
    pub because: Option<String>,
}

impl Operation for Tick {
    type Answer = Ticked;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Ticked, Error> {
        let expired = Writing::default().contest(context, |transaction| {
            match &transaction.resume_all()[..] {
                [] => expire(transaction),
                steps => Ok(steps
                    .iter()
                    .filter_map(|it| it.envelope.as_ref()?.entity.map(TaskId))
                    .collect()),
            }
        })?;
        let mut occurrences = Vec::new();
        for schedule in record::read(context, |view| Ok(view.state().schedules()))? {
            match due(&schedule, now()) {
                Ok(None) => {}
                Ok(Some(_)) => occurrences.extend(occur(context, &schedule.timetable.name)?),
                Err(why) => context
                    .host
                    .warn(&format!("schedule `{}` is passed over: {why}", schedule.timetable.name)),
            }
        }
        Ok(Ticked { occurrences, expired, advanced: builtin::advance(context)? })
    }
}

fn due(schedule: &Schedule, now: Timestamp) -> Result<Option<Due>, String> {
    if schedule.is_paused {
        Ok(None)
    } else if schedule.is_ahead(now) {
        Err(format!(
            "a clock was ahead and took it to {}, so pause and resume it",
            schedule.through
        ))
    } else {
        Due::between(&schedule.timetable.cadence, schedule.through, now)
    }
}

/// Absent if another process was quicker.
fn occur(context: &Context, name: &Label) -> Result<Option<Occurred>, Error> {
    let step = Writing::default().contest(context, |transaction| {
        if let Some(step) = transaction.resume_all().pop() {
            return Ok(Some(step));
        }
        let Ok(schedule) = transaction.state()?.schedule(name) else { return Ok(None) };
        let Ok(Some(Due { at, missed })) = due(&schedule, transaction.request().time) else {
            return Ok(None);
        };
        let take = |transaction: &mut Transaction, fate| {
            Ok::<_, Error>(
                transaction
                    .act(Timetable::id(name), &Act::Occurrence(Occurrence { at, missed, fate }))?,
            )
        };
        let event = match transaction.state()?.is_busy(&schedule) {
            true => take(transaction, Fate::Skipped {}),
            false => bind(context, transaction, &schedule.timetable)
                .and_then(|start| take(transaction, Fate::Started(start))),
        };
        let event = match event {
            // What is wrong with this machine must not use up the occurrence for all.
            Err(error)
                if error.fault() == crate::Fault::Environment && error.code != Code::BadSetting =>
            {
                Err(error)
            }
            Err(error) if is_behind(context, &schedule.timetable.branch) => {
                context.host.warn(&format!(
                    "schedule `{name}` is left to others until this clone has pulled: {error}"
                ));
                return Ok(None);
            }
            Err(error) => {
                let why = transaction.file(error.message.as_bytes())?;
                take(transaction, Fate::Refused { why })
            }
            event => event,
        }?;
        Ok(transaction.state()?.steps_of(event).next())
    })?;
    let Some(Step {
        id,
        outcome: Outcome::Accepted(Act::Occurrence(Occurrence { at, missed, fate })),
        ..
    }) = step
    else {
        return Ok(None);
    };
    let (fate, execution, because) = match fate {
        Fate::Started(_) => ("started", Some(TaskId(id.0)), None),
        Fate::Skipped {} => ("skipped", None, None),
        Fate::Refused { why } => ("refused", None, Some(record::text(context, why)?)),
    };
    Ok(Some(Occurred {
        schedule: name.clone(),
        at,
        fate,
        execution,
        missed: missed.map_or(0, |it| it.count),
        because,
    }))
}

/// Whether this clone lacks the branch, or commits that the remote's has.
fn is_behind(context: &Context, branch: &str) -> bool {
    let Ok(own) = changing::base(context, branch) else { return true };
    let theirs = changing::tip(context, branch, Land::Push);
    theirs.is_ok_and(|theirs| changing::contains(context.checkout(), &own, &theirs) == Ok(false))
}

fn bind(
    context: &Context,
    transaction: &mut Transaction,
    timetable: &Timetable,
) -> Result<Start, Error> {
    let (state, texts) =
        (transaction.state()?, Texts::read(&transaction.view, timetable.inputs.values().copied())?);
    let input = |(name, digest): (&Label, &_)| {
        let gone =
            || Error::new(Code::Redacted, format!("its input `{name}` is redacted or missing"), "");
        Ok::<_, Error>((name.clone(), texts.get(*digest).ok_or_else(gone)?))
    };
    let order = Order {
        inputs: timetable.inputs.iter().map(input).collect::<Result<_, _>>()?,
        assignee: state.org().holders(&state.convener(timetable)?).into_iter().next(),
        ..Order::plain(timetable.scopes.clone(), timetable.branch.clone())
    };
    // Its inputs were screened when it was declared.
    let (writing, commit) =
        (Writing { allow_secret: true, request: None }, changing::base(context, &order.branch)?);
    order.bind((context, &writing), transaction, timetable.workflow.as_str(), &commit)
}

impl Render for Occurred {
    fn render(&self, page: &mut Page) {
        let what = match (self.execution, &self.because) {
            (Some(execution), _) => format!("started {}", execution.short()),
            (_, Some(why)) => format!("was refused: {why}"),
            _ => "was skipped, since its last execution is open".to_owned(),
        };
        let missed = match self.missed {
            0 => String::new(),
            count => format!(" It had missed {count}."),
        };
        page.line(format!("Schedule `{}`, due {}, {what}.{missed}", self.schedule, self.at));
    }
}

impl Render for Ticked {
    fn render(&self, page: &mut Page) {
        self.occurrences.iter().for_each(|occurred| occurred.render(page));
        self.expired
            .iter()
            .for_each(|task| page.line(format!("The lease on task {} had run out.", task.short())));
        self.advanced
            .iter()
            .for_each(|task| page.line(format!("Task {} is carried on.", task.short())));
    }
}
