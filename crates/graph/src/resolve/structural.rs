//! In TypeScript and Python a value fits an interface by its members alone, with no word of it.

use tenet_syntax::{Facts, Language, SymbolId, SymbolKind, TypeDef, TypeKind};

use super::Resolver;
use crate::SymbolRef;

/// Of a name that more symbols have, no interface is looked for.
const MAX_NAMESAKES: usize = 200;

impl Resolver<'_> {
    /// The members of interfaces and protocols that a method may be called through.
    pub(crate) fn may_stand_for(&self, method: SymbolRef) -> Vec<SymbolRef> {
        let (facts, family) = (self.facts(method.file), self.rules(method.file).family);
        let own = facts.symbol(method.symbol);
        if !matches!(family, Language::TypeScript | Language::Python)
            || own.kind != SymbolKind::Method
            || own.parent.is_some_and(|parent| is_interface(facts, parent))
        {
            return Vec::new();
        }
        let mut namesakes: Vec<_> = self.index.defining(facts.name(own.name)).collect();
        namesakes.retain(|it| self.index.language(it.file).family() == family);
        if namesakes.len() > MAX_NAMESAKES {
            return Vec::new();
        }
        let has = |name: &str| {
            facts.symbols.iter().any(|it| it.parent == own.parent && facts.name(it.name) == name)
        };
        namesakes.retain(|declared| {
            let theirs = self.facts(declared.file);
            let interface = theirs.symbol(declared.symbol).parent;
            let wanted = theirs.symbols.iter().filter(|it| it.parent == interface);
            let wanted = wanted.filter(|it| it.kind == SymbolKind::Method);
            // Some may be optional, and some inherited.
            interface.is_some_and(|interface| is_interface(theirs, interface))
                && 2 * wanted.clone().filter(|it| has(theirs.name(it.name))).count()
                    >= wanted.count()
        });
        namesakes
    }
}

fn is_interface(facts: &Facts, symbol: SymbolId) -> bool {
    let is_protocol = |it: &TypeDef| it.symbol == Some(symbol) && it.kind == TypeKind::Abstract;
    matches!(facts.symbol(symbol).kind, SymbolKind::Interface | SymbolKind::Type)
        || facts.types.iter().any(is_protocol)
}
