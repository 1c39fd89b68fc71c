//! Type parameters: giving them values, and putting those in their place.

use std::rc::Rc;

use tenet_syntax::{Expr, Language, List, Space, TypeKind};

use super::Resolver;
use super::value::{Callable, Env, GenericRef, In, Shared, TypeRef, Value};
use crate::{FileId, Term};

type Solution = Vec<(GenericRef, Value)>;

impl Resolver<'_> {
    /// An instance of a type with its own parameters as arguments.
    pub(super) fn own_instance(&self, class: TypeRef) -> Value {
        Value::Instance(class, self.values(class.file, self.definition(class).generics).collect())
    }

    pub(super) fn bounds(&self, generic: GenericRef) -> Vec<Value> {
        let definition = self.generic(generic);
        match definition.receiver_of {
            Some(id) => vec![self.own_instance(In { file: generic.file, id })],
            None => {
                definition.bounds.iter().map(|&bound| self.value(generic.file, bound)).collect()
            }
        }
    }

    pub(super) fn env_of(&self, class: TypeRef, arguments: &[Value]) -> Solution {
        let parameters = self.values(class.file, self.definition(class).generics).enumerate();
        let given = parameters.filter_map(|(place, parameter)| {
            let Value::Generic(generic) = parameter else { return None };
            let default = || self.value(generic.file, self.generic(generic).default);
            Some((generic, arguments.get(place).cloned().unwrap_or_else(default)))
        });
        given.collect()
    }

    pub(super) fn arguments_from(&self, class: TypeRef, env: &Env) -> Shared<Value> {
        let parameters = self.values(class.file, self.definition(class).generics);
        let argument = |parameter| match parameter {
            Value::Generic(generic) => lookup(env, generic).cloned().unwrap_or_default(),
            fixed => fixed,
        };
        parameters.map(argument).collect()
    }

    /// An instance of the type that `class` is.
    pub(super) fn instance(
        &self,
        class: &Value,
        written: Option<&str>,
        file: FileId,
        arguments: List,
    ) -> Value {
        let holds_ours =
            || self.values(file, arguments).any(|argument| self.may_be_ours(&argument));
        match self.apply(class, file, arguments) {
            Value::Class(instance) => self.unalias(&instance),
            Value::Foreign => match written.filter(|_| self.rules(file).family == Language::Rust) {
                Some(name) => {
                    Value::Library { name: Term::defines(name), holds_ours: holds_ours() }
                }
                None if holds_ours() => Value::Carrier,
                None => Value::Foreign,
            },
            // A library's type whose name is in lower case.
            Value::Module(_) => Value::Foreign,
            _ => Value::Unknown,
        }
    }

    pub(super) fn unalias(&self, instance: &Value) -> Value {
        match instance {
            Value::Instance(alias, arguments)
                if let TypeKind::Alias(of) = self.definition(*alias).kind =>
            {
                self.substitute(&self.value(alias.file, of), &self.env_of(*alias, arguments))
            }
            other => other.clone(),
        }
    }

    /// A function or a type, given type arguments.
    pub(super) fn apply(&self, of: &Value, file: FileId, arguments: List) -> Value {
        if self.facts(file).list(arguments).is_empty() {
            return of.clone();
        }
        match of {
            Value::Class(instance) if let Value::Instance(class, _) = **instance => {
                let env = self.given(class.file, self.definition(class).generics, file, arguments);
                let mut all = self.env_of(class, &[]);
                all.extend(env);
                Value::Class(Rc::new(Value::Instance(class, self.arguments_from(class, &all))))
            }
            Value::Function(callable) => {
                let In { file: home, .. } = callable.function;
                let env =
                    self.given(home, self.function(callable.function).generics, file, arguments);
                Value::Function(Callable {
                    env: callable.env.iter().cloned().chain(env).collect(),
                    ..callable.clone()
                })
            }
            other => other.clone(),
        }
    }

    /// Pairs type parameters with type arguments, by place or by name.
    fn given(&self, home: FileId, parameters: List, file: FileId, arguments: List) -> Solution {
        let facts = self.facts(file);
        let arguments = facts.list(arguments);
        let pairs = self.values(home, parameters).enumerate().filter_map(|(place, parameter)| {
            let Value::Generic(generic) = parameter else { return None };
            let name = self.facts(generic.file).name(self.generic(generic).name);
            let label = |id| {
                if let Expr::Named(label, _) = facts.expr(id) {
                    Some(facts.name(label))
                } else {
                    None
                }
            };
            let named = arguments.iter().find(|&&id| label(id) == Some(name));
            let argument = named.or(arguments.get(place).filter(|&&id| label(id).is_none()))?;
            Some((generic, self.value(file, *argument)))
        });
        pairs.collect()
    }

    pub(super) fn substitute(&self, value: &Value, env: &Env) -> Value {
        if env.is_empty() {
            return value.clone();
        }
        let all =
            |values: &[Value]| values.iter().map(|value| self.substitute(value, env)).collect();
        match value {
            Value::Generic(generic) => match lookup(env, *generic) {
                // Its bounds say more than nothing does.
                Some(Value::Unknown) if !self.generic(*generic).bounds.is_empty() => value.clone(),
                found => found.unwrap_or(value).clone(),
            },
            Value::Instance(class, arguments) => Value::Instance(*class, all(arguments)),
            Value::Class(instance) => self.substitute(instance, env).class(),
            Value::Super(instance) => Value::Super(instance.clone()),
            Value::Tuple(items) => Value::Tuple(all(items)),
            Value::Intersection(parts) => Value::Intersection(all(parts)),
            Value::Union(_) => value.map(|option| self.substitute(option, env)),
            Value::Function(callable) => {
                // Only Python can import a type parameter from another file.
                let (file, is_python) = (
                    callable.function.file,
                    self.rules(callable.function.file).family == Language::Python,
                );
                let is_new = |generic: GenericRef| {
                    (is_python || generic.file == file) && lookup(&callable.env, generic).is_none()
                };
                let outer = env.iter().filter(|(generic, _)| is_new(*generic)).cloned();
                let inner = callable
                    .env
                    .iter()
                    .map(|(generic, value)| (*generic, self.substitute(value, env)));
                Value::Function(Callable { env: outer.chain(inner).collect(), ..callable.clone() })
            }
            other => other.clone(),
        }
    }

    /// Learns what the type parameters in `wanted` stand for from the value that was `given`.
    pub(super) fn unify(&self, wanted: &Value, given: &Value, env: &mut Solution) {
        if given.is_blank() || wanted == given {
            return;
        }
        self.trail.deeper(|| match (wanted, given) {
            (Value::Generic(generic), _) if self.is_open(wanted, env) => {
                env.push((*generic, given.clone()));
                if self.generic(*generic).receiver_of.is_none() {
                    self.bounds(*generic).iter().for_each(|bound| self.unify(bound, given, env));
                }
            }
            (Value::Union(options), _) => {
                // Of `T | Promise<T>`, the option with a shape is tried first.
                let (bare, shaped): (Vec<_>, Vec<_>) =
                    options.iter().partition(|o| matches!(o, Value::Generic(_)));
                shaped.into_iter().chain(bare).for_each(|option| self.unify(option, given, env));
            }
            (Value::Intersection(parts), _) => {
                parts.iter().for_each(|part| self.unify(part, given, env))
            }
            (Value::Instance(class, _), Value::Tuple(items)) if self.is_prelude(class.file) => {
                let rules = self.rules(class.file);
                if let Value::Class(tuple) = self.builtin(rules, rules.tuple, Space::Type).value
                    && let Value::Instance(tuple, _) = *tuple
                {
                    let item = [Value::union(items.iter().cloned())].into_iter().collect();
                    self.unify_arguments(wanted, &Value::Instance(tuple, item), env);
                }
            }
            (Value::Instance(..), _) => self.unify_arguments(wanted, given, env),
            (Value::Class(wanted), Value::Class(given)) => {
                self.unify(wanted, &self.unalias(given), env)
            }
            (Value::Tuple(wanted), Value::Tuple(given)) => {
                wanted
                    .iter()
                    .zip(given.iter())
                    .for_each(|(wanted, given)| self.unify(wanted, given, env));
            }
            (Value::Function(wanted), _) => {
                let result = self.returns(wanted, &wanted.env);
                if self.is_open(&result, env) {
                    self.unify(&result, &self.call(given, wanted.function.file, &[]), env);
                }
            }
            _ => {}
        });
    }

    pub(super) fn unify_arguments(&self, wanted: &Value, given: &Value, env: &mut Solution) {
        let Value::Instance(class, wanted) = wanted else { return };
        let Some(given) = (!wanted.is_empty()).then(|| self.upcast(given, *class)).flatten() else {
            return;
        };
        wanted.iter().zip(given.iter()).for_each(|(wanted, given)| self.unify(wanted, given, env));
    }

    /// Whether a value may hold a type parameter that `env` has no value for.
    pub(super) fn is_open(&self, value: &Value, env: &Env) -> bool {
        value.any(&mut |part| match part {
            Value::Generic(generic) => {
                lookup(env, *generic).is_none_or(|known| *known == Value::Unknown)
            }
            Value::Function(callable) => self.function(callable.function).symbol.is_none(),
            _ => false,
        })
    }
}

/// A later entry replaces an earlier one.
fn lookup(env: &Env, generic: GenericRef) -> Option<&Value> {
    env.iter().rev().find(|(known, _)| *known == generic).map(|(_, value)| value)
}
