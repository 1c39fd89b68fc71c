use std::collections::BTreeSet;

use jiff::Timestamp;
use tenet_record::{
    Actor, AgentName, Batch, Digest, Email, EventId, Line, PersonId, RequestId, Signed, Signer,
    Slot, sign,
};
use tenet_state::{
    Act, Author, Created, Fold, Home, Joined, KeyUse, Known, Outcome, Refusal, Stamp, State, Step,
};

use crate::retry::is_same;
use crate::{ReplicaError, View};

/// Who is writing, and when.
#[derive(Clone)]
pub struct Request<'a> {
    pub email: Email,
    pub agent: Option<AgentName>,
    pub id: RequestId,
    pub time: Timestamp,
    /// The keys that this clone can sign with, oldest first. One of them is chosen.
    pub keys: Vec<&'a dyn Signer>,
    /// Keys that must sign too, as one that is being enrolled does.
    pub cosigners: Vec<&'a dyn Signer>,
    pub presence: Presence,
}

/// How the writer is known to be there, which decides the keys that sign for them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    /// The clone and its keys are theirs.
    Own,
    /// Something only says so, and gets no key that could give a verdict.
    Claimed,
    /// This clone's server has checked who they are.
    Vouched,
}

/// The acts of one request, decided against one revision and written together or not at all.
pub struct Transaction<'a> {
    /// With this transaction's acts so far.
    pub view: View<'a>,
    request: &'a Request<'a>,
    batch: Batch,
    /// Of each line of the batch.
    homes: Vec<Home>,
    named: BTreeSet<Digest>,
    named_by_rows: BTreeSet<Digest>,
    /// Lines that others wrote, which go first and as they are.
    admitted: Vec<Line>,
    /// Each signs all the acts. One act can enrol or revoke the key that the next needs.
    signers: Vec<&'a dyn Signer>,
    written: usize,
    /// The acts that an earlier try of this request had made.
    repeated: usize,
}

/// What a transaction adds to each store, and the fold after that.
pub(crate) struct Written {
    pub(crate) chain: Batch,
    pub(crate) rows: Batch,
    pub(crate) fold: Fold,
    /// Whether a row that came before it could change what it does.
    pub(crate) is_of_work: bool,
}

impl<'a> Transaction<'a> {
    pub(crate) fn new(view: View<'a>, request: &'a Request) -> Self {
        let (batch, homes, named, named_by_rows, admitted, signers, written, repeated) =
            Default::default();
        Self {
            view,
            request,
            batch,
            homes,
            named,
            named_by_rows,
            admitted,
            signers,
            written,
            repeated,
        }
    }

    /// Those of its acts so far.
    pub fn kinds(&self) -> BTreeSet<String> {
        self.batch.lines.iter().filter_map(|line| Some(line.decode().ok()?.kind)).collect()
    }

    pub fn writes_to(&self, home: Home) -> bool {
        self.homes.contains(&home) || (home == Home::Git && !self.admitted.is_empty())
    }

    pub fn state(&self) -> Result<&State, ReplicaError> {
        self.view.check()?;
        if self.view.exists() { Ok(self.view.state()) } else { Err(ReplicaError::NoRecord) }
    }

    /// The writer, who need not have joined yet.
    pub fn person(&self) -> Result<PersonId, ReplicaError> {
        self.view.state().org().person_id(&self.request.email).ok_or(ReplicaError::NoRecord)
    }

    /// How a verdict in this transaction will be known.
    pub fn known(&self) -> Known {
        match self.request.presence {
            Presence::Own if self.key_for(KeyUse::Person).is_some() => Known::Signed,
            Presence::Vouched if self.server_key(KeyUse::Server).is_some() => Known::SignedIn,
            _ => Known::Claimed,
        }
    }

    /// The body is kept only if one of the transaction's events names it.
    pub fn file(&mut self, body: &[u8]) -> Result<Digest, ReplicaError> {
        Ok(self.batch.file(body)?)
    }

    /// Starts the record, with the writer as its founder.
    pub fn create(&mut self, nonce: Digest) -> Result<EventId, ReplicaError> {
        let created = Act::Created(Created { nonce, founder: self.request.email.clone() });
        self.written += 1;
        self.push(self.request.id.clone(), None, &created)
    }

    /// The event for an act: a new one, or the one that an earlier try of this request made.
    pub fn act(&mut self, entity: Digest, act: &Act) -> Result<EventId, ReplicaError> {
        let home = self.view.state().home_of(act);
        match self.earlier() {
            Some(step) if is_same(&step, entity, act) => {
                self.repeated += 1;
                return Ok(step.id);
            }
            None if self.repeated == 0 => {}
            // Git is written first, so an earlier try may have got no further.
            None if home == Home::Ledger && !self.has_repeated_a_row() => {}
            _ => return Err(Refusal::RequestUsed(self.request.id.clone()).into()),
        }
        for signer in self.choose_signers(act) {
            if self.signers.iter().all(|chosen| chosen.key() != signer.key()) {
                self.signers.push(signer);
            }
        }
        let person = self.person()?;
        if self.view.state().org().person(person).is_none() {
            let joined = Act::Joined(Joined { email: self.request.email.clone() });
            self.push(self.request.id.for_joining(), Some(person.0), &joined)?;
        }
        let id = self.push(self.request.id.nth(self.written + self.repeated), Some(entity), act)?;
        let named = if home == Home::Git { &mut self.named } else { &mut self.named_by_rows };
        named.extend(act.receipts(entity));
        self.written += 1;
        Ok(id)
    }

    /// Adds a line that another clone wrote, whether it counts or not. Call it before any act.
    pub fn admit(&mut self, line: &Line) -> Result<Option<Refusal>, ReplicaError> {
        let refusal = self.view.fold.read(line)?;
        let step = self.state()?.step(self.view.state().events() - 1);
        if let Some(Step { outcome: Outcome::Accepted(act), envelope: Some(envelope), .. }) = step {
            self.named.extend(envelope.entity.into_iter().flat_map(|it| act.receipts(it)));
        }
        self.admitted.push(line.clone());
        Ok(refusal)
    }

    /// Puts the rows of a ledger into the chain, with these bodies. Call it before any act.
    pub(crate) fn take_back(
        &mut self,
        rows: &[Line],
        bodies: Vec<Vec<u8>>,
    ) -> Result<(), ReplicaError> {
        for body in bodies {
            self.named.insert(self.batch.file(&body)?);
        }
        for line in rows.iter().map(Line::returned) {
            self.view.fold.read(&line)?;
            self.admitted.push(line);
        }
        Ok(())
    }

    /// Whether the request has made an event that the record did not have.
    pub fn wrote(&self) -> bool {
        self.written > 0 || !self.admitted.is_empty()
    }

    /// The act that an earlier try of this request made next, if there was such a try.
    pub fn earlier(&self) -> Option<Step> {
        self.nth(self.written + self.repeated)
    }

    fn nth(&self, number: usize) -> Option<Step> {
        let author = Author { person: self.person().ok()?, agent: self.request.agent.clone() };
        self.view.state().requested(&author, &self.request.id.nth(number))
    }

    fn has_repeated_a_row(&self) -> bool {
        let steps = (0..self.written + self.repeated).filter_map(|number| self.nth(number));
        let is_new = |step: &Step| self.batch.lines.iter().any(|line| line.id() == step.id);
        steps.filter(|step| !is_new(step)).any(|step| match step.outcome {
            Outcome::Accepted(act) => act.home() == Home::Ledger,
            _ => false,
        })
    }

    /// Takes all that an earlier try of this request did as done, for a request whose acts depend
    /// on when it is decided. It gives the last of them, which must be of this kind and entity.
    pub fn resume(&mut self, kind: &str, entity: Option<Digest>) -> Result<Option<Step>, Refusal> {
        let last = self.resume_all().pop();
        match last.as_ref().and_then(|step| step.envelope.as_ref()) {
            Some(it)
                if it.kind != kind || entity.is_some_and(|entity| it.entity != Some(entity)) =>
            {
                Err(Refusal::RequestUsed(self.request.id.clone()))
            }
            _ => Ok(last),
        }
    }

    /// As [`Self::resume`], for a request whose id nobody typed, so that it was for nothing else.
    pub fn resume_all(&mut self) -> Vec<Step> {
        Vec::from_iter(std::iter::from_fn(|| self.earlier().inspect(|_| self.repeated += 1)))
    }

    pub fn request(&self) -> &Request<'a> {
        self.request
    }

    fn key_for(&self, used_by: KeyUse) -> Option<&'a dyn Signer> {
        let (org, person) = (self.view.state().org(), self.person().ok()?);
        let mut keys = self.request.keys.iter().copied();
        keys.rfind(|key| org.key_use(person, key.key()) == Some(used_by))
    }

    fn server_key(&self, used_by: KeyUse) -> Option<&'a dyn Signer> {
        let (org, person) = (self.view.state().org(), self.person().ok()?);
        let mut keys = self.request.keys.iter().copied();
        keys.rfind(|key| org.server_use(person, key.key()) == Some(used_by))
    }

    /// A key whose enrolment is still under review signs too, since by the time that the event is
    /// shared it may be in force and required.
    fn choose_signers(&self, act: &Act) -> Vec<&'a dyn Signer> {
        let Request { agent, keys, cosigners, .. } = self.request;
        let [first, second] = match agent {
            Some(_) => [KeyUse::Agent, KeyUse::Person],
            None => [KeyUse::Person, KeyUse::Agent],
        };
        let is_new = |key: &&dyn Signer| !self.view.state().org().keys().contains_key(key.key());
        let pending = keys.iter().copied().rfind(is_new).filter(|_| cosigners.is_empty());
        let own = match self.request.presence {
            Presence::Own => self.key_for(first).or(self.key_for(second)).or(pending),
            Presence::Claimed => self
                .key_for(KeyUse::Agent)
                .or(self.server_key(KeyUse::Agent).filter(|_| !act.is_decision())),
            Presence::Vouched => {
                let server = self.server_key(KeyUse::Server).or(self.server_key(KeyUse::Agent));
                server.or(self.key_for(KeyUse::Agent))
            }
        };
        // The key that is being replaced may be the one that was lost.
        let own = own.filter(|_| !matches!(act, Act::Recovery(_)));
        own.into_iter().chain(cosigners.iter().copied()).collect()
    }

    fn push(
        &mut self,
        request: RequestId,
        entity: Option<Digest>,
        act: &Act,
    ) -> Result<EventId, ReplicaError> {
        let signed = |it: &&dyn Signer| Signed { key: it.key().clone(), is_untouched: false };
        let stamp = Stamp {
            actor: Actor { person: self.person().ok(), agent: self.request.agent.clone() },
            time: self.request.time,
            request,
            shared: self.view.shared(),
            signers: self.signers.iter().map(signed).collect(),
        };
        let home = self.view.state().home_of(act);
        let line = self.view.fold.write(stamp, entity, act)?;
        self.homes.push(home);
        self.batch.lines.push(line);
        Ok(self.batch.lines[self.batch.lines.len() - 1].id())
    }

    /// Signs the lines, and reads them as any other clone will.
    pub(crate) fn finish(
        self,
        before: &View,
        is_of_work: bool,
    ) -> Result<Option<Written>, ReplicaError> {
        if self.repeated > 0 && self.earlier().is_some() {
            return Err(Refusal::RequestUsed(self.request.id.clone()).into());
        }
        if !self.wrote() {
            return Ok(None);
        }
        if !before.tips.contains_key(&Slot::Record) {
            self.view.check_pin()?;
        }
        let Self { batch, homes, named, named_by_rows, admitted, signers, .. } = self;
        let mut fold = before.fold.clone();
        fold.begin_commit();
        admitted.iter().try_for_each(|line| fold.read(line).map(drop))?;
        let (mut chain, mut rows) = (batch.naming(&named), batch.naming(&named_by_rows));
        chain.lines = admitted;
        for (line, home) in sign(&batch.lines, &signers)?.into_iter().zip(homes) {
            fold.read_from(home, &line)?.map_or(Ok(()), Err)?;
            if home == Home::Git { &mut chain } else { &mut rows }.lines.push(line);
        }
        // What git names must be there for a clone with no database.
        let is_a_rows = |it: &Digest| before.state().receipt(*it).is_some_and(|it| !it.is_in_git);
        let lent =
            named.into_iter().filter(|it| is_a_rows(it) && !chain.receipts().contains_key(it));
        for body in before.receipts(&Vec::from_iter(lent))?.values() {
            chain.file(body)?;
        }
        Ok(Some(Written { chain, rows, fold, is_of_work }))
    }
}
