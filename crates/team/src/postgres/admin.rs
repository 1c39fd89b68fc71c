//! What only the owner of a record's schema does.

use deadpool_postgres::Object;
use schemars::JsonSchema;
use serde::Serialize;
use tenet_record::{Email, LedgerError, Line, PersonId, Run};
use tenet_state::{Act, Home, Owner};

use super::failure::explain;
use super::{Database, META, count, get, malformed, parsed, texts};
use crate::runtime::RUNTIME;
use crate::{LoginName, Role};

/// A released step is never edited.
const MIGRATIONS: &[&[&str]] = &[
    &[
        include_str!("schema/1-ledger.sql"),
        include_str!("schema/1-projection.sql"),
        include_str!("schema/1-sealed.sql"),
    ],
    &[include_str!("schema/2-leaders.sql")],
];
pub const SCHEMA_VERSION: i32 = MIGRATIONS.len() as i32;
const GRANTS: &str = include_str!("schema/grants.sql");
/// Every version keeps `meta` as it is, so that an older build can tell that it is older.
const START: &str = "
    SET LOCAL lock_timeout = '30s';
    SELECT pg_advisory_xact_lock(hashtextextended('tenet migrate', 0));
    CREATE EXTENSION IF NOT EXISTS vector;
    CREATE SCHEMA IF NOT EXISTS @s;
    CREATE TABLE IF NOT EXISTS @s.meta (record text NOT NULL, version integer NOT NULL)";
const COPIED_AT_ONCE: usize = 500;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Migrated {
    pub schema: String,
    /// Zero if there was no schema.
    pub from: i32,
    pub to: i32,
}

#[derive(Clone, Debug)]
pub struct Login {
    pub name: LoginName,
    pub role: Role,
    /// The only one in whose name it writes.
    pub person: Option<(PersonId, Email)>,
    /// Whether it writes only for the members of `owner`.
    pub is_bound: bool,
    pub owner: Owner,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Size {
    /// Of all its tables and indexes.
    pub bytes: usize,
    pub held_leases: usize,
}

impl Database {
    pub fn migrate(&self) -> Result<Migrated, LedgerError> {
        let mut client = self.connect()?;
        // A later migration may rewrite a large table, so this alone has no deadline.
        let from = RUNTIME.block_on(async {
            let all = client.transaction().await.map_err(explain)?;
            let run = async |sql: &str| all.batch_execute(&self.sql(sql)).await.map_err(explain);
            run(START).await?;
            let meta = all.query_opt(&self.sql(META), &[]).await.map_err(explain)?;
            let from = match meta.map(|row| (self.check_meta(&row), get(&row, "version"))) {
                Some((Ok(()) | Err(LedgerError::Unmigrated), version)) => version?,
                Some((Err(other), _)) => return Err(other),
                None => 0,
            };
            for sql in MIGRATIONS.iter().skip(from.max(0) as usize).copied().flatten() {
                run(sql).await?;
            }
            let home = |it| if it == Home::Git { "git" } else { "ledger" };
            let kinds = Act::HOMES.iter().map(|(kind, it)| format!("('{kind}', '{}')", home(*it)));
            let (kinds, record) = (Vec::from_iter(kinds).join(", "), self.record);
            run(&format!(
                "INSERT INTO @s.kinds VALUES {kinds} ON CONFLICT DO NOTHING; DELETE FROM @s.meta;
                 INSERT INTO @s.meta VALUES ('{record}', {SCHEMA_VERSION}); {GRANTS}"
            ))
            .await?;
            all.commit().await.map_err(explain).map(|()| from)
        })?;
        Ok(Migrated { schema: self.schema.clone(), from, to: SCHEMA_VERSION })
    }

    /// Makes the rows of this epoch be `lines`, and adds only those that it lacks.
    pub fn copy(&self, epoch: usize, lines: &[Line]) -> Result<(), LedgerError> {
        let head = self.head()?;
        let mut held = if head.epoch == epoch { head.rows.count } else { 0 };
        let run = |lines: &[Line]| Run::default().then_all(lines);
        if head.epoch > epoch
            || (head.epoch == epoch && lines.get(..held).map(run) != Some(head.rows))
        {
            return Err(LedgerError::Refused("it holds other rows than the record has".to_owned()));
        }
        loop {
            let some = &lines[held..lines.len().min(held + COPIED_AT_ONCE)];
            let ids = texts(&Vec::from_iter(some.iter().map(Line::id)));
            let bytes = Vec::from_iter(some.iter().map(Line::bytes));
            let sql = "SELECT @s.copy($1, $2, $3, $4)";
            self.query(sql, &[&(epoch as i64), &(held as i64), &ids, &bytes])?;
            held += some.len();
            if held == lines.len() {
                return Ok(());
            }
        }
    }

    /// From its answer on, no row is added to this epoch.
    pub fn close(&self, epoch: usize) -> Result<(), LedgerError> {
        self.check()?;
        let sql = "UPDATE @s.head SET is_open = false FROM @s.turn() WHERE epoch = $1";
        self.query(sql, &[&(epoch as i64)]).map(drop)
    }

    /// That of this connection.
    pub fn role(&self) -> Result<Role, LedgerError> {
        self.check()?;
        let sql = "SELECT CASE
            WHEN has_table_privilege('@s.head', 'update') THEN 'admin'
            WHEN pg_has_role('@s_server', 'usage') THEN 'server'
            WHEN pg_has_role('@s_writer', 'usage') THEN 'writer' ELSE 'reader' END AS role";
        role_in(&self.query_one(sql, &[])?)
    }

    pub fn size(&self) -> Result<Size, LedgerError> {
        let sql = "SELECT
            (SELECT sum(pg_total_relation_size(oid)) FROM pg_class
                WHERE relnamespace = '@s'::regnamespace AND relkind = 'r')::bigint AS bytes,
            (SELECT count(*) FROM @s.leases WHERE is_held AND until > now()) AS leases";
        let row = self.query_one(sql, &[])?;
        Ok(Size { bytes: count(&row, "bytes")?, held_leases: count(&row, "leases")? })
    }

    pub fn logins(&self) -> Result<Vec<Login>, LedgerError> {
        self.check()?;
        let login = |row: &tokio_postgres::Row| {
            let (owner, email) =
                (get::<Option<&str>>(row, "owner")?, get::<Option<&str>>(row, "email")?);
            let person =
                email.map(|_| Ok((PersonId(parsed(row, "person")?), parsed(row, "email")?)));
            Ok(Login {
                name: parsed(row, "name")?,
                role: role_in(row)?,
                person: person.transpose()?,
                is_bound: get(row, "is_bound")?,
                owner: Owner(owner.map(str::parse).transpose().map_err(|_| malformed("owner"))?),
            })
        };
        self.query("SELECT * FROM @s.logins ORDER BY name", &[])?.iter().map(login).collect()
    }

    /// It takes the place of one with that name, and gives the URL to connect with. The server is
    /// sent a verifier, so the password is in none of its logs.
    pub fn add_login(&self, login: &Login, password: &str) -> Result<String, LedgerError> {
        let Login { name, role, person, is_bound, owner } = login;
        let (user, verifier) =
            (self.user(name), postgres_protocol::password::scram_sha_256(password.as_bytes()));
        let literal = |it: Option<String>| {
            it.map_or("NULL".to_owned(), |it| postgres_protocol::escape::escape_literal(&it))
        };
        let (id, email) = person.as_ref().map(|(id, it)| (id.to_string(), it.to_string())).unzip();
        let [person, email, owner] =
            [id, email, owner.0.as_ref().map(ToString::to_string)].map(literal);
        let (s, removal) = (&self.schema, self.removal(name));
        self.administer(&format!(
            "{removal}
             CREATE ROLE \"{user}\" LOGIN PASSWORD '{verifier}' IN ROLE {s}_{role};
             INSERT INTO {s}.logins VALUES ('{user}', '{name}', '{role}', {person}, {email}, {is_bound}, {owner})"
        ))?;
        let mut url = self.url.clone();
        let has_host = url.set_username(&user).and(url.set_password(Some(password))).is_ok();
        let kept = self.url.query_pairs().filter(|(key, _)| key != "user" && key != "password");
        let own =
            [("user", user.as_str()), ("password", password)].into_iter().filter(|_| !has_host);
        url.query_pairs_mut().clear().extend_pairs(kept).extend_pairs(own);
        Ok(url.as_str().trim_end_matches('?').to_owned())
    }

    /// Its open connections can do nothing from then on.
    pub fn revoke_login(&self, name: &LoginName) -> Result<(), LedgerError> {
        self.administer(&self.removal(name))
    }

    fn user(&self, name: &LoginName) -> String {
        format!("{}_as_{name}", self.schema)
    }

    fn removal(&self, name: &LoginName) -> String {
        let (s, user) = (&self.schema, self.user(name));
        format!("DELETE FROM {s}.logins WHERE login = '{user}'; DROP ROLE IF EXISTS \"{user}\";")
    }

    /// Statements that are sent together are one transaction.
    fn administer(&self, sql: &str) -> Result<(), LedgerError> {
        self.check()?;
        Self::on(self.connect()?, async |it: &Object| it.batch_execute(sql).await).map(drop)
    }
}

fn role_in(row: &tokio_postgres::Row) -> Result<Role, LedgerError> {
    serde_json::from_value(get::<&str>(row, "role")?.into()).map_err(|_| malformed("role"))
}
