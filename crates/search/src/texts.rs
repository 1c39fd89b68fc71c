use rustc_hash::FxHashMap;
use tenet_graph::words;

use crate::Query;
use crate::bm25::{by_length, rarity, saturate};

/// The BM25 score of each text, with the texts themselves as the collection. 0 shares no word.
pub fn rank_texts<'t>(query: &Query, texts: impl IntoIterator<Item = &'t str>) -> Vec<f32> {
    let places: FxHashMap<_, _> = query.terms.iter().map(|(term, _)| *term).zip(0usize..).collect();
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
    let texts: Vec<(Vec<usize>, f32)> = texts.into_iter().map(&mut read).collect();
    let mean = texts.iter().map(|(_, length)| length).sum::<f32>() / texts.len().max(1) as f32;
    let score = |(held, length): &(Vec<usize>, f32)| {
        let each = held.chunk_by(|a, b| a == b).map(|same| {
            let count = by_length(same.len() as f32, *length, mean, 0.5);
            query.terms[same[0]].1 * rarity(holders[same[0]], texts.len()) * saturate(count)
        });
        each.fold(0.0, |sum, score| sum + score)
    };
    texts.iter().map(score).collect()
}
