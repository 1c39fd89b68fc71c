//! Files that a task calls by their path.

use rustc_hash::FxHashMap;
use tenet_graph::{FileId, Index};

/// A name that more files than this share, such as `index.ts`, points at none of them.
const MAX_NAMESAKES: usize = 3;
const MAX_PATHS: usize = 64;

/// The words of `text` that are written like a file's name or path.
pub(crate) fn written_paths(text: &str) -> Vec<String> {
    let words =
        text.split(|letter: char| letter.is_whitespace() || "\"'`(),:;<>#".contains(letter));
    let words = words.map(|word| word.trim_end_matches(['.', '?', '!']).replace('\\', "/"));
    let mut paths: Vec<_> = words
        .filter(|word| word.rsplit('/').next().is_some_and(|name| name.contains('.')))
        .collect();
    paths.sort_by_key(|path| !path.contains('/'));
    paths.truncate(MAX_PATHS);
    paths
}

/// A path can be shorter than the file's own, or longer, as in a trace from another machine.
pub(crate) fn named_files(index: &Index, paths: &[String]) -> Vec<FileId> {
    let mut by_name = FxHashMap::<_, Vec<_>>::default();
    paths.iter().for_each(|path| _ = by_name.entry(path.rsplit('/').next()).or_default());
    for file in index.files().take_while(|_| !paths.is_empty()) {
        by_name
            .get_mut(&index.path(file).rsplit('/').next())
            .into_iter()
            .for_each(|files| files.push(file));
    }
    let mut named = Vec::new();
    for written in paths {
        let ends_in = |long: &str, short: &str| {
            long.strip_suffix(short).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
        };
        let mut files = by_name[&written.rsplit('/').next()].clone();
        let longest = files
            .iter()
            .copied()
            .filter(|&file| ends_in(written, index.path(file)))
            .max_by_key(|&file| index.path(file).len());
        files.retain(|&file| {
            longest.map_or_else(|| ends_in(index.path(file), written), |longest| file == longest)
        });
        named.extend(files.iter().filter(|_| files.len() <= MAX_NAMESAKES));
    }
    named.sort();
    named.dedup();
    named
}
