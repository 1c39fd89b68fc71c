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
    /// The method that an `impl` for a library's type, or an `impl<T: Bound> Trait for T`, gives a
    /// receiver. `at` is the member's expression.
    pub(super) fn trait_member(
        &self,
        file: FileId,
        at: ExprId,
        receiver: &Value,
        name: &str,
    ) -> Option<Meaning> {
        let traits = self.traits_in_sight(file, at, name);
        let all: Vec<_> =
            traits.into_iter().flat_map(|(owner, _)| self.implementors(owner).to_vec()).collect();
        let receiver = match receiver {
            _ if all.is_empty() => return None,
            Value::Class(instance) => self.unalias(instance),
            Value::Foreign => self.library_type(file, at).unwrap_or(Value::Foreign),
            other => other.clone(),
        };
        let is_named = |target: &Value| match (target, &receiver) {
            (Value::Library { name, .. }, Value::Library { name: own, .. }) => name == own,
            (Value::Instance(class, _), Value::Instance(own, _)) => {
                class == own && self.is_library_type(target)
            }
            (Value::Tuple(items), Value::Tuple(own)) => items.len() == own.len(),
            _ => false,
        };
        // How many of a blanket's bounds are seen to hold, unless one is seen not to.
        let evidence = |target: &Value| {
            let Value::Generic(generic) = target else { return None };
            let bounds = self.bounds(*generic);
            let held = bounds.iter().map(|bound| match bound {
                Value::Instance(class, _) if !self.is_prelude(class.file) => {
                    self.upcast(&receiver, *class).map(|_| 1)
                }
                Value::Function(_) => matches!(receiver, Value::Function(_)).then_some(1),
                _ => Some(0),
            });
            held.sum::<Option<usize>>()
                .filter(|&held| held > 0 || !matches!(receiver, Value::Function(_)))
        };
        let blanket = || {
            all.iter()
                .rev()
                .filter_map(|found| Some((evidence(&found.1)?, found)))
                .max_by_key(|(held, _)| *held)
        };
        let (extension, target) =
            match all.iter().filter(|(_, target)| is_named(target)).collect::<Vec<_>>()[..] {
                [] => blanket()?.1,
                // In an `impl` for a foreign type, `Self::name` forwards to that type's own method.
                [only] if !self.is_on_self(file, at) => only,
                _ => return None,
            };
        let mut env = Vec::new();
        self.unify(target, &receiver, &mut env);
        let both = [Value::Instance(*extension, self.arguments_from(*extension, &env)), receiver];
        self.member(
            self.rules(file),
            &Value::Intersection(both.into_iter().collect()),
            name,
            Space::Value,
        )
    }

    fn is_on_self(&self, file: FileId, member: ExprId) -> bool {
        let facts = self.facts(file);
        matches!(facts.expr(member), Expr::Member(of, ..) if facts.last_name(of).is_some_and(|name| facts.name(name) == "Self"))
    }

    /// The foreign type of a member's receiver, if that is `Type`, `Type::CONSTANT` or `Type::new()`.
    fn library_type(&self, file: FileId, member: ExprId) -> Option<Value> {
        let facts = self.facts(file);
        let Expr::Member(mut of, ..) = facts.expr(member) else { return None };
        let makes_one = |name: &str| {
            matches!(name, "new" | "default")
                || name.starts_with("from")
                || !name.contains(char::is_lowercase)
        };
        if let Expr::Call(callee, _) = facts.expr(of) {
            of = callee;
        }
        if let Expr::Member(class, name, Space::Value) = facts.expr(of) {
            of = makes_one(facts.name(name)).then_some(class)?;
        }
        let name = facts.name(facts.last_name(of)?);
        name.starts_with(char::is_uppercase)
            .then(|| Value::Library { name: Term::defines(name), holds_ours: false })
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

    /// Each `impl` of a trait in its own crate, with what it is for. Only there can a trait be
    /// implemented for a foreign type.
    pub(super) fn implementors(&self, of: TypeRef) -> Rc<[(TypeRef, Value)]> {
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
                (0..).map(TypeId).zip(&facts.types).filter_map(move |(id, extension)| {
                    let (TypeKind::Extension(target), &[base]) =
                        (extension.kind, facts.list(extension.bases))
                    else {
                        return None;
                    };
                    facts.last_name(base).filter(|&written| facts.name(written) == name)?;
                    matches!(self.value(file, base), Value::Instance(class, _) if class == of)
                        .then(|| (In { file, id }, self.value(file, target)))
                })
            });
            targets.collect()
        })
    }

    /// But for a smart pointer, whose `impl` only forwards to what it holds.
    pub(super) fn is_library_type(&self, target: &Value) -> bool {
        match target {
            Value::Instance(class, _) => self.is_prelude(class.file) && !self.is_pointer(*class),
            other => matches!(other, Value::Library { .. } | Value::Tuple(_)),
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
