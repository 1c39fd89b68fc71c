//! JavaScript and TypeScript specifiers. `node_modules` is not needed, and is not looked at.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use tenet_syntax::{BlockId, Format, Language, Space};

use super::tsconfig::{Configs, best_match, parse_json};
use super::{closeness, file_name, folder_of, folders_above, join, manifests};
use crate::resolve::Resolver;
use crate::resolve::value::{In, Meaning, Module, Value};
use crate::{FileId, Index};

const EXTENSIONS: [&str; 10] =
    [".ts", ".tsx", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs", ".d.ts", ".vue"];
/// Folders of built code, which are seldom in git. Their sources usually mirror them under `src`.
const BUILT: [&str; 8] = ["dist", "build", "lib", "out", "esm", "cjs", "es", "types"];

#[derive(Default, Deserialize)]
#[serde(default)]
struct PackageJson {
    name: Option<String>,
    source: Target,
    types: Target,
    module: Target,
    main: Target,
    exports: Target,
    imports: Target,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Target {
    Path(String),
    Map(BTreeMap<String, Target>),
    List(Vec<Target>),
    Other(IgnoredAny),
}

impl Default for Target {
    fn default() -> Self {
        Self::Other(IgnoredAny)
    }
}

impl Target {
    /// The paths for a subpath such as `./jsx`, under any condition.
    fn paths(&self, subpath: &str) -> Vec<String> {
        match self {
            Self::Map(map) if map.keys().any(|key| key.starts_with(['.', '#'])) => {
                let Some((matched, target)) = best_match(map, subpath) else { return Vec::new() };
                target.paths(".").iter().map(|path| path.replace('*', matched)).collect()
            }
            Self::Map(conditions) => {
                conditions.values().flat_map(|target| target.paths(subpath)).collect()
            }
            Self::List(targets) => {
                targets.iter().flat_map(|target| target.paths(subpath)).collect()
            }
            Self::Path(path) if subpath == "." => vec![path.clone()],
            _ => Vec::new(),
        }
    }
}

/// By folder.
pub(super) struct Packages(BTreeMap<String, PackageJson>);

impl Packages {
    fn of(index: &Index) -> Self {
        let own =
            manifests(index, "package.json").filter(|(folder, _)| !folder.contains("node_modules"));
        Self(
            own.filter_map(|(folder, text)| Some((folder.to_owned(), parse_json(&text)?)))
                .collect(),
        )
    }

    /// The nearest package that a specifier names, and the subpath in it.
    fn named(&self, specifier: &str, importer: &str) -> Option<(&str, String)> {
        let found = self.0.iter().filter_map(|(folder, package)| {
            let rest = specifier.strip_prefix(package.name.as_deref()?)?;
            (rest.is_empty() || rest.starts_with('/'))
                .then(|| (folder.as_str(), format!(".{rest}")))
        });
        found.max_by_key(|(folder, _)| closeness(folder, importer))
    }

    /// Where a subpath of the package in `folder` may be, best first.
    fn places(&self, folder: &str, subpath: &str) -> Vec<String> {
        let Some(package) = self.0.get(folder) else { return Vec::new() };
        let PackageJson { source, exports, imports, module, main, types, .. } = package;
        let declared = [source, exports, imports, module, main, types]
            .into_iter()
            .flat_map(|target| target.paths(subpath));
        let declared: Vec<_> = declared.chain([subpath.to_owned()]).collect();
        let sources = declared.iter().map(|path| source_of(path));
        declared.iter().cloned().chain(sources).map(|path| join(folder, &path)).collect()
    }

    fn folder_around<'p>(&self, path: &'p str) -> Option<&'p str> {
        folders_above(path).find(|folder| self.0.contains_key(*folder))
    }

    /// Where an alias leads that a framework sets up in files which git does not hold.
    fn by_convention(&self, specifier: &str, importer: &str) -> Vec<String> {
        let (alias, rest) = specifier.split_once('/').unwrap_or((specifier, ""));
        let roots: &[_] = match alias {
            "$lib" => &["src/lib"],
            "@" | "~" => &["src", "app", ""],
            _ => return Vec::new(),
        };
        let own = self.folder_around(importer);
        roots.iter().filter_map(|root| Some(join(&join(own?, root), rest))).collect()
    }
}

/// Where the source of a package's built file usually is.
fn source_of(built: &str) -> String {
    let built = join("", built);
    let steps: Vec<_> = built.split('/').skip_while(|step| BUILT.contains(step)).collect();
    join("src", &steps.join("/"))
}

impl Resolver<'_> {
    pub(super) fn script_module(&self, file: FileId, specifier: &str) -> Value {
        let importer = self.index.path(file);
        let specifier = specifier.split('?').next().unwrap_or_default();
        let packages = || self.layout.script.get_or_init(|| Packages::of(self.index));
        let first = |places: Vec<String>| places.iter().find_map(|place| self.script_file(place));
        let unseen = specifier.strip_prefix(Format::UNSEEN_COMPONENT);
        let found = if let Some(name) = unseen.filter(|_| importer.ends_with(".vue")) {
            self.component_named(packages().folder_around(importer).unwrap_or_default(), name)
        } else if specifier.starts_with('.') {
            let place = join(folder_of(importer), specifier);
            self.script_file(&place).or_else(|| first(packages().places(&place, ".")))
        } else {
            let in_package = |specifier: &str| {
                packages().named(specifier, "").map(|(folder, rest)| join(folder, &rest))
            };
            let configs =
                self.layout.tsconfigs.get_or_init(|| Configs::of(self.index, &in_package));
            first(configs.places(importer, specifier)).or_else(|| {
                let own = packages().folder_around(importer);
                let own = own
                    .filter(|_| specifier.starts_with('#'))
                    .map(|folder| (folder, specifier.to_owned()));
                let (folder, subpath) = own.or_else(|| packages().named(specifier, importer))?;
                first(packages().places(folder, &subpath))
            })
        };
        match found.or_else(|| first(packages().by_convention(specifier, importer))) {
            Some(file) => Value::Module(Module::Block(In { file, id: BlockId::EXPORTS })),
            // No package's name starts like this, so it is an alias that only a bundler knows.
            None if specifier.starts_with(['.', '~', '#', '$']) || specifier.starts_with("@/") => {
                Value::Unknown
            }
            None => Value::Foreign,
        }
    }

    /// The one component of a package that has this name, by its file or, as in Nuxt, by its path
    /// under `components`.
    fn component_named(&self, package: &str, name: &str) -> Option<FileId> {
        let letters = |text: &str| text.replace(['/', '-', '_'], "").to_lowercase();
        let (wanted, start) = (letters(name), format!("{package}/"));
        let mut found = self.index.paths_from(start.trim_start_matches('/')).filter(|(_, path)| {
            let inside = path.strip_suffix(".vue").and_then(|path| path.split_once("components/"));
            inside.is_some_and(|(_, inside)| {
                let inside = inside.trim_end_matches(".client").trim_end_matches("/index");
                [inside, file_name(inside)].into_iter().any(|it| letters(it) == wanted)
            })
        });
        found.next().filter(|_| found.next().is_none()).map(|(file, _)| file)
    }

    /// The script that the manifest in `folder` names, or the source that it is built from.
    pub(in crate::resolve) fn script_entry(&self, folder: &str, path: &str) -> Option<FileId> {
        [path, &source_of(path)].iter().find_map(|path| self.script_file(&join(folder, path)))
    }

    fn script_file(&self, place: &str) -> Option<FileId> {
        // TypeScript is imported by the name that it is compiled to.
        let stem = [".d.ts", ".d.mts", ".js", ".jsx", ".mjs", ".cjs"]
            .iter()
            .find_map(|built| place.strip_suffix(built));
        let is_script = |&file: &FileId| self.index.language(file).family() == Language::TypeScript;
        let with_extension = |stem: &str| {
            EXTENSIONS.iter().find_map(|ending| self.index.file(&format!("{stem}{ending}")))
        };
        let exact = self.index.file(place).filter(is_script);
        exact
            .or_else(|| with_extension(stem.unwrap_or(place)))
            .or_else(|| with_extension(&join(place, "index")))
    }

    pub(super) fn script_export(
        &self,
        block: In<BlockId>,
        name: &str,
        space: Space,
    ) -> Option<Meaning> {
        // `require` gives the module itself unless that replaced its exports, and so does a default
        // import of a module that has no default.
        let is_whole = matches!(name, "module.exports" | "default");
        let own = self.in_module(block, name, space);
        own.or_else(|| {
            (is_whole && space == Space::Value).then(|| Value::Module(Module::Block(block)).into())
        })
    }
}
