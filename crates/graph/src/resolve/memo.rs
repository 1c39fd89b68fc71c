//! Remembers answers without letting the order of questions change them.
//!
//! A question that meets itself gets a blank answer, so what is worked out from that depends on
//! where the cycle was entered. Such answers are tainted, and last only for the current site.

use std::cell::{Cell, RefCell};
use std::hash::Hash;
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

const MAX_DEPTH: u32 = 400;
const RED_ZONE_BYTES: usize = 256 << 10;
const STACK_BYTES: usize = 4 << 20;

#[derive(Default)]
pub(super) struct Trail {
    site: Cell<u32>,
    depth: Cell<u32>,
    tainted: Cell<bool>,
}

impl Trail {
    pub(super) fn next_site(&self) {
        self.site.set(self.site.get() + 1);
    }

    /// Runs `step` one level deeper, unless that is too deep.
    pub(super) fn deeper<T>(&self, step: impl FnOnce() -> T) -> Option<T> {
        let depth = self.depth.get();
        if depth >= MAX_DEPTH {
            self.tainted.set(true);
            return None;
        }
        self.depth.set(depth + 1);
        let answer = stacker::maybe_grow(RED_ZONE_BYTES, STACK_BYTES, step);
        self.depth.set(depth);
        Some(answer)
    }
}

enum Slot<V> {
    Busy,
    Done(V),
    Tainted(V, u32),
}

pub(super) struct Memo<K, V>(RefCell<FxHashMap<K, Slot<V>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<K, V> Memo<K, V> {
    /// Only between sites, when no answer is being worked out.
    pub(super) fn clear(&self) {
        self.0.take();
    }
}

impl<K: Clone + Eq + Hash, V: Clone + Default> Memo<K, V> {
    pub(super) fn get(&self, trail: &Trail, key: K, work_out: impl FnOnce() -> V) -> V {
        {
            let mut slots = self.0.borrow_mut();
            let slot = slots.entry(key.clone()).or_insert(Slot::Tainted(V::default(), u32::MAX));
            match slot {
                Slot::Done(answer) => return answer.clone(),
                Slot::Tainted(answer, site) if *site == trail.site.get() => {
                    trail.tainted.set(true);
                    return answer.clone();
                }
                Slot::Busy => {
                    trail.tainted.set(true);
                    return V::default();
                }
                Slot::Tainted(..) => *slot = Slot::Busy,
            }
        }
        let outer = trail.tainted.replace(false);
        let answer = trail.deeper(work_out).unwrap_or_default();
        let tainted = trail.tainted.get();
        trail.tainted.set(outer | tainted);
        let slot = if tainted {
            Slot::Tainted(answer.clone(), trail.site.get())
        } else {
            Slot::Done(answer.clone())
        };
        self.0.borrow_mut().insert(key, slot);
        answer
    }
}

/// Answers that all resolvers share, for questions that meet no cycle and that many files ask.
pub(super) struct Common<K, V>(Mutex<FxHashMap<K, V>>);

impl<K, V> Default for Common<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone> Common<K, V> {
    pub(super) fn get(&self, key: K, work_out: impl FnOnce() -> V) -> V {
        let known = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(answer) = known().get(&key) {
            return answer.clone();
        }
        let answer = work_out();
        known().insert(key, answer.clone());
        answer
    }
}
