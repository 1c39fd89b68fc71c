//! The language-neutral program that says what a file's names mean.
//!
//! Types and values share one form: an annotation is lowered to an expression whose value is
//! "some instance of this type".

use serde::{Deserialize, Serialize};

use crate::SymbolId;

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(
            Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
        )]
        pub struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}
pub(crate) use id;

id!(NameId);
id!(BlockId);
id!(FunctionId);
id!(TypeId);
id!(GenericId);
id!(
    /// Ids rise in order of evaluation, so they also serve as positions.
    ExprId
);

impl BlockId {
    pub const FILE: Self = Self(0);
    /// What a JavaScript or TypeScript file exports.
    pub const EXPORTS: Self = Self(1);
}

impl ExprId {
    pub const UNKNOWN: Self = Self(0);
    pub const NOTHING: Self = Self(1);
    pub const FOREIGN: Self = Self(2);
    pub const END: Self = Self(u32::MAX);
}

/// A run of expressions, read with [`crate::Facts::list`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct List {
    pub(crate) start: u32,
    pub(crate) len: u32,
}

/// Languages let one name mean a type, a value and a field at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Space {
    Value,
    Type,
    Field,
    /// On a binding it answers in every space, and in a question it asks them all.
    Any,
    /// On a binding only: it can be called or read, but is no type.
    Runtime,
}

impl Space {
    /// Whether a binding in this space answers a question in that one.
    pub fn answers(self, asked: Self) -> bool {
        self == asked
            || self == Self::Any
            || asked == Self::Any
            || (self == Self::Runtime && asked != Self::Type)
    }
}

/// What a constructor is bound as, where its symbol has the name of its class.
pub const CONSTRUCTOR: &str = "<new>";
/// The name of a site whose target every file of a C# project takes in.
pub const GLOBAL_USING: &str = "global using";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Expr {
    Unknown,
    /// `None`, `null` or a branch that never ends. It drops out of a union.
    Nothing,
    /// A value of the language itself, such as a number.
    Foreign,
    Name(BlockId, NameId, Space),
    Member(ExprId, NameId, Space),
    /// A name of the language's own library, which the file cannot shadow.
    Builtin(NameId),
    Call(ExprId, List),
    /// A call with no argument that the language makes unseen, such as `__enter__`.
    Send(ExprId, NameId),
    /// As `Send`, but a value that lacks the method stands for itself, as under `await`.
    Unwrap(ExprId, NameId),
    /// An instance of a type, with these type arguments.
    Instance(ExprId, List),
    /// The type of an instance, as a value.
    ClassOf(ExprId),
    /// An instance seen as its bases.
    Super(ExprId),
    /// A function or type with explicit type arguments.
    Apply(ExprId, List),
    /// A keyword argument, a parameter or an associated type.
    Named(NameId, ExprId),
    Tuple(List),
    Nth(ExprId, u32),
    /// The tuple of arguments that a constructor was given to make this value.
    Payload(ExprId, ExprId),
    Union(List),
    Intersection(List),
    /// The first, unless nothing is known of it.
    Or(ExprId, ExprId),
    Function(FunctionId),
    Type(TypeId),
    /// An instance of a type parameter.
    Generic(GenericId),
    /// A parameter with no annotation, typed by [`Function::context`].
    Parameter(FunctionId, u32),
    /// What a call expects of one of its arguments.
    Expected(ExprId, u32),
    /// The module that an import names, as written.
    Module(NameId),
    /// A module whose body is in this file.
    Block(BlockId),
    /// Rust's `mod name;` in a module: the name, or the path that an attribute gives.
    ChildModule(BlockId, NameId),
    /// Rust's `super`, of a module.
    ParentModule(ExprId),
    /// Rust's `crate`.
    RootModule,
    /// A package or namespace, by its full path with dots.
    Namespace(NameId),
    /// A value, without the symbols that were named to get it.
    Copy(ExprId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum BlockKind {
    /// Names around it are out of sight. Holds the module's name.
    Module(NameId),
    /// Runs later than the code around it.
    Function,
    Local,
    Members(TypeId),
    /// Other files can add to it. Holds its full path with dots.
    Namespace(NameId),
}

/// A lexical scope. ("Scope" is the word for where knowledge applies.)
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Block {
    pub kind: BlockKind,
    pub parent: Option<BlockId>,
    /// Modules or values whose every name is visible here.
    pub globs: Vec<ExprId>,
    pub(crate) first_binding: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum BindingKind {
    /// Visible in the whole block. Several of one name are overloads or build variants.
    Hoisted,
    /// Visible from here on, with a type that later assignments keep.
    Declared,
    /// Visible from here on, and perhaps still after its branch has ended.
    Assigned,
    /// Holds only inside its branch, as after an `isinstance`.
    Narrowed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Binding {
    pub block: BlockId,
    pub name: NameId,
    pub space: Space,
    pub kind: BindingKind,
    pub value: ExprId,
    pub symbol: Option<SymbolId>,
    /// The first expression that sees it. If hoisted, the one that does not: the start of its own path.
    pub from: ExprId,
    /// The end of the branch that it stands in. Up to there it hides earlier bindings.
    pub until: ExprId,
    /// It is in a namespace, but only for its own file and those that include that file.
    pub is_private: bool,
}

/// A function, a closure or the type of one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Function {
    pub symbol: Option<SymbolId>,
    pub generics: List,
    /// An [`Expr::Named`] for each, without the receiver.
    pub parameters: List,
    /// How many arguments a call must give.
    pub required: u32,
    /// The last parameter takes all further arguments.
    pub variadic: bool,
    pub takes_receiver: bool,
    /// Reading it calls it.
    pub is_getter: bool,
    /// Its body is elsewhere, as in a C header.
    pub is_prototype: bool,
    /// It is added to a type from outside.
    pub is_extension: bool,
    /// It is called on a Ruby class, whose instances can have a method of the same name.
    pub is_singleton: bool,
    pub returns: ExprId,
    /// The function type that its surroundings expect.
    pub context: ExprId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TypeKind {
    Concrete,
    /// An interface or a trait.
    Abstract,
    /// Another name for the type of this instance.
    Alias(ExprId),
    /// Members added to the type of this instance: a Rust `impl` or a Go method.
    Extension(ExprId),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TypeDef {
    pub kind: TypeKind,
    pub symbol: Option<SymbolId>,
    pub generics: List,
    /// Instances of what it extends, implements or embeds.
    pub bases: List,
    pub members: BlockId,
    /// Stands for the receiver, which may be of a subtype.
    pub this: GenericId,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Generic {
    pub name: NameId,
    pub bounds: Vec<ExprId>,
    pub default: ExprId,
    /// Set on the receiver of a type.
    pub receiver_of: Option<TypeId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum SiteKind {
    Call,
    /// Used as a value or named in a type.
    Reference,
    Import,
    Extends,
    Implements,
}

/// A place that uses a name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Site {
    pub kind: SiteKind,
    /// As written.
    pub name: NameId,
    pub line: u32,
    pub target: ExprId,
    /// The [`Expr::Call`], whose arguments can tell overloads apart.
    pub call: ExprId,
    pub within: Option<SymbolId>,
}
