mod batch;
mod discover;
mod ingest;
mod kept;
mod lookup;
mod options;
mod overlay;
mod refresh;
mod settings;
mod skip;
mod wording;

use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use rustc_hash::FxHashMap;
use tenet_git::{Checkout, GitError, Ground};
use tenet_syntax::{Facts, Language, Symbol, SymbolId};

pub use self::settings::{SettingsError, check_settings, parse_settings, read_settings};
pub use lookup::without_repeat;
pub use lookup::{FileSize, Posting, Totals};
pub use options::{Options, Phase, Progress};
pub use overlay::Overlay;
pub use skip::Skip;
pub use wording::{Spelling, Wording};

use self::kept::Kept;
use crate::observed;
use crate::resolve::Layout;
use crate::scip::Store;
use crate::store::{BlobKey, Content, Entry, Segment};

const MAX_ATTEMPTS: usize = 5;

struct Abandoned;

/// Ends a query that met damage or a changed file, for [`Index::read`] to run it again. Going on
/// with an empty answer would break every id that the query already holds. This prints nothing.
fn abandon() -> ! {
    panic::resume_unwind(Box::new(Abandoned))
}

#[derive(Debug, thiserror::Error)]
pub enum IndexError {
    #[error("cannot list the work tree's files: {0}")]
    Discovery(#[from] GitError),
    #[error(transparent)]
    Settings(#[from] settings::SettingsError),
    #[error("the files or the cache changed under each of {MAX_ATTEMPTS} attempts to read them")]
    Unsettled,
}

/// A path's place in one [`Index`]. Ids are in order of path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub(crate) u32);

impl FileId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SymbolRef {
    pub file: FileId,
    pub symbol: SymbolId,
}

/// The work tree as it was a moment ago. Facts and postings are read from disk when asked for.
pub struct Index {
    root: PathBuf,
    entries: Vec<Entry>,
    languages: Vec<Language>,
    tests: OnceLock<Vec<bool>>,
    segments: Vec<Segment>,
    segment_places: FxHashMap<u64, usize>,
    /// By segment and slot, the first file that holds the blob.
    holders: Vec<Vec<Option<FileId>>>,
    /// By file, the next one with the same blob.
    twins: Vec<Option<FileId>>,
    kept: Kept,
    pub(crate) layout: Layout,
    pub(crate) scip_path: PathBuf,
    /// When the compiler's edges and the observed calls were last written.
    import_times: [Option<SystemTime>; 2],
    scip: OnceLock<Store>,
    pub(crate) observed: OnceLock<Vec<observed::Call>>,
    overlay: Overlay,
    parsed: usize,
    unsaved: Option<String>,
}

impl Index {
    /// Brings the index up to date and runs `query` on it. If the query met a damaged page or a
    /// file that had just changed, its answer is dropped, and it runs again on a mended index.
    pub fn read<T>(
        checkout: &Checkout,
        options: &Options,
        mut query: impl FnMut(&Self) -> T,
    ) -> Result<T, IndexError> {
        let (mut damaged, mut parsed) = (Vec::new(), 0);
        for attempt in 0..MAX_ATTEMPTS {
            let mut fresh = |old: Option<&Self>| {
                let mut refreshed = refresh::refresh(checkout, options, &damaged)?;
                options.overlay.iter().for_each(|overlay| overlay::lay(overlay, &mut refreshed));
                let mut index = Self::new(checkout.root(), refreshed);
                index.overlay = options.overlay.cloned().unwrap_or_default();
                parsed += index.parsed;
                index.parsed = parsed;
                old.into_iter().for_each(|old| index.inherit(old));
                Ok::<_, IndexError>(index)
            };
            let is_current = |old: &Self| {
                let is_same = old.import_times == import_times(&old.scip_path);
                attempt == 0 && !options.verify && is_same && !old.kept.is_full()
            };
            let index = match options.overlay {
                Some(_) => Arc::new(fresh(None)?),
                None => checkout.recall_or_renew(Ground::Files, is_current, fresh)?,
            };
            let is_sound = |index: &Self| !index.segments.iter().any(Segment::is_damaged);
            if options.verify || !damaged.is_empty() {
                index.segments.iter().for_each(|segment| _ = segment.verify());
            }
            if is_sound(&index) {
                index.count_question();
                match panic::catch_unwind(AssertUnwindSafe(|| query(&index))) {
                    Ok(answer) if is_sound(&index) => return Ok(answer),
                    Err(cause) if !cause.is::<Abandoned>() => panic::resume_unwind(cause),
                    _ => {}
                }
            }
            damaged = index.segments.iter().filter(|s| s.is_damaged()).map(|s| s.id).collect();
        }
        Err(IndexError::Unsettled)
    }

    fn new(root: &Path, refreshed: refresh::Refreshed) -> Self {
        let refresh::Refreshed { entries, segments, parsed, scip_path, unsaved } = refreshed;
        let segment_places: FxHashMap<_, _> = segments.iter().map(|s| s.id).zip(0..).collect();
        let mut holders: Vec<_> =
            segments.iter().map(|s| vec![None; s.blob_count() as usize]).collect();
        let mut twins = vec![None; entries.len()];
        for (file, entry) in entries.iter().enumerate().rev() {
            if let Content::Blob(_, location) = entry.content {
                let holder =
                    &mut holders[segment_places[&location.segment]][location.slot as usize];
                twins[file] = holder.replace(FileId(file as u32));
            }
        }
        let kept = Kept::new(entries.len());
        let root = root.to_owned();
        Self {
            root,
            languages: entries.iter().map(|entry| Language::of_path(&entry.path)).collect(),
            tests: OnceLock::new(),
            entries,
            segments,
            segment_places,
            holders,
            twins,
            kept,
            layout: Layout::default(),
            import_times: import_times(&scip_path),
            observed: OnceLock::new(),
            overlay: Overlay::new(),
            scip_path,
            scip: OnceLock::new(),
            parsed,
            unsaved,
        }
    }

    pub(crate) fn scip(&self) -> &Store {
        self.scip.get_or_init(|| Store::open(&self.scip_path))
    }

    /// Gives back the pages of the cache that a pass over many files has read.
    pub(crate) fn release_pages(&self) {
        self.segments.iter().for_each(Segment::release_pages);
    }

    /// How many files had content that the cache lacked.
    pub fn parsed(&self) -> usize {
        self.parsed
    }

    /// Why the cache could not be written. The answers are right all the same.
    pub fn unsaved(&self) -> Option<&str> {
        self.unsaved.as_deref()
    }

    /// Every path that git lists, skipped ones too.
    pub fn paths(&self) -> impl ExactSizeIterator<Item = (FileId, &str)> {
        self.entries.iter().enumerate().map(|(file, entry)| (FileId(file as u32), &*entry.path))
    }

    /// The paths that start with `prefix`.
    pub fn paths_from<'a>(
        &'a self,
        prefix: &str,
    ) -> impl Iterator<Item = (FileId, &'a str)> + use<'a> {
        let first = self.entries.partition_point(|entry| &*entry.path < prefix);
        let count = self.entries[first..].partition_point(|entry| entry.path.starts_with(prefix));
        (first..first + count).map(|file| (FileId(file as u32), &*self.entries[file].path))
    }

    /// The files that are indexed.
    pub fn files(&self) -> impl Iterator<Item = FileId> {
        self.paths().map(|(file, _)| file).filter(|&file| self.skip(file).is_none())
    }

    pub fn file(&self, path: &str) -> Option<FileId> {
        self.entries
            .binary_search_by(|entry| (*entry.path).cmp(path))
            .ok()
            .map(|file| FileId(file as u32))
    }

    pub fn is_folder(&self, path: &str) -> bool {
        path.is_empty() || self.paths_from(&format!("{path}/")).next().is_some()
    }

    pub fn path(&self, file: FileId) -> &str {
        &self.entries[file.index()].path
    }

    pub fn language(&self, file: FileId) -> Language {
        self.languages[file.index()]
    }

    /// As [`crate::is_test_path`], for a caller that asks of many files.
    pub fn is_test(&self, file: FileId) -> bool {
        let all = || self.paths().map(|(_, path)| crate::is_test_path(path)).collect();
        self.tests.get_or_init(all)[file.index()]
    }

    /// The files of settings that are not taken as they are written, each with why.
    pub fn misread_settings(&self) -> Vec<(FileId, String)> {
        let broken = crate::resolve::broken_manifests(self);
        let broken = broken.map(|file| {
            (file, "imports are resolved without it, as it cannot be parsed".to_owned())
        });
        settings::unknown_keys(self).into_iter().chain(broken).collect()
    }

    /// Why a path is not indexed.
    pub fn skip(&self, file: FileId) -> Option<&Skip> {
        match &self.entries[file.index()].content {
            Content::Skipped(why) => Some(why),
            Content::Blob(..) => None,
        }
    }

    /// As [`Self::facts`], for a caller that goes through more files than it wants to keep.
    pub fn load_facts(&self, file: FileId) -> Facts {
        let Some((segment, blob)) = self.blob(file) else { return Facts::default() };
        segment
            .facts(&blob)
            .and_then(|bytes| postcard::from_bytes(bytes).ok())
            .unwrap_or_else(|| abandon())
    }

    /// The text that the file's spans count in. Empty for a skipped file.
    pub fn source(&self, file: FileId) -> String {
        let Content::Blob(key, _) = self.entries[file.index()].content else {
            return String::new();
        };
        let unwritten = self.overlay.get(self.path(file)).cloned();
        let bytes =
            unwritten.unwrap_or_else(|| std::fs::read(self.root.join(self.path(file))).ok());
        let bytes = bytes.filter(|bytes| BlobKey::of(self.language(file), bytes) == key);
        let text = bytes
            .as_deref()
            .and_then(|bytes| tenet_syntax::text_of(self.language(file), bytes).ok());
        text.map_or_else(|| abandon(), String::from)
    }

    pub fn symbol(&self, symbol: SymbolRef) -> &Symbol {
        self.facts(symbol.file).symbol(symbol.symbol)
    }

    /// `Outer.inner`.
    pub fn name(&self, symbol: SymbolRef) -> &str {
        self.facts(symbol.file).name(self.symbol(symbol).qualified)
    }

    pub fn symbols_in(&self, file: FileId) -> impl Iterator<Item = SymbolRef> + use<> {
        self.facts(file).symbol_ids().map(move |symbol| SymbolRef { file, symbol })
    }
}

fn import_times(scip_path: &Path) -> [Option<SystemTime>; 2] {
    let paths = [scip_path, &scip_path.with_file_name(observed::CALLS_FILE)];
    paths.map(|path| path.metadata().and_then(|it| it.modified()).ok())
}
