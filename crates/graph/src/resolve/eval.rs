use std::rc::Rc;

use tenet_syntax::{Expr, ExprId, Language, List, Space};

use super::Resolver;
use super::value::{Callable, In, Meaning, Module, Shared, Value};
use crate::FileId;

impl Resolver<'_> {
    pub(super) fn value(&self, file: FileId, id: ExprId) -> Value {
        self.meaning(file, id).value
    }

    pub(super) fn values(&self, file: FileId, list: List) -> impl Iterator<Item = Value> {
        self.facts(file).list(list).iter().map(move |&id| self.value(file, id))
    }

    pub(super) fn meaning(&self, file: FileId, id: ExprId) -> Meaning {
        let plain = match self.facts(file).expr(id) {
            Expr::Unknown => Value::Unknown,
            Expr::Nothing => Value::Nothing,
            Expr::Foreign => Value::Foreign,
            Expr::Generic(id) => Value::Generic(In { file, id }),
            Expr::Block(id) => Value::Module(Module::Block(In { file, id })),
            Expr::Function(id) => Value::Function(Callable {
                function: In { file, id },
                env: Shared::default(),
                is_bound: false,
            }),
            expr => {
                return self.exprs(file).get(&self.trail, (file, id), || {
                    let meaning = self.work_out(file, id, expr);
                    Meaning { value: meaning.value.bounded(), ..meaning }
                });
            }
        };
        plain.into()
    }

    /// The expressions that can name a symbol.
    fn work_out(&self, file: FileId, id: ExprId, expr: Expr) -> Meaning {
        let facts = self.facts(file);
        match expr {
            Expr::Name(block, name, space) => {
                self.name(In { file, id: block }, facts.name(name), space, id)
            }
            Expr::Builtin(name) => self.builtin(self.rules(file), facts.name(name), Space::Type),
            Expr::Member(of, name, space) if self.rules(file).has_namespaces => {
                self.scoped_member(file, of, facts.name(name), space)
            }
            Expr::Member(of, name, space) => {
                let of = self.value(file, of);
                let (rules, name) = (self.rules(file), facts.name(name));
                let mut found = self.member(rules, &of, name, space);
                let is_typed =
                    !matches!(of, Value::Unknown | Value::Module(_)) && space == Space::Value;
                if rules.family == Language::Rust
                    && is_typed
                    && found.as_ref().is_none_or(|found| found.symbols.is_empty())
                {
                    found = self.trait_member(file, id, &of, name).or(found);
                }
                // An import binds a name in each space, and most have a meaning in only one.
                found.unwrap_or_else(|| {
                    if matches!(of, Value::Module(_)) { Value::Nothing } else { Value::Unknown }
                        .into()
                })
            }
            // A library's generic function can hand back the project's types.
            Expr::Apply(of, _)
                if self.rules(file).has_namespaces
                    && matches!(self.value(file, of), Value::Module(_) | Value::Foreign) =>
            {
                Value::Carrier.into()
            }
            Expr::Apply(of, arguments) => {
                let of = self.meaning(file, of);
                Meaning { value: of.value.map(|of| self.apply(of, file, arguments)), ..of }
            }
            Expr::Named(_, value) => self.meaning(file, value),
            Expr::Union(options) => {
                let options = facts.list(options).iter().map(|&option| self.meaning(file, option));
                Meaning::union(options).unwrap_or_default()
            }
            Expr::Or(first, second) => {
                let first = self.meaning(file, first);
                if first.value.is_blank() { self.meaning(file, second) } else { first }
            }
            other => self.compute(file, other).into(),
        }
    }

    fn compute(&self, file: FileId, expr: Expr) -> Value {
        let (facts, rules) = (self.facts(file), self.rules(file));
        match expr {
            Expr::Call(callee, arguments) if rules.has_namespaces => {
                let (callee, arguments) = (self.settled(file, callee), facts.list(arguments));
                let callee = Value::union(self.best_fits(&callee, file, arguments).0);
                match self.call(&callee, file, arguments) {
                    Value::Foreign if rules.is_dynamic => Value::Unknown,
                    result => result,
                }
            }
            Expr::Copy(of) => self.settled(file, of),
            Expr::Namespace(path) => {
                Value::Module(Module::Namespace([facts.name(path).to_owned()].into()))
            }
            Expr::Call(callee, arguments) => {
                match (
                    self.call(&self.value(file, callee), file, facts.list(arguments)),
                    facts.expr(callee),
                ) {
                    // As in `from_str::<Config>(text)`, a library makes the type that it is given.
                    (Value::Foreign, Expr::Apply(_, types))
                        if self.values(file, types).any(|it| self.may_be_ours(&it)) =>
                    {
                        Value::Unknown
                    }
                    (result, _) => result,
                }
            }
            Expr::Send(to, method) => {
                self.send(file, &self.settled(file, to), facts.name(method)).unwrap_or_default()
            }
            Expr::Unwrap(of, method) => self.settled(file, of).map(|of| {
                let inner = self.send(file, of, facts.name(method)).or_else(|| {
                    let operator = (facts.name(method) == "_arrow").then_some("operator->")?;
                    self.send(file, of, operator)
                });
                inner.filter(|inner| *inner != Value::Foreign).unwrap_or_else(|| of.clone())
            }),
            Expr::Instance(class, arguments) => {
                let written = facts.last_name(class).map(|name| facts.name(name));
                self.settled(file, class)
                    .map(|class| self.instance(class, written, file, arguments))
            }
            Expr::ClassOf(instance) => self.value(file, instance).class(),
            Expr::Super(instance) => Value::Super(Rc::new(self.value(file, instance))),
            Expr::Type(id) => Value::Instance(In { file, id }, Shared::default()).class(),
            Expr::Tuple(items) => Value::Tuple(self.values(file, items).collect()),
            Expr::Intersection(parts) => Value::Intersection(self.values(file, parts).collect()),
            Expr::Nth(of, place) => self.value(file, of).map(|of| match of {
                Value::Tuple(items) => items.get(place as usize).cloned().unwrap_or_default(),
                // Go's `value, ok := table[key]`.
                _ if rules.item.is_empty() && place == 0 => of.clone(),
                _ => self.send(file, of, rules.item).unwrap_or_default(),
            }),
            Expr::Payload(constructor, made) => {
                self.payload(&self.value(file, constructor), &self.value(file, made))
            }
            Expr::Parameter(function, place) => {
                self.parameter(In { file, id: function }, place as usize)
            }
            Expr::Expected(call, place) => self.expected(file, call, place as usize),
            Expr::Module(specifier) => self.module(file, facts.name(specifier)),
            Expr::ChildModule(block, name) => {
                self.child_module(In { file, id: block }, facts.name(name))
            }
            Expr::ParentModule(of) => match self.value(file, of) {
                Value::Module(module) => {
                    self.parent_module(&module).map_or(Value::Unknown, Value::Module)
                }
                _ => Value::Unknown,
            },
            Expr::RootModule => Value::Module(self.root_module(file)),
            _ => Value::Unknown,
        }
    }

    /// What a method gives when called with no argument. `None` if there is no such method.
    pub(super) fn send(&self, file: FileId, to: &Value, method: &str) -> Option<Value> {
        let method = self.member(self.rules(file), to, method, Space::Value)?;
        Some(self.call(&method.value, file, &[]))
    }
}
