const K1: f32 = 2.0;

/// How much it says that a text holds a term, when `holders` of `all` texts do.
pub(crate) fn rarity(holders: usize, all: usize) -> f32 {
    (1.0 + (all.saturating_sub(holders) as f32 + 0.5) / (holders as f32 + 0.5)).ln()
}

/// A count as it would be in a text of the mean length. `pull` is BM25's `b`.
pub(crate) fn by_length(count: f32, length: f32, mean_length: f32, pull: f32) -> f32 {
    count / (1.0 - pull + pull * length / mean_length.max(1.0))
}

/// From 0 towards 1: each repeat of a term adds less.
pub(crate) fn saturate(count: f32) -> f32 {
    count / (count + K1)
}
