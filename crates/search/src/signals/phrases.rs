//! Runs of words that the task and a file share: a quoted message, a pasted line, a term of art.
//! The index keeps no positions, so only the best files are read for them.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use tenet_graph::{FileId, Spelling, Wording, words};

use super::{Evidence, Role, Signal, place_at};
use crate::Query;
use crate::task::Zone;

/// So many words in a row are a quote.
const QUOTE_WORDS: usize = 4;
const MAX_READ_WORDS: u32 = 100_000;
const SIEVE: usize = 1 << 14;

#[derive(Clone, Copy)]
struct Phrase {
    /// Its last two words.
    end: [Spelling; 2],
    is_quote: bool,
    zone: Zone,
    weight: f32,
}

pub(crate) fn measure(evidence: &mut Evidence, query: &Query, files: &[FileId]) {
    let (index, phrases) = (evidence.index, phrases(evidence, query));
    if phrases.is_empty() {
        return;
    }
    let mut sieve = vec![false; SIEVE];
    phrases.values().for_each(|phrase| sieve[mesh(phrase.end)] = true);
    let read = |&file: &FileId| match index.size(file).words <= MAX_READ_WORDS {
        true => held(index.wording(file), &phrases, &sieve),
        false => Vec::new(),
    };
    let found: Vec<_> = files.par_iter().map(read).collect();
    let mut holders = FxHashMap::<u64, f32>::default();
    for (&file, found) in files.iter().zip(&found) {
        let share = if evidence.role(file) == Role::Source { 1.0 } else { 0.2 };
        found.iter().for_each(|(_, key)| *holders.entry(*key).or_default() += share);
    }
    for (&file, found) in files.iter().zip(found) {
        for on_line in found.chunk_by(|a, b| a.0 == b.0) {
            let mut quoted = 0.0;
            for (_, key) in on_line {
                let Phrase { is_quote, zone, weight, .. } = phrases[key];
                let weight = weight / holders[key].max(1.0);
                let signal = match (is_quote, zone) {
                    (true, _) => Signal::Quote,
                    (false, Zone::Title) => Signal::PairTitle,
                    (false, Zone::Code) => continue,
                    (false, _) => Signal::Pair,
                };
                evidence.add(file, signal, weight);
                quoted += if is_quote { weight } else { 0.0 };
            }
            if quoted > 0.0 {
                let marks = evidence.mark(place_at(index, file, on_line[0].0));
                marks.phrase += quoted;
                marks.line.get_or_insert(on_line[0].0);
            }
        }
    }
}

fn phrases(evidence: &Evidence, query: &Query) -> FxHashMap<u64, Phrase> {
    let worth = query.terms.iter().zip(&evidence.rarities);
    let worth: FxHashMap<_, _> =
        worth.map(|(it, rarity)| (it.term, it.weight.min(1.0) * rarity)).collect();
    let mut phrases = FxHashMap::default();
    for (line, zone) in &query.lines {
        let worth = |word| words::terms(word).last().and_then(|it| worth.get(it)).copied();
        let all = words::words(line)
            .map(|(_, word)| (Spelling::of(word), worth(word).unwrap_or_default()));
        let (hashes, worths): (Vec<_>, Vec<f32>) = all.unzip();
        for length in [2, QUOTE_WORDS] {
            for (hashes, worths) in hashes.windows(length).zip(worths.windows(length)) {
                let is_quote = length == QUOTE_WORDS;
                let weight = match is_quote {
                    true => (worths.iter().sum::<f32>() / 6.0).min(1.0),
                    false => (worths[0] * worths[1]).sqrt() / 3.0,
                };
                if weight > 0.0 {
                    let end = [hashes[length - 2], hashes[length - 1]];
                    phrases.entry(key(hashes)).or_insert(Phrase {
                        end,
                        is_quote,
                        zone: *zone,
                        weight,
                    });
                }
            }
        }
    }
    phrases
}

/// Each phrase that a text has, behind the first line that does.
fn held(text: &Wording, phrases: &FxHashMap<u64, Phrase>, sieve: &[bool]) -> Vec<(u32, u64)> {
    let (words, mut found) = (text.spellings(), FxHashMap::default());
    for (last, pair) in (1..).zip(words.windows(2)).filter(|(_, it)| sieve[mesh([it[0], it[1]])]) {
        let quote = words[..=last].last_chunk::<QUOTE_WORDS>().map(|quote| key(quote));
        for key in quote.into_iter().chain([key(pair)]).filter(|key| phrases.contains_key(key)) {
            found.entry(key).or_insert_with(|| text.line_of(last));
        }
    }
    let mut found: Vec<_> = found.into_iter().map(|(key, line)| (line, key)).collect();
    found.sort_unstable();
    found
}

/// Where a pair of words falls in the sieve, which rules out nearly all pairs in one step.
fn mesh([first, second]: [Spelling; 2]) -> usize {
    (first.0.rotate_left(16) ^ second.0) as usize % SIEVE
}

fn key(words: &[Spelling]) -> u64 {
    words.iter().fold(0, |key, word| key.rotate_left(27) ^ u64::from(word.0))
}
