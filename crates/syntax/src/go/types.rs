//! Types, lowered to instances. A pointer is the value that it points to.

use tree_sitter::Node;

use super::Reader;
use crate::builder::OpenType;
use crate::tree::{children, field, fields};
use crate::{ExprId, SiteKind, Space, SymbolKind, TypeKind};

impl Reader<'_, '_> {
    pub(super) fn instance_of(&mut self, node: Option<Node>) -> ExprId {
        let Some(node) = node else { return ExprId::UNKNOWN };
        let mut container = |name, parts: &[&str]| {
            let arguments: Vec<_> =
                parts.iter().map(|part| self.instance_of(field(node, part))).collect();
            self.b.builtin(name, &arguments)
        };
        match node.kind() {
            "slice_type" | "array_type" | "implicit_length_array_type" => {
                container("Slice", &["element"])
            }
            "map_type" => container("Map", &["key", "value"]),
            "channel_type" => container("Chan", &["value"]),
            "pointer_type" | "parenthesized_type" | "type_elem" | "type_constraint"
            | "negated_type" => {
                let options: Vec<_> =
                    children(node).map(|inner| self.instance_of(Some(inner))).collect();
                self.b.union(&options)
            }
            "function_type" => self.function(node, None),
            "struct_type" | "interface_type" => {
                let open = self.b.new_type(TypeKind::Concrete, None);
                let bases = self.members(open, node, false);
                self.b.shape_type(open, &[], &bases);
                self.b.instance(open.class, &[])
            }
            _ => {
                let generic = Some(node).filter(|node| node.kind() == "generic_type");
                let class =
                    self.expr(generic.and_then(|generic| field(generic, "type")).or(Some(node)));
                let arguments = self.type_arguments(node);
                self.b.instance(class, &arguments)
            }
        }
    }

    pub(super) fn type_arguments(&mut self, node: Node) -> Vec<ExprId> {
        field(node, "type_arguments")
            .into_iter()
            .flat_map(children)
            .map(|each| self.instance_of(Some(each)))
            .collect()
    }

    /// Binds them in the open block.
    pub(super) fn type_parameters(&mut self, node: Node) -> Vec<ExprId> {
        let mut instances = Vec::new();
        for group in field(node, "type_parameters").into_iter().flat_map(children) {
            let bound = self.instance_of(field(group, "type"));
            for name in fields(group, "name") {
                let (id, instance) = self.b.declare_generic(self.text(name));
                self.b.generic(id).bounds.push(bound);
                instances.push(instance);
            }
        }
        instances
    }

    pub(super) fn type_declaration(&mut self, node: Node) -> Option<()> {
        let (name, body) = (field(node, "name")?, field(node, "type")?);
        let (kind, type_kind) = match body.kind() {
            "struct_type" => (SymbolKind::Struct, TypeKind::Concrete),
            "interface_type" => (SymbolKind::Interface, TypeKind::Abstract),
            _ => (SymbolKind::Type, TypeKind::Concrete),
        };
        let symbol = self.symbol(kind, name, node, None);
        let value = self.inside(Some(symbol), |reader| {
            let generics = reader.type_parameters(node);
            if node.kind() == "type_alias" {
                let of = reader.instance_of(Some(body));
                return reader.b.alias(Some(symbol), &generics, of);
            }
            let open = reader.b.new_type(type_kind, Some(symbol));
            let mut bases = Vec::new();
            match body.kind() {
                "struct_type" | "interface_type" => bases = reader.members(open, body, true),
                "function_type" => {
                    let call = reader.instance_of(Some(body));
                    reader.b.define(open.members, "()", Space::Value, call, None);
                }
                _ => bases.push(reader.instance_of(Some(body))),
            }
            reader.b.shape_type(open, &generics, &bases);
            open.class
        });
        self.b.define(self.b.block, self.text(name), Space::Value, value, Some(symbol));
        Some(())
    }

    /// Binds a struct's fields or an interface's methods, and gives what it embeds.
    fn members(&mut self, open: OpenType, body: Node, are_symbols: bool) -> Vec<ExprId> {
        let list =
            children(body).find(|inner| inner.kind() == "field_declaration_list").unwrap_or(body);
        let mut bases = Vec::new();
        for member in children(list) {
            let names = fields(member, "name");
            if names.is_empty() {
                let base = self.instance_of(field(member, "type").or(Some(member)));
                self.b.mark_base(base, SiteKind::Extends);
                if let Some(name) =
                    self.b.facts.last_name(base).map(|name| self.b.facts.name(name).to_owned())
                {
                    self.b.define(open.members, &name, Space::Value, base, None);
                }
                bases.push(base);
            }
            let is_method = member.kind() == "method_elem";
            for name in names {
                let kind = if is_method { SymbolKind::Method } else { SymbolKind::Field };
                let symbol = are_symbols.then(|| self.symbol(kind, name, member, None));
                let outer = self.b.enter_symbol(symbol);
                let value = if is_method {
                    self.function(member, symbol)
                } else {
                    self.instance_of(field(member, "type"))
                };
                self.b.within = outer;
                self.b.define(open.members, self.text(name), Space::Value, value, symbol);
            }
        }
        bases
    }
}
