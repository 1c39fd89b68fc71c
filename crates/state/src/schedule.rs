//! When a workflow runs, and who convenes it.

use std::collections::BTreeMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenet_record::{Digest, PersonId};

use crate::tables::{Table, Tag};
use crate::{EntryId, Label, MAX_INPUTS, MAX_SCOPES, Position, Refusal, Scope, State, TaskId};

pub const MAX_INTERVAL_SECONDS: u32 = 366 * 86_400;
const MAX_CRON_BYTES: usize = 200;
const MAX_SKEW_SECONDS: i64 = 86_400;

const SCHEDULES: Table<Digest, Schedule> = Table::new(Tag::Schedules);

/// What is declared.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Timetable {
    pub name: Label,
    pub cadence: Cadence,
    pub convener: Position,
    /// Each occurrence binds its newest version.
    pub workflow: Label,
    /// Receipts.
    pub inputs: BTreeMap<Label, Digest>,
    pub scopes: Vec<Scope>,
    pub branch: String,
    /// Whether an occurrence starts while the last one's execution is open.
    pub overlap: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Cadence {
    /// Counted from the Unix epoch.
    Every { seconds: u32 },
    /// A zone's rules change over the years, so no rule of the record reads either.
    Cron { pattern: String, zone: String },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Schedule {
    pub timetable: Timetable,
    /// The practice that declared it, and whose retirement ends it.
    pub entry: Option<EntryId>,
    /// Nothing at or before this is due.
    pub through: Timestamp,
    pub is_paused: bool,
    /// The newest execution.
    pub last: Option<TaskId>,
    pub counts: Counts,
    /// The receipt of why its last occurrence could not start.
    pub trouble: Option<Digest>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Counts {
    pub started: u64,
    pub skipped: u64,
    pub missed: u64,
    pub refused: u64,
}

impl Schedule {
    /// Whether it has been taken further past this time than two sound clocks differ.
    pub fn is_ahead(&self, time: Timestamp) -> bool {
        restart(self.through, time) < self.through
    }
}

/// Where a schedule goes on from when it is resumed or declared again.
pub(crate) fn restart(through: Timestamp, time: Timestamp) -> Timestamp {
    if through.as_second() - time.as_second() > MAX_SKEW_SECONDS { time } else { through.max(time) }
}

impl Timetable {
    /// The entity of its schedule's events.
    pub fn id(name: &Label) -> Digest {
        Digest::of(format!("tenet schedule\n{name}"))
    }

    pub(crate) fn check(&self, state: &State) -> Result<(), Refusal> {
        let is_sound = match &self.cadence {
            Cadence::Every { seconds } => (1..=MAX_INTERVAL_SECONDS).contains(seconds),
            Cadence::Cron { pattern, zone } => pattern.len() + zone.len() <= MAX_CRON_BYTES,
        };
        if !is_sound
            || self.inputs.len() > MAX_INPUTS
            || !(1..=MAX_SCOPES).contains(&self.scopes.len())
        {
            return Err(Refusal::Malformed(
                "its cadence, inputs or scopes are out of range".into(),
            ));
        }
        crate::act::check_branch(&self.branch)?;
        self.scopes.iter().try_for_each(Scope::validate)?;
        state.convener(self).map(drop)
    }
}

impl State {
    pub fn schedule(&self, name: &Label) -> Result<Schedule, Refusal> {
        self.schedule_of(Timetable::id(name))
            .ok_or_else(|| Refusal::UnknownSchedule(name.to_string()))
    }

    pub fn schedule_of(&self, id: Digest) -> Option<Schedule> {
        self.tables.get(SCHEDULES, id)
    }

    /// By name.
    pub fn schedules(&self) -> Vec<Schedule> {
        let mut all = self.tables.values(SCHEDULES, ());
        all.sort_by(|a, b| a.timetable.name.cmp(&b.timetable.name));
        all
    }

    /// The position that convenes it today. One that nobody holds convenes nothing.
    pub fn convener(&self, timetable: &Timetable) -> Result<Position, Refusal> {
        let (org, named) = (self.org(), &timetable.convener);
        let position =
            org.chart().successor(named).ok_or_else(|| Refusal::UnknownPosition(named.clone()))?;
        if org.is_held(&position) { Ok(position) } else { Err(Refusal::Unheld(position)) }
    }

    /// Whether an occurrence would be skipped now.
    pub fn is_busy(&self, schedule: &Schedule) -> bool {
        let last = schedule.last.and_then(|id| self.execution(id));
        !schedule.timetable.overlap && last.is_some_and(|it| it.end.is_none())
    }

    pub(crate) fn check_convener(
        &self,
        convener: &Position,
        person: PersonId,
    ) -> Result<(), Refusal> {
        let (org, board) = (self.org(), Position::board());
        let positions = Vec::from_iter(org.chart().successor(convener).into_iter().chain([board]));
        if positions.iter().any(|position| org.holds(person, position)) {
            return Ok(());
        }
        let holders =
            std::collections::BTreeSet::from_iter(positions.iter().flat_map(|it| org.holders(it)));
        Err(Refusal::NotBoard { holders: Vec::from_iter(holders) })
    }

    /// It takes the place of one with its name, and keeps that one's past.
    pub(crate) fn declare(
        &mut self,
        timetable: &Timetable,
        entry: Option<EntryId>,
        time: Timestamp,
    ) {
        let old = self.schedule(&timetable.name).ok();
        let through = old.as_ref().map_or(time, |it| restart(it.through, time));
        let old = old.map(|it| (it.is_paused, it.last, it.counts));
        let ((is_paused, last, counts), timetable) = (old.unwrap_or_default(), timetable.clone());
        self.put_schedule(&Schedule {
            timetable,
            entry,
            through,
            is_paused,
            last,
            counts,
            trouble: None,
        });
    }

    pub(crate) fn put_schedule(&mut self, schedule: &Schedule) {
        self.tables.put(SCHEDULES, Timetable::id(&schedule.timetable.name), schedule);
    }

    pub(crate) fn remove_schedule(&mut self, name: &Label) {
        self.tables.remove(SCHEDULES, Timetable::id(name));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slow_clock_reopens_nothing_and_a_wild_one_can_be_undone() {
        let at = |seconds| Timestamp::from_second(seconds).unwrap();
        let through = at(1_000_000);
        for (time, then) in [(1_000_060, 1_000_060), (999_940, 1_000_000), (900_000, 900_000)] {
            assert_eq!(restart(through, at(time)), at(then));
        }
    }
}
