use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use tenet_record::Digest;
use tenet_replica::View;
use tenet_state::{Charge, Costing, EntryId, Micros, Position, Task, TaskId, TaskState};

use crate::output::{counted, minute};
use crate::record::Texts;
use crate::text::headline;
use crate::{Access, Code, Context, Error, Operation, Page, Render, ids, record};

const MAX_SHOWN: usize = 20;

/// Sum what models have cost by task, position and model, and show how the tasks went that each entry was briefed in
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  tenet usage --since 2027-01-01\n  tenet usage --task 5be1 --calls"
)]
pub struct Usage {
    /// Only this task, or all under this execution
    #[arg(long, value_name = "ID")]
    pub task: Option<String>,
    /// Only from this day on, in UTC
    #[arg(long, value_name = "DATE")]
    pub since: Option<String>,
    /// Also list each call, with its receipts
    #[arg(long)]
    pub calls: bool,
}

/// Each list has the dearest first. Costs are in millionths of a US dollar.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Used {
    pub total: Sum,
    pub tasks: Vec<Share<Option<TaskId>>>,
    pub positions: Vec<Share<Option<Position>>>,
    pub models: Vec<Share<String>>,
    /// In UTC, and in order. A day with no call is left out.
    pub days: Vec<Share<String>>,
    pub entries: Vec<Outcomes>,
    /// Empty unless they were asked for.
    pub calls: Vec<CallView>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, JsonSchema)]
pub struct Sum {
    pub calls: usize,
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub cost_micros: Micros,
    /// The part of that which is an estimate.
    pub estimated_micros: Micros,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Share<K> {
    /// Null for the calls that had none.
    pub of: K,
    #[serde(flatten)]
    pub sum: Sum,
}

/// How the tasks stand that had an entry in a brief. It does not show that the entry is why.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Outcomes {
    pub id: EntryId,
    pub text: String,
    pub done: usize,
    pub failed: usize,
    pub cancelled: usize,
    pub open: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct CallView {
    #[schemars(with = "String")]
    pub time: Timestamp,
    pub task: Option<TaskId>,
    pub position: Option<Position>,
    pub model: String,
    pub brief: Option<Digest>,
    pub entries: Vec<EntryId>,
    /// Receipts.
    pub prompt: Digest,
    pub reply: Digest,
    pub failed: bool,
    pub input_tokens: u32,
    pub output_tokens: u32,
    pub cost_micros: Micros,
    pub costing: Costing,
}

impl Operation for Usage {
    type Answer = Used;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Used, Error> {
        let since = self.since.as_deref().map(|typed| {
            let day = typed
                .trim()
                .parse::<jiff::civil::Date>()
                .and_then(|it| it.to_zoned_datetime(jiff::tz::TimeZone::UTC));
            day.map_err(|_| {
                Error::new(
                    Code::Usage,
                    format!("`{}` is not a day", headline(typed, 70)),
                    "Give one as 2027-03-31.",
                )
            })
        });
        let since = since.transpose()?.map_or(Timestamp::MIN, |it| it.timestamp());
        record::read(context, |view| {
            let state = view.state();
            let only = self.task.as_deref().map(|typed| ids::member(state, typed)).transpose()?;
            let tasks = only.map_or_else(|| state.tasks(), |id| state.tasks_in(id));
            let (ids, mut charges) =
                (BTreeSet::from_iter(tasks.iter().map(|it| it.id)), state.charges());
            charges.retain(|it| {
                it.time >= since
                    && (only.is_none() || it.purpose.task().is_some_and(|id| ids.contains(&id)))
            });
            let mut days = shares(&charges, |it| {
                jiff::tz::TimeZone::UTC.to_datetime(it.time).date().to_string()
            });
            days.sort_by(|a, b| a.of.cmp(&b.of));
            Ok(Used {
                days,
                total: shares(&charges, |_| ()).first().map(|it| it.sum).unwrap_or_default(),
                tasks: shares(&charges, |it| it.purpose.task()),
                positions: shares(&charges, |it| it.position.clone()),
                models: shares(&charges, |it| it.call.model.clone()),
                entries: outcomes(view, &tasks, since)?,
                calls: charges.into_iter().filter(|_| self.calls).map(CallView::from).collect(),
            })
        })
    }
}

fn shares<K: Ord>(charges: &[Charge], key: impl Fn(&Charge) -> K) -> Vec<Share<K>> {
    let mut sums = BTreeMap::<K, Sum>::new();
    for charge @ Charge { call, .. } in charges {
        let sum = sums.entry(key(charge)).or_default();
        sum.calls += 1;
        sum.input_tokens += u64::from(call.input_tokens);
        sum.output_tokens += u64::from(call.output_tokens);
        sum.cost_micros = sum.cost_micros + call.cost;
        if call.costing == Costing::Estimated {
            sum.estimated_micros = sum.estimated_micros + call.cost;
        }
    }
    let mut shares = Vec::from_iter(sums.into_iter().map(|(of, sum)| Share { of, sum }));
    shares.sort_by_key(|share| std::cmp::Reverse((share.sum.cost_micros, share.sum.calls)));
    shares
}

fn outcomes(view: &View, tasks: &[Task], since: Timestamp) -> Result<Vec<Outcomes>, Error> {
    let (state, mut states) = (view.state(), BTreeMap::<EntryId, Vec<TaskState>>::new());
    for task in tasks {
        let briefs =
            task.attempts.iter().filter(|it| it.time >= since).filter_map(|it| it.briefed.as_ref());
        for entry in BTreeSet::from_iter(briefs.flat_map(|brief| &brief.entries)) {
            states.entry(*entry).or_default().push(state.state_of(task));
        }
    }
    let words = |id: EntryId| state.entry(id).map(|entry| entry.proposal.text);
    let texts = Texts::read(view, states.keys().copied().filter_map(words))?;
    let mut all = Vec::from_iter(states.into_iter().map(|(id, states)| {
        let [done, failed, cancelled] = [TaskState::Done, TaskState::Failed, TaskState::Cancelled]
            .map(|end| states.iter().filter(|it| **it == end).count());
        let text = words(id).map(|it| texts.get_or_say_so(it)).unwrap_or_default();
        Outcomes {
            id,
            text,
            done,
            failed,
            cancelled,
            open: states.len() - done - failed - cancelled,
        }
    }));
    all.sort_by_key(|it| std::cmp::Reverse(it.done + it.failed + it.cancelled + it.open));
    Ok(all)
}

impl From<Charge> for CallView {
    fn from(Charge { call, purpose, position, time }: Charge) -> Self {
        let tenet_state::Call {
            model,
            brief,
            entries,
            prompt,
            reply,
            failed,
            input_tokens,
            output_tokens,
            cost,
            costing,
        } = call;
        Self {
            time,
            task: purpose.task(),
            position,
            model,
            brief,
            entries,
            prompt,
            reply,
            failed,
            input_tokens,
            output_tokens,
            cost_micros: cost,
            costing,
        }
    }
}

impl std::fmt::Display for Sum {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { input_tokens, output_tokens, cost_micros, estimated_micros, .. } = self;
        write!(
            f,
            "${cost_micros} in {}, {input_tokens} tokens in and {output_tokens} out",
            counted(self.calls, "call")
        )?;
        if *estimated_micros > Micros::ZERO {
            write!(f, " (${estimated_micros} is estimated)")
        } else {
            Ok(())
        }
    }
}

impl Render for Used {
    fn render(&self, page: &mut Page) {
        let or_none = |name: Option<String>| name.unwrap_or_else(|| "(none)".to_owned());
        page.line(format!("Models have cost {}.", self.total));
        page.section("By task", &self.tasks, MAX_SHOWN, |it| {
            format!("{}  {}", or_none(it.of.map(|id| id.short())), it.sum)
        });
        page.section("By position", &self.positions, MAX_SHOWN, |it| {
            format!("{}  {}", or_none(it.of.as_ref().map(Position::to_string)), it.sum)
        });
        page.section("By model", &self.models, MAX_SHOWN, |it| format!("{}  {}", it.of, it.sum));
        page.section(
            "Entries, and the tasks that they were briefed in",
            &self.entries,
            MAX_SHOWN,
            |it| {
                let Outcomes { done, failed, cancelled, open, .. } = it;
                format!(
                    "{}  {done} done, {failed} failed, {cancelled} cancelled, {open} open: {}",
                    it.id.short(),
                    headline(&it.text, 60)
                )
            },
        );
        page.section("Calls", &self.calls, usize::MAX, |it| {
            let (failed, prompt, reply) =
                (if it.failed { ", failed" } else { "" }, it.prompt.short(), it.reply.short());
            let entries = crate::output::listed(it.entries.iter().map(EntryId::short));
            let entries = if entries.is_empty() { entries } else { format!(", entries {entries}") };
            format!(
                "{}  {}  ${} ({}{failed})  prompt {prompt}, reply {reply}{entries}",
                minute(it.time),
                it.model,
                it.cost_micros,
                it.costing
            )
        });
    }
}
