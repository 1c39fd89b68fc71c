use tree_sitter::Node;

use super::Reader;
use crate::tree::{children, field, fields};
use crate::{BindingKind, BlockId, BlockKind, Expr, ExprId};

impl Reader<'_, '_> {
    pub(super) fn statement(&mut self, node: Node) {
        match node.kind() {
            "package_clause" => {
                let name = self.b.name(children(node).next().map_or("", |name| self.text(name)));
                self.b.facts.blocks[BlockId::FILE.index()].kind = BlockKind::Module(name);
            }
            "import_spec" => _ = self.import(node),
            "function_declaration" => _ = self.function_declaration(node),
            "method_declaration" => _ = self.method(node),
            "type_spec" | "type_alias" => _ = self.type_declaration(node),
            "var_spec" => self.variables(node, &mut ExprId::default()),
            "const_declaration" => {
                let mut implied = ExprId::UNKNOWN;
                children(node).for_each(|line| self.variables(line, &mut implied));
            }
            "short_var_declaration" | "receive_statement" => {
                let count = field(node, "left").map_or(0, |names| children(names).count());
                let values = self.assigned(field(node, "right"), count);
                self.declare(node, values);
            }
            "range_clause" => {
                let over = self.expr(field(node, "right"));
                let values = ["key", "item"].map(|part| self.b.send(over, part));
                self.declare(node, values);
            }
            "type_switch_statement" => self.inside(None, |reader| reader.type_switch(node)),
            "block"
            | "if_statement"
            | "for_statement"
            | "expression_switch_statement"
            | "expression_case"
            | "default_case"
            | "communication_case" => {
                self.inside(None, |reader| children(node).for_each(|inner| reader.statement(inner)))
            }
            kind if kind.ends_with("_statement")
                || kind.ends_with("_list")
                || kind.ends_with("_declaration")
                || matches!(kind, "for_clause" | "ERROR") =>
            {
                children(node).for_each(|inner| self.statement(inner));
            }
            _ => _ = self.expr(Some(node)),
        }
    }

    /// The value that each of `count` names gets.
    pub(super) fn assigned(&mut self, right: Option<Node>, count: usize) -> Vec<ExprId> {
        let mut values: Vec<_> = match right {
            Some(list) if list.kind() == "expression_list" => {
                children(list).map(|each| self.expr(Some(each))).collect()
            }
            only => vec![self.expr(only)],
        };
        if let ([several], 2..) = (&values[..], count) {
            return (0..count as u32)
                .map(|place| self.b.expr(Expr::Nth(*several, place)))
                .collect();
        }
        values.resize(count, ExprId::UNKNOWN);
        values
    }

    /// Binds the names on the left of `:=`.
    fn declare(&mut self, node: Node, values: impl IntoIterator<Item = ExprId>) {
        let Some(names) = field(node, "left") else { return };
        let declares = names.next_sibling().is_some_and(|operator| operator.kind() == ":=");
        for (name, value) in children(names).zip(values) {
            if declares {
                self.b.bind(self.text(name), BindingKind::Declared, value);
            } else {
                self.expr(Some(name));
            }
        }
    }

    fn type_switch(&mut self, node: Node) {
        field(node, "initializer").into_iter().for_each(|first| self.statement(first));
        let subject = self.expr(field(node, "value"));
        let alias = field(node, "alias").map(|alias| self.text(alias));
        for case in children(node).filter(|inner| inner.kind().ends_with("_case")) {
            self.inside(None, |reader| {
                let types: Vec<_> = fields(case, "type")
                    .into_iter()
                    .map(|of| reader.instance_of(Some(of)))
                    .collect();
                let value = if let [only] = types[..] { only } else { subject };
                alias.map(|alias| reader.b.bind(alias, BindingKind::Declared, value));
                children(case)
                    .filter(|inner| inner.kind() == "statement_list")
                    .for_each(|body| reader.statement(body));
            });
        }
    }
}
