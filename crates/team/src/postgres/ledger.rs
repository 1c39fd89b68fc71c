use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use deadpool_postgres::Object;
use futures_util::future::join;
use jiff::Timestamp;
use tenet_record::{Batch, Clerk, Digest, Head, Ledger, LedgerError, Line, Run, Sheet};
use tokio::sync::MutexGuard;

use super::{Database, PATIENCE, Values, count, get, malformed, parsed, texts};
use crate::runtime::within;

const ROWS_AT_ONCE: usize = 2_000;
/// For the writers of this process that came first.
const QUEUEING: Duration = Duration::from_secs(60);
/// After a lost race, turns take the database's lock for this long.
const WARINESS: Duration = Duration::from_secs(10);
const PAUSE: Duration = Duration::from_millis(200);

const READ: &str = "
    SELECT m.record, m.version, h.epoch, h.is_open, h.chain, h.chain_hash, t.place, t.hash,
        floor(extract(epoch FROM clock_timestamp()))::bigint AS now,
        ARRAY(SELECT line FROM @s.events WHERE place > $1 ORDER BY place LIMIT $2) AS lines
    FROM @s.meta m, @s.head h, @s.tip() t";
const TURN: &str = "SELECT @s.turn()";
const APPEND: &str = "SELECT @s.append($1, $2, $3, $4, $5, $6, $7)";

struct Turn<'a> {
    database: &'a Database,
    /// In a transaction that holds the database's lock, if the turn has that.
    client: Option<Object>,
    /// Whoever holds it has this process's turn.
    last_race: MutexGuard<'a, Option<Instant>>,
}

impl Database {
    pub fn head(&self) -> Result<Head, LedgerError> {
        Ok(self.page(0, 0)?.head)
    }

    /// At most so many rows after the first `seen`.
    pub fn page(&self, seen: usize, most: usize) -> Result<Sheet, LedgerError> {
        let row = self.query_one(READ, &[&(seen as i64), &(most as i64)]);
        // Another version's tables may not have these columns.
        let row = row.or_else(|error| match error {
            LedgerError::Failed(_) | LedgerError::Unmigrated => self.check().and(Err(error)),
            _ => Err(error),
        })?;
        self.check_meta(&row)?;
        let head = Head {
            epoch: count(&row, "epoch")?,
            is_open: get(&row, "is_open")?,
            rows: Run { count: count(&row, "place")?, hash: parsed(&row, "hash")? },
            chain: Run { count: count(&row, "chain")?, hash: parsed(&row, "chain_hash")? },
            now: Timestamp::from_second(get(&row, "now")?).map_err(|_| malformed("now"))?,
        };
        Ok(Sheet { head, rows: get::<Vec<_>>(&row, "lines")?.into_iter().map(Line::of).collect() })
    }
}

impl Ledger for Database {
    fn read(&self, seen: usize) -> Result<Sheet, LedgerError> {
        let mut sheet = self.page(seen, ROWS_AT_ONCE)?;
        while let left @ 1.. = sheet.head.rows.count.saturating_sub(seen + sheet.rows.len()) {
            let next = self.page(seen + sheet.rows.len(), ROWS_AT_ONCE.min(left))?;
            if next.rows.is_empty() || next.head.epoch != sheet.head.epoch {
                return Err(LedgerError::Lost);
            }
            sheet.rows.extend(next.rows);
            sheet.head.now = next.head.now;
        }
        Ok(sheet)
    }

    fn receipts(&self, digests: &[Digest]) -> Result<BTreeMap<Digest, Vec<u8>>, LedgerError> {
        let mut bodies = BTreeMap::new();
        for some in digests.chunks(ROWS_AT_ONCE / 4) {
            let sql = "SELECT body FROM @s.receipts WHERE digest = ANY($1)";
            for row in self.query(sql, &[&texts(some)])? {
                let body: Vec<u8> = get(&row, "body")?;
                let digest = Digest::of(&body);
                bodies.extend(some.contains(&digest).then_some((digest, body)));
            }
        }
        Ok(bodies)
    }

    fn lock(&self) -> Result<Box<dyn Clerk + '_>, LedgerError> {
        self.turn(true)
    }

    fn queue(&self) -> Result<Box<dyn Clerk + '_>, LedgerError> {
        self.turn(false)
    }
}

impl Database {
    fn turn(&self, is_locked: bool) -> Result<Box<dyn Clerk + '_>, LedgerError> {
        let crowded = || LedgerError::Failed("too many writers are waiting for a turn".to_owned());
        let last_race = within(QUEUEING, self.queue.lock()).ok_or_else(crowded)?;
        let is_locked = is_locked || last_race.is_some_and(|time| time.elapsed() < WARINESS);
        let client = is_locked.then(|| self.begin()).transpose()?;
        Ok(Box::new(Turn { database: self, client, last_race }))
    }

    fn begin(&self) -> Result<Object, LedgerError> {
        let sql = self.sql(TURN);
        let begin = async |it: &Object| {
            let turn = it.prepare_cached(&sql).await?;
            let begin = it.batch_execute("BEGIN ISOLATION LEVEL READ COMMITTED");
            match join(begin, it.execute(&turn, &[])).await {
                (Err(error), _) | (_, Err(error)) => {
                    it.batch_execute("ROLLBACK").await.and(Err(error))
                }
                _ => Ok(()),
            }
        };
        self.on_live(begin).map(|((), client)| client)
    }
}

impl Clerk for Turn<'_> {
    fn append(
        mut self: Box<Self>,
        at: &Head,
        batch: &Batch,
        chain: Run,
    ) -> Result<(), LedgerError> {
        let lines = Vec::from_iter(batch.lines.iter().map(Line::bytes));
        let bodies = Vec::from_iter(batch.receipts().values().map(Vec::as_slice));
        let [epoch, revision, to] = [at.epoch, at.rows.count, chain.count].map(|it| it as i64);
        let (hash, to_hash) = (at.rows.hash.to_string(), chain.hash.to_string());
        let values: Values = &[&epoch, &revision, &hash, &to, &to_hash, &lines, &bodies];
        let sql = self.database.sql(APPEND);
        // Both go out together. After a refusal the commit rolls back.
        let commit = async |it: &Object| {
            let statement = match it.prepare_cached(&sql).await {
                Err(error) => return it.batch_execute("ROLLBACK").await.and(Err(error)),
                Ok(statement) => statement,
            };
            let (added, ended) =
                join(it.execute(&statement, values), it.batch_execute("COMMIT")).await;
            added.and(ended)
        };
        let mut outcome = match self.client.take() {
            Some(client) => Database::on(client, commit).map(drop),
            None => self.database.query(APPEND, values).map(drop),
        };
        // Only sending it again can tell whether it was taken.
        let began = Instant::now();
        while let Err(LedgerError::Unreachable(why)) = outcome {
            if began.elapsed() > PATIENCE {
                return Err(LedgerError::Unanswered(why));
            }
            std::thread::sleep(PAUSE);
            outcome = self.database.query(APPEND, values).map(drop);
        }
        if outcome == Err(LedgerError::Moved) {
            *self.last_race = Some(Instant::now());
        }
        outcome
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let end = async |it: &Object| it.batch_execute("ROLLBACK").await;
        self.client.take().map(|client| Database::on(client, end));
    }
}
