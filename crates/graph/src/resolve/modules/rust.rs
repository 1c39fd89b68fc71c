use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Deserialize;
use tenet_syntax::{BlockId, BlockKind, Expr, Language, SiteKind, Space, SymbolKind};

use super::{closeness, file_name, folder_of, join, manifests, whole};
use crate::resolve::Resolver;
use crate::resolve::value::{In, Meaning, Module, Value};
use crate::{FileId, Index, SymbolRef, Term};

const MAX_MODULE_DEPTH: usize = 32;

#[derive(Default, Deserialize)]
#[serde(default)]
struct CargoToml {
    package: Target,
    lib: Target,
    dependencies: BTreeMap<String, toml::Value>,
    #[serde(rename = "dev-dependencies")]
    dev_dependencies: BTreeMap<String, toml::Value>,
    workspace: Option<Box<CargoToml>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Target {
    name: Option<String>,
    path: Option<String>,
}

/// The root file of each library, by each name that it is used under.
pub(super) struct Crates(BTreeMap<String, Vec<FileId>>);

impl Crates {
    fn of(index: &Index) -> Self {
        let parse =
            |(folder, text): (_, String)| Some((folder, toml::from_str::<CargoToml>(&text).ok()?));
        let all: BTreeMap<_, _> = manifests(index, "Cargo.toml").filter_map(parse).collect();
        let library = |folder: &str| {
            index.file(&join(folder, all.get(folder)?.lib.path.as_deref().unwrap_or("src/lib.rs")))
        };
        let mut crates = BTreeMap::<_, Vec<_>>::new();
        for (folder, manifest) in &all {
            let own =
                manifest.lib.name.as_ref().or(manifest.package.name.as_ref()).zip(library(folder));
            let shared = manifest.workspace.iter().flat_map(|workspace| &workspace.dependencies);
            let dependencies =
                manifest.dependencies.iter().chain(&manifest.dev_dependencies).chain(shared);
            let renamed = dependencies.filter(|(_, source)| source.get("package").is_some());
            let renamed = renamed.filter_map(|(name, source)| {
                Some((name, library(&join(folder, source.get("path")?.as_str()?))?))
            });
            for (name, root) in own.into_iter().chain(renamed) {
                crates.entry(name.replace('-', "_")).or_default().push(root);
            }
        }
        Self(crates)
    }
}

impl Resolver<'_> {
    pub(super) fn rust_crate(&self, file: FileId, name: &str) -> Option<Value> {
        if matches!(name, "std" | "core" | "alloc") {
            return Some(self.prelude_module(file));
        }
        let roots = self.layout.rust.get_or_init(|| Crates::of(self.index)).0.get(name)?;
        let nearest = roots
            .iter()
            .max_by_key(|&&root| closeness(self.index.path(root), self.index.path(file)))?;
        Some(Value::Module(whole(*nearest)))
    }

    /// The file of `mod name;`, where `name` is a path if an attribute gave one.
    pub(in crate::resolve) fn child_module(&self, block: In<BlockId>, name: &str) -> Value {
        let (path, blocks) = (self.index.path(block.file), &self.facts(block.file).blocks);
        let around = std::iter::successors(Some(block.id), |id| blocks[id.index()].parent);
        let mut inline: Vec<_> = around
            .filter_map(|id| {
                if let BlockKind::Module(name) = blocks[id.index()].kind {
                    Some(name)
                } else {
                    None
                }
            })
            .map(|name| self.facts(block.file).name(name))
            .collect();
        inline.reverse();
        // The children of a crate's root or of a `mod.rs` are beside it, and those of others below.
        let bases = [path.trim_end_matches(".rs"), folder_of(path)];
        let beside_only = matches!(file_name(path), "mod.rs" | "lib.rs" | "main.rs")
            || (name.ends_with(".rs") && inline.len() == 1);
        let endings: &[_] = if name.ends_with(".rs") { &[""] } else { &[".rs", "/mod.rs"] };
        let mut places = bases[beside_only.into()..].iter().flat_map(|base| {
            let stem = join(&join(base, &inline.join("/")), name);
            endings.iter().map(move |ending| format!("{stem}{ending}"))
        });
        places
            .find_map(|place| self.index.file(&place))
            .map_or(Value::Unknown, |file| Value::Module(whole(file)))
    }

    pub(in crate::resolve) fn parent_module(&self, module: &Module) -> Option<Module> {
        let &Module::Block(In { file, id }) = module else { return None };
        let blocks = &self.facts(file).blocks;
        let mut around =
            std::iter::successors(blocks.get(id.index())?.parent, |id| blocks[id.index()].parent);
        match around.find(|id| matches!(blocks[id.index()].kind, BlockKind::Module(_))) {
            Some(id) => Some(Module::Block(In { file, id })),
            None if self.is_prelude(file) => None,
            None => self.parents.get(&self.trail, file, || {
                self.declaring_module(file).or_else(|| self.usual_parent(file))
            }),
        }
    }

    /// A module may be declared by a macro that was not expanded. Its file is then found by custom.
    pub(super) fn rust_export(
        &self,
        block: In<BlockId>,
        name: &str,
        space: Space,
    ) -> Option<Meaning> {
        self.in_module(block, name, space).or_else(|| {
            let has_blocks = space == Space::Type && !self.facts(block.file).blocks.is_empty();
            let child = has_blocks.then(|| self.child_module(block, name))?;
            let Value::Module(Module::Block(In { file, .. })) = child else { return None };
            (self.usual_parent(file) == Some(Module::Block(block))).then(|| child.into())
        })
    }

    fn usual_parent(&self, file: FileId) -> Option<Module> {
        let path = self.index.path(file);
        if matches!(file_name(path), "lib.rs" | "main.rs") {
            return None;
        }
        let folder = folder_of(path.strip_suffix("/mod.rs").unwrap_or(path));
        let places = [
            join(folder, "mod.rs"),
            format!("{folder}.rs"),
            join(folder, "lib.rs"),
            join(folder, "main.rs"),
        ];
        places.iter().find_map(|place| self.index.file(place)).map(whole)
    }

    fn declaring_module(&self, file: FileId) -> Option<Module> {
        let path = self.index.path(file);
        let stem = file_name(path.strip_suffix("/mod.rs").unwrap_or(path)).trim_end_matches(".rs");
        let mut declarers: Vec<_> =
            self.index.files_with(Term::mentions(&format!("mod {stem}"))).collect();
        declarers.sort_by_key(|&other| Reverse(closeness(self.index.path(other), path)));
        declarers.into_iter().filter(|&other| other != file).find_map(|other| {
            let facts = self.facts(other);
            facts.sites.iter().find_map(|site| {
                let Expr::ChildModule(id, _) = facts.expr(site.target) else { return None };
                let declares = self.value(other, site.target) == Value::Module(whole(file));
                declares.then_some(Module::Block(In { file: other, id }))
            })
        })
    }

    pub(in crate::resolve) fn root_module(&self, file: FileId) -> Module {
        let upwards = std::iter::successors(Some(whole(file)), |module| self.parent_module(module));
        upwards.take(MAX_MODULE_DEPTH).last().unwrap_or_else(|| whole(file))
    }

    /// A `macro_rules!` is seen by all that follows it in its crate, whatever the module, and by a
    /// file that imports it from one of the project's crates.
    pub(super) fn rust_macro(&self, file: FileId, name: &str) -> Option<Meaning> {
        let (name, facts) = (name.trim_end_matches('!'), self.facts(file));
        let is_macro = |found: &SymbolRef| {
            self.facts(found.file).symbol(found.symbol).kind == SymbolKind::Macro
        };
        let macros: Vec<_> = self
            .index
            .defining(name)
            .filter(|found| self.index.language(found.file) == Language::Rust)
            .filter(is_macro)
            .collect();
        let is_imported = || {
            facts.sites.iter().filter(|site| site.kind == SiteKind::Import && facts.name(site.name) == name).any(|site| {
                matches!(facts.expr(site.target), Expr::Member(of, ..)
                    if matches!(self.value(file, of), Value::Module(Module::Block(from)) if !self.is_prelude(from.file)))
            })
        };
        let own =
            macros.iter().find(|found| self.root_module(found.file) == self.root_module(file));
        let found = own.or(macros.first().filter(|_| is_imported()))?;
        let binding = self
            .facts(found.file)
            .bindings
            .iter()
            .find(|binding| binding.symbol == Some(found.symbol))?;
        Some(self.bound(found.file, binding))
    }
}
