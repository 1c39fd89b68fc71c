use std::cell::RefCell;
use std::collections::BTreeSet;

use jiff::Timestamp;
use tenet_record::testing::TestKey;
use tenet_record::{AgentName, Batch, Digest, KeyId, RecordError, Signer, Turn};
use tenet_replica::{ReplicaError, Request};
use tenet_state::{Halt, Position};

use super::World;
use crate::simulation::deeds::{Deed, PEOPLE, email};
use crate::simulation::forger::forge;
use crate::simulation::sites::Sites;

#[derive(Clone, Debug)]
pub(super) struct Attempt {
    pub(super) deed: Deed,
    pub(super) request: String,
    pub(super) person: usize,
    pub(super) is_agent: bool,
}

/// A key that notes when it is used.
struct Watched<'a>(&'a TestKey, &'a RefCell<BTreeSet<KeyId>>);

impl Signer for Watched<'_> {
    fn key(&self) -> &KeyId {
        self.0.key()
    }

    fn sign(&self, message: &[u8]) -> Result<String, RecordError> {
        self.1.borrow_mut().insert(self.key().clone());
        self.0.sign(message)
    }
}

impl<S: Sites> World<S> {
    pub(super) fn found(&self, clone: usize) {
        let (process, attempt) = (self.process(clone), self.attempt(clone, Deed::File(0)));
        let outcome = self.with_request(clone, &attempt, |request| {
            process.replica().transact(request, |it| it.create(Digest::of(&attempt.request)))
        });
        self.after(clone, &process, "init".to_owned(), &outcome);
    }

    pub(super) fn write(&self, clone: usize) {
        if let Some(attempt) = self.clones[clone].unsure.take() {
            self.count("retry");
            return self.perform(clone, attempt);
        }
        let (witness, person) = (self.clones[clone].witness.borrow(), self.clones[clone].person);
        let state = witness.fold.state();
        let deed = match state.record() == self.ledger.borrow().record {
            true => Deed::choose(&mut self.chance.borrow_mut(), state, person, &self.keys[person]),
            false => Deed::Propose(self.pick(30), None),
        };
        drop(witness);
        self.perform(clone, Attempt { is_agent: self.pick(8) == 0, ..self.attempt(clone, deed) });
    }

    /// A holder of the board comes to a clone that has halted.
    pub(super) fn dismiss(&self, clone: usize) {
        let witness = self.clones[clone].witness.borrow();
        let Err(Halt::Upgrade { event, .. }) = witness.fold.check_decided() else { return };
        let org = witness.fold.state().org().clone();
        drop(witness);
        let holds = |it: &usize| org.holds(org.person_id(&email(*it)).unwrap(), &Position::board());
        for person in (0..PEOPLE).filter(holds) {
            self.perform(clone, Attempt { person, ..self.attempt(clone, Deed::Dismiss(event)) });
        }
    }

    /// Proposes what a clone had in the record that it gave up.
    pub(super) fn carry_over(&self, clone: usize) {
        let (process, attempt) = (self.process(clone), self.attempt(clone, Deed::File(0)));
        let outcome = self.with_request(clone, &attempt, |it| process.replica().carry_over(it));
        self.after(clone, &process, "carry over".to_owned(), &outcome);
    }

    pub(super) fn forge(&self, clone: usize) {
        let request = self.attempt(clone, Deed::File(0)).request;
        let witness = self.clones[clone].witness.borrow();
        let record = (witness.fold.state(), &witness.lines[..]);
        let is_teams = record.0.record() == self.ledger.borrow().record;
        let forgery = forge(&mut self.chance.borrow_mut(), record, &self.keys, &request);
        drop(witness);
        let Some(forgery) = forgery.filter(|_| is_teams) else { return };
        self.count(&format!("forged {}", forgery.name));
        self.tell(format!(
            "clone {clone}: forged {} as {}",
            forgery.name,
            forgery.line.id().short()
        ));
        self.ledger.borrow_mut().forged.insert(forgery.line.id());
        self.ledger.borrow_mut().signed.insert(request, forgery.key.into_iter().collect());
        let mut batch = Batch::default();
        batch.lines.push(forgery.line);
        Turn::wait(self.sites.store(clone)).unwrap().append(&batch).unwrap();
        self.check(clone);
    }

    pub(super) fn attempt(&self, clone: usize, deed: Deed) -> Attempt {
        let mut ledger = self.ledger.borrow_mut();
        ledger.requests += 1;
        let (request, person) = (format!("r{}", ledger.requests), self.clones[clone].person);
        Attempt { deed, request, person, is_agent: false }
    }

    fn perform(&self, clone: usize, attempt: Attempt) {
        let (process, Attempt { deed, person, .. }) = (self.process(clone), &attempt);
        let outcome = self.with_request(clone, &attempt, |request| {
            process.replica().transact(request, |transaction| {
                let events = deed.perform(transaction, &attempt.request, &self.keys[*person])?;
                Ok::<_, ReplicaError>((events, transaction.view.state().record()))
            })
        });
        match &outcome {
            Ok((events, record)) => {
                self.count("acknowledged write");
                self.clones[clone].acknowledged.borrow_mut().extend(events);
                let mut ledger = self.ledger.borrow_mut();
                if *record == ledger.record {
                    ledger.promised.extend(events);
                }
            }
            Err(ReplicaError::Record(_)) => {
                _ = self.clones[clone].unsure.replace(Some(attempt.clone()))
            }
            Err(_) => {}
        }
        if let Deed::Redact(digest) = deed {
            self.ledger.borrow_mut().doomed.insert(*digest);
            outcome.iter().for_each(|_| drop(process.replica().erase_redacted()));
        }
        self.after(clone, &process, format!("{attempt:?}"), &outcome);
    }

    pub(super) fn with_request<T>(
        &self,
        clone: usize,
        attempt: &Attempt,
        run: impl FnOnce(&Request) -> T,
    ) -> T {
        let (keys, used) = (&self.keys[attempt.person], RefCell::default());
        let watched: Vec<_> = keys.iter().map(|key| Watched(key, &used)).collect();
        let signer = |number: usize| &watched[number] as &dyn Signer;
        let seconds = 1_800_000_000 + self.clones[clone].skew_seconds + self.pick(10_000) as i64;
        let outcome = run(&Request {
            presence: tenet_replica::Presence::Own,
            email: email(attempt.person),
            agent: attempt.is_agent.then(|| AgentName::nearest("agent")),
            id: attempt.request.parse().unwrap(),
            time: Timestamp::from_second(seconds).unwrap(),
            keys: (0..keys.len()).rev().filter(|number| *number != 1).map(signer).collect(),
            cosigners: attempt.deed.cosigners(keys).into_iter().map(signer).collect(),
        });
        let mut ledger = self.ledger.borrow_mut();
        ledger.signed.entry(attempt.request.clone()).or_default().extend(used.take());
        outcome
    }
}
