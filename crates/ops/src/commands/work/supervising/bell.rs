//! What has a loop look for work before its pause is over.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use tenet_state::Home;
use tenet_team::Listener;

use crate::{Code, Context, Error, record};

/// The kinds of event after which no task is ready that was not before.
const QUIET: [&str; 7] = [
    "attempt.claimed",
    "attempt.briefed",
    "attempt.renewed",
    "attempt.remarked",
    "model.called",
    "reading.recorded",
    "receipt.opened",
];

pub(super) struct Bell {
    heard: Arc<Heard>,
    last_pull: Cell<Option<Instant>>,
    _listener: Option<Listener>,
}

#[derive(Default)]
struct Heard {
    of_work: AtomicBool,
    of_git: AtomicBool,
}

impl Bell {
    pub(super) fn of(context: &Context) -> Result<Self, Error> {
        let heard = Arc::<Heard>::default();
        let told = heard.clone();
        let listener = context.listen(move |news| {
            let is_quiet =
                !news.kinds.is_empty() && news.kinds.iter().all(|it| QUIET.contains(&&**it));
            told.of_git.fetch_or(news.store == Home::Git, Relaxed);
            told.of_work.fetch_or(!is_quiet, Relaxed);
        });
        // The first claim fetches the record.
        let listener =
            listener.or_else(|it| if it.code == Code::NoRecord { Ok(None) } else { Err(it) })?;
        Ok(Self { heard, last_pull: Cell::new(None), _listener: listener })
    }

    pub(super) fn has_rung(&self) -> bool {
        self.heard.of_work.swap(false, Relaxed)
    }

    /// A claim in a ledger does not ask the remote, where a clone with no login may have pushed.
    pub(super) fn follow_git(&self, context: &Context, every: Duration) {
        let is_due = self.last_pull.get().is_none_or(|last| last.elapsed() >= every);
        if !self.heard.of_git.swap(false, Relaxed) && !is_due {
            return;
        }
        let view = context.replica().and_then(|it| Ok(it.view_of_any()?));
        if view.is_ok_and(|it| it.state().ledger().is_some() && it.shared().events > 0) {
            // Work goes on while only the remote is down.
            record::pull(context).ok();
        }
        self.last_pull.set(Some(Instant::now()));
    }
}
