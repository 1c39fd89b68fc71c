use tenet_record::{Digest, EventId, RecordId};
use tenet_state::{Order, Outcome, Receipt, Trust};

use crate::{Replica, ReplicaError, View};

/// How many bodies are in memory at once.
const RECEIPTS_AT_ONCE: usize = 128;

#[derive(Debug)]
pub struct Verification {
    pub record: RecordId,
    pub trust: Trust,
    pub events: usize,
    pub local_events: usize,
    /// Accepted, with a signature of a key that was enrolled for its actor at some time.
    pub signed_events: usize,
    pub refused_events: usize,
    pub receipts: usize,
    pub redacted_receipts: usize,
    /// In the order of the chain.
    pub problems: Vec<Problem>,
}

#[derive(Debug)]
pub struct Problem {
    pub place: usize,
    pub event: EventId,
    pub why: String,
}

impl Replica<'_> {
    /// Reads every event and every receipt, and trusts no snapshot.
    pub fn verify(self) -> Result<Verification, ReplicaError> {
        let mut view = View::replayed(self)?;
        view.check()?;
        view.check_no_lag()?;
        let state = view.state();
        let record = state.record().ok_or(ReplicaError::NoRecord)?;
        let (mut problems, mut signed_events) = (Vec::new(), 0);
        for step in (0..state.events()).filter_map(|place| state.step(place)) {
            let author = step.envelope.and_then(|envelope| envelope.author);
            let is_own = |key| {
                let owner = state.org().keys().get(key).map(|key| key.person);
                owner.is_some() && owner == author.as_ref().map(|author| author.person)
            };
            let is_accepted = matches!(step.outcome, Outcome::Accepted(_));
            signed_events += usize::from(is_accepted && step.keys.iter().any(is_own));
            let flaw = step.flaw.filter(|_| !state.is_dismissed(step.id));
            problems.extend(flaw.map(|why| Problem { place: step.place, event: step.id, why }));
        }
        let receipts = state.receipts();
        for receipts in receipts.chunks(RECEIPTS_AT_ONCE) {
            let digests: Vec<Digest> = receipts.iter().map(|receipt| receipt.digest).collect();
            let mut held = self.store.receipts(&view.tips, &digests)?;
            if let Some((ledger, _)) = &view.sight.reached {
                let mut of_rows = ledger.receipts(&digests)?;
                of_rows.retain(|it, _| state.receipt(*it).is_some_and(|it| !it.is_in_git));
                let shared = |order: &Order| {
                    state.steps_of(order.event).all(|it| it.place < view.shared().events)
                };
                for order in
                    of_rows.keys().filter_map(|it| state.receipt(*it)?.redaction).filter(shared)
                {
                    let place = state.steps_of(order.event).next().map_or(0, |step| step.place);
                    let why =
                        "the database has what it redacted, until a `server` login projects it";
                    problems.push(Problem { place, event: order.event, why: why.to_owned() });
                }
                held.extend(of_rows.into_iter().filter(|(it, _)| !state.is_redacted(*it)));
            }
            for receipt in receipts {
                let problem = receipt_problem(receipt, held.contains_key(&receipt.digest));
                let Some((event, why)) = problem.filter(|it| !state.is_dismissed(it.0)) else {
                    continue;
                };
                let place = state.steps_of(event).next().map_or(0, |step| step.place);
                problems.push(Problem { place, event, why });
            }
        }
        problems.sort_by_key(|problem| problem.place);
        let redacted_receipts = state.redacted().len();
        let verification = Verification {
            record,
            trust: state.org().trust(),
            events: state.events(),
            local_events: state.events() - view.shared().events,
            signed_events,
            refused_events: state.tally().refused_events,
            receipts: receipts.len() - redacted_receipts,
            redacted_receipts,
            problems,
        };
        view.replace_snapshot();
        Ok(verification)
    }
}

fn receipt_problem(receipt: &Receipt, is_held: bool) -> Option<(EventId, String)> {
    let digest = receipt.digest.short();
    match (&receipt.redaction, is_held) {
        (None, false) => {
            Some((receipt.event, format!("its receipt {digest} is missing or damaged")))
        }
        (Some(order), true) => {
            Some((order.event, format!("receipt {digest} is redacted, and not yet erased")))
        }
        _ => None,
    }
}
