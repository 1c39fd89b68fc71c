//! What feedback on earlier briefs says of a task that is like theirs.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tenet_graph::{FileId, Index, Place, Term};

use crate::Query;

const GIST_WORDS: usize = 32;
/// Tasks that share less than this are about different things.
const MIN_LIKENESS: f32 = 0.25;
/// What a vote keeps for each newer one on its file, so that the last word wins.
const OVERRULED: f32 = 0.6;

/// The words that say most of a task, each with its weight. Words outlast any index's terms.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Gist(Vec<(String, f32)>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lesson {
    pub gist: Gist,
    pub votes: Vec<Vote>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Vote {
    pub path: String,
    pub symbol: Option<String>,
    /// From -1, for wrong, to 1.
    pub weight: f32,
}

impl Gist {
    pub(crate) fn of(query: &Query, rarities: &[f32]) -> Self {
        let weighed = query.terms.iter().zip(rarities).filter_map(|(wanted, &rarity)| {
            let word = wanted.spelling()?;
            // A word that the code lacks is what feedback is most needed for.
            let rarity = if rarity > 0.0 { rarity.sqrt() } else { 2.0 };
            Some((word, wanted.weight * rarity * if wanted.in_title { 2.0 } else { 1.0 }))
        });
        let mut all: Vec<_> = weighed.collect();
        all.sort_by(|a, b| b.1.total_cmp(&a.1));
        all.truncate(GIST_WORDS);
        Self(all)
    }

    fn length(&self) -> f32 {
        self.0.iter().map(|(_, weight)| weight * weight).sum::<f32>().sqrt().max(f32::EPSILON)
    }
}

/// From -1 to 1 for each file and symbol that was voted on. `lessons` are oldest first.
pub(crate) fn taught(index: &Index, gist: &Gist, lessons: &[Lesson]) -> BTreeMap<Place, f32> {
    let own: FxHashMap<_, _> =
        gist.0.iter().map(|(word, weight)| (Term::word(word), weight)).collect();
    let (mut taught, mut newer) =
        (BTreeMap::<Place, f32>::new(), FxHashMap::<FileId, i32>::default());
    for lesson in lessons.iter().rev() {
        let shared = lesson
            .gist
            .0
            .iter()
            .filter_map(|(word, weight)| Some(weight * *own.get(&Term::word(word))?));
        let likeness = shared.sum::<f32>() / (gist.length() * lesson.gist.length());
        if likeness < MIN_LIKENESS {
            continue;
        }
        let mut files = Vec::new();
        for vote in &lesson.votes {
            let Some(file) = index.file(&vote.path).filter(|&it| index.skip(it).is_none()) else {
                continue;
            };
            let symbol = vote.symbol.as_deref().and_then(|name| index.symbol_in(file, name));
            let weight = vote.weight
                * likeness.powi(2)
                * OVERRULED.powi(newer.get(&file).copied().unwrap_or(0));
            *taught.entry(symbol.map_or(Place { file, symbol: None }, Place::from)).or_default() +=
                weight;
            files.extend((!files.contains(&file)).then_some(file));
        }
        files.into_iter().for_each(|file| *newer.entry(file).or_default() += 1);
    }
    taught.values_mut().for_each(|weight| *weight = weight.clamp(-1.0, 1.0));
    taught
}
