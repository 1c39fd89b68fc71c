//! What a server under `--elect` does besides: it keeps the lease, and looks after environments.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use tenet_ops::{Candidacy, Host, Round, metrics};

use super::clock::{Clock, SETTLING};
use super::site::Stage;

const BEAT: Duration = Duration::from_millis(50);

impl Clock {
    /// The lease is kept until the last thing that is done under it has ended.
    pub(super) fn stand(&self) {
        let tenure = &self.repository.tenure;
        let candidacy = match Candidacy::new(tenure.clone(), self.site.options.lease) {
            Ok(candidacy) => RefCell::new(candidacy),
            Err(error) => return self.warn(&format!("it cannot stand for leader: {error}")),
        };
        let is_needed =
            || self.is_going() || (tenure.is_in_use() && self.site.stage() != Stage::Stopping);
        while is_needed() {
            let (began, has_failed) = (
                Instant::now(),
                !self.act("lease", |context| candidacy.borrow_mut().round(context)),
            );
            let pause = candidacy.borrow().pause(has_failed);
            std::thread::sleep(BEAT);
            while is_needed() && began.elapsed() < pause {
                std::thread::sleep(BEAT);
            }
        }
        let began = Instant::now();
        while tenure.is_in_use() && began.elapsed() < 5 * SETTLING {
            std::thread::sleep(BEAT);
        }
        self.act("lease", |context| candidacy.borrow_mut().resign(context));
    }

    /// It is a thread apart, since a renewal can hang for as long as the network does.
    pub(super) fn watch_tenure(&self) {
        let mut known = None;
        while self.is_going() {
            let token = self.repository.tenure.token();
            metrics::note_leader(&self.repository.name, token.is_some());
            if std::mem::replace(&mut known, token) != token {
                match token {
                    Some(token) => {
                        Host::tell(self, &format!("this server leads, with token {token}"))
                    }
                    None => self.warn(
                        "this server cannot prove its lease, and has stopped all that it ran",
                    ),
                }
                self.repository.wake();
            }
            std::thread::sleep(BEAT);
        }
    }

    pub(super) fn operate(&self) {
        let threads = RefCell::new(BTreeMap::<_, JoinHandle<()>>::new());
        while self.is_going() {
            threads.borrow_mut().retain(|_, it| !it.is_finished());
            if let Some(clock) = self.leading() {
                clock.act("settings", |context| {
                    let (rounds, trouble) = Round::all(context)?;
                    for round in rounds {
                        let (Some(clock), name) = (self.leading(), round.environment.clone())
                        else {
                            break;
                        };
                        threads
                            .borrow_mut()
                            .entry(name)
                            .or_insert_with(|| std::thread::spawn(move || clock.run(&round)));
                    }
                    trouble.map_or(Ok(()), Err)
                });
            }
            self.rest(SETTLING);
            let every = Duration::from_secs(self.site.options.every.into());
            self.is_going().then(|| std::thread::park_timeout(every.saturating_sub(SETTLING)));
        }
        threads.into_inner().into_values().for_each(|it| _ = it.join());
    }

    fn run(&self, round: &Round) {
        let Some(term) = &self.term else { return };
        self.act(&format!("environment {}", round.environment), |context| {
            round.run(context, term.token)
        });
    }
}
