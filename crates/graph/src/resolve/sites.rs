//! From a site to the symbols that it uses.

use std::rc::Rc;

use tenet_syntax::{Binding, Expr, Language, Site, SiteKind, SymbolKind};

use super::Resolver;
use super::value::{Module, Value};
use crate::{FileId, SymbolRef, Term};

/// More namesakes than this are no longer a guess worth showing.
const MAX_GUESSES: usize = 8;

pub(crate) enum Outcome {
    Sure(Vec<SymbolRef>),
    /// An import of a whole file.
    File(FileId),
    Possible(Vec<SymbolRef>),
    /// It uses a library, or a value that has no symbol.
    Elsewhere,
    /// Its receiver is unknown, and too many symbols have its name.
    Unresolved,
}

impl Resolver<'_> {
    pub(crate) fn site(&self, file: FileId, site: &Site) -> Outcome {
        self.trail.next_site();
        let facts = self.facts(file);
        let found = self.meaning(file, site.target);
        let ours: Vec<_> =
            found.symbols.iter().copied().filter(|symbol| !self.is_prelude(symbol.file)).collect();
        if !ours.is_empty() {
            return Outcome::Sure(ours);
        }
        match found.value {
            Value::Module(Module::Block(module))
                if site.kind == SiteKind::Import && !self.is_prelude(module.file) =>
            {
                return Outcome::File(module.file);
            }
            _ if site.kind != SiteKind::Call || !found.symbols.is_empty() => {
                return Outcome::Elsewhere;
            }
            _ => {}
        }
        let target =
            if let Expr::Apply(inner, _) = facts.expr(site.target) { inner } else { site.target };
        let is_member = matches!(facts.expr(target), Expr::Member(..));
        if !is_member || !found.value.options().contains(&Value::Unknown) {
            return Outcome::Elsewhere;
        }
        match &*self.namesakes(facts.name(site.name), self.rules(file).family) {
            [] => Outcome::Elsewhere,
            few if few.len() <= MAX_GUESSES => Outcome::Possible(few.to_vec()),
            _ => Outcome::Unresolved,
        }
    }

    /// The methods of a name.
    fn namesakes(&self, name: &str, family: Language) -> Rc<[SymbolRef]> {
        self.namesakes.get(&self.trail, (Term::defines(name), family), || {
            let alike = self
                .index
                .defining(name)
                .filter(|found| self.index.language(found.file).family() == family);
            alike
                .filter(|found| {
                    self.facts(found.file).symbol(found.symbol).kind == SymbolKind::Method
                })
                .collect()
        })
    }

    /// Whether a binding is another name for `symbol`.
    pub(crate) fn stands_for(&self, file: FileId, binding: &Binding, symbol: SymbolRef) -> bool {
        self.trail.next_site();
        self.bound(file, binding).symbols.contains(&symbol)
    }
}
