use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenet_record::Digest;

use crate::entry::display_as_word;
use crate::tables::{Table, Tag};
use crate::{Author, EntryId, Label, Scope, State};

const SIGNALS: Table<Digest, Signal> = Table::new(Tag::Signals);

/// All that one source has raised of one kind.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signal {
    pub kind: SignalKind,
    pub source: Scope,
    pub count: usize,
    /// The highest of all.
    pub severity: u8,
    pub last: Raised,
    /// The latest concerns that no proposal has taken up, oldest first.
    pub open: Vec<Raised>,
    /// The latest proposal that its concerns became.
    pub proposal: Option<EntryId>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum SignalKind {
    /// About the part above its source.
    Concern,
    /// That its source is strained.
    Pressure,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Raised {
    pub text: Digest,
    pub severity: u8,
    pub author: Author,
    /// The one whose reading the author passed on.
    pub application: Option<Label>,
    pub time: Timestamp,
}

impl Signal {
    pub const MAX_OPEN: usize = 100;
    pub const SEVERITIES: std::ops::RangeInclusive<u8> = 1..=5;

    /// The entity of its events.
    pub fn id(kind: SignalKind, source: &Scope) -> Digest {
        Digest::of(format!("tenet {kind}\n{}\n{source}", source.kind()))
    }
}

impl State {
    pub fn signal(&self, kind: SignalKind, source: &Scope) -> Option<Signal> {
        self.tables.get(SIGNALS, Signal::id(kind, source))
    }

    pub fn signals(&self) -> Vec<Signal> {
        self.tables.values(SIGNALS, ())
    }

    pub(crate) fn put_signal(&mut self, signal: &Signal) {
        self.tables.put(SIGNALS, Signal::id(signal.kind, &signal.source), signal);
    }
}

display_as_word!(SignalKind);
