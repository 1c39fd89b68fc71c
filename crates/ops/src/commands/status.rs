use serde::Serialize;
use tenet_record::{AgentName, Email, RecordId};
use tenet_state::{EntryStatus, Outcome, Position, ReviewStatus};

use crate::caller::identity;
use crate::output::counted;
use crate::record::Record;
use crate::{Access, Code, Context, Error, Operation, Page, Render};

/// Show who you are here, what the record holds, and what waits for a verdict
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  tenet status\n  tenet status --json")]
pub struct Status {}

#[derive(Debug, Serialize)]
pub struct Overview {
    pub root: String,
    /// Null when git has none.
    pub email: Option<Email>,
    pub agent: Option<AgentName>,
    pub record: Option<RecordOverview>,
}

#[derive(Debug, Serialize)]
pub struct RecordOverview {
    pub id: RecordId,
    #[serde(rename = "ref")]
    pub ref_name: String,
    pub events: usize,
    pub refused_events: usize,
    /// Of kinds that this build does not know.
    pub carried_events: usize,
    pub board: Vec<Email>,
    pub entries: EntryCounts,
    pub pending_reviews: usize,
}

#[derive(Debug, Serialize)]
pub struct EntryCounts {
    pub ratified: usize,
    pub proposed: usize,
    pub declined: usize,
    pub retired: usize,
}

impl Operation for Status {
    type Answer = Overview;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Overview, Error> {
        let email = match identity(context.checkout()) {
            Err(error) if error.code == Code::NoIdentity => None,
            other => Some(other?),
        };
        Ok(Overview {
            root: context.checkout().root().display().to_string(),
            email,
            agent: context.settings.caller.agent(),
            record: RecordOverview::of(&Record::read_if_any(context)?),
        })
    }
}

impl RecordOverview {
    fn of(record: &Record) -> Option<Self> {
        let (state, history) = (record.state(), record.fold.history());
        let (entries, reviews) = (state.entries(), state.reviews());
        let entries_with = |status| entries.iter().filter(|entry| entry.status == status).count();
        let outcomes = || history.iter().map(|step| &step.outcome);
        Some(Self {
            id: state.record()?,
            ref_name: record.log.ref_name().to_owned(),
            events: history.len(),
            refused_events: outcomes().filter(|it| matches!(it, Outcome::Refused(_))).count(),
            carried_events: outcomes().filter(|it| matches!(it, Outcome::Carried)).count(),
            board: state.holders(&Position::board()).map(|person| person.email.clone()).collect(),
            entries: EntryCounts {
                ratified: entries_with(EntryStatus::Ratified),
                proposed: entries_with(EntryStatus::Proposed),
                declined: entries_with(EntryStatus::Declined),
                retired: entries_with(EntryStatus::Retired),
            },
            pending_reviews: reviews.iter().filter(|it| it.status == ReviewStatus::Pending).count(),
        })
    }
}

impl Render for Overview {
    fn render(&self, page: &mut Page) {
        let mut row = |name: &str, value: String| page.line(format!("{name:<12}{value}"));
        row("Repository", self.root.clone());
        let person = self.email.as_ref().map(Email::to_string);
        let person = person.unwrap_or_else(|| "unknown (set git's user.email to write)".into());
        match &self.agent {
            Some(agent) => row("You", format!("agent {agent} for {person}")),
            None => row("You", person),
        }
        let Some(record) = &self.record else {
            return row("Record", "none in this clone (`tenet init` starts one)".into());
        };
        let events = counted(record.events, "event");
        row("Record", format!("{} at {}, {events}", record.id.short(), record.ref_name));
        if record.refused_events > 0 {
            row("", format!("{} refused (`tenet log --refused` says why)", record.refused_events));
        }
        if record.carried_events > 0 {
            row("", format!("{} of kinds that this build does not know", record.carried_events));
        }
        row("Board", record.board.iter().map(Email::to_string).collect::<Vec<_>>().join(", "));
        let EntryCounts { ratified, proposed, declined, retired } = record.entries;
        let closed = format!("{declined} declined, {retired} retired");
        row("Knowledge", format!("{ratified} ratified, {proposed} proposed, {closed}"));
        match record.pending_reviews {
            0 => row("Reviews", "none pending".into()),
            count => row("Reviews", format!("{count} pending (`tenet review` walks through them)")),
        }
    }
}
