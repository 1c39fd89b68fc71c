//! What a change does to the code graph, between its base and its commit.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;
use tenet_graph::history::Snapshot;
use tenet_graph::{
    Confidence, Dangling, Diff, FileDiff, FileStatus, Impact, Index, MAX_FOLLOWED, Options,
};
use tenet_state::{CommitId, Place, Scope};

use super::gates::take_settings;
use crate::commands::impact::stale;
use crate::freshness::{Comparison, Tree};
use crate::packages::{Packages, Uses};
use crate::scopes::place;
use crate::views::EntryView;
use crate::{Context, Error, Spot, record};

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Semantic {
    pub symbols: Vec<SymbolChange>,
    /// Between packages, and between the folders of one package.
    pub dependencies: Vec<Dependency>,
    /// Code outside the tests that surely uses what changed, the nearest first.
    pub reached: Vec<Spot>,
    pub tests: Vec<Spot>,
    /// What seem to be uses of something that it removes.
    pub dangling: Vec<Spot>,
    pub stale: Vec<EntryView>,
    /// The ratified entries that cover what it touches.
    pub entries: Vec<EntryView>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct SymbolChange {
    pub path: String,
    pub symbol: String,
    /// Its signature. Null for one that is new.
    pub before: Option<String>,
    /// Null for one that is removed.
    pub after: Option<String>,
    pub is_test: bool,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Dependency {
    pub from: String,
    pub to: String,
    /// False for one that the change ends.
    pub is_new: bool,
    pub witness: Spot,
}

/// One end of a change.
struct Side {
    /// By the file's newer path and the symbol: its signature, and whether it is a test.
    symbols: BTreeMap<(String, String), (String, bool)>,
    /// Those of the changed files.
    uses: Uses,
}

impl Semantic {
    pub(crate) fn of(context: &Context, [base, commit]: [&CommitId; 2]) -> Result<Self, Error> {
        let mut diff = Diff::read(context.checkout(), Some(&format!("{base}..{commit}")))?;
        // The index that it is held against is that of the commit.
        diff.ends_elsewhere = false;
        let snapshot = Snapshot::of(context.checkout())?;
        let old = context.index_of(snapshot.move_to(base.as_str())?, |index, _| {
            Ok(Side::of(index, diff.files.iter().map(|file| (old_path(file), file))))
        })?;
        let there = snapshot.move_to(commit.as_str())?;
        take_settings(there, base)?;
        context
            .index_of(there, |index, options| Self::against(context, &old, &diff, index, options))
    }

    fn against(
        context: &Context,
        old: &Side,
        diff: &Diff,
        index: &Index,
        options: &Options,
    ) -> Result<Self, Error> {
        let new = Side::of(index, diff.files.iter().map(|file| (file.path.as_str(), file)));
        let seeds: Vec<_> = diff.files.iter().flat_map(|file| file.seeds(index)).collect();
        let dangling = Dangling::find(index, diff.files.iter().flat_map(|file| &file.removed));
        let broken: Vec<_> = dangling.iter().map(|it| it.place).collect();
        let impact = Impact::of(index, options, &seeds, &broken, MAX_FOLLOWED);
        let affected = impact.affected.iter().filter(|it| it.confidence() == Confidence::Sure);
        let tests = impact.tests.iter().filter(|it| it.1.confidence() == Confidence::Sure);
        let keys = BTreeSet::from_iter(old.symbols.keys().chain(new.symbols.keys()));
        let symbols = keys.into_iter().map(|key| {
            let [before, after] = [old, &new].map(|side| side.symbols.get(key));
            SymbolChange {
                path: key.0.clone(),
                symbol: key.1.clone(),
                before: before.map(|it| it.0.clone()),
                after: after.map(|it| it.0.clone()),
                is_test: before.or(after).is_some_and(|it| it.1),
            }
        });
        Ok(Self {
            symbols: symbols.collect(),
            dependencies: dependencies(index, diff, &old.uses, &new.uses),
            reached: affected.map(|it| Spot::of(index, it.place)).collect(),
            tests: tests.map(|it| Spot::of(index, it.0)).collect(),
            dangling: dangling.iter().map(|it| Spot::new(index, it.place, it.line)).collect(),
            stale: stale::entries(context, index, Some(diff), &seeds)?,
            entries: covering(context, index, diff)?,
        })
    }
}

fn old_path(file: &FileDiff) -> &str {
    if let FileStatus::Renamed { from } = &file.status { from } else { &file.path }
}

impl Side {
    fn of<'a>(index: &Index, files: impl Iterator<Item = (&'a str, &'a FileDiff)>) -> Self {
        let (mut symbols, mut present) = (BTreeMap::new(), Vec::new());
        for (file, changed) in files.filter_map(|(path, it)| Some((index.file(path)?, it))) {
            let names =
                BTreeSet::from_iter(changed.symbols.iter().chain(&changed.lost).map(|it| &**it));
            let (path, facts, source) = (index.path(file), index.facts(file), index.source(file));
            for symbol in index.symbols_in(file).filter(|&it| names.contains(index.name(it))) {
                let is_test = tenet_graph::is_test_code(path, facts, Some(symbol.symbol));
                let key = (changed.path.clone(), index.name(symbol).to_owned());
                symbols.insert(key, (index.symbol(symbol).signature_in(&source), is_test));
            }
            present.push(file);
        }
        Self { symbols, uses: Packages::of(index).uses(index, present) }
    }
}

/// Those that only one side has, and that no file outside the change keeps up.
fn dependencies(index: &Index, diff: &Diff, old: &Uses, new: &Uses) -> Vec<Dependency> {
    let only = |side: &Uses, other: &Uses, is_new| {
        let own = side.clone().into_iter().filter(|(ends, _)| !other.contains_key(ends));
        Vec::from_iter(own.map(|((from, to), witness)| Dependency { from, to, is_new, witness }))
    };
    let mut changed = [only(new, old, true), only(old, new, false)].concat();
    let (packages, touched) =
        (Packages::of(index), BTreeSet::from_iter(diff.files.iter().map(|it| &*it.path)));
    let others = index.files().filter(|&file| {
        let path = index.path(file);
        let (package, folder) = packages.holders(path);
        !touched.contains(path)
            && changed.iter().any(|it| it.from == folder || Some(&*it.from) == package)
    });
    let kept = packages.uses(index, others.collect());
    changed.retain(|it| !kept.contains_key(&(it.from.clone(), it.to.clone())));
    changed
}

fn covering(context: &Context, index: &Index, diff: &Diff) -> Result<Vec<EntryView>, Error> {
    let places = diff.files.iter().flat_map(|file| {
        let paths = [old_path(file), &file.path].into_iter().map(str::to_owned);
        paths.flat_map(|path| {
            let names = file.symbols.iter().chain(&file.lost).cloned();
            let symbols =
                Vec::from_iter(names.map(|name| Scope::Symbol { path: path.clone(), name }));
            symbols.into_iter().chain([Scope::File { path }])
        })
    });
    let places: Vec<Place> = places.map(place).collect();
    Tree::open(context, index, None, |tree| {
        record::read(context, |view| {
            let mut entries = view.state().ratified();
            entries.retain(|it| it.scopes.iter().any(|scope| places.iter().any(scope.coverage())));
            entries.retain(|it| !it.is_expired(crate::writing::today()));
            EntryView::compared(view, &entries, &Comparison::of(tree, view, &entries)?)
        })
    })
}
