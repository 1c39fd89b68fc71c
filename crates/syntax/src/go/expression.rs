use tree_sitter::Node;

use super::Reader;
use crate::tree::{children, field, start};
use crate::{Expr, ExprId, Space};

impl Reader<'_, '_> {
    pub(super) fn expr(&mut self, node: Option<Node>) -> ExprId {
        let Some(node) = node else { return ExprId::UNKNOWN };
        match node.kind() {
            "identifier"
            | "type_identifier"
            | "package_identifier"
            | "selector_expression"
            | "qualified_type" => {
                let (target, offset) = self.callee(node);
                self.b.reference(target, offset)
            }
            "call_expression" => self.call(node).unwrap_or_default(),
            "func_literal" => self.function(node, None),
            "nil" => ExprId::NOTHING,
            "composite_literal" => {
                let instance = self.instance_of(field(node, "type"));
                let is_map = field(node, "type").is_some_and(|of| of.kind() == "map_type");
                field(node, "body")
                    .into_iter()
                    .for_each(|body| self.elements(body, instance, is_map));
                instance
            }
            "type_assertion_expression" | "type_conversion_expression" => {
                self.expr(field(node, "operand"));
                self.instance_of(field(node, "type"))
            }
            "unary_expression" => {
                let operand = self.expr(field(node, "operand"));
                if self.text(node).starts_with("<-") {
                    self.b.send(operand, "item")
                } else {
                    operand
                }
            }
            "index_expression" => {
                let of = self.expr(field(node, "operand"));
                self.expr(field(node, "index"));
                self.b.send(of, "item")
            }
            kind if kind.ends_with("_type") => {
                let instance = self.instance_of(Some(node));
                self.b.expr(Expr::ClassOf(instance))
            }
            kind => {
                let parts: Vec<_> = children(node).map(|inner| self.expr(Some(inner))).collect();
                match (kind, parts.first()) {
                    (
                        "parenthesized_expression"
                        | "slice_expression"
                        | "binary_expression"
                        | "literal_element",
                        Some(&first),
                    ) => first,
                    ("variadic_argument", Some(&all)) => self.b.send(all, "item"),
                    _ => ExprId::FOREIGN,
                }
            }
        }
    }

    /// An expression that is not yet a reference, and where its last name stands.
    fn callee(&mut self, node: Node) -> (ExprId, u32) {
        let (of, name) = match node.kind() {
            "selector_expression" => (field(node, "operand"), field(node, "field")),
            "qualified_type" => (field(node, "package"), field(node, "name")),
            kind if kind.ends_with("identifier") => {
                return (self.b.lookup(self.text(node), Space::Value), start(node));
            }
            _ => return (self.expr(Some(node)), start(node)),
        };
        let of = self.expr(of);
        name.map_or((ExprId::UNKNOWN, 0), |name| {
            (self.b.member(of, self.text(name), Space::Value), start(name))
        })
    }

    fn call(&mut self, node: Node) -> Option<ExprId> {
        let function = field(node, "function")?;
        let (mut callee, offset) = self.callee(function);
        let types = self.type_arguments(node);
        if !types.is_empty() {
            let types = self.b.list(&types);
            callee = self.b.expr(Expr::Apply(callee, types));
        }
        let arguments: Vec<_> =
            children(field(node, "arguments")?).map(|each| self.expr(Some(each))).collect();
        let call = self.b.call(callee, &arguments, offset);
        Some(match (self.text(function), arguments.first()) {
            ("make" | "new", Some(&class)) => self.b.instance(class, &[]),
            ("append", Some(&slice)) => slice,
            _ => call,
        })
    }

    /// The body of a composite literal. Outside a map, a key that is a bare name is a field.
    fn elements(&mut self, body: Node, instance: ExprId, is_map: bool) {
        for element in children(body) {
            let key = field(element, "key").and_then(|key| children(key).next());
            if let Some(name) = key.filter(|key| key.kind() == "identifier") {
                let member = self.b.member(instance, self.text(name), Space::Value);
                self.b.reference(member, start(name));
            }
            self.expr(key.filter(|key| key.kind() != "identifier" || is_map));
            match children(field(element, "value").unwrap_or(element)).next() {
                Some(inner) if inner.kind() == "literal_value" => {
                    let item = self.b.send(instance, "item");
                    self.elements(inner, item, false);
                }
                value => _ = self.expr(value),
            }
        }
    }
}
