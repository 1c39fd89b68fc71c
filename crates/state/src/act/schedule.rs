//! Acts on the schedule that is the event's entity.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tenet_record::Digest;

use super::{Occasion, Start};
use crate::{Cadence, Refusal, Schedule, State, TaskId, Timetable};

/// Declares a schedule, or replaces the one of its name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Declaration {
    pub timetable: Timetable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Switching {
    pub to: Switch,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Switch {
    Paused,
    Live,
    Withdrawn,
}

crate::entry::display_as_word!(Switch);

/// The latest time that was due, and what became of it. A time is taken once.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Occurrence {
    pub at: Timestamp,
    /// The earlier times that passed with no tick.
    pub missed: Option<Missed>,
    pub fate: Fate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Missed {
    pub first: Timestamp,
    pub last: Timestamp,
    pub count: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fate {
    Started(Start),
    /// The last execution was still open.
    Skipped {},
    /// With the receipt of why it could not start.
    Refused {
        why: Digest,
    },
}

fn schedule(state: &State, occasion: &Occasion) -> Result<Schedule, Refusal> {
    state
        .schedule_of(occasion.entity)
        .ok_or_else(|| Refusal::UnknownSchedule(occasion.entity.short()))
}

/// What the board has ratified is not one person's to undo.
fn check_own(schedule: &Schedule) -> Result<(), Refusal> {
    let Some(entry) = schedule.entry else { return Ok(()) };
    Err(Refusal::Forbidden(format!(
        "entry {} declares schedule `{}`, which ends when that is retired or superseded",
        entry.short(),
        schedule.timetable.name
    )))
}

impl Declaration {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        let (timetable, person) = (&self.timetable, occasion.author.person);
        if occasion.entity != Timetable::id(&timetable.name) {
            return Err(Refusal::WrongEntity);
        }
        timetable.check(state)?;
        state.check_convener(&timetable.convener, person)?;
        if let Some(old) = state.schedule_of(occasion.entity) {
            state.check_convener(&old.timetable.convener, person)?;
            check_own(&old)?;
        }
        state.declare(timetable, None, occasion.time);
        Ok(())
    }
}

impl Switching {
    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        let old = schedule(state, occasion)?;
        state.check_convener(&old.timetable.convener, occasion.author.person)?;
        match (self.to, old.is_paused) {
            (Switch::Withdrawn, _) => {
                check_own(&old)?;
                state.remove_schedule(&old.timetable.name);
            }
            (Switch::Paused, false) => state.put_schedule(&Schedule { is_paused: true, ..old }),
            (Switch::Live, true) => {
                let through = crate::schedule::restart(old.through, occasion.time);
                state.put_schedule(&Schedule { is_paused: false, through, ..old });
            }
            (to, _) => return Err(Refusal::NoChange(format!("the schedule is {to}"))),
        }
        Ok(())
    }
}

impl Occurrence {
    pub(super) fn receipts(&self) -> Vec<Digest> {
        match &self.fate {
            Fate::Started(start) => start.receipts(),
            Fate::Skipped {} => Vec::new(),
            Fate::Refused { why } => vec![*why],
        }
    }

    pub(super) fn apply(&self, state: &mut State, occasion: &Occasion) -> Result<(), Refusal> {
        let mut schedule = schedule(state, occasion)?;
        let Timetable { name, cadence, workflow, inputs, .. } = &schedule.timetable;
        let is_on_time = match cadence {
            Cadence::Every { seconds } => self.at.as_second() % i64::from(*seconds) == 0,
            Cadence::Cron { .. } => true,
        };
        if schedule.is_paused
            || !is_on_time
            || self.at.subsec_nanosecond() != 0
            || self.at <= schedule.through
            || self.at > occasion.time
        {
            return Err(Refusal::NoChange(format!("schedule `{name}` is not due at {}", self.at)));
        }
        let (is_busy, counts) = (state.is_busy(&schedule), &mut schedule.counts);
        schedule.trouble = None;
        match &self.fate {
            Fate::Skipped {} if is_busy => counts.skipped += 1,
            Fate::Refused { why } if !is_busy => {
                counts.refused += 1;
                schedule.trouble = Some(*why);
            }
            Fate::Started(start)
                if !is_busy && (&start.workflow.name, &start.inputs) == (workflow, inputs) =>
            {
                let (root, convener) =
                    (TaskId(occasion.event.0), state.convener(&schedule.timetable)?);
                start.admit(state, occasion, root, Some((name.clone(), convener)))?;
                counts.started += 1;
                schedule.last = Some(root);
            }
            _ => {
                return Err(Refusal::Forbidden(format!(
                    "schedule `{name}` asks for something else"
                )));
            }
        }
        counts.missed += self.missed.map_or(0, |missed| u64::from(missed.count));
        state.put_schedule(&Schedule { through: self.at, ..schedule });
        Ok(())
    }
}
