//! TypeScript's types, lowered to instances.

use oxc_ast::ast::{self, TSLiteral, TSSignature, TSTupleElement, TSType, TSTypeName};

use super::function::shape;
use super::{Reader, key_name, span};
use crate::builder::{Declaration, OpenType};
use crate::{BlockKind, Expr, ExprId, SiteKind, Space, SymbolKind, TypeKind};

impl Reader<'_, '_> {
    pub(super) fn annotation(&mut self, annotation: Option<&ast::TSTypeAnnotation>) -> ExprId {
        annotation
            .map_or(ExprId::UNKNOWN, |annotation| self.instance_of(&annotation.type_annotation))
    }

    pub(super) fn type_arguments(
        &mut self,
        arguments: Option<&ast::TSTypeParameterInstantiation>,
    ) -> Vec<ExprId> {
        arguments.map(|arguments| self.instances_of(&arguments.params)).unwrap_or_default()
    }

    fn instances_of(&mut self, types: &[TSType]) -> Vec<ExprId> {
        types.iter().map(|each| self.instance_of(each)).collect()
    }

    pub(super) fn instance_of(&mut self, node: &TSType) -> ExprId {
        match node {
            TSType::TSAnyKeyword(_) | TSType::TSUnknownKeyword(_) | TSType::TSObjectKeyword(_) => {
                ExprId::UNKNOWN
            }
            TSType::TSNullKeyword(_)
            | TSType::TSUndefinedKeyword(_)
            | TSType::TSVoidKeyword(_)
            | TSType::TSNeverKeyword(_) => ExprId::NOTHING,
            TSType::TSThisType(_) => self.this.map_or(ExprId::UNKNOWN, |(class, _)| class.this),
            TSType::TSParenthesizedType(inner) => self.instance_of(&inner.type_annotation),
            TSType::TSTypeReference(reference) => self.type_reference(reference),
            TSType::TSArrayType(array) => {
                let item = self.instance_of(&array.element_type);
                self.b.builtin("Array", &[item])
            }
            TSType::TSTupleType(tuple) => {
                let items: Vec<_> =
                    tuple.element_types.iter().map(|item| self.tuple_item(item)).collect();
                self.b.tuple(&items)
            }
            TSType::TSNamedTupleMember(member) => self.tuple_item(&member.element_type),
            TSType::TSUnionType(union) => {
                let options = self.instances_of(&union.types);
                self.b.union(&options)
            }
            TSType::TSIntersectionType(intersection) => {
                let parts = self.instances_of(&intersection.types);
                self.b.intersection(&parts)
            }
            TSType::TSConditionalType(choice) => self.in_block(BlockKind::Local, |reader| {
                let parts = [
                    &choice.check_type,
                    &choice.extends_type,
                    &choice.true_type,
                    &choice.false_type,
                ];
                let parts = parts.map(|part| reader.instance_of(part));
                reader.b.union(&parts[2..])
            }),
            TSType::TSInferType(infer) => self.b.declare_generic(&infer.type_parameter.name.name).1,
            TSType::TSTypeOperatorType(operation) => {
                let operand = self.instance_of(&operation.type_annotation);
                if operation.operator == ast::TSTypeOperatorOperator::Readonly {
                    operand
                } else {
                    ExprId::FOREIGN
                }
            }
            TSType::TSIndexedAccessType(access) => {
                let of = self.instance_of(&access.object_type);
                match &access.index_type {
                    TSType::TSLiteralType(key)
                        if let TSLiteral::StringLiteral(key) = &key.literal =>
                    {
                        self.b.member(of, &key.value, Space::Value)
                    }
                    _ => self.b.send(of, "[]"),
                }
            }
            TSType::TSTypeQuery(query) => query
                .expr_name
                .as_ts_type_name()
                .map_or(ExprId::UNKNOWN, |name| self.type_name(name, Space::Value)),
            TSType::TSFunctionType(function) => {
                self.signature(shape!(function, Some(&function.return_type)), None)
            }
            TSType::TSConstructorType(function) => {
                self.signature(shape!(function, Some(&function.return_type)), None)
            }
            TSType::TSTypeLiteral(literal) => {
                let open = self.b.new_type(TypeKind::Abstract, None);
                self.signatures(open, &literal.members, false);
                self.unnamed_instance(open, &[])
            }
            TSType::TSMappedType(mapped) => self.in_block(BlockKind::Local, |reader| {
                reader.b.declare_generic(&mapped.key.name);
                let open = reader.b.new_type(TypeKind::Abstract, None);
                mapped.type_annotation.iter().for_each(|item| reader.index_signature(open, item));
                // `{ [K in keyof T]: … }` has the members of `T`.
                let source = match &mapped.constraint {
                    TSType::TSTypeOperatorType(keys) => reader.instance_of(&keys.type_annotation),
                    _ => ExprId::NOTHING,
                };
                reader.unnamed_instance(open, &[source])
            }),
            TSType::TSImportType(import) => {
                let module = self.imported(&import.source);
                let Some(ast::TSImportTypeQualifier::Identifier(name)) = &import.qualifier else {
                    return module;
                };
                let class = self.b.member(module, &name.name, Space::Type);
                self.base(class, import.type_arguments.as_deref(), SiteKind::Reference)
            }
            _ => ExprId::FOREIGN,
        }
    }

    fn tuple_item(&mut self, item: &TSTupleElement) -> ExprId {
        match item {
            TSTupleElement::TSOptionalType(optional) => self.instance_of(&optional.type_annotation),
            TSTupleElement::TSRestType(rest) => {
                let all = self.instance_of(&rest.type_annotation);
                self.b.send(all, "[]")
            }
            other => other.as_ts_type().map_or(ExprId::UNKNOWN, |item| self.instance_of(item)),
        }
    }

    fn type_reference(&mut self, reference: &ast::TSTypeReference) -> ExprId {
        let class = self.type_name(&reference.type_name, Space::Type);
        let arguments = self.type_arguments(reference.type_arguments.as_deref());
        let name = self.b.facts.last_name(class).map(|name| self.b.facts.name(name));
        match (name, &arguments[..]) {
            (Some("ReturnType" | "InstanceType"), &[callee]) => {
                self.b.expr(Expr::Call(callee, Default::default()))
            }
            (Some("Awaited"), &[value]) => self.awaited(value),
            _ => self.b.instance(class, &arguments),
        }
    }

    pub(super) fn type_name(&mut self, name: &TSTypeName, space: Space) -> ExprId {
        let (target, offset) = match name {
            TSTypeName::IdentifierReference(id) => (self.b.lookup(&id.name, space), id.span.start),
            TSTypeName::QualifiedName(path) => {
                let of = self.type_name(&path.left, space);
                (self.b.member(of, &path.right.name, space), path.right.span.start)
            }
            TSTypeName::ThisExpression(_) => {
                return self.this.map_or(ExprId::UNKNOWN, |(_, this)| this);
            }
        };
        self.b.reference(target, offset)
    }

    /// Binds them in the open block.
    pub(super) fn type_parameters(
        &mut self,
        parameters: Option<&ast::TSTypeParameterDeclaration>,
    ) -> Vec<ExprId> {
        let mut instances = Vec::new();
        for parameter in parameters.iter().flat_map(|all| &all.params) {
            let (id, instance) = self.b.declare_generic(&parameter.name.name);
            let bound = parameter.constraint.as_ref().map(|bound| self.instance_of(bound));
            let default = parameter
                .default
                .as_ref()
                .map_or(ExprId::UNKNOWN, |default| self.instance_of(default));
            let generic = self.b.generic(id);
            (generic.bounds, generic.default) = (Vec::from_iter(bound), default);
            self.generics.push(instance);
            instances.push(instance);
        }
        instances
    }

    pub(super) fn type_alias(&mut self, alias: &ast::TSTypeAliasDeclaration) {
        let symbol = self.named(SymbolKind::Type, &alias.id, alias, None);
        let outer = self.b.enter_symbol(Some(symbol));
        let value = self.in_block(BlockKind::Local, |reader| {
            let generics = reader.type_parameters(alias.type_parameters.as_deref());
            if let TSType::TSTypeLiteral(literal) = &alias.type_annotation {
                let open = reader.b.new_type(TypeKind::Abstract, Some(symbol));
                reader.b.shape_type(open, &generics, &[]);
                reader.signatures(open, &literal.members, true);
                return open.class;
            }
            let of = reader.instance_of(&alias.type_annotation);
            reader.b.alias(Some(symbol), &generics, of)
        });
        self.b.within = outer;
        self.b.define(self.b.block, &alias.id.name, Space::Type, value, Some(symbol));
    }

    /// Gives its name.
    pub(super) fn interface(&mut self, interface: &ast::TSInterfaceDeclaration) -> String {
        let symbol = self.named(
            SymbolKind::Interface,
            &interface.id,
            interface,
            Some(interface.body.span.start),
        );
        let outer = self.b.enter_symbol(Some(symbol));
        let value = self.in_block(BlockKind::Local, |reader| {
            let generics = reader.type_parameters(interface.type_parameters.as_deref());
            let extend = |base: &ast::TSInterfaceHeritage| {
                let class = reader.type_name(&base.type_name, Space::Type);
                reader.base(class, base.type_arguments.as_deref(), SiteKind::Extends)
            };
            let bases: Vec<_> = interface.extends.iter().map(extend).collect();
            let open = reader.b.new_type(TypeKind::Abstract, Some(symbol));
            reader.b.shape_type(open, &generics, &bases);
            reader.signatures(open, &interface.body.body, true);
            open.class
        });
        self.b.within = outer;
        self.b.define(self.b.block, &interface.id.name, Space::Type, value, Some(symbol));
        interface.id.name.to_string()
    }

    fn signatures(&mut self, open: OpenType, members: &[TSSignature], are_symbols: bool) {
        let outer = self.this.replace((open, open.this));
        let mut previous = None;
        for member in members {
            let (key, kind) = match member {
                TSSignature::TSPropertySignature(property) => {
                    (Some(&property.key), SymbolKind::Field)
                }
                TSSignature::TSMethodSignature(method) => (Some(&method.key), SymbolKind::Method),
                _ => (None, SymbolKind::Method),
            };
            let name = key.and_then(key_name);
            // Overloads share the symbol of their first.
            let symbol = match (previous.take(), key.zip(name.as_deref()).filter(|_| are_symbols)) {
                (Some((earlier, symbol)), _) if earlier == name => symbol,
                (_, named) => named.map(|(key, name)| {
                    self.symbol(Declaration::new(kind, name, span(key).start, span(member)), None)
                }),
            };
            let value = match member {
                TSSignature::TSPropertySignature(property) => {
                    self.in_symbol(symbol, |r| r.annotation(property.type_annotation.as_deref()))
                }
                TSSignature::TSMethodSignature(method) => self.signature(shape!(method), symbol),
                TSSignature::TSCallSignatureDeclaration(call) => self.signature(shape!(call), None),
                TSSignature::TSConstructSignatureDeclaration(call) => {
                    self.signature(shape!(call), None)
                }
                TSSignature::TSIndexSignature(index) => {
                    self.index_signature(open, &index.type_annotation.type_annotation);
                    continue;
                }
            };
            if matches!(member, TSSignature::TSMethodSignature(method) if method.kind == ast::TSMethodSignatureKind::Get)
            {
                self.make_getter(value);
            }
            if let Some(name) = name.as_deref().or(key.is_none().then_some("()")) {
                self.b.define(open.members, name, Space::Value, value, symbol);
            }
            previous = Some((name, symbol));
        }
        self.this = outer;
    }

    pub(super) fn index_signature(&mut self, open: OpenType, item: &TSType) {
        let item = self.instance_of(item);
        let getter = self.b.function_type(&[], item);
        self.b.define(open.members, "[]", Space::Value, getter, None);
    }
}
