use schemars::JsonSchema;
use serde::Serialize;
use tenet_record::{AgentName, Email, RECORD_REF, RecordId};
use tenet_replica::View;
use tenet_state::{EntryStatus, Position, Trust};

use super::sync;
use crate::caller::identity;
use crate::local::notes::{Keeper, Notes};
use crate::output::counted;
use crate::{Access, Code, Context, Error, Operation, Page, Render};

/// Show who you are here, what the record holds, and what waits for a verdict
///
/// In a clone with no record, it asks the remote whether the team has one.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  tenet status\n  tenet status --json")]
pub struct Status {}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Overview {
    pub root: String,
    /// Null when git has none.
    pub email: Option<Email>,
    pub agent: Option<AgentName>,
    pub record: Option<RecordOverview>,
    /// Whether this clone has none, and the remote or `tenet.toml` says that the team has.
    pub unfetched: bool,
    pub notes: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct RecordOverview {
    pub id: RecordId,
    #[serde(rename = "ref")]
    pub ref_name: String,
    pub events: usize,
    /// Those that the remote is not known to have.
    pub local_events: usize,
    pub refused_events: usize,
    /// Those that `tenet verify` would name.
    pub flawed_events: usize,
    /// Of kinds that this build does not know.
    pub carried_events: usize,
    pub trust: Trust,
    pub board: Vec<Email>,
    pub entries: EntryCounts,
    pub pending_reviews: usize,
    /// Whether its tasks, attempts, spend and readings are in a database.
    pub has_ledger: bool,
    /// Those from other records that wait for an answer.
    pub pending_handoffs: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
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
        let email = match identity(context) {
            Err(error) if error.code == Code::NoIdentity => None,
            other => Some(other?),
        };
        let replica = context.replica()?;
        let mut view = crate::record::newest(context)?;
        view.check()?;
        let record = view.ask_as_is(|view| Ok::<_, Error>(RecordOverview::of(view)))?;
        let unfetched = record.is_none() && (replica.pinned.is_some() || remote_has_one(context)?);
        Ok(Overview {
            root: context.checkout().root().display().to_string(),
            email,
            agent: context.settings.caller.agent(),
            record,
            unfetched,
            notes: Notes::read(context, Keeper::Clone)?.all().count(),
        })
    }
}

fn remote_has_one(context: &Context) -> Result<bool, Error> {
    Ok(sync::remote_has_record(context)?.unwrap_or_else(|| {
        context.host.warn("the remote did not say whether the team has a record");
        false
    }))
}

impl RecordOverview {
    fn of(view: &View) -> Option<Self> {
        let (state, tally) = (view.state(), view.state().tally());
        Some(Self {
            id: state.record()?,
            ref_name: RECORD_REF.to_owned(),
            events: state.events(),
            local_events: state.events().saturating_sub(view.shared().events),
            refused_events: view.refused_places().len(),
            flawed_events: tally.flawed_events,
            carried_events: tally.carried_events,
            trust: state.org().trust(),
            board: state.org().holders(&Position::board()),
            entries: EntryCounts {
                ratified: tally.entries_that_are(EntryStatus::Ratified),
                proposed: tally.entries_that_are(EntryStatus::Proposed),
                declined: tally.entries_that_are(EntryStatus::Declined),
                retired: tally.entries_that_are(EntryStatus::Retired),
            },
            pending_reviews: tally.pending_reviews,
            has_ledger: state.ledger().is_some(),
            pending_handoffs: state.handoffs().iter().filter(|it| it.is_to_answer()).count(),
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
        if self.notes > 0 {
            row("Notes", format!("{}, private to this clone (`tenet note list`)", self.notes));
        }
        let Some(record) = &self.record else {
            let remedy = match self.unfetched {
                true => "the team has one, and `tenet sync` gets it",
                false => "`tenet init` starts one",
            };
            return row("Record", format!("none in this clone ({remedy})"));
        };
        let events = counted(record.events, "event");
        row("Record", format!("{} at {}, {events}", record.id.short(), record.ref_name));
        if record.local_events > 0 {
            row("", format!("{} local (`tenet sync` shares them)", record.local_events));
        }
        if record.flawed_events > 0 {
            row("", format!("{} forged or out of place (`tenet verify`)", record.flawed_events));
        }
        if record.refused_events > 0 {
            row("", format!("{} refused (`tenet log --refused` says why)", record.refused_events));
        }
        if record.carried_events > 0 {
            row("", format!("{} of kinds that this build does not know", record.carried_events));
        }
        if record.has_ledger {
            row("Ledger", "in PostgreSQL (`tenet ledger status`)".into());
        }
        if record.pending_handoffs > 0 {
            row(
                "Hand-offs",
                format!("{} to answer (`tenet handoff list`)", record.pending_handoffs),
            );
        }
        row("Trust", super::trust::in_words(record.trust).into());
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
