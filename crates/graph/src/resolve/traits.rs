//! Rust's traits that reach a type without an `impl` that names it.

use std::rc::Rc;

use tenet_syntax::{
    BlockId, Expr, ExprId, Language, SiteKind, Space, SymbolKind, TypeId, TypeKind,
};

use super::Resolver;
use super::names::LATER;
use super::value::{In, Meaning, TypeRef, Value};
use crate::{FileId, SymbolRef, Term};

impl Resolver<'_> {
    /// The method that `impl<T: Bound> Trait for T` gives a receiver.
    pub(super) fn blanket_member(
        &self,
        file: FileId,
        at: ExprId,
        receiver: &Value,
        name: &str,
    ) -> Option<Meaning> {
        let receiver_type = if let Value::Class(instance) = receiver { instance } else { receiver };
        let applies = |target: &Value| {
            let Value::Generic(generic) = target else { return false };
            self.bounds(*generic).iter().all(|bound| match bound {
                Value::Instance(class, _) if !self.is_prelude(class.file) => {
                    self.upcast(receiver_type, *class).is_some()
                }
                _ => true,
            })
        };
        let traits = self.traits_in_sight(file, at, name);
        let (owner, _) =
            traits.into_iter().find(|&(owner, _)| self.implementors(owner).iter().any(applies))?;
        let both = Value::Intersection(
            [Value::Instance(owner, Default::default()), receiver_type.clone()]
                .into_iter()
                .collect(),
        );
        self.member(self.rules(file), &both, name, Space::Value)
    }

    /// The project's traits that declare a method and that a file has imported or defines.
    pub(super) fn traits_in_sight(
        &self,
        file: FileId,
        at: ExprId,
        method: &str,
    ) -> Vec<(TypeRef, SymbolRef)> {
        if self.is_prelude(file) {
            return Vec::new();
        }
        let namesakes = self.namesakes(method, Language::Rust).unwrap_or_default();
        let in_sight = namesakes.iter().filter_map(|namesake| {
            let method = namesake.method()?;
            let home = self.facts(method.file);
            let parent = home
                .symbol(method.symbol)
                .parent
                .filter(|&parent| home.symbol(parent).kind == SymbolKind::Trait)?;
            let (symbol, name) = (
                SymbolRef { file: method.file, symbol: parent },
                home.name(home.symbol(parent).name),
            );
            let facts = self.facts(file);
            let imports = facts
                .sites
                .iter()
                .filter(|site| site.kind == SiteKind::Import && facts.name(site.name) == name);
            let mut imports = imports.map(|site| self.meaning(file, site.target));
            let globbed =
                || self.name(In { file, id: self.block_of(file, at) }, name, Space::Type, LATER);
            let is_seen = file == method.file
                || imports.any(|found| found.symbols.contains(&symbol))
                || globbed().symbols.contains(&symbol);
            Some((self.type_of(symbol).filter(|_| is_seen)?, method))
        });
        in_sight.collect()
    }

    /// The block that an expression stands in, going by the last name looked up before it.
    fn block_of(&self, file: FileId, at: ExprId) -> BlockId {
        let before = self.facts(file).exprs[..at.index()].iter().rev();
        before
            .filter_map(|expr| if let Expr::Name(block, ..) = expr { Some(*block) } else { None })
            .next()
            .unwrap_or_default()
    }

    pub(super) fn type_of(&self, symbol: SymbolRef) -> Option<TypeRef> {
        let place = self
            .facts(symbol.file)
            .types
            .iter()
            .position(|definition| definition.symbol == Some(symbol.symbol))?;
        Some(In { file: symbol.file, id: TypeId(place as u32) })
    }

    /// What a trait is implemented for in its own file or beside it, where Rust's rules on foreign
    /// types put such an `impl`: in the trait's crate.
    pub(super) fn implementors(&self, of: TypeRef) -> Rc<[Value]> {
        self.implementors.get(&self.trail, of, || {
            let home = self.facts(of.file);
            let name =
                self.definition(of).symbol.map_or("", |symbol| home.name(home.symbol(symbol).name));
            let root = self.root_module(of.file);
            let files = self.index.files_with(Term::mentions(name));
            let files = files.filter(|&file| {
                self.index.language(file) == Language::Rust && self.root_module(file) == root
            });
            let targets = files.flat_map(|file| {
                let facts = self.facts(file);
                facts.types.iter().filter_map(move |extension| {
                    let (TypeKind::Extension(target), &[base]) =
                        (extension.kind, facts.list(extension.bases))
                    else {
                        return None;
                    };
                    facts.last_name(base).filter(|&written| facts.name(written) == name)?;
                    matches!(self.value(file, base), Value::Instance(class, _) if class == of)
                        .then(|| self.value(file, target))
                })
            });
            targets.collect()
        })
    }

    /// But for a smart pointer, whose `impl` only forwards to what it holds.
    pub(super) fn is_library_type(&self, target: &Value) -> bool {
        match target {
            Value::Instance(class, _) => self.is_prelude(class.file) && !self.is_pointer(*class),
            other => matches!(other, Value::Foreign | Value::Carrier | Value::Tuple(_)),
        }
    }

    pub(super) fn is_pointer(&self, class: TypeRef) -> bool {
        let facts = self.facts(class.file);
        self.is_prelude(class.file)
            && self
                .definition(class)
                .symbol
                .is_some_and(|symbol| facts.name(facts.symbol(symbol).name) == "Box")
    }
}
