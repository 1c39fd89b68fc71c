//! From a scope as it was typed to one that exists in the work tree.

mod paths;
mod suggest;
mod symbols;

use std::collections::BTreeSet;

use tenet_graph::{Index, Language, SymbolRef};
use tenet_state::{InvalidScope, MAX_SCOPE_BYTES, Place, Position, Scope};

use crate::{Code, Context, Error};

const MAX_BOUNDS: usize = 64;

pub(crate) struct Resolver<'a> {
    context: &'a Context<'a>,
    index: &'a Index,
}

impl<'a> Resolver<'a> {
    pub(crate) fn new(context: &'a Context, index: &'a Index) -> Self {
        Self { context, index }
    }

    /// The scopes that a search keeps to. None means the whole repository.
    pub(crate) fn bounds(&self, typed: &[String]) -> Result<Vec<Scope>, Error> {
        if typed.is_empty() { Ok(vec![Scope::Root]) } else { self.scopes(typed) }
    }

    /// In their order, without repeats.
    pub(crate) fn scopes(&self, typed: &[String]) -> Result<Vec<Scope>, Error> {
        if typed.len() > MAX_BOUNDS {
            let message =
                format!("{} scopes are given, and the limit is {MAX_BOUNDS}", typed.len());
            let hint = "Give a folder or a glob that holds them.";
            return Err(Error::new(Code::TooLarge, message, hint));
        }
        let mut scopes = typed.iter().map(|it| self.scope(it)).collect::<Result<Vec<_>, _>>()?;
        let mut seen = BTreeSet::new();
        scopes.retain(|scope| seen.insert(scope.clone()));
        Ok(scopes)
    }

    /// As [`Self::scope`], where one of `known` also does as it is listed, though its code is gone.
    pub(crate) fn scope_among<'s>(
        &self,
        typed: &str,
        mut known: impl Iterator<Item = &'s Scope>,
    ) -> Result<Scope, Error> {
        let listed = typed.trim().trim_end_matches('/');
        self.scope(typed)
            .or_else(|error| known.find(|it| it.to_string() == listed).cloned().ok_or(error))
    }

    pub(crate) fn scope(&self, typed: &str) -> Result<Scope, Error> {
        let typed = clean(typed)?;
        // What exists comes first, so that `app/[id]` is a folder when there is such a folder.
        let scope = if let Some(scope) = self.existing(typed) {
            scope
        } else if let Some(node) = self.node(typed)? {
            node
        } else if let Some(symbol) = self.symbol_in_file(typed)? {
            symbol_scope(self.index, symbol)
        } else if typed.contains(['*', '?', '[', '{']) {
            self.glob(typed)?
        } else {
            return Err(self.no_such_path(typed));
        };
        scope.validate()?;
        Ok(scope)
    }

    /// A file or a folder that need not exist yet.
    pub(crate) fn future(&self, typed: &str) -> Result<Scope, Error> {
        let typed = clean(typed)?;
        let is_tracked = |path: &String| !path.split('/').any(|it| it.eq_ignore_ascii_case(".git"));
        let new = || {
            Some(Scope::Folder {
                path: self.readings(typed).into_iter().next().filter(is_tracked)?,
            })
        };
        let scope = self.existing(typed).or_else(new).ok_or_else(|| self.no_such_path(typed))?;
        scope.validate()?;
        Ok(scope)
    }

    fn existing(&self, typed: &str) -> Option<Scope> {
        self.readings(typed).into_iter().find_map(|path| match path.as_str() {
            "" => Some(Scope::Root),
            _ if self.index.is_folder(&path) => Some(Scope::Folder { path }),
            _ => self.index.file(&path).map(|_| Scope::File { path }),
        })
    }

    fn node(&self, typed: &str) -> Result<Option<Scope>, Error> {
        let typed = typed.to_lowercase();
        let Some((family, name)) = typed.split_once(':').filter(|_| !typed.contains("::")) else {
            return Ok(None);
        };
        let names: BTreeSet<_> = match family {
            Scope::LANGUAGE => {
                self.index.files().map(|file| self.index.language(file).name().to_owned()).collect()
            }
            Scope::POSITION => self.context.replica()?.view()?.ask(|view| {
                let board = Position::board();
                let all = view.state().org().positions().chain([&board]);
                Ok::<_, Error>(all.map(Position::to_string).collect())
            })?,
            _ => return Ok(None),
        };
        if !names.contains(name.trim()) {
            let choices: Vec<_> = names.iter().map(|name| format!("`{family}:{name}`")).collect();
            let message = format!("there is no {family} `{name}` in this repository");
            return Err(Error::new(
                Code::UnknownScope,
                message,
                format!("It has {}.", choices.join(", ")),
            ));
        }
        Ok(Some(Scope::Node { family: family.to_owned(), name: name.trim().to_owned() }))
    }

    fn glob(&self, typed: &str) -> Result<Scope, Error> {
        let matches_a_file = |glob: &Scope| {
            let covers = glob.coverage();
            self.index.paths().any(|(_, path)| covers(&Scope::File { path: path.into() }.into()))
        };
        for pattern in self.readings(typed) {
            let glob = Scope::Glob { pattern };
            glob.validate()?;
            if matches_a_file(&glob) {
                return Ok(glob);
            }
        }
        let deep = Scope::Glob { pattern: format!("**/{typed}") };
        if matches_a_file(&deep) {
            let hint = format!("`*` stays inside one folder. Did you mean `{deep}`?");
            return Err(Error::new(Code::UnknownScope, format!("no file matches `{typed}`"), hint));
        }
        Err(Error { message: format!("no file matches `{typed}`"), ..self.no_such_path(typed) })
    }
}

pub(crate) fn symbol_scope(index: &Index, symbol: SymbolRef) -> Scope {
    Scope::Symbol { path: index.path(symbol.file).to_owned(), name: index.name(symbol).to_owned() }
}

pub(crate) fn scope_of(index: &Index, place: tenet_graph::Place) -> Scope {
    place.symbol().map_or_else(
        || Scope::File { path: index.path(place.file).to_owned() },
        |it| symbol_scope(index, it),
    )
}

/// A scope with its language, so that a `language:` scope can cover it.
pub(crate) fn place(scope: Scope) -> Place {
    let language = match &scope {
        Scope::File { path } | Scope::Symbol { path, .. } => Some(Language::of_path(path).name()),
        _ => None,
    };
    Place { language: language.map(str::to_owned), scope }
}

fn clean(typed: &str) -> Result<&str, Error> {
    let typed = typed.trim_start_matches('\u{feff}').trim();
    if typed.len() > MAX_SCOPE_BYTES {
        return Err(InvalidScope::TooLong.into());
    }
    if typed.is_empty() {
        let hint = "Give a path or a symbol. `/` is the whole repository.";
        return Err(Error::new(Code::BadScope, "a scope or symbol is empty", hint));
    }
    Ok(typed)
}
