//! BM25 over whole files, over the names that they define, and over their passages.

use rayon::prelude::*;
use tenet_graph::{Place, Posting, Totals};

use super::{Evidence, Role, Signal};
use crate::Query;
use crate::bm25::{by_length, rarity, saturate};
use crate::task::Wanted;

// What one use of a term counts for in each field, in uses in a body of the mean length.
const NAME: f32 = 8.0;
const OWNER: f32 = 1.0;
const DOC: f32 = 1.0;
/// The text between a file's symbols is mostly imports, and a field is small.
const MINOR: f32 = 0.6;
/// A report says what it is about in so many terms, and then goes into detail.
const LEAD_TERMS: usize = 30;
/// With uses scaled by this, ten of them count for much more than one.
const OFTEN: f32 = 0.2;
/// Bounds the postings that are in memory at once.
const TERMS_PER_BATCH: usize = 32;

struct Collection {
    totals: Totals,
    sources: usize,
    mean_source: f32,
    mean_symbols: f32,
}

pub(crate) fn measure(evidence: &mut Evidence, query: &Query) {
    let (index, collection) = (evidence.index, Collection::of(evidence));
    for (terms, is_joined) in [(&query.terms, false), (&query.joined, true)] {
        for batch in terms.chunks(TERMS_PER_BATCH) {
            let postings: Vec<_> = batch.par_iter().map(|it| index.postings(it.term)).collect();
            for (wanted, postings) in batch.iter().zip(postings) {
                let rarity = collection.rarity(evidence, &postings);
                in_passages(evidence, &collection, wanted, &postings);
                if is_joined {
                    joined(evidence, &collection, &postings, rarity);
                } else {
                    in_files(evidence, &collection, wanted, &postings, rarity);
                    evidence.rarities.push(if postings.is_empty() { 0.0 } else { rarity });
                }
            }
        }
    }
    let all = query.terms.iter().zip(&evidence.rarities);
    let most: f32 = all.clone().map(|(wanted, rarity)| wanted.weight * rarity).sum();
    let title = all.filter(|(wanted, _)| wanted.in_title);
    let most_title: f32 = title.map(|(wanted, rarity)| wanted.once() * rarity).sum();
    for values in &mut evidence.files {
        values[Signal::Text] /= most.max(0.1);
        values[Signal::Title] /= most_title.max(0.1);
    }
}

impl Collection {
    fn of(evidence: &Evidence) -> Self {
        let (mut count, mut words, mut symbols) = (0, 0.0, 0.0);
        for size in evidence.census.sources.iter().filter(|size| size.words > 0) {
            (count, words, symbols) =
                (count + 1, words + size.words as f32, symbols + size.symbols as f32);
        }
        let totals = evidence.census.totals;
        let mean_file = totals.words as f32 / totals.files.max(1) as f32;
        let mean_source = if count == 0 { mean_file } else { words / count as f32 };
        Self { totals, sources: count, mean_source, mean_symbols: symbols / count.max(1) as f32 }
    }

    /// Mostly that among source files: tests, manuals and translations can outnumber them tenfold.
    fn rarity(&self, evidence: &Evidence, postings: &[Posting]) -> f32 {
        let holders = postings.chunk_by(|a, b| a.file == b.file);
        let sources = holders.clone().filter(|all| evidence.role(all[0].file) == Role::Source);
        0.75 * rarity(sources.count(), self.sources)
            + 0.25 * rarity(holders.count(), self.totals.files)
    }

    /// `postings` are those of one file.
    fn uses(&self, postings: &[Posting]) -> f32 {
        let uses = postings.iter().map(|it| f32::from(it.hits.body) + f32::from(it.hits.doc)).sum();
        by_length(uses, postings[0].file_words as f32, self.mean_source, 0.75)
    }
}

fn in_files(
    evidence: &mut Evidence,
    collection: &Collection,
    wanted: &Wanted,
    postings: &[Posting],
    rarity: f32,
) {
    let (weight, once) = (wanted.weight * rarity, wanted.once() * rarity);
    let is_lead = wanted.in_prose && evidence.rarities.len() < LEAD_TERMS;
    for all in postings.chunk_by(|a, b| a.file == b.file) {
        let (file, uses) = (all[0].file, collection.uses(all));
        let names = all.iter().filter(|it| it.hits.name && !it.passage.is_test()).count() as f32;
        let names = by_length(names, evidence.symbols(file) as f32, collection.mean_symbols, 0.5);
        for (signal, holds, value) in [
            (Signal::Text, true, weight * saturate(uses)),
            (Signal::Defined, true, weight * saturate(names)),
            (Signal::Lead, is_lead, weight * saturate(uses)),
            (Signal::Identifiers, wanted.is_code, weight * saturate(uses)),
            (Signal::Title, wanted.in_title, once * saturate(uses)),
            (Signal::TitleOften, wanted.in_title, once * saturate(OFTEN * uses)),
        ] {
            evidence.add(file, signal, if holds { value } else { 0.0 });
        }
    }
}

fn joined(evidence: &mut Evidence, collection: &Collection, postings: &[Posting], rarity: f32) {
    for all in postings.chunk_by(|a, b| a.file == b.file) {
        evidence.add(all[0].file, Signal::Joined, rarity * saturate(collection.uses(all)));
    }
}

fn in_passages(
    evidence: &mut Evidence,
    collection: &Collection,
    wanted: &Wanted,
    postings: &[Posting],
) {
    let Totals { files, symbols, words, symbol_words } = collection.totals;
    let mean_symbol = symbol_words as f32 / symbols.max(1) as f32;
    let mean_rest = (words as f32 / files.max(1) as f32).min(8.0 * mean_symbol.max(25.0));
    let rarity = rarity(postings.len(), files + symbols);
    for &Posting { file, symbol, hits, passage, file_words } in postings {
        let text = f32::from(hits.body) + DOC * f32::from(hits.doc);
        let mean = if symbol.is_some() { 2.0 * mean_symbol } else { mean_rest };
        let count = by_length(text, passage.words.into(), mean, 0.6)
            + by_length(NAME * f32::from(hits.name), passage.name_terms.into(), 2.0, 0.75)
            + OWNER * f32::from(hits.owner);
        let is_minor =
            passage.is_part() || (symbol.is_none() && u32::from(passage.words) < file_words);
        let score = rarity * saturate(count) * if is_minor { MINOR } else { 1.0 };
        let own = evidence.passage_mut(Place { file, symbol });
        own.words += wanted.weight * score;
        own.title += if wanted.in_title { wanted.once() * score } else { 0.0 };
        own.is_test = passage.is_test();
        // A passage only gains, so the best so far is the best in the end.
        let (own, (words, title)) = (*own, evidence.best_passage);
        evidence.best_passage = (words.max(own.words), title.max(own.title));
        if own.is_test && evidence.role(file) != Role::Test {
            evidence.raise(file, Signal::OwnTests, own.words);
        } else {
            evidence.raise(file, Signal::Passage, own.words);
            evidence.raise(file, Signal::PassageTitle, own.title);
        }
    }
}
