use rayon::prelude::*;
use rustc_hash::FxHashMap;
use tenet_graph::{Confidence, Edge, EdgeKind, FileId, Graph, Index, Options, Place, SymbolRef};

/// A method with more overrides is a slot that anything fills, and says little of what runs.
const MAX_OVERRIDES: usize = 64;
const MAX_BASES: usize = 32;

/// The edges that leave some files, to be asked from either end.
pub struct Network<'a> {
    pub index: &'a Index,
    /// In order.
    pub files: Vec<FileId>,
    /// In order of where they start.
    edges: Vec<Edge>,
    /// Places in `edges`, in order of where they end.
    by_target: Vec<u32>,
    /// The place and line of each call that could not be resolved, in order.
    pub unresolved: Vec<(Place, u32)>,
    /// By class.
    constructors: FxHashMap<Place, Place>,
}

impl<'a> Network<'a> {
    pub fn of(index: &'a Index, options: &Options, files: Vec<FileId>) -> Self {
        let each = Graph::map_some(index, options, files.clone(), |graph, file, mut found| {
            found.edges.sort_by_key(|edge| (edge.from, edge.line));
            found.unresolved.sort();
            let methods = graph.facts(file).symbol_ids().map(|symbol| SymbolRef { file, symbol });
            let made = methods
                .filter_map(|it| Some((Place::from(graph.constructed_by(it)?), Place::from(it))));
            (found, Vec::from_iter(made))
        });
        let (mut edges, mut unresolved, mut constructors) =
            (Vec::new(), Vec::new(), FxHashMap::default());
        for (found, made) in each {
            edges.extend(found.edges);
            unresolved.extend(found.unresolved);
            constructors.extend(made);
        }
        let mut ends = Vec::from_iter(edges.iter().map(|edge| edge.to).zip(0..));
        ends.par_sort_unstable();
        let by_target = ends.into_iter().map(|(_, place)| place).collect();
        Self { index, files, edges, by_target, unresolved, constructors }
    }

    pub fn has(&self, file: FileId) -> bool {
        self.files.binary_search(&file).is_ok()
    }

    pub fn edges(&self) -> &[Edge] {
        &self.edges
    }

    /// Those that a ratified check would judge: sure, and written in the source.
    pub fn stated(&self) -> impl Iterator<Item = &Edge> {
        self.edges.iter().filter(|it| it.confidence == Confidence::Sure && is_written(it))
    }

    pub fn leaving(&self, place: Place) -> &[Edge] {
        let later = &self.edges[self.edges.partition_point(|edge| edge.from < place)..];
        &later[..later.partition_point(|edge| edge.from == place)]
    }

    pub(crate) fn leaving_file(&self, file: FileId) -> &[Edge] {
        let later = &self.edges[self.edges.partition_point(|edge| edge.from.file < file)..];
        &later[..later.partition_point(|edge| edge.from.file == file)]
    }

    pub fn reaching(&self, place: Place) -> impl Iterator<Item = &Edge> {
        let first = self.by_target.partition_point(|&it| self.edges[it as usize].to < place);
        let later = self.by_target[first..].iter().map(|&it| &self.edges[it as usize]);
        later.take_while(move |edge| edge.to == place)
    }

    pub(crate) fn targets(&self, place: Place, kind: EdgeKind) -> impl Iterator<Item = Place> {
        self.leaving(place).iter().filter(move |edge| edge.kind == kind).map(|edge| edge.to)
    }

    pub(crate) fn origins(&self, place: Place, kind: EdgeKind) -> impl Iterator<Item = Place> {
        self.reaching(place).filter(move |edge| edge.kind == kind).map(|edge| edge.from)
    }

    /// Its own, or the one that it inherits.
    pub fn constructor(&self, class: Place) -> Option<Place> {
        let bases =
            std::iter::successors(Some(class), |&it| self.targets(it, EdgeKind::Extends).next());
        bases.take(MAX_BASES).find_map(|it| self.constructors.get(&it).copied())
    }

    pub(crate) fn class_of(&self, constructor: Place) -> Option<Place> {
        let parent = self.index.symbol(constructor.symbol()?).parent;
        Some(Place { symbol: parent, ..constructor })
            .filter(|it| self.constructors.get(it) == Some(&constructor))
    }

    /// What a call can run: its target or that one's constructor, and perhaps an override.
    pub(crate) fn runs(&self, call: &Edge) -> Vec<(Place, Confidence)> {
        let named = (self.constructor(call.to).unwrap_or(call.to), call.confidence);
        let overrides = self.closure(call.to, |it| self.origins(it, EdgeKind::Overrides));
        let overrides = overrides.into_iter().filter(|it| *it != call.from);
        [named].into_iter().chain(overrides.map(|it| (it, Confidence::Possible))).collect()
    }

    /// The uses that can run a place, with those that name its class or a method that it overrides.
    pub(crate) fn users(&self, place: Place) -> Vec<Edge> {
        let is_use =
            |edge: &&Edge| edge.kind != EdgeKind::Tests && edge.kind != EdgeKind::Overrides;
        let mut users = Vec::from_iter(self.reaching(place).filter(is_use).copied());
        let bases = self.closure(place, |it| self.targets(it, EdgeKind::Overrides));
        let named = bases.into_iter().map(|it| (it, Confidence::Possible));
        for (named, least) in named.chain(self.class_of(place).map(|it| (it, Confidence::Sure))) {
            let calls =
                self.reaching(named).filter(|it| it.kind == EdgeKind::Call && it.from != place);
            users.extend(calls.map(|it| Edge {
                to: place,
                confidence: it.confidence.max(least),
                ..*it
            }));
        }
        users
    }

    fn closure<I: Iterator<Item = Place>>(
        &self,
        start: Place,
        next: impl Fn(Place) -> I,
    ) -> Vec<Place> {
        let (mut all, mut done) = (vec![start], 0);
        while let Some(&place) = all.get(done).filter(|_| all.len() <= MAX_OVERRIDES) {
            let new =
                Vec::from_iter(next(place).filter(|it| !all.contains(it)).take(MAX_OVERRIDES));
            all.extend(new);
            done += 1;
        }
        all.split_off(1)
    }
}

pub(crate) fn is_written(edge: &Edge) -> bool {
    edge.site.is_some() && edge.kind != EdgeKind::Tests
}
