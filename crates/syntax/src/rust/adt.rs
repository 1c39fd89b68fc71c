//! Structs, unions and enums.

use ra_ap_syntax::AstNode;
use ra_ap_syntax::ast::{self, FieldList, HasAttrs, HasGenericParams, HasName};

use super::Reader;
use crate::builder::OpenType;
use crate::{BlockKind, Expr, ExprId, Space, SymbolId, SymbolKind, TypeKind};

/// Derivable traits whose methods say nothing of a type.
const PLAIN: [&str; 7] = ["Debug", "Copy", "PartialEq", "Eq", "PartialOrd", "Ord", "Hash"];

impl Reader<'_, '_> {
    pub(super) fn record_type(
        &mut self,
        kind: SymbolKind,
        node: &(impl HasName + HasAttrs + HasGenericParams),
        fields: Option<FieldList>,
    ) -> Option<()> {
        let braces =
            fields.as_ref().filter(|fields| matches!(fields, FieldList::RecordFieldList(_)));
        let (symbol, name) = self.symbol(kind, node, braces.map(AstNode::syntax))?;
        let (class, constructor) = self.inside(BlockKind::Local, Some(symbol), |reader| {
            let (open, generics, instance) = reader.open_type(node, symbol);
            (open.class, reader.fields(open, fields, &generics, instance, symbol))
        });
        constructor.and_then(|constructor| self.define(&name, Space::Value, constructor, symbol));
        self.define(&name, Space::Type, class, symbol)
    }

    /// A variant with named fields is a type that extends its enum.
    pub(super) fn enumeration(&mut self, node: &ast::Enum) -> Option<()> {
        let variants = node.variant_list();
        let (symbol, name) =
            self.symbol(SymbolKind::Enum, node, variants.as_ref().map(AstNode::syntax))?;
        let class = self.inside(BlockKind::Local, Some(symbol), |reader| {
            let (open, generics, instance) = reader.open_type(node, symbol);
            for variant in variants.iter().flat_map(ast::VariantList::variants) {
                let Some((symbol, name)) = reader.symbol(SymbolKind::Variant, &variant, None)
                else {
                    continue;
                };
                let own = reader.b.new_type(TypeKind::Concrete, None);
                reader.b.shape_type(own, &generics, &[instance]);
                let outer = reader.b.enter_symbol(Some(symbol));
                let constructor =
                    reader.fields(own, variant.field_list(), &generics, instance, symbol);
                reader.b.within = outer;
                let (space, value) =
                    constructor.map_or((Space::Type, own.class), |value| (Space::Value, value));
                reader.b.define(open.members, &name, space, value, Some(symbol));
            }
            open.class
        });
        self.define(&name, Space::Type, class, symbol)
    }

    /// Gives the type, its parameters and an instance of it.
    fn open_type(
        &mut self,
        node: &(impl HasAttrs + HasGenericParams),
        symbol: SymbolId,
    ) -> (OpenType, Vec<ExprId>, ExprId) {
        self.types.insert(self.b.facts.name(self.b.facts.symbol(symbol).name).to_owned(), symbol);
        let generics = self.type_parameters(node);
        let open = self.b.new_type(TypeKind::Concrete, Some(symbol));
        let mut bases = Vec::new();
        for attribute in node.attrs().map(|attribute| attribute.to_string()) {
            let derived = attribute
                .split("derive(")
                .skip(1)
                .flat_map(|list| list.split(')').next())
                .flat_map(|list| list.split(','));
            // A derive macro has the name of its trait, and is imported with it.
            for path in
                derived.map(str::trim).filter(|path| !path.is_empty() && !PLAIN.contains(path))
            {
                let mut steps = path.split("::").filter(|step| !step.is_empty());
                let first = self.b.lookup(steps.next().unwrap_or_default(), Space::Type);
                let class = steps.fold(first, |of, step| self.b.member(of, step, Space::Type));
                bases.push(self.b.instance(class, &[]));
            }
        }
        bases.push(self.b.builtin("Blanket", &[]));
        self.b.shape_type(open, &generics, &bases);
        let instance = self.b.instance(open.class, &generics);
        let class = self.b.expr(Expr::ClassOf(instance));
        self.b.define(self.b.block, "Self", Space::Type, class, None);
        (open, generics, instance)
    }

    /// Binds the fields, and gives what the name means as a value, unless the fields have names.
    fn fields(
        &mut self,
        open: OpenType,
        fields: Option<FieldList>,
        generics: &[ExprId],
        instance: ExprId,
        symbol: SymbolId,
    ) -> Option<ExprId> {
        match fields {
            None => Some(instance),
            Some(FieldList::RecordFieldList(list)) => {
                for field in list.fields() {
                    let Some((symbol, name)) = self.symbol(SymbolKind::Field, &field, None) else {
                        continue;
                    };
                    let outer = self.b.enter_symbol(Some(symbol));
                    let value = self.instance_of(field.ty());
                    self.b.within = outer;
                    self.b.define(open.members, &name, Space::Field, value, Some(symbol));
                }
                None
            }
            Some(FieldList::TupleFieldList(list)) => {
                let types: Vec<_> =
                    list.fields().map(|field| self.instance_of(field.ty())).collect();
                for (place, &value) in types.iter().enumerate() {
                    self.b.define(open.members, &place.to_string(), Space::Field, value, None);
                }
                let constructor = self.b.function_type(&types, instance);
                let (id, generics) = (self.b.closure(constructor)?, self.b.list(generics));
                let function = self.b.function(id);
                (function.symbol, function.generics) = (Some(symbol), generics);
                Some(constructor)
            }
        }
    }
}
