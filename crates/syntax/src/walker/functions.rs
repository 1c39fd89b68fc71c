use tree_sitter::Node;

use super::parameters::Parameter;
use super::{Role, Walker};
use crate::builder::{Declaration, OpenType};
use crate::tree::{any_field, children, field, start};
use crate::{BlockKind, CONSTRUCTOR, Expr, ExprId, SymbolId, SymbolKind, TypeKind};

/// A function's definition.
#[derive(Clone, Copy)]
pub(crate) struct Routine<'t, 's> {
    pub(crate) node: Node<'t>,
    /// The node that holds the parameters.
    pub(crate) heading: Node<'t>,
    pub(crate) name: &'s str,
    pub(crate) at: u32,
    pub(crate) returns: Option<Node<'t>>,
    /// The type that it belongs to, where the source does not nest it inside that type.
    pub(crate) owner: Option<&'s str>,
    pub(crate) is_constructor: bool,
    pub(crate) is_prototype: bool,
}

impl<'s> Walker<'_, 's> {
    pub(crate) fn routine_of<'t>(&self, node: Node<'t>) -> Option<Routine<'t, 's>> {
        let name = field(node, "name");
        let is_constructor = self.role(node) == Role::Constructor
            || name.is_some_and(|name| self.text(name) == "this");
        let at = name.map_or(start(node), start);
        let after_name =
            || children(node).find(|&child| start(child) > at && self.role(child).is_type());
        Some(Routine {
            node,
            heading: node,
            name: if is_constructor { self.frame.name } else { self.text(name?).trim_matches('`') },
            at,
            returns: any_field(node, &["returns", "return_type", "type"])
                .filter(Node::is_named)
                .or_else(after_name),
            owner: None,
            is_constructor,
            is_prototype: false,
        })
    }

    /// Defines a function, and gives its value and its symbol.
    pub(crate) fn routine(&mut self, routine: Routine) -> (ExprId, SymbolId) {
        let Routine { node, heading, name, at, owner, .. } = routine;
        let is_method = matches!(self.home_kind(), BlockKind::Members(_));
        let kind = if is_method { SymbolKind::Method } else { SymbolKind::Function };
        let owner = owner.or(self
            .frame
            .is_extension
            .then_some(self.frame.name)
            .filter(|_| is_method && self.b.within.is_none()));
        let symbol = self.b.symbol(Declaration { owner, ..self.declaration(kind, name, at, node) });
        if self.is_marked(node, self.dialect.test_marks) {
            self.b.mark_test_case(symbol);
        }
        let id = self.b.new_function(Some(symbol));
        let outer = (std::mem::take(&mut self.b.returned), std::mem::take(&mut self.locals));
        self.inside(Some(symbol), |walker| {
            let generics = walker.type_parameters(node);
            let declared = walker.instance_of(routine.returns);
            let parameters = walker.parameters_of(heading);
            walker.take_parameters(id, &parameters, false);
            let mut last = ExprId::UNKNOWN;
            let body = field(node, "body")
                .or_else(|| walker.child(node, Role::Body))
                .or_else(|| walker.child(node, Role::Block));
            for child in children(node) {
                let is_part = matches!(walker.role(child), Role::Modifiers | Role::Own)
                    && Some(child) != routine.returns;
                if Some(child) == body {
                    last = walker.expr(child);
                } else if is_part {
                    walker.expr(child);
                }
            }
            let mut returned = std::mem::take(&mut walker.b.returned);
            let is_expression = walker.dialect.reading_calls
                || body.is_some_and(|body| walker.text(body).starts_with('='));
            returned.extend(is_expression.then_some(last));
            let inferred =
                if returned.is_empty() { ExprId::UNKNOWN } else { walker.b.union(&returned) };
            let returns = if routine.returns.is_some() { declared } else { walker.copy(inferred) };
            let (generics, frame) = (walker.b.list(&generics), walker.frame);
            let is_getter = walker.dialect.reading_calls
                && !walker.dialect.is_dynamic
                && walker.child(heading, Role::Parameters).is_none();
            let function = walker.b.function(id);
            (function.generics, function.returns, function.is_getter) =
                (generics, returns, is_getter);
            function.variadic |= is_getter;
            function.is_prototype = routine.is_prototype;
            (function.is_extension, function.is_singleton) =
                (is_method && frame.is_extension, frame.is_singleton);
        });
        (self.b.returned, self.locals) = outer;
        let value = self.b.expr(Expr::Function(id));
        let key = if routine.is_constructor { CONSTRUCTOR } else { name };
        self.define(key, self.dialect.functions, value, Some(symbol), node);
        (value, symbol)
    }

    /// Defines a function that is called on a value of the type `of`, and also by its bare name.
    pub(crate) fn extension_routine(
        &mut self,
        routine: Routine<'_, 's>,
        of: Node,
    ) -> Option<ExprId> {
        let name = self.names(of).last().map_or(self.text(of), |&name| self.text(name));
        let (value, symbol) = self.inside(None, |walker| {
            walker.generics = walker.type_parameters(routine.node);
            let this = walker.instance_of(Some(of));
            let open = walker.b.new_type(TypeKind::Extension(this), None);
            // Only Kotlin's has the receiver as `this`.
            let (block, frame) = (walker.b.block, walker.frame);
            walker.enter_type(OpenType { this, ..open }, name);
            if walker.dialect.lone_parameter.is_none() {
                (walker.b.block, walker.frame) = (block, frame);
            }
            let generics = std::mem::take(&mut walker.generics);
            walker.b.shape_type(open, &generics, &[]);
            walker.frame.is_extension = true;
            walker.routine(routine)
        });
        self.define(routine.name, self.dialect.functions, value, Some(symbol), routine.node);
        None
    }

    pub(crate) fn lambda(&mut self, node: Node) -> ExprId {
        let id = self.b.new_function(None);
        let outer = std::mem::take(&mut self.b.returned);
        self.inside(None, |walker| {
            let heading = field(node, "declarator").unwrap_or(node);
            let lone = field(node, "parameters").filter(|&lone| walker.role(lone) == Role::Name);
            let mut parameters = walker.parameters_of(heading);
            parameters.extend(lone.map(Parameter::bare));
            walker.take_parameters(id, &parameters, true);
            if let Some(name) = walker.dialect.lone_parameter.filter(|_| parameters.is_empty()) {
                let value = walker.b.expr(Expr::Parameter(id, 0));
                walker.local(name, value);
            }
            let branch = walker.b.branch();
            let mut last = ExprId::UNKNOWN;
            for child in children(node).filter(|&child| child != heading && Some(child) != lone) {
                if walker.role(child) != Role::Parameters {
                    last = walker.expr(child);
                }
            }
            walker.b.end_branch(branch);
            walker.b.function(id).returns =
                if last == ExprId::NOTHING { ExprId::UNKNOWN } else { walker.copy(last) };
        });
        self.b.returned = outer;
        self.b.expr(Expr::Function(id))
    }
}
