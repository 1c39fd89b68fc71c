//! What a projection holds. The fields of each row are the columns of its table.

use std::collections::BTreeMap;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tenet_record::{Digest, Email, PersonId, Run};
use tenet_state::{
    CommitId, DataClass, EntryId, EntryKind, EntryStatus, Owner, Position, SignalKind,
};

/// All that the first lines of a chain amount to.
#[derive(Default)]
pub struct Projection {
    pub chain: Run,
    pub entries: Vec<EntryRow>,
    pub bindings: Vec<BindingRow>,
    pub signals: Vec<SignalRow>,
    pub positions: Vec<PositionRow>,
    pub people: Vec<PersonRow>,
    pub disclosures: Vec<DisclosureRow>,
    pub redactions: Vec<Digest>,
}

/// The files and symbols of a commit.
pub struct Structure {
    pub commit: CommitId,
    /// How many are in its history, which orders two commits without either clone having both.
    pub commits: usize,
    pub parts: Vec<PartRow>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Table {
    Entries,
    Bindings,
    Structure,
    Signals,
    Positions,
    People,
    Disclosures,
    Redactions,
}

#[derive(Serialize)]
pub struct EntryRow {
    pub key: EntryId,
    pub kind: EntryKind,
    pub status: EntryStatus,
    pub receipt: Digest,
    /// Absent once it is redacted.
    pub text: Option<String>,
    pub expires: Option<Date>,
}

#[derive(Serialize)]
pub struct BindingRow {
    pub entry: EntryId,
    pub scope: String,
    pub kind: &'static str,
}

#[derive(Serialize)]
pub struct PartRow {
    pub scope: String,
    pub parent: String,
    pub kind: &'static str,
    pub line: Option<u32>,
}

#[derive(Serialize)]
pub struct SignalRow {
    pub key: Digest,
    pub kind: SignalKind,
    pub source: String,
    pub count: usize,
    pub open: usize,
    pub severity: u8,
    pub proposal: Option<EntryId>,
}

#[derive(Serialize)]
pub struct PositionRow {
    pub key: Position,
    pub parent: Option<Position>,
    pub owner: Owner,
    pub holders: Vec<Email>,
}

#[derive(Serialize)]
pub struct PersonRow {
    pub key: PersonId,
    pub email: Email,
    pub owner: Owner,
    pub has_retired: bool,
}

#[derive(Serialize)]
pub struct DisclosureRow {
    pub key: Digest,
    pub person: PersonId,
    pub data: DataClass,
    pub receipt: Option<Digest>,
    pub purpose: Digest,
}

/// By key, each row and its print.
pub(super) type Rows = BTreeMap<String, (String, Value)>;

impl Table {
    pub const ALL: [Self; 8] = [
        Self::Entries,
        Self::Bindings,
        Self::Structure,
        Self::Signals,
        Self::Positions,
        Self::People,
        Self::Disclosures,
        Self::Redactions,
    ];

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

impl Projection {
    pub(super) fn tables(&self) -> Vec<(Table, Rows)> {
        let redactions = self.redactions.iter().map(|it| serde_json::json!({ "key": it }));
        vec![
            (Table::Entries, keyed(&self.entries)),
            (Table::Bindings, keyed(&self.bindings)),
            (Table::Signals, keyed(&self.signals)),
            (Table::Positions, keyed(&self.positions)),
            (Table::People, keyed(&self.people)),
            (Table::Disclosures, keyed(&self.disclosures)),
            (Table::Redactions, keyed(redactions)),
        ]
    }
}

/// A row with no key of its own is known by its print.
pub(super) fn keyed(rows: impl IntoIterator<Item = impl Serialize>) -> Rows {
    let with_key = |mut row: Map<String, Value>| {
        // PostgreSQL's text cannot hold a NUL.
        for value in row.values_mut() {
            if let Value::String(text) = value {
                *text = text.replace('\0', "\u{fffd}");
            }
        }
        let print = Digest::of(Value::from(row.clone()).to_string()).to_string()[..32].to_owned();
        row.insert("print".to_owned(), print.clone().into());
        let key = row.entry("key").or_insert(print.clone().into()).as_str()?.to_owned();
        Some((key, (print, row.into())))
    };
    let objects = rows.into_iter().filter_map(|row| match serde_json::to_value(row) {
        Ok(Value::Object(row)) => Some(row),
        _ => None,
    });
    objects.filter_map(with_key).collect()
}
