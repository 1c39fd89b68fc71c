//! What a term is worth in each file and passage that holds it, whatever the task.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;
use tenet_graph::{FileId, Index, Posting, SymbolId, Term};

use super::Role;
use crate::bm25::{by_length, rarity, saturate};
use crate::census::Census;

// What one use of a term counts for in each field, in uses in a body of the mean length.
const NAME: f32 = 8.0;
const OWNER: f32 = 1.0;
const DOC: f32 = 1.0;
/// The text between a file's symbols is mostly imports, and a field is small.
const MINOR: f32 = 0.6;
/// With uses scaled by this, ten of them count for much more than one.
const OFTEN: f32 = 0.2;
/// A term in fewer passages is quick to read again, and is seldom asked for twice.
const COMMON_PASSAGES: usize = 16;
const MAX_KEPT_BYTES: usize = 64 << 20;

/// Scores terms, and keeps the common ones for the next task.
pub(super) struct Collection {
    census: Arc<Census>,
    sources: usize,
    mean_source: f32,
    mean_symbols: f32,
    /// With their bytes.
    kept: Mutex<(FxHashMap<Term, Arc<Holders>>, usize)>,
}

pub(super) struct Holders {
    pub(super) rarity: f32,
    /// In order.
    pub(super) files: Vec<Holder>,
    passages: Vec<Held>,
}

/// Each count is saturated.
pub(super) struct Holder {
    pub(super) file: FileId,
    pub(super) uses: f32,
    pub(super) often: f32,
    pub(super) names: f32,
    passages: Range<u32>,
}

pub(super) struct Held {
    pub(super) symbol: Option<SymbolId>,
    pub(super) score: f32,
    pub(super) is_test: bool,
}

impl Holders {
    pub(super) fn passages(&self, Holder { passages, .. }: &Holder) -> &[Held] {
        &self.passages[passages.start as usize..passages.end as usize]
    }
}

impl Collection {
    pub(super) fn of(index: &Index) -> Arc<Self> {
        index.derived(|| {
            let (census, mut count, mut words, mut symbols) = (Census::of(index), 0, 0.0, 0.0);
            for size in census.sources.iter().filter(|size| size.words > 0) {
                (count, words, symbols) =
                    (count + 1, words + size.words as f32, symbols + size.symbols as f32);
            }
            let mean_file = census.totals.words as f32 / census.totals.files.max(1) as f32;
            let mean_source = if count == 0 { mean_file } else { words / count as f32 };
            let mean_symbols = symbols / count.max(1) as f32;
            Self { census, sources: count, mean_source, mean_symbols, kept: Mutex::default() }
        })
    }

    pub(super) fn holders(&self, index: &Index, term: Term) -> Arc<Holders> {
        let kept = || self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(holders) = kept().0.get(&term) {
            return holders.clone();
        }
        let holders = Arc::new(self.score(&index.postings(term)));
        let (terms, bytes) = &mut *kept();
        if holders.passages.len() >= COMMON_PASSAGES && *bytes < MAX_KEPT_BYTES {
            *bytes += size_of_val(&*holders.files) + size_of_val(&*holders.passages);
            terms.insert(term, holders.clone());
        }
        holders
    }

    fn score(&self, postings: &[Posting]) -> Holders {
        let mut end = 0;
        let files = postings.chunk_by(|a, b| a.file == b.file).map(|all| {
            let (file, start) = (all[0].file, end);
            end += all.len() as u32;
            let uses = all.iter().map(|it| f32::from(it.hits.body) + f32::from(it.hits.doc)).sum();
            let uses = by_length(uses, all[0].file_words as f32, self.mean_source, 0.75);
            let names = all.iter().filter(|it| it.hits.name && !it.passage.is_test()).count();
            let symbols = self.census.passages(file).len() - 1;
            let names = by_length(names as f32, symbols as f32, self.mean_symbols, 0.5);
            let [uses, often, names] = [uses, OFTEN * uses, names].map(saturate);
            Holder { file, uses, often, names, passages: start..end }
        });
        let mut files = Vec::from_iter(files);
        files.shrink_to_fit();
        // Mostly that among source files: tests, manuals and translations can outnumber them tenfold.
        let sources = files.iter().filter(|it| self.census.roles[it.file.index()] == Role::Source);
        let rarity = 0.75 * rarity(sources.count(), self.sources)
            + 0.25 * rarity(files.len(), self.census.totals.files);
        Holders { rarity, files, passages: self.in_passages(postings) }
    }

    fn in_passages(&self, postings: &[Posting]) -> Vec<Held> {
        let totals = self.census.totals;
        let mean_symbol = totals.symbol_words as f32 / totals.symbols.max(1) as f32;
        let mean_file = totals.words as f32 / totals.files.max(1) as f32;
        let mean_rest = mean_file.min(8.0 * mean_symbol.max(25.0));
        let rarity = rarity(postings.len(), totals.files + totals.symbols);
        let held = |&Posting { symbol, hits, passage, file_words, .. }: &Posting| {
            let text = f32::from(hits.body) + DOC * f32::from(hits.doc);
            let mean = if symbol.is_some() { 2.0 * mean_symbol } else { mean_rest };
            let count = by_length(text, passage.words.into(), mean, 0.6)
                + by_length(NAME * f32::from(hits.name), passage.name_terms.into(), 2.0, 0.75)
                + OWNER * f32::from(hits.owner);
            let is_minor =
                passage.is_part() || (symbol.is_none() && u32::from(passage.words) < file_words);
            let score = rarity * saturate(count) * if is_minor { MINOR } else { 1.0 };
            Held { symbol, score, is_test: passage.is_test() }
        };
        postings.iter().map(held).collect()
    }
}
