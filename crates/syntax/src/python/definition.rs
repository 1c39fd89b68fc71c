//! Functions and classes.

use ruff_python_ast::{self as ast, Expr as Py, Stmt};

use super::annotation::arguments_of;
use super::{Frame, Reader, last_name, span, start};
use crate::builder::Declaration;
use crate::{
    BindingKind, BlockKind, Expr, ExprId, FunctionId, SiteKind, Space, Span, SymbolKind, TypeKind,
};

impl Reader<'_, '_> {
    pub(super) fn function(&mut self, def: &ast::StmtFunctionDef) {
        let decorated = |test: fn(&str) -> bool| {
            def.decorator_list.iter().any(|decorator| test(last_name(&decorator.expression)))
        };
        if decorated(|name| name == "overload") && !self.is_last_overload(def) {
            self.overloads_start.get_or_insert(start(def));
            return;
        }
        let class = self.frame.class;
        let kind = if class.is_some() { SymbolKind::Method } else { SymbolKind::Function };
        let whole = Span::new(self.overloads_start.take().unwrap_or(start(def)), span(def).end);
        let header_end = def.returns.as_deref().map_or(span(&*def.parameters), span).end;
        let symbol = self.b.symbol(Declaration {
            signature: Span::new(self.line_start(start(&def.name)), header_end),
            doc: docstring(&def.body),
            ..Declaration::new(kind, &def.name, start(&def.name), whole)
        });
        let outer_symbol = self.b.enter_symbol(Some(symbol));
        self.decorators(&def.decorator_list);

        let id = self.b.new_function(Some(symbol));
        let on_class = decorated(|name| matches!(name, "classmethod" | "classproperty"))
            || matches!(def.name.as_str(), "__new__" | "__init_subclass__");
        let receiver = class.filter(|_| !decorated(|name| name == "staticmethod")).map(|class| {
            if on_class { self.b.expr(Expr::ClassOf(class.this)) } else { class.this }
        });
        let is_fixture = decorated(|name| name == "fixture");
        self.takes_fixtures =
            is_fixture || (def.name.starts_with("test") && !self.frame.in_function);
        let outer_block = self.b.block;
        self.type_parameters(def.type_params.as_deref());
        let declared = def.returns.as_deref().map(|returns| self.annotation(returns));
        let inferred = self.callable(id, Some(&def.parameters), receiver, outer_block, |reader| {
            reader.body(&def.body);
        });
        let function = self.b.function(id);
        function.returns = declared.unwrap_or(inferred);
        function.takes_receiver = receiver.is_some() && !on_class;
        function.is_getter = decorated(|name| name.to_ascii_lowercase().ends_with("property"));

        (self.b.block, self.b.within) = (outer_block, outer_symbol);
        if is_fixture {
            let value = self.b.expr(Expr::Function(id));
            self.b.define(
                crate::BlockId::FILE,
                &format!("fixture {}", def.name),
                Space::Value,
                value,
                Some(symbol),
            );
        }
        // A setter leaves the name meaning the property.
        if !decorated(|name| matches!(name, "setter" | "deleter")) {
            let value = self.b.expr(Expr::Function(id));
            self.bind(&def.name, BindingKind::Assigned, value).symbol = Some(symbol);
        }
    }

    /// Stub files and protocols have overloads and no implementation. Their last one stands in.
    fn is_last_overload(&self, def: &ast::StmtFunctionDef) -> bool {
        let rest = &self.b.source[span(def).end as usize..];
        let next = rest.split_once("def ").map_or("", |(_, next)| next);
        !next.strip_prefix(def.name.as_str()).is_some_and(|after| after.starts_with(['(', '[']))
    }

    pub(super) fn lambda(&mut self, lambda: &ast::ExprLambda) -> ExprId {
        let (id, outer) = (self.b.new_function(None), self.b.block);
        let returns = self.callable(id, lambda.parameters.as_deref(), None, outer, |reader| {
            let value = reader.expr(&lambda.body);
            reader.b.returned.push(value);
        });
        self.b.function(id).returns = returns;
        self.b.block = outer;
        self.b.expr(Expr::Function(id))
    }

    /// Reads parameters and a body, and gives what the body returns. Leaves its block open.
    fn callable(
        &mut self,
        id: FunctionId,
        parameters: Option<&ast::Parameters>,
        receiver: Option<ExprId>,
        defined_in: crate::BlockId,
        body: impl FnOnce(&mut Self),
    ) -> ExprId {
        let mut bound = Vec::new();
        let mut listed = Vec::new();
        let mut method = self.frame.method;
        let takes_fixtures = std::mem::take(&mut self.takes_fixtures);
        for (place, parameter) in parameters.into_iter().flat_map(|all| all.iter()).enumerate() {
            let name = parameter.name().as_str();
            parameter.default().map(|default| self.expr(default));
            let declared = parameter.annotation().map(|annotation| self.annotation(annotation));
            let value = match (receiver, parameters) {
                (Some(receiver), _) if place == 0 && !parameter.is_variadic() => {
                    method = self.frame.class.map(|class| (class, self.b.name(name)));
                    declared.unwrap_or(receiver)
                }
                (_, Some(all)) if parameter.is_variadic() => {
                    let item = declared.unwrap_or(ExprId::UNKNOWN);
                    if all.vararg.as_ref().is_some_and(|rest| rest.name.as_str() == name) {
                        listed.push(self.b.named(name, item));
                        self.b.function(id).variadic = all.kwonlyargs.is_empty();
                        self.b.builtin("tuple", &[item])
                    } else {
                        self.b.builtin("dict", &[ExprId::FOREIGN, item])
                    }
                }
                _ => {
                    let unannotated = Expr::Parameter(id, listed.len() as u32);
                    listed.push(self.b.named(name, declared.unwrap_or(ExprId::UNKNOWN)));
                    let given = if takes_fixtures {
                        self.fixture(parameter.name())
                    } else {
                        self.b.expr(unannotated)
                    };
                    declared.unwrap_or(given)
                }
            };
            let kind =
                if declared.is_some() { BindingKind::Declared } else { BindingKind::Assigned };
            bound.push((name, kind, value));
        }
        self.b.function(id).parameters = self.b.list(&listed);

        // A method does not see the names of its class's body.
        if let Some(class) = self.frame.class.filter(|class| class.members == defined_in) {
            let around = self.b.facts.blocks[class.members.index()].parent;
            if self.b.block == defined_in {
                self.b.block = around.unwrap_or_default();
            } else {
                self.b.facts.blocks[self.b.block.index()].parent = around;
            }
        }
        self.b.enter_block(BlockKind::Function);
        for (name, kind, value) in bound {
            self.b.bind(name, kind, value).until = ExprId::END;
        }
        let frame = Frame { in_function: true, method, ..Frame::default() };
        let outer_frame = std::mem::replace(&mut self.frame, frame);
        let outer_returned = std::mem::take(&mut self.b.returned);
        body(self);
        let returned = std::mem::replace(&mut self.b.returned, outer_returned);
        let yielded = std::mem::replace(&mut self.frame, outer_frame).yielded;
        if yielded.is_empty() {
            return self.b.union(&returned);
        }
        let item = self.b.union(&yielded);
        self.b.builtin("Iterator", &[item])
    }

    /// What pytest passes for a parameter: the result of the fixture of that name.
    fn fixture(&mut self, parameter: &ast::Identifier) -> ExprId {
        let fixture = self.b.lookup(&format!("fixture {parameter}"), Space::Value);
        let (written, next) = (self.b.name(parameter), self.b.name("__next__"));
        self.b.named_site(SiteKind::Reference, written, fixture, start(parameter));
        let result = self.b.expr(Expr::Call(fixture, Default::default()));
        self.b.expr(Expr::Unwrap(result, next))
    }

    pub(super) fn class(&mut self, def: &ast::StmtClassDef) {
        let header_end = def.arguments.as_deref().map_or(span(&def.name), span).end;
        let symbol = self.b.symbol(Declaration {
            signature: Span::new(self.line_start(start(&def.name)), header_end),
            doc: docstring(&def.body),
            ..Declaration::new(SymbolKind::Class, &def.name, start(&def.name), span(def))
        });
        let outer_symbol = self.b.enter_symbol(Some(symbol));
        self.decorators(&def.decorator_list);
        let outer_block = self.b.block;
        let mut generics = self.type_parameters(def.type_params.as_deref());
        let (mut kind, mut bases) = (TypeKind::Concrete, Vec::new());
        for base in def.bases() {
            let generic = base.as_subscript_expr();
            match last_name(generic.map_or(base, |generic| &generic.value)) {
                "object" | "ABC" => {}
                name @ ("Generic" | "Protocol") => {
                    kind = if name == "Protocol" { TypeKind::Abstract } else { kind };
                    generics.extend(self.annotations(generic.map_or(&[], arguments_of)));
                }
                _ => {
                    let base = self.annotation(base);
                    self.b.mark_base(base, SiteKind::Extends);
                    bases.push(base);
                }
            }
        }
        def.keywords().iter().for_each(|keyword| _ = self.expr(&keyword.value));
        // `class Stack(list[T])` has the type parameters that its base is given.
        if generics.is_empty()
            && let Some(Expr::Instance(_, given)) =
                bases.first().map(|&base| self.b.facts.expr(base))
        {
            generics = self.b.facts.list(given).to_vec();
        }
        let class = self.b.new_type(kind, Some(symbol));
        self.b.shape_type(class, &generics, &bases);

        self.b.block = class.members;
        let is_enum = def.bases().iter().any(|base| {
            ["Enum", "Flag", "Choices"].iter().any(|end| last_name(base).ends_with(end))
        });
        let frame = Frame { class: Some(class), is_enum, ..Frame::default() };
        let outer_frame = std::mem::replace(&mut self.frame, frame);
        self.body(&def.body);
        self.frame = outer_frame;
        (self.b.block, self.b.within) = (outer_block, outer_symbol);
        self.bind(&def.name, BindingKind::Assigned, class.class).symbol = Some(symbol);
    }

    /// Opens a block for them, if there are any.
    pub(super) fn type_parameters(&mut self, parameters: Option<&ast::TypeParams>) -> Vec<ExprId> {
        let Some(parameters) = parameters else { return Vec::new() };
        self.b.enter_block(BlockKind::Local);
        let declare = |parameter: &ast::TypeParam| {
            let (id, instance) = self.b.declare_generic(parameter.name());
            if let Some(bound) = parameter.as_type_var().and_then(|var| var.bound.as_deref()) {
                let bound = self.annotation(bound);
                self.b.generic(id).bounds.push(bound);
            }
            instance
        };
        parameters.iter().map(declare).collect()
    }

    fn decorators(&mut self, decorators: &[ast::Decorator]) {
        for decorator in decorators {
            match &decorator.expression {
                named @ (Py::Name(_) | Py::Attribute(_)) => {
                    let (callee, offset) = self.callee(named);
                    self.b.call(callee, &[], offset);
                }
                other => _ = self.expr(other),
            }
        }
    }

    fn line_start(&self, offset: u32) -> u32 {
        self.b.source[..offset as usize].rfind('\n').map_or(0, |newline| newline as u32 + 1)
    }
}

fn docstring(body: &[Stmt]) -> Span {
    let text =
        body.first().and_then(Stmt::as_expr_stmt).and_then(|s| s.value.as_string_literal_expr());
    let text = text.and_then(|text| text.as_single_part_string());
    text.map_or(Span::default(), |text| span(&text.content_range()))
}
