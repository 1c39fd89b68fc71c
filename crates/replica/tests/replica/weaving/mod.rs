//! Seeded histories in two stores. Clones write, fetch and read in any order, with and without the
//! ledger, while it is adopted and abandoned again and again.

mod ledger;

use fastrand::Rng;
use tenet_record::*;
use tenet_replica::*;
use tenet_state::*;

use self::ledger::{Memory, Tables};

const SEEDS: u64 = 12;
const STEPS: usize = 80;

type Decide<'a> = &'a mut dyn FnMut(&mut Transaction) -> Result<(), ReplicaError>;

struct Site<'a> {
    store: MemoryStore,
    snapshots: SqliteSnapshots,
    origin: &'a MemoryStore,
    ledger: &'a Memory,
    _cache: tempfile::TempDir,
}

impl<'a> Site<'a> {
    fn new(origin: &'a MemoryStore, ledger: &'a Memory) -> Self {
        let cache = tempfile::tempdir().unwrap();
        let snapshots = SqliteSnapshots::under(cache.path());
        Self { store: MemoryStore::default(), snapshots, origin, ledger, _cache: cache }
    }

    fn replica(&self) -> Replica<'_> {
        Replica {
            store: &self.store,
            snapshots: &self.snapshots,
            pinned: None,
            ledgers: Some(self.ledger),
        }
    }

    fn remote(&self) -> MemoryRemote<'_> {
        MemoryRemote { clone: &self.store, remote: self.origin }
    }

    /// It does not tell the ledger, so later rows can go before what it pushed.
    fn sync(&self) {
        let options = SyncOptions { may_push: true, remedy: None, pause: &|_| {} };
        self.replica().sync(&self.remote(), &options).unwrap();
    }

    /// In the clone, at the ledger or at the remote, as the program chooses.
    fn write(&self, id: &str, is_contested: bool, decide: Decide) -> Result<(), ReplicaError> {
        let request = Request {
            presence: Presence::Own,
            email: "alice".parse().unwrap(),
            agent: None,
            id: id.parse().unwrap(),
            time: jiff::Timestamp::UNIX_EPOCH,
            keys: Vec::new(),
            cosigners: Vec::new(),
        };
        let replica = self.replica();
        if !is_contested && replica.transact_in_chain(&request, &mut *decide)?.is_some() {
            return Ok(());
        }
        let view = replica.kept().view()?;
        let record = view.state().ledger().and(view.state().record());
        drop(view);
        match record
            .map(|it| replica.enter((it, false), &request, &mut *decide))
            .transpose()?
            .flatten()
        {
            Some(()) => Ok(()),
            None => replica.contest(&self.remote(), &|_| {}, &request, decide),
        }
    }

    fn switch(&self, id: &str) -> Result<(), ReplicaError> {
        self.sync();
        let has_ledger = self.replica().view()?.state().ledger().is_some();
        self.ledger.0.lock().unwrap().is_open = false;
        self.write(id, true, &mut |transaction| {
            if has_ledger {
                return transaction.abandon(false).map(drop);
            }
            let (state, rows) = (transaction.state()?, transaction.view.busy_lines()?);
            let epoch = state.abandoned().len() + 1;
            *self.ledger.0.lock().unwrap() =
                Tables { epoch, is_open: true, rows, ..Tables::default() };
            let (record, cutover) = (state.record().unwrap(), Cutover { rows: state.busy() });
            transaction.act(record.0, &Act::Cutover(cutover)).map(drop)
        })
    }

    fn digest(&self) -> Digest {
        let view = self.replica().view().unwrap();
        assert_eq!(view.lag(), None);
        view.fold().digest()
    }
}

fn file(transaction: &mut Transaction, text: &str) -> Result<(), ReplicaError> {
    let digest = transaction.file(text.as_bytes())?;
    transaction.act(digest, &Act::Filing(Filing {})).map(drop)
}

fn create(transaction: &mut Transaction, text: &str) -> Result<(), ReplicaError> {
    let work = crate::simulation::work(transaction.file(text.as_bytes())?, Asks::Judgment, 1);
    let admission = Admission { work, after: Vec::new(), priority: 0, data: DataClass::Internal };
    transaction.act(Digest::of(text), &Act::Admission(admission)).map(drop)
}

fn run(seed: u64) -> (usize, usize) {
    let (origin, ledger, mut chance) =
        (MemoryStore::default(), Memory::default(), Rng::with_seed(seed));
    let sites = [(); 3].map(|()| Site::new(&origin, &ledger));
    sites[0].write("start", false, &mut |it| it.create(Digest::of("")).map(drop)).unwrap();
    sites.iter().for_each(Site::sync);
    let (mut acknowledged, mut retries) = (Vec::new(), 0);
    for step in 0..STEPS {
        let (site, id) = (&sites[chance.usize(..3)], format!("step-{step}"));
        let (filed, task) = (format!("{id} in git"), format!("{id} as a task"));
        let (is_filed, is_task) = match chance.u8(..20) {
            0..4 => (true, false),
            4..9 => (false, true),
            9..12 => (true, true),
            other => {
                match other {
                    12..15 => site.sync(),
                    15..17 => drop(site.replica().view().unwrap()),
                    17 => drop(site.replica().kept().view().unwrap()),
                    18 => site.replica().anchor().unwrap(),
                    _ => site.switch(&id).unwrap(),
                }
                continue;
            }
        };
        let mut decide = |transaction: &mut Transaction| {
            is_filed.then(|| file(transaction, &filed)).transpose()?;
            is_task.then(|| create(transaction, &task)).transpose().map(drop)
        };
        ledger.0.lock().unwrap().failure = (chance.u8(..4) == 0).then(|| chance.bool());
        if let Err(error) = site.write(&id, chance.bool(), &mut decide) {
            assert!(
                matches!(
                    error,
                    ReplicaError::Record(RecordError::Ledger(LedgerError::Unanswered(_)))
                ),
                "{error}"
            );
            retries += 1;
            sites[chance.usize(..3)].write(&id, true, &mut decide).unwrap();
        }
        ledger.0.lock().unwrap().failure = None;
        acknowledged.extend(
            [(is_filed, filed), (is_task, task)].into_iter().filter(|it| it.0).map(|it| it.1),
        );
    }

    let newcomer = Site::new(&origin, &ledger);
    sites.iter().chain(&sites).chain([&newcomer]).for_each(Site::sync);
    assert_eq!(sites.each_ref().map(Site::digest), [newcomer.digest(); 3]);
    let verified = newcomer.replica().verify().unwrap();
    assert_eq!((verified.refused_events, verified.problems.len()), (0, 0), "{verified:?}");
    let view = newcomer.replica().view().unwrap();
    let digests = Vec::from_iter(acknowledged.iter().map(Digest::of));
    assert_eq!(view.receipts(&digests).unwrap().len(), digests.len());
    let moves = 2 * view.state().abandoned().len() + usize::from(view.state().ledger().is_some());
    assert_eq!(view.lines().unwrap().len(), 1 + moves + acknowledged.len());
    (view.state().abandoned().len(), retries)
}

#[test]
fn two_stores_are_one_history_for_every_clone_with_nothing_lost_or_doubled() {
    let runs = (0..SEEDS).inspect(|seed| eprintln!("seed {seed}")).map(run);
    let (abandonments, retries): (Vec<_>, Vec<_>) = runs.unzip();
    assert!(abandonments.iter().any(|it| *it > 1) && retries.iter().any(|it| *it > 1));
}
