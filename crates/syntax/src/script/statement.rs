use oxc_ast::ast::{
    self, BindingPattern, Declaration as Decl, Expression, ForStatementLeft, Statement,
};
use oxc_ast_visit::walk;

use super::{Reader, key_name, span};
use crate::builder::Declaration;
use crate::{BindingKind, BlockKind, Expr, ExprId, Space, SymbolId, SymbolKind};

impl Reader<'_, '_> {
    pub(super) fn statements(&mut self, statements: &[Statement]) {
        for (place, statement) in statements.iter().enumerate() {
            let next = statements.get(place + 1).and_then(declared_function);
            match declared_function(statement) {
                Some(stub)
                    if stub.body.is_none()
                        && next.is_some_and(|next| next.name() == stub.name()) =>
                {
                    self.overloads_start.get_or_insert(span(statement).start);
                }
                _ => self.statement(statement),
            }
        }
    }

    pub(super) fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::BlockStatement(block) => self.block(&block.body),
            Statement::ReturnStatement(result) => {
                let value =
                    result.argument.as_ref().map_or(ExprId::NOTHING, |value| self.expr(value));
                self.b.returned.push(value);
            }
            Statement::IfStatement(choice) => {
                self.expr(&choice.test);
                self.branch(|reader| {
                    reader.narrow(&choice.test);
                    reader.statement(&choice.consequent);
                });
                self.branch(|reader| {
                    choice.alternate.iter().for_each(|other| reader.statement(other))
                });
            }
            Statement::ForOfStatement(repeat) => self.in_block(BlockKind::Local, |reader| {
                let iterable = reader.expr(&repeat.right);
                let item = reader.b.send(iterable, "[]");
                if let ForStatementLeft::VariableDeclaration(variables) = &repeat.left {
                    variables
                        .declarations
                        .iter()
                        .for_each(|each| reader.pattern(&each.id, BindingKind::Assigned, item));
                }
                reader.statement(&repeat.body);
            }),
            Statement::TryStatement(attempt) => {
                self.block(&attempt.block.body);
                if let Some(handler) = &attempt.handler {
                    self.branch(|reader| {
                        reader.in_block(BlockKind::Local, |reader| {
                            handler.param.iter().for_each(|error| {
                                reader.pattern(
                                    &error.pattern,
                                    BindingKind::Assigned,
                                    ExprId::UNKNOWN,
                                )
                            });
                            reader.statements(&handler.body.body);
                        });
                    });
                }
                attempt.finalizer.iter().for_each(|last| self.block(&last.body));
            }
            Statement::ForStatement(_)
            | Statement::ForInStatement(_)
            | Statement::SwitchStatement(_)
            | Statement::WhileStatement(_) => {
                self.branch(|reader| {
                    reader.in_block(BlockKind::Local, |reader| {
                        walk::walk_statement(reader, statement)
                    })
                });
            }
            other => match (other.as_declaration(), other.as_module_declaration()) {
                (Some(declaration), _) => self.declaration(declaration),
                (_, Some(declaration)) => self.module_declaration(declaration),
                _ => walk::walk_statement(self, other),
            },
        }
    }

    fn block(&mut self, statements: &[Statement]) {
        if statements.iter().any(Statement::is_declaration) {
            self.in_block(BlockKind::Local, |reader| reader.statements(statements));
        } else {
            self.statements(statements);
        }
    }

    pub(super) fn branch<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let branch = self.b.branch();
        let result = read(self);
        self.b.end_branch(branch);
        result
    }

    pub(super) fn declaration(&mut self, declaration: &Decl) {
        match declaration {
            Decl::VariableDeclaration(variables) => self.variables(variables),
            Decl::FunctionDeclaration(function) => _ = self.function_declaration(function),
            Decl::ClassDeclaration(class) => _ = self.class_declaration(class),
            Decl::TSInterfaceDeclaration(interface) => _ = self.interface(interface),
            Decl::TSTypeAliasDeclaration(alias) => self.type_alias(alias),
            Decl::TSEnumDeclaration(choices) => {
                let symbol = self.named(
                    SymbolKind::Enum,
                    &choices.id,
                    &**choices,
                    Some(choices.body.span.start),
                );
                self.b.define(
                    self.b.block,
                    &choices.id.name,
                    Space::Any,
                    ExprId::FOREIGN,
                    Some(symbol),
                );
            }
            Decl::TSNamespaceDeclaration(namespace) => self.namespace(namespace),
            Decl::TSImportEqualsDeclaration(import) => {
                if let ast::TSModuleReference::ExternalModuleReference(source) =
                    &import.module_reference
                {
                    let value = self.required(&source.expression);
                    self.b.define(self.b.block, &import.id.name, Space::Any, value, None);
                }
            }
            Decl::TSExternalModuleDeclaration(module) => {
                module.body.iter().for_each(|body| self.block(&body.body))
            }
            Decl::TSGlobalDeclaration(global) => self.block(&global.body.body),
        }
    }

    fn namespace(&mut self, namespace: &ast::TSNamespaceDeclaration) {
        let symbol = self.named(SymbolKind::Module, &namespace.id, namespace, None);
        let body = self.in_block(BlockKind::Local, |reader| {
            let outer = std::mem::replace(&mut reader.top, reader.b.block);
            reader.in_symbol(Some(symbol), |reader| match &namespace.body {
                ast::TSNamespaceDeclarationBody::TSModuleBlock(body) => {
                    reader.statements(&body.body)
                }
                ast::TSNamespaceDeclarationBody::TSNamespaceDeclaration(inner) => {
                    reader.namespace(inner)
                }
            });
            std::mem::replace(&mut reader.top, outer)
        });
        let value = self.b.expr(Expr::Block(body));
        self.b.define(self.b.block, &namespace.id.name, Space::Any, value, Some(symbol));
    }

    pub(super) fn variables(&mut self, variables: &ast::VariableDeclaration) {
        for variable in &variables.declarations {
            let whole =
                if variables.declarations.len() == 1 { span(variables) } else { span(variable) };
            let id = variable.id.get_binding_identifier();
            let declaration =
                id.map(|id| Declaration::new(SymbolKind::Variable, &id.name, id.span.start, whole));
            let is_top = self.b.block == self.top;
            let (symbol, value) = match (declaration, &variable.init) {
                (Some(declaration), Some(value)) => {
                    self.initializer(declaration, is_top && !is_import(value), value)
                }
                (declaration, None) => (
                    declaration.filter(|_| is_top).map(|named| self.symbol(named, None)),
                    ExprId::NOTHING,
                ),
                (None, Some(value)) => (None, self.expr(value)),
            };
            let declared = self
                .in_symbol(symbol, |reader| reader.annotation(variable.type_annotation.as_deref()));
            self.b.expect(value, declared);
            let kind = if declared == ExprId::UNKNOWN {
                BindingKind::Assigned
            } else {
                BindingKind::Declared
            };
            let value = self.b.or(declared, value);
            match id {
                Some(id) => self.bind(&id.name, kind, value, symbol),
                None => self.pattern(&variable.id, kind, value),
            }
        }
    }

    pub(super) fn pattern(&mut self, pattern: &BindingPattern, kind: BindingKind, value: ExprId) {
        match pattern {
            BindingPattern::BindingIdentifier(id) => self.bind(&id.name, kind, value, None),
            BindingPattern::AssignmentPattern(defaulted) => {
                let default = self.expr(&defaulted.right);
                let value = self.b.or(value, default);
                self.pattern(&defaulted.left, kind, value);
            }
            BindingPattern::ObjectPattern(object) => {
                for property in &object.properties {
                    let name = key_name(&property.key);
                    let member = name
                        .map_or(ExprId::UNKNOWN, |name| self.b.member(value, &name, Space::Value));
                    self.b.reference(member, property.span.start);
                    self.pattern(&property.value, kind, member);
                }
                object.rest.iter().for_each(|rest| self.pattern(&rest.argument, kind, value));
            }
            BindingPattern::ArrayPattern(array) => {
                for (place, element) in (0..).zip(&array.elements) {
                    let item = self.b.expr(Expr::Nth(value, place));
                    element.iter().for_each(|element| self.pattern(element, kind, item));
                }
                array.rest.iter().for_each(|rest| self.pattern(&rest.argument, kind, value));
            }
        }
    }

    fn bind(&mut self, name: &str, kind: BindingKind, value: ExprId, symbol: Option<SymbolId>) {
        let binding = self.b.bind(name, kind, value);
        binding.symbol = symbol;
        self.declared.insert((binding.block, binding.name));
    }

    /// Assigns to a variable in the block that declares it.
    pub(super) fn reassign(&mut self, name: &str, value: ExprId) {
        let id = self.b.name(name);
        let mut blocks = std::iter::successors(Some(self.b.block), |block| {
            self.b.facts.blocks[block.index()].parent
        });
        if let Some(block) = blocks.find(|&block| self.declared.contains(&(block, id))) {
            self.b.bind_in(block, name, BindingKind::Assigned, value);
        }
    }

    /// Binds what `test` proves, up to the end of the open branch.
    pub(super) fn narrow(&mut self, test: &Expression) {
        match test {
            Expression::LogicalExpression(both) if both.operator.is_and() => {
                self.narrow(&both.left);
                self.narrow(&both.right);
            }
            Expression::BinaryExpression(check) if check.operator.is_instance_of() => {
                if let (Expression::Identifier(name), Expression::Identifier(class)) =
                    (&check.left, &check.right)
                {
                    let class = self.b.lookup(&class.name, Space::Value);
                    let instance = self.b.instance(class, &[]);
                    self.b.bind(&name.name, BindingKind::Narrowed, instance);
                }
            }
            _ => {}
        }
    }
}

fn declared_function<'n, 'a>(statement: &'n Statement<'a>) -> Option<&'n ast::Function<'a>> {
    let declaration = match statement {
        Statement::ExportDeclaration(export) => &export.declaration,
        other => other.as_declaration()?,
    };
    if let Decl::FunctionDeclaration(function) = declaration { Some(function) } else { None }
}

fn is_import(value: &Expression) -> bool {
    match value {
        Expression::CallExpression(call) => call.callee.is_specific_id("require"),
        Expression::StaticMemberExpression(member) => is_import(&member.object),
        _ => false,
    }
}
