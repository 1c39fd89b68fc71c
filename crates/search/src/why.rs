//! Why a hit is in an answer.

use tenet_graph::words;

use crate::{Found, Hit, Query, Signal, weight};

const MAX_WORDS: usize = 6;
const MAX_FILE_REASONS: usize = 3;
/// A reason that adds less than this to a score is not given.
const MIN_WORTH: f32 = 0.3;

impl Found<'_> {
    /// What speaks for the hit itself, and then what speaks most for its file.
    pub fn why(&self, query: &Query, hit: &Hit) -> Vec<String> {
        let (evidence, file) = (&self.ranking.evidence, hit.place.file);
        let marks = evidence.marks.get(&hit.place).copied().unwrap_or_default();
        let taught = self.ranking.taught(file);
        let own = [
            (taught > 0.0, "feedback on a like task raised it"),
            (taught < 0.0, "feedback on a like task lowered it"),
            (marks.frame > 0.0, "the task or its stack trace points at it"),
            (marks.named >= 0.25 && marks.is_qualified != Some(false), "the task names it"),
            (marks.phrase >= 0.5, "it has text that the task quotes"),
            (marks.similar >= 0.3, "it is near the task in meaning"),
            (marks.reached >= 0.15, "code that matches the task uses it"),
        ];
        let mut why: Vec<_> = own.iter().filter(|it| it.0).map(|it| it.1.to_owned()).collect();
        let shared = self.shared_words(query, hit);
        why.extend((!shared.is_empty()).then(|| format!("it has: {}", shared.join(", "))));

        let mut reasons = Vec::<(&str, f32)>::new();
        for signal in Signal::ALL.into_iter().filter(|signal| !signal.reason().is_empty()) {
            let worth = weight(signal) * evidence.files[file.index()][signal];
            match reasons.iter_mut().find(|(reason, _)| *reason == signal.reason()) {
                Some((_, sum)) => *sum += worth,
                None => reasons.push((signal.reason(), worth)),
            }
        }
        reasons.sort_by(|a, b| b.1.total_cmp(&a.1));
        let least = if why.is_empty() { MIN_WORTH.min(reasons[0].1) } else { MIN_WORTH };
        let reasons = reasons.into_iter().filter(|(_, worth)| *worth > 0.0 && *worth >= least);
        why.extend(reasons.take(MAX_FILE_REASONS).map(|(reason, _)| reason.to_owned()));
        why
    }

    /// The rarest first, as the task spells them.
    fn shared_words(&self, query: &Query, hit: &Hit) -> Vec<String> {
        let (evidence, index) = (&self.ranking.evidence, self.ranking.evidence.index);
        let source = index.source(hit.place.file);
        let text = match hit.place.symbol() {
            Some(symbol) => index.symbol(symbol).span.of(&source),
            None => source.lines().nth(hit.line.saturating_sub(1) as usize).unwrap_or_default(),
        };
        let held: rustc_hash::FxHashSet<_> =
            words::words(text).flat_map(|(_, it)| words::terms(it)).collect();
        let all =
            query.terms.iter().zip(&evidence.rarities).filter(|(it, _)| held.contains(&it.term));
        let mut all: Vec<_> = all.map(|(it, rarity)| (it, it.weight * rarity)).collect();
        all.sort_by(|a, b| b.1.total_cmp(&a.1));
        all.into_iter().filter_map(|(wanted, _)| wanted.spelling()).take(MAX_WORDS).collect()
    }
}
