//! Types and bounds, lowered to instances. A reference is the value that it refers to.

use ra_ap_syntax::ast::{
    self, GenericArg, GenericParam, HasGenericArgs, HasGenericParams, HasName, HasTypeBounds, Type,
};

use super::Reader;
use crate::{ExprId, Space};

impl Reader<'_, '_> {
    pub(super) fn instance_of(&mut self, node: Option<Type>) -> ExprId {
        let Some(node) = node else { return ExprId::UNKNOWN };
        match node {
            Type::PathType(named) => {
                named.path().map_or(ExprId::UNKNOWN, |path| self.path_instance(&path, Vec::new()))
            }
            Type::RefType(inner) => self.instance_of(inner.ty()),
            Type::PtrType(inner) => self.instance_of(inner.ty()),
            Type::ParenType(inner) => self.instance_of(inner.ty()),
            Type::ForType(inner) => self.instance_of(inner.ty()),
            Type::SliceType(slice) => self.slice_of(slice.ty()),
            Type::ArrayType(array) => self.slice_of(array.ty()),
            Type::TupleType(tuple) => {
                let items: Vec<_> =
                    tuple.fields().map(|item| self.instance_of(Some(item))).collect();
                self.b.tuple(&items)
            }
            Type::DynTraitType(object) => self.bounded(object.type_bound_list()),
            Type::ImplTraitType(opaque) => self.bounded(opaque.type_bound_list()),
            Type::FnPtrType(pointer) => {
                let parameters = pointer.param_list().into_iter().flat_map(|list| list.params());
                self.function_of(parameters.map(|parameter| parameter.ty()), pointer.ret_type())
            }
            Type::NeverType(_) => ExprId::NOTHING,
            _ => ExprId::UNKNOWN,
        }
    }

    fn slice_of(&mut self, item: Option<Type>) -> ExprId {
        let item = self.instance_of(item);
        self.b.builtin("Slice", &[item])
    }

    fn bounded(&mut self, list: Option<ast::TypeBoundList>) -> ExprId {
        let bounds = self.bounds(list);
        self.b.intersection(&bounds)
    }

    fn function_of(
        &mut self,
        parameters: impl Iterator<Item = Option<Type>>,
        returns: Option<ast::RetType>,
    ) -> ExprId {
        let parameters: Vec<_> = parameters.map(|parameter| self.instance_of(parameter)).collect();
        let returns = returns.map_or(ExprId::FOREIGN, |returns| self.instance_of(returns.ty()));
        self.b.function_type(&parameters, returns)
    }

    /// `named` are type arguments beyond those that the path gives.
    pub(super) fn path_instance(&mut self, path: &ast::Path, named: Vec<ExprId>) -> ExprId {
        let Some(segment) = path.segment() else { return ExprId::UNKNOWN };
        if let Some(list) = segment.parenthesized_arg_list() {
            return self
                .function_of(list.type_args().map(|parameter| parameter.ty()), segment.ret_type());
        }
        let (class, offset) = self.path(path, Space::Type);
        self.b.reference(class, offset);
        let mut arguments = self.type_arguments(segment.generic_arg_list());
        arguments.extend(named);
        self.b.instance(class, &arguments)
    }

    /// Without lifetimes, which type parameters leave out too.
    pub(super) fn type_arguments(&mut self, list: Option<ast::GenericArgList>) -> Vec<ExprId> {
        let read = |argument| match argument {
            GenericArg::TypeArg(argument) => Some(self.instance_of(argument.ty())),
            GenericArg::AssocTypeArg(argument) => {
                let value = self.instance_of(argument.ty());
                Some(self.b.named(argument.name_ref()?.text(), value))
            }
            GenericArg::ConstArg(_) => Some(ExprId::FOREIGN),
            GenericArg::LifetimeArg(_) => None,
        };
        list.into_iter().flat_map(|list| list.generic_args()).filter_map(read).collect()
    }

    pub(super) fn bounds(&mut self, list: Option<ast::TypeBoundList>) -> Vec<ExprId> {
        let types = list.into_iter().flat_map(|list| list.bounds()).filter_map(|bound| bound.ty());
        types.map(|bound| self.instance_of(Some(bound))).collect()
    }

    /// Binds them in the open block, with the bounds of the `where` clause.
    pub(super) fn type_parameters(&mut self, node: &impl HasGenericParams) -> Vec<ExprId> {
        let mut instances = Vec::new();
        for parameter in
            node.generic_param_list().into_iter().flat_map(|list| list.generic_params())
        {
            let (name, bounds, default) = match parameter {
                GenericParam::TypeParam(parameter) => {
                    (parameter.name(), parameter.type_bound_list(), parameter.default_type())
                }
                GenericParam::ConstParam(parameter) => (parameter.name(), None, None),
                GenericParam::LifetimeParam(_) => continue,
            };
            let name = name.map(|name| name.text().to_owned()).unwrap_or_default();
            let (id, instance) = self.b.declare_generic(&name);
            let (bounds, default) = (self.bounds(bounds), self.instance_of(default));
            let generic = self.b.generic(id);
            (generic.bounds, generic.default) = (bounds, default);
            self.generics.push((name, id));
            instances.push(instance);
        }
        for predicate in node.where_clause().into_iter().flat_map(|clause| clause.predicates()) {
            let bounds = self.bounds(predicate.type_bound_list());
            let subject = predicate.ty().map(|subject| subject.to_string());
            if let Some(&(_, id)) =
                self.generics.iter().rfind(|(name, _)| Some(name) == subject.as_ref())
            {
                self.b.generic(id).bounds.extend(bounds);
            }
        }
        instances
    }
}
