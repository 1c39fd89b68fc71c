use rustc_hash::{FxHashMap, FxHashSet};
use tenet_syntax::{BlockId, Expr, Space};

use super::{closeness, file_name, folder_of, folders_above, join, whole};
use crate::resolve::Resolver;
use crate::resolve::memo::Common;
use crate::resolve::value::{In, Meaning, Module, Value};
use crate::{FileId, Index, Term};

/// From Python's `sys.stdlib_module_names`.
const STANDARD: &str = include_str!("python_stdlib.txt");
/// The modules whose names the prelude declares.
const IN_PRELUDE: [&str; 13] = [
    "typing",
    "typing_extensions",
    "collections",
    "builtins",
    "itertools",
    "functools",
    "copy",
    "asyncio",
    "contextlib",
    "weakref",
    "contextvars",
    "queue",
    "dataclasses",
];

pub(super) struct Packages {
    /// The folders of outermost packages, by name. Any of them may be installed.
    outermost: FxHashMap<String, Vec<String>>,
    standard: FxHashSet<&'static str>,
    /// By the importing file's folder and the dotted name.
    absolute: Common<(Term, Term), Option<Located>>,
}

#[derive(Clone)]
enum Located {
    File(FileId),
    /// With no `__init__.py`.
    Folder(String),
}

impl From<Located> for Value {
    fn from(located: Located) -> Self {
        Self::Module(match located {
            Located::File(file) => whole(file),
            Located::Folder(path) => Module::Folder(path.as_str().into()),
        })
    }
}

impl Packages {
    fn of(index: &Index) -> Self {
        let inits = index.paths().filter(|(_, path)| path.ends_with("/__init__.py"));
        let packages: Vec<_> = inits.map(|(_, path)| folder_of(path)).collect();
        let known: FxHashSet<_> = packages.iter().copied().collect();
        let mut outermost = FxHashMap::<_, Vec<_>>::default();
        for package in packages {
            if !folders_above(package).any(|folder| known.contains(folder)) {
                outermost
                    .entry(file_name(package).to_owned())
                    .or_default()
                    .push(package.to_owned());
            }
        }
        Self {
            outermost,
            standard: STANDARD.split_whitespace().collect(),
            absolute: Common::default(),
        }
    }
}

impl Resolver<'_> {
    pub(super) fn python_module(&self, file: FileId, specifier: &str) -> Value {
        let path = self.index.path(file);
        let dotted = specifier.trim_start_matches('.');
        let relative = dotted.replace('.', "/");
        if let Some(level) = (specifier.len() - dotted.len()).checked_sub(1) {
            let found = folders_above(path)
                .nth(level)
                .and_then(|folder| self.python_child(folder, &relative));
            return found.unwrap_or_default();
        }
        let packages = self.layout.python.get_or_init(|| Packages::of(self.index));
        let top = dotted.split('.').next().unwrap_or_default();
        if IN_PRELUDE.contains(&top) {
            return self.prelude_module(file);
        }
        if packages.standard.contains(top) {
            return Value::Foreign;
        }
        let key = (Term::defines(folder_of(path)), Term::defines(dotted));
        let found = packages.absolute.get(key, || self.on_python_path(packages, path, &relative));
        found.map_or(Value::Foreign, Value::from)
    }

    fn on_python_path(&self, packages: &Packages, path: &str, relative: &str) -> Option<Located> {
        let top = relative.split('/').next().unwrap_or_default();
        // A script's folder, a project's root or its `src` can be on the path. A package cannot.
        let is_package = |folder: &str| {
            !folder.is_empty() && self.index.file(&join(folder, "__init__.py")).is_some()
        };
        let roots = folders_above(path).filter(|folder| !is_package(folder));
        let roots = roots.flat_map(|root| [root.to_owned(), join(root, "src")]);
        let mut installed: Vec<_> = packages.outermost.get(top).into_iter().flatten().collect();
        installed.sort_by_key(|package| std::cmp::Reverse(closeness(package, path)));
        let roots = roots.chain(installed.into_iter().map(|package| folder_of(package).to_owned()));
        // As in Python, a folder with no `__init__.py` counts only if nothing else does.
        let mut namespace = None;
        for found in roots.filter_map(|root| self.located(&root, relative)) {
            if matches!(found, Located::File(_)) {
                return Some(found);
            }
            namespace.get_or_insert(found);
        }
        namespace
    }

    pub(super) fn python_child(&self, folder: &str, relative: &str) -> Option<Value> {
        self.located(folder, relative).map(Value::from)
    }

    fn located(&self, folder: &str, relative: &str) -> Option<Located> {
        let path = join(folder, relative);
        let endings: &[_] = if relative.is_empty() {
            &["/__init__.py"]
        } else {
            &["/__init__.py", ".py", "/__init__.pyi", ".pyi"]
        };
        let file = endings
            .iter()
            .find_map(|ending| self.index.file(format!("{path}{ending}").trim_start_matches('/')));
        let has_code = || {
            self.index
                .paths_from(format!("{path}/").trim_start_matches('/'))
                .any(|(_, inner)| inner.ends_with(".py"))
        };
        file.map(Located::File).or_else(|| has_code().then(|| Located::Folder(path.clone())))
    }

    /// A pytest fixture from the nearest `conftest.py` that has it.
    pub(super) fn python_fixture(&self, file: FileId, name: &str) -> Meaning {
        let files = folders_above(self.index.path(file))
            .filter_map(|folder| self.index.file(&join(folder, "conftest.py")));
        let mut fixtures = files
            .filter_map(|file| self.in_module(In { file, id: BlockId::FILE }, name, Space::Value));
        fixtures.next().unwrap_or_default()
    }

    pub(super) fn python_export(&self, block: In<BlockId>, name: &str) -> Option<Meaning> {
        let (path, facts) = (self.index.path(block.file), self.facts(block.file));
        let child = || {
            file_name(path)
                .starts_with("__init__.")
                .then(|| self.python_child(folder_of(path), name))?
        };
        // `from . import name` in a package's own `__init__.py`.
        let bindings = if facts.blocks.is_empty() {
            &[]
        } else {
            &facts.bindings[facts.bindings_named(block.id, name)]
        };
        let imports_child = bindings.last().is_some_and(|binding| {
            matches!(facts.expr(binding.value), Expr::Member(of, member, _) if facts.name(member) == name
                && matches!(facts.expr(of), Expr::Module(_))
                && self.value(block.file, of) == Value::Module(Module::Block(block)))
        });
        let own = (!imports_child).then(|| self.in_module(block, name, Space::Value)).flatten();
        Some(own.unwrap_or_else(|| child().unwrap_or_default().into()))
    }
}
