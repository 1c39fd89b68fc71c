//! What running applications have reported.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenet_record::Digest;

use crate::tables::{Table, Tag};
use crate::{Label, Refusal, Scope, State};

/// By the reading's entity, the place of its step.
const READINGS: Table<Digest, usize> = Table::new(Tag::Readings);
/// The readings whose concern has been counted, which may be just before they are recorded.
const COUNTED: Table<Digest, ()> = Table::new(Tag::Counted);

/// One report of one application.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReadingName {
    pub application: Label,
    pub id: ReadingId,
}

/// An application's own name for a reading.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct ReadingId(String);

impl TryFrom<String> for ReadingId {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.:/@+".contains(c);
        match (1..=128).contains(&text.len()) && text.chars().all(is_plain) {
            true => Ok(Self(text)),
            false => Err("an id has 1 to 128 letters, digits and `-_.:/@+`"),
        }
    }
}

impl fmt::Display for ReadingId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl ReadingName {
    pub fn entity(&self) -> Digest {
        Digest::of(format!("tenet reading\n{}\n{}", self.application, self.id))
    }
}

impl State {
    /// The places of their steps, oldest first.
    pub fn readings(&self) -> Vec<usize> {
        let mut places = self.tables.values(READINGS, ());
        places.sort_unstable();
        places
    }

    pub fn has_reading(&self, name: &ReadingName) -> bool {
        self.tables.get(READINGS, name.entity()).is_some()
    }

    pub fn has_counted(&self, name: &ReadingName) -> bool {
        self.tables.get(COUNTED, name.entity()).is_some()
    }

    pub fn scopes_of(&self, application: &Label) -> Result<&[Scope], Refusal> {
        let scopes = self.org().applications().get(application);
        scopes.map(Vec::as_slice).ok_or_else(|| Refusal::UnknownApplication(application.clone()))
    }

    pub(crate) fn put_reading(&mut self, name: &ReadingName) {
        self.tables.put(READINGS, name.entity(), &self.events());
        self.tally.readings += 1;
    }

    /// Lets a reading count once, for a source of its application's own.
    pub(crate) fn count(&mut self, name: &ReadingName, source: &Scope) -> Result<(), Refusal> {
        if self.scopes_of(&name.application)?.iter().all(|own| !own.covers(source)) {
            let (application, scope) = (name.application.clone(), source.clone().into());
            return Err(Refusal::ForeignConcern { application, scope });
        }
        if self.has_counted(name) {
            return Err(Refusal::NoChange(format!("reading `{}` is counted", name.id)));
        }
        self.tables.put(COUNTED, name.entity(), &());
        Ok(())
    }
}
