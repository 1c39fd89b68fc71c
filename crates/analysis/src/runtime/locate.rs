//! From a path, a name and a line of a program that ran to a function of this repository.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use tenet_git::Checkout;
use tenet_graph::observed::Seen;
use tenet_graph::{Facts, FileId, Index, Lines, SymbolId, text_at};

/// A file as it was when it ran.
pub(super) struct Version {
    pub(super) path: String,
    pub(super) text: String,
    pub(super) facts: Facts,
    lines: Lines,
}

pub(super) struct Locator<'a> {
    checkout: &'a Checkout,
    index: &'a Index,
    /// By the last step of their path.
    files: FxHashMap<&'a str, Vec<FileId>>,
    versions: FxHashMap<(FileId, Option<String>), Rc<Version>>,
}

impl<'a> Locator<'a> {
    pub(super) fn new(checkout: &'a Checkout, index: &'a Index) -> Self {
        let mut files = FxHashMap::<_, Vec<_>>::default();
        for file in index.files().filter(|&it| index.language(it).is_code()) {
            files
                .entry(index.path(file).rsplit('/').next().unwrap_or_default())
                .or_default()
                .push(file);
        }
        Self { checkout, index, files, versions: FxHashMap::default() }
    }

    /// The one file whose path ends most like one from another machine. All of the shorter must
    /// agree, or two steps, or `site-packages/other/utils.py` would be our `src/utils.py`.
    pub(super) fn file(&self, written: &str) -> Option<FileId> {
        let steps =
            Vec::from_iter(written.rsplit(['/', '\\']).filter(|it| !matches!(*it, "" | ".")));
        let agreement = |file: FileId| {
            let own = Vec::from_iter(self.index.path(file).rsplit('/'));
            let same = own.iter().zip(&steps).take_while(|(a, b)| a == b).count();
            let is_borrowed =
                same < 2 && steps.iter().any(|it| matches!(*it, "site-packages" | "node_modules"));
            ((same >= 2 || same == own.len().min(steps.len())) && !is_borrowed)
                .then_some(((same, same == own.len()), file))
        };
        let mut found =
            Vec::from_iter(self.files.get(steps.first()?)?.iter().copied().filter_map(agreement));
        found.sort();
        let (best, file) = found.pop()?;
        found.last().is_none_or(|it| it.0 < best).then_some(file)
    }

    /// With no commit, as the work tree has it.
    pub(super) fn version(&mut self, file: FileId, commit: Option<&str>) -> Rc<Version> {
        let read = || {
            let path = self.index.path(file).to_owned();
            let text = commit.map_or_else(
                || self.index.source(file),
                |it| text_at(self.checkout, it, &path).unwrap_or_default(),
            );
            Rc::new(Version {
                facts: tenet_syntax::extract(self.index.language(file), &text),
                lines: Lines::of(&text),
                path,
                text,
            })
        };
        self.versions.entry((file, commit.map(str::to_owned))).or_insert_with(read).clone()
    }

    /// A name counts before a line, which edits move.
    pub(super) fn function(
        &mut self,
        (path, name, line): (Option<&str>, &str, Option<u32>),
        commit: Option<&str>,
    ) -> Option<Seen> {
        let names = names(name);
        let file = match path {
            Some(path) => self.file(path)?,
            None => self.only_file_with(&names)?,
        };
        let version = self.version(file, commit);
        let is_at = |id: &SymbolId| {
            line.is_some_and(|line| {
                (version.facts.symbol(*id).first_line..=version.facts.symbol(*id).last_line)
                    .contains(&line)
            })
        };
        let named = version.named(&names);
        let found = match named[..] {
            [only] => Some(only),
            [] => version.functions().rfind(is_at),
            _ => named.into_iter().rfind(is_at),
        };
        Some(version.seen(found?))
    }

    fn only_file_with(&self, names: &[&str]) -> Option<FileId> {
        let index = self.index;
        let functions = index
            .defining(names.last()?)
            .filter(|it| index.symbol(*it).kind.is_function() && !index.is_test(it.file));
        let mut files = Vec::from_iter(functions.filter_map(|it| {
            let own = Vec::from_iter(
                index.path(it.file).split(['/', '.']).chain(index.name(it).split('.')),
            );
            // Go starts a name with its host, and Rust with its crate.
            names
                .iter()
                .rev()
                .take(2)
                .all(|name| own.contains(name))
                .then(|| (names.iter().filter(|name| own.contains(name)).count(), it.file))
        }));
        files.sort();
        files.dedup();
        let (best, file) = files.pop()?;
        files.last().is_none_or(|it| it.0 < best).then_some(file)
    }
}

/// Those of `pkg.(*Type).Method` or `Outer.<locals>.inner`. None for a phrase, such as `GET /users`.
pub(super) fn names(written: &str) -> Vec<&str> {
    let names = written
        .split(['.', ':', '/', '\\', '(', ')', '*', '#'])
        .filter(|it| !it.is_empty() && !it.starts_with('<'));
    names.filter(|_| !written.contains(' ')).collect()
}

impl Version {
    pub(super) fn functions(&self) -> impl DoubleEndedIterator<Item = SymbolId> {
        self.facts.symbol_ids().filter(|&id| self.facts.symbol(id).kind.is_function())
    }

    /// The functions whose qualified names end most like this one.
    pub(super) fn named(&self, names: &[&str]) -> Vec<SymbolId> {
        let agreement = |id: SymbolId| {
            let own = self.facts.name(self.facts.symbol(id).qualified);
            let steps = own.rsplit('.').filter_map(|it| it.split('#').next());
            let same = steps.zip(names.iter().rev()).take_while(|(a, b)| a == *b).count();
            (same, same > 0 && names.len() > 1 && same == own.split('.').count())
        };
        let best = self.functions().map(agreement).max().filter(|it| it.0 > 0);
        self.functions().filter(|&id| Some(agreement(id)) == best).collect()
    }

    /// The last line of its signature. Python runs that, and those before it, on import.
    pub(super) fn head_end(&self, id: SymbolId) -> u32 {
        self.lines
            .line_at(self.facts.symbol(id).signature.end.saturating_sub(1))
            .max(self.facts.symbol(id).line)
    }

    pub(super) fn seen(&self, id: SymbolId) -> Seen {
        let symbol = self.facts.symbol(id);
        Seen::new(&self.path, self.facts.name(symbol.qualified), symbol.span.of(&self.text))
    }
}
