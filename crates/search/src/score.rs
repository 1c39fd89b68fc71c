//! BM25 over passages, with the file that holds a passage as context.

use rustc_hash::FxHashMap;
use tenet_graph::{FileId, Index, Place, Posting, Term, Totals, words};

use crate::bm25::{by_length, rarity, saturate};
use crate::documents::{is_document, thin_sections};
use crate::mentions::named_files;
use crate::paths::{path_postings, prior, test_prior};
use crate::{Query, query::Name};

// What one use of a term counts for in each field, in uses in a body of the mean length.
const NAME: f32 = 8.0;
const OWNER: f32 = 1.0;
const DOC: f32 = 1.5;
const FILE_NAME: f32 = 4.0;
const FOLDER: f32 = 1.5;

/// The share of its file's score that a passage gets.
const CONTEXT: f32 = 0.5;
/// The text between a file's symbols is mostly imports, and a field is small.
const MINOR: f32 = 0.6;

#[derive(Clone, Copy, Default)]
struct Score {
    /// What the passage earned by its own words.
    own: f32,
    /// What it earned by being called by its exact name.
    named: f32,
    is_test: bool,
    is_minor: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Rank {
    pub(crate) total: f32,
    /// Without what an exact name or path adds, which can dwarf the rest.
    pub(crate) by_words: f32,
}

pub(crate) struct Scores {
    /// Whether the task names a symbol in a way that only code does, or a file.
    pub(crate) names_code: bool,
    pub(crate) places: Vec<(Place, Rank)>,
    /// For each term of the query its rarity, or 0 if no file holds it.
    pub(crate) rarities: Vec<f32>,
}

pub(crate) fn score(index: &Index, query: &Query) -> Scores {
    let mut scorer = Scorer {
        totals: index.totals(),
        places: FxHashMap::default(),
        files: vec![0.0; index.paths().len()],
    };
    let terms = query.terms.iter().zip(path_postings(index, query));
    let rarities = terms
        .map(|(&(term, weight), paths)| scorer.term(&index.postings(term), &paths, weight))
        .collect();
    let mut names_code = false;
    for name in &query.names {
        names_code |= scorer.exact_name(index, name) && name.is_code;
    }
    let Scorer { mut places, files, .. } = scorer;

    // A file that matches by its path alone is a hit too.
    let mut priors = vec![0.0; files.len()];
    let mut has_hit = vec![false; files.len()];
    places.keys().for_each(|place| has_hit[place.file.index()] = true);
    for file in index.files().filter(|&file| has_hit[file.index()] || files[file.index()] > 0.0) {
        priors[file.index()] = prior(index, file, query);
        if !has_hit[file.index()] {
            places.insert(Place { file, symbol: None }, Score::default());
        }
    }
    let places = places.into_iter().map(|(place, score)| {
        let is_inline_test = score.is_test && !tenet_graph::is_test_path(index.path(place.file));
        let prior =
            priors[place.file.index()] * if is_inline_test { test_prior(query) } else { 1.0 };
        let share = if score.is_minor { MINOR } else { 1.0 };
        let by_words = prior * (share * score.own + CONTEXT * files[place.file.index()]);
        (place, Rank { total: by_words + prior * share * score.named, by_words })
    });
    let mut places: Vec<_> = places.collect();
    thin_sections(index, &mut places);

    // A file that the task names comes first.
    let named = named_files(index, &query.paths);
    let best = places.iter().map(|(_, rank)| rank.total).fold(0.0, f32::max);
    for (_, rank) in places.iter_mut().filter(|(place, _)| named.binary_search(&place.file).is_ok())
    {
        rank.total += best;
    }
    Scores { names_code: names_code || !named.is_empty(), places, rarities }
}

struct Scorer {
    totals: Totals,
    places: FxHashMap<Place, Score>,
    files: Vec<f32>,
}

impl Scorer {
    /// Gives the term's rarity among passages.
    fn term(&mut self, postings: &[Posting], paths: &[(FileId, bool)], weight: f32) -> f32 {
        let Totals { files, symbols, words, symbol_words } = self.totals;
        let mean_file = words as f32 / files.max(1) as f32;
        let mean_symbol = symbol_words as f32 / symbols.max(1) as f32;
        let among_passages = rarity(postings.len(), files + symbols);
        for posting in postings {
            let Posting { hits, passage, .. } = *posting;
            let text = f32::from(hits.body) + DOC * f32::from(hits.doc);
            let mean = if posting.symbol.is_some() {
                2.0 * mean_symbol
            } else {
                mean_file.min(8.0 * mean_symbol.max(25.0))
            };
            let count = by_length(text, passage.words.into(), mean, 0.6)
                + by_length(NAME * f32::from(hits.name), passage.name_terms.into(), 2.0, 0.75)
                + OWNER * f32::from(hits.owner);
            self.place(posting).own += weight * among_passages * saturate(count);
        }

        let in_paths =
            paths.iter().map(|&(file, in_name)| (file, if in_name { FILE_NAME } else { FOLDER }));
        let in_texts = postings.chunk_by(|a, b| a.file == b.file).map(|all| {
            let count = all
                .iter()
                .map(|p| f32::from(p.hits.body) + f32::from(p.hits.doc) + f32::from(p.hits.name));
            (all[0].file, by_length(count.sum(), all[0].file_words as f32, mean_file, 0.6))
        });
        let mut counts: Vec<_> = in_paths.chain(in_texts).collect();
        counts.sort_by_key(|(file, _)| *file);
        let holders = counts.chunk_by(|a, b| a.0 == b.0);
        let among_files = rarity(holders.clone().count(), files);
        for all in holders {
            self.files[all[0].0.index()] +=
                weight * among_files * saturate(all.iter().map(|(_, count)| count).sum());
        }
        if counts.is_empty() { 0.0 } else { among_passages }
    }

    /// Lifts the symbols that the task calls by name, and more so where it names their owner too.
    /// Gives whether there are any.
    fn exact_name(&mut self, index: &Index, name: &Name) -> bool {
        let mut named = index.postings(Term::defines(&name.text));
        named.retain(|posting| !is_document(index, posting.file));
        let owner = name.owner.as_deref().and_then(|owner| words::terms(owner).pop());
        let owned = owner
            .filter(|_| !named.is_empty())
            .map(|owner| index.postings(owner))
            .unwrap_or_default();
        let rarity = rarity(named.len(), self.totals.symbols);
        for posting in &named {
            let found = owned.binary_search_by_key(&(posting.file, posting.symbol), |other| {
                (other.file, other.symbol)
            });
            let weight = match (found.is_ok_and(|place| owned[place].hits.owner), name.is_code) {
                (true, _) => 2.0,
                (false, true) => 1.0,
                (false, false) => 0.3,
            };
            self.place(posting).named += weight * rarity;
        }
        !named.is_empty()
    }

    fn place(&mut self, posting: &Posting) -> &mut Score {
        let is_minor = posting.passage.is_part()
            || (posting.symbol.is_none() && u32::from(posting.passage.words) < posting.file_words);
        let blank = Score { is_test: posting.passage.is_test(), is_minor, ..Score::default() };
        self.places.entry(Place { file: posting.file, symbol: posting.symbol }).or_insert(blank)
    }
}
