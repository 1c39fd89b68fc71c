//! The routines of a file, read when they are first asked for, and what their names lead to.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use tenet_graph::{
    Confidence, Edge, EdgeKind, Facts, FileId, Index, Language, Place, SymbolId, SymbolKind, Term,
};
use tenet_syntax::routine::{Routine, Step, Word};
use tenet_syntax::{Expr, ExprId};

use crate::Network;
use crate::symbols::{kind_of, parent};

pub(crate) struct Program {
    pub(crate) top: Routine,
    pub(crate) is_whole: bool,
    routines: FxHashMap<SymbolId, Arc<Routine>>,
}

impl Program {
    /// Absent for a language that has no routines.
    pub(crate) fn read(index: &Index, file: FileId) -> Option<Self> {
        let (top, is_whole) = Routine::of_file(index.language(file), &index.source(file))?;
        let (facts, mut routines) = (index.facts(file), FxHashMap::default());
        let symbols = FxHashMap::from_iter(
            facts
                .symbol_ids()
                .map(|id| ((facts.symbol(id).line, facts.name(facts.symbol(id).name)), id)),
        );
        top.body.walk(&mut |step| {
            if let Step::Function(routine) = step
                && let Some(&id) =
                    routine.name.as_ref().and_then(|it| symbols.get(&(it.line, &it.text)))
            {
                routines.insert(id, routine.clone());
            }
        });
        Some(Self { top, is_whole, routines })
    }

    pub(crate) fn routine(&self, symbol: Option<SymbolId>) -> Option<&Routine> {
        symbol.map_or(Some(&self.top), |id| self.routines.get(&id).map(|it| &**it))
    }

    pub(crate) fn has_symbol(&self, routine: &Arc<Routine>) -> bool {
        routine.name.is_some() && self.routines.values().any(|it| Arc::ptr_eq(it, routine))
    }

    /// The outermost routine around a place, which knows what the inner ones capture.
    pub(crate) fn outermost(&self, index: &Index, place: Place) -> Place {
        let around = std::iter::successors(Some(place), |&it| parent(index, it));
        around
            .filter(|it| self.routine(it.symbol).is_some())
            .last()
            .unwrap_or(Place { symbol: None, ..place })
    }
}

pub(crate) struct Programs<'a> {
    pub(crate) network: &'a Network<'a>,
    files: Vec<OnceLock<Option<Linked>>>,
}

pub(crate) struct Linked {
    pub(crate) program: Program,
    /// By line and written name.
    edges: FxHashMap<(u32, Term), Vec<Edge>>,
    /// By the name that an import binds, the path of what it imports.
    pub(crate) imports: FxHashMap<Box<str>, Vec<Box<str>>>,
}

impl<'a> Programs<'a> {
    pub(crate) fn new(network: &'a Network<'a>) -> Self {
        Self { network, files: network.index.paths().map(|_| OnceLock::new()).collect() }
    }

    /// Absent too for a file outside the network.
    pub(crate) fn get(&self, file: FileId) -> Option<&Linked> {
        let read = || {
            let index = self.network.index;
            let (program, facts) =
                (self.network.has(file).then(|| Program::read(index, file))??, index.facts(file));
            let mut edges = FxHashMap::<_, Vec<_>>::default();
            for edge in self
                .network
                .leaving_file(file)
                .iter()
                .filter(|it| matches!(it.kind, EdgeKind::Call | EdgeKind::Reference))
            {
                let site = edge.site.map(|site| &facts.sites[site as usize]);
                site.into_iter().for_each(|it| {
                    edges
                        .entry((it.line, Term::defines(facts.name(it.name))))
                        .or_default()
                        .push(*edge)
                });
            }
            let unowned = facts.bindings.iter().filter(|it| {
                it.symbol.is_none_or(|id| facts.symbol(id).kind == SymbolKind::Variable)
            });
            let imports = unowned.filter_map(|it| {
                Some((facts.name(it.name).into(), imported(facts, it.value, index.language(file))?))
            });
            Some(Linked { program, edges, imports: imports.collect() })
        };
        self.files[file.index()].get_or_init(read).as_ref()
    }

    /// Of the files that were read, those that were understood only in part.
    pub(crate) fn partly_read(&self) -> Vec<FileId> {
        let is_partial = |file: &FileId| {
            self.files[file.index()]
                .get()
                .and_then(Option::as_ref)
                .is_some_and(|it| !it.program.is_whole)
        };
        self.network.files.iter().copied().filter(is_partial).collect()
    }
}

impl Linked {
    pub(crate) fn edges(&self, word: &Word) -> &[Edge] {
        self.edges.get(&(word.line, Term::defines(&word.text))).map_or(&[], |it| it)
    }

    /// The variable of a module that a name surely means.
    pub(crate) fn variable(&self, index: &Index, word: &Word) -> Option<Place> {
        let sure =
            self.edges(word).iter().filter(|it| it.confidence == Confidence::Sure).map(|it| it.to);
        sure.into_iter().find(|&it| kind_of(index, it) == Some(SymbolKind::Variable))
    }
}

fn imported(facts: &Facts, value: ExprId, language: Language) -> Option<Vec<Box<str>>> {
    let (mut names, mut at) = (Vec::new(), value);
    loop {
        at = match facts.expr(at) {
            Expr::Member(of, name, _) => {
                names.extend(
                    Some(facts.name(name))
                        .filter(|it| !matches!(*it, "default" | "module.exports")),
                );
                of
            }
            Expr::Or(first, _) | Expr::Copy(first) => first,
            Expr::Module(name) => {
                break names
                    .extend(facts.name(name).rsplit(['.', '/', ':']).filter(|it| !it.is_empty()));
            }
            Expr::Name(_, name, tenet_syntax::Space::Type)
                if language == Language::Rust && !names.is_empty() =>
            {
                break names.push(facts.name(name));
            }
            _ => return None,
        };
    }
    (!names.is_empty()).then(|| names.into_iter().rev().map(Box::from).collect())
}

/// Whether a call of this name changes the object that it is made on.
pub(crate) fn mutates(name: &str) -> bool {
    matches!(
        name,
        "append"
            | "appendleft"
            | "extend"
            | "insert"
            | "add"
            | "update"
            | "setdefault"
            | "pop"
            | "popitem"
            | "popleft"
            | "remove"
            | "discard"
            | "clear"
            | "sort"
            | "push"
            | "push_str"
            | "push_back"
            | "shift"
            | "unshift"
            | "splice"
            | "set"
            | "delete"
    )
}
