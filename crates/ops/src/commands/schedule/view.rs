use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use tenet_replica::View;
use tenet_state::{Cadence, Counts, EntryId, Label, Position, Schedule, TaskId, TaskState};

use crate::output::minute;
use crate::record::Texts;
use crate::workflows::{in_words, next_time};
use crate::{Error, Page, Render, Style};

#[derive(Debug, Serialize, JsonSchema)]
pub struct ScheduleView {
    pub name: Label,
    pub workflow: Label,
    pub cadence: Cadence,
    pub convener: Position,
    pub overlap: bool,
    pub paused: bool,
    /// The practice that declares it.
    pub entry: Option<EntryId>,
    /// A time in the past waits for a tick.
    #[schemars(with = "Option<String>")]
    pub next: Option<Timestamp>,
    /// Its newest execution.
    pub last: Option<TaskId>,
    pub last_state: Option<TaskState>,
    #[serde(flatten)]
    pub counts: Counts,
    /// Why it cannot start, or could not the last time.
    pub trouble: Option<String>,
}

impl ScheduleView {
    pub(crate) fn new(view: &View, schedule: Schedule) -> Result<Self, Error> {
        let Schedule { timetable, entry, through, is_paused, last, counts, trouble } = schedule;
        let (convener, next) =
            (view.state().convener(&timetable), next_time(&timetable.cadence, through));
        let before = Texts::read(view, trouble)?;
        let now = convener.as_ref().err().map(ToString::to_string).or(next.clone().err());
        Ok(Self {
            trouble: now.or(trouble.map(|it| before.get_or_say_so(it))),
            name: timetable.name,
            workflow: timetable.workflow,
            cadence: timetable.cadence,
            convener: convener.unwrap_or(timetable.convener),
            overlap: timetable.overlap,
            paused: is_paused,
            entry,
            next: next.ok().flatten().filter(|_| !is_paused),
            last,
            last_state: last.and_then(|id| view.state().state_of_id(id).ok()),
            counts,
        })
    }
}

impl Render for ScheduleView {
    fn render(&self, page: &mut Page) {
        let Self {
            name,
            workflow,
            convener,
            counts: Counts { started, skipped, missed, refused },
            ..
        } = self;
        let overlap = if self.overlap { ", also while the last is open" } else { "" };
        page.styled(
            Style::Label,
            format!(
                "{name}: `{workflow}` {}{overlap}, convened by `{convener}`",
                in_words(&self.cadence)
            ),
        );
        let facts = [
            self.paused.then(|| "Paused.".to_owned()),
            self.next.map(|next| format!("Next due {}.", minute(next))),
            Some(format!(
                "Started {started}, skipped {skipped}, missed {missed}, refused {refused}."
            )),
            self.last
                .zip(self.last_state)
                .map(|(last, state)| format!("The last is {} ({state}).", last.short())),
            self.entry.map(|entry| format!("Entry {} declares it.", entry.short())),
        ];
        page.line(format!("  {}", Vec::from_iter(facts.into_iter().flatten()).join(" ")));
        self.trouble.iter().for_each(|why| page.hanging(Style::Error, "  In trouble: ", why));
    }
}
