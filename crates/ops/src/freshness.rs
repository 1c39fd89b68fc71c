//! How the code that an entry is about stands to what it was.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;
use std::sync::Arc;

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;
use tenet_graph::follow::{Follower, Pinned, Trail};
use tenet_graph::history::History;
use tenet_graph::{Index, SymbolRef};
use tenet_record::Digest;
use tenet_replica::View;
use tenet_state::{CommitId, Entry, Pin, Scope};

use crate::scopes::symbol_scope;
use crate::{Context, Error};

/// In order from best to worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Freshness {
    #[default]
    Fresh,
    /// The same code, under another name or path.
    Moved,
    /// Pinned on a branch that this one lacks.
    NotHere,
    /// It differs beyond layout and comments, or can no longer be read.
    Changed,
    Gone,
}

impl Freshness {
    pub(crate) fn remark(self) -> &'static str {
        match self {
            Self::Fresh => "",
            Self::Moved => " [its code has moved]",
            Self::NotHere => " [its code is as another branch has it]",
            Self::Changed => " [its code has changed since]",
            Self::Gone => " [its code is gone]",
        }
    }
}

impl fmt::Display for Freshness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// What became of one pin or scope.
#[derive(Clone, Debug, Default)]
pub(crate) struct Standing {
    pub(crate) freshness: Freshness,
    /// Where it is, if that is not where it was.
    pub(crate) now: Option<Scope>,
}

/// What ties an entry or a note to the code.
#[derive(Clone, Copy)]
pub(crate) struct Ties<'a> {
    pub(crate) scopes: &'a [Scope],
    pub(crate) pins: &'a [Pin],
}

impl<'a> From<&'a Entry> for Ties<'a> {
    fn from(entry: &'a Entry) -> Self {
        Self { scopes: &entry.scopes, pins: &entry.pins }
    }
}

/// Where pinned sources are kept. One that is redacted or missing is left out.
pub(crate) trait Sources {
    fn sources(&self, digests: &[Digest]) -> Result<BTreeMap<Digest, Vec<u8>>, Error>;
}

impl Sources for View<'_> {
    fn sources(&self, digests: &[Digest]) -> Result<BTreeMap<Digest, Vec<u8>>, Error> {
        Ok(self.receipts(digests)?)
    }
}

/// The work tree, ready to have pins held against it.
pub(crate) struct Tree<'a> {
    pub(crate) index: &'a Index,
    pub(crate) follower: Follower<'a>,
}

impl Tree<'_> {
    /// `history` is for a caller that has read it already.
    pub(crate) fn open<T>(
        context: &Context,
        index: &Index,
        history: Option<&Arc<History>>,
        question: impl FnOnce(&Tree) -> T,
    ) -> T {
        let history = || history.cloned().or_else(|| context.history_if(|| false).ok());
        question(&Tree { index, follower: Follower::new(context.checkout(), index, &history) })
    }

    pub(crate) fn read<T>(
        context: &Context,
        mut question: impl FnMut(&Tree) -> Result<T, Error>,
    ) -> Result<T, Error> {
        context.with_index(|index| Tree::open(context, index, None, &mut question))
    }

    pub(crate) fn symbol(&self, scope: &Scope) -> Option<SymbolRef> {
        let Scope::Symbol { path, name } = scope else { return None };
        self.index.symbol_in(self.index.file(path)?, name)
    }

    fn of_pin(&self, pin: &Pin, source: Option<&[u8]>) -> Standing {
        let Some(source) = source.map(String::from_utf8_lossy) else {
            let is_there = self.symbol(&pin.scope()).is_some();
            return Standing {
                freshness: if is_there { Freshness::Changed } else { Freshness::Gone },
                now: None,
            };
        };
        let commit = pin.commit.as_ref().map(CommitId::as_str);
        let pinned = Pinned { path: &pin.path, name: &pin.name, source: &source, commit };
        let trail = self.follower.symbol(pinned);
        let freshness = match trail {
            Trail::Same(_) => Freshness::Fresh,
            Trail::Moved(_) => Freshness::Moved,
            _ if self.follower.is_from_elsewhere(pinned, trail) => Freshness::NotHere,
            Trail::Changed(_) | Trail::Unreadable => Freshness::Changed,
            Trail::Gone => Freshness::Gone,
        };
        let now = trail.symbol().map(|symbol| symbol_scope(self.index, symbol));
        Standing { freshness, now: now.filter(|now| *now != pin.scope()) }
    }

    /// Whether anything is at a scope that is not a symbol.
    pub(crate) fn has(&self, scope: &Scope) -> bool {
        match scope {
            Scope::File { path } | Scope::Folder { path } => {
                self.index.file(path).is_some() || self.index.is_folder(path)
            }
            Scope::Glob { .. } => {
                let (covers, mut paths) = (scope.coverage(), self.index.paths_from(scope.anchor()));
                paths.any(|(_, path)| covers(&Scope::File { path: path.to_owned() }.into()))
            }
            Scope::Root | Scope::Symbol { .. } | Scope::Node { .. } => true,
        }
    }

    /// Where a file, a folder or a glob that nothing is at has gone.
    pub(crate) fn moved(&self, scope: &Scope) -> Option<Scope> {
        let anchor = scope.anchor();
        match scope {
            Scope::File { path } => {
                self.follower.file(path).map(|it| Scope::File { path: it.into() })
            }
            Scope::Folder { path } => self.follower.folder(path).map(|path| Scope::Folder { path }),
            Scope::Glob { pattern } if !self.index.is_folder(anchor) => {
                let moved = |to: String| Scope::Glob { pattern: to + &pattern[anchor.len()..] };
                self.follower.folder(anchor).map(moved).filter(|glob| self.has(glob))
            }
            _ => None,
        }
    }

    fn of_absent(&self, scope: &Scope) -> Standing {
        let (now, anchor) = (self.moved(scope), scope.anchor());
        let freshness = match now {
            Some(_) => Freshness::Moved,
            None if !self.index.is_folder(anchor) && self.follower.is_path_elsewhere(anchor) => {
                Freshness::NotHere
            }
            // An imported rule can be for files that nobody has written yet.
            None if matches!(scope, Scope::Glob { .. }) && !self.has_had(scope) => Freshness::Fresh,
            None => Freshness::Gone,
        };
        Standing { freshness, now }
    }

    fn has_had(&self, glob: &Scope) -> bool {
        let covers = glob.coverage();
        self.follower.has_had(|path| covers(&Scope::File { path: path.to_owned() }.into()))
    }
}

/// The standing of some pins and scopes. Whatever it lacks is fresh.
#[derive(Default)]
pub(crate) struct Comparison {
    pins: HashMap<Pin, Standing>,
    scopes: HashMap<Scope, Standing>,
}

impl Comparison {
    /// Opens the index only if it must.
    pub(crate) fn new<'t>(
        context: &Context,
        sources: &impl Sources,
        ties: impl IntoIterator<Item = impl Into<Ties<'t>>>,
    ) -> Result<Self, Error> {
        let is_there = |scope: &Scope| {
            let path = context.checkout().root().join(scope.anchor());
            !matches!(scope, Scope::Glob { .. }) && (scope.anchor().is_empty() || path.is_file())
        };
        let mut ties: Vec<Ties> = ties.into_iter().map(Into::into).collect();
        ties.retain(|it| !it.pins.is_empty() || !it.scopes.iter().all(is_there));
        if ties.is_empty() {
            return Ok(Self::default());
        }
        Tree::read(context, |tree| Self::of(tree, sources, ties.iter().copied()))
    }

    pub(crate) fn of<'t>(
        tree: &Tree,
        sources: &impl Sources,
        ties: impl IntoIterator<Item = impl Into<Ties<'t>>>,
    ) -> Result<Self, Error> {
        let mut comparison = Self::default();
        comparison.add(tree, sources, ties).map(|()| comparison)
    }

    pub(crate) fn add<'t>(
        &mut self,
        tree: &Tree,
        sources: &impl Sources,
        ties: impl IntoIterator<Item = impl Into<Ties<'t>>>,
    ) -> Result<(), Error> {
        let (mut pins, mut scopes) = (HashSet::new(), HashSet::new());
        for ties in ties.into_iter().map(Into::into) {
            pins.extend(ties.pins.iter().filter(|pin| !self.pins.contains_key(pin)));
            scopes.extend(ties.scopes.iter().filter(|scope| !self.scopes.contains_key(scope)));
        }
        let absent = scopes.into_iter().filter(|scope| !tree.has(scope));
        self.scopes.extend(absent.map(|scope| (scope.clone(), tree.of_absent(scope))));

        let differs = |pin: &&Pin| {
            tree.symbol(&pin.scope())
                .is_none_or(|it| Digest::of(tree.follower.source(it)) != pin.source)
        };
        let pins: Vec<_> = pins.into_iter().filter(differs).collect();
        let sources = sources.sources(&Vec::from_iter(pins.iter().map(|pin| pin.source)))?;
        self.pins.par_extend(pins.into_par_iter().map(|pin| {
            (pin.clone(), tree.of_pin(pin, sources.get(&pin.source).map(Vec::as_slice)))
        }));
        Ok(())
    }

    pub(crate) fn pin(&self, pin: &Pin) -> Standing {
        self.pins.get(pin).cloned().unwrap_or_default()
    }

    /// `pins` are those of the entry that has the scope.
    pub(crate) fn scope(&self, scope: &Scope, pins: &[Pin]) -> Standing {
        match pins.iter().find(|pin| matches!(scope, Scope::Symbol { .. }) && pin.scope() == *scope)
        {
            Some(pin) => self.pin(pin),
            None => self.scopes.get(scope).cloned().unwrap_or_default(),
        }
    }

    /// Where an entry applies in this work tree, after its code has been followed.
    pub(crate) fn scopes_now<'t>(&self, ties: impl Into<Ties<'t>>) -> Vec<Scope> {
        let Ties { scopes, pins } = ties.into();
        scopes.iter().map(|it| self.scope(it, pins).now.unwrap_or_else(|| it.clone())).collect()
    }

    pub(crate) fn freshness<'t>(&self, ties: impl Into<Ties<'t>>) -> Freshness {
        let Ties { scopes, pins } = ties.into();
        let of_scopes = scopes.iter().map(|scope| self.scope(scope, pins));
        let all = of_scopes.chain(pins.iter().map(|pin| self.pin(pin)));
        all.map(|standing| standing.freshness).max().unwrap_or_default()
    }
}
