use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenet_record::EventId;
use tenet_replica::View;
use tenet_state::{About, Act, End, Outcome, Step, TaskId, TaskState};

use crate::local::Kept;
use crate::output::{counted, listed, minute};
use crate::text::headline;
use crate::views::{Debriefs, EventView, TaskView};
use crate::writing::now;
use crate::{Access, Code, Context, Error, Operation, Page, Render, record};

const MAX_SHOWN: usize = 20;
/// What is worth a count, by kind of event.
const COUNTED: [(&str, &str); 13] = [
    ("workflow.started", "workflow started"),
    ("schedule.occurred", "occurrence of a schedule"),
    ("model.called", "call to a model"),
    ("budget.spent", "time that the budget for models ran out"),
    ("task.created", "task created"),
    ("attempt.claimed", "attempt"),
    ("attempt.expired", "lease that ran out"),
    ("change.submitted", "change submitted"),
    ("change.refreshed", "change refreshed"),
    ("verdict.given", "verdict"),
    ("entry.proposed", "entry proposed"),
    ("motions.proposed", "proposal about the organization"),
    ("signal.raised", "signal"),
];

/// Sum up what has happened since this clone's last report
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  tenet report\n  tenet report --since 2026-03-01")]
pub struct Report {
    /// Start from this day, in UTC, and leave the mark of the last report where it is
    #[arg(long, value_name = "DATE")]
    pub since: Option<String>,
    /// Leave the mark of the last report where it is
    #[arg(long)]
    pub peek: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Summary {
    /// Null for the first report, which has everything.
    #[schemars(with = "Option<String>")]
    pub since: Option<Timestamp>,
    /// How many events of each kind counted.
    pub events: BTreeMap<String, usize>,
    pub failed_gates: BTreeMap<String, usize>,
    pub done: Vec<TaskView>,
    /// Those that failed or were cancelled.
    pub undone: Vec<TaskView>,
    pub friction: Vec<EventView>,
    /// How many tasks are in each state now, of those that have not ended.
    pub open: BTreeMap<String, usize>,
    pub pending_reviews: usize,
    /// Of all time.
    pub debriefs: Debriefs,
}

/// A sync moves local events and brings old ones, so neither a time nor a count could mark it.
#[derive(Default, Serialize, Deserialize)]
struct Mark {
    time: Option<Timestamp>,
    /// How many events had their final place.
    settled: usize,
    local: BTreeSet<EventId>,
}

impl Kept for Mark {
    const NAME: &'static str = "report.json";
}

impl Operation for Report {
    type Answer = Summary;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Summary, Error> {
        let day = self.since.as_deref().map(|typed| format!("{}T00:00:00Z", typed.trim()).parse());
        let day: Option<Timestamp> = day.transpose().map_err(|_| {
            Error::new(Code::Usage, "`--since` is not a date", "Give one such as 2026-03-01.")
        })?;
        let last = if day.is_some() {
            Mark { time: day, ..Mark::default() }
        } else {
            Mark::read(context)?
        };
        let (summary, mark) = record::read(context, |view| {
            let state = view.state();
            let steps = |from| (from..state.events()).filter_map(|place| state.step(place));
            let is_new = |step: &Step| {
                let time = step.envelope.as_ref().map(|it| it.time);
                !last.local.contains(&step.id) && time >= day
            };
            let settled = Some(view.shared().events).filter(|it| *it > 0).unwrap_or(state.events());
            let mark = Mark {
                time: Some(now()),
                settled,
                local: steps(settled).map(|it| it.id).collect(),
            };
            Ok((Summary::of(context, view, last.time, steps(last.settled).filter(is_new))?, mark))
        })?;
        if day.is_none()
            && !self.peek
            && let Err(error) = Mark::replace(context, || Ok((mark, ())))
        {
            context.host.warn(&format!("the next report will repeat this one: {error}"));
        }
        Ok(summary)
    }
}

impl Summary {
    fn of(
        context: &Context,
        view: &View,
        since: Option<Timestamp>,
        steps: impl Iterator<Item = Step>,
    ) -> Result<Self, Error> {
        let state = view.state();
        let (mut events, mut failed_gates, mut open) =
            (BTreeMap::new(), BTreeMap::new(), BTreeMap::new());
        let (mut friction, mut stirred) = (Vec::new(), BTreeSet::new());
        for step in steps {
            let Outcome::Accepted(act) = &step.outcome else { continue };
            *events.entry(act.kind().to_owned()).or_default() += 1;
            let entity = step.envelope.as_ref().and_then(|envelope| envelope.entity);
            match act {
                Act::Remark(it) => match &it.about {
                    About::Gate { name } => *failed_gates.entry(name.clone()).or_default() += 1,
                    About::Friction {} => friction.push(step.clone()),
                    About::Stop {} | About::Output {} => {}
                },
                Act::Verdict(_) | Act::Ruling(_) => stirred
                    .extend(entity.and_then(|it| state.review(tenet_state::ReviewId(it))?.task())),
                Act::Cancellation(_) => stirred.extend(
                    entity
                        .map(TaskId)
                        .into_iter()
                        .flat_map(|id| state.tasks_in(id))
                        .map(|it| it.id),
                ),
                _ => stirred.extend(entity.map(TaskId)),
            }
        }
        let mut ended = Vec::new();
        for task in state.tasks() {
            match task.end {
                None => *open.entry(state.state_of(&task).to_string()).or_default() += 1,
                Some(End::Stranded(by) | End::Dropped(by)) if stirred.contains(&by) => {
                    stirred.insert(task.id);
                    ended.push(task);
                }
                Some(_) => ended.extend(stirred.contains(&task.id).then_some(task)),
            }
        }
        let ended = TaskView::all(context, view, &ended)?.into_iter();
        let (done, undone) = ended.partition(|task| task.state == TaskState::Done);
        let (friction, pending_reviews) =
            (EventView::all(view, &friction)?, state.tally().pending_reviews);
        let debriefs = Debriefs::of(state);
        Ok(Self {
            since,
            events,
            failed_gates,
            done,
            undone,
            friction,
            open,
            pending_reviews,
            debriefs,
        })
    }
}

impl Render for Summary {
    fn render(&self, page: &mut Page) {
        let since = self.since.map_or("the record began".to_owned(), minute);
        page.line(format!("Since {since}: {}.", counted(self.events.values().sum(), "event")));
        for (kind, noun) in COUNTED {
            let (noun, rest) = noun.split_at(noun.find(' ').unwrap_or(noun.len()));
            self.events
                .get(kind)
                .inspect(|count| page.line(format!("  {}{rest}", counted(**count, noun))));
        }
        page.section("Done", &self.done, MAX_SHOWN, TaskView::line);
        page.section("Failed or cancelled", &self.undone, MAX_SHOWN, TaskView::line);
        page.section(
            "Gates that failed",
            &Vec::from_iter(&self.failed_gates),
            MAX_SHOWN,
            |(gate, count)| format!("{gate}, {}", counted(**count, "time")),
        );
        page.section("What got in the way", &self.friction, MAX_SHOWN, |event| {
            let task = event.entity.map(|task| task.short()).unwrap_or_default();
            format!("{task}  {}", headline(event.text.as_deref().unwrap_or("(protected)"), 100))
        });
        page.gap();
        let open = listed(self.open.iter().map(|(state, count)| format!("{count} {state}")));
        let open = if open.is_empty() { "none" } else { &open };
        page.line(format!(
            "Open tasks: {open}. Pending: {}.",
            counted(self.pending_reviews, "review")
        ));
        self.debriefs.render(page);
    }
}
