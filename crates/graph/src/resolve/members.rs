//! What `value.name` means.

use tenet_syntax::Space;

use super::Resolver;
use super::names::LATER;
use super::rules::Rules;
use super::value::{Callable, In, Meaning, Shared, TypeRef, Value};

/// How often a smart pointer is looked through.
const MAX_DEREFS: usize = 4;

/// One question about a member.
#[derive(Clone, Copy)]
pub(super) struct Wanted<'a> {
    pub(super) rules: &'a Rules,
    pub(super) name: &'a str,
    pub(super) space: Space,
    /// What the member's `self` stands for.
    receiver: &'a Value,
    pub(super) on_class: bool,
    /// Only the bases are asked.
    pub(super) inherited: bool,
}

impl Resolver<'_> {
    /// `None` if the value is known to lack the member.
    pub(super) fn member(
        &self,
        rules: &Rules,
        of: &Value,
        name: &str,
        space: Space,
    ) -> Option<Meaning> {
        if name.is_empty() {
            return None;
        }
        Meaning::union(of.options().iter().filter_map(|option| {
            let mut receiver = option.clone();
            let mut opaque = None;
            for _ in 0..MAX_DEREFS {
                let wanted = Wanted {
                    rules,
                    name,
                    space,
                    receiver: &receiver,
                    on_class: false,
                    inherited: false,
                };
                match self.search(&receiver, wanted) {
                    Some(found) if is_opaque(&found) => opaque = opaque.or(Some(found)),
                    Some(found) => return Some(found),
                    None => {}
                }
                let target = (!rules.deref.is_empty()
                    && matches!(receiver, Value::Instance(..) | Value::Generic(_)))
                .then(|| {
                    self.search(
                        &receiver,
                        Wanted { name: rules.deref, space: Space::Value, ..wanted },
                    )
                });
                let Some(Some(Meaning { value: Value::Function(deref), .. })) = target else {
                    break;
                };
                receiver = self.returns(&deref, &deref.env);
                // What the target lacks is unknown or foreign as the target is.
                opaque = None;
            }
            opaque
        }))
    }

    fn search(&self, of: &Value, wanted: Wanted) -> Option<Meaning> {
        match of {
            Value::Unknown => Some(Value::Unknown.into()),
            Value::Nothing => None,
            Value::Carrier | Value::Library { holds_ours: true, .. } => Some(Value::Carrier.into()),
            Value::Foreign | Value::Library { .. } | Value::Function(_) => {
                Some(Value::Foreign.into())
            }
            Value::Module(module) => self.export(module, wanted.name, wanted.space),
            Value::Instance(class, arguments) if wanted.rules.has_namespaces => {
                self.in_hierarchy(*class, arguments, wanted)
            }
            Value::Instance(class, arguments) => self.in_lineage(*class, arguments, wanted),
            Value::Class(instance) => {
                let instance = self.unalias(instance);
                self.search(&instance, Wanted { receiver: &instance, on_class: true, ..wanted })
            }
            Value::Super(instance) => {
                self.search(instance, Wanted { receiver: instance, inherited: true, ..wanted })
            }
            Value::Generic(generic) => {
                let bounds = self.bounds(*generic);
                if bounds.is_empty() {
                    Some(Value::Unknown.into())
                } else {
                    self.first_of(&bounds, wanted)
                }
            }
            Value::Intersection(parts) => self.first_of(parts, wanted),
            Value::Union(options) => {
                Meaning::union(options.iter().filter_map(|option| self.search(option, wanted)))
            }
            Value::Tuple(items) => {
                match self.builtin(wanted.rules, wanted.rules.tuple, Space::Type).value {
                    Value::Class(tuple) if let Value::Instance(class, _) = *tuple => {
                        self.in_lineage(class, &[Value::union(items.iter().cloned())], wanted)
                    }
                    _ => Some(Value::Foreign.into()),
                }
            }
        }
    }

    fn first_of(&self, parts: &[Value], wanted: Wanted) -> Option<Meaning> {
        let mut opaque = None;
        for part in parts {
            match self.trail.deeper(|| self.search(part, wanted)).flatten() {
                Some(found) if is_opaque(&found) => opaque = opaque.or(Some(found)),
                Some(found) => return Some(found),
                None => {}
            }
        }
        opaque
    }

    fn in_lineage(&self, class: TypeRef, arguments: &[Value], wanted: Wanted) -> Option<Meaning> {
        let lineage = self.lineage(class);
        let (mut found, mut rank, mut opaque) = (Vec::new(), None, None);
        for ancestor in lineage.iter().skip(wanted.inherited.into()) {
            let Value::Instance(owner, _) = *ancestor else {
                // A base that is a type parameter, or that cannot be seen into.
                let base = self.substitute(ancestor, &self.env_of(class, arguments));
                let is_itself = matches!(base, Value::Instance(other, _) if other == class);
                opaque = opaque.or_else(|| {
                    self.first_of(
                        &[base][usize::from(is_itself)..],
                        Wanted { inherited: false, ..wanted },
                    )
                });
                continue;
            };
            if rank.is_some() && rank != self.extension_rank(owner) {
                break;
            }
            let Some(member) = self.own_member(owner, wanted) else { continue };
            let Value::Instance(_, given) =
                self.substitute(ancestor, &self.env_of(class, arguments))
            else {
                continue;
            };
            let is_unset = member.value.is_blank();
            found.push(self.bind(member, owner, &given, wanted));
            // Extensions of one rank are peers. A placeholder may be filled in by a base.
            rank = self.extension_rank(owner);
            if rank.is_none() && !is_unset {
                break;
            }
        }
        if rank.is_none() && found.len() > 1 {
            let value = found.pop()?.value;
            return Some(Meaning { value, ..found.swap_remove(0) });
        }
        // A prelude declares only a part of each type.
        let partial = || self.is_prelude(class.file).then(|| Value::Foreign.into());
        Meaning::union(found).or(opaque).or_else(partial)
    }

    fn own_member(&self, owner: TypeRef, wanted: Wanted) -> Option<Meaning> {
        let members = In { file: owner.file, id: self.definition(owner).members };
        let member = self.in_block(members, wanted.name, wanted.space, LATER);
        let is_settled =
            member.as_ref().is_some_and(|member| matches!(member.value, Value::Function(_)));
        if !wanted.rules.fields_are_values || wanted.space != Space::Value || is_settled {
            return member;
        }
        let assigned = self.in_block(members, wanted.name, Space::Field, LATER);
        let is_known = |found: &Meaning| !found.value.is_blank();
        match (member, assigned) {
            (Some(member), Some(assigned)) if !is_known(&member) && is_known(&assigned) => {
                let symbols =
                    if member.symbols.is_empty() { assigned.symbols } else { member.symbols };
                Some(Meaning { value: assigned.value, symbols })
            }
            (member, assigned) => member.or(assigned),
        }
    }

    /// Fills in a member's receiver and its owner's type arguments.
    pub(super) fn bind(
        &self,
        member: Meaning,
        owner: TypeRef,
        arguments: &[Value],
        wanted: Wanted,
    ) -> Meaning {
        let mut env = self.env_of(owner, arguments);
        env.push((
            In { file: owner.file, id: self.definition(owner).this },
            wanted.receiver.clone(),
        ));
        let value = self.substitute(&member.value, &env).map(|value| match value {
            Value::Function(getter) if self.function(getter.function).is_getter => {
                self.returns(getter, &getter.env)
            }
            Value::Function(method) => {
                Value::Function(Callable { is_bound: !wanted.on_class, ..method.clone() })
            }
            other => other.clone(),
        });
        Meaning { value, ..member }
    }
}

/// Whether a member was only presumed, of a value that cannot be seen into.
fn is_opaque(found: &Meaning) -> bool {
    found.symbols == Shared::default()
        && matches!(found.value, Value::Unknown | Value::Foreign | Value::Carrier)
}
