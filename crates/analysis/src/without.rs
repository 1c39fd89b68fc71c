//! What the loss of some code would break, and what it would leave with no user.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use rustc_hash::{FxHashMap, FxHashSet};
use tenet_graph::{Confidence, Edge, EdgeKind, FileId, Language, Place, SymbolRef, test_case};

use crate::Network;
use crate::symbols::{is_test, parent};

#[derive(Default)]
pub struct Loss {
    /// By user outside the tests, its uses of what is removed, the sure ones first.
    pub broken: Vec<Vec<Edge>>,
    /// Removed overrides, each with the method that would run in its place.
    pub fallbacks: Vec<Edge>,
    /// Code that surely runs something broken, each with its way there. The nearest first.
    pub followers: Vec<Vec<Edge>>,
    /// Each test case, or file of tests, with its way to what is removed.
    pub tests: Vec<(Place, Vec<Edge>)>,
    /// From documents and settings.
    pub mentions: Vec<Edge>,
    /// For each symbol that nothing else uses, a use by what goes.
    pub orphans: Vec<Edge>,
}

impl Loss {
    pub fn of(network: &Network, removed: &[Place]) -> Self {
        let (index, gone) = (network.index, FxHashSet::from_iter(removed.iter().copied()));
        let (mut loss, mut users) = (Self::default(), BTreeMap::<_, Vec<_>>::new());
        for &place in removed {
            let is_standing = |it: &&Edge| it.kind == EdgeKind::Overrides && !gone.contains(&it.to);
            let is_alone = parent(index, place).is_some_and(|it| !gone.contains(&it));
            let base = network
                .leaving(place)
                .iter()
                .find(is_standing)
                .filter(|it| is_alone && has_body(network, it.to));
            loss.fallbacks.extend(base);
            let uses = network
                .reaching(place)
                .filter(|it| base.is_none() && it.kind != EdgeKind::Tests)
                .copied();
            let made = network
                .users(place)
                .into_iter()
                .filter(|_| network.class_of(place).is_some() && base.is_none());
            for edge in uses.chain(made).filter(|it| !gone.contains(&it.from)) {
                match index.language(edge.from.file).family() {
                    _ if !index.language(edge.from.file).is_code() => loss.mentions.push(edge),
                    // These let a method stand with nothing to override.
                    Language::Python
                    | Language::TypeScript
                    | Language::Ruby
                    | Language::Php
                    | Language::Go
                        if edge.kind == EdgeKind::Overrides => {}
                    _ => users.entry(edge.from).or_default().push(edge),
                }
            }
        }
        let (mut ways, mut pending) = (FxHashMap::default(), VecDeque::new());
        for (user, mut uses) in users {
            uses.sort_by_key(|it| (it.confidence, it.line));
            uses.dedup_by_key(|it| it.line);
            if uses[0].confidence == Confidence::Sure {
                ways.insert(user, uses[0]);
                pending.push_back(user);
            }
            loss.broken.extend((!is_test(index, user)).then_some(uses));
        }
        loss.broken.sort_by_key(|uses| {
            (uses[0].confidence, uses[0].kind == EdgeKind::Import, std::cmp::Reverse(uses.len()))
        });
        let (mut tests, imports) = (BTreeSet::new(), imports(network));
        while let Some(place) = pending.pop_front() {
            let way = Vec::from_iter(
                std::iter::successors(ways.get(&place), |it| ways.get(&it.to)).copied(),
            );
            let case = test_case(index.path(place.file), index.facts(place.file), place.symbol);
            if !is_test(index, place) {
                loss.followers.extend((way.len() > 1).then_some(way));
            } else if (case.is_some() || place.symbol.is_none()) && tests.insert((place.file, case))
            {
                loss.tests.push((Place { symbol: case, ..place }, way));
            }
            let onward = match place.symbol {
                Some(_) => Vec::from_iter(
                    network.users(place).into_iter().filter(|it| it.kind != EdgeKind::Import),
                ),
                None => Vec::from_iter(
                    imports
                        .get(&place.file)
                        .into_iter()
                        .flatten()
                        .map(|it| Edge { to: place, ..**it }),
                ),
            };
            for edge in onward.into_iter().filter(|it| it.confidence == Confidence::Sure) {
                if index.language(edge.from.file).is_code()
                    && !gone.contains(&edge.from)
                    && !ways.contains_key(&edge.from)
                {
                    ways.insert(edge.from, edge);
                    pending.push_back(edge.from);
                }
            }
        }
        let with_cases =
            FxHashSet::from_iter(tests.iter().filter(|it| it.1.is_some()).map(|it| it.0));
        loss.tests.retain(|(test, _)| test.symbol.is_some() || !with_cases.contains(&test.file));
        loss.tests.sort_by_key(|(test, way)| (test.symbol.is_none(), way.len()));
        loss.orphans = orphans(network, removed, gone);
        loss
    }
}

/// By what they import. A script whose top level fails takes its importers with it.
fn imports<'a>(network: &'a Network) -> FxHashMap<FileId, Vec<&'a Edge>> {
    let is_script = |file| {
        matches!(network.index.language(file).family(), Language::Python | Language::TypeScript)
    };
    let is_of_types = |edge: &Edge| {
        let lines = || network.index.kept_source(edge.from.file).lines().take(edge.line as usize);
        let start =
            || lines().filter(|it| it.starts_with("import ") || it.starts_with("export ")).last();
        network.index.language(edge.from.file) != Language::Python
            && start().is_some_and(|it| it.split_whitespace().nth(1) == Some("type"))
    };
    let mut all = FxHashMap::<_, Vec<_>>::default();
    for edge in network.stated().filter(|it| it.kind == EdgeKind::Import && is_script(it.to.file)) {
        all.entry(edge.to.file).or_default().extend((!is_of_types(edge)).then_some(edge));
    }
    all
}

/// Whether its file has its name more often than the edges explain, as on an object of unknown type.
fn is_mentioned(network: &Network, symbol: SymbolRef) -> bool {
    let index = network.index;
    let (facts, own) = (index.facts(symbol.file), index.symbol(symbol));
    let known = network.reaching(symbol.into()).filter(|it| it.from.file == symbol.file).count();
    let written = format!(".{}", facts.name(own.name));
    own.parent.is_some() && index.kept_source(symbol.file).matches(&written).count() > known
}

/// A method of an interface, or one that only says it is to be overridden, is nothing to fall back on.
fn has_body(network: &Network, method: Place) -> bool {
    let (index, Some(symbol)) = (network.index, method.symbol()) else { return false };
    let text = index.symbol(symbol).span.of(index.kept_source(method.file));
    let is_declared = index.language(method.file) != Language::Python && !text.contains(['{', '=']);
    !is_declared && !text.contains("NotImplementedError") && !text.contains("abstractmethod")
}

fn orphans(network: &Network, removed: &[Place], mut gone: FxHashSet<Place>) -> Vec<Edge> {
    let (index, mut pending, mut orphans) =
        (network.index, VecDeque::from(removed.to_vec()), Vec::new());
    while let Some(place) = pending.pop_front() {
        for edge in network
            .leaving(place)
            .iter()
            .filter(|it| it.confidence == Confidence::Sure && it.site.is_some())
        {
            let Some(symbol) = edge
                .to
                .symbol()
                .filter(|_| !gone.contains(&edge.to) && edge.kind != EdgeKind::Import)
            else {
                continue;
            };
            let is_going = |user: Place| {
                std::iter::successors(Some(user), |&it| parent(index, it))
                    .any(|it| it == edge.to || gone.contains(&it))
            };
            let is_idle = |it: &Edge| {
                is_going(it.from)
                    || is_test(index, it.from)
                    || (it.kind == EdgeKind::Import && it.from.file == place.file)
            };
            let is_override = network.targets(edge.to, EdgeKind::Overrides).next().is_some();
            if !index.symbol(symbol).kind.is_part()
                && !is_override
                && !is_test(index, edge.to)
                && network.reaching(edge.to).all(is_idle)
                && !is_mentioned(network, symbol)
            {
                gone.insert(edge.to);
                pending.push_back(edge.to);
                orphans.push(*edge);
            }
        }
    }
    orphans
}
