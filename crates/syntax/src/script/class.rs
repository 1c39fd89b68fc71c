//! Classes and object literals.

use oxc_ast::ast::{
    self, ClassElement, Expression, MethodDefinitionKind, ObjectPropertyKind, PropertyKind,
};

use super::{Reader, key_name, span};
use crate::builder::{Declaration, OpenType};
use crate::{BlockKind, Expr, ExprId, SiteKind, Space, SymbolId, SymbolKind, TypeKind};

/// In a larger object, plain data is not worth a binding.
const MAX_DATA_PROPERTIES: usize = 24;

impl Reader<'_, '_> {
    /// Gives its name.
    pub(super) fn class_declaration(&mut self, class: &ast::Class) -> Option<String> {
        let id = class.id.as_ref()?;
        let symbol = self.named(SymbolKind::Class, id, class, Some(class.body.span.start));
        let value = self.class(class, Some(symbol));
        self.b.define(self.b.block, &id.name, Space::Any, value, Some(symbol));
        Some(id.name.to_string())
    }

    pub(super) fn class(&mut self, class: &ast::Class, symbol: Option<SymbolId>) -> ExprId {
        let (outer_symbol, outer_this) = (self.b.enter_symbol(symbol), self.this);
        class.decorators.iter().for_each(|decorator| self.decorator(decorator));
        let value = self.in_block(BlockKind::Local, |reader| {
            let generics = reader.type_parameters(class.type_parameters.as_deref());
            let mut bases = Vec::new();
            if let Some(heritage) = &class.heritage {
                let base = reader.expr(&heritage.expression);
                bases.push(reader.base(
                    base,
                    heritage.type_arguments.as_deref(),
                    SiteKind::Extends,
                ));
            }
            for interface in &class.implements {
                let base = reader.type_name(&interface.expression, Space::Type);
                bases.push(reader.base(
                    base,
                    interface.type_arguments.as_deref(),
                    SiteKind::Implements,
                ));
            }
            let open = reader.b.new_type(TypeKind::Concrete, symbol);
            reader.b.shape_type(open, &generics, &bases);
            for (place, element) in class.body.body.iter().enumerate() {
                reader.element(open, element, class.body.body.get(place + 1));
            }
            open.class
        });
        (self.b.within, self.this) = (outer_symbol, outer_this);
        value
    }

    pub(super) fn base(
        &mut self,
        class: ExprId,
        arguments: Option<&ast::TSTypeParameterInstantiation>,
        kind: SiteKind,
    ) -> ExprId {
        let arguments = self.type_arguments(arguments);
        let base = self.b.instance(class, &arguments);
        self.b.mark_base(base, kind);
        base
    }

    fn element(&mut self, class: OpenType, element: &ClassElement, next: Option<&ClassElement>) {
        let this = if element.r#static() { class.class } else { class.this };
        self.this = Some((class, this));
        let name = element.property_key().and_then(key_name);
        let offset = element.property_key().map_or(0, |key| span(key).start);
        let named =
            |kind| name.as_deref().map(|name| Declaration::new(kind, name, offset, span(element)));
        let (symbol, value) = match element {
            ClassElement::MethodDefinition(method) => {
                if method.value.body.is_none()
                    && next.and_then(ClassElement::property_key).and_then(key_name) == name
                {
                    self.overloads_start.get_or_insert(method.span.start);
                    return;
                }
                let body_start = method.value.body.as_ref().map(|body| body.span.start);
                let symbol = named(SymbolKind::Method).map(|named| self.symbol(named, body_start));
                self.in_symbol(symbol, |reader| {
                    method.decorators.iter().for_each(|each| reader.decorator(each))
                });
                let value = self.function(&method.value, symbol, self.this);
                match method.kind {
                    MethodDefinitionKind::Set => return,
                    MethodDefinitionKind::Get => self.make_getter(value),
                    _ => {}
                }
                (symbol, value)
            }
            ClassElement::PropertyDefinition(property) => {
                let Some(named) = named(SymbolKind::Field) else {
                    return property.value.iter().for_each(|v| _ = self.expr(v));
                };
                let (symbol, value) = match &property.value {
                    Some(value) => self.initializer(named, true, value),
                    None => (Some(self.symbol(named, None)), ExprId::NOTHING),
                };
                let declared = self.in_symbol(symbol, |reader| {
                    property.decorators.iter().for_each(|each| reader.decorator(each));
                    reader.annotation(property.type_annotation.as_deref())
                });
                self.b.expect(value, declared);
                (symbol, self.b.or(declared, value))
            }
            ClassElement::AccessorProperty(property) => {
                let declared = self.annotation(property.type_annotation.as_deref());
                let value =
                    property.value.as_ref().map_or(ExprId::UNKNOWN, |value| self.expr(value));
                (None, self.b.or(declared, value))
            }
            ClassElement::StaticBlock(block) => {
                return self.in_block(BlockKind::Function, |reader| reader.statements(&block.body));
            }
            ClassElement::TSIndexSignature(index) => {
                return self.index_signature(class, &index.type_annotation.type_annotation);
            }
        };
        name.iter()
            .for_each(|name| self.b.define(class.members, name, Space::Value, value, symbol));
    }

    pub(super) fn make_getter(&mut self, value: ExprId) {
        if let Some(function) = self.b.closure(value) {
            self.b.function(function).is_getter = true;
        }
    }

    pub(super) fn object(&mut self, object: &ast::ObjectExpression) -> ExprId {
        let open = self.b.new_type(TypeKind::Concrete, None);
        let mut bases = Vec::new();
        for property in &object.properties {
            let property = match property {
                ObjectPropertyKind::ObjectProperty(property) => property,
                ObjectPropertyKind::SpreadProperty(spread) => {
                    bases.insert(0, self.expr(&spread.argument));
                    continue;
                }
            };
            let Some(name) = key_name(&property.key) else {
                property.key.as_expression().map(|key| self.expr(key));
                self.expr(&property.value);
                continue;
            };
            let named = Declaration::new(
                SymbolKind::Method,
                &name,
                span(&property.key).start,
                span(&**property),
            );
            let (symbol, value) = match &property.value {
                Expression::FunctionExpression(function) => {
                    let symbol =
                        self.symbol(named, function.body.as_ref().map(|body| body.span.start));
                    (Some(symbol), self.function(function, Some(symbol), Some((open, open.this))))
                }
                other => self.initializer(named, false, other),
            };
            if property.kind == PropertyKind::Get {
                self.make_getter(value);
            }
            if property.kind != PropertyKind::Set
                && (value != ExprId::FOREIGN || object.properties.len() <= MAX_DATA_PROPERTIES)
            {
                self.b.define(open.members, &name, Space::Value, value, symbol);
            }
        }
        self.unnamed_instance(open, &bases)
    }

    /// An instance of a type that has no name, and so has the type parameters around it.
    pub(super) fn unnamed_instance(&mut self, open: OpenType, bases: &[ExprId]) -> ExprId {
        self.b.shape_type(open, &self.generics, bases);
        let generics = self.b.list(&self.generics);
        self.b.expr(Expr::Instance(open.class, generics))
    }
}
