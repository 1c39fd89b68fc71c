//! Answers that a long-lived process may keep, for as long as the kernel reports no change under them.
//!
//! The kernel queues its report before the call that made a change returns, and each question first
//! empties that queue. So a kept answer is never behind a write that has finished.

#[cfg(target_os = "linux")]
mod linux;

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

#[cfg(target_os = "linux")]
use self::linux::Notices;
use crate::Checkout;

/// For what is not reported: git's global settings, and writes through a memory map.
const LIFE: Duration = Duration::from_secs(60);

/// What an answer was worked out from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ground {
    /// The work tree's files, and which of them git lists.
    Files,
    /// `HEAD` and the branches.
    Head,
    /// The refs under `refs/tenet/`.
    Record,
    /// Objects alone, which never change.
    Objects,
}

struct Kept {
    changes: u64,
    time: Instant,
    answer: Arc<dyn Any + Send + Sync>,
}

pub(crate) struct Watch {
    notices: Mutex<Notices>,
    /// One answer of each type.
    kept: Mutex<HashMap<TypeId, Arc<Mutex<Option<Kept>>>>>,
}

/// Other systems report late, or not at all, so nothing is kept there.
#[cfg(not(target_os = "linux"))]
enum Notices {}

#[cfg(not(target_os = "linux"))]
impl Notices {
    fn start(_: &Checkout) -> Option<Self> {
        None
    }

    fn changes(&mut self, _: &Checkout, _: Ground) -> Option<u64> {
        None
    }
}

fn held<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Checkout {
    /// The same work tree, which from now on keeps what is given to [`Self::recall`] if it can.
    pub fn watched(mut self) -> Self {
        let watch =
            |notices| Arc::new(Watch { notices: Mutex::new(notices), kept: Mutex::default() });
        self.watch = Notices::start(&self).map(watch);
        self
    }

    /// The last answer of this type if its ground is as it was and it `is_sound`, or else a new one.
    pub fn recall<T: Any + Send + Sync, E>(
        &self,
        ground: Ground,
        is_sound: impl Fn(&T) -> bool,
        work_out: impl FnOnce() -> Result<T, E>,
    ) -> Result<Arc<T>, E> {
        self.recall_or_renew(ground, is_sound, |_| work_out())
    }

    /// As [`Self::recall`], for an answer that can reuse parts of the one that it replaces.
    pub fn recall_or_renew<T: Any + Send + Sync, E>(
        &self,
        ground: Ground,
        is_sound: impl Fn(&T) -> bool,
        work_out: impl FnOnce(Option<&T>) -> Result<T, E>,
    ) -> Result<Arc<T>, E> {
        let Some(watch) = &self.watch else { return work_out(None).map(Arc::new) };
        let place = held(&watch.kept).entry(TypeId::of::<T>()).or_default().clone();
        // Those who ask at once wait for one answer.
        let mut kept = held(&place);
        let Some(changes) = held(&watch.notices).changes(self, ground) else {
            drop(kept);
            return work_out(None).map(Arc::new);
        };
        let old = kept.as_ref().filter(|it| it.changes == changes && it.time.elapsed() < LIFE);
        if let Some(answer) =
            old.and_then(|it| it.answer.clone().downcast().ok()).filter(|it: &Arc<T>| is_sound(it))
        {
            return Ok(answer);
        }
        let old = kept.take();
        let answer = Arc::new(work_out(old.as_ref().and_then(|it| it.answer.downcast_ref()))?);
        *kept = Some(Kept { changes, time: Instant::now(), answer: answer.clone() });
        Ok(answer)
    }
}

impl fmt::Debug for Watch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Watch")
    }
}

#[cfg(test)]
#[cfg(target_os = "linux")]
mod tests {
    use std::cell::Cell;
    use std::fs;

    use super::*;
    use crate::testing::TestRepo;

    /// Whether each ground has changed since the last call.
    fn changes(repo: &TestRepo) -> impl Fn() -> [bool; 3] {
        fn has_changed<const N: usize>(checkout: &Checkout, ground: Ground) -> bool {
            let is_new = Cell::new(false);
            checkout.recall(ground, |_| true, || Ok::<_, ()>([is_new.replace(true); N])).unwrap();
            is_new.get()
        }
        let checkout = repo.checkout().watched();
        assert!(
            checkout.watch.is_some(),
            "the tests' folder is on a file system that reports changes"
        );
        let all = move || {
            [
                has_changed::<1>(&checkout, Ground::Files),
                has_changed::<2>(&checkout, Ground::Head),
                has_changed::<3>(&checkout, Ground::Record),
            ]
        };
        assert_eq!([all(), all()], [[true; 3], [false; 3]]);
        all
    }

    #[test]
    fn every_way_that_a_file_can_come_to_count_is_a_change() {
        let repo = TestRepo::with("//- .gitignore\nout/\n*.o\n//- src/a.py\npass\n");
        ["out/deep/b.py", "objects/c.o"].iter().for_each(|path| repo.write(path, ""));
        fs::create_dir(repo.root().join("empty")).unwrap();
        let changes = changes(&repo);
        for path in ["src/a.py", "empty/d.py", "objects/e.py", "new/deep/f.py", "new/deep/f.py"] {
            repo.write(path, "x = 1\n");
            assert_eq!([changes()[0], changes()[0]], [true, false], "{path}");
        }
        repo.write("out/deep/b.py", "ignored");
        assert_eq!(changes(), [false; 3]);
        for path in [".gitignore", "out/deep/b.py", ".git/info/exclude"] {
            repo.write(path, "\n");
            assert!(changes()[0], "{path}");
        }
    }

    #[test]
    fn a_ref_changes_only_its_own_ground() {
        let repo = TestRepo::with("//- a.py\npass\n");
        let changes = changes(&repo);
        repo.git(&["update-ref", "refs/tenet/receipts/0", "HEAD"]);
        assert!(changes()[2]);
        repo.git(&["update-ref", "refs/tenet/receipts/1", "HEAD"]);
        assert_eq!(changes(), [false, false, true]);
        repo.git(&["update-ref", "refs/heads/other", "HEAD"]);
        assert_eq!(changes(), [false, true, false]);
        repo.git(&["pack-refs", "--all"]);
        changes();
        repo.git(&["update-ref", "-d", "refs/tenet/receipts/0"]);
        assert!(changes()[2]);
    }
}
