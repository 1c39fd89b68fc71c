use tenet_syntax::{BlockId, BlockKind, Expr, Space};

use super::{closeness, file_name, folder_of, join, manifests};
use crate::resolve::Resolver;
use crate::resolve::names::LATER;
use crate::resolve::value::{In, Meaning, Module, Value};
use crate::{FileId, Index};

/// Each module's path, and its folder.
pub(super) struct Modules(Vec<(String, String)>);

impl Modules {
    fn of(index: &Index) -> Self {
        let mut modules = Vec::new();
        for (folder, text) in manifests(index, "go.mod") {
            for line in text.lines().map(|line| line.split("//").next().unwrap_or_default()) {
                let words: Vec<_> =
                    line.split_whitespace().map(|word| word.trim_matches('"')).collect();
                match words.strip_prefix(&["replace"]).unwrap_or(&words) {
                    ["module", path] => modules.push(((*path).to_owned(), folder.to_owned())),
                    [path, .., "=>", local] if local.starts_with('.') => {
                        modules.push(((*path).to_owned(), join(folder, local)))
                    }
                    _ => {}
                }
            }
        }
        Self(modules)
    }
}

impl Resolver<'_> {
    pub(super) fn go_package(&self, file: FileId, specifier: &str) -> Value {
        if matches!(specifier, "sync" | "sync/atomic" | "slices" | "maps" | "cmp" | "iter") {
            return self.prelude_module(file);
        }
        let modules = self.layout.go.get_or_init(|| Modules::of(self.index));
        let found = modules.0.iter().filter_map(|(path, folder)| {
            let inner = specifier
                .strip_prefix(path.as_str())
                .filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
            let package =
                Some(join(folder, inner)).filter(|package| self.index.is_folder(package))?;
            Some(((path.len(), closeness(folder, self.index.path(file))), package))
        });
        found
            .max()
            .map_or(Value::Foreign, |(_, package)| Value::Module(Module::Folder(package.into())))
    }

    fn go_files(&self, folder: &str) -> impl Iterator<Item = FileId> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let inside = self.index.paths_from(&prefix);
        inside
            .filter(move |(_, path)| path.ends_with(".go") && !path[prefix.len()..].contains('/'))
            .map(|(file, _)| file)
    }

    /// The file that stands for a package: the one named after its folder, or else its first.
    pub(in crate::resolve) fn go_lead_file(&self, folder: &str) -> Option<FileId> {
        let named = self.index.file(&join(folder, &format!("{}.go", file_name(folder))));
        named.or_else(|| {
            self.go_files(folder).find(|&file| !self.index.path(file).ends_with("_test.go"))
        })
    }

    fn go_package_name(&self, file: FileId) -> Option<&str> {
        let facts = self.facts(file);
        if let BlockKind::Module(name) = facts.blocks.first()?.kind {
            Some(facts.name(name))
        } else {
            None
        }
    }

    /// A name in one package of a folder: by default, the one that others can import.
    pub(super) fn go_export(
        &self,
        folder: &str,
        package: Option<&str>,
        name: &str,
    ) -> Option<Meaning> {
        let in_package = |&file: &FileId| {
            let own = self.go_package_name(file);
            own.is_some_and(|own| {
                package.map_or(!own.ends_with("_test") && own != "main", |wanted| own == wanted)
            })
        };
        let files = self.go_files(folder).filter(in_package);
        let mut found: Vec<_> = files
            .filter_map(|file| {
                self.in_block(In { file, id: BlockId::FILE }, name, Space::Value, LATER)
            })
            .collect();
        // A variable of another build may have another type, which this build's code does not call.
        let is_dormant =
            |meaning: &Meaning| meaning.symbols.iter().all(|&symbol| self.is_dormant(symbol));
        if !found.iter().all(is_dormant) {
            let variables = found.iter_mut().filter(|meaning| {
                matches!(meaning.value, Value::Instance(..)) && is_dormant(meaning)
            });
            variables.for_each(|meaning| meaning.value = Value::Nothing);
        }
        Meaning::union(found)
    }

    pub(super) fn go_neighbour(&self, file: FileId, name: &str) -> Option<Meaning> {
        let folder = folder_of(self.index.path(file));
        self.go_export(folder, self.go_package_name(file), name).or_else(|| {
            // A package need not be called what its import path ends in.
            let facts = self.facts(file);
            let imports = facts.sites.iter().map_while(|site| match facts.expr(site.target) {
                Expr::Module(specifier) => Some(self.module(file, facts.name(specifier))),
                _ => None,
            });
            let is_named = |folder: &str| self.go_files(folder).any(|file| self.go_package_name(file) == Some(name));
            imports.into_iter().find(|found| matches!(found, Value::Module(Module::Folder(folder)) if is_named(folder))).map(Meaning::from)
        })
    }
}
