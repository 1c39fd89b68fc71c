//! One history: who does what, what goes wrong, and what is checked when.

mod network;
mod work;
mod writes;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use tenet_record::testing::TestKey;
use tenet_record::{Digest, EventId, KeyId, Move, RecordId, Slot};
use tenet_replica::ReplicaError;
use tenet_state::{CommitId, Outcome};

use super::checks::Witness;
use super::chores::Chore;
use super::deeds::{self, PEOPLE};
use super::faults::{Fault, Process};
use super::sites::Sites;
use super::{Seen, model};

/// A batch of histories that lacks one of these is not testing what it claims to.
pub(super) const MUST_HAPPEN: &[&str] = &[
    "Crash",
    "TornWrite",
    "FullDisk",
    "DamagedSnapshot",
    "partition",
    "lost push",
    "lost answer",
    "late push",
    "lost race",
    "retry",
    "Restore",
    "Follow",
    "Join",
    "forged a borrowed name",
    "forged a copied signature",
    "forged a revoked, agent's or recovery key",
    "accepted receipt.redacted",
    "accepted receipt.released",
    "accepted event.dismissed",
    "accepted keys.recovered",
    "ended with signatures required",
    "refused",
    "lost contest",
    "late claim",
    "fenced worker",
    "early landing",
    "accepted change.refreshed",
    "accepted change.landed",
    "accepted task.cancelled",
    "accepted effect.resolved",
    "accepted budget.spent",
    "accepted allowance.closed",
    "over budget",
    "overrun",
    "workflow done",
    "workflow failed",
    "workflow cancelled",
];

pub(super) struct World<S> {
    sites: S,
    clones: Vec<Workplace>,
    server: RefCell<Witness>,
    keys: Vec<Vec<TestKey>>,
    chance: RefCell<Rng>,
    /// Of a hundred steps, how many something goes wrong in.
    misfortune: Cell<u8>,
    may_rewind: bool,
    has_tasks: bool,
    ledger: RefCell<Ledger>,
}

#[derive(Default)]
struct Workplace {
    person: usize,
    skew_seconds: i64,
    is_cut_off: Cell<bool>,
    is_syncing: Cell<bool>,
    /// A request whose outcome its writer never learnt.
    unsure: RefCell<Option<writes::Attempt>>,
    unanswered: RefCell<Option<(writes::Attempt, Chore)>>,
    acknowledged: RefCell<BTreeSet<EventId>>,
    witness: RefCell<Witness>,
}

/// What really happened, kept outside the record.
#[derive(Default)]
struct Ledger {
    story: Vec<String>,
    seen: Seen,
    record: Option<RecordId>,
    requests: usize,
    signed: BTreeMap<String, BTreeSet<KeyId>>,
    forged: BTreeSet<EventId>,
    doomed: BTreeSet<Digest>,
    /// Written in the team's record, and acknowledged.
    promised: BTreeSet<EventId>,
    /// Acknowledged as taken by the remote.
    won: BTreeSet<EventId>,
    /// The commits that the remote's branch has gained.
    branch: Vec<CommitId>,
    late_pushes: Vec<(usize, Vec<Move>, network::Carried)>,
    was_rewound: bool,
}

impl<S: Sites> World<S> {
    pub(super) fn new(seed: u64) -> Self {
        let mut chance = Rng::with_seed(seed);
        let count = chance.usize(2..=6);
        let clones = (0..count).map(|number| Workplace {
            // The founder is in several clones, as one person with two machines is.
            person: if chance.u8(..3) == 0 { 0 } else { number % PEOPLE },
            skew_seconds: chance.i64(-100_000_000..100_000_000),
            ..Workplace::default()
        });
        Self {
            clones: clones.collect(),
            sites: S::new(count),
            server: RefCell::default(),
            keys: (0..PEOPLE).map(deeds::keys).collect(),
            misfortune: 0.into(),
            may_rewind: chance.u8(..4) == 0,
            has_tasks: seed % 2 == 1,
            chance: chance.into(),
            ledger: RefCell::default(),
        }
    }

    pub(super) fn live(&self) {
        self.found(0);
        self.sync(0);
        self.ledger.borrow_mut().record = self.server.borrow().fold.state().record();
        self.misfortune.set([5, 20, 40][self.pick(3)]);
        for _ in 0..40 + self.pick(S::MOST_STEPS) {
            let clone = if self.pick(4) == 0 { 0 } else { self.pick(self.clones.len()) };
            let has_record = !self.clones[clone].witness.borrow().lines.is_empty();
            match self.pick(100) {
                0..30 if !has_record => self.found(clone),
                _ if !has_record => drop(self.sync(clone)),
                0..58 => self.write(clone),
                58..86 => drop(self.sync(clone)),
                86..93 => self.forge(clone),
                93..95 => self.deliver_late_push(),
                95..97 => self.clones[clone].is_cut_off.update(|is| !is),
                97 => self.sites.snapshots(clone).discard(),
                _ => self.rewind_remote(),
            }
            if self.has_tasks && self.pick(3) > 0 {
                self.work(if self.pick(3) == 0 { 0 } else { self.pick(self.clones.len()) });
            }
        }
        self.settle();
    }

    /// Ends all failures, and checks that everything comes right.
    fn settle(&self) {
        self.misfortune.set(0);
        self.clones.iter().for_each(|clone| clone.is_cut_off.set(false));
        let is_calm = |_| {
            let before = self.sites.server().tips().unwrap();
            let failures = (0..self.clones.len()).filter(|clone| !self.sync(*clone)).count();
            failures == 0 && before == self.sites.server().tips().unwrap()
        };
        assert!((0..12).any(is_calm), "the clones do not settle");

        let (server, ledger) = (self.server.borrow(), self.ledger.borrow());
        assert!(ledger.promised.is_subset(&server.events), "an acknowledged event is lost");
        server.check_erased();
        for (number, clone) in self.clones.iter().enumerate() {
            let witness = clone.witness.borrow();
            assert!(witness.lines == server.lines, "clone {number} has another chain");
            assert_eq!(witness.bodies, server.bodies, "clone {number} has other receipts");
            let process = self.process(number);
            let view = process.replica().view().unwrap();
            assert_eq!(
                view.fold().digest(),
                server.fold.digest(),
                "clone {number} has another state"
            );
            assert_eq!(view.shared().events, server.lines.len(), "clone {number} has local events");
        }
        let state = server.fold.state();
        self.check_work(state, &model::check(state, &ledger.signed));
        for problem in self.process(0).replica().verify().unwrap().problems {
            let is_explained = ledger.was_rewound
                || ledger.forged.contains(&problem.event)
                || ["sign", "can decide", "missing or damaged"]
                    .iter()
                    .any(|it| problem.why.contains(it))
                || problem.why.contains("has not joined");
            assert!(is_explained, "an honest event is called bad: {problem:?}");
        }
        drop(ledger);
        self.count_ends(state);
        for step in (0..state.events()).filter_map(|place| state.step(place)) {
            match step.outcome {
                Outcome::Accepted(act) => self.count(&format!("accepted {}", act.kind())),
                _ => self.count("refused"),
            }
        }
        if state.org().trust() == tenet_state::Trust::Signed {
            self.count("ended with signatures required");
        }
    }

    fn process(&self, clone: usize) -> Process<'_> {
        use Fault::*;
        let fault =
            self.is_unlucky().then(|| [Crash, TornWrite, FullDisk, DamagedSnapshot][self.pick(4)]);
        let site = (self.sites.store(clone), self.sites.snapshots(clone));
        Process::new(site, fault, self.chance.borrow_mut().fork())
    }

    /// Notes how a run of the program ended, and checks the clone that it ran in.
    fn after<T>(
        &self,
        clone: usize,
        process: &Process,
        what: String,
        outcome: &Result<T, ReplicaError>,
    ) {
        let (fault, error) = (process.struck(), outcome.as_ref().err().map(ToString::to_string));
        fault.iter().for_each(|fault| self.count(&format!("{fault:?}")));
        self.tell(format!("clone {clone}: {what}: fault {fault:?}, error {error:?}"));
        self.check(clone);
    }

    fn check(&self, clone: usize) {
        let store = self.sites.store(clone);
        let mut witness = self.clones[clone].witness.borrow_mut();
        let had = std::mem::take(&mut witness.bodies);
        witness.observe(store);
        witness.check_receipts(&had, &self.ledger.borrow().doomed);
        let acknowledged = self.clones[clone].acknowledged.borrow();
        assert!(acknowledged.is_subset(&witness.events), "an acknowledged event is lost");
        // Not always, since looking brings the snapshot up to date.
        if self.pick(4) == 0 && store.tips().unwrap().contains_key(&Slot::Record) {
            let site = (store, self.sites.snapshots(clone));
            let process = Process::new(site, None, Rng::with_seed(0));
            let digest = process.replica().view_of_any().unwrap().fold().digest();
            assert_eq!(digest, witness.fold.digest(), "the snapshot disagrees with the record");
        }
    }

    fn check_server(&self) {
        let (mut server, ledger) = (self.server.borrow_mut(), self.ledger.borrow());
        let had = std::mem::take(&mut server.bodies);
        let only_grew = server.observe(self.sites.server());
        if !ledger.was_rewound {
            assert!(only_grew, "shared history was changed");
            server.check_receipts(&had, &ledger.doomed);
            server.check_erased();
        }
    }

    fn pick(&self, among: usize) -> usize {
        self.chance.borrow_mut().usize(..among)
    }

    fn is_unlucky(&self) -> bool {
        self.pick(100) < self.misfortune.get().into()
    }

    fn tell(&self, what: String) {
        self.ledger.borrow_mut().story.push(what);
    }

    fn count(&self, what: &str) {
        *self.ledger.borrow_mut().seen.entry(what.to_owned()).or_default() += 1;
    }

    pub(super) fn story(&self) -> String {
        self.ledger.borrow().story.join("\n")
    }

    pub(super) fn seen(&self) -> Seen {
        self.ledger.borrow().seen.clone()
    }
}
