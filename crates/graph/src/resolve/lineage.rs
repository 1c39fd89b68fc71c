//! Where a type's members come from: itself, its extensions and its bases.

use tenet_syntax::{Language, TypeId, TypeKind};

use super::Resolver;
use super::modules::folder_of;
use super::value::{In, Shared, TypeRef, Value};
use crate::{FileId, Term};

const MAX_ANCESTORS: usize = 256;

impl Resolver<'_> {
    /// Instances of the type and of all that lends it members, nearest first, written in the
    /// type's own parameters. A base that cannot be seen into stands as the value that it has.
    pub(super) fn lineage(&self, class: TypeRef) -> Shared<Value> {
        self.lineages.get(&self.trail, class, || {
            let own = self.own_instance(class);
            let mut extensions = self.extensions(class, &own);
            extensions.sort_by_key(|(extension, _)| self.extension_rank(*extension));
            let mut inherited = Vec::new();
            for (owner, arguments) in
                std::iter::once((class, None)).chain(extensions.iter().map(|(e, a)| (*e, Some(a))))
            {
                let env =
                    arguments.map(|arguments| self.env_of(owner, arguments)).unwrap_or_default();
                for base in self.values(owner.file, self.definition(owner).bases) {
                    self.inherit(&self.substitute(&base, &env), &mut inherited);
                }
            }
            let extensions = extensions
                .into_iter()
                .map(|(extension, arguments)| Value::Instance(extension, arguments));
            std::iter::once(own).chain(extensions).chain(inherited).take(MAX_ANCESTORS).collect()
        })
    }

    fn inherit(&self, base: &Value, inherited: &mut Vec<Value>) {
        match base {
            Value::Instance(class, arguments) => {
                let env = self.env_of(*class, arguments);
                for ancestor in self.lineage(*class).iter() {
                    // A shared base comes after all that derive from it, as in Python's own order.
                    if let Value::Instance(shared, _) = ancestor {
                        inherited.retain(
                            |seen| !matches!(seen, Value::Instance(seen, _) if seen == shared),
                        );
                    }
                    inherited.push(self.substitute(ancestor, &env));
                }
            }
            Value::Union(parts) | Value::Intersection(parts) => {
                parts.iter().for_each(|part| self.inherit(part, inherited))
            }
            Value::Nothing => {}
            opaque if !inherited.contains(opaque) => inherited.push(opaque.clone()),
            _ => {}
        }
    }

    /// `None` for a type. Inherent extensions come before those that implement a trait.
    pub(super) fn extension_rank(&self, owner: TypeRef) -> Option<bool> {
        let definition = self.definition(owner);
        matches!(definition.kind, TypeKind::Extension(_))
            .then(|| !self.facts(owner.file).list(definition.bases).is_empty())
    }

    /// The extensions of a type, each with its own type arguments.
    fn extensions(&self, class: TypeRef, own: &Value) -> Vec<(TypeRef, Shared<Value>)> {
        let (rules, definition) = (self.rules(class.file), self.definition(class));
        let Some(symbol) = definition.symbol.filter(|_| rules.has_extensions) else {
            return Vec::new();
        };
        let name = self.facts(class.file).name(self.facts(class.file).symbol(symbol).name);
        let term = Term::extends(name);
        let extenders =
            self.extenders.get(&self.trail, term, || self.index.files_with(term).collect());
        let may_extend = |&file: &FileId| {
            let is_near = || {
                !self.is_prelude(class.file)
                    && folder_of(self.index.path(file)) == folder_of(self.index.path(class.file))
            };
            self.index.language(file).family() == rules.family
                && (rules.family != Language::Go || is_near())
        };
        // An `impl` for a smart pointer forwards to what it holds, which says more.
        let extenders = if self.is_pointer(class) { &[] } else { &*extenders };
        let prelude = self.is_prelude(class.file).then_some(class.file);
        let mut found = Vec::new();
        for file in prelude.into_iter().chain(extenders.iter().copied().filter(may_extend)) {
            let facts = self.facts(file);
            for (id, extension) in (0..).map(TypeId).zip(&facts.types) {
                let TypeKind::Extension(target) = extension.kind else { continue };
                if facts.last_name(target).is_none_or(|written| facts.name(written) != name) {
                    continue;
                }
                let target = self.value(file, target);
                if target
                    .options()
                    .iter()
                    .any(|target| matches!(target, Value::Instance(of, _) if *of == class))
                {
                    let mut env = Vec::new();
                    self.unify_arguments(&target, own, &mut env);
                    found.push((In { file, id }, self.arguments_from(In { file, id }, &env)));
                }
            }
        }
        found
    }

    /// The type arguments that an instance has when it is seen as `ancestor`.
    pub(super) fn upcast(&self, instance: &Value, ancestor: TypeRef) -> Option<Shared<Value>> {
        match instance {
            Value::Instance(class, arguments) if *class == ancestor => Some(arguments.clone()),
            Value::Instance(class, arguments) => {
                let lineage = self.lineage(*class);
                let found = lineage
                    .iter()
                    .find(|found| matches!(found, Value::Instance(of, _) if *of == ancestor))?;
                self.upcast(&self.substitute(found, &self.env_of(*class, arguments)), ancestor)
            }
            Value::Generic(generic) => {
                let bounds = self.bounds(*generic);
                bounds
                    .iter()
                    .find_map(|bound| self.trail.deeper(|| self.upcast(bound, ancestor))?)
            }
            Value::Union(parts) | Value::Intersection(parts) => {
                parts.iter().find_map(|part| self.upcast(part, ancestor))
            }
            _ => None,
        }
    }
}
