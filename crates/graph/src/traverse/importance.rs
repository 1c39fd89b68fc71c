//! What a newcomer should see first: the code that most other files depend on.

use rustc_hash::FxHashMap;

use crate::{
    Confidence, EdgeKind, FileId, Graph, Index, Options, Place, SymbolId, is_test_code,
    is_test_path,
};

/// What a use counts for, and a file is worth, when it is a test, an example or borrowed code.
const ASIDE: f64 = 0.1;
const ASIDE_FOLDERS: [&str; 9] = [
    "vendor",
    "third_party",
    "node_modules",
    "example",
    "examples",
    "benches",
    "benchmarks",
    "doc",
    "docs",
];

pub struct Importance {
    pub file: FileId,
    pub score: f64,
    /// How many other files surely use it, tests included.
    pub users: usize,
    /// The symbols that other files use, each with a score of the same scale.
    pub symbols: FxHashMap<SymbolId, f64>,
}

/// Every file of code, the most important first.
///
/// A symbol scores by how many files use it, and a file by that and by how many files it
/// draws together, which is what lifts an entry point. Roots keep one helper that all files call
/// from outranking everything else.
pub fn importance(index: &Index, options: &Options) -> Vec<Importance> {
    let uses = Graph::map_files(index, options, |graph, file, found| {
        let (path, facts) = (index.path(file), graph.facts(file));
        let edges = found.edges.iter().filter(|edge| {
            edge.confidence == Confidence::Sure
                && edge.kind != EdgeKind::Tests
                && edge.to.file != file
        });
        let mut used: Vec<_> =
            edges.map(|edge| (edge.to, is_test_code(path, facts, edge.from.symbol))).collect();
        used.sort();
        used.dedup_by_key(|(place, _)| *place);
        used.shrink_to_fit();
        (file, used)
    });
    let mut all: FxHashMap<_, _> = (uses.iter().map(|(file, _)| *file))
        .filter(|&file| index.language(file).is_code())
        .map(|file| {
            (file, Importance { file, score: 0.0, users: 0, symbols: FxHashMap::default() })
        })
        .collect();
    let mut weights = std::collections::BTreeMap::<Place, f64>::new();
    for (user, used) in &uses {
        let worth = if index.language(*user).is_code() { worth(index, *user) } else { ASIDE };
        for &(place, in_test) in used {
            *weights.entry(place).or_default() += if in_test { ASIDE } else { worth };
        }
        let files: Vec<_> = used.chunk_by(|a, b| a.0.file == b.0.file).collect();
        for places in &files {
            let weight: f64 =
                places.iter().map(|&(_, in_test)| if in_test { 0.0 } else { 1.0 }).sum();
            all.entry(places[0].0.file).and_modify(|used| {
                used.users += 1;
                used.score += worth * weight.sqrt().max(ASIDE);
            });
        }
        all.entry(*user).and_modify(|user| user.score += files.len() as f64);
    }
    for (place, weight) in weights {
        let Some(file) = all.get_mut(&place.file) else { continue };
        file.symbols.extend(place.symbol.map(|symbol| (symbol, weight.sqrt())));
    }
    let mut all: Vec<_> = all.into_values().collect();
    for file in &mut all {
        file.score = (1.0 + file.score).sqrt() * worth(index, file.file);
    }
    all.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.file.cmp(&b.file)));
    all
}

fn worth(index: &Index, file: FileId) -> f64 {
    let path = index.path(file);
    if is_aside(path) || is_test_path(path) { ASIDE } else { 1.0 }
}

/// Whether a path is of an example, a benchmark, the docs or borrowed code.
pub fn is_aside(path: &str) -> bool {
    // In a Java package's path, `com/example` is only a name.
    let path = path.split_once("com/example/").map_or(path, |(before, _)| before);
    // A script with a version in its name, as `jquery-3.5.1.js`, is somebody's release.
    let version = path.strip_suffix(".js").and_then(|it| it.rsplit_once('-')?.1.split_once('.'));
    version.is_some_and(|(major, rest)| {
        major.parse::<u8>().is_ok() && rest.starts_with(|it: char| it.is_ascii_digit())
    }) || path
        .rsplit('/')
        .skip(1)
        .any(|folder| ASIDE_FOLDERS.contains(&folder) || folder.ends_with("-tests"))
}
