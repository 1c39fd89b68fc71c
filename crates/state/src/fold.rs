use std::collections::BTreeMap;

use jiff::Timestamp;
use tenet_record::{
    Actor, Digest, Event, EventId, FORMAT, Line, RecordError, RecordId, RequestId, Unreadable,
};

use crate::act::Occasion;
use crate::{Act, Author, Refusal, State};

/// The version of the rules that this build decides by.
pub const RULES: u32 = 1;

/// A state, and the lines that led to it.
#[derive(Clone, Debug, Default)]
pub struct Fold {
    state: State,
    history: Vec<Step>,
    /// Where in the history each accepted request is.
    requests: BTreeMap<(Author, RequestId), usize>,
}

/// One line of the record, and what became of it.
#[derive(Clone, Debug)]
pub struct Step {
    pub id: EventId,
    /// Absent when the line is malformed.
    pub event: Option<Event>,
    pub outcome: Outcome,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Accepted(Author, Act),
    /// Of a kind that this build does not know, and need not.
    Carried,
    Refused(Refusal),
}

/// Why no state can be given.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Halt {
    #[error("event {} needs a newer Tenet: {why}", event.short())]
    Upgrade { event: EventId, why: String },
    #[error("it does not begin with the event that creates a record")]
    NotARecord,
}

/// What a writer knows about its act, and the fold may not find out for itself.
#[derive(Clone, Debug)]
pub struct Stamp {
    pub actor: Actor,
    pub time: Timestamp,
    pub request: RequestId,
}

#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Halted(#[from] Halt),
    #[error(transparent)]
    Unencodable(#[from] RecordError),
}

impl Fold {
    pub fn of(lines: &[Line]) -> Result<Self, Halt> {
        let mut fold = Self::default();
        for line in lines {
            let step = fold.judge(line)?;
            fold.history.push(step);
        }
        Ok(fold)
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    pub fn history(&self) -> &[Step] {
        &self.history
    }

    /// The event that an author made under a request id.
    pub fn requested(&self, author: &Author, request: &RequestId) -> Option<&Step> {
        self.history.get(*self.requests.get(&(author.clone(), request.clone()))?)
    }

    /// The line for an act that the rules allow, which the state then includes.
    pub fn write(
        &mut self,
        stamp: Stamp,
        entity: Option<Digest>,
        act: &Act,
    ) -> Result<(EventId, Line), WriteError> {
        let line = Line::encode(&Event {
            format: FORMAT,
            rules: RULES,
            record: self.state.record,
            kind: act.kind().to_owned(),
            critical: true,
            entity,
            actor: stamp.actor,
            time: stamp.time,
            request: stamp.request,
            // This build shares no events, so their running hash is still at its start.
            base: Digest::of(""),
            prev: self.history.last().map(|step| step.id),
            body: act,
        })?;
        let step = self.judge(&line)?;
        if let Outcome::Refused(refusal) = step.outcome {
            return Err(refusal.into());
        }
        let id = step.id;
        self.history.push(step);
        Ok((id, line))
    }

    /// Decides on the next line, for readers and writers alike. Only an accepted one changes state.
    fn judge(&mut self, line: &Line) -> Result<Step, Halt> {
        let (id, event) = line.decode();
        let upgrade = |why| Err(Halt::Upgrade { event: id, why });
        let event = match event {
            Ok(event) => event,
            Err(newer @ Unreadable::NewerFormat(_)) => return upgrade(newer.to_string()),
            Err(_) if self.state.record.is_none() => return Err(Halt::NotARecord),
            Err(Unreadable::Malformed(why)) => {
                let outcome = Outcome::Refused(Refusal::Malformed(why));
                return Ok(Step { id, event: None, outcome });
            }
        };
        let outcome = match Act::decode(&event.kind, event.body.get()) {
            _ if self.state.record.is_some_and(|ours| event.record != Some(ours)) => {
                Outcome::Refused(Refusal::OtherRecord)
            }
            _ if event.rules > RULES => {
                return upgrade(format!(
                    "it follows rules {}, and this build {RULES}",
                    event.rules
                ));
            }
            Ok(None) if event.critical => return upgrade(format!("its kind is `{}`", event.kind)),
            Ok(Some(Act::Created(created))) if self.state.record.is_none() => {
                let person = created.found(&mut self.state, RecordId(id.0));
                let author = Author { person, agent: event.actor.agent.clone() };
                Outcome::Accepted(author, Act::Created(created))
            }
            _ if self.state.record.is_none() => return Err(Halt::NotARecord),
            Ok(Some(act)) => self.apply(id, &event, act).unwrap_or_else(Outcome::Refused),
            Ok(None) => Outcome::Carried,
            Err(refusal) => Outcome::Refused(refusal),
        };
        if let Outcome::Accepted(author, _) = &outcome {
            self.requests.insert((author.clone(), event.request.clone()), self.history.len());
        }
        Ok(Step { id, event: Some(event), outcome })
    }

    fn apply(&mut self, id: EventId, event: &Event, act: Act) -> Result<Outcome, Refusal> {
        let person = event.actor.person.ok_or(Refusal::UnknownPerson)?;
        let entity = event.entity.ok_or(Refusal::WrongEntity)?;
        let author = Author { person, agent: event.actor.agent.clone() };
        if self.requested(&author, &event.request).is_some() {
            return Err(Refusal::RequestUsed(event.request.clone()));
        }
        let occasion = Occasion { event: id, entity, author, time: event.time };
        act.apply(&mut self.state, &occasion)?;
        Ok(Outcome::Accepted(occasion.author, act))
    }
}
