use tree_sitter::Node;

use super::{Role, Walker};
use crate::tree::{any_field, field, has_token, tokens};
use crate::{CONSTRUCTOR, Expr, ExprId, FunctionId, Space, SymbolKind};

#[derive(Clone, Copy, Default)]
pub(super) struct Parameter<'t> {
    node: Option<Node<'t>>,
    name: Option<Node<'t>>,
    of: Option<Node<'t>>,
    default: Option<Node<'t>>,
    is_variadic: bool,
}

impl<'t> Parameter<'t> {
    pub(super) fn bare(name: Node<'t>) -> Self {
        Self { name: Some(name), ..Self::default() }
    }
}

impl Walker<'_, '_> {
    /// The parameters of a class, which its whole body sees.
    pub(super) fn primary_constructor(&mut self, list: Node, is_record: bool) {
        let mut parameters = Vec::new();
        self.collect_parameters(list, true, &mut parameters);
        let mut types = Vec::new();
        for parameter in &parameters {
            let (Some(name), Some(node)) = (parameter.name, parameter.node) else { continue };
            let is_field = is_record || has_token(node, "val") || has_token(node, "var");
            let symbol = is_field.then(|| self.symbol(SymbolKind::Field, name, node));
            let of = self.parameter_type(parameter);
            self.maybe(parameter.default);
            // A Java record's field is also a method.
            let space = if is_record { Space::Runtime } else { self.dialect.fields };
            self.define(self.text(name), space, of, symbol, node);
            types.push(self.b.named(self.text(name), of));
        }
        let id = self.b.new_function(None);
        self.shape_function(id, &parameters, &types);
        let value = self.b.expr(Expr::Function(id));
        self.define(CONSTRUCTOR, Space::Value, value, None, list);
    }

    pub(super) fn parameters_of<'t>(&self, heading: Node<'t>) -> Vec<Parameter<'t>> {
        let mut parameters = Vec::new();
        self.collect_parameters(heading, false, &mut parameters);
        parameters
    }

    fn collect_parameters<'t>(
        &self,
        node: Node<'t>,
        is_list: bool,
        found: &mut Vec<Parameter<'t>>,
    ) {
        let parts = tokens(node);
        let mut is_variadic = false;
        for (place, &part) in parts.iter().enumerate() {
            let next = parts.get(place + 1).copied();
            match self.role(part) {
                Role::Parameters => self.collect_parameters(part, true, found),
                Role::Parameter | Role::Declarator if self.text(part) != "void" => {
                    let mut parameter = self.parameter(part);
                    parameter.is_variadic |= std::mem::take(&mut is_variadic);
                    // Kotlin and Swift put a default beside its parameter.
                    let beside = next
                        .filter(|&next| self.text(next) == "=")
                        .and(parts.get(place + 2).copied());
                    parameter.default = parameter.default.or(beside);
                    found.push(parameter);
                }
                _ if !is_list => {}
                _ if self.text(part) == "vararg" => is_variadic = true,
                _ if self.text(part) == "..." => {
                    found.push(Parameter { is_variadic: true, ..Parameter::default() })
                }
                _ if self.text(part) == "params" && !part.is_named() => {
                    found.push(Parameter {
                        name: field(node, "name"),
                        of: field(node, "type"),
                        is_variadic: true,
                        ..Parameter::default()
                    });
                    break;
                }
                Role::Name if place == 0 || self.text(parts[place - 1]) != "=" => {
                    found.push(Parameter::bare(part))
                }
                _ => {}
            }
        }
    }

    fn parameter<'t>(&self, node: Node<'t>) -> Parameter<'t> {
        let (kind, of) = (node.kind(), self.type_child(node));
        let is_variadic =
            ["spread", "variadic", "splat"].iter().any(|start| kind.starts_with(start))
                || has_token(node, "...")
                || of.is_some_and(|of| of.kind() == "repeated_parameter_type");
        let default = any_field(node, &["default_value", "value"])
            .or_else(|| self.after_equals(&tokens(node)));
        Parameter { node: Some(node), name: self.declared_name(node), of, default, is_variadic }
    }

    fn parameter_type(&mut self, parameter: &Parameter) -> ExprId {
        let of = self.instance_of(parameter.of);
        match self.b.facts.expr(of) {
            Expr::Instance(class, items)
                if parameter.is_variadic
                    && matches!(self.b.facts.expr(class), Expr::Builtin(_)) =>
            {
                self.b.facts.list(items).first().copied().unwrap_or(of)
            }
            _ => of,
        }
    }

    pub(super) fn take_parameters(
        &mut self,
        id: FunctionId,
        parameters: &[Parameter],
        is_lambda: bool,
    ) {
        let mut types = Vec::new();
        for (place, parameter) in (0..).zip(parameters) {
            let mut of = self.parameter_type(parameter);
            if is_lambda && of == ExprId::UNKNOWN {
                of = self.b.expr(Expr::Parameter(id, place));
            }
            self.maybe(parameter.default);
            let name = parameter.name.map_or("", |name| self.text(name));
            let external = parameter
                .node
                .filter(|_| self.dialect.has_labels)
                .and_then(|node| field(node, "external_name"));
            types.push(self.b.named(
                external.map_or(name.trim_start_matches('$'), |label| self.text(label)),
                of,
            ));
            let value = if parameter.is_variadic { self.b.builtin("Array", &[of]) } else { of };
            if !name.is_empty() {
                self.local(name, value);
            }
            if let (Some(node), Some(name)) = (
                parameter.node.filter(|node| node.kind() == "property_promotion_parameter"),
                parameter.name,
            ) {
                self.promote(node, name, of);
            }
        }
        let takes_receiver = self.frame.is_extension
            && parameters
                .first()
                .and_then(|first| first.node)
                .is_some_and(|first| self.is_marked(first, &["this"]));
        self.b.function(id).takes_receiver = takes_receiver;
        let own = usize::from(takes_receiver);
        self.shape_function(id, &parameters[own..], &types[own..]);
    }

    fn shape_function(&mut self, id: FunctionId, parameters: &[Parameter], types: &[ExprId]) {
        // Scala's later lists are other calls.
        let is_curried = |parameter: &Parameter| {
            let before = parameter
                .node
                .and_then(|node| self.b.source.get(..node.start_byte()))
                .unwrap_or_default();
            let before =
                before.trim_end().trim_end_matches("implicit").trim_end_matches("using").trim_end();
            before.strip_suffix('(').is_some_and(|before| before.trim_end().ends_with(')'))
                && self.dialect.reading_calls
        };
        let count = parameters.iter().position(is_curried).unwrap_or(parameters.len());
        let required = parameters[..count]
            .iter()
            .filter(|each| each.default.is_none() && !each.is_variadic)
            .count();
        let types = self.b.list(&types[..count.min(types.len())]);
        let function = self.b.function(id);
        (function.parameters, function.required) = (types, required as u32);
        function.variadic = parameters.iter().any(|each| each.is_variadic);
    }
}
