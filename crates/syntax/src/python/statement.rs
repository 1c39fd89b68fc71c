use ruff_python_ast::{self as ast, Expr as Py, Pattern, Stmt};

use super::annotation::is_type_form;
use super::{Reader, last_name, span, start};
use crate::builder::Declaration;
use crate::{Binding, BindingKind, BlockId, Expr, ExprId, Space, Span, SymbolId, SymbolKind};

impl Reader<'_, '_> {
    pub(super) fn body(&mut self, body: &[Stmt]) {
        body.iter().for_each(|statement| self.statement(statement));
    }

    /// A body that may not run, where `test` is known to hold.
    fn branch(&mut self, test: Option<&Py>, body: &[Stmt]) {
        let branch = self.b.branch();
        if let Some(test) = test {
            self.expr(test);
            self.narrow(test);
        }
        self.body(body);
        self.b.end_branch(branch);
    }

    fn statement(&mut self, statement: &Stmt) {
        match statement {
            Stmt::FunctionDef(def) => self.function(def),
            Stmt::ClassDef(def) => self.class(def),
            Stmt::Import(import) => import.names.iter().for_each(|alias| self.import(alias)),
            Stmt::ImportFrom(import) => self.import_from(import),
            Stmt::Assign(assign) => {
                self.assignment(span(assign), &assign.targets, None, Some(&assign.value))
            }
            Stmt::AnnAssign(assign) => {
                let target = std::slice::from_ref(&*assign.target);
                self.assignment(
                    span(assign),
                    target,
                    Some(&assign.annotation),
                    assign.value.as_deref(),
                );
            }
            Stmt::TypeAlias(alias) => {
                let symbol = self.variable(&alias.name, span(alias));
                let outer = self.b.block;
                let generics = self.type_parameters(alias.type_params.as_deref());
                let of = self.annotation(&alias.value);
                self.b.block = outer;
                let value = self.b.alias(symbol, &generics, of);
                self.bind(last_name(&alias.name), BindingKind::Assigned, value).symbol = symbol;
            }
            Stmt::Return(result) => {
                let value = result.value.as_ref().map_or(ExprId::NOTHING, |value| self.expr(value));
                self.b.returned.push(value);
            }
            Stmt::If(choice) => {
                self.branch(Some(&choice.test), &choice.body);
                for clause in &choice.elif_else_clauses {
                    self.branch(clause.test.as_ref(), &clause.body);
                }
                if let Py::UnaryOp(negated) = &*choice.test
                    && matches!(
                        choice.body.last(),
                        Some(Stmt::Return(_) | Stmt::Raise(_) | Stmt::Continue(_))
                    )
                {
                    self.narrow(&negated.operand);
                }
            }
            Stmt::While(repeat) => {
                self.branch(Some(&repeat.test), &repeat.body);
                self.branch(None, &repeat.orelse);
            }
            Stmt::For(repeat) => {
                let item = self.item_of(&repeat.iter, repeat.is_async);
                self.assign(&repeat.target, BindingKind::Assigned, item);
                self.branch(None, &repeat.body);
                self.branch(None, &repeat.orelse);
            }
            Stmt::With(with) => {
                for item in &with.items {
                    let manager = self.expr(&item.context_expr);
                    if let Some(target) = &item.optional_vars {
                        let enter = if with.is_async { "__aenter__" } else { "__enter__" };
                        let value = self.b.send(manager, enter);
                        self.assign(target, BindingKind::Assigned, value);
                    }
                }
                self.body(&with.body);
            }
            Stmt::Try(attempt) => self.attempt(attempt),
            Stmt::Match(choice) => {
                let subject = self.expr(&choice.subject);
                for case in &choice.cases {
                    let branch = self.b.branch();
                    let matched = self.pattern(&case.pattern, subject);
                    if let Py::Name(name) = &*choice.subject {
                        self.b.bind(&name.id, BindingKind::Narrowed, matched);
                    }
                    self.branch(case.guard.as_deref(), &case.body);
                    self.b.end_branch(branch);
                }
            }
            Stmt::Assert(assert) => {
                self.expr(&assert.test);
                assert.msg.as_ref().map(|message| self.expr(message));
                self.narrow(&assert.test);
            }
            Stmt::Global(global) => {
                self.frame.globals.extend(global.names.iter().map(|name| self.b.name(name)));
            }
            other => ast::visitor::walk_stmt(self, other),
        }
    }

    fn attempt(&mut self, attempt: &ast::StmtTry) {
        self.body(&attempt.body);
        self.body(&attempt.orelse);
        for ast::ExceptHandler::ExceptHandler(handler) in &attempt.handlers {
            let branch = self.b.branch();
            let caught = handler.type_.as_ref().map(|class| self.instance_of_any(class));
            if let Some((name, caught)) = handler.name.as_ref().zip(caught) {
                self.b.bind(name, BindingKind::Narrowed, caught);
            }
            self.body(&handler.body);
            self.b.end_branch(branch);
        }
        self.body(&attempt.finalbody);
    }

    /// Binds what a `case` captures, and gives the value that it matched.
    fn pattern(&mut self, pattern: &Pattern, subject: ExprId) -> ExprId {
        match pattern {
            Pattern::MatchAs(capture) => {
                let value =
                    capture.pattern.as_ref().map_or(subject, |inner| self.pattern(inner, subject));
                capture.name.as_ref().map(|name| self.b.bind(name, BindingKind::Assigned, value));
                value
            }
            Pattern::MatchClass(class) => {
                let instance = self.annotation(&class.cls);
                for keyword in &class.arguments.keywords {
                    let field = self.b.member(instance, &keyword.attr, Space::Value);
                    self.pattern(&keyword.pattern, field);
                }
                class
                    .arguments
                    .patterns
                    .iter()
                    .for_each(|inner| _ = self.pattern(inner, ExprId::UNKNOWN));
                instance
            }
            other => {
                ast::visitor::walk_pattern(self, other);
                subject
            }
        }
    }

    fn import(&mut self, alias: &ast::Alias) {
        let module = self.b.module(&alias.name);
        self.b.import(&alias.name, module, start(alias));
        match (&alias.asname, alias.name.split_once('.')) {
            (Some(name), _) => self.bind(name, BindingKind::Assigned, module),
            (None, None) => self.bind(&alias.name, BindingKind::Assigned, module),
            (None, Some((top, _))) => {
                let package = self.b.module(top);
                self.bind(top, BindingKind::Assigned, package)
            }
        };
    }

    fn import_from(&mut self, import: &ast::StmtImportFrom) {
        let specifier =
            ".".repeat(import.level as usize) + import.module.as_deref().unwrap_or_default();
        let module = self.b.module(&specifier);
        for alias in &import.names {
            if alias.name.as_str() == "*" {
                self.b.import(&specifier, module, start(alias));
                self.b.glob(self.b.block, module);
            } else {
                let value = self.b.member(module, &alias.name, Space::Value);
                self.b.import(&alias.name, value, start(alias));
                self.bind(
                    alias.asname.as_ref().unwrap_or(&alias.name),
                    BindingKind::Assigned,
                    value,
                );
            }
        }
    }

    fn assignment(
        &mut self,
        whole: Span,
        targets: &[Py],
        annotation: Option<&Py>,
        value: Option<&Py>,
    ) {
        let symbols: Vec<_> = targets.iter().map(|target| self.variable(target, whole)).collect();
        let symbol = symbols.first().copied().flatten();
        let outer = self.b.enter_symbol(symbol);
        let (kind, value) = match (annotation, value) {
            (None, Some(value)) if is_type_form(value) => self.type_alias(symbol, value),
            (Some(form), Some(value)) if last_name(form) == "TypeAlias" => {
                self.type_alias(symbol, value)
            }
            _ => {
                let declared =
                    annotation.map_or(ExprId::UNKNOWN, |annotation| self.annotation(annotation));
                let value = value.map_or(ExprId::UNKNOWN, |value| self.expr(value));
                self.b.expect(value, declared);
                let kind = if annotation.is_some() {
                    BindingKind::Declared
                } else {
                    BindingKind::Assigned
                };
                (kind, self.b.or(declared, value))
            }
        };
        self.b.within = outer;
        for (target, symbol) in targets.iter().zip(symbols) {
            match target {
                Py::Name(name) => {
                    let member =
                        self.frame.class.filter(|_| self.frame.is_enum && annotation.is_none());
                    self.bind(&name.id, kind, member.map_or(value, |class| class.this)).symbol =
                        symbol;
                }
                other => self.assign(other, kind, value),
            }
        }
    }

    fn type_alias(&mut self, symbol: Option<SymbolId>, form: &Py) -> (BindingKind, ExprId) {
        let of = self.annotation(form);
        (BindingKind::Assigned, self.b.alias(symbol, &[], of))
    }

    /// The symbol for the first assignment to a name of a module or a class.
    fn variable(&mut self, target: &Py, whole: Span) -> Option<SymbolId> {
        let name = target.as_name_expr().filter(|_| !self.frame.in_function)?;
        if !self.variables.insert((self.b.block, self.b.name(&name.id))) {
            return None;
        }
        let kind =
            if self.frame.class.is_some() { SymbolKind::Field } else { SymbolKind::Variable };
        let doc = self.b.comment_above(whole.start, "#");
        Some(
            self.b.symbol(Declaration {
                doc,
                ..Declaration::new(kind, &name.id, start(name), whole)
            }),
        )
    }

    pub(super) fn assign(&mut self, target: &Py, kind: BindingKind, value: ExprId) {
        match target {
            Py::Name(name) => _ = self.bind(&name.id, kind, value),
            Py::Tuple(ast::ExprTuple { elts, .. }) | Py::List(ast::ExprList { elts, .. }) => {
                for (place, target) in elts.iter().enumerate() {
                    let part = self.b.expr(Expr::Nth(value, place as u32));
                    self.assign(target, kind, part);
                }
            }
            Py::Starred(rest) => {
                let list = self.b.builtin("list", &[]);
                self.assign(&rest.value, kind, list);
            }
            Py::Attribute(field) => {
                let object = field.value.as_name_expr().map(|object| self.b.name(&object.id));
                match self.frame.method {
                    Some((class, receiver)) if object == Some(receiver) => {
                        // Any method may have run, so no assignment hides another.
                        let branch = self.b.branch();
                        self.b.bind_in(class.members, &field.attr, kind, value).space =
                            Space::Field;
                        self.b.end_branch(branch);
                    }
                    _ => _ = self.expr(target),
                }
            }
            other => _ = self.expr(other),
        }
    }

    pub(super) fn bind(&mut self, name: &str, kind: BindingKind, value: ExprId) -> &mut Binding {
        let globals = &self.frame.globals;
        if globals.iter().any(|&global| self.b.facts.name(global) == name) {
            let binding = self.b.bind_in(BlockId::FILE, name, BindingKind::Assigned, value);
            binding.until = binding.from;
            return binding;
        }
        self.b.bind(name, kind, value)
    }
}

/// Lets ruff walk the nodes that bind nothing.
impl ast::visitor::Visitor<'_> for Reader<'_, '_> {
    fn visit_expr(&mut self, expr: &Py) {
        self.expr(expr);
    }

    fn visit_pattern(&mut self, pattern: &Pattern) {
        self.pattern(pattern, ExprId::UNKNOWN);
    }
}
