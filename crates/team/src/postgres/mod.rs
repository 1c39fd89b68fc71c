//! One record's schema, and the connections to it.

mod address;
mod admin;
mod failure;
mod leaders;
mod ledger;
mod projection;
mod rows;
mod sealed;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use deadpool_postgres::{Object, Pool};
use tenet_record::{LedgerError, RecordId};
use tokio_postgres::Row;
use tokio_postgres::types::{FromSql, ToSql};
use url::Url;

pub use self::admin::{Login, Migrated, SCHEMA_VERSION, Size};
use self::failure::explain;
pub use self::projection::{Likeness, Stamp};
pub use self::rows::{
    BindingRow, DisclosureRow, EntryRow, PartRow, PersonRow, PositionRow, Projection, SignalRow,
    Structure, Table,
};
pub use self::sealed::Sealed;
use crate::runtime::within;

/// For any one statement, and for a free connection.
const PATIENCE: Duration = Duration::from_secs(15);
/// After a connection has failed, calls fail at once for this long, and for twice the time that
/// it took. A command makes several.
const REST: Duration = Duration::from_millis(300);

type Values<'a> = &'a [&'a (dyn ToSql + Sync)];

pub struct Database {
    record: RecordId,
    schema: String,
    url: Url,
    pool: Pool,
    /// The writers of this process wait here, in order, and not on a connection each. It holds
    /// when one of them last lost a race to another process.
    queue: tokio::sync::Mutex<Option<Instant>>,
    outage: Mutex<Option<(Instant, LedgerError)>>,
}

impl Database {
    /// It connects at the first call. A process has one pool for each URL and record.
    pub fn of(url: &str, record: RecordId) -> Result<Arc<Self>, LedgerError> {
        static OPEN: Mutex<BTreeMap<(String, RecordId), Arc<Database>>> =
            Mutex::new(BTreeMap::new());

        let (mut open, key) =
            (OPEN.lock().unwrap_or_else(PoisonError::into_inner), (url.to_owned(), record));
        if let Some(known) = open.get(&key) {
            return Ok(known.clone());
        }
        let (url, schema) = (address::parse(url)?, format!("tenet_{}", crate::handle(record)));
        let (pool, (queue, outage)) = (address::pool(&url)?, Default::default());
        let new = Arc::new(Self { record, schema, url, pool, queue, outage });
        Ok(open.entry(key).or_insert(new).clone())
    }

    pub fn schema(&self) -> &str {
        &self.schema
    }

    /// Its host, port and database, without the login.
    pub fn place(&self) -> String {
        self.url[url::Position::BeforeHost..url::Position::AfterPath].to_owned()
    }

    fn sql(&self, template: &str) -> String {
        template.replace("@s", &self.schema)
    }

    fn connect(&self) -> Result<Object, LedgerError> {
        let outage = || self.outage.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, error)) = outage().clone().filter(|(until, _)| Instant::now() < *until) {
            return Err(error);
        }
        let busy =
            || LedgerError::Unreachable("all of this process's connections are in use".into());
        let began = Instant::now();
        within(PATIENCE, self.pool.get()).ok_or_else(busy)?.map_err(|error| {
            let error = failure::of_pool(error);
            *outage() = Some((Instant::now() + REST + 2 * began.elapsed(), error.clone()));
            error
        })
    }

    /// Gives the connection back unless it is broken, or may still be at work.
    fn on<T>(
        client: Object,
        work: impl AsyncFnOnce(&Object) -> Result<T, tokio_postgres::Error>,
    ) -> Result<(T, Object), LedgerError> {
        let late =
            || LedgerError::Unreachable(format!("it took over {} seconds", PATIENCE.as_secs()));
        match within(PATIENCE, work(&client)).ok_or_else(late).and_then(|it| it.map_err(explain)) {
            Ok(answer) => Ok((answer, client)),
            Err(error @ LedgerError::Unreachable(_)) => {
                drop(Object::take(client));
                Err(error)
            }
            Err(error) => Err(error),
        }
    }

    /// Work that is harmless to repeat, since a connection that was idle may be dead.
    fn on_live<T>(
        &self,
        work: impl AsyncFn(&Object) -> Result<T, tokio_postgres::Error>,
    ) -> Result<(T, Object), LedgerError> {
        let began = Instant::now();
        loop {
            let client = self.connect()?;
            let was_idle = Object::metrics(&client).recycled.is_some();
            match Self::on(client, &work) {
                Err(LedgerError::Unreachable(_)) if was_idle && began.elapsed() < PATIENCE => {}
                done => return done,
            }
        }
    }

    /// One statement, which may be sent twice.
    fn query(&self, template: &str, values: Values) -> Result<Vec<Row>, LedgerError> {
        let sql = self.sql(template);
        let run = async |it: &Object| it.query(&it.prepare_cached(&sql).await?, values).await;
        self.on_live(run).map(|(rows, _)| rows)
    }

    fn query_one(&self, template: &str, values: Values) -> Result<Row, LedgerError> {
        self.query(template, values)?.pop().ok_or(LedgerError::Unmigrated)
    }

    /// Refuses the schema of another record or another build, given the row of `meta`.
    fn check_meta(&self, row: &Row) -> Result<(), LedgerError> {
        match (RecordId(parsed(row, "record")?), get(row, "version")?) {
            (found, _) if found != self.record => {
                Err(LedgerError::OtherRecord { schema: self.schema.clone(), found })
            }
            (_, SCHEMA_VERSION) => Ok(()),
            (_, ..SCHEMA_VERSION) => Err(LedgerError::Unmigrated),
            (_, found) => Err(LedgerError::Newer { found, known: SCHEMA_VERSION }),
        }
    }

    pub fn check(&self) -> Result<(), LedgerError> {
        self.check_meta(&self.query_one(META, &[])?)
    }
}

/// A dump that is restored over its own database doubles the row, as the table has no key.
const META: &str = "SELECT DISTINCT record, version FROM @s.meta";

fn get<'a, T: FromSql<'a>>(row: &'a Row, column: &str) -> Result<T, LedgerError> {
    row.try_get(column).map_err(explain)
}

fn count(row: &Row, column: &str) -> Result<usize, LedgerError> {
    get::<i64>(row, column)?.try_into().map_err(|_| malformed(column))
}

fn parsed<T: std::str::FromStr>(row: &Row, column: &str) -> Result<T, LedgerError> {
    get::<&str>(row, column)?.parse().map_err(|_| malformed(column))
}

fn malformed(column: &str) -> LedgerError {
    LedgerError::Failed(format!("its column `{column}` holds what Tenet never writes"))
}

fn texts(items: &[impl ToString]) -> Vec<String> {
    items.iter().map(ToString::to_string).collect()
}
