use schemars::JsonSchema;
use serde::Serialize;
use tenet_record::{Ledger, LedgerError, Line};
use tenet_replica::Transaction;
use tenet_state::{Act, Cutover, Known, Refusal, Trust};
use tenet_team::{Database, Migrated};

use crate::commands::sync::{Sync, has_remote};
use crate::output::counted;
use crate::projecting::{self, Depth};
use crate::{Access, Code, Context, Error, Operation, Page, Render, Writing};

/// Each means that this clone was written to between the sync and the cut-over.
const MAX_SYNCS: usize = 5;

/// Make or upgrade this record's schema, as the database's admin
///
/// It is one transaction, and running it again changes nothing.
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  TENET_LEDGER_URL=postgres://admin:…@db/tenet tenet ledger migrate"
)]
pub struct Migrate {}

/// Move tasks, attempts, spend and readings to PostgreSQL
///
/// It copies their events, checks the copy, and cuts over with one event in git. It needs a holder
/// of the board and the admin's login. If it is cut off, run it again.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet ledger adopt")]
pub struct Adopt {}

/// Bring every event of the ledger back to git, and go on without the database
///
/// It needs a holder of the board and the admin's login. If it is cut off, run it again.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet ledger abandon")]
pub struct Abandon {
    /// The database is gone for good, so give up all that was written to it
    #[arg(long)]
    pub lost: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Moved {
    /// Whether the record has a ledger now.
    pub has_ledger: bool,
    /// How many this command copied or brought back.
    pub events: usize,
    /// False if it was so already.
    pub written: bool,
    pub gaps: Vec<String>,
}

impl Operation for Migrate {
    type Answer = Migrated;
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<Migrated, Error> {
        migrate(&*context.database()?)
    }
}

pub(crate) fn migrate(database: &Database) -> Result<Migrated, Error> {
    database.migrate().map_err(|error| match error {
        LedgerError::Denied(_) | LedgerError::Failed(_) => Error {
            hint: "Nothing was changed. It needs pgvector, and a login that can create schemas and roles. \
                Only a superuser can run `CREATE EXTENSION vector`.".to_owned(),
            ..error.into()
        },
        _ => error.into(),
    })
}

/// Refuses before the database is touched, and gives the ledger's epoch if there is one.
fn prepare(context: &Context) -> Result<Option<usize>, Error> {
    if has_remote(context)? {
        Sync::default().run(context)?;
    }
    let (email, view) = (context.identity()?, crate::record::existing(context.replica()?.view()?)?);
    let org = view.state().org();
    org.person_id(&email).map(|person| org.check_board(person)).transpose()?;
    Ok(view.state().ledger().map(|it| it.epoch))
}

impl Operation for Adopt {
    type Answer = Moved;
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<Moved, Error> {
        let database = context.database()?;
        for _ in 0..MAX_SYNCS {
            prepare(context)?;
            migrate(&database)?;
            let Some(mut moved) =
                Writing::default().contest(context, |it| cut_over(&database, it))?
            else {
                continue;
            };
            context.whole_replica()?.anchor()?;
            if let Err(error) = projecting::update(context, &database, Depth::All) {
                moved.gaps.push(format!("The projection was not updated: {error}."));
            }
            return Ok(moved);
        }
        Err(Error::new(
            Code::Busy,
            "this clone keeps being written to",
            "Adopt from one that is quiet.",
        ))
    }
}

/// Absent if the clone has local events. Only shared ones are copied, so every try, from any clone,
/// copies a start of the same list.
fn cut_over(database: &Database, transaction: &mut Transaction) -> Result<Option<Moved>, Error> {
    let (state, view) = (transaction.state()?, &transaction.view);
    if state.ledger().is_some() {
        view.check_no_lag()?;
        return Ok(Some(Moved { has_ledger: true, events: 0, written: false, gaps: Vec::new() }));
    }
    if view.shared().events > 0 && view.shared().chain != state.chain() {
        return Ok(None);
    }
    let (lines, rows) = (view.busy_lines()?, state.busy());
    database.copy(state.abandoned().len() + 1, &lines)?;
    let copy = database.read(0)?;
    if copy.head.rows != rows
        || !copy.rows.iter().map(Line::bytes).eq(lines.iter().map(Line::bytes))
    {
        let hint = "Nothing was adopted. Drop the record's schema, and try again.";
        return Err(Error::new(Code::LedgerApart, "the copy differs from the record", hint));
    }
    let record = state.record().ok_or(tenet_replica::ReplicaError::NoRecord)?;
    transaction.act(record.0, &Act::Cutover(Cutover { rows }))?;
    Ok(Some(Moved { has_ledger: true, events: rows.count, written: true, gaps: Vec::new() }))
}

impl Operation for Abandon {
    type Answer = Moved;
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<Moved, Error> {
        let unmoved = Moved { has_ledger: false, events: 0, written: false, gaps: Vec::new() };
        let Some(epoch) = prepare(context)? else { return Ok(unmoved) };
        let lag = context.whole_replica()?.view()?.lag().cloned();
        match lag {
            _ if !self.lost => {}
            Some(LedgerError::Unreachable(_) | LedgerError::Unmigrated | LedgerError::Lost) => {}
            None | Some(LedgerError::Behind) => {
                let message = "the database answers, so nothing is lost";
                return Err(Error::new(Code::Refused, message, "Leave out `--lost`."));
            }
            // A login that is missing or mistyped says nothing of the database.
            Some(other) => return Err(other.into()),
        }
        // A ledger that is closed by one who cannot then abandon it would stop the team.
        let may_sign = |it: &mut Transaction| {
            Ok(it.state()?.org().trust() == Trust::Local || it.known() != Known::Claimed)
        };
        if !Writing::default().transact(context, may_sign)? {
            return Err(Refusal::NeedsPersonKey.into());
        }
        match context.database().and_then(|database| Ok(database.close(epoch)?)) {
            Err(error) if !self.lost => return Err(error),
            _ => {}
        }
        let events = Writing::default().contest(context, |transaction| {
            let is_due = transaction.state()?.ledger().is_some();
            Ok(is_due.then(|| transaction.abandon(self.lost)).transpose()?)
        })?;
        context.store.tidy();
        let gaps = vec![match self.lost {
            true => "All that was written to the ledger is given up. Keep its database off until \
                every clone has synced, or their writes go there."
                .to_owned(),
            false => {
                "Sealed receipts stay in the database, and open if it is adopted again.".to_owned()
            }
        }];
        Ok(events.map_or(unmoved, |events| Moved {
            has_ledger: false,
            events,
            written: true,
            gaps,
        }))
    }
}

impl Render for Migrated {
    fn render(&self, page: &mut Page) {
        let Self { schema, from, to } = self;
        page.line(match from {
            0 => format!("Made schema {schema}, at version {to}."),
            _ if from == to => format!("Schema {schema} is at version {to} already."),
            _ => format!("Took schema {schema} from version {from} to {to}."),
        });
    }
}

impl Render for Moved {
    fn render(&self, page: &mut Page) {
        let events = counted(self.events, "event");
        page.line(match (self.has_ledger, self.written) {
            (true, true) => format!(
                "The ledger is adopted, with a copy of {events}. Each machine that works needs a login: tenet ledger login add NAME"
            ),
            (true, false) => "The record has its ledger already.".to_owned(),
            (false, true) => format!("The ledger is abandoned. {events} came back to git."),
            (false, false) => "The record has no ledger.".to_owned(),
        });
        page.gaps(&self.gaps);
    }
}
