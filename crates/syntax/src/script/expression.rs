use oxc_allocator::Vec as ArenaVec;
use oxc_ast::ast::{
    self, Argument, AssignmentTarget, ChainElement, Expression, JSXElementName, MemberExpression,
};
use oxc_ast_visit::{Visit, walk};

use super::{Reader, span};
use crate::builder::Declaration;
use crate::{BindingKind, BlockId, Expr, ExprId, Space, SymbolKind};

/// A long literal says no more of its items' type than its first few do.
const SAMPLED_ITEMS: usize = 8;

impl Reader<'_, '_> {
    pub(super) fn expr(&mut self, node: &Expression) -> ExprId {
        match node {
            Expression::Identifier(id) if id.name == "undefined" => ExprId::NOTHING,
            Expression::NullLiteral(_) => ExprId::NOTHING,
            _ if node.is_identifier_reference() || node.is_member_expression() => {
                let (target, offset) = self.callee(node);
                self.b.reference(target, offset)
            }
            Expression::ThisExpression(_) => self.this.map_or(ExprId::UNKNOWN, |(_, this)| this),
            Expression::Super(_) => {
                self.this.map_or(ExprId::UNKNOWN, |(class, _)| self.b.expr(Expr::Super(class.this)))
            }
            Expression::CallExpression(call) => self.call_expression(call),
            Expression::NewExpression(new) => {
                self.call(&new.callee, new.type_arguments.as_deref(), &new.arguments)
            }
            Expression::TaggedTemplateExpression(tagged) => {
                tagged.quasi.expressions.iter().for_each(|inner| _ = self.expr(inner));
                self.call(&tagged.tag, tagged.type_arguments.as_deref(), &[])
            }
            Expression::ChainExpression(chain) => match &chain.expression {
                ChainElement::CallExpression(call) => self.call_expression(call),
                ChainElement::TSNonNullExpression(inner) => self.expr(&inner.expression),
                other => other.as_member_expression().map_or(ExprId::UNKNOWN, |member| {
                    let (target, offset) = self.member(member);
                    self.b.reference(target, offset)
                }),
            },
            Expression::ArrowFunctionExpression(arrow) => self.arrow(arrow),
            Expression::FunctionExpression(function) => self.function(function, None, None),
            Expression::ClassExpression(class) => self.class(class, None),
            Expression::ObjectExpression(object) => self.object(object),
            Expression::ArrayExpression(array) => self.array(array),
            Expression::AssignmentExpression(assignment) => self.assignment(assignment),
            Expression::AwaitExpression(awaited) => {
                let value = self.expr(&awaited.argument);
                self.awaited(value)
            }
            Expression::ImportExpression(import)
                if let Expression::StringLiteral(source) = &import.source =>
            {
                let module = self.imported(source);
                self.b.builtin("Promise", &[module])
            }
            Expression::ConditionalExpression(choice) => {
                self.expr(&choice.test);
                let first = self.branch(|reader| {
                    reader.narrow(&choice.test);
                    reader.expr(&choice.consequent)
                });
                let second = self.expr(&choice.alternate);
                self.b.union(&[first, second])
            }
            Expression::LogicalExpression(both) => self.branch(|reader| {
                let left = reader.expr(&both.left);
                if both.operator.is_and() {
                    reader.narrow(&both.left);
                    return reader.expr(&both.right);
                }
                let right = reader.expr(&both.right);
                reader.b.union(&[left, right])
            }),
            Expression::SequenceExpression(all) => {
                all.expressions.iter().fold(ExprId::UNKNOWN, |_, each| self.expr(each))
            }
            Expression::TSAsExpression(cast) => self.cast(&cast.expression, &cast.type_annotation),
            Expression::TSTypeAssertion(cast) => self.cast(&cast.expression, &cast.type_annotation),
            Expression::TSSatisfiesExpression(check) => {
                let (value, wanted) =
                    (self.expr(&check.expression), self.instance_of(&check.type_annotation));
                self.b.expect(value, wanted);
                value
            }
            Expression::TSNonNullExpression(inner) => self.expr(&inner.expression),
            Expression::TSInstantiationExpression(inner) => self.expr(&inner.expression),
            other => {
                walk::walk_expression(self, other);
                if matches!(other, Expression::YieldExpression(_)) {
                    ExprId::UNKNOWN
                } else {
                    ExprId::FOREIGN
                }
            }
        }
    }

    fn cast(&mut self, value: &Expression, to: &ast::TSType) -> ExprId {
        let value = self.expr(value);
        let declared =
            if to.is_const_type_reference() { ExprId::UNKNOWN } else { self.instance_of(to) };
        self.b.expect(value, declared);
        self.b.or(declared, value)
    }

    /// An expression that is not yet a reference, and where its last name stands.
    pub(super) fn callee(&mut self, node: &Expression) -> (ExprId, u32) {
        match (node, node.as_member_expression()) {
            (Expression::Identifier(id), _) => {
                (self.b.lookup(&id.name, Space::Value), id.span.start)
            }
            (Expression::TSNonNullExpression(inner), _) => self.callee(&inner.expression),
            (Expression::Super(_), _) => {
                let bases = self.expr(node);
                (self.b.member(bases, "constructor", Space::Value), span(node).start)
            }
            (_, Some(member)) => self.member(member),
            _ => (self.expr(node), span(node).start),
        }
    }

    fn member(&mut self, member: &MemberExpression) -> (ExprId, u32) {
        let of = self.expr(member.object());
        match member {
            MemberExpression::StaticMemberExpression(named) => {
                (self.b.member(of, &named.property.name, Space::Value), named.property.span.start)
            }
            MemberExpression::PrivateFieldExpression(private) => (
                self.b.member(of, &format!("#{}", private.field.name), Space::Value),
                private.field.span.start,
            ),
            MemberExpression::ComputedMemberExpression(computed) => {
                self.expr(&computed.expression);
                let value = match &computed.expression {
                    Expression::StringLiteral(key) => self.b.member(of, &key.value, Space::Value),
                    Expression::NumericLiteral(place) => {
                        self.b.expr(Expr::Nth(of, place.value as u32))
                    }
                    _ => self.b.send(of, "[]"),
                };
                (value, span(&computed.expression).start)
            }
        }
    }

    fn call_expression(&mut self, call: &ast::CallExpression) -> ExprId {
        let runner =
            call.callee.as_member_expression().map_or(&call.callee, MemberExpression::object);
        match &call.arguments[..] {
            [Argument::StringLiteral(source)] if call.callee.is_specific_id("require") => {
                self.required(source)
            }
            [
                Argument::StringLiteral(title),
                ..,
                Argument::ArrowFunctionExpression(_) | Argument::FunctionExpression(_),
            ] if runner.is_specific_id("it") || runner.is_specific_id("test") => {
                let name = title.value.split_whitespace().collect::<Vec<_>>().join(" ");
                let symbol = self.symbol(
                    Declaration::new(SymbolKind::Test, &name, title.span.start, span(call)),
                    None,
                );
                self.b.mark_test_case(symbol);
                self.in_symbol(Some(symbol), |reader| {
                    reader.call(&call.callee, None, &call.arguments)
                })
            }
            arguments => self.call(&call.callee, call.type_arguments.as_deref(), arguments),
        }
    }

    fn call(
        &mut self,
        callee: &Expression,
        types: Option<&ast::TSTypeParameterInstantiation>,
        arguments: &[Argument],
    ) -> ExprId {
        let (mut callee, offset) = self.callee(callee);
        if types.is_some() {
            let types = self.type_arguments(types);
            let types = self.b.list(&types);
            callee = self.b.expr(Expr::Apply(callee, types));
        }
        let read = |argument: &Argument| match argument {
            Argument::SpreadElement(spread) => self.spread(spread),
            other => other.as_expression().map_or(ExprId::UNKNOWN, |value| self.expr(value)),
        };
        let arguments: Vec<_> = arguments.iter().map(read).collect();
        self.b.call(callee, &arguments, offset)
    }

    fn spread(&mut self, spread: &ast::SpreadElement) -> ExprId {
        let all = self.expr(&spread.argument);
        self.b.send(all, "[]")
    }

    fn array(&mut self, array: &ast::ArrayExpression) -> ExprId {
        let read = |element: &ast::ArrayExpressionElement| match element {
            ast::ArrayExpressionElement::SpreadElement(spread) => self.spread(spread),
            other => other.as_expression().map_or(ExprId::NOTHING, |value| self.expr(value)),
        };
        let mut items: Vec<_> = array.elements.iter().map(read).collect();
        items.truncate(SAMPLED_ITEMS);
        let item = if items.is_empty() { ExprId::UNKNOWN } else { self.b.union(&items) };
        self.b.builtin("Array", &[item])
    }

    fn assignment(&mut self, assignment: &ast::AssignmentExpression) -> ExprId {
        let ast::AssignmentExpression { left, right, operator, .. } = assignment;
        let replaces = operator.is_assign() || operator.is_logical();
        let member = match left {
            AssignmentTarget::AssignmentTargetIdentifier(id) if replaces => {
                let value = self.expr(right);
                self.reassign(&id.name, value);
                return value;
            }
            AssignmentTarget::StaticMemberExpression(member) if replaces => member,
            _ => {
                let value = self.expr(right);
                self.visit_assignment_target(left);
                return value;
            }
        };
        let (name, object) =
            (member.property.name.as_str(), span(&member.object).of(self.b.source));
        let is_export = matches!(object, "exports" | "module.exports");
        let is_whole = (object, name) == ("module", "exports");
        let owner = object.trim_end_matches(".prototype");
        let is_path =
            owner.chars().all(|letter| letter.is_alphanumeric() || "_$.".contains(letter));
        let owner = Some(owner).filter(|_| is_path && !is_export && !is_whole && object != "this");
        let kind = if is_export || is_whole { SymbolKind::Variable } else { SymbolKind::Field };
        let named = Declaration {
            owner,
            ..Declaration::new(kind, name, member.property.span.start, span(assignment))
        };
        let (symbol, value) = self.initializer(named, false, right);
        match self.this {
            _ if is_whole => {
                let value = symbol.map_or(value, |symbol| {
                    self.b.define(self.after_file, "exports", Space::Value, value, Some(symbol));
                    let name = self.b.name("exports");
                    self.b.expr(Expr::Name(self.after_file, name, Space::Value))
                });
                self.export_whole(value);
            }
            _ if is_export => self.b.define(BlockId::EXPORTS, name, Space::Any, value, symbol),
            Some((class, _)) if object == "this" => self.branch(|reader| {
                let binding = reader.b.bind_in(class.members, name, BindingKind::Assigned, value);
                (binding.space, binding.symbol) = (Space::Field, symbol);
            }),
            _ => _ = self.expr(&member.object),
        }
        value
    }

    fn component(&mut self, object: &ast::JSXMemberExpressionObject) -> ExprId {
        match object {
            ast::JSXMemberExpressionObject::IdentifierReference(id) => {
                self.b.lookup(&id.name, Space::Value)
            }
            _ => ExprId::UNKNOWN,
        }
    }
}

/// Lets oxc walk the nodes that bind nothing.
impl<'a> Visit<'a> for Reader<'_, '_> {
    fn visit_expression(&mut self, node: &Expression<'a>) {
        self.expr(node);
    }

    fn visit_statement(&mut self, node: &ast::Statement<'a>) {
        self.statement(node);
    }

    fn visit_statements(&mut self, nodes: &ArenaVec<'a, ast::Statement<'a>>) {
        self.statements(nodes);
    }

    fn visit_variable_declaration(&mut self, node: &ast::VariableDeclaration<'a>) {
        self.variables(node);
    }

    /// Rendering a component calls it.
    fn visit_jsx_opening_element(&mut self, element: &ast::JSXOpeningElement<'a>) {
        let callee = match &element.name {
            JSXElementName::IdentifierReference(id) => self.b.lookup(&id.name, Space::Value),
            JSXElementName::MemberExpression(member) => {
                let of = self.component(&member.object);
                self.b.member(of, &member.property.name, Space::Value)
            }
            _ => ExprId::FOREIGN,
        };
        if callee != ExprId::FOREIGN {
            self.b.call(callee, &[ExprId::UNKNOWN], span(&element.name).start);
        }
        element.attributes.iter().for_each(|attribute| self.visit_jsx_attribute_item(attribute));
    }
}
