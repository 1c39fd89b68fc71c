//! The key of each symbol's passage, kept so that a query need not read every file to know it.

use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use tenet_graph::{FileId, Index, SymbolId, SymbolRef, is_test_path};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::sealed::{self, Sealed};
use super::{Store, TextKey};
use crate::passage;

/// The symbols that get a vector: those of code, but for tests and the parts of another symbol.
pub struct Listing {
    files: Vec<(FileId, FileKey)>,
    saved: Saved,
}

/// All that a file's passages depend on, hashed.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct FileKey(u64);

#[derive(Default, Serialize, Deserialize)]
struct Saved {
    root: PathBuf,
    files: FxHashMap<FileKey, Vec<(SymbolId, TextKey)>>,
}

impl Listing {
    pub(super) fn refresh(path: &Path, root: &Path, index: &Index) -> Self {
        let files = index.files().filter(|&file| index.language(file).is_code());
        let files = files.filter(|&file| !is_test_path(index.path(file))).filter_map(|file| {
            let seed = index.content_key(file)? ^ passage::VERSION;
            Some((file, FileKey(xxh3_64_with_seed(index.path(file).as_bytes(), seed))))
        });
        let files: Vec<_> = files.collect();
        let mut saved = Saved { root: root.to_owned(), ..read(path).unwrap_or_default() };
        let new: Vec<_> = files.iter().filter(|(_, key)| !saved.files.contains_key(key)).collect();
        if !new.is_empty() || saved.files.len() != files.len() {
            let current: FxHashSet<_> = files.iter().map(|(_, key)| key).collect();
            saved.files.retain(|key, _| current.contains(key));
            saved.files.par_extend(new.par_iter().map(|&&(file, key)| {
                let passages = passages(index, file).into_iter();
                (key, passages.map(|(symbol, text)| (symbol, TextKey::of(&text))).collect())
            }));
            // It only saves time. This makes no folder, so it cannot undo a `forget`.
            if let (Some(folder), Ok(body)) = (path.parent(), postcard::to_stdvec(&saved)) {
                sealed::write(folder, &body, |_| path.to_owned()).ok();
            }
        }
        Self { files, saved }
    }

    /// In order of file and symbol.
    pub fn symbols(&self) -> impl Iterator<Item = (SymbolRef, TextKey)> {
        self.files.iter().flat_map(|&(file, key)| {
            let symbols = self.saved.files[&key].iter();
            symbols.map(move |&(symbol, key)| (SymbolRef { file, symbol }, key))
        })
    }

    /// The passages that `store` lacks, each once.
    pub fn missing(&self, index: &Index, store: &Store) -> Vec<String> {
        let lacking = self.symbols().filter(|&(_, key)| !store.contains(key));
        let mut files: Vec<_> = lacking.map(|(symbol, _)| symbol.file).collect();
        files.dedup();
        let mut texts: Vec<_> =
            files.par_iter().flat_map_iter(|&file| passages(index, file)).map(|it| it.1).collect();
        let mut seen = FxHashSet::default();
        texts.retain(|text| !store.contains(TextKey::of(text)) && seen.insert(TextKey::of(text)));
        texts
    }
}

/// Those of a saved listing. One whose work tree is gone is removed, and has none.
pub(super) fn keys_in_use(path: &Path) -> Vec<TextKey> {
    let Some(saved) = read(path).filter(|saved| saved.root.exists()) else {
        fs::remove_file(path).ok();
        return Vec::new();
    };
    saved.files.into_values().flatten().map(|(_, key)| key).collect()
}

fn read(path: &Path) -> Option<Saved> {
    postcard::from_bytes(&Sealed::open(path).ok()?).ok()
}

fn passages(index: &Index, file: FileId) -> Vec<(SymbolId, String)> {
    let (facts, source) = (index.load_facts(file), index.source(file));
    let symbols = facts.symbol_ids().filter(|&symbol| {
        let symbol = facts.symbol(symbol);
        !symbol.is_test && !symbol.kind.is_part()
    });
    symbols.map(|symbol| (symbol, passage(index.path(file), &facts, &source, symbol))).collect()
}
