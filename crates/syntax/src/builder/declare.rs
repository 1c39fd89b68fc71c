//! Symbols, blocks, bindings, functions and types.

use super::Builder;
use crate::program::*;
use crate::{Span, Symbol, SymbolId, SymbolKind};

pub(crate) struct Declaration<'n> {
    pub(crate) kind: SymbolKind,
    pub(crate) name: &'n str,
    pub(crate) name_offset: u32,
    pub(crate) span: Span,
    pub(crate) signature: Span,
    pub(crate) doc: Span,
    /// The type that it belongs to, where the source does not nest it inside that type.
    pub(crate) owner: Option<&'n str>,
}

impl<'n> Declaration<'n> {
    /// A declaration whose signature is its first line.
    pub(crate) fn new(kind: SymbolKind, name: &'n str, name_offset: u32, span: Span) -> Self {
        let unset = Span::default();
        Self { kind, name, name_offset, span, signature: unset, doc: unset, owner: None }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct OpenType {
    pub(crate) id: TypeId,
    pub(crate) members: BlockId,
    /// The type as a value.
    pub(crate) class: ExprId,
    /// The receiver of its methods.
    pub(crate) this: ExprId,
}

impl Builder<'_> {
    /// Adds a symbol inside the open one.
    pub(crate) fn symbol(&mut self, declaration: Declaration) -> SymbolId {
        let Declaration { kind, name, name_offset, mut span, mut signature, doc, owner } =
            declaration;
        if signature.is_empty() {
            let first_line = span.of(self.source).lines().next().unwrap_or_default();
            signature = Span::new(span.start, span.start + first_line.len() as u32);
        }
        if !doc.is_empty() {
            span.start = span.start.min(doc.start);
        }
        let parent = self.within.map(|parent| self.facts.symbol(parent));
        let is_test = parent.is_some_and(|parent| parent.is_test);
        let outer = parent.map(|parent| self.facts.name(parent.qualified));
        let path = [outer, owner, Some(name)].into_iter().flatten().collect::<Vec<_>>().join(".");
        let qualified = self.name(&path);
        // A field leaves the plain name to a method of its name, so it gets its suffix last.
        let qualified = if kind == SymbolKind::Field { qualified } else { self.unique(qualified) };
        let symbol = Symbol {
            kind,
            name: self.name(name),
            qualified,
            parent: self.within,
            line: self.lines.line_at(name_offset),
            first_line: self.lines.line_at(span.start),
            last_line: self.lines.line_at(span.end.saturating_sub(1).max(span.start)),
            span,
            signature,
            doc,
            is_test,
            is_test_case: false,
            is_dormant: self.is_dormant,
        };
        self.facts.symbols.push(symbol);
        SymbolId(self.facts.symbols.len() as u32 - 1)
    }

    pub(crate) fn mark_test_case(&mut self, symbol: SymbolId) {
        let symbol = &mut self.facts.symbols[symbol.index()];
        (symbol.is_test, symbol.is_test_case) = (true, true);
    }

    pub(super) fn unique(&mut self, qualified: NameId) -> NameId {
        match *self.repeats.entry(qualified).and_modify(|count| *count += 1).or_insert(1) {
            1 => qualified,
            repeat => self.name(&format!("{}#{repeat}", self.facts.name(qualified))),
        }
    }

    /// Opens a symbol, if there is one, and gives what to put back in `within` after it.
    pub(crate) fn enter_symbol(&mut self, symbol: Option<SymbolId>) -> Option<SymbolId> {
        let outer = self.within;
        self.within = symbol.or(outer);
        outer
    }

    pub(crate) fn new_block(&mut self, kind: BlockKind, parent: Option<BlockId>) -> BlockId {
        self.facts.blocks.push(Block { kind, parent, globs: Vec::new(), first_binding: 0 });
        BlockId(self.facts.blocks.len() as u32 - 1)
    }

    /// Opens a block inside the open one, and gives what to put back in `block` after it.
    pub(crate) fn enter_block(&mut self, kind: BlockKind) -> BlockId {
        let inner = self.new_block(kind, Some(self.block));
        std::mem::replace(&mut self.block, inner)
    }

    pub(crate) fn glob(&mut self, block: BlockId, from: ExprId) {
        self.facts.blocks[block.index()].globs.push(from);
    }

    pub(crate) fn bind(&mut self, name: &str, kind: BindingKind, value: ExprId) -> &mut Binding {
        self.bind_in(self.block, name, kind, value)
    }

    pub(crate) fn bind_in(
        &mut self,
        block: BlockId,
        name: &str,
        kind: BindingKind,
        value: ExprId,
    ) -> &mut Binding {
        let from = if kind == BindingKind::Hoisted { ExprId(0) } else { self.position() };
        let name = self.name(name);
        let (space, until) = (Space::Value, ExprId::END);
        if matches!(kind, BindingKind::Assigned | BindingKind::Narrowed) {
            self.unsettled.push(self.facts.bindings.len());
        }
        let binding = Binding {
            block,
            name,
            space,
            kind,
            value,
            symbol: None,
            from,
            until,
            is_private: false,
        };
        self.facts.bindings.push_mut(binding)
    }

    /// Binds a name that the whole block sees.
    pub(crate) fn define(
        &mut self,
        block: BlockId,
        name: &str,
        space: Space,
        value: ExprId,
        symbol: Option<SymbolId>,
    ) {
        let binding = self.bind_in(block, name, BindingKind::Hoisted, value);
        (binding.space, binding.symbol) = (space, symbol);
    }

    /// Opens code that may not run. Pass the result to [`Self::end_branch`].
    pub(crate) fn branch(&self) -> usize {
        self.unsettled.len()
    }

    pub(crate) fn end_branch(&mut self, branch: usize) {
        let end = self.position();
        for binding in self.unsettled.drain(branch..) {
            self.facts.bindings[binding].until = end;
        }
    }

    /// Reserves a function, so that its parameters can name it before it is complete.
    pub(crate) fn new_function(&mut self, symbol: Option<SymbolId>) -> FunctionId {
        self.facts.functions.push(Function { symbol, ..Function::default() });
        FunctionId(self.facts.functions.len() as u32 - 1)
    }

    pub(crate) fn function(&mut self, id: FunctionId) -> &mut Function {
        &mut self.facts.functions[id.index()]
    }

    /// The type of a function with these parameter types.
    pub(crate) fn function_type(&mut self, parameters: &[ExprId], returns: ExprId) -> ExprId {
        let id = self.new_function(None);
        let parameters: Vec<_> = parameters.iter().map(|&of| self.named("", of)).collect();
        let parameters = self.list(&parameters);
        let function = self.function(id);
        (function.parameters, function.returns) = (parameters, returns);
        self.expr(Expr::Function(id))
    }

    pub(crate) fn new_type(&mut self, kind: TypeKind, symbol: Option<SymbolId>) -> OpenType {
        let id = TypeId(self.facts.types.len() as u32);
        let members = self.new_block(BlockKind::Members(id), Some(self.block));
        let this = GenericId(self.facts.generics.len() as u32);
        self.facts.generics.push(Generic { receiver_of: Some(id), ..Generic::default() });
        let (generics, bases) = (List::default(), List::default());
        self.facts.types.push(TypeDef { kind, symbol, generics, bases, members, this });
        let (class, this) = (self.expr(Expr::Type(id)), self.expr(Expr::Generic(this)));
        OpenType { id, members, class, this }
    }

    pub(crate) fn shape_type(&mut self, open: OpenType, generics: &[ExprId], bases: &[ExprId]) {
        let (generics, bases) = (self.list(generics), self.list(bases));
        let definition = &mut self.facts.types[open.id.index()];
        (definition.generics, definition.bases) = (generics, bases);
    }

    /// Another name for the type of the instance `of`, as a value.
    pub(crate) fn alias(
        &mut self,
        symbol: Option<SymbolId>,
        generics: &[ExprId],
        of: ExprId,
    ) -> ExprId {
        let open = self.new_type(TypeKind::Alias(of), symbol);
        self.shape_type(open, generics, &[]);
        open.class
    }

    /// A type parameter, and an instance of it.
    pub(crate) fn new_generic(&mut self, name: &str) -> (GenericId, ExprId) {
        let id = GenericId(self.facts.generics.len() as u32);
        let name = self.name(name);
        self.facts.generics.push(Generic { name, ..Generic::default() });
        (id, self.expr(Expr::Generic(id)))
    }

    /// As [`Self::new_generic`], with its name bound in the open block.
    pub(crate) fn declare_generic(&mut self, name: &str) -> (GenericId, ExprId) {
        let (id, instance) = self.new_generic(name);
        let class = self.expr(Expr::ClassOf(instance));
        self.define(self.block, name, Space::Any, class, None);
        (id, instance)
    }

    pub(crate) fn generic(&mut self, id: GenericId) -> &mut Generic {
        &mut self.facts.generics[id.index()]
    }

    /// The comment lines, each opening with `mark`, that stand right above `offset`.
    pub(crate) fn comment_above(&self, offset: u32, mark: &str) -> Span {
        let line = self.lines.line_at(offset);
        let end = self.lines.start_of(line).unwrap_or_default();
        let mut start = end;
        for above in (1..line).rev().filter_map(|line| self.lines.start_of(line)) {
            if !Span::new(above, start).of(self.source).trim_start().starts_with(mark) {
                break;
            }
            start = above;
        }
        if start == end { Span::default() } else { Span::new(start, end - 1) }
    }
}
