use tenet_graph::{FileId, SymbolKind, SymbolRef};

use super::suggest::{did_you_mean, nearest};
use super::{Resolver, clean, symbol_scope};
use crate::{Code, Error};

const MAX_CHOICES: usize = 30;

impl Resolver<'_> {
    /// The symbol that `FILE::Name`, `FILE:LINE` or a bare name stands for.
    pub(crate) fn symbol(&self, typed: &str) -> Result<SymbolRef, Error> {
        let typed = clean(typed)?;
        let mut named = self.index.symbols_named(&dotted(typed));
        // A heading or a schema is often called after the code that it describes.
        if let Some(first) = named.iter().map(|&it| self.standing(it)).min() {
            named.retain(|&it| self.standing(it) == first);
        }
        if !named.is_empty() {
            return self.only(typed, &named);
        }
        if let Some(file) = self.file(typed) {
            let path = self.index.path(file);
            let names =
                self.index.symbols_in(file).filter(|&it| self.index.symbol(it).parent.is_none());
            let choices = self.choices(&names.collect::<Vec<_>>());
            let hint = format!("Name a symbol in it, as `{path}::NAME`.\n{choices}");
            return Err(Error::new(
                Code::UnknownSymbol,
                format!("`{typed}` is a file"),
                hint.trim_end(),
            ));
        }
        self.symbol_in_file(typed)?.ok_or_else(|| {
            let hint = format!("`tenet find {typed}` searches names, paths and text.");
            Error::new(Code::UnknownSymbol, format!("no symbol is named `{typed}`"), hint)
        })
    }

    /// Definitions come first, then prototypes, then nodes, then sections.
    fn standing(&self, symbol: SymbolRef) -> (bool, bool, bool) {
        let is_section = self.index.symbol(symbol).kind == SymbolKind::Section;
        let mut functions = self.index.facts(symbol.file).functions.iter();
        let is_prototype = functions.any(|it| it.is_prototype && it.symbol == Some(symbol.symbol));
        (!self.index.language(symbol.file).is_code(), is_section, is_prototype)
    }

    /// Absent when `typed` has neither the form `FILE::Name` nor `FILE:LINE`.
    pub(super) fn symbol_in_file(&self, typed: &str) -> Result<Option<SymbolRef>, Error> {
        if let Some((path, name)) = typed.split_once("::") {
            let file = self.file(path).ok_or_else(|| match self.existing(path) {
                Some(_) => {
                    let message = format!("`{path}` in `{typed}` is a folder");
                    Error::new(Code::BadScope, message, "Write a symbol as `FILE::Outer.inner`.")
                }
                None => self.no_such_path(path),
            })?;
            let exact = self.index.symbol_in(file, name);
            return exact.map_or_else(|| self.named_in(file, &dotted(name)), Ok).map(Some);
        }
        let place = typed
            .rsplit_once(':')
            .and_then(|(path, line)| Some((self.file(path)?, line.parse().ok()?)));
        let Some((file, line)) = place else { return Ok(None) };
        let symbol = self.index.facts(file).symbol_at(line).ok_or_else(|| {
            let hint = format!("Name the file alone, or `{}::NAME`.", self.index.path(file));
            Error::new(Code::UnknownSymbol, format!("`{typed}` is in no symbol"), hint)
        })?;
        Ok(Some(SymbolRef { file, symbol }))
    }

    fn named_in(&self, file: FileId, name: &str) -> Result<SymbolRef, Error> {
        if let Some(symbol) = self.index.symbol_in(file, name) {
            return Ok(symbol);
        }
        let (here, elsewhere): (Vec<_>, Vec<_>) =
            self.index.symbols_named(name).into_iter().partition(|symbol| symbol.file == file);
        if !here.is_empty() {
            return self.only(name, &here);
        }
        let path = self.index.path(file);
        let names = self.index.symbols_in(file).map(|symbol| self.index.name(symbol));
        let near = nearest(&[name.to_owned()], names, '.');
        let mut near: Vec<_> = near.iter().map(|name| format!("{path}::{name}")).collect();
        near.extend(elsewhere.iter().take(2).map(|&it| symbol_scope(self.index, it).to_string()));
        let obstacle = match (self.index.skip(file), self.index.facts(file).problem) {
            (Some(skip), _) => format!(" (the file is not indexed: {skip})"),
            (_, Some(problem)) => format!(" (the file is only partly read: {problem})"),
            _ => String::new(),
        };
        let message = format!("there is no symbol `{path}::{name}`{obstacle}");
        let hint = did_you_mean(&near, &format!("`tenet show {path}` lists the file's symbols."));
        Err(Error::new(Code::UnknownSymbol, message, hint))
    }

    fn only(&self, typed: &str, symbols: &[SymbolRef]) -> Result<SymbolRef, Error> {
        if let [symbol] = symbols {
            return Ok(*symbol);
        }
        let message = format!("{} symbols are named `{typed}`", symbols.len());
        let hint = format!("Name one of these:\n{}", self.choices(symbols));
        Err(Error::new(Code::AmbiguousSymbol, message, hint))
    }

    fn choices(&self, symbols: &[SymbolRef]) -> String {
        let choices = symbols.iter().take(MAX_CHOICES).map(|&it| {
            let symbol = self.index.symbol(it);
            // A hint may have several lines, and a path must not be able to add one.
            let scope = crate::printable(&symbol_scope(self.index, it).to_string());
            format!("{scope}  ({}, line {})", symbol.kind.name(), symbol.line)
        });
        let more = symbols.len().saturating_sub(MAX_CHOICES);
        choices.chain((more > 0).then(|| format!("and {more} more"))).collect::<Vec<_>>().join("\n")
    }
}

/// `Outer::inner` and `inner()`, as people write them from habit, in the form that every language
/// has here.
fn dotted(name: &str) -> String {
    name.trim().trim_end_matches("()").replace("::", ".")
}
