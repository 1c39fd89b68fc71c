//! `baseUrl` and `paths`, from `tsconfig.json` and `jsconfig.json`.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{file_name, folder_of, folders_above, join};
use crate::{FileId, Index};

const MAX_EXTENDS: usize = 8;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct File {
    extends: Option<OneOrMany>,
    references: Vec<Reference>,
    compiler_options: CompilerOptions,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum OneOrMany {
    One(String),
    Many(Vec<String>),
}

#[derive(Deserialize)]
struct Reference {
    path: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct CompilerOptions {
    base_url: Option<String>,
    paths: Option<BTreeMap<String, Vec<String>>>,
}

#[derive(Default)]
struct Config {
    base: Option<String>,
    /// The folder of the file that gave them, and the patterns.
    paths: Option<(String, BTreeMap<String, Vec<String>>)>,
}

/// By folder: its own configuration, then those beside it that it refers to.
pub(super) struct Configs(FxHashMap<String, Vec<Config>>);

pub(super) fn parse_json<T: DeserializeOwned>(text: &str) -> Option<T> {
    jsonc_parser::parse_to_serde_value(text, &jsonc_parser::ParseOptions::default()).ok()
}

pub(crate) fn broken(index: &Index) -> impl Iterator<Item = FileId> {
    index.files().filter(|&file| {
        matches!(file_name(index.path(file)), "tsconfig.json" | "jsconfig.json")
            && parse_json::<Option<File>>(&index.source(file)).is_none()
    })
}

impl Configs {
    /// `package` gives the path that a specifier has in a package of the repository.
    pub(super) fn of(index: &Index, package: &dyn Fn(&str) -> Option<String>) -> Self {
        let read = |path: &str| {
            let places = [path.to_owned(), format!("{path}.json"), join(path, "tsconfig.json")];
            let file = places.iter().find_map(|place| index.file(place))?;
            Some((folder_of(index.path(file)), parse_json::<File>(&index.source(file))?))
        };
        let mut configs = FxHashMap::<_, Vec<_>>::default();
        for (_, path) in index
            .paths()
            .filter(|(_, path)| matches!(file_name(path), "tsconfig.json" | "jsconfig.json"))
        {
            let folder = folder_of(path);
            let references = read(path).map(|(_, file)| file.references).unwrap_or_default();
            let beside = references
                .iter()
                .map(|other| join(folder, &other.path))
                .filter(|other| folder_of(other) == folder);
            for start in std::iter::once(path.to_owned()).chain(beside) {
                let (mut config, mut pending) = (Config::default(), vec![start]);
                for _ in 0..MAX_EXTENDS {
                    let Some((folder, file)) = pending.pop().and_then(|path| read(&path)) else {
                        continue;
                    };
                    let CompilerOptions { base_url, paths } = file.compiler_options;
                    config.base = config.base.or(base_url.map(|base| join(folder, &base)));
                    config.paths = config.paths.or(paths.map(|paths| (folder.to_owned(), paths)));
                    let bases = match file.extends {
                        Some(OneOrMany::One(base)) => vec![base],
                        Some(OneOrMany::Many(bases)) => bases,
                        None => Vec::new(),
                    };
                    pending.extend(bases.iter().filter_map(|base| {
                        if base.starts_with('.') { Some(join(folder, base)) } else { package(base) }
                    }));
                }
                configs.entry(folder.to_owned()).or_default().push(config);
            }
        }
        Self(configs)
    }

    /// Where a file's specifier may lead, best first.
    pub(super) fn places(&self, importer: &str, specifier: &str) -> Vec<String> {
        let mut places = Vec::new();
        for Config { base, paths } in
            folders_above(importer).filter_map(|folder| self.0.get(folder)).flatten()
        {
            if let Some((folder, paths)) = paths
                && let Some((matched, targets)) = best_match(paths, specifier)
            {
                let from = base.as_ref().unwrap_or(folder);
                places
                    .extend(targets.iter().map(|target| join(from, &target.replace('*', matched))));
            }
            places.extend(base.iter().map(|base| join(base, specifier)));
        }
        places
    }
}

/// The entry whose key matches most closely, and the text that its `*` stands for.
pub(super) fn best_match<'a, T>(
    patterns: &'a BTreeMap<String, T>,
    specifier: &'a str,
) -> Option<(&'a str, &'a T)> {
    let matches = patterns.iter().filter_map(|(pattern, target)| match pattern.split_once('*') {
        Some((before, after)) => {
            Some((specifier.strip_prefix(before)?.strip_suffix(after)?, target))
        }
        None => (pattern == specifier).then_some(("", target)),
    });
    matches.min_by_key(|(matched, _)| matched.len())
}
