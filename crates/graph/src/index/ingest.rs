//! One file's text becomes a blob: its facts, and the postings of its passages.

use std::ops::Range;

use rustc_hash::FxHashMap;
use tenet_syntax::{Facts, Language, Problem, SiteKind, Span, SymbolId, SymbolKind, TypeKind};
use xxhash_rust::xxh3::xxh3_64;

use crate::store::{BlobKey, Hits, Passage, SegmentWriter, TermId};
use crate::{Term, words};

#[derive(Default)]
pub(super) struct Ingester {
    pub(super) writer: SegmentWriter,
    /// Each word is split and stemmed once. Its terms are a range of `word_terms`.
    known_words: FxHashMap<u64, Range<u32>>,
    word_terms: Vec<TermId>,
    /// The open passage's hits, by term, and the terms that have some.
    hits: Vec<Hits>,
    touched: Vec<TermId>,
}

impl Ingester {
    /// Gives the blob's slot.
    pub(super) fn add(&mut self, key: BlobKey, language: Language, text: &str) -> u32 {
        let facts = std::panic::catch_unwind(|| tenet_syntax::extract(language, text))
            .unwrap_or_else(|_| Facts::unread(Problem::Crashed));
        let encoded =
            postcard::to_stdvec(&facts).expect("facts hold nothing that postcard refuses");
        let slot = self.writer.blob(key, &encoded, facts.problem.is_some());

        let mut is_private = vec![false; facts.symbols.len()];
        let private = facts.bindings.iter().filter(|binding| binding.is_private);
        private.filter_map(|binding| binding.symbol).for_each(|id| is_private[id.index()] = true);
        let mut pieces = pieces(&facts, text.len() as u32).into_iter().peekable();
        for symbol in std::iter::once(None).chain(facts.symbol_ids().map(Some)) {
            let doc = symbol.map_or(Span::default(), |id| facts.symbol(id).doc);
            let mut count = 0;
            while let Some((_, piece)) = pieces.next_if(|(owner, _)| *owner == symbol) {
                for (offset, word) in words::words(piece.of(text)) {
                    count += 1;
                    if (doc.start..doc.end).contains(&(piece.start + offset as u32)) {
                        self.word(word, |hits| hits.doc = hits.doc.saturating_add(1));
                    } else {
                        self.word(word, |hits| hits.body = hits.body.saturating_add(1));
                    }
                }
            }
            let passage = match symbol {
                Some(id) => self.name_symbol(&facts, id, is_private[id.index()]),
                None => self.name_uses(&facts),
            };
            let hits = self
                .touched
                .drain(..)
                .map(|term| (term, std::mem::take(&mut self.hits[term.0 as usize])));
            self.writer.passage(passage, count, hits);
        }
        slot
    }

    fn name_symbol(&mut self, facts: &Facts, id: SymbolId, is_private: bool) -> Passage {
        let symbol = facts.symbol(id);
        let name = facts.name(symbol.name);
        self.key(Term::defines(name));
        let terms: usize =
            words::words(name).map(|(_, word)| self.word(word, |hits| hits.name = true)).sum();
        let qualified = facts.name(symbol.qualified);
        for (_, word) in words::words(&qualified[..qualified.rfind(name).unwrap_or_default()]) {
            self.word(word, |hits| hits.owner = true);
        }
        let kind = match symbol.kind {
            SymbolKind::Method => Passage::METHOD,
            SymbolKind::Function if symbol.parent.is_none() => Passage::FUNCTION,
            SymbolKind::Macro => Passage::MACRO,
            kind => u8::from(kind.is_part()) * Passage::PART,
        };
        let flags = kind
            | (u8::from(symbol.is_test) * Passage::TEST)
            | (u8::from(is_private) * Passage::PRIVATE);
        Passage { name_terms: terms.min(255) as u8, flags, ..Passage::default() }
    }

    /// Notes what the file uses and extends, so that resolution finds it without a scan.
    fn name_uses(&mut self, facts: &Facts) -> Passage {
        for site in &facts.sites {
            self.key(Term::mentions(facts.name(site.name)));
            if site.kind == SiteKind::Import {
                self.key(Term::IMPORTS);
            }
        }
        for definition in &facts.types {
            if let TypeKind::Extension(target) = definition.kind {
                self.key(Term::extends(
                    facts.last_name(target).map_or("", |name| facts.name(name)),
                ));
            }
        }
        Passage::default()
    }

    fn key(&mut self, term: Term) {
        let term = self.writer.term(term);
        self.hit(term).name = true;
    }

    /// Gives how many terms the word has.
    fn word(&mut self, word: &str, count: impl Fn(&mut Hits)) -> usize {
        let terms = self.known_words.entry(xxh3_64(word.as_bytes())).or_insert_with(|| {
            let start = self.word_terms.len() as u32;
            self.word_terms
                .extend(words::terms(word).into_iter().map(|term| self.writer.term(term)));
            start..self.word_terms.len() as u32
        });
        let terms = terms.clone();
        terms.clone().for_each(|place| count(self.hit(self.word_terms[place as usize])));
        terms.len()
    }

    fn hit(&mut self, term: TermId) -> &mut Hits {
        let place = term.0 as usize;
        if place >= self.hits.len() {
            self.hits.resize(2 * place + 1, Hits::default());
        }
        if self.hits[place] == Hits::default() {
            self.touched.push(term);
        }
        &mut self.hits[place]
    }
}

/// Cuts the text into pieces, each with the innermost symbol that holds it, in order of symbol.
fn pieces(facts: &Facts, len: u32) -> Vec<(Option<SymbolId>, Span)> {
    let mut symbols: Vec<_> =
        facts.symbol_ids().filter(|&id| !facts.symbol(id).kind.is_part()).collect();
    symbols.sort_by_key(|&id| facts.symbol(id).span.start);
    let (mut pieces, mut open, mut done) = (Vec::new(), vec![(None, len)], 0);
    let starts = symbols.into_iter().map(|id| (Some(id), facts.symbol(id).span));
    for (symbol, span) in starts.chain([(None, Span::new(len, len))]) {
        while let Some(&(owner, end)) = open.last() {
            if done < end.min(span.start) {
                pieces.push((owner, Span::new(done, end.min(span.start))));
                done = end.min(span.start);
            }
            if end > span.start {
                break;
            }
            open.pop();
        }
        open.push((symbol, span.end));
    }
    pieces.sort_by_key(|&(owner, _)| owner);
    pieces
}
