use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};
use scip::types::{Document, Occurrence, SymbolRole};
use xxhash_rust::xxh3::xxh3_64;

use super::read::{Part, each_part, token};
use super::{Row, ScipError, Store, Target};
use crate::{FileId, Index};

/// Indexers give a few ranges that are no words, as in a string. With more, the text has changed.
const MAX_MISFIT_PERCENT: usize = 5;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Imported {
    /// The indexer's name and version.
    pub tool: String,
    /// The folder that the index's paths start at. Empty at the root.
    pub root: String,
    pub files: usize,
    /// Uses of this repository's symbols.
    pub references: usize,
    /// Files that are no longer as the compiler saw them.
    pub changed: Vec<String>,
    /// Files of the index that this work tree lacks or does not index.
    pub absent: Vec<String>,
}

/// Adds to what earlier imports gave for other files. Without a `root`, it takes the folder in
/// which most of the index's paths exist.
pub fn import(index: &Index, path: &Path, root: Option<&str>) -> Result<Imported, ScipError> {
    let (mut report, mut paths) = (Imported::default(), Vec::new());
    each_part(path, |part| match part {
        Part::Metadata(about) => {
            report.tool =
                format!("{} {}", about.tool_info.name, about.tool_info.version).trim().to_owned()
        }
        Part::Document(document) => paths.push(document.relative_path.replace('\\', "/")),
    })?;
    let first = paths
        .first()
        .cloned()
        .ok_or_else(|| ScipError::Malformed(path.to_owned(), "it has no documents".to_owned()))?;
    let root = root.map(str::to_owned).unwrap_or_else(|| likeliest_root(index, &paths));
    let full = |document: &Document| {
        format!("{root}/{}", document.relative_path.replace('\\', "/"))
            .trim_start_matches('/')
            .to_owned()
    };

    let (mut definitions, mut fitting) = (FxHashMap::default(), FxHashSet::default());
    each_part(path, |part| {
        let Part::Document(document) = part else { return };
        match index.file(&full(&document)).filter(|&file| index.skip(file).is_none()) {
            Some(file) if note_definitions(index, file, &document, &mut definitions) => {
                _ = fitting.insert(file)
            }
            Some(_) => report.changed.push(full(&document)),
            None => report.absent.push(full(&document)),
        }
    })?;
    if fitting.is_empty() && report.changed.is_empty() {
        return Err(ScipError::Elsewhere { documents: paths.len(), first });
    }

    let mut documents = index.scip().all();
    each_part(path, |part| {
        let Part::Document(document) = part else { return };
        let Some(file) = index.file(&full(&document)).filter(|file| fitting.contains(file)) else {
            return;
        };
        let (hash, rows) = rows(index, file, &document, &definitions);
        report.references += rows.iter().filter(|row| row.target != Target::Outside).count();
        documents.insert(full(&document), (hash, rows));
    })?;
    Store::write(&index.scip_path, &documents)
        .map_err(|error| ScipError::Write(index.scip_path.clone(), error))?;
    Ok(Imported { files: fitting.len(), root, ..report })
}

fn likeliest_root(index: &Index, paths: &[String]) -> String {
    let wanted: FxHashSet<_> = paths.iter().map(String::as_str).collect();
    let mut votes = FxHashMap::<_, usize>::default();
    for (_, path) in index.paths() {
        let cuts = path.match_indices('/').map(|(at, _)| (&path[..at], &path[at + 1..]));
        for (root, _) in
            std::iter::once(("", path)).chain(cuts).filter(|(_, rest)| wanted.contains(rest))
        {
            *votes.entry(root).or_default() += 1;
        }
    }
    let best = votes.into_iter().max_by_key(|&(root, votes)| (votes, std::cmp::Reverse(root)));
    best.map(|(root, _)| root.to_owned()).unwrap_or_default()
}

/// By SCIP's symbol, and its file if it is local: our symbols for it, which a parameter has none of.
type Definitions = FxHashMap<(Option<FileId>, String), Vec<Target>>;

fn key(file: FileId, occurrence: &Occurrence) -> (Option<FileId>, String) {
    (scip::symbol::is_local_symbol(&occurrence.symbol).then_some(file), occurrence.symbol.clone())
}

fn is_definition(occurrence: &Occurrence) -> bool {
    occurrence.symbol_roles & SymbolRole::Definition as i32 != 0
}

/// Gives whether the file's text is still the one that the document describes. SCIP has no hash of it.
fn note_definitions(
    index: &Index,
    file: FileId,
    document: &Document,
    definitions: &mut Definitions,
) -> bool {
    let (source, facts) = (index.source(file), index.load_facts(file));
    let lines: Vec<_> = source.lines().collect();
    let tokens: Vec<_> = document
        .occurrences
        .iter()
        .filter_map(|each| Some((each, token(document, each, &lines)?)))
        .collect();
    let misfits = tokens.iter().filter(|(_, token)| token.text.is_none()).count();
    let fits = match tenet_syntax::decode(document.text.as_bytes()).filter(|text| !text.is_empty())
    {
        Some(text) => text == source,
        None => misfits * 100 <= tokens.len() * MAX_MISFIT_PERCENT,
    };
    let ours: FxHashMap<_, _> = facts
        .symbols
        .iter()
        .flat_map(|symbol| {
            // An indexer may define a function at its first overload, above the line of our symbol.
            (symbol.first_line..=symbol.line)
                .map(|line| (line, facts.name(symbol.name)))
                .zip(std::iter::repeat(symbol))
        })
        .collect();
    for (occurrence, token) in tokens.iter().filter(|(occurrence, _)| is_definition(occurrence)) {
        let symbol = token.text.and_then(|name| ours.get(&(token.line, name))).filter(|_| fits);
        let target = symbol.map(|symbol| Target::Symbol {
            path: index.path(file).to_owned(),
            qualified: facts.name(symbol.qualified).to_owned(),
        });
        definitions.entry(key(file, occurrence)).or_default().extend(target);
    }
    fits
}

fn rows(
    index: &Index,
    file: FileId,
    document: &Document,
    definitions: &Definitions,
) -> (u64, Vec<Row>) {
    let (source, facts) = (index.source(file), index.load_facts(file));
    let lines: Vec<_> = source.lines().collect();
    let bound: FxHashSet<_> =
        facts.bindings.iter().map(|binding| facts.name(binding.name)).collect();
    let mut rows = Vec::new();
    for occurrence in document.occurrences.iter().filter(|occurrence| !is_definition(occurrence)) {
        let Some((line, name)) =
            token(document, occurrence, &lines).and_then(|token| Some((token.line, token.text?)))
        else {
            continue;
        };
        let (local, symbol) = key(file, occurrence);
        // A name that is neither the symbol's nor an alias was edited into the same columns.
        if local.is_none() && !symbol.contains(name) && !bound.contains(name) {
            continue;
        }
        let outside = local.is_none().then_some(Target::Outside);
        let targets = definitions.get(&(local, symbol)).map_or(outside.as_slice(), Vec::as_slice);
        rows.extend(targets.iter().map(|target| Row {
            line,
            name: name.to_owned(),
            target: target.clone(),
        }));
    }
    rows.sort();
    rows.dedup();
    (xxh3_64(source.as_bytes()), rows)
}
