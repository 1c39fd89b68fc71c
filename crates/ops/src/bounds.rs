//! Which files and symbols lie inside some scopes.

use tenet_graph::{FileId, Index, Place};
use tenet_state::Scope;

use crate::output::counted;
use crate::scopes::{Resolver, place, symbol_scope};
use crate::{Code, Context, Error};

pub(crate) struct Bounds {
    pub(crate) scopes: Vec<Scope>,
    /// By file.
    shares: Vec<Share>,
}

/// How much of a file is inside.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Share {
    Nothing,
    Symbols,
    Whole,
}

impl Bounds {
    /// With no scope, the whole repository.
    pub(crate) fn new(context: &Context, index: &Index, typed: &[String]) -> Result<Self, Error> {
        Ok(Self::of(index, Resolver::new(context, index).bounds(typed)?))
    }

    /// As [`Self::new`], where a symbol's bare name also does.
    pub(crate) fn named(context: &Context, index: &Index, typed: &[String]) -> Result<Self, Error> {
        let resolver = Resolver::new(context, index);
        let scopes = typed.iter().map(|typed| {
            resolver.scope(typed).or_else(|as_scope| {
                match crate::naming::symbol(context, index, typed) {
                    Ok(symbol) => Ok(symbol_scope(index, symbol)),
                    Err(error) if error.code == Code::AmbiguousSymbol => Err(error),
                    Err(error) if is_name(typed) && as_scope.code == Code::UnknownScope => {
                        Err(if as_scope.hint.starts_with("Did you") { as_scope } else { error })
                    }
                    Err(_) => Err(as_scope),
                }
            })
        });
        let scopes = scopes.collect::<Result<Vec<_>, _>>()?;
        Ok(Self::of(index, if scopes.is_empty() { vec![Scope::Root] } else { scopes }))
    }

    pub(crate) fn of(index: &Index, scopes: Vec<Scope>) -> Self {
        let mut shares = vec![Share::Nothing; index.paths().len()];
        for scope in &scopes {
            let covers = scope.coverage();
            for (file, path) in index.paths_from(scope.anchor()) {
                let share = match scope {
                    Scope::Root => Share::Whole,
                    Scope::Symbol { path: holder, .. } if holder == path => Share::Symbols,
                    _ if covers(&place(Scope::File { path: path.to_owned() })) => Share::Whole,
                    _ => Share::Nothing,
                };
                shares[file.index()] = shares[file.index()].max(share);
            }
        }
        Self { scopes, shares }
    }

    /// Whether any of the file is inside.
    pub(crate) fn touches(&self, file: FileId) -> bool {
        self.shares[file.index()] != Share::Nothing
    }

    pub(crate) fn covers_all_of(&self, file: FileId) -> bool {
        self.shares[file.index()] == Share::Whole
    }

    /// The symbols inside, and the top level of each file that is inside as a whole.
    pub(crate) fn places(&self, index: &Index) -> Vec<Place> {
        let places = self.files(index).into_iter().flat_map(|file| {
            [Place { file, symbol: None }]
                .into_iter()
                .chain(index.symbols_in(file).map(Place::from))
        });
        places.filter(|&inner| self.covers(index, inner)).collect()
    }

    pub(crate) fn covers(&self, index: &Index, inner: Place) -> bool {
        match (self.shares[inner.file.index()], inner.symbol()) {
            (Share::Symbols, Some(symbol)) => {
                let symbol = symbol_scope(index, symbol);
                self.scopes.iter().any(|scope| scope.covers(&symbol))
            }
            (share, _) => share == Share::Whole,
        }
    }

    /// The indexed files of which any part is inside.
    pub(crate) fn files(&self, index: &Index) -> Vec<FileId> {
        index.files().filter(|&file| self.touches(file)).collect()
    }

    /// A sentence about the files inside whose text is not in the index, if there are any.
    pub(crate) fn unread(&self, index: &Index) -> Option<String> {
        let is_unread = |file| index.skip(file).is_some_and(|skip| skip.hides_text());
        let count =
            index.paths().filter(|&(file, _)| self.touches(file) && is_unread(file)).count();
        (count > 0).then(|| {
            format!("{} could not be read. `tenet index` says why.", counted(count, "file"))
        })
    }
}

fn is_name(typed: &str) -> bool {
    // After a capital, a dot is more likely before a member than before a file's extension.
    let is_member = typed.starts_with(char::is_uppercase);
    typed.chars().all(|c| c.is_alphanumeric() || c == '_' || (c == '.' && is_member))
}
