//! Each line of the record, and what became of it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tenet_record::{Digest, EventId, KeyId, RequestId};

use crate::tables::{Table, Tag};
use crate::{Act, Author, Home, ReviewId, State};

const STEPS: Table<usize, Step> = Table::new(Tag::Steps);
/// For each event, entity and person, the steps in its history.
const ABOUT: Table<(Digest, usize), usize> = Table::new(Tag::About);
const REFUSED: Table<usize, usize> = Table::new(Tag::Refused);
const FLAWED: Table<usize, usize> = Table::new(Tag::Flawed);
const DISMISSED: Table<Digest, ()> = Table::new(Tag::Dismissed);
const REQUESTS: Table<Digest, usize> = Table::new(Tag::Requests);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    /// How many steps are before it.
    pub place: usize,
    pub id: EventId,
    /// The store that it was written to.
    pub home: Home,
    /// Absent when the line is malformed, or of a newer format.
    pub envelope: Option<Envelope>,
    /// The keys whose signatures on it hold, whosever they are.
    pub keys: Vec<KeyId>,
    pub outcome: Outcome,
    /// What shows that it was forged or damaged, or that history before it was changed.
    pub flaw: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Envelope {
    pub kind: String,
    pub entity: Option<Digest>,
    /// Who acted, or for an event that did not count, who it says did.
    pub author: Option<Author>,
    pub time: Timestamp,
    pub request: RequestId,
    /// How much of the other store its writer had seen.
    pub across: Option<usize>,
    /// The receipts that a refused event names. Those of an accepted one are in its act.
    pub unused: Vec<Digest>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    Accepted(Act),
    /// Of a kind that this build does not know, and need not.
    Carried,
    /// With the reason.
    Refused(String),
    /// It needs a newer build, or comes after an event that does.
    Undecided,
}

impl State {
    pub fn events(&self) -> usize {
        self.progress.mark.events
    }

    pub fn step(&self, place: usize) -> Option<Step> {
        self.tables.get(STEPS, place)
    }

    /// The places of the steps in the history of an event, entry, review, task, receipt or person.
    pub fn places_about(&self, id: Digest) -> Vec<usize> {
        self.tables.values(ABOUT, id)
    }

    /// The ids that have a history.
    pub fn subjects(&self, digits: &str) -> Vec<Digest> {
        self.tables.digests(ABOUT, digits)
    }

    /// Every line that has this event.
    pub fn steps_of(&self, event: EventId) -> impl Iterator<Item = Step> {
        let steps = self.places_about(event.0).into_iter().filter_map(|place| self.step(place));
        steps.filter(move |step| step.id == event)
    }

    pub fn refused_places(&self) -> Vec<usize> {
        self.tables.values(REFUSED, ())
    }

    pub fn is_dismissed(&self, event: EventId) -> bool {
        self.tables.get(DISMISSED, event.0).is_some()
    }

    /// The accepted event that an author made under a request id.
    pub fn requested(&self, author: &Author, request: &RequestId) -> Option<Step> {
        self.step(self.tables.get(REQUESTS, request_key(author, request))?)
    }

    /// A step that is new, or was undecided until now.
    pub(crate) fn put_step(&mut self, step: &Step) {
        let (place, envelope) = (step.place, step.envelope.as_ref());
        let (entity, author) =
            (envelope.and_then(|it| it.entity), envelope.and_then(|it| it.author.as_ref()));
        let review = entity.and_then(|id| self.review(ReviewId(id)));
        let entry = review.and_then(|it| it.entry().map(|it| it.0).or(it.task().map(|it| it.0)));
        for id in [Some(step.id.0), entity, entry, author.map(|it| it.person.0)].iter().flatten() {
            self.tables.put(ABOUT, (*id, place), &place);
        }
        match (&step.outcome, envelope.zip(author)) {
            (Outcome::Accepted(_), Some((envelope, author))) => {
                self.tables.put(REQUESTS, request_key(author, &envelope.request), &place);
            }
            (Outcome::Refused(_), _) => {
                self.tally.refused_events += 1;
                self.tables.put(REFUSED, place, &place);
            }
            (Outcome::Carried, _) => self.tally.carried_events += 1,
            _ => {}
        }
        if step.flaw.is_some() && !self.is_dismissed(step.id) {
            self.tally.flawed_events += 1;
            self.tables.put(FLAWED, place, &place);
        }
        self.tables.put(STEPS, place, step);
    }

    pub(crate) fn dismiss(&mut self, event: EventId) {
        for place in self.steps_of(event).map(|step| step.place).collect::<Vec<_>>() {
            if self.tables.get(FLAWED, place).is_some() {
                self.tally.flawed_events = self.tally.flawed_events.saturating_sub(1);
                self.tables.remove(FLAWED, place);
            }
        }
        self.tables.put(DISMISSED, event.0, &());
    }
}

fn request_key(Author { person, agent }: &Author, request: &RequestId) -> Digest {
    Digest::of(format!("{person}\n{}\n{request}", agent.as_ref().map_or("", |name| name.as_str())))
}
