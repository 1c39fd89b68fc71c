//! Runs of words that the task and a file share: a quoted message, a pasted line, a term of art.
//! The index keeps no positions, so only the best files are read for them.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use tenet_graph::{FileId, words};

use super::{Evidence, Role, Signal, place_at};
use crate::Query;
use crate::task::Zone;

/// So many words in a row are a quote.
const QUOTE_WORDS: usize = 4;
const MAX_READ_WORDS: u32 = 100_000;

#[derive(Clone, Copy)]
struct Phrase {
    is_quote: bool,
    zone: Zone,
    weight: f32,
}

pub(crate) fn measure(evidence: &mut Evidence, query: &Query, files: &[FileId]) {
    let (index, phrases) = (evidence.index, phrases(evidence, query));
    if phrases.is_empty() {
        return;
    }
    let read = |&file: &FileId| {
        let is_small = index.size(file).words <= MAX_READ_WORDS;
        let source = if is_small { index.source(file) } else { String::new() };
        // Each phrase that it has, and the first line that does.
        let (mut found, mut line, mut counted) = (FxHashMap::default(), 1, 0);
        each_run(&source, |key, offset| {
            if phrases.contains_key(&key) && !found.contains_key(&key) {
                line += source[counted..offset].matches('\n').count() as u32;
                counted = offset;
                found.insert(key, line);
            }
        });
        let mut found: Vec<_> = found.into_iter().map(|(key, line)| (line, key)).collect();
        found.sort_unstable();
        found
    };
    let found: Vec<_> = files.par_iter().map(read).collect();
    let mut holders = FxHashMap::<u64, f32>::default();
    for (file, found) in files.iter().zip(&found) {
        let share = if evidence.roles[file.index()] == Role::Source { 1.0 } else { 0.2 };
        found.iter().for_each(|(_, key)| *holders.entry(*key).or_default() += share);
    }
    for (&file, found) in files.iter().zip(found) {
        for on_line in found.chunk_by(|a, b| a.0 == b.0) {
            let mut quoted = 0.0;
            for (_, key) in on_line {
                let Phrase { is_quote, zone, weight } = phrases[key];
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
        let all = words::words(line).map(|(_, word)| (hash(word), worth(word).unwrap_or_default()));
        let (hashes, worths): (Vec<_>, Vec<f32>) = all.unzip();
        for length in [2, QUOTE_WORDS] {
            for (hashes, worths) in hashes.windows(length).zip(worths.windows(length)) {
                let is_quote = length == QUOTE_WORDS;
                let weight = match is_quote {
                    true => (worths.iter().sum::<f32>() / 6.0).min(1.0),
                    false => (worths[0] * worths[1]).sqrt() / 3.0,
                };
                if weight > 0.0 {
                    phrases.entry(key(hashes)).or_insert(Phrase { is_quote, zone: *zone, weight });
                }
            }
        }
    }
    phrases
}

/// Gives the key of every pair and every quote's worth of words, and where its last word starts.
fn each_run(text: &str, mut found: impl FnMut(u64, usize)) {
    let mut last = [0; QUOTE_WORDS];
    for (offset, word) in words::words(text) {
        last = [last[1], last[2], last[3], hash(word)];
        found(key(&last[QUOTE_WORDS - 2..]), offset);
        found(key(&last), offset);
    }
}

/// FNV-1a, blind to the case of ASCII letters.
fn hash(word: &str) -> u64 {
    let step = |sum: u64, byte: u8| (sum ^ u64::from(byte | 0x20)).wrapping_mul(0x100_0000_01b3);
    word.bytes().fold(0xcbf2_9ce4_8422_2325, step)
}

fn key(hashes: &[u64]) -> u64 {
    hashes.iter().fold(0, |key, hash| key.rotate_left(13) ^ hash)
}
