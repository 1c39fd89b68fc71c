use oxc_ast::ast::{self, ArrowFunctionBody, Expression};

use super::{Reader, span};
use crate::builder::{Declaration, OpenType};
use crate::{BindingKind, BlockKind, Expr, ExprId, FunctionId, Space, SymbolId, SymbolKind};

/// What functions, methods, arrows and their types all have.
pub(super) struct Shape<'n, 'a> {
    pub(super) generics: Option<&'n ast::TSTypeParameterDeclaration<'a>>,
    pub(super) parameters: &'n ast::FormalParameters<'a>,
    pub(super) returns: Option<&'n ast::TSTypeAnnotation<'a>>,
    pub(super) is_async: bool,
}

/// The [`Shape`] of any of oxc's nodes that has these fields.
macro_rules! shape {
    ($node:expr) => {
        shape!($node, $node.return_type.as_deref())
    };
    ($node:expr, $returns:expr) => {
        $crate::script::function::Shape {
            generics: $node.type_parameters.as_deref(),
            parameters: &$node.params,
            returns: $returns,
            is_async: false,
        }
    };
}
pub(super) use shape;

impl Reader<'_, '_> {
    /// Gives its name.
    pub(super) fn function_declaration(&mut self, function: &ast::Function) -> Option<String> {
        let id = function.id.as_ref()?;
        let symbol = self.named(
            SymbolKind::Function,
            id,
            function,
            function.body.as_ref().map(|body| body.span.start),
        );
        let value = self.function(function, Some(symbol), None);
        self.b.define(self.b.block, &id.name, Space::Value, value, Some(symbol));
        Some(id.name.to_string())
    }

    /// Reads the value that a name is given. A function or a class always gets a symbol.
    pub(super) fn initializer(
        &mut self,
        mut named: Declaration,
        wants_symbol: bool,
        value: &Expression,
    ) -> (Option<SymbolId>, ExprId) {
        let callable = if named.kind == SymbolKind::Variable {
            SymbolKind::Function
        } else {
            SymbolKind::Method
        };
        let (kind, body_start) = match value.get_inner_expression() {
            Expression::ArrowFunctionExpression(arrow) => (callable, Some(span(&arrow.body).start)),
            Expression::FunctionExpression(function) => {
                (callable, function.body.as_ref().map(|body| body.span.start))
            }
            Expression::ClassExpression(class) => (SymbolKind::Class, Some(class.body.span.start)),
            _ => (named.kind, None),
        };
        named.kind = kind;
        let symbol = (wants_symbol || body_start.is_some()).then(|| self.symbol(named, body_start));
        self.statement_start = None;
        let value = match value {
            Expression::ClassExpression(class) => self.class(class, symbol),
            other => self.in_symbol(symbol, |reader| reader.expr(other)),
        };
        if let Some(function) = self.b.closure(value) {
            self.b.function(function).symbol = symbol;
        }
        (symbol, value)
    }

    pub(super) fn function(
        &mut self,
        function: &ast::Function,
        symbol: Option<SymbolId>,
        this: Option<(OpenType, ExprId)>,
    ) -> ExprId {
        let outer = std::mem::replace(&mut self.this, this);
        let value = self.callable(
            Shape { is_async: function.r#async, ..shape!(function) },
            symbol,
            |reader| match &function.body {
                Some(body) => reader.statements(&body.statements),
                None => reader.b.returned.push(ExprId::UNKNOWN),
            },
        );
        self.this = outer;
        value
    }

    pub(super) fn arrow(&mut self, arrow: &ast::ArrowFunctionExpression) -> ExprId {
        self.callable(Shape { is_async: arrow.r#async, ..shape!(arrow) }, None, |reader| {
            match &arrow.body {
                ArrowFunctionBody::FunctionBody(body) => reader.statements(&body.statements),
                other => {
                    let value =
                        other.as_expression().map_or(ExprId::UNKNOWN, |value| reader.expr(value));
                    reader.b.returned.push(value);
                }
            }
        })
    }

    pub(super) fn signature(&mut self, shape: Shape, symbol: Option<SymbolId>) -> ExprId {
        self.callable(shape, symbol, |reader| reader.b.returned.push(ExprId::UNKNOWN))
    }

    fn callable(
        &mut self,
        shape: Shape,
        symbol: Option<SymbolId>,
        body: impl FnOnce(&mut Self),
    ) -> ExprId {
        let id = self.b.new_function(symbol);
        let outer_symbol = self.b.enter_symbol(symbol);
        let outer_returned = std::mem::take(&mut self.b.returned);
        // It may never run, so what it assigns outside hides nothing there.
        let branch = self.b.branch();
        let declared = self.in_block(BlockKind::Function, |reader| {
            let generics = reader.type_parameters(shape.generics);
            reader.b.function(id).generics = reader.b.list(&generics);
            reader.parameters(id, shape.parameters);
            let declared = reader.annotation(shape.returns);
            body(reader);
            declared
        });
        let returned = std::mem::replace(&mut self.b.returned, outer_returned);
        returned.iter().for_each(|&value| self.b.expect(value, declared));
        let mut returns = declared;
        if shape.returns.is_none() {
            returns = self.b.union(&returned);
            if shape.is_async {
                let awaited = self.awaited(returns);
                returns = self.b.builtin("Promise", &[awaited]);
            }
        }
        self.b.end_branch(branch);
        self.b.function(id).returns = returns;
        self.b.within = outer_symbol;
        self.b.expr(Expr::Function(id))
    }

    fn parameters(&mut self, id: FunctionId, parameters: &ast::FormalParameters) {
        let mut listed = Vec::new();
        for (place, parameter) in (0..).zip(&parameters.items) {
            parameter.decorators.iter().for_each(|decorator| self.decorator(decorator));
            let declared = self.annotation(parameter.type_annotation.as_deref());
            let default = parameter
                .initializer
                .as_ref()
                .map_or(ExprId::UNKNOWN, |default| self.expr(default));
            let (kind, given) = match parameter.type_annotation {
                Some(_) => (BindingKind::Declared, declared),
                None => (BindingKind::Assigned, self.b.expr(Expr::Parameter(id, place))),
            };
            let value = self.b.or(given, default);
            self.pattern(&parameter.pattern, kind, value);
            let name = parameter.pattern.get_binding_identifier().map_or("", |id| &id.name);
            listed.push(self.b.named(name, declared));
            if !parameter.optional && parameter.initializer.is_none() {
                self.b.function(id).required = place + 1;
            }
            if let Some((class, _)) =
                self.this.filter(|_| parameter.accessibility.is_some() || parameter.readonly)
            {
                self.b.define(class.members, name, Space::Value, value, None);
            }
        }
        if let Some(rest) = &parameters.rest {
            let all = self.annotation(rest.type_annotation.as_deref());
            self.pattern(&rest.rest.argument, BindingKind::Declared, all);
            let items = match self.b.facts.expr(all) {
                Expr::Tuple(items) => self.b.facts.list(items).to_vec(),
                _ => vec![self.b.send(all, "[]")],
            };
            listed.extend(items.into_iter().map(|item| self.b.named("", item)));
            self.b.function(id).variadic = true;
        }
        self.b.function(id).parameters = self.b.list(&listed);
    }

    pub(super) fn awaited(&mut self, value: ExprId) -> ExprId {
        let method = self.b.name("await");
        self.b.expr(Expr::Unwrap(value, method))
    }

    pub(super) fn decorator(&mut self, decorator: &ast::Decorator) {
        match &decorator.expression {
            call @ Expression::CallExpression(_) => _ = self.expr(call),
            named => {
                let (callee, offset) = self.callee(named);
                self.b.call(callee, &[], offset);
            }
        }
    }
}
