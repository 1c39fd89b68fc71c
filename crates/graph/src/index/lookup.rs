//! Questions that the inverted index answers.

use tenet_syntax::{Problem, SymbolId};

use super::{FileId, Index, SymbolRef};
use crate::store::{Blob, Content, Segment};
use crate::{Hits, Passage, Term};

/// One passage that holds a term.
#[derive(Clone, Copy, Debug)]
pub struct Posting {
    pub file: FileId,
    /// `None` for the text outside every symbol.
    pub symbol: Option<SymbolId>,
    pub passage: Passage,
    pub file_words: u32,
    pub hits: Hits,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Totals {
    pub files: usize,
    pub symbols: usize,
    pub words: u64,
    pub symbol_words: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FileSize {
    pub symbols: u32,
    pub words: u32,
    pub symbol_words: u32,
}

impl Index {
    pub(super) fn blob(&self, file: FileId) -> Option<(&Segment, Blob)> {
        let Content::Blob(_, location) = self.entries[file.index()].content else { return None };
        let segment = &self.segments[self.segment_places[&location.segment]];
        Some((segment, segment.blob(location.slot).unwrap_or_else(|| super::abandon())))
    }

    pub fn totals(&self) -> Totals {
        let blobs = self.files().filter_map(|file| self.blob(file));
        blobs.fold(Totals::default(), |sum, (_, blob)| Totals {
            files: sum.files + 1,
            symbols: sum.symbols + blob.passages as usize - 1,
            words: sum.words + u64::from(blob.words),
            symbol_words: sum.symbol_words + u64::from(blob.symbol_words),
        })
    }

    /// Without a read of its facts. Nothing for a skipped file.
    pub fn size(&self, file: FileId) -> FileSize {
        self.blob(file).map_or_else(FileSize::default, |(_, blob)| FileSize {
            symbols: blob.passages - 1,
            words: blob.words,
            symbol_words: blob.symbol_words,
        })
    }

    pub(crate) fn facts_bytes(&self, file: FileId) -> usize {
        self.blob(file).map_or(0, |(_, blob)| blob.facts_len as usize)
    }

    /// The files that were only partly understood.
    pub fn problems(&self) -> impl Iterator<Item = (FileId, Problem)> {
        let troubled = self
            .files()
            .filter(|&file| self.blob(file).is_some_and(|(_, blob)| blob.has_problem != 0));
        troubled.filter_map(|file| Some((file, self.facts(file).problem?)))
    }

    /// In order of file and symbol.
    pub fn postings(&self, term: Term) -> Vec<Posting> {
        let mut postings = Vec::new();
        for (segment, holders) in self.segments.iter().zip(&self.holders) {
            let mut last = None;
            for (number, hits) in segment.postings(term) {
                let Some(passage) = segment.passage(number) else { break };
                let Some(first) = holders[passage.slot as usize] else { continue };
                let files = std::iter::successors(Some(first), |file| self.twins[file.index()]);
                let known = last.filter(|(slot, _)| *slot == passage.slot);
                last = known.or_else(|| Some((passage.slot, segment.blob(passage.slot)?)));
                let Some((_, blob)) = last else { break };
                let symbol = (number - blob.first_passage).checked_sub(1).map(SymbolId);
                postings.extend(files.map(|file| Posting {
                    file,
                    symbol,
                    passage,
                    file_words: blob.words,
                    hits,
                }));
            }
            if segment.is_damaged() {
                super::abandon();
            }
        }
        postings.sort_by_key(|posting| posting.file);
        postings
    }

    /// Whether any passage has a term.
    pub fn holds(&self, term: Term) -> bool {
        self.segments.iter().zip(&self.holders).any(|(segment, holders)| {
            let mut passages = segment.postings(term).filter_map(|(at, _)| segment.passage(at));
            passages.any(|passage| holders[passage.slot as usize].is_some())
        })
    }

    pub(crate) fn files_with(&self, term: Term) -> impl Iterator<Item = FileId> + use<> {
        self.postings(term).into_iter().map(|posting| posting.file)
    }

    /// The symbols whose own name is exactly this.
    pub fn defining(&self, name: &str) -> impl Iterator<Item = SymbolRef> + use<> {
        let postings = self.postings(Term::defines(name)).into_iter();
        postings
            .filter_map(|posting| Some(SymbolRef { file: posting.file, symbol: posting.symbol? }))
    }

    /// The symbols called `name`, which may be bare (`send`) or qualified (`Mailer.send`,
    /// `Mailer.send#2`). Without a `#` suffix it finds every overload.
    pub fn symbols_named(&self, name: &str) -> Vec<SymbolRef> {
        let plain = without_repeat(name);
        let endings =
            std::iter::once(plain).chain(plain.match_indices('.').map(|(at, _)| &plain[at + 1..]));
        let mut found: Vec<_> = endings.flat_map(|ending| self.defining(ending)).collect();
        found.retain(|&symbol| {
            let qualified = self.name(symbol);
            let qualified = if plain == name { without_repeat(qualified) } else { qualified };
            qualified
                .strip_suffix(name)
                .is_some_and(|outer| outer.is_empty() || outer.ends_with('.'))
        });
        found.sort();
        found
    }

    /// The symbol of exactly this qualified name in a file.
    pub fn symbol_in(&self, file: FileId, qualified: &str) -> Option<SymbolRef> {
        self.symbols_in(file).find(|&symbol| self.name(symbol) == qualified)
    }

    /// Changes with a file's content and with the code that reads it, and so with its facts.
    pub fn content_key(&self, file: FileId) -> Option<u64> {
        let Content::Blob(key, _) = &self.entries[file.index()].content else { return None };
        let reader = xxhash_rust::xxh3::xxh3_64(env!("TENET_INDEX_FORMAT").as_bytes());
        Some(xxhash_rust::xxh3::xxh3_64_with_seed(bytemuck::bytes_of(key), reader))
    }
}

/// `Outer.inner` of `Outer.inner#2`.
pub fn without_repeat(qualified: &str) -> &str {
    match qualified.rsplit_once('#') {
        Some((plain, repeat)) if repeat.parse::<u32>().is_ok() => plain,
        _ => qualified,
    }
}
