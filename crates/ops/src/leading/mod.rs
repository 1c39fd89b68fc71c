//! One leader for each owner.
//!
//! Its [`Lease`](lease::Lease) is one value in the remote or the ledger, which it keeps replacing. No
//! clocks are compared. A leader counts its time from before it sent a renewal, and another server
//! counts from after it first saw that renewal, so the first always runs out before the second.

mod candidacy;
pub(crate) mod lease;

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime};

pub use self::candidacy::Candidacy;

/// What a server can prove of its lease. Asking never waits for the network.
#[derive(Default)]
pub struct Tenure {
    proof: Mutex<Option<Proof>>,
    terms: AtomicUsize,
}

#[derive(Clone, Copy)]
struct Proof {
    token: u64,
    asked: Moment,
    lasts: Duration,
}

/// One clock stands still while the machine sleeps, and the other can be set back.
#[derive(Clone, Copy)]
struct Moment(Instant, SystemTime);

/// The leave to act under one token, for as long as that is proven.
pub struct Term {
    tenure: Arc<Tenure>,
    pub token: u64,
}

impl Moment {
    fn now() -> Self {
        Self(Instant::now(), SystemTime::now())
    }

    fn elapsed(self) -> Duration {
        self.0.elapsed().max(self.1.elapsed().unwrap_or_default())
    }
}

impl Tenure {
    fn proof(&self) -> MutexGuard<'_, Option<Proof>> {
        self.proof.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn token(&self) -> Option<u64> {
        self.proof().filter(|it| it.asked.elapsed() < it.lasts).map(|it| it.token)
    }

    /// Absent unless it leads now.
    pub fn term(self: &Arc<Self>) -> Option<Term> {
        // Counted first, so that a resignation cannot miss it.
        self.terms.fetch_add(1, SeqCst);
        let mut term = Term { tenure: self.clone(), token: 0 };
        term.token = self.token()?;
        Some(term)
    }

    /// Whether anything is still being done under it.
    pub fn is_in_use(&self) -> bool {
        self.terms.load(SeqCst) > 0
    }
}

impl Term {
    pub fn is_over(&self) -> bool {
        self.tenure.token() != Some(self.token)
    }
}

impl Drop for Term {
    fn drop(&mut self) {
        self.tenure.terms.fetch_sub(1, SeqCst);
    }
}
