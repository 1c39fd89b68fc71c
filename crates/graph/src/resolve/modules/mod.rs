//! From an import to a module, by each language's own rules, among the indexed paths alone.

mod ambient;
mod go;
mod includes;
mod python;
mod rust;
mod script;
mod tsconfig;

use std::sync::OnceLock;

pub(super) use crate::folder_of;
use tenet_syntax::{BlockId, Language, Space};

pub(super) use self::includes::is_header;
pub(crate) use self::tsconfig::broken as broken_manifests;
use super::Resolver;
use super::value::{In, Meaning, Module, Value};
use crate::{FileId, Index, Term};

/// What the manifests of a work tree declare. Each part is read when it is first needed.
#[derive(Default)]
pub(crate) struct Layout {
    python: OnceLock<python::Packages>,
    script: OnceLock<script::Packages>,
    tsconfigs: OnceLock<tsconfig::Configs>,
    rust: OnceLock<rust::Crates>,
    go: OnceLock<go::Modules>,
    includes: OnceLock<includes::Files>,
    pub(super) code_names: super::links::CodeNames,
    pub(super) namesakes: super::guesses::Namesakes,
}

impl Resolver<'_> {
    pub(super) fn module(&self, file: FileId, specifier: &str) -> Value {
        self.modules.get(&self.trail, (file, Term::defines(specifier)), || {
            match self.rules(file).family {
                _ if self.is_prelude(file) => self.prelude_module(file),
                Language::Python => self.python_module(file, specifier),
                Language::TypeScript => self.script_module(file, specifier),
                Language::Rust => {
                    self.rust_crate(file, specifier).unwrap_or_else(|| self.prelude_module(file))
                }
                Language::Go => self.go_package(file, specifier),
                _ if self.rules(file).has_namespaces => self.included(file, specifier),
                _ => Value::Unknown,
            }
        })
    }

    fn prelude_module(&self, file: FileId) -> Value {
        Value::Module(whole(self.rules(file).prelude_file()))
    }

    /// What a module gives others under a name.
    pub(super) fn export(&self, module: &Module, name: &str, space: Space) -> Option<Meaning> {
        self.exports.get(&self.trail, (module.clone(), Term::defines(name), space), || match module
        {
            Module::Block(block) if self.is_prelude(block.file) => {
                let found = self.builtin(self.rules(block.file), name, space);
                // The prelude is flat, so each module of the library is the prelude again.
                let is_module = found.value == Value::Foreign
                    && self.is_library_module(block.file, name, space);
                Some(if is_module { Value::Module(module.clone()).into() } else { found })
            }
            Module::Block(block) => match self.rules(block.file).family {
                Language::Python => self.python_export(*block, name),
                Language::TypeScript => self.script_export(*block, name, space),
                Language::Rust => self.rust_export(*block, name, space),
                _ => self.in_module(*block, name, space),
            },
            Module::Namespace(_) => Some(Value::Foreign.into()),
            Module::Folder(folder) => self
                .go_export(folder, None, name)
                .or_else(|| self.python_child(folder, name).map(Meaning::from)),
        })
    }

    fn is_library_module(&self, file: FileId, name: &str, space: Space) -> bool {
        match self.rules(file).family {
            Language::Rust => {
                let is_number = name.starts_with(['u', 'i', 'f'])
                    && (name[1..].parse::<u8>().is_ok() || &name[1..] == "size");
                space == Space::Type
                    && name.starts_with(char::is_lowercase)
                    && !is_number
                    && !matches!(name, "str" | "bool" | "char")
            }
            Language::Python => name == "abc",
            _ => false,
        }
    }

    /// A name that a file can use without binding it.
    pub(super) fn around_file(&self, file: FileId, name: &str, space: Space) -> Option<Meaning> {
        match self.rules(file).family {
            Language::Python if name.starts_with("fixture ") => {
                Some(self.python_fixture(file, name))
            }
            Language::TypeScript => self.script_global(name, space),
            Language::Go => self.go_neighbour(file, name),
            Language::Rust if name.ends_with('!') => self.rust_macro(file, name),
            Language::Rust if space == Space::Type => {
                // Another crate's `Result` or `Mutex` holds a value as the library's does.
                let library =
                    || self.is_library_module(file, name, space).then(|| self.prelude_module(file));
                self.rust_crate(file, name).or_else(library).map(Meaning::from)
            }
            _ => None,
        }
    }
}

fn whole(file: FileId) -> Module {
    Module::Block(In { file, id: BlockId::FILE })
}

fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// The folders that hold a path, nearest first.
fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder_of(path)), |folder| {
        (!folder.is_empty()).then(|| folder_of(folder))
    })
}

/// `relative` as seen from `folder`. One that leaves the root keeps its `..`, and so matches nothing.
fn join(folder: &str, relative: &str) -> String {
    let mut steps = Vec::new();
    for step in folder.split('/').chain(relative.split('/')) {
        match step {
            "" | "." => {}
            ".." if steps.last().is_some_and(|&last| last != "..") => _ = steps.pop(),
            step => steps.push(step),
        }
    }
    steps.join("/")
}

/// How many leading folders two paths share.
pub(crate) fn closeness(a: &str, b: &str) -> usize {
    a.split('/').zip(b.split('/')).take_while(|(a, b)| a == b).count()
}

/// Each file of this name, with its folder and its text.
fn manifests<'a>(index: &'a Index, name: &'a str) -> impl Iterator<Item = (&'a str, String)> {
    let named =
        index.paths().filter(move |(_, path)| path.ends_with(name) && file_name(path) == name);
    named.map(|(file, path)| (folder_of(path), index.source(file)))
}
