//! What ranking needs to know of the files whatever the task is. It is worked out once for an index.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use tenet_graph::{FileId, Index, Posting, Term, Totals, words};

use crate::signals::Role;
use crate::task::mentions::module_steps;

const PLAIN_BRANCHES: u8 = 4;

pub(crate) struct Census {
    /// By file.
    pub(crate) roles: Vec<Role>,
    /// By file.
    pub(crate) is_skipped: Vec<bool>,
    /// By file, where its passages start among all. The last is where they all end.
    pub(crate) starts: Vec<usize>,
    /// In order of file.
    pub(crate) sources: Vec<Source>,
    pub(crate) totals: Totals,
    /// By term, each file whose path has it, and its share of the file's own name.
    pub(crate) path_terms: FxHashMap<Term, Vec<(FileId, f32)>>,
}

pub(crate) struct Source {
    pub(crate) file: FileId,
    /// The same for all that lie in one.
    pub(crate) folder: usize,
    pub(crate) depth: usize,
    pub(crate) words: u32,
    pub(crate) symbols: u32,
    /// The logarithm of their mean length.
    pub(crate) long_symbols: f32,
    /// Those past the few that a plain function has.
    pub(crate) branches: f32,
}

impl Census {
    pub(crate) fn of(index: &Index) -> Arc<Self> {
        index.derived(|| {
            let roles = Vec::from_iter(index.paths().map(|(file, _)| Role::of(index, file)));
            let mut starts = vec![0];
            for (file, _) in index.paths() {
                starts.push(starts[file.index()] + 1 + index.size(file).symbols as usize);
            }
            let (sources, totals) = (sources(index, &roles), index.totals());
            let is_skipped = index.paths().map(|(file, _)| index.skip(file).is_some()).collect();
            Self { roles, is_skipped, starts, sources, totals, path_terms: path_terms(index) }
        })
    }

    /// Where its text outside every symbol, and then each symbol, stands among all passages.
    pub(crate) fn passages(&self, file: FileId) -> Range<usize> {
        self.starts[file.index()]..self.starts[file.index() + 1]
    }

    pub(crate) fn source(&self, file: FileId) -> Option<&Source> {
        self.sources.binary_search_by_key(&file, |it| it.file).ok().map(|at| &self.sources[at])
    }
}

fn sources(index: &Index, roles: &[Role]) -> Vec<Source> {
    let mut branches = vec![0.0; roles.len()];
    for Posting { file, hits, passage, .. } in index.postings(Term::word("if")) {
        if !passage.is_test() {
            branches[file.index()] += f32::from(hits.body.saturating_sub(PLAIN_BRANCHES));
        }
    }
    let mut folders = FxHashMap::default();
    let source = |file: FileId| {
        let (size, path, next) = (index.size(file), index.path(file), folders.len());
        Source {
            file,
            folder: *folders.entry(path.rsplit_once('/').map(|it| it.0)).or_insert(next),
            depth: path.matches('/').count(),
            words: size.words,
            symbols: size.symbols,
            long_symbols: (size.symbol_words as f32 / (size.symbols + 2) as f32).ln_1p(),
            branches: branches[file.index()],
        }
    };
    index.files().filter(|file| roles[file.index()] == Role::Source).map(source).collect()
}

fn path_terms(index: &Index) -> FxHashMap<Term, Vec<(FileId, f32)>> {
    let (mut of_steps, mut holders) = (FxHashMap::default(), FxHashMap::<_, Vec<_>>::default());
    for file in index.files() {
        for (depth, step) in module_steps(index.path(file)).enumerate() {
            let terms: &mut Vec<_> = of_steps.entry(step).or_insert_with(|| {
                words::words(step).flat_map(|(_, word)| words::terms(word)).collect()
            });
            let share = if depth == 0 { 1.0 / terms.len() as f32 } else { 0.0 };
            for &term in terms.iter() {
                let holders = holders.entry(term).or_default();
                if holders.last().is_none_or(|(last, _)| *last != file) {
                    holders.push((file, share));
                }
            }
        }
    }
    holders
}
