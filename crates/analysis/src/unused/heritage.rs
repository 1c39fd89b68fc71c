//! Use that comes to a type through its bases.

use rustc_hash::{FxHashMap, FxHashSet};
use tenet_graph::{EdgeKind, FileId, Language, Place, SymbolKind};

use crate::Network;
use crate::symbols::kind_of;

/// Bases that make a class nothing that a framework looks for.
const PLAIN_BASES: &str =
    "Exception Error Warning Enum Flag NamedTuple TypedDict dict list set tuple str int float type";

/// The types that are one with a base from a library, which may call any of their methods. With
/// each is whether such a base can make a framework find the type itself.
pub(super) fn foreign(network: &Network, files: &[FileId]) -> FxHashMap<Place, bool> {
    let mut found = FxHashMap::default();
    for &file in files {
        let (facts, edges) = (network.index.facts(file), network.leaving_file(file));
        let bases =
            edges.iter().filter(|it| matches!(it.kind, EdgeKind::Extends | EdgeKind::Implements));
        let ours = FxHashSet::from_iter(
            bases.filter_map(|it| Some(facts.name(facts.sites[it.site? as usize].name))),
        );
        for definition in facts.types.iter().filter(|it| it.symbol.is_some()) {
            let names = facts
                .list(definition.bases)
                .iter()
                .map(|&it| facts.last_name(it).map_or("", |name| facts.name(name)));
            for name in names.filter(|it| !ours.contains(it)) {
                let is_plain =
                    name.is_empty() || PLAIN_BASES.split(' ').any(|it| name.ends_with(it));
                *found.entry(Place { file, symbol: definition.symbol }).or_insert(false) |=
                    !is_plain;
            }
        }
    }
    for heir in with_heirs(network, found.keys().copied().collect()) {
        found.entry(heir).or_insert(false);
    }
    for mixin in with_bases(network, found.keys().copied().collect()) {
        found.entry(mixin).or_insert(false);
    }
    found
}

/// The Python classes that are found by their base, as in `issubclass(found, Plugin)`.
pub(super) fn discovered(network: &Network, files: &[FileId]) -> FxHashSet<Place> {
    let (index, mut bases) = (network.index, FxHashSet::default());
    for &file in files.iter().filter(|&&it| index.language(it) == Language::Python) {
        let facts = index.facts(file);
        let searches = facts
            .sites
            .iter()
            .filter(|it| matches!(facts.name(it.name), "issubclass" | "__subclasses__"));
        let lines = Vec::from_iter(searches.map(|it| it.line));
        let named = network
            .leaving_file(file)
            .iter()
            .filter(|it| it.kind == EdgeKind::Reference && lines.contains(&it.line));
        bases.extend(
            named.map(|it| it.to).filter(|&it| kind_of(index, it) == Some(SymbolKind::Class)),
        );
        let registers =
            facts.symbols.iter().filter(|it| facts.name(it.name) == "__init_subclass__");
        bases.extend(registers.map(|it| Place { file, symbol: it.parent }));
    }
    with_heirs(network, bases)
}

/// A mixin overrides a method of a class that it only meets in their common heir. Gives both ways
/// round each pair of such namesakes.
pub(super) fn stand_ins(network: &Network) -> Vec<(Place, Place)> {
    let (index, mut pairs) = (network.index, FxHashSet::default());
    let bases = Vec::from_iter(
        network
            .edges()
            .iter()
            .filter(|it| it.kind == EdgeKind::Extends && !index.is_test(it.from.file)),
    );
    for same in bases.chunk_by(|a, b| a.from == b.from).filter(|it| it.len() > 1) {
        let mut methods = FxHashMap::<_, Vec<Place>>::default();
        for class in with_bases(network, same.iter().map(|it| it.to).collect()) {
            let (facts, own) = (index.facts(class.file), index.symbols_in(class.file));
            for method in own.filter(|it| {
                index.symbol(*it).parent == class.symbol
                    && index.symbol(*it).kind == SymbolKind::Method
            }) {
                methods
                    .entry(facts.name(index.symbol(method).name))
                    .or_default()
                    .push(method.into());
            }
        }
        pairs.extend(
            methods
                .values()
                .flat_map(|all| {
                    all.iter().flat_map(move |&one| all.iter().map(move |&other| (one, other)))
                })
                .filter(|it| it.0 != it.1),
        );
    }
    Vec::from_iter(pairs)
}

pub(super) fn with_bases(network: &Network, types: FxHashSet<Place>) -> FxHashSet<Place> {
    closure(types, |it| network.targets(it, EdgeKind::Extends))
}

fn with_heirs(network: &Network, types: FxHashSet<Place>) -> FxHashSet<Place> {
    closure(types, |it| network.origins(it, EdgeKind::Extends))
}

fn closure<I: Iterator<Item = Place>>(
    mut all: FxHashSet<Place>,
    next: impl Fn(Place) -> I,
) -> FxHashSet<Place> {
    let mut pending = Vec::from_iter(all.iter().copied());
    while let Some(place) = pending.pop() {
        pending.extend(next(place).filter(|it| all.insert(*it)));
    }
    all
}
