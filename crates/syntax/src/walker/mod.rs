//! One reader for the languages in `dialects`. A [`Dialect`] gives each kind of node a [`Role`],
//! and reads the few kinds that are like no other language's.
//!
//! A call asks for its name in [`Space::Value`], a read in [`Space::Field`] and a type in
//! [`Space::Type`]. So a Java field, method and class can share a name.

mod calls;
mod classes;
mod dialect;
mod expressions;
mod functions;
mod namespaces;
mod parameters;
mod types;
mod variables;

use rustc_hash::FxHashSet;
use tree_sitter::Node;

pub(crate) use self::classes::Class;
pub(crate) use self::dialect::{Dialect, Role};
pub(crate) use self::functions::Routine;
use crate::builder::{Builder, Declaration};
use crate::nesting::MAX_BRACKET_DEPTH;
use crate::tree::{children, field, span, start};
use crate::{
    BindingKind, BlockId, BlockKind, Expr, ExprId, Problem, Space, Span, SymbolId, SymbolKind,
};

/// The type whose body is open.
#[derive(Clone, Copy, Default)]
pub(crate) struct Frame<'s> {
    pub(crate) name: &'s str,
    pub(crate) members: Option<BlockId>,
    pub(crate) this: ExprId,
    pub(crate) class: ExprId,
    /// An instance of its first base.
    pub(crate) base: ExprId,
    pub(crate) is_extension: bool,
    /// `self` is the class.
    pub(crate) is_singleton: bool,
}

pub(crate) struct Walker<'b, 's> {
    pub(crate) b: &'b mut Builder<'s>,
    dialect: &'static Dialect,
    roles: &'static [Role],
    /// Where definitions are bound. A C++ template has a block of its own inside that.
    pub(crate) home: BlockId,
    pub(crate) frame: Frame<'s>,
    /// The bases of the open type, which its body can add to.
    pub(crate) bases: Vec<ExprId>,
    /// The type parameters that the next definition takes.
    pub(crate) generics: Vec<ExprId>,
    /// What stands before C#'s `?.`.
    pub(crate) subject: ExprId,
    /// The variables of a dynamic language's open function.
    pub(crate) locals: FxHashSet<&'s str>,
    /// The fields of a dynamic language that have a declared type.
    typed_fields: FxHashSet<(BlockId, &'s str)>,
    /// Definitions are for this file alone.
    pub(crate) is_private: bool,
    /// The block that also gets the variants of the open enum.
    pub(crate) around_enum: Option<BlockId>,
    /// The id of a declaration's node, and the source of its wrapper.
    wrapped: Option<(usize, Span)>,
    depth: usize,
}

impl<'b, 's> Walker<'b, 's> {
    fn new(b: &'b mut Builder<'s>, dialect: &'static Dialect, roles: &'static [Role]) -> Self {
        b.facts.blocks[BlockId::FILE.index()].kind = BlockKind::Namespace(b.name(""));
        Self {
            b,
            dialect,
            roles,
            home: BlockId::FILE,
            frame: Frame::default(),
            bases: Vec::new(),
            generics: Vec::new(),
            subject: ExprId::UNKNOWN,
            locals: FxHashSet::default(),
            typed_fields: FxHashSet::default(),
            is_private: false,
            around_enum: None,
            wrapped: None,
            depth: 0,
        }
    }

    pub(crate) fn text(&self, node: Node) -> &'s str {
        span(node).of(self.b.source)
    }

    pub(crate) fn role(&self, node: Node) -> Role {
        self.roles.get(usize::from(node.kind_id())).copied().unwrap_or_default()
    }

    pub(crate) fn child<'t>(&self, node: Node<'t>, role: Role) -> Option<Node<'t>> {
        children(node).find(|&child| self.role(child) == role)
    }

    /// Reads each child, and gives the value of the last.
    pub(crate) fn all(&mut self, node: Node) -> ExprId {
        children(node).fold(ExprId::UNKNOWN, |_, child| self.expr(child))
    }

    /// Reads something inside a block of its own, and inside a symbol if it has one.
    pub(crate) fn inside<T: Default>(
        &mut self,
        symbol: Option<SymbolId>,
        read: impl FnOnce(&mut Self) -> T,
    ) -> T {
        // Ruby and Scala nest with no bracket.
        if self.depth > 2 * MAX_BRACKET_DEPTH {
            self.b.facts.problem = Some(Problem::TooDeep);
            return T::default();
        }
        let saved = (
            self.b.enter_block(BlockKind::Local),
            self.b.enter_symbol(symbol),
            self.home,
            self.frame,
        );
        (self.home, self.depth) = (self.b.block, self.depth + 1);
        let result = read(self);
        (self.b.block, self.b.within, self.home, self.frame) = saved;
        self.depth -= 1;
        result
    }

    pub(crate) fn home_kind(&self) -> BlockKind {
        self.b.facts.blocks[self.home.index()].kind
    }

    pub(crate) fn is_dialect(&self, dialect: &Dialect) -> bool {
        std::ptr::eq(self.dialect, dialect)
    }

    /// Gives the symbol of `declaration` the source of `wrapper`.
    pub(crate) fn wrap(&mut self, wrapper: Node, declaration: Node) {
        self.wrapped = Some((declaration.id(), span(wrapper)));
    }

    pub(crate) fn wrapped(&mut self, wrapper: Node, declaration: Node) {
        self.wrap(wrapper, declaration);
        self.expr(declaration);
    }

    /// The symbol of `node`, with its signature and its doc comment.
    pub(crate) fn declaration<'n>(
        &self,
        kind: SymbolKind,
        name: &'n str,
        at: u32,
        node: Node,
    ) -> Declaration<'n> {
        let source = self.b.source;
        let whole =
            self.wrapped.filter(|(id, _)| *id == node.id()).map_or(span(node), |(_, outer)| outer);
        let head = Span::new(whole.start, at).of(source);
        let annotations =
            if head.starts_with(['@', '[', '#']) { head.rfind('\n').unwrap_or(0) } else { 0 };
        let line_end = |from: u32| {
            let rest = Span::new(from, whole.end).of(source);
            from + rest.find('\n').unwrap_or(rest.len()) as u32
        };
        let body = field(node, "body").or_else(|| self.child(node, Role::Body));
        let end = match body {
            Some(body) => {
                // The name of a C `typedef` comes after its body.
                let at = if at > start(body) { whole.start } else { at };
                let before = Span::new(at, start(body)).of(source);
                // Ruby's body starts after the comments that open it.
                let before = if self.dialect.comment == "#" {
                    before.split('#').next().unwrap_or(before)
                } else {
                    before
                };
                at + before.trim_end_matches([' ', '\n', '=']).len() as u32
            }
            None => line_end(
                self.child(node, Role::Parameters).map_or(at, |list| span(list).end.max(at)),
            ),
        };
        Declaration {
            signature: Span::new(whole.start + annotations as u32, end),
            doc: self.doc_above(whole.start),
            ..Declaration::new(kind, name, at, whole)
        }
    }

    pub(crate) fn symbol(&mut self, kind: SymbolKind, name: Node, node: Node) -> SymbolId {
        self.b.symbol(self.declaration(kind, self.text(name), start(name), node))
    }

    fn doc_above(&self, offset: u32) -> Span {
        let before = Span::new(0, offset).of(self.b.source).trim_end_matches([' ', '\t']);
        let Some(above) =
            before.strip_suffix('\n').map(|above| above.trim_end_matches([' ', '\t']))
        else {
            return Span::default();
        };
        let opening = above.strip_suffix("*/").and_then(|inner| inner.rfind("/*"));
        match opening {
            Some(at) if at == 0 || above[..at].trim_end_matches([' ', '\t']).ends_with('\n') => {
                Span::new(at as u32, above.len() as u32)
            }
            _ => self.b.comment_above(offset, self.dialect.comment),
        }
    }

    /// Whether a declaration has one of these words among its modifiers and annotations.
    pub(crate) fn is_marked(&self, node: Node, words: &[&str]) -> bool {
        let modifiers = children(node).filter(|&child| self.role(child) == Role::Modifiers);
        let mut outside_strings = modifiers.flat_map(|each| self.text(each).split('"').step_by(2));
        outside_strings.any(|text| {
            text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| words.contains(&word))
        })
    }

    /// Binds a definition where definitions go now.
    pub(crate) fn define(
        &mut self,
        name: &str,
        space: Space,
        value: ExprId,
        symbol: Option<SymbolId>,
        node: Node,
    ) {
        let is_private = matches!(self.home_kind(), BlockKind::Namespace(_))
            && (self.is_private || self.is_marked(node, self.dialect.private_marks));
        let binding = self.b.bind_in(self.home, name, BindingKind::Hoisted, value);
        (binding.space, binding.symbol, binding.is_private) = (space, symbol, is_private);
    }

    pub(crate) fn copy(&mut self, value: ExprId) -> ExprId {
        match self.b.facts.expr(value) {
            Expr::Name(..) | Expr::Member(..) | Expr::Apply(..) | Expr::Union(_) => {
                self.b.expr(Expr::Copy(value))
            }
            _ => value,
        }
    }
}
