//! What crosses between this record and others.

use std::collections::BTreeSet;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenet_record::{Digest, Email, RecordId, id_type};

use crate::entry::display_as_word;
use crate::tables::{Table, Tag};
use crate::{Asks, DataClass, Label, Org, Refusal, State, TaskId};

const HANDOFFS: Table<Digest, Handoff> = Table::new(Tag::Handoffs);
const MAX_CONNECTIONS: usize = 64;

id_type! {
    /// The same in both records.
    HandoffId
}

/// The one way by which anything leaves for another record, or comes from it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Connection {
    pub record: RecordId,
    /// Of its git remote.
    pub url: String,
    /// A receipt.
    pub purpose: Digest,
    pub classes: BTreeSet<DataClass>,
}

/// What is handed off, as the record that sends it knows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Parcel {
    Task {
        id: TaskId,
        asks: Asks,
    },
    /// Its body stays.
    Receipt {
        digest: Digest,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum HandoffStatus {
    Pending,
    Accepted,
    Declined,
    /// Its connection was closed before there was an answer.
    Ended,
}

display_as_word!(HandoffStatus);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Handoff {
    pub id: HandoffId,
    pub is_outgoing: bool,
    pub connection: Label,
    /// The other one.
    pub record: RecordId,
    pub parcel: Parcel,
    pub data: DataClass,
    /// Who sent it, as their own record has them.
    pub sender: Email,
    /// Receipts. Only a task that is not protected crosses with its text.
    pub text: Option<Digest>,
    pub note: Option<Digest>,
    pub time: Timestamp,
    pub status: HandoffStatus,
}

impl Handoff {
    /// Whether this record has yet to answer it.
    pub fn is_to_answer(&self) -> bool {
        !self.is_outgoing && self.status == HandoffStatus::Pending
    }
}

impl HandoffId {
    /// So one thing crosses to one record once.
    pub fn of(from: RecordId, to: RecordId, parcel: Parcel) -> Self {
        let (kind, subject) = match parcel {
            Parcel::Task { id, .. } => ("task", id.0),
            Parcel::Receipt { digest } => ("receipt", digest),
        };
        Self(Digest::of(format!("tenet handoff\n{from}\n{to}\n{kind}\n{subject}")))
    }

    /// The task that accepting it makes.
    pub fn task(self) -> TaskId {
        TaskId(Digest::of(format!("tenet handed task\n{self}")))
    }
}

impl Connection {
    /// Each clone hands the URL to git, which would run a helper for `NAME::` or an odd scheme.
    pub fn check_url(url: &str) -> Result<(), Refusal> {
        let (scheme, rest) = url.split_once("://").unwrap_or(("file", url));
        let login = rest.split('/').next().and_then(|it| it.rsplit_once('@')).map(|it| it.0);
        let why = if !(1..=500).contains(&url.len()) || url.contains(char::is_control) {
            "has 1 to 500 bytes and no control code"
        } else if url.starts_with('-')
            || url.contains('=')
            || url.split(['/', '[']).next().is_some_and(|start| start.contains("::"))
            || !["https", "http", "ssh", "git", "file"].contains(&scheme)
        {
            "is one of https, http, ssh or git, or a path, and has no `=`"
        } else if login.is_some_and(|login| login.contains(':') || scheme.starts_with("http")) {
            "holds no login, since everyone reads it"
        } else {
            return Ok(());
        };
        Err(Refusal::Malformed(format!("the URL of a connection {why}")))
    }
}

impl Org {
    pub fn connection(&self, name: &Label) -> Result<&Connection, Refusal> {
        self.connections.get(name).ok_or_else(|| Refusal::UnknownConnection(name.clone()))
    }

    /// A connection, if it carries this class.
    pub fn carrier(&self, name: &Label, data: DataClass) -> Result<&Connection, Refusal> {
        let found = Some(self.connection(name)?).filter(|it| it.classes.contains(&data));
        found.ok_or_else(|| Refusal::NotCarried { connection: name.clone(), data })
    }

    /// A connection of that name is replaced, if it is to the same record.
    pub(crate) fn connect(&mut self, name: &Label, new: &Connection) -> Result<(), Refusal> {
        Connection::check_url(&new.url)?;
        let clashes =
            |(other, it): &(&Label, &Connection)| (*other == name) != (it.record == new.record);
        let why = match self.connections.iter().find(clashes) {
            Some((other, it)) => format!("connection `{other}` is to record {}", it.record.short()),
            _ if self.record == Some(new.record) => "a record does not connect to itself".into(),
            _ if new.classes.is_empty() => "a connection carries at least one class".into(),
            _ if self.connections.get(name) == Some(new) => {
                return Err(Refusal::NoChange(format!("connection `{name}` is so")));
            }
            _ if self.connections.len() >= MAX_CONNECTIONS => {
                format!("a record has at most {MAX_CONNECTIONS} connections")
            }
            _ => return Ok(_ = self.connections.insert(name.clone(), new.clone())),
        };
        Err(Refusal::Forbidden(why))
    }
}

impl State {
    pub fn handoff(&self, id: HandoffId) -> Result<Handoff, Refusal> {
        self.tables.get(HANDOFFS, id.0).ok_or(Refusal::UnknownHandoff(id))
    }

    /// Oldest first.
    pub fn handoffs(&self) -> Vec<Handoff> {
        let mut handoffs = self.tables.values(HANDOFFS, ());
        handoffs.sort_by_key(|it| it.time);
        handoffs
    }

    pub fn handoff_ids(&self, digits: &str) -> Vec<Digest> {
        self.tables.digests(HANDOFFS, digits)
    }

    pub(crate) fn put_handoff(&mut self, handoff: &Handoff) {
        self.tables.put(HANDOFFS, handoff.id.0, handoff);
    }
}
