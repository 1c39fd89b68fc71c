//! The rules that hold for every line, before those of its kind.

use tenet_record::{
    BadSignature, Digest, Event, EventId, KeyId, Line, RecordId, Signed, Unreadable,
};

use crate::act::Occasion;
use crate::tables::{Table, Tag};
use crate::{
    Act, Author, Envelope, Halt, Home, KeyUse, Motion, Proposal, RULES, Receipt, Refusal, State,
    Trust,
};

/// The events that have had their one chance. Otherwise anyone could bring a refused one back at a
/// moment when it would count.
const SEEN: Table<Digest, ()> = Table::new(Tag::Seen);

pub(crate) struct Judgment {
    pub(crate) id: EventId,
    pub(crate) envelope: Option<Envelope>,
    pub(crate) base: Option<Digest>,
    pub(crate) prev: Option<EventId>,
    pub(crate) keys: Vec<KeyId>,
    pub(crate) ruling: Ruling,
}

pub(crate) enum Ruling {
    Accepted(Act),
    Carried,
    Refused(Refusal),
    Undecided,
}

type Signers = Result<Vec<Signed>, BadSignature>;

impl State {
    /// Decides on a line, for readers and writers alike. A refused one changes nothing.
    pub(crate) fn judge(
        &mut self,
        (line, home): (&Line, Home),
        signers: Signers,
        may_halt: bool,
    ) -> Result<Judgment, Halt> {
        let (id, event) = (line.id(), line.decode());
        let keys = signers.iter().flatten().map(|signed| signed.key.clone()).collect();
        let ruling = match &event {
            _ if self.record().is_none() => Ruling::Accepted(self.found(id, &event)?),
            _ if self.progress.halted.is_some() => {
                self.judge_while_halted((id, home), &event, signers)
            }
            _ => self
                .judge_later((id, home), &event, signers, may_halt)
                .unwrap_or_else(Ruling::Refused),
        };
        let (base, prev) = event.as_ref().map_or((None, None), |it| (Some(it.base), it.prev));
        let envelope = event.ok().map(|event| {
            let person = match &ruling {
                Ruling::Accepted(Act::Created(created)) => self.org().person_id(&created.founder),
                _ => event.actor.person,
            };
            let is_refused = matches!(ruling, Ruling::Refused(_));
            let act =
                is_refused.then(|| Act::decode(&event.kind, event.body.get()).ok()?).flatten();
            let unused =
                act.zip(event.entity).map(|(act, id)| act.receipts(id)).unwrap_or_default();
            let author = person.map(|person| Author { person, agent: event.actor.agent });
            let Event { kind, entity, time, request, across, .. } = event;
            Envelope { kind, entity, author, time, request, across, unused }
        });
        Ok(Judgment { id, envelope, base, prev, keys, ruling })
    }

    pub(crate) fn put_seen(&mut self, event: EventId) {
        self.tables.put(SEEN, event.0, &());
    }

    fn found(&mut self, id: EventId, event: &Result<Event, Unreadable>) -> Result<Act, Halt> {
        if let Some(why) = needs_upgrade(event) {
            return Err(Halt::Upgrade { event: id, why });
        }
        let first = event.as_ref().ok().filter(|event| event.record.is_none());
        match first.map(|event| Act::decode(&event.kind, event.body.get())) {
            Some(Ok(Some(Act::Created(created)))) => {
                self.put_org(created.found(RecordId(id.0)));
                Ok(Act::Created(created))
            }
            _ => Err(Halt::NotARecord),
        }
    }

    /// Only the dismissal of the event that halted the fold can count, by the state before it.
    fn judge_while_halted(
        &mut self,
        (id, home): (EventId, Home),
        event: &Result<Event, Unreadable>,
        signers: Signers,
    ) -> Ruling {
        let halting = self.progress.halted.as_ref().map(|(event, _)| event.0);
        let is_dismissal = event.as_ref().is_ok_and(|event| {
            let act = Act::decode(&event.kind, event.body.get());
            event.entity == halting && matches!(act, Ok(Some(Act::Dismissal(_))))
        });
        if !is_dismissal || needs_upgrade(event).is_some() {
            return Ruling::Undecided;
        }
        self.judge_later((id, home), event, signers, false).unwrap_or(Ruling::Undecided)
    }

    fn judge_later(
        &mut self,
        (id, home): (EventId, Home),
        event: &Result<Event, Unreadable>,
        signers: Signers,
        may_halt: bool,
    ) -> Result<Ruling, Refusal> {
        if event.as_ref().is_ok_and(|event| event.record != self.record()) {
            return Err(Refusal::OtherRecord);
        }
        if let Some(why) = needs_upgrade(event) {
            self.check_signed_by_anyone(&signers.unwrap_or_default())?;
            if !may_halt || self.is_dismissed(id) {
                return Err(Refusal::Dismissed);
            }
            self.progress.halted = Some((id, why));
            return Ok(Ruling::Undecided);
        }
        let event = event.as_ref().map_err(|why| Refusal::Malformed(why.cause()))?;
        let signers = signers?;
        if self.tables.get(SEEN, id.0).is_some() {
            return Err(Refusal::Repeated);
        }
        let Some(act) = Act::decode(&event.kind, event.body.get())? else {
            self.check_signed_by_anyone(&signers)?;
            return Ok(Ruling::Carried);
        };
        let person = event.actor.person.ok_or(Refusal::UnknownPerson)?;
        let occasion = Occasion {
            event: id,
            entity: event.entity.ok_or(Refusal::WrongEntity)?,
            author: Author { person, agent: event.actor.agent.clone() },
            time: event.time,
            proof: self.org().proof(person, &signers),
            signers,
        };
        self.check_actor(&act, &occasion)?;
        self.check_home(&act, home, event.across.is_some())?;
        if self.requested(&occasion.author, &event.request).is_some() {
            return Err(Refusal::RequestUsed(event.request.clone()));
        }
        let receipts = act.receipts(occasion.entity);
        if let Some(digest) = receipts.iter().find(|digest| self.is_redacted(**digest)) {
            return Err(Refusal::Redacted(*digest));
        }
        act.apply(self, &occasion)?;
        receipts.into_iter().for_each(|digest| self.note_receipt((digest, home), &act, &occasion));
        if act.home() == Home::Ledger {
            self.progress.stores.busy = self.busy().then(id);
        }
        Ok(Ruling::Accepted(act))
    }

    fn check_actor(&self, act: &Act, occasion: &Occasion) -> Result<(), Refusal> {
        if act.is_decision() && occasion.author.agent.is_some() {
            return Err(Refusal::AgentVerdict);
        }
        match occasion.proof {
            _ if self.org().trust() == Trust::Local => Ok(()),
            Some(KeyUse::Person | KeyUse::Server) => Ok(()),
            Some(_) if act.is_decision() => Err(Refusal::NeedsPersonKey),
            Some(_) => Ok(()),
            None if !occasion.signers.is_empty() && act.needs_no_enrolled_key(self, occasion) => {
                Ok(())
            }
            None => Err(Refusal::Unsigned),
        }
    }

    /// For an event whose actor this build cannot be sure of.
    fn check_signed_by_anyone(&self, signers: &[Signed]) -> Result<(), Refusal> {
        let org = self.org();
        let is_enrolled = |it: &Signed| org.keys().get(&it.key).is_some_and(|key| !key.is_revoked);
        let is_signed = org.trust() == Trust::Local || signers.iter().any(is_enrolled);
        if is_signed { Ok(()) } else { Err(Refusal::Unsigned) }
    }

    fn note_receipt(&mut self, (digest, home): (Digest, Home), act: &Act, occasion: &Occasion) {
        let person = Some(occasion.author.person);
        let new = || Receipt::new(digest, occasion.event, person);
        let mut receipt = self.receipt(digest).unwrap_or_else(new);
        receipt.owner.take_if(|owner| Some(*owner) != person);
        let proposals = match act {
            Act::Proposal(it) => std::slice::from_ref(&**it),
            Act::Members(it) => &it.members,
            _ => &[],
        };
        let motions = if let Act::Motions(it) = act { &it.motions[..] } else { &[] };
        let adopted = motions.iter().filter_map(|motion| match motion {
            Motion::Adopt(it) if it.text == digest => Some(it.entry()),
            _ => None,
        });
        let proposed = proposals.iter().filter(|it| it.text == digest).map(Proposal::entry);
        for entry in proposed.chain(adopted) {
            if !receipt.entries.contains(&entry) {
                receipt.entries.push(entry);
            }
        }
        receipt.is_in_git |= home == Home::Git;
        receipt.is_filed |= matches!(act, Act::Filing(_));
        self.put_receipt(&receipt);
    }
}

fn needs_upgrade(event: &Result<Event, Unreadable>) -> Option<String> {
    match event {
        Err(newer @ Unreadable::NewerFormat(_)) => Some(newer.to_string()),
        Ok(event) if event.rules > RULES => {
            Some(format!("it follows rules {}, and this build {RULES}", event.rules))
        }
        Ok(event) if event.critical && !Act::KINDS.contains(&event.kind.as_str()) => {
            Some(format!("its kind is `{}`", event.kind.chars().take(80).collect::<String>()))
        }
        _ => None,
    }
}
