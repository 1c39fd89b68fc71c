//! Members in the languages with namespaces, where a type and its extensions are one level, and
//! the overloads of a method can be on several levels.

use tenet_syntax::{CONSTRUCTOR, Language, SymbolKind};

use super::Resolver;
use super::members::Wanted;
use super::names::LATER;
use super::overloads::function;
use super::value::{FunctionRef, In, Meaning, TypeRef, Value};

impl Resolver<'_> {
    pub(super) fn in_hierarchy(
        &self,
        class: TypeRef,
        arguments: &[Value],
        wanted: Wanted,
    ) -> Option<Meaning> {
        let (lineage, env) = (self.lineage(class), self.env_of(class, arguments));
        let (mut found, mut opaque) = (Vec::new(), None);
        // The functions that hide their like, and those that will from the next level on.
        let (mut hiding, mut peers): (Vec<FunctionRef>, Vec<FunctionRef>) = Default::default();
        let (mut level, mut has_other) = (class, false);
        for ancestor in lineage.iter() {
            let Value::Instance(owner, _) = *ancestor else {
                opaque = match ancestor {
                    Value::Foreign | Value::Carrier => opaque.or(Some(ancestor.clone())),
                    _ => Some(Value::Unknown),
                };
                continue;
            };
            let is_extension = self.extension_rank(owner).is_some();
            if !is_extension && owner != class {
                if wanted.name == CONSTRUCTOR
                    || has_other
                    || (!found.is_empty() && !wanted.rules.has_overloads)
                {
                    break;
                }
                hiding.append(&mut peers);
                level = owner;
            }
            // A prelude declares only a part of each type.
            if self.is_prelude(owner.file) {
                let holds_ours =
                    owner != class || arguments.iter().any(|argument| self.may_be_ours(argument));
                opaque = opaque.or(Some(if holds_ours { Value::Carrier } else { Value::Foreign }));
            }
            let members = In { file: owner.file, id: self.definition(owner).members };
            let is_asked = !wanted.inherited || level != class;
            let Some(member) = is_asked
                .then(|| self.in_block(members, wanted.name, wanted.space, LATER))
                .flatten()
            else {
                continue;
            };

            let is_kept = |option: &Value| match function(option) {
                Some(own) => {
                    self.is_on_side(own, level, wanted)
                        && !hiding.iter().any(|&other| self.same_parameters(own, other))
                }
                None => hiding.is_empty(),
            };
            let (kept, dropped): (Vec<_>, Vec<_>) =
                member.value.options().iter().cloned().partition(is_kept);
            let Value::Instance(_, given) = self.substitute(ancestor, &env) else { continue };
            if kept.is_empty() {
                continue;
            }
            has_other |= kept.iter().any(|option| function(option).is_none());
            for own in kept.iter().filter_map(function) {
                let is_peer = is_extension || self.function(own).is_prototype;
                if is_peer { peers.push(own) } else { hiding.push(own) }
            }
            let is_dropped = |symbol: &_| {
                dropped.iter().any(|option| self.symbol_of(option).as_ref() == Some(symbol))
            };
            let symbols =
                member.symbols.iter().copied().filter(|symbol| !is_dropped(symbol)).collect();
            found.push(self.bind(
                Meaning { value: Value::union(kept), symbols },
                owner,
                &given,
                wanted,
            ));
        }
        Meaning::union(found).or(opaque.map(Meaning::from))
    }

    /// Ruby's classes and their instances have separate methods. A module's can be either.
    fn is_on_side(&self, method: FunctionRef, level: TypeRef, wanted: Wanted) -> bool {
        let is_module = || {
            let symbol = self.definition(level).symbol;
            symbol.is_some_and(|symbol| {
                self.facts(level.file).symbol(symbol).kind == SymbolKind::Module
            })
        };
        wanted.rules.family != Language::Ruby
            || self.function(method).is_singleton == wanted.on_class
            || (wanted.on_class && is_module())
    }
}
