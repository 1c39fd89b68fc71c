use std::ops::Deref;
use std::rc::Rc;

use tenet_syntax::{BlockId, FunctionId, GenericId, TypeId};

use crate::{FileId, SymbolRef, Term};

/// A wider union says too little to be worth following.
const MAX_OPTIONS: usize = 12;
const MAX_OVERLOADS: usize = 48;
/// Generic code can double a type at each step.
const MAX_NODES: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct In<Id> {
    pub(super) file: FileId,
    pub(super) id: Id,
}

pub(super) type TypeRef = In<TypeId>;
pub(super) type FunctionRef = In<FunctionId>;
pub(super) type GenericRef = In<GenericId>;

/// A list that is cheap to clone, and free when empty.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Shared<T>(Option<Rc<[T]>>);

impl<T> Default for Shared<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T> Deref for Shared<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.0.as_deref().unwrap_or_default()
    }
}

impl<T> FromIterator<T> for Shared<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut items = items.into_iter().peekable();
        Self(items.peek().is_some().then(|| items.collect()))
    }
}

/// What type parameters stand for.
pub(super) type Env = [(GenericRef, Value)];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Module {
    Block(In<BlockId>),
    /// A Go package, or a Python package with no `__init__.py`.
    Folder(Rc<str>),
    /// The full paths that a path may stand for, nearest first.
    Namespace(Rc<[String]>),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum Value {
    #[default]
    Unknown,
    Nothing,
    /// Belongs to the standard library or a dependency.
    Foreign,
    /// An instance of a foreign type that is known by its name, so that an `impl` for it is found.
    /// It may hold values of the project's types, which its methods can give back.
    Library {
        name: Term,
        holds_ours: bool,
    },
    /// A method of a foreign value that holds ours.
    Carrier,
    Module(Module),
    Instance(TypeRef, Shared<Value>),
    /// The type of this instance.
    Class(Rc<Value>),
    Super(Rc<Value>),
    Generic(GenericRef),
    Function(Callable),
    Tuple(Shared<Value>),
    Union(Shared<Value>),
    Intersection(Shared<Value>),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Callable {
    pub(super) function: FunctionRef,
    pub(super) env: Shared<(GenericRef, Value)>,
    /// Read from an instance, so that no argument is its receiver.
    pub(super) is_bound: bool,
}

impl Value {
    pub(super) fn union(values: impl IntoIterator<Item = Self>) -> Self {
        let mut options = Vec::new();
        for value in values {
            for option in value.options() {
                if *option != Self::Nothing && !options.contains(option) {
                    options.push(option.clone());
                }
            }
            let most = if matches!(value.options()[0], Self::Function(_)) {
                MAX_OVERLOADS
            } else {
                MAX_OPTIONS
            };
            if options.len() > most {
                return Self::Unknown;
            }
        }
        match options.len() {
            0 | 1 => options.pop().unwrap_or(Self::Nothing),
            _ => Self::Union(options.into_iter().collect()),
        }
    }

    /// The members of a union, or else the value itself.
    pub(super) fn options(&self) -> &[Self] {
        match self {
            Self::Union(options) => options,
            only => std::slice::from_ref(only),
        }
    }

    pub(super) fn map(&self, each: impl FnMut(&Self) -> Self) -> Self {
        Self::union(self.options().iter().map(each))
    }

    pub(super) fn class(&self) -> Self {
        self.map(|instance| match instance {
            Self::Unknown | Self::Nothing | Self::Foreign => instance.clone(),
            _ => Self::Class(Rc::new(instance.clone())),
        })
    }

    pub(super) fn is_blank(&self) -> bool {
        matches!(self, Self::Unknown | Self::Nothing)
    }

    /// Whether `test` holds for the value or for any value inside it.
    pub(super) fn any(&self, test: &mut impl FnMut(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::Instance(_, parts)
                | Self::Tuple(parts)
                | Self::Union(parts)
                | Self::Intersection(parts) => parts.iter().any(|part| part.any(test)),
                Self::Class(inner) | Self::Super(inner) => inner.any(test),
                Self::Function(callable) => callable.env.iter().any(|(_, value)| value.any(test)),
                _ => false,
            }
    }

    /// The value, with its innermost type arguments forgotten if it is too large.
    pub(super) fn bounded(self) -> Self {
        if !self.is_too_large() {
            return self;
        }
        (1..=3)
            .rev()
            .map(|depth| self.cut(depth))
            .find(|cut| !cut.is_too_large())
            .unwrap_or_default()
    }

    fn cut(&self, depth: u32) -> Self {
        let Some(inner) = depth.checked_sub(1) else { return Self::Unknown };
        let all = |values: &[Self], depth| values.iter().map(|value| value.cut(depth)).collect();
        match self {
            Self::Instance(class, arguments) => Self::Instance(*class, all(arguments, inner)),
            Self::Tuple(items) => Self::Tuple(all(items, inner)),
            Self::Intersection(parts) => Self::Intersection(all(parts, depth)),
            Self::Union(_) => self.map(|option| option.cut(depth)),
            Self::Class(instance) => instance.cut(depth).class(),
            Self::Function(callable) => {
                let env = callable
                    .env
                    .iter()
                    .map(|(generic, value)| (*generic, value.cut(inner)))
                    .collect();
                Self::Function(Callable { env, ..callable.clone() })
            }
            other => other.clone(),
        }
    }

    fn is_too_large(&self) -> bool {
        let mut nodes = 0;
        self.any(&mut |_| {
            nodes += 1;
            nodes > MAX_NODES
        })
    }
}

/// A value, and the symbols that were named to get it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Meaning {
    pub(super) value: Value,
    pub(super) symbols: Shared<SymbolRef>,
}

impl From<Value> for Meaning {
    fn from(value: Value) -> Self {
        Self { value, symbols: Shared::default() }
    }
}

impl Meaning {
    /// `None` if there are none.
    pub(super) fn union(meanings: impl IntoIterator<Item = Self>) -> Option<Self> {
        let mut meanings = meanings.into_iter();
        let first = meanings.next()?;
        let Some(second) = meanings.next() else { return Some(first) };
        let all: Vec<_> = [first, second].into_iter().chain(meanings).collect();
        let mut symbols: Vec<_> =
            all.iter().flat_map(|meaning| meaning.symbols.iter().copied()).collect();
        symbols.sort();
        symbols.dedup();
        let value = Value::union(all.into_iter().map(|meaning| meaning.value));
        Some(Self { value, symbols: symbols.into_iter().collect() })
    }
}
