//! What a path says of its file.

use rustc_hash::FxHashMap;
use tenet_graph::{FileId, Index, Term, words};

use crate::Query;

/// For each term of the query, the files whose paths hold it, and whether in the file's own name.
pub(crate) fn path_postings(index: &Index, query: &Query) -> Vec<Vec<(FileId, bool)>> {
    let places: FxHashMap<Term, usize> =
        query.terms.iter().map(|(term, _)| *term).zip(0..).collect();
    let mut known = FxHashMap::<&str, Vec<usize>>::default();
    let mut postings = vec![Vec::<(FileId, bool)>::new(); query.terms.len()];
    for file in index.files() {
        let path = index.path(file);
        let stem = path
            .rsplit_once('.')
            .filter(|(_, ending)| !ending.contains('/'))
            .map_or(path, |(stem, _)| stem);
        let steps =
            stem.rsplit('/').skip_while(|step| matches!(*step, "__init__" | "index" | "mod"));
        for (depth, step) in steps.enumerate() {
            let matching = known.entry(step).or_insert_with(|| {
                let terms = words::words(step).flat_map(|(_, word)| words::terms(word));
                terms.filter_map(|term| places.get(&term).copied()).collect()
            });
            for &place in matching.iter() {
                if postings[place].last().is_none_or(|(last, _)| *last != file) {
                    postings[place].push((file, depth == 0));
                }
            }
        }
    }
    postings
}

/// How likely a file is to be what a task is about, whatever the task's words.
pub(crate) fn prior(index: &Index, file: FileId, query: &Query) -> f32 {
    let path = index.path(file);
    let in_folder = |names: &[&str]| path.rsplit('/').skip(1).any(|folder| names.contains(&folder));
    let kind = if index.language(file).is_code() { 1.0 } else { 0.5 };
    let test = if tenet_graph::is_test_path(path) { test_prior(query) } else { 1.0 };
    let borrowed =
        in_folder(&["vendor", "third_party", "node_modules", "examples", "locale", "locales"]);
    kind * test * if borrowed { 0.6 } else { 1.0 }
}

pub(crate) fn test_prior(query: &Query) -> f32 {
    if query.mentions_tests { 0.85 } else { 0.55 }
}
