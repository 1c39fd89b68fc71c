//! What an index keeps in memory of all that it has decoded, for the next question.

use std::any::{Any, TypeId};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use rustc_hash::FxHashMap;
use tenet_syntax::Facts;

use super::{FileId, Index, Wording};
use crate::Graph;

/// An index that holds more is not asked again. The next starts with nothing.
const MAX_KEPT_BYTES: usize = 256 << 20;
/// About how many times their stored size facts take once they are decoded.
const DECODED: usize = 5;
const MANY_QUESTIONS: usize = 16;

#[derive(Default)]
pub(super) struct Kept {
    files: Vec<OfFile>,
    bytes: AtomicUsize,
    questions: AtomicUsize,
    derived: Mutex<Tables>,
}

/// One of each type.
type Tables = FxHashMap<TypeId, Arc<dyn Any + Send + Sync>>;

/// All of it follows from the file's content and language.
#[derive(Clone, Default)]
struct OfFile {
    facts: OnceLock<Arc<Facts>>,
    wording: OnceLock<Arc<Wording>>,
    source: OnceLock<Arc<str>>,
}

impl Kept {
    pub(super) fn new(files: usize) -> Self {
        Self { files: vec![OfFile::default(); files], ..Self::default() }
    }

    pub(super) fn is_full(&self) -> bool {
        self.bytes.load(Relaxed) > MAX_KEPT_BYTES
    }

    fn tables(&self) -> MutexGuard<'_, Tables> {
        self.derived.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Index {
    /// Takes over what an earlier index kept of the files that are still the same, and its tables if
    /// all are.
    pub(super) fn inherit(&mut self, old: &Self) {
        if old.kept.is_full() {
            return;
        }
        for (before, kept) in old.paths().zip(&old.kept.files) {
            let Some(file) = self.file(before.1) else { continue };
            if self.content_key(file) == old.content_key(before.0) {
                *self.kept.bytes.get_mut() += kept.wording.get().map_or(0, |it| it.size_bytes())
                    + kept.source.get().map_or(0, |it| it.len())
                    + kept.facts.get().map_or(0, |_| DECODED * self.facts_bytes(file));
                self.kept.files[file.index()] = kept.clone();
            }
        }
        let is_same = |(new, before): ((FileId, &str), (FileId, &str))| {
            new.1 == before.1 && self.content_key(new.0) == old.content_key(before.0)
        };
        if (self.paths().len(), self.import_times) == (old.paths().len(), old.import_times)
            && self.paths().zip(old.paths()).all(is_same)
        {
            self.kept.tables().clone_from(&old.kept.tables());
        }
    }

    /// Empty for a skipped file.
    pub fn facts(&self, file: FileId) -> &Facts {
        self.shared_facts(file)
    }

    pub(crate) fn shared_facts(&self, file: FileId) -> &Arc<Facts> {
        self.kept.files[file.index()].facts.get_or_init(|| {
            self.kept.bytes.fetch_add(DECODED * self.facts_bytes(file), Relaxed);
            Arc::new(self.load_facts(file))
        })
    }

    /// As [`Self::source`], for one of the few files that an answer shows or starts from.
    pub fn kept_source(&self, file: FileId) -> &str {
        self.kept.files[file.index()].source.get_or_init(|| {
            let source = self.source(file);
            self.kept.bytes.fetch_add(source.len(), Relaxed);
            source.into()
        })
    }

    pub fn wording(&self, file: FileId) -> &Wording {
        self.kept.files[file.index()].wording.get_or_init(|| {
            let wording = Wording::of(self.kept_source(file));
            self.kept.bytes.fetch_add(wording.size_bytes(), Relaxed);
            Arc::new(wording)
        })
    }

    /// A table that follows from this index alone, worked out when it is first asked for.
    pub fn derived<T: Any + Send + Sync>(&self, work_out: impl FnOnce() -> T) -> Arc<T> {
        self.derived_already().unwrap_or_else(|| {
            let table = Arc::new(work_out());
            self.kept.tables().insert(TypeId::of::<T>(), table.clone());
            table
        })
    }

    pub(crate) fn derived_already<T: Any + Send + Sync>(&self) -> Option<Arc<T>> {
        self.kept.tables().get(&TypeId::of::<T>())?.clone().downcast().ok()
    }

    /// An index that is much asked has its sites resolved on a thread, until another replaces it.
    pub(super) fn count_question(self: &Arc<Self>) {
        if self.kept.questions.fetch_add(1, Relaxed) == MANY_QUESTIONS {
            let index = self.clone();
            // If it cannot start or is abandoned, each question resolves what it needs.
            _ = std::thread::Builder::new()
                .spawn(move || Graph::resolve_ahead(&index, || Arc::strong_count(&index) > 1));
        }
    }
}
