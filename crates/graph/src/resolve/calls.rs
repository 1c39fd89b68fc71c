//! What a call gives, and what it tells the closures that it is handed.

use tenet_syntax::{Expr, ExprId, Space};

use super::Resolver;
use super::value::{Callable, Env, FunctionRef, GenericRef, In, Value};
use crate::FileId;

impl Resolver<'_> {
    /// `arguments` are expressions of `file`.
    pub(super) fn call(&self, callee: &Value, file: FileId, arguments: &[ExprId]) -> Value {
        let fitting = self.fitting(callee, arguments.len());
        Value::union(fitting.iter().map(|callee| match callee {
            Value::Function(callable) => {
                let returns =
                    self.value(callable.function.file, self.function(callable.function).returns);
                if !self.is_open(&returns, &callable.env) {
                    return self.substitute(&returns, &callable.env);
                }
                self.substitute(&returns, &self.infer(callable, file, arguments, arguments.len()))
            }
            Value::Class(instance) => self.construct(&self.unalias(instance), file, arguments),
            // A library can hand back what it was given.
            Value::Foreign
                if arguments.iter().any(|&id| self.may_be_ours(&self.value(file, id))) =>
            {
                Value::Unknown
            }
            Value::Carrier => Value::Unknown,
            Value::Foreign | Value::Nothing | Value::Unknown => callee.clone(),
            other => match self.callables(other, file, arguments.len()).first() {
                Some(callable) => {
                    let callee = Value::Function(callable.clone());
                    self.trail.deeper(|| self.call(&callee, file, arguments)).unwrap_or_default()
                }
                None => Value::Unknown,
            },
        }))
    }

    pub(super) fn may_be_ours(&self, value: &Value) -> bool {
        value.any(&mut |part| match part {
            Value::Instance(class, _) => !self.is_prelude(class.file),
            Value::Generic(_) | Value::Function(_) | Value::Unknown | Value::Carrier => true,
            Value::Library { holds_ours, .. } => *holds_ours,
            _ => false,
        })
    }

    /// Of several overloads, those that take this many arguments.
    fn fitting(&self, callee: &Value, count: usize) -> Vec<Value> {
        let fits = |option: &&Value| !matches!(option, Value::Function(callable) if !self.takes(callable, count));
        let fitting: Vec<_> = callee.options().iter().filter(fits).cloned().collect();
        if fitting.is_empty() { callee.options().to_vec() } else { fitting }
    }

    /// The overloads whose parameters suit the arguments best.
    pub(super) fn best_overloads(
        &self,
        callee: &Value,
        file: FileId,
        arguments: &[ExprId],
    ) -> Vec<FunctionRef> {
        let suits = |callable: &Callable| {
            let pairs = arguments.iter().enumerate().filter_map(|(place, &argument)| {
                Some((
                    self.parameter_for(callable, file, argument, place)?,
                    self.value(file, argument),
                ))
            });
            let each = pairs.map(|(wanted, given)| match (&wanted, &given) {
                (_, Value::Unknown | Value::Nothing) | (Value::Unknown | Value::Generic(_), _) => 0,
                (Value::Instance(class, _), Value::Instance(same, _)) if class == same => 3,
                (Value::Instance(class, _), _) => {
                    if self.upcast(&given, *class).is_some() {
                        2
                    } else {
                        -4
                    }
                }
                (Value::Foreign | Value::Library { .. }, Value::Instance(..)) => -1,
                (Value::Library { name, .. }, Value::Library { name: given, .. }) => {
                    3 * i32::from(name == given)
                }
                _ => i32::from(std::mem::discriminant(&wanted) == std::mem::discriminant(&given)),
            });
            each.sum::<i32>()
        };
        let fitting = self.fitting(callee, arguments.len());
        let callables = fitting.iter().filter_map(|option| {
            if let Value::Function(callable) = option { Some(callable) } else { None }
        });
        let scored: Vec<_> =
            callables.map(|callable| (suits(callable), callable.function)).collect();
        let best = scored.iter().map(|(score, _)| *score).max();
        scored
            .into_iter()
            .filter(|(score, _)| Some(*score) == best)
            .map(|(_, function)| function)
            .collect()
    }

    pub(super) fn takes(&self, callable: &Callable, count: usize) -> bool {
        let function = self.function(callable.function);
        let count = count.saturating_sub(self.receiver_arguments(callable));
        let most = self.facts(callable.function.file).list(function.parameters).len();
        count >= function.required as usize && (function.variadic || count <= most)
    }

    fn receiver_arguments(&self, callable: &Callable) -> usize {
        usize::from(self.function(callable.function).takes_receiver && !callable.is_bound)
    }

    pub(super) fn returns(&self, callable: &Callable, env: &Env) -> Value {
        self.substitute(
            &self.value(callable.function.file, self.function(callable.function).returns),
            env,
        )
    }

    /// The functions that calling a value may run, those that take `count` arguments first.
    fn callables(&self, value: &Value, file: FileId, count: usize) -> Vec<Callable> {
        let rules = self.rules(file);
        let inner = |value: &Value| {
            self.trail.deeper(|| self.callables(value, file, count)).unwrap_or_default()
        };
        let method =
            |of: &Value, name| self.member(rules, of, name, Space::Value).map(|found| found.value);
        let functions = |value: Option<Value>| {
            let options = value.iter().flat_map(Value::options);
            options
                .filter_map(|o| {
                    if let Value::Function(callable) = o { Some(callable.clone()) } else { None }
                })
                .collect()
        };
        let mut found: Vec<_> = match value {
            Value::Function(callable) => vec![callable.clone()],
            Value::Union(parts) | Value::Intersection(parts) => {
                parts.iter().flat_map(inner).collect()
            }
            Value::Generic(generic) => self.bounds(*generic).iter().flat_map(inner).collect(),
            Value::Instance(..) => functions(method(value, rules.call)),
            Value::Class(instance) => functions(method(&self.unalias(instance), rules.constructor)),
            _ => Vec::new(),
        };
        found.sort_by_key(|callable| !self.takes(callable, count));
        found
    }

    fn construct(&self, instance: &Value, file: FileId, arguments: &[ExprId]) -> Value {
        let Value::Instance(class, given) = instance else { return instance.clone() };
        let is_generic = !self.facts(class.file).list(self.definition(*class).generics).is_empty();
        if !is_generic || !given.is_empty() || arguments.is_empty() {
            return instance.clone();
        }
        let Some(constructor) =
            self.callables(&instance.class(), file, arguments.len()).into_iter().next()
        else {
            return instance.clone();
        };
        let unsolved = Callable { env: Default::default(), ..constructor };
        let mut env = self.env_of(*class, &[]);
        env.extend(self.infer(&unsolved, file, arguments, arguments.len()));
        Value::Instance(*class, self.arguments_from(*class, &env))
    }

    /// Solves type parameters from the arguments. Closures from `pending` on cannot be asked yet.
    fn infer(
        &self,
        callable: &Callable,
        file: FileId,
        arguments: &[ExprId],
        pending: usize,
    ) -> Vec<(GenericRef, Value)> {
        let facts = self.facts(file);
        let is_closure = |id| match facts.expr(id) {
            Expr::Named(_, value) => matches!(facts.expr(value), Expr::Function(_)),
            other => matches!(other, Expr::Function(_)),
        };
        let mut env = callable.env.to_vec();
        for closures in [false, true] {
            for (place, &argument) in arguments.iter().enumerate() {
                if is_closure(argument) == closures
                    && (!closures || place < pending)
                    && let Some(wanted) = self.parameter_for(callable, file, argument, place)
                    && self.is_open(&wanted, &env)
                {
                    self.unify(&wanted, &self.value(file, argument), &mut env);
                }
            }
        }
        env
    }

    /// The declared type of the parameter that an argument fills.
    pub(super) fn parameter_for(
        &self,
        callable: &Callable,
        file: FileId,
        argument: ExprId,
        place: usize,
    ) -> Option<Value> {
        let (home, function) =
            (self.facts(callable.function.file), self.function(callable.function));
        let parameters = home.list(function.parameters);
        let parameter = match self.facts(file).expr(argument) {
            Expr::Named(label, _) => {
                let label = self.facts(file).name(label);
                parameters.iter().find(|&&id| matches!(home.expr(id), Expr::Named(name, _) if home.name(name) == label))
            }
            _ => {
                let place = place.checked_sub(self.receiver_arguments(callable))?;
                parameters.get(place).or(parameters.last().filter(|_| function.variadic))
            }
        };
        Some(self.value(callable.function.file, *parameter?))
    }

    /// The function type that a call wants at one of its arguments.
    pub(super) fn expected(&self, file: FileId, call: ExprId, place: usize) -> Value {
        let Expr::Call(callee, arguments) = self.facts(file).expr(call) else {
            return Value::Unknown;
        };
        let arguments = self.facts(file).list(arguments);
        let overloads = self.callables(&self.value(file, callee), file, arguments.len());
        let wanted = overloads.iter().find_map(|callable| {
            let wanted = self.parameter_for(callable, file, arguments[place], place)?;
            let env = self.infer(callable, file, arguments, place);
            let wanted = [self.substitute(&wanted, &env), wanted];
            let shape = wanted
                .iter()
                .find_map(|wanted| self.callables(wanted, file, 0).into_iter().next())?;
            Some(self.substitute(&Value::Function(shape), &env))
        });
        wanted.unwrap_or_default()
    }

    /// A closure's parameter, from the function type that the closure is used as.
    pub(super) fn parameter(&self, closure: FunctionRef, place: usize) -> Value {
        let In { file, .. } = closure;
        let context = self.value(file, self.function(closure).context);
        let shapes = self.callables(&context, file, place + 1);
        let found =
            shapes.first().and_then(|shape| {
                let shape = Callable { is_bound: true, ..shape.clone() };
                Some(self.substitute(
                    &self.parameter_for(&shape, file, ExprId::UNKNOWN, place)?,
                    &shape.env,
                ))
            });
        found.unwrap_or_default()
    }

    /// The arguments that a pattern such as `Some(x)` takes out of a value.
    pub(super) fn payload(&self, constructor: &Value, made: &Value) -> Value {
        let Some(Value::Function(callable)) = constructor.options().first() else {
            return constructor.clone();
        };
        let (file, function) = (callable.function.file, self.function(callable.function));
        let shape = self.value(file, function.returns);
        if *made == Value::Foreign && self.is_prelude(file) {
            return Value::Foreign;
        }
        let mut env = Vec::new();
        self.unify(&shape, made, &mut env);
        Value::Tuple(
            self.values(file, function.parameters)
                .map(|part| self.substitute(&part, &env))
                .collect(),
        )
    }
}
