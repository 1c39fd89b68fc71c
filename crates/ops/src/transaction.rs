use jiff::Timestamp;
use tenet_record::{Actor, AgentName, Appended, Batch, Digest, Email, EventId, Log, RequestId};
use tenet_state::{
    Act, Author, Created, Joined, Outcome, Proposal, Refusal, Stamp, State, Step, WriteError,
};

use crate::caller::identity;
use crate::record::{Record, no_record};
use crate::{Code, Context, Error};

/// Only a writer that takes no lock can move the record under ours, so this is seldom more than
/// one.
const MAX_ATTEMPTS: usize = 10;

/// The acts of one request, decided against one revision and written together or not at all.
pub(crate) struct Transaction<'a> {
    pub(crate) record: Record<'a>,
    batch: Batch,
    email: &'a Email,
    agent: Option<AgentName>,
    request: &'a RequestId,
    time: Timestamp,
    written: usize,
    /// The acts that an earlier try of this request had made.
    repeated: usize,
}

/// Runs `decide` and makes its acts durable. It runs again if the record moved meanwhile.
pub(crate) fn transact<T>(
    context: &Context,
    request: Option<&str>,
    decide: impl Fn(&mut Transaction) -> Result<T, Error>,
) -> Result<T, Error> {
    let request = match request {
        Some(typed) => typed.parse().map_err(|why| {
            Error::new(Code::Usage, why, "Any id that you will not use again does, such as a UUID.")
        })?,
        None => RequestId::random()?,
    };
    let email = identity(context.checkout())?;
    let mut writer = context.log()?.lock()?;
    for _ in 0..MAX_ATTEMPTS {
        let now = Timestamp::now();
        let mut transaction = Transaction {
            record: Record::read_if_any(context)?,
            batch: Batch::default(),
            email: &email,
            agent: context.settings.caller.agent(),
            request: &request,
            time: Timestamp::from_second(now.as_second()).unwrap_or(now),
            written: 0,
            repeated: 0,
        };
        let answer = decide(&mut transaction)?;
        if transaction.repeated > 0 && transaction.earlier().is_some() {
            return Err(Refusal::RequestUsed(request.clone()).into());
        }
        let Transaction { record, batch, written, .. } = transaction;
        if written == 0 || writer.append(record.revision.as_ref(), &batch)? == Appended::Done {
            return Ok(answer);
        }
    }
    let message = format!("the record moved {MAX_ATTEMPTS} times while this was being written");
    Err(Error::new(Code::Busy, message, "Nothing was written. Try again."))
}

impl Transaction<'_> {
    /// The state, with this transaction's acts so far.
    pub(crate) fn state(&self) -> Result<&State, Error> {
        if self.record.exists() { Ok(self.record.state()) } else { Err(no_record()) }
    }

    pub(crate) fn file(&mut self, text: &str) -> Result<Digest, Error> {
        Ok(self.batch.file(text.as_bytes())?)
    }

    pub(crate) fn file_optional(&mut self, text: Option<&str>) -> Result<Option<Digest>, Error> {
        text.map(|text| self.file(text)).transpose()
    }

    /// Starts the record, with the caller as its founder.
    pub(crate) fn create(&mut self) -> Result<EventId, WriteError> {
        let created = Created { nonce: Digest::random()?, founder: self.email.clone() };
        self.written += 1;
        self.push(self.request.clone(), None, &Act::Created(created))
    }

    /// The event for an act: a new one, or the one that an earlier try of this request made.
    pub(crate) fn act(&mut self, entity: Digest, act: &Act) -> Result<EventId, WriteError> {
        let used = || Err(Refusal::RequestUsed(self.request.clone()).into());
        match self.earlier() {
            Some(step) if is_same(step, entity, act) => {
                let id = step.id;
                self.repeated += 1;
                return Ok(id);
            }
            None if self.repeated == 0 => {}
            _ => return used(),
        }
        let state = self.record.state();
        if let Some(person) = state.person_id(self.email).filter(|id| state.person(*id).is_none()) {
            let joined = Act::Joined(Joined { email: self.email.clone() });
            self.push(RequestId::random()?, Some(person.0), &joined)?;
        }
        let id = self.push(self.request.nth(self.written), Some(entity), act)?;
        self.written += 1;
        Ok(id)
    }

    /// Whether the request has made an event that the record did not have.
    pub(crate) fn wrote(&self) -> bool {
        self.written > 0
    }

    /// What an earlier try of this request did at the point that this one has reached.
    fn earlier(&self) -> Option<&Step> {
        let person = self.record.state().person_id(self.email)?;
        let request = self.request.nth(self.written + self.repeated);
        self.record.fold.requested(&Author { person, agent: self.agent.clone() }, &request)
    }

    fn push(
        &mut self,
        request: RequestId,
        entity: Option<Digest>,
        act: &Act,
    ) -> Result<EventId, WriteError> {
        let person = self.record.state().person_id(self.email);
        let actor = Actor { person, agent: self.agent.clone() };
        let (id, line) =
            self.record.fold.write(Stamp { actor, time: self.time, request }, entity, act)?;
        self.batch.push(&line)?;
        Ok(id)
    }
}

fn is_same(earlier: &Step, entity: Digest, act: &Act) -> bool {
    let same_entity = earlier.event.as_ref().is_some_and(|event| event.entity == Some(entity));
    same_entity
        && match (&earlier.outcome, act) {
            // The pinned code may have been edited between a request and its retry.
            (Outcome::Accepted(_, Act::Proposal(then)), Act::Proposal(now)) => {
                **then == Proposal { pins: then.pins.clone(), ..(**now).clone() }
            }
            (Outcome::Accepted(_, then), now) => then == now,
            _ => false,
        }
}
