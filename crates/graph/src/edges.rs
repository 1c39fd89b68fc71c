//! Who uses what.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::Serialize;
use tenet_syntax::{Expr, ExprId, Facts, Site, SiteKind, SymbolId};

use crate::resolve::{Outcome, Resolver};
use crate::{FileId, Index, Options, Phase, Progress, SymbolRef, Term};

/// A resolver keeps what it has read, so a pass over every file takes a new one this often.
const FILES_PER_RESOLVER: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Confidence {
    /// Imports, blocks and types lead here.
    Sure,
    /// The receiver is unknown, and the name fits.
    Possible,
}

/// A symbol, or a file's top level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub file: FileId,
    pub symbol: Option<SymbolId>,
}

impl Place {
    pub fn symbol(self) -> Option<SymbolRef> {
        Some(SymbolRef { file: self.file, symbol: self.symbol? })
    }
}

impl From<SymbolRef> for Place {
    fn from(symbol: SymbolRef) -> Self {
        Self { file: symbol.file, symbol: Some(symbol.symbol) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge {
    pub from: Place,
    /// The site's line, in the file of `from`.
    pub line: u32,
    pub to: Place,
    pub kind: SiteKind,
    pub confidence: Confidence,
    /// The site's place in the facts of `from`.
    pub site: u32,
}

/// Edges, and the calls that may belong among them but could not be resolved.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Edges {
    pub edges: Vec<Edge>,
    pub unresolved: usize,
}

pub struct Graph<'a> {
    index: &'a Index,
    resolver: Resolver<'a>,
}

impl<'a> Graph<'a> {
    pub fn new(index: &'a Index) -> Self {
        Self { index, resolver: Resolver::new(index) }
    }

    /// The edges of every kind that leave a file.
    pub fn from_file(&self, file: FileId) -> Edges {
        self.resolve(file, |_, _| true)
    }

    /// The edges of every kind that leave a symbol's source, and so the symbols inside it too.
    pub fn from_symbol(&self, symbol: SymbolRef) -> Edges {
        self.resolve(symbol.file, |facts, site| {
            std::iter::successors(site.within, |&inner| facts.symbol(inner).parent)
                .any(|id| id == symbol.symbol)
        })
    }

    /// The edges of every kind that end at a symbol, in order of file and line.
    pub fn to_symbol(&self, symbol: SymbolRef) -> Edges {
        let facts = self.resolver.facts(symbol.file);
        let own_name = facts.name(facts.symbol(symbol.symbol).name);
        let (names, files) = self.names_of(symbol, own_name);
        let mut all = Edges::default();
        for file in files {
            let found = self.resolve(file, |facts, site| names.contains(facts.name(site.name)));
            all.edges.extend(found.edges.into_iter().filter(|edge| edge.to == symbol.into()));
            all.unresolved += found.unresolved;
        }
        all
    }

    /// Every name that a symbol goes by, and the files that use one of them.
    fn names_of<'s>(
        &'s self,
        symbol: SymbolRef,
        own_name: &'s str,
    ) -> (FxHashSet<&'s str>, Vec<FileId>) {
        let family = self.index.language(symbol.file).family();
        let (mut names, mut pending, mut all) =
            (FxHashSet::from_iter([own_name]), vec![own_name], Vec::new());
        while let Some(name) = pending.pop() {
            let users = self.index.files_with(Term::mentions(name)).chain([symbol.file]);
            for file in users.filter(|&file| self.index.language(file).family() == family) {
                let facts = self.resolver.facts(file);
                for binding in
                    facts.bindings.iter().filter(|binding| ends_in(facts, binding.value, name))
                {
                    let alias = facts.name(binding.name);
                    if !names.contains(alias) && self.resolver.stands_for(file, binding, symbol) {
                        names.insert(alias);
                        pending.push(alias);
                    }
                }
                all.push(file);
            }
        }
        all.sort();
        all.dedup();
        (names, all)
    }

    fn resolve(&self, file: FileId, wanted: impl Fn(&Facts, &Site) -> bool) -> Edges {
        let facts = self.resolver.facts(file);
        let mut found = Edges::default();
        for (place, site) in (0..).zip(&facts.sites).filter(|(_, site)| wanted(facts, site)) {
            let from = Place { file, symbol: site.within };
            let edge = |to, confidence| Edge {
                from,
                line: site.line,
                to,
                kind: site.kind,
                confidence,
                site: place,
            };
            let Outcome { sure, possible, file: whole, is_unresolved } =
                self.resolver.site(file, site);
            let sure = sure
                .into_iter()
                .map(Place::from)
                .chain(whole.map(|file| Place { file, symbol: None }));
            found.edges.extend(sure.map(|to| edge(to, Confidence::Sure)));
            found
                .edges
                .extend(possible.into_iter().map(|to| edge(to.into(), Confidence::Possible)));
            found.unresolved += usize::from(is_unresolved);
        }
        found
    }

    /// Resolves every file on all cores, and gives what `each` makes of its edges, in order of file.
    pub fn map_files<T: Send>(
        index: &Index,
        options: &Options,
        each: impl Fn(&Graph, FileId, Edges) -> T + Sync,
    ) -> Vec<T> {
        let files: Vec<_> =
            index.files().filter(|&file| index.language(file) != crate::Language::Text).collect();
        let done = AtomicUsize::new(0);
        let batch = files.len().div_ceil(rayon::current_num_threads()).clamp(1, FILES_PER_RESOLVER);
        let batches = files.par_chunks(batch).with_max_len(1).map(|batch| {
            let graph = Graph::new(index);
            let resolve = |&file: &FileId| {
                options.report(Progress {
                    phase: Phase::Resolving,
                    done: done.fetch_add(1, Relaxed) + 1,
                    total: files.len(),
                });
                each(&graph, file, graph.from_file(file))
            };
            batch.iter().map(resolve).collect::<Vec<_>>()
        });
        batches.flatten_iter().collect()
    }

    /// How many edges there are, of every kind.
    pub fn count(index: &Index, options: &Options) -> usize {
        Self::map_files(index, options, |_, _, found| found.edges.len()).into_iter().sum()
    }
}

/// Whether an expression can be another name for something called `name`.
fn ends_in(facts: &Facts, value: ExprId, name: &str) -> bool {
    let mut pending = vec![value];
    while let Some(value) = pending.pop() {
        match facts.expr(value) {
            Expr::Name(_, last, _) | Expr::Member(_, last, _) if facts.name(last) == name => {
                return true;
            }
            Expr::Apply(inner, _) => pending.push(inner),
            Expr::Or(first, second) => pending.extend([first, second]),
            Expr::Union(options) => pending.extend(facts.list(options)),
            _ => {}
        }
    }
    false
}
