//! Which of a name's overloads a call runs, where a language has them.

use tenet_syntax::{CONSTRUCTOR, Expr, ExprId, Language, Site, SiteKind, Space, SymbolKind};

use super::value::{Callable, FunctionRef, Meaning, Value};
use super::{Outcome, Resolver};
use crate::{FileId, SymbolRef};

/// How well an argument suits a parameter. A call's score is the sum.
const SAME_TYPE: i32 = 100;
const RELATED_LIBRARY_TYPE: i32 = 50;
const ANY_TYPE: i32 = 2;
const OTHER_TYPE: i32 = -1000;

impl Resolver<'_> {
    /// A site of a language with namespaces, whose name leads to `ours`.
    pub(super) fn settle(
        &self,
        file: FileId,
        site: &Site,
        found: &Meaning,
        mut ours: Vec<SymbolRef>,
    ) -> Outcome {
        let all = found.value.options();
        let is_named =
            |option: &Value| self.symbol_of(option).is_some_and(|symbol| ours.contains(&symbol));
        let (mut is_sure, mut constructors) = (true, Outcome::default());
        if site.kind != SiteKind::Import && all.iter().any(is_named) {
            let arguments = self.arguments(file, site);
            let (best, fits) = match site.call {
                ExprId::UNKNOWN => (all.to_vec(), true),
                _ => self.best_fits(&found.value, file, arguments),
            };
            let bodies = best.iter().flat_map(|chosen| self.bodies(file, chosen, all));
            let chosen: Vec<_> = bodies.filter_map(|option| self.symbol_of(&option)).collect();
            // Under some `#if`, a C function's name can be a macro.
            let is_macro = |symbol: &SymbolRef| {
                self.facts(symbol.file).symbol(symbol.symbol).kind == SymbolKind::Macro
            };
            ours.retain(|symbol| chosen.contains(symbol) || is_macro(symbol));
            is_sure = fits;
            if let [Value::Class(instance)] = &best[..]
                && site.call != ExprId::UNKNOWN
            {
                constructors = self.constructors(file, site, instance);
            }
        }
        if site.kind == SiteKind::Import || (ours.len() == 1 && is_sure) {
            constructors.sure.extend(ours);
        } else {
            constructors.possible.extend(ours);
        }
        constructors
    }

    /// A constructor has the name of its class, so a call of the class is also a call of it.
    fn constructors(&self, file: FileId, site: &Site, instance: &Value) -> Outcome {
        let Some(found) = self.member(self.rules(file), instance, CONSTRUCTOR, Space::Value) else {
            return Outcome::default();
        };
        let is_named = |symbol: &SymbolRef| {
            let facts = self.facts(symbol.file);
            !self.is_prelude(symbol.file)
                && facts.name(facts.symbol(symbol.symbol).name) == self.facts(file).name(site.name)
        };
        self.settle(file, site, &found, found.symbols.iter().copied().filter(is_named).collect())
    }

    pub(super) fn symbol_of(&self, value: &Value) -> Option<SymbolRef> {
        let (file, symbol) = match value {
            Value::Function(callable) => {
                (callable.function.file, self.function(callable.function).symbol)
            }
            Value::Class(instance) if let Value::Instance(class, _) = **instance => {
                (class.file, self.definition(class).symbol)
            }
            _ => return None,
        };
        Some(SymbolRef { file, symbol: symbol? })
    }

    fn is_prototype(&self, value: &Value) -> bool {
        function(value).is_some_and(|function| self.function(function).is_prototype)
    }

    /// The definitions of a prototype, or else the value itself. The caller's own file comes first.
    fn bodies(&self, file: FileId, chosen: &Value, all: &[Value]) -> Vec<Value> {
        let Some(prototype) = function(chosen).filter(|_| self.is_prototype(chosen)) else {
            return vec![chosen.clone()];
        };
        let is_body = |option: &&Value| {
            !self.is_prototype(option)
                && function(option).is_some_and(|body| self.defines(body, prototype, all))
        };
        let mut bodies: Vec<_> = all.iter().filter(is_body).cloned().collect();
        let is_here = |body: &Value| function(body).is_some_and(|body| body.file == file);
        if bodies.iter().any(is_here) {
            bodies.retain(is_here);
        }
        if bodies.is_empty() { vec![chosen.clone()] } else { bodies }
    }

    /// A `typedef` can spell a parameter another way, so the count is enough where it is unique.
    fn defines(&self, body: FunctionRef, prototype: FunctionRef, all: &[Value]) -> bool {
        let count = |of: FunctionRef| self.facts(of.file).list(self.function(of).parameters).len();
        let mut rivals = all.iter().filter(|option| self.is_prototype(option)).filter_map(function);
        self.same_parameters(body, prototype)
            || (count(body) == count(prototype)
                && rivals.all(|rival| {
                    count(rival) != count(body) || self.same_parameters(rival, prototype)
                }))
    }

    /// Whether two functions take types of the same names. A type parameter can be any type.
    pub(super) fn same_parameters(&self, a: FunctionRef, b: FunctionRef) -> bool {
        if !self.rules(a.file).has_overloads {
            return true;
        }
        let written = |of: FunctionRef| {
            let facts = self.facts(of.file);
            facts.list(self.function(of).parameters).iter().map(move |&id| {
                let Expr::Named(label, of_type) = facts.expr(id) else { return ("", None) };
                let is_generic = matches!(self.value(of.file, of_type), Value::Generic(_));
                let label = if self.rules(of.file).family == Language::Swift {
                    facts.name(label)
                } else {
                    ""
                };
                (
                    label,
                    (!is_generic)
                        .then(|| facts.last_name(of_type).map_or("", |name| facts.name(name))),
                )
            })
        };
        written(a).len() == written(b).len()
            && written(a)
                .zip(written(b))
                .all(|(a, b)| a.0 == b.0 && a.1.zip(b.1).is_none_or(|(a, b)| a == b))
    }

    /// The options of `callee` that suit the arguments best, and whether they take that many.
    pub(super) fn best_fits(
        &self,
        callee: &Value,
        file: FileId,
        arguments: &[ExprId],
    ) -> (Vec<Value>, bool) {
        let (all, mut options) = (callee.options(), callee.options().to_vec());
        if !self.rules(file).has_overloads {
            return (options, true);
        }
        // Default arguments are on the prototype.
        options.retain(|option| {
            let mut prototypes =
                all.iter().filter(|other| self.is_prototype(other)).filter_map(function);
            self.is_prototype(option)
                || function(option).is_none_or(|body| {
                    !prototypes.any(|prototype| self.defines(body, prototype, all))
                })
        });
        let takes = |option: &Value| {
            !matches!(option, Value::Function(callable)
            if !self.takes(callable, arguments.len()) || !self.has_labels(callable, file, arguments))
        };
        if !options.iter().any(takes) {
            return (options, false);
        }
        options.retain(takes);
        if options.len() > 1 {
            let given: Vec<_> =
                arguments.iter().map(|&argument| self.settled(file, argument)).collect();
            let score = |option: &Value| {
                let Value::Function(callable) = option else { return 0 };
                let each =
                    arguments.iter().zip(&given).enumerate().map(|(place, (&argument, given))| {
                        self.parameter_for(callable, file, argument, place).map_or(0, |wanted| {
                            self.suits(&self.substitute(&wanted, &callable.env), given)
                        })
                    });
                let is_known = given.iter().all(|given| matches!(given, Value::Instance(..)));
                // Of two that suit alike, the one that needs no list of further arguments wins.
                let function = self.function(callable.function);
                let is_list_empty = arguments.len()
                    < self.facts(callable.function.file).list(function.parameters).len();
                each.sum::<i32>() - i32::from(function.variadic && (is_known || is_list_empty))
            };
            let scores: Vec<_> = options.iter().map(score).collect();
            let (best, mut scores) = (scores.iter().copied().max(), scores.into_iter());
            options.retain(|_| scores.next() == best);
        }
        // A Scala class and its companion are one name.
        options.dedup_by(|a, b| {
            matches!((&*a, &*b), (Value::Class(_), Value::Class(_)))
                && self.language(file) == Language::Scala
        });
        (options, true)
    }

    /// Whether each argument's label is a parameter's. Swift's must be given, except to a closure.
    fn has_labels(&self, callable: &Callable, file: FileId, arguments: &[ExprId]) -> bool {
        let (home, facts) = (self.facts(callable.function.file), self.facts(file));
        let labels = home.list(self.function(callable.function).parameters).iter().map(|&id| {
            match home.expr(id) {
                Expr::Named(label, _) => home.name(label),
                _ => "",
            }
        });
        arguments.iter().all(|&argument| match facts.expr(argument) {
            Expr::Named(label, _) => labels.clone().any(|own| own == facts.name(label)),
            Expr::Function(_) => true,
            _ => {
                self.rules(file).family != Language::Swift
                    || self.is_prelude(callable.function.file)
                    || self.function(callable.function).variadic
                    || labels.clone().any(|own| own == "_")
            }
        })
    }

    /// What is not known of an argument counts for no overload.
    fn suits(&self, wanted: &Value, given: &Value) -> i32 {
        let is_ours = |value: &Value| matches!(value, Value::Instance(class, _) if !self.is_prelude(class.file));
        match (wanted, given) {
            (_, Value::Generic(generic))
                if let [bound] = &self.bounds(*generic)[..]
                    && !matches!(bound, Value::Generic(_)) =>
            {
                self.suits(wanted, bound)
            }
            (Value::Instance(class, _), Value::Instance(own, _)) => {
                let is_wanted =
                    |ancestor: &Value| matches!(ancestor, Value::Instance(of, _) if of == class);
                match self.lineage(*own).iter().position(is_wanted) {
                    Some(distance) => SAME_TYPE - distance.min(40) as i32,
                    None if !is_ours(wanted) && self.upcast(wanted, *own).is_some() => {
                        RELATED_LIBRARY_TYPE
                    }
                    None => OTHER_TYPE,
                }
            }
            (Value::Function(_), Value::Instance(..)) => OTHER_TYPE,
            (Value::Generic(_), Value::Generic(_)) => ANY_TYPE,
            (_, Value::Instance(..)) => ANY_TYPE,
            (Value::Instance(..), Value::Foreign | Value::Carrier) if is_ours(wanted) => OTHER_TYPE,
            (Value::Instance(class, _), Value::Function(_)) => {
                let call = self.member(self.rules(class.file), wanted, "()", Space::Value);
                if call.is_some_and(|call| function(&call.value).is_some()) {
                    0
                } else {
                    OTHER_TYPE
                }
            }
            _ => 0,
        }
    }
}

pub(super) fn function(value: &Value) -> Option<FunctionRef> {
    if let Value::Function(callable) = value { Some(callable.function) } else { None }
}
