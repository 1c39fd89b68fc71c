//! What the walker must be told of a language.

use std::sync::OnceLock;

use tree_sitter::{Language, Node, Tree};

use super::Walker;
use crate::builder::Builder;
use crate::{ExprId, Space, SymbolKind, tree};

/// What a kind of node is to the walker.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Role {
    /// Its children are read, and its value is unknown.
    #[default]
    Plain,
    Skip,
    /// [`Dialect::own`] reads it.
    Own,

    Name,
    /// Names with `::` or `\` between them, or with type arguments.
    Path,
    This,
    Super,
    Null,
    /// An instance of this type of the prelude.
    Literal(&'static str),
    /// Has the value of its first child.
    First,
    Last,
    /// Has the value of either of its last two children.
    Either,
    /// Calling it calls its last operand: Swift's grammar reads `a + b()` as a call of `a + b`.
    Operation,
    Member,
    Call,
    New,
    Arguments,
    Argument,
    Cast,
    Index,
    Await,
    Lambda,
    Return,
    Assign,
    Block,
    /// Code that may not run, and has no names of its own.
    Branch,
    ForEach,
    /// Binds each lower-case name in it.
    Pattern,

    /// Opens the rest of the file, or its own body.
    Namespace,
    Type(SymbolKind),
    Alias,
    Variant,
    Function,
    Constructor,
    Variables,
    Declarator,
    /// Holds a declaration, with the start of its source.
    Wrapper,
    Modifiers,
    Body,
    Parameters,
    Parameter,
    Generics,
    Extends,
    Implements,
    /// Bases of both kinds, which [`Dialect::is_superclass`] tells apart.
    Bases,

    TypeName,
    TypePath,
    TypeArguments,
    Primitive,
    /// Stands for the types inside it: an optional, a union or an annotation.
    TypeGroup,
    /// The prelude's type of this name, with the types inside it as arguments.
    Container(&'static str),
    FunctionType,
}

impl Role {
    pub(crate) fn is_type(self) -> bool {
        use Role::*;
        matches!(self, TypeName | TypePath | Primitive | TypeGroup | Container(_) | FunctionType)
    }
}

pub(crate) struct Dialect {
    pub(crate) grammar: fn() -> Language,
    /// Each role with its kinds of node, between spaces.
    pub(crate) kinds: &'static [(Role, &'static str)],
    /// The same by kind id.
    pub(crate) roles: &'static OnceLock<Vec<Role>>,
    pub(crate) own: fn(&mut Walker, Node) -> Option<ExprId>,
    /// Is given a base's node, its text and its place among the bases.
    pub(crate) is_superclass: fn(Node, &str, usize) -> bool,
    pub(crate) comment: &'static str,
    /// The annotations that make a function a test.
    pub(crate) test_marks: &'static [&'static str],
    /// The functions that take a test's title and its body.
    pub(crate) test_calls: &'static [&'static str],
    /// The modifiers that keep a definition in its file.
    pub(crate) private_marks: &'static [&'static str],
    pub(crate) functions: Space,
    pub(crate) fields: Space,
    pub(crate) locals: Space,
    /// What a lambda that lists no parameter calls its first.
    pub(crate) lone_parameter: Option<&'static str>,
    /// Code in `a.b` sees the names of `a`.
    pub(crate) namespaces_nest: bool,
    /// A variable needs no declaration, and has no fixed type.
    pub(crate) is_dynamic: bool,
    /// Arguments have labels and constructors are called `init`, as in Swift.
    pub(crate) has_labels: bool,
    /// A pointer is read as the value that it points to.
    pub(crate) has_pointers: bool,
    /// `a.b` may be a call.
    pub(crate) reading_calls: bool,
    /// Reading a field is a site. Large C programs have too many.
    pub(crate) notes_fields: bool,
}

impl Dialect {
    pub(crate) const fn new(
        grammar: fn() -> Language,
        kinds: &'static [(Role, &'static str)],
        roles: &'static OnceLock<Vec<Role>>,
        own: fn(&mut Walker, Node) -> Option<ExprId>,
    ) -> Self {
        Self {
            grammar,
            kinds,
            roles,
            own,
            is_superclass: |_, _, place| place == 0,
            comment: "//",
            test_marks: &[],
            test_calls: &[],
            private_marks: &[],
            functions: Space::Runtime,
            fields: Space::Runtime,
            locals: Space::Runtime,
            lone_parameter: None,
            namespaces_nest: false,
            is_dynamic: false,
            has_labels: false,
            has_pointers: false,
            reading_calls: false,
            notes_fields: true,
        }
    }

    pub(crate) fn read(&'static self, builder: &mut Builder) {
        let tree = tree::parse(builder, &(self.grammar)());
        self.walk(builder, tree);
    }

    pub(crate) fn walk(&'static self, builder: &mut Builder, tree: Option<Tree>) {
        let Some(tree) = tree else { return };
        let roles = self.roles.get_or_init(|| {
            let grammar = (self.grammar)();
            let role = |id| {
                let kind = grammar.node_kind_for_id(id)?;
                let row =
                    self.kinds.iter().find(|(_, kinds)| kinds.split(' ').any(|each| each == kind));
                Some(row?.0)
            };
            (0..grammar.node_kind_count() as u16).map(|id| role(id).unwrap_or_default()).collect()
        });
        Walker::new(builder, self, roles).expr(tree.root_node());
    }
}
