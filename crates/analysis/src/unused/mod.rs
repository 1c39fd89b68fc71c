//! Symbols that no entry point reaches.
//!
//! Top levels, tests, exports and hooks are where use starts. It spreads along every edge, sure or
//! not, and to whatever bears a name that used code has in a string or on an unknown object. So a
//! doubt always counts as use.

mod exposure;
mod heritage;
mod mentions;

use std::cmp::Reverse;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use tenet_graph::{Confidence, Edge, EdgeKind, FileId, Language, Place, SymbolKind, SymbolRef};

use self::exposure::{Exposure, Source};
use self::mentions::Names;
use crate::Network;
use crate::symbols::{is_test, kind_of, lines, parent};
use crate::twins::is_generated;

pub struct Unused {
    pub symbol: SymbolRef,
    /// Possible if its language lets code outside the repository use it.
    pub confidence: Confidence,
    pub lines: u32,
    /// From other code that is unused.
    pub users: Vec<Edge>,
}

struct Reach<'a> {
    network: &'a Network<'a>,
    /// By file and symbol. Empty for a file whose every symbol is taken as used.
    exposures: FxHashMap<FileId, Vec<Exposure>>,
    used: FxHashSet<Place>,
    /// What is used once its key is, though no edge says so.
    follows: FxHashMap<Place, Vec<Place>>,
}

/// The surest and longest first. `network` has every file of code, and `files` are those to judge.
pub fn find(network: &Network, files: &[FileId], counts_exports: bool) -> Vec<Unused> {
    let index = network.index;
    let exposures = |&file: &FileId| {
        let (text, facts) = (&index.source(file), index.facts(file));
        let source = Source { language: index.language(file), path: index.path(file), text, facts };
        (!is_generated(text)).then(|| (file, source.exposures()))
    };
    let exposures = files.par_iter().filter_map(exposures).collect();
    let mut reach =
        Reach { network, exposures, used: FxHashSet::default(), follows: FxHashMap::default() };
    let rebound = files.iter().flat_map(|&file| rebindings(index, file));
    for (one, other) in heritage::stand_ins(network).into_iter().chain(rebound) {
        reach.follows.entry(one).or_default().push(other);
    }
    let starts = reach.starts(files, counts_exports);
    reach.spread(starts);

    let left = |reach: &Reach| {
        Vec::from_iter(
            files
                .iter()
                .flat_map(|&file| index.symbols_in(file))
                .filter(|it| !reach.is_used((*it).into())),
        )
    };
    let names = Names::of(
        left(&reach)
            .into_iter()
            .map(|it| (index.facts(it.file).name(index.symbol(it).name), it.into())),
    );
    let all = Vec::from_iter(index.files());
    let mentions: Vec<_> =
        all.par_iter().flat_map_iter(|&file| names.in_file(network, file)).collect();
    let mut starts = Vec::new();
    for (user, named) in mentions {
        if reach.is_used(user) {
            starts.push((named, false));
        } else {
            reach.follows.entry(user).or_default().push(named);
        }
    }
    reach.spread(starts);

    let is_outermost =
        |it: &SymbolRef| parent(index, (*it).into()).is_none_or(|outer| reach.is_used(outer));
    let unused = left(&reach).into_iter().filter(is_outermost).map(|symbol| {
        let is_private = reach.exposures[&symbol.file][symbol.symbol.index()] == Exposure::Private;
        let inside = index.symbol(symbol).first_line..=index.symbol(symbol).last_line;
        let users = network
            .reaching(symbol.into())
            .filter(|it| it.from.file != symbol.file || !inside.contains(&it.line));
        Unused {
            symbol,
            confidence: if is_private { Confidence::Sure } else { Confidence::Possible },
            lines: lines(index.symbol(symbol)),
            users: users.filter(|it| it.kind != EdgeKind::Import).copied().collect(),
        }
    });
    let mut unused = Vec::from_iter(unused);
    unused.sort_by_key(|it| (it.confidence, Reverse(it.lines)));
    unused
}

impl Reach<'_> {
    fn is_used(&self, place: Place) -> bool {
        place.symbol.is_none()
            || !self.exposures.contains_key(&place.file)
            || self.used.contains(&place)
    }

    /// Each with whether its use shows that the type around it is used too.
    fn starts(&mut self, files: &[FileId], counts_exports: bool) -> Vec<(Place, bool)> {
        let (network, index) = (self.network, self.network.index);
        let (foreign, mut starts) = (heritage::foreign(network, files), Vec::new());
        starts.extend(heritage::discovered(network, files).into_iter().map(|it| (it, false)));
        let mut exported = FxHashSet::default();
        for &file in &network.files {
            let edges = network.leaving_file(file);
            let named = FxHashSet::from_iter(
                edges.iter().filter(|it| it.kind != EdgeKind::Import).map(|it| it.to),
            );
            let is_front = index.path(file).ends_with("__init__.py");
            for edge in edges
                .iter()
                .filter(|it| it.to.symbol.is_some() && self.exposures.contains_key(&it.to.file))
            {
                // An import that its own file makes no use of hands the name on.
                let is_handed_on =
                    edge.kind == EdgeKind::Import && (is_front || !named.contains(&edge.to));
                exported.extend((is_handed_on && !is_test(index, edge.from)).then_some(edge.to));
                // A variable's value is worked out whether or not it is read.
                let is_run = || {
                    self.is_used(edge.from)
                        || (edge.kind == EdgeKind::Call
                            && kind_of(index, edge.from).is_some_and(SymbolKind::is_variable))
                };
                starts.extend(
                    (is_handed_on || (edge.kind != EdgeKind::Import && is_run()))
                        .then_some((edge.to, true)),
                );
            }
        }
        let imported = FxHashSet::from_iter(
            network.edges().iter().filter(|it| it.from.file != it.to.file).map(|it| it.to.file),
        );
        for &file in files.iter().filter(|it| self.exposures.contains_key(it)) {
            let is_python = index.language(file) == Language::Python;
            let is_found_by_base = is_python || index.language(file) == Language::Ruby;
            let all = index
                .symbol_in(file, "__all__")
                .map_or("", |it| index.symbol(it).span.of(index.kept_source(file)));
            for (it, &exposure) in index.symbols_in(file).zip(&self.exposures[&file]) {
                let is_listed =
                    || tenet_graph::words::words(all).any(|word| word.1 == index.name(it));
                exported.extend(
                    (exposure == Exposure::Export || is_listed()).then_some(Place::from(it)),
                );
                // Python that nothing imports, such as a file of settings, is read by what loads it.
                let is_setting = is_python
                    && index.symbol(it).kind.is_variable()
                    && exposure != Exposure::Private
                    && !imported.contains(&file);
                starts.extend(
                    (is_setting || (is_found_by_base && foreign.get(&it.into()) == Some(&true)))
                        .then_some((it.into(), false)),
                );
            }
        }
        let exported = if counts_exports {
            heritage::with_bases(network, exported)
        } else {
            FxHashSet::default()
        };
        for &file in files.iter().filter(|it| self.exposures.contains_key(it)) {
            for (it, &exposure) in index.symbols_in(file).zip(&self.exposures[&file]) {
                let (place, symbol) = (Place::from(it), index.symbol(it));
                let outer = parent(index, place);
                let is_member = outer.and_then(|it| kind_of(index, it)).is_none_or(|it| {
                    !it.is_function() && !it.is_variable() && it != SymbolKind::Test
                });
                let is_judged = is_member
                    && !symbol.is_test
                    && !symbol.kind.is_part()
                    && symbol.kind != SymbolKind::Module;
                let is_offered = outer.is_some_and(|it| {
                    (exposure != Exposure::Private && exported.contains(&it))
                        || (foreign.contains_key(&it)
                            && (is_python_or_open(index.language(file), exposure)))
                });
                if !is_judged
                    || exposure == Exposure::Hook
                    || exported.contains(&place)
                    || is_offered
                    || network.class_of(place).is_some()
                {
                    starts.push((
                        place,
                        exposure == Exposure::Hook && is_decorated_or_main(index, it),
                    ));
                }
            }
        }
        starts
    }

    fn spread(&mut self, mut pending: Vec<(Place, bool)>) {
        let (network, index) = (self.network, self.network.index);
        while let Some((place, shows_its_type)) = pending.pop() {
            if self.is_used(place) {
                continue;
            }
            if let Some(outer) = parent(index, place).filter(|it| !self.is_used(*it)) {
                self.follows.entry(outer).or_default().push(place);
                pending.extend(shows_its_type.then_some((outer, true)));
                continue;
            }
            self.used.insert(place);
            let edges = network.leaving(place).iter().filter(|it| it.kind != EdgeKind::Import);
            pending.extend(edges.map(|it| (it.to, it.confidence == Confidence::Sure)));
            let unstated = self
                .follows
                .remove(&place)
                .into_iter()
                .flatten()
                .chain(network.origins(place, EdgeKind::Overrides));
            pending.extend(unstated.map(|it| (it, false)));
        }
        // A base that is not judged is used, and so is what overrides it.
        let overrides = network.edges().iter().filter(|it| {
            it.kind == EdgeKind::Overrides && !self.exposures.contains_key(&it.to.file)
        });
        let waits = |it: &Place| {
            !self.is_used(*it) && parent(index, *it).is_none_or(|outer| self.is_used(outer))
        };
        let more = Vec::from_iter(overrides.map(|it| it.from).filter(waits).map(|it| (it, false)));
        if !more.is_empty() {
            self.spread(more);
        }
    }
}

/// Python can bind a name once for each platform, and a use leads to only one. Each is paired with
/// the next, round to the first.
fn rebindings(index: &tenet_graph::Index, file: FileId) -> Vec<(Place, Place)> {
    let is_python = index.language(file) == Language::Python;
    let mut by_name = FxHashMap::<_, Vec<Place>>::default();
    for it in index.symbols_in(file).filter(|it| is_python && index.symbol(*it).parent.is_none()) {
        by_name.entry(index.symbol(it).name).or_default().push(it.into());
    }
    let rings = by_name.values().filter(|all| all.len() > 1);
    rings.flat_map(|all| all.iter().copied().zip(all.iter().copied().cycle().skip(1))).collect()
}

/// A library's class can call a Python method of any name.
fn is_python_or_open(language: Language, exposure: Exposure) -> bool {
    language == Language::Python || exposure != Exposure::Private
}

/// Such a hook is found without its type being named, unlike `__init__` or `toString`.
fn is_decorated_or_main(index: &tenet_graph::Index, hook: SymbolRef) -> bool {
    let symbol = index.symbol(hook);
    let name = index.facts(hook.file).name(symbol.name);
    let head =
        || symbol.span.of(index.kept_source(hook.file)).split(name).next().unwrap_or_default();
    name.eq_ignore_ascii_case("main")
        || (!name.starts_with("__") && head().contains('@') && !head().contains("@Override"))
}
