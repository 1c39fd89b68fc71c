//! Writing the projection as a difference, and ranking inside it.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};
use tenet_record::{Digest, LedgerError, Run};
use tenet_state::EntryId;

use super::rows::{Rows, keyed};
use super::{Database, Projection, Structure, Table, count, get, parsed, texts};

/// What the projection is of.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stamp {
    /// It grows with every write.
    revision: i64,
    pub chain: Run,
    pub commit: Option<String>,
    pub commits: usize,
}

/// A ratified entry, and how near it is to a query.
pub struct Likeness {
    pub text: String,
    /// Absent if no server has embedded it with the query's model.
    pub cosine: Option<f32>,
}

impl Database {
    pub fn stamp(&self) -> Result<Stamp, LedgerError> {
        let row = self.query_one("SELECT * FROM @s.meta, @s.stamp", &[])?;
        self.check_meta(&row)?;
        Ok(Stamp {
            revision: get(&row, "revision")?,
            chain: Run { count: count(&row, "chain")?, hash: parsed(&row, "chain_hash")? },
            commit: get(&row, "commit")?,
            commits: count(&row, "commits")?,
        })
    }

    /// Makes the tables be what is given, and counts the rows that came or went. It fails with
    /// [`LedgerError::Moved`] if another server has written since `from`. With `is_whole` it trusts
    /// no row that is there.
    pub fn project(
        &self,
        from: &Stamp,
        (record, structure): (Option<&Projection>, Option<&Structure>),
        is_whole: bool,
    ) -> Result<usize, LedgerError> {
        let mut tables = record.map(Projection::tables).unwrap_or_default();
        tables.extend(structure.map(|it| (Table::Structure, keyed(&it.parts))));
        let (mut changes, mut changed) = (Map::new(), 0);
        for (table, wanted) in tables {
            let (gone, new) = self.difference(table, wanted, is_whole)?;
            changed += gone.len() + new.len();
            changes.insert(table.name(), json!({ "gone": gone, "new": new }));
        }
        let chain = record.map_or(from.chain, |it| it.chain);
        let commit = structure.map(|it| it.commit.to_string()).or_else(|| from.commit.clone());
        let commits = structure.map_or(from.commits, |it| it.commits) as i64;
        let (lines, hash, changes) =
            (chain.count as i64, chain.hash.to_string(), Value::from(changes));
        let sql = "SELECT @s.project($1, $2, $3, $4, $5, $6)";
        self.query(sql, &[&from.revision, &lines, &hash, &commit, &commits, &changes])?;
        Ok(changed)
    }

    fn difference(
        &self,
        table: Table,
        mut wanted: Rows,
        is_whole: bool,
    ) -> Result<(Vec<String>, Vec<Value>), LedgerError> {
        let mut gone = Vec::new();
        for row in self.query(&format!("SELECT key, print FROM @s.{}", table.name()), &[])? {
            let (key, print) = (get::<&str>(&row, "key")?, get::<&str>(&row, "print")?);
            if !is_whole && wanted.get(key).is_some_and(|(own, _)| own == print) {
                wanted.remove(key);
            } else {
                gone.push(key.to_owned());
            }
        }
        Ok((gone, wanted.into_values().map(|(_, row)| row).collect()))
    }

    pub fn counts(&self) -> Result<BTreeMap<Table, usize>, LedgerError> {
        let rows = |table: Table| {
            let sql = format!("SELECT count(*) FROM @s.{}", table.name());
            Ok((table, count(&self.query_one(&sql, &[])?, "count")?))
        };
        Table::ALL.into_iter().map(rows).collect()
    }

    /// So many of the ratified texts that have no vector of this model, each with its receipt.
    pub fn unembedded(
        &self,
        model: Digest,
        most: usize,
    ) -> Result<Vec<(Digest, String)>, LedgerError> {
        let sql = "SELECT DISTINCT receipt, text FROM @s.entries e
            WHERE status = 'ratified' AND text IS NOT NULL
                AND NOT EXISTS (SELECT FROM @s.vectors WHERE model = $1 AND receipt = e.receipt)
            LIMIT $2";
        let rows = self.query(sql, &[&model.to_string(), &(most as i64)])?;
        rows.iter().map(|row| Ok((parsed(row, "receipt")?, get(row, "text")?))).collect()
    }

    pub fn embed(&self, model: Digest, vectors: &[(Digest, &[i8])]) -> Result<(), LedgerError> {
        let row = |(receipt, steps): &(Digest, &[i8])| json!({ "model": model, "receipt": receipt, "embedding": format!("{steps:?}") });
        self.query("SELECT @s.embed($1)", &[&Value::from_iter(vectors.iter().map(row))]).map(drop)
    }

    /// Those of `bound` that it has as ratified. The distances are exact: an index of neighbours
    /// would look outside the bound first.
    pub fn rank(
        &self,
        bound: &[EntryId],
        query: Option<(Digest, &[i8])>,
    ) -> Result<BTreeMap<EntryId, Likeness>, LedgerError> {
        let sql = "SELECT key, text, (1 - (embedding <=> $3::text::vector))::real AS cosine
            FROM @s.entries e LEFT JOIN @s.vectors v ON v.receipt = e.receipt AND v.model = $2
            WHERE key = ANY($1) AND status = 'ratified' AND text IS NOT NULL";
        let (model, vector) =
            query.map(|(model, it)| (model.to_string(), format!("{it:?}"))).unzip();
        let one = |row: &tokio_postgres::Row| {
            let likeness = Likeness { text: get(row, "text")?, cosine: get(row, "cosine")? };
            Ok((EntryId(parsed(row, "key")?), likeness))
        };
        self.query(sql, &[&texts(bound), &model, &vector])?.iter().map(one).collect()
    }
}
