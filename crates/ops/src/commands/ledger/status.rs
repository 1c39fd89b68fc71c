use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use tenet_record::{EventId, LedgerError};
use tenet_state::{Act, Home};
use tenet_team::{Database, Role, Size};

use crate::commands::projection::Projected;
use crate::limit::Limit;
use crate::output::{counted, listed, minute};
use crate::views::EventView;
use crate::{Access, Code, Context, Error, Operation, Page, Render, record};

const ROWS: Limit = Limit { noun: "count of rows", default: 50, range: 1..=10_000 };

/// Show where the busy kinds of event are, and how the database stands
///
/// It fails if the record has a ledger that this clone cannot read whole.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet ledger status")]
pub struct Status {}

/// Show the ledger's rows, oldest first
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  tenet ledger rows\n  tenet ledger rows --after 0 -n 1000 --json"
)]
pub struct Rows {
    /// Start after this row [default: so as to end with the newest]
    #[arg(long, value_name = "ROW")]
    pub after: Option<usize>,
    /// The most rows to show [default: 50]
    #[arg(long, short = 'n', value_name = "N")]
    pub limit: Option<usize>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct LedgerStatus {
    /// Null while all events are in git.
    pub adopted: Option<AdoptionView>,
    /// The kinds of event that live in a ledger.
    pub kinds: Vec<&'static str>,
    /// Null if this clone has no login, or the database did not answer.
    pub database: Option<DatabaseView>,
    pub gaps: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct AdoptionView {
    pub event: EventId,
    #[schemars(with = "String")]
    pub time: Timestamp,
    /// The rows that are copies of events in git.
    pub copied: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct DatabaseView {
    /// Its host, port and name.
    pub place: String,
    pub schema: String,
    /// Of this clone's login.
    pub role: Role,
    /// Whether it takes rows.
    pub open: bool,
    pub rows: usize,
    #[serde(flatten)]
    pub size: Size,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct LedgerRows {
    pub rows: Vec<RowView>,
    /// How many it has in all.
    pub total: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct RowView {
    /// From 1.
    pub row: usize,
    pub id: EventId,
    /// Null if it comes after events of git that this clone lacks.
    pub event: Option<EventView>,
}

impl Operation for Status {
    type Answer = LedgerStatus;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<LedgerStatus, Error> {
        let view = record::existing(context.replica()?.view()?)?;
        let (adopted, abandoned) = (view.state().ledger().copied(), view.state().abandoned().len());
        drop(view);
        let adopted = adopted.map(|it| AdoptionView {
            event: it.event,
            time: it.time,
            copied: it.copied.count,
        });
        let kinds =
            Act::HOMES.iter().filter(|(_, home)| *home == Home::Ledger).map(|it| it.0).collect();
        let mut status =
            LedgerStatus { adopted, kinds, database: None, gaps: Vec::new(), error: None };
        match context.database().and_then(|database| status.add(context, &database, abandoned)) {
            Err(error) if status.adopted.is_some() => status.error = Some(error),
            Err(error) if error == LedgerError::Unset.into() => {}
            Err(Error { message, hint, .. }) => {
                status.gaps.push(format!("Not ready: {message}. {hint}"))
            }
            Ok(()) => {}
        }
        Ok(status)
    }

    fn finding(answer: &LedgerStatus) -> Option<&Error> {
        answer.error.as_ref()
    }
}

impl LedgerStatus {
    fn add(
        &mut self,
        context: &Context,
        database: &Database,
        abandoned: usize,
    ) -> Result<(), Error> {
        let head = database.head()?;
        self.database = Some(DatabaseView {
            place: database.place(),
            schema: database.schema().to_owned(),
            role: database.role()?,
            open: head.is_open,
            rows: head.rows.count,
            size: database.size()?,
        });
        let unfinished = match (self.adopted.is_some(), head.is_open) {
            (false, true) if head.epoch <= abandoned => Some(
                "The database has a ledger that was given up for lost. Dump it if you need it, and drop its schema.",
            ),
            (true, false) => Some("An abandonment has begun. `tenet ledger abandon` finishes it."),
            (false, true) => Some(
                "An adoption has begun. `tenet sync` gets it, or `tenet ledger adopt` finishes it.",
            ),
            _ => None,
        };
        self.gaps.extend(unfinished.map(str::to_owned));
        Projected::of(context, database, 0).map(|it| self.gaps.extend(it.gaps))
    }
}

impl Operation for Rows {
    type Answer = LedgerRows;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<LedgerRows, Error> {
        let limit = ROWS.check(self.limit)?;
        if record::existing(context.replica()?.view()?)?.state().ledger().is_none() {
            return Err(Error::new(
                Code::Refused,
                "the record has no ledger",
                "`tenet log` shows its events.",
            ));
        }
        let database = context.database()?;
        let total = database.head()?.rows.count;
        let after = self.after.unwrap_or(total.saturating_sub(limit)).min(total);
        let lines = database.page(after, limit.min(total - after))?.rows;
        record::read_any(context, |view| {
            let step = |id| view.state().steps_of(id).last();
            let steps = Vec::from_iter(lines.iter().filter_map(|line| step(line.id())));
            let mut events = EventView::all(view, &steps)?.into_iter().peekable();
            let rows = lines.iter().zip(after + 1..).map(|(line, row)| RowView {
                row,
                id: line.id(),
                event: events.next_if(|it| it.id == line.id()),
            });
            Ok(LedgerRows { rows: rows.collect(), total })
        })
    }
}

impl Render for LedgerStatus {
    fn render(&self, page: &mut Page) {
        page.line(match &self.adopted {
            None => {
                "All events are in git. `tenet ledger adopt` moves the busy kinds to PostgreSQL."
                    .to_owned()
            }
            Some(AdoptionView { time, copied, .. }) => {
                format!(
                    "The ledger was adopted on {}, with a copy of {}.",
                    minute(*time),
                    counted(*copied, "event")
                )
            }
        });
        if let Some(DatabaseView { place, schema, role, rows, size, .. }) = &self.database {
            page.line(format!("Database {place}, schema {schema}, as {role}."));
            let (rows, leases) = (counted(*rows, "row"), counted(size.held_leases, "lease"));
            page.line(format!("It has {rows} and {leases}, in {:.1} MB.", size.bytes as f64 / 1e6));
        }
        self.adopted.is_some().then(|| page.line(format!("Its kinds: {}.", listed(&self.kinds))));
        page.gaps(&self.gaps);
        self.error.iter().for_each(|error| error.render(page));
    }
}

impl Render for LedgerRows {
    fn render(&self, page: &mut Page) {
        for RowView { row, id, event } in &self.rows {
            let unread = || format!("{}  comes after events that this clone lacks", id.short());
            page.line(format!(
                "{row:>7}  {}",
                event.as_ref().map_or_else(unread, EventView::headline)
            ));
        }
        page.line(format!("Shown: {} of {}.", self.rows.len(), counted(self.total, "row")));
    }
}
