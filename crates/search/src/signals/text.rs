//! BM25 over whole files, over the names that they define, and over their passages.

use rayon::prelude::*;
use tenet_graph::Index;

use super::holders::{Collection, Held, Holder, Holders};
use super::{Evidence, Role, Signal};
use crate::Query;
use crate::task::Wanted;

/// A report says what it is about in so many terms, and then goes into detail.
const LEAD_TERMS: usize = 30;
/// Bounds the postings that are in memory at once.
const TERMS_PER_BATCH: usize = 32;

pub(crate) fn measure<'i>(index: &'i Index, query: &Query) -> Evidence<'i> {
    let all = Vec::from_iter(query.terms.iter().chain(&query.joined));
    let (collection, mut batches) = (Collection::of(index), all.chunks(TERMS_PER_BATCH));
    let mut next = || {
        let batch = batches.next().unwrap_or_default().par_iter();
        batch.map(|&it| (it, collection.holders(index, it.term))).collect::<Vec<_>>()
    };
    let (mut evidence, mut batch) = rayon::join(|| Evidence::new(index, query), &mut next);
    while !batch.is_empty() {
        for (wanted, holders) in batch {
            let is_joined = evidence.rarities.len() == query.terms.len();
            for holder in &holders.files {
                in_passages(&mut evidence, wanted, &holders, holder);
                match is_joined {
                    true => evidence.add(holder.file, Signal::Joined, holders.rarity * holder.uses),
                    false => in_file(&mut evidence, wanted, holders.rarity, holder),
                }
            }
            if !is_joined {
                evidence.rarities.push(if holders.files.is_empty() { 0.0 } else { holders.rarity });
            }
        }
        batch = next();
    }
    let all = query.terms.iter().zip(&evidence.rarities);
    let most: f32 = all.clone().map(|(wanted, rarity)| wanted.weight * rarity).sum();
    let title = all.filter(|(wanted, _)| wanted.in_title);
    let most_title: f32 = title.map(|(wanted, rarity)| wanted.once() * rarity).sum();
    for (values, _) in evidence.files.iter_mut().zip(&evidence.touched).filter(|(_, is)| **is) {
        values[Signal::Text] /= most.max(0.1);
        values[Signal::Title] /= most_title.max(0.1);
    }
    evidence
}

fn in_file(evidence: &mut Evidence, wanted: &Wanted, rarity: f32, holder: &Holder) {
    let (weight, once) = (wanted.weight * rarity, wanted.once() * rarity);
    let is_lead = wanted.in_prose && evidence.rarities.len() < LEAD_TERMS;
    for (signal, holds, value) in [
        (Signal::Text, true, weight * holder.uses),
        (Signal::Defined, true, weight * holder.names),
        (Signal::Lead, is_lead, weight * holder.uses),
        (Signal::Identifiers, wanted.is_code, weight * holder.uses),
        (Signal::Title, wanted.in_title, once * holder.uses),
        (Signal::TitleOften, wanted.in_title, once * holder.often),
    ] {
        evidence.add(holder.file, signal, if holds { value } else { 0.0 });
    }
}

fn in_passages(evidence: &mut Evidence, wanted: &Wanted, holders: &Holders, holder: &Holder) {
    let (file, once) = (holder.file, if wanted.in_title { wanted.once() } else { 0.0 });
    let (is_of_tests, passages) = (evidence.role(file) == Role::Test, evidence.passages_mut(file));
    // The most of words and of the title's, in the file's own tests and in the rest of it. A passage
    // only gains, so the best so far is the best in the end.
    let (mut tests, mut rest) = ((0.0_f32, 0.0_f32), (0.0, 0.0));
    for &Held { symbol, score, is_test } in holders.passages(holder) {
        let own = &mut passages[symbol.map_or(0, |it| it.index() + 1)];
        own.words += wanted.weight * score;
        own.title += once * score;
        own.is_test = is_test;
        let best = if is_test && !is_of_tests { &mut tests } else { &mut rest };
        *best = (best.0.max(own.words), best.1.max(own.title));
    }
    let (words, title) = evidence.best_passage;
    evidence.best_passage = (words.max(tests.0).max(rest.0), title.max(tests.1).max(rest.1));
    evidence.raise(file, Signal::OwnTests, tests.0);
    evidence.raise(file, Signal::Passage, rest.0);
    evidence.raise(file, Signal::PassageTitle, rest.1);
}
