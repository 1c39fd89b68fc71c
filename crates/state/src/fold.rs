use std::sync::Arc;

use jiff::Timestamp;
use tenet_record::{
    Actor, Digest, Event, EventId, FORMAT, Line, RecordError, RequestId, Run, Signed,
};

use crate::judge::{Judgment, Ruling};
use crate::tables::{Table, Tables, Tag};
use crate::{Act, Changes, Home, Mark, Outcome, Refusal, Rows, State, Step};

/// The version of the rules that this build decides by.
pub const RULES: u32 = 1;

/// The running hash after each line of the chain.
const HASHES: Table<Digest, ()> = Table::new(Tag::Hashes);
/// The lines that are undecided.
const HELD: Table<usize, (usize, Line, Home)> = Table::new(Tag::Held);

/// A state, which takes one line after another.
#[derive(Clone, Default)]
pub struct Fold {
    pub(crate) state: State,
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
    /// How much of the chain the remote has.
    pub shared: Mark,
    /// The keys that will sign it.
    pub signers: Vec<Signed>,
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
    /// Goes on from the rows of an earlier fold.
    pub fn resume(rows: Arc<dyn Rows>) -> Self {
        Self { state: State::from_tables(Tables { kept: Some(rows), ..Tables::default() }) }
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    /// What differs from the rows that it resumed, or all its rows if [`Fold::is_resumed`] is false.
    pub fn changes(&self) -> &Changes {
        &self.state.tables.changes
    }

    pub fn is_resumed(&self) -> bool {
        self.state.tables.kept.is_some()
    }

    /// Equal for two folds of the same lines, however each got there. It reads every row.
    pub fn digest(&self) -> Digest {
        let mut state = self.state.clone();
        state.keep_progress();
        let rows = (0..Tag::Head as u8).flat_map(|tag| state.tables.scan(&[tag]));
        Digest::of(rows.flat_map(|(key, value)| [key, value]).collect::<Vec<_>>().concat())
    }

    /// An error while the state is only that before an event which this build cannot judge.
    pub fn check_decided(&self) -> Result<(), Halt> {
        match self.state.progress.halted.clone() {
            Some((event, why)) => Err(Halt::Upgrade { event, why }),
            None => Ok(()),
        }
    }

    /// Whether the chain that was read begins with these lines.
    pub fn has(&self, lines: Run) -> bool {
        lines.count == 0 || self.state.tables.get(HASHES, lines.hash).is_some()
    }

    /// Takes the next line of the chain, whatever it holds. It gives the reason if that is refused.
    pub fn read(&mut self, line: &Line) -> Result<Option<Refusal>, Halt> {
        self.read_from(Home::Git, line)
    }

    /// As [`Self::read`], from either store.
    pub fn read_from(&mut self, home: Home, line: &Line) -> Result<Option<Refusal>, Halt> {
        if let (Home::Git, Some(ledger)) = (home, &mut self.state.progress.stores.adopted)
            && let Some(row) = line.row()
        {
            // Its place in the history is the one that it names.
            ledger.returned = ledger.returned.then(row.id());
            self.lengthen_chain(line.id());
            return Ok(None);
        }
        let judgment = self.state.judge((line, home), line.signers(), true)?;
        self.take((line, home), judgment)
    }

    /// The unsigned line for an act that the rules allow, which the state then includes.
    pub fn write(
        &mut self,
        stamp: Stamp,
        entity: Option<Digest>,
        act: &Act,
    ) -> Result<Line, WriteError> {
        let (progress, home) = (&self.state.progress, self.state.home_of(act));
        let chain = progress.mark.chain;
        let (base, prev, across) = match home {
            Home::Ledger => (chain.hash, None, Some(chain.count)),
            Home::Git => (
                stamp.shared.chain.hash,
                progress.last.filter(|_| chain.count > stamp.shared.chain.count),
                self.state.ledger().map(|ledger| ledger.rows.count),
            ),
        };
        let line = Line::encode(&Event {
            format: FORMAT,
            rules: RULES,
            record: self.state.record(),
            kind: act.kind().to_owned(),
            critical: act.is_critical(),
            entity,
            actor: stamp.actor,
            time: stamp.time,
            request: stamp.request,
            base,
            prev,
            across,
            body: act.body().map_err(RecordError::from)?,
        })?;
        let judgment = self.state.judge((&line, home), Ok(stamp.signers), true)?;
        match &judgment.ruling {
            Ruling::Refused(refusal) => return Err(refusal.clone().into()),
            Ruling::Undecided => self.check_decided()?,
            _ => {}
        }
        self.take((&line, home), judgment)?;
        Ok(line)
    }

    fn take(&mut self, line: (&Line, Home), judgment: Judgment) -> Result<Option<Refusal>, Halt> {
        let (id, place) = (judgment.id, self.state.progress.mark.events);
        let refusal = self.keep(place, line, judgment);
        let progress = &mut self.state.progress;
        progress.mark.events += 1;
        match (line.1, &mut progress.stores.adopted) {
            (Home::Ledger, Some(ledger)) => {
                (ledger.rows, ledger.settled) = (ledger.rows.then(id), progress.mark.chain.count);
            }
            (_, ledger) => {
                ledger.iter_mut().for_each(|ledger| ledger.returned = ledger.copied);
                progress.last = Some(id);
                self.lengthen_chain(id);
            }
        }
        self.release()?;
        Ok(refusal)
    }

    fn lengthen_chain(&mut self, line: EventId) {
        let chain = self.state.chain().then(line);
        self.state.tables.put(HASHES, chain.hash, &());
        self.state.progress.mark.chain = chain;
    }

    fn keep(
        &mut self,
        place: usize,
        (line, home): (&Line, Home),
        judgment: Judgment,
    ) -> Option<Refusal> {
        let flaw = self.flaw(&judgment);
        let Judgment { id, envelope, keys, ruling, .. } = judgment;
        let (outcome, refusal) = match ruling {
            Ruling::Accepted(act) => (Outcome::Accepted(act), None),
            Ruling::Carried => (Outcome::Carried, None),
            Ruling::Refused(refusal) => (Outcome::Refused(refusal.to_string()), Some(refusal)),
            Ruling::Undecided => (Outcome::Undecided, None),
        };
        if outcome == Outcome::Undecided {
            self.state.tables.put(HELD, place, &(place, line.clone(), home));
        } else if !refusal.as_ref().is_some_and(Refusal::is_about_signatures) {
            self.state.put_seen(id);
        }
        self.state.put_step(&Step { place, id, home, envelope, keys, outcome, flaw });
        refusal
    }

    /// Once the board has dismissed the event that halted the fold, the lines after it count.
    fn release(&mut self) -> Result<(), Halt> {
        let halted = &self.state.progress.halted;
        if !halted.as_ref().is_some_and(|(event, _)| self.state.is_dismissed(*event)) {
            return Ok(());
        }
        self.state.progress.halted = None;
        for (place, line, home) in self.state.tables.values(HELD, ()) {
            self.state.tables.remove(HELD, place);
            let judgment = self.state.judge((&line, home), line.signers(), false)?;
            self.keep(place, (&line, home), judgment);
        }
        Ok(())
    }

    fn flaw(&self, judgment: &Judgment) -> Option<String> {
        let author = judgment.envelope.as_ref().and_then(|envelope| envelope.author.as_ref());
        let person = author.and_then(|author| self.state.org().person(author.person));
        let is_known =
            |base| base == Run::default().hash || self.state.tables.get(HASHES, base).is_some();
        let is_absent = |event| self.state.steps_of(event).next().is_none();
        match &judgment.ruling {
            Ruling::Undecided => None,
            Ruling::Refused(refusal) if refusal.is_flaw() => Some(refusal.to_string()),
            Ruling::Refused(refusal @ Refusal::NotASigner { .. })
                if person.is_none_or(|person| !person.was_seated) =>
            {
                Some(refusal.to_string())
            }
            // A proposal can travel in a file, without the event before it.
            Ruling::Accepted(act) if act.is_decision() && judgment.prev.is_some_and(is_absent) => {
                Some("the event that its writer made before it is missing".to_owned())
            }
            _ => judgment.base.filter(|base| !is_known(*base)).map(|_| {
                "its writer had seen shared events that are not before it, or not in this order"
                    .to_owned()
            }),
        }
    }
}
