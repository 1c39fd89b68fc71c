//! What definitions are to each other, where no site says so.

use tenet_syntax::{Binding, Expr, Language, Space, SymbolId, SymbolKind, TypeId, TypeKind};

use super::Resolver;
use super::names::LATER;
use super::overloads::function;
use super::value::{In, TypeRef, Value};
use crate::{EdgeKind, FileId, SymbolRef};

type Relation = (SymbolId, EdgeKind, SymbolRef);

impl Resolver<'_> {
    pub(crate) fn relations(&self, file: FileId) -> Vec<Relation> {
        let (facts, rules) = (self.facts(file), self.rules(file));
        let mut found = Vec::new();
        for (id, definition) in (0..).map(TypeId).zip(&facts.types) {
            self.trail.next_site();
            let owner = In { file, id };
            if rules.family == Language::Go {
                self.satisfied(owner, &mut found);
                continue;
            }
            if rules.has_namespaces {
                self.overrides(owner, &mut found);
                continue;
            }
            let bases: Vec<_> = self.values(file, definition.bases).collect();
            for (name, method) in self.methods(owner).filter(|(name, _)| *name != rules.constructor)
            {
                let inherited =
                    bases.iter().filter_map(|base| self.member(rules, base, name, Space::Value));
                let symbols = inherited
                    .flat_map(|member| member.symbols.to_vec())
                    .filter(|base| !self.is_prelude(base.file));
                found.extend(symbols.map(|base| (method, EdgeKind::Overrides, base)));
            }
        }
        found.sort();
        found.dedup();
        found
    }

    /// A method overrides the inherited ones that take the same types.
    fn overrides(&self, owner: TypeRef, found: &mut Vec<Relation>) {
        let (facts, rules, definition) =
            (self.facts(owner.file), self.rules(owner.file), self.definition(owner));
        let mut bases: Vec<_> = self.values(owner.file, definition.bases).collect();
        if let (TypeKind::Extension(target), []) = (definition.kind, &bases[..]) {
            bases.push(Value::Super(self.value(owner.file, target).into()));
        }
        for binding in &facts.bindings[facts.bindings_of(definition.members)] {
            let (Expr::Function(id), Some(method)) = (facts.expr(binding.value), binding.symbol)
            else {
                continue;
            };
            let (own, name) = (In { file: owner.file, id }, facts.name(binding.name));
            if name == rules.constructor
                || self.function(own).is_extension
                || self.function(own).is_singleton
            {
                continue;
            }
            for inherited in
                bases.iter().filter_map(|base| self.member(rules, base, name, Space::Value))
            {
                let differs = |base: &SymbolRef| {
                    let option = inherited
                        .value
                        .options()
                        .iter()
                        .find(|option| self.symbol_of(option) == Some(*base));
                    option.and_then(function).is_some_and(|other| {
                        !self.same_parameters(own, other) || self.function(other).is_extension
                    })
                };
                let alike = inherited
                    .symbols
                    .iter()
                    .filter(|base| !self.is_prelude(base.file) && !differs(base));
                found.extend(alike.map(|&base| (method, EdgeKind::Overrides, base)));
            }
        }
    }

    fn methods(&self, owner: TypeRef) -> impl Iterator<Item = (&str, SymbolId)> {
        let facts = self.facts(owner.file);
        let method = move |binding: &Binding| {
            let symbol =
                binding.symbol.filter(|&symbol| facts.symbol(symbol).kind == SymbolKind::Method)?;
            Some((facts.name(binding.name), symbol))
        };
        facts.bindings[facts.bindings_of(self.definition(owner).members)].iter().filter_map(method)
    }

    /// A Go type implements each interface whose methods it has. `owner` is the type or one of its methods.
    fn satisfied(&self, owner: TypeRef, found: &mut Vec<Relation>) {
        let definition = self.definition(owner);
        match (definition.kind, definition.symbol) {
            (TypeKind::Extension(target), _) => {
                let receiver = self.value(owner.file, target);
                for (name, method) in self.methods(owner) {
                    let declared = self
                        .interfaces_with(name)
                        .filter(|(interface, _)| self.satisfies(&receiver, *interface));
                    found.extend(
                        declared.map(|(_, declared)| (method, EdgeKind::Overrides, declared)),
                    );
                }
            }
            (TypeKind::Concrete, Some(symbol)) => {
                let receiver = self.own_instance(owner);
                let mut interfaces: Vec<_> = self
                    .all_methods(owner)
                    .into_iter()
                    .flat_map(|(name, _)| self.interfaces_with(name))
                    .collect();
                interfaces.retain(|(interface, _)| self.satisfies(&receiver, *interface));
                let named = interfaces.into_iter().filter_map(|(of, _)| {
                    Some(SymbolRef { file: of.file, symbol: self.definition(of).symbol? })
                });
                found.extend(named.map(|interface| (symbol, EdgeKind::Implements, interface)));
            }
            _ => {}
        }
    }

    /// Each method's name, with the type that declares it.
    fn all_methods(&self, of: TypeRef) -> Vec<(&str, TypeRef)> {
        let lineage = self.lineage(of);
        let owners = lineage.iter().filter_map(|ancestor| {
            if let Value::Instance(owner, _) = ancestor { Some(*owner) } else { None }
        });
        owners
            .filter(|owner| !self.is_prelude(owner.file))
            .flat_map(|owner| self.methods(owner).map(move |(name, _)| (name, owner)))
            .collect()
    }

    /// Each interface that declares a method of this name, with that method.
    fn interfaces_with(&self, name: &str) -> impl Iterator<Item = (TypeRef, SymbolRef)> {
        let namesakes = self.namesakes(name, Language::Go).unwrap_or_default();
        (0..namesakes.len()).filter_map(move |place| {
            let method = namesakes[place].method()?;
            let parent = self.facts(method.file).symbol(method.symbol).parent?;
            Some((self.type_of(SymbolRef { file: method.file, symbol: parent })?, method))
        })
    }

    /// Signatures are compared by the project's types in them, and by their counts.
    fn satisfies(&self, receiver: &Value, interface: TypeRef) -> bool {
        let shape = |method: Option<Value>| {
            let Value::Function(callable) = method?.options().first()?.clone() else { return None };
            let (file, function) = (callable.function.file, self.function(callable.function));
            let results = match self.value(file, function.returns) {
                Value::Tuple(results) => results.to_vec(),
                only => vec![only],
            };
            let class = |value| match value {
                Value::Instance(class, _) => Ok(class),
                other => Err(other == Value::Nothing),
            };
            Some([
                self.values(file, function.parameters).map(class).collect(),
                results.into_iter().map(class).collect::<Vec<_>>(),
            ])
        };
        self.all_methods(interface).into_iter().all(|(name, owner)| {
            let wanted = self.in_block(
                In { file: owner.file, id: self.definition(owner).members },
                name,
                Space::Value,
                LATER,
            );
            let given = self.member(self.rules(interface.file), receiver, name, Space::Value);
            shape(given.map(|given| given.value))
                .is_some_and(|given| Some(given) == shape(wanted.map(|wanted| wanted.value)))
        })
    }

    /// The files that may define a type that satisfies a Go interface, or embed such a type.
    pub(crate) fn possible_implementors(&self, interface: SymbolRef) -> Vec<FileId> {
        let Some(of) =
            self.type_of(interface).filter(|_| self.rules(interface.file).family == Language::Go)
        else {
            return Vec::new();
        };
        self.trail.next_site();
        let Some(&(name, _)) = self.all_methods(of).first() else { return Vec::new() };
        let owner_of = |method: SymbolRef| {
            self.facts(method.file)
                .name(self.facts(method.file).symbol(method.symbol).qualified)
                .split('.')
                .next()
        };
        let mut owners: Vec<_> = self.index.defining(name).filter_map(owner_of).collect();
        let (mut files, mut next) = (Vec::new(), 0);
        while let Some(&owner) = owners.get(next) {
            next += 1;
            files.extend(self.index.defining(owner).map(|found| found.file));
            for facts in
                self.index.files_with(crate::Term::mentions(owner)).map(|file| self.facts(file))
            {
                let embeds = facts.sites.iter().filter(|site| {
                    site.kind == tenet_syntax::SiteKind::Extends && facts.name(site.name) == owner
                });
                let outer: Vec<_> = embeds
                    .filter_map(|site| Some(facts.name(facts.symbol(site.within?).name)))
                    .filter(|name| !owners.contains(name))
                    .collect();
                owners.extend(outer);
            }
        }
        files
    }

    /// The class that a constructor belongs to.
    pub(crate) fn constructed_by(&self, method: SymbolRef) -> Option<SymbolRef> {
        let facts = self.facts(method.file);
        let symbol = facts.symbol(method.symbol);
        let parent = symbol
            .parent
            .filter(|_| facts.name(symbol.name) == self.rules(method.file).constructor)?;
        Some(SymbolRef { file: method.file, symbol: parent })
    }
}
