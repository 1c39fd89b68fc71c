use rustc_hash::FxHashMap;
use tenet_graph::words;

use crate::Query;
use crate::bm25::{by_length, rarity, saturate};

/// Texts of unrelated things have cosines up to about this.
const UNRELATED: f32 = 0.2;
/// So near a text counts as much as the best match of words.
const RELATED: f32 = 0.55;

/// Each part is 0 for a text that has nothing of the task, and about 1 for the best.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TextScore {
    pub words: f32,
    pub meaning: f32,
}

impl TextScore {
    pub fn total(self) -> f32 {
        self.words + self.meaning
    }
}

/// Scores texts by BM25, with themselves as the collection, and by their `cosines` with the task,
/// as far as there are any.
pub fn rank_texts(query: &Query, texts: &[&str], cosines: &[Option<f32>]) -> Vec<TextScore> {
    let scores = by_words(query, texts);
    // One shared word among many should not count as a full match.
    let most = scores.iter().copied().fold(rarity(1, texts.len().max(4)), f32::max);
    let score = |(place, words): (usize, f32)| {
        let cosine = cosines.get(place).copied().flatten().unwrap_or_default();
        TextScore {
            words: words / most,
            meaning: (cosine - UNRELATED).max(0.0) / (RELATED - UNRELATED),
        }
    };
    scores.into_iter().enumerate().map(score).collect()
}

fn by_words<'t>(query: &Query, texts: &[&'t str]) -> Vec<f32> {
    let places: FxHashMap<_, _> =
        query.terms.iter().map(|wanted| wanted.term).zip(0usize..).collect();
    let mut known = FxHashMap::<&str, Vec<usize>>::default();
    let mut holders = vec![0; query.terms.len()];
    let mut read = |text: &'t str| {
        let (mut held, mut length) = (Vec::new(), 0.0);
        for (_, word) in words::words(text) {
            let matching =
                || words::terms(word).iter().filter_map(|term| places.get(term).copied()).collect();
            held.extend_from_slice(known.entry(word).or_insert_with(matching));
            length += 1.0;
        }
        held.sort_unstable();
        held.chunk_by(|a, b| a == b).for_each(|same| holders[same[0]] += 1);
        (held, length)
    };
    let texts: Vec<(Vec<usize>, f32)> = texts.iter().copied().map(&mut read).collect();
    let mean = texts.iter().map(|(_, length)| length).sum::<f32>() / texts.len().max(1) as f32;
    let score = |(held, length): &(Vec<usize>, f32)| {
        let each = held.chunk_by(|a, b| a == b).map(|same| {
            let count = by_length(same.len() as f32, *length, mean, 0.5);
            query.terms[same[0]].weight * rarity(holders[same[0]], texts.len()) * saturate(count)
        });
        each.fold(0.0, |sum, score| sum + score)
    };
    texts.iter().map(score).collect()
}
