//! Items, but for structs and enums.

use ra_ap_syntax::AstNode;
use ra_ap_syntax::ast::{self, HasAttrs, HasModuleItem, HasName, HasTypeBounds, Item};

use super::{Owner, Reader};
use crate::condition::rust_keeps;
use crate::{
    BindingKind, BlockKind, Expr, ExprId, SiteKind, Space, SymbolId, SymbolKind, TypeKind,
};

impl Reader<'_, '_> {
    pub(super) fn item(&mut self, item: &Item) {
        let conditions = item.attrs().map(|attribute| attribute.to_string());
        let is_left_out = conditions
            .filter(|text| text.starts_with("#[cfg("))
            .any(|text| !rust_keeps(&text[2..]));
        let was_dormant = self.b.is_dormant;
        self.b.is_dormant |= is_left_out;
        // An item whose name is still to be typed defines nothing.
        let _: Option<()> = match item {
            Item::Fn(function) => self.function(function),
            Item::Struct(node) => self.record_type(SymbolKind::Struct, node, node.field_list()),
            Item::Union(node) => {
                self.record_type(SymbolKind::Struct, node, node.record_field_list().map(Into::into))
            }
            Item::Enum(node) => self.enumeration(node),
            Item::Trait(node) => self.trait_(node),
            Item::Impl(node) => self.implementation(node),
            Item::TypeAlias(node) => self.type_alias(node),
            Item::Const(node) => self.constant(node, node.ty(), node.body()),
            Item::Static(node) => self.constant(node, node.ty(), node.body()),
            Item::Module(node) => self.module(node),
            Item::Use(node) => node.use_tree().map(|tree| self.use_tree(&tree, None)),
            Item::ExternCrate(node) => self.extern_crate(node),
            Item::ExternBlock(node) => node.extern_item_list().map(|list| {
                list.syntax().children().filter_map(Item::cast).for_each(|inner| self.item(&inner));
            }),
            Item::MacroRules(node) => self.macro_rules(node),
            Item::MacroCall(call) => self.macro_call(call, true).map(drop),
            Item::MacroDef(_) | Item::AsmExpr(_) => None,
        };
        self.b.is_dormant = was_dormant;
    }

    /// Binds an item's name in its `impl` or trait, or else in the open block.
    pub(super) fn define(
        &mut self,
        name: &str,
        space: Space,
        value: ExprId,
        symbol: SymbolId,
    ) -> Option<()> {
        self.b.define(self.owner.members.unwrap_or(self.b.block), name, space, value, Some(symbol));
        Some(())
    }

    fn function(&mut self, node: &ast::Fn) -> Option<()> {
        let kind =
            if self.owner.members.is_some() { SymbolKind::Method } else { SymbolKind::Function };
        let body = node.body();
        let end = body.as_ref().map(AstNode::syntax);
        let (symbol, name) = self.symbol(kind, node, end)?;
        let id = self.b.new_function(Some(symbol));
        let (members, owner) = (self.owner.members.take(), self.owner.name.take());
        self.inside(BlockKind::Function, Some(symbol), |reader| {
            let generics = reader.type_parameters(node);
            reader.b.function(id).generics = reader.b.list(&generics);
            if let Some(receiver) = node.param_list().and_then(|list| list.self_param()) {
                let this = receiver
                    .ty()
                    .map_or(reader.owner.this, |declared| reader.instance_of(Some(declared)));
                reader.b.bind("self", BindingKind::Declared, this);
                reader.b.function(id).takes_receiver = true;
            }
            reader.parameters(id, node.param_list());
            let returns =
                node.ret_type().map_or(ExprId::FOREIGN, |returns| reader.instance_of(returns.ty()));
            reader.b.function(id).returns = returns;
            let outer = std::mem::take(&mut reader.b.returned);
            let result = reader.block(body);
            reader.b.expect(result, returns);
            reader.b.returned = outer;
        });
        (self.owner.members, self.owner.name) = (members, owner);
        let value = self.b.expr(Expr::Function(id));
        self.define(&name, Space::Value, value, symbol)
    }

    pub(super) fn parameters(&mut self, id: crate::FunctionId, list: Option<ast::ParamList>) {
        let mut listed = Vec::new();
        for (place, parameter) in (0..).zip(list.iter().flat_map(ast::ParamList::params)) {
            let declared = self.instance_of(parameter.ty());
            let value = if parameter.ty().is_some() {
                declared
            } else {
                self.b.expr(Expr::Parameter(id, place))
            };
            self.pattern(parameter.pat(), value);
            listed.push(self.b.named("", declared));
        }
        let parameters = self.b.list(&listed);
        let function = self.b.function(id);
        (function.parameters, function.required) = (parameters, listed.len() as u32);
    }

    fn constant(
        &mut self,
        node: &(impl HasName + HasAttrs),
        of: Option<ast::Type>,
        body: Option<ast::Expr>,
    ) -> Option<()> {
        let named = self.symbol(SymbolKind::Variable, node, None);
        let (members, owner) = (self.owner.members.take(), self.owner.name.take());
        let value =
            self.inside(BlockKind::Function, named.as_ref().map(|(symbol, _)| *symbol), |reader| {
                let declared = reader.instance_of(of);
                reader.expr(body);
                declared
            });
        (self.owner.members, self.owner.name) = (members, owner);
        named.and_then(|(symbol, name)| self.define(&name, Space::Value, value, symbol))
    }

    fn type_alias(&mut self, node: &ast::TypeAlias) -> Option<()> {
        // The owner has read its associated types already.
        self.owner.members.is_none().then_some(())?;
        let (symbol, name) = self.symbol(SymbolKind::Type, node, None)?;
        let value = self.inside(BlockKind::Local, Some(symbol), |reader| {
            let (generics, of) = (reader.type_parameters(node), reader.instance_of(node.ty()));
            reader.b.alias(Some(symbol), &generics, of)
        });
        self.define(&name, Space::Type, value, symbol)
    }

    /// A trait's associated types are further type parameters of it, given by name.
    fn trait_(&mut self, node: &ast::Trait) -> Option<()> {
        let items = node.assoc_item_list();
        let (symbol, name) =
            self.symbol(SymbolKind::Trait, node, items.as_ref().map(AstNode::syntax))?;
        let value = self.inside(BlockKind::Local, Some(symbol), |reader| {
            let open = reader.b.new_type(TypeKind::Abstract, Some(symbol));
            let owner = Owner { members: Some(open.members), this: open.this, ..Owner::default() };
            let outer = reader.enter_owner(owner, items.as_ref());
            let mut generics = reader.type_parameters(node);
            for (name, associated) in associated_types(items.as_ref()) {
                let (id, instance) = reader.b.new_generic(&name);
                reader.b.generic(id).bounds = reader.bounds(associated.type_bound_list());
                reader.associate(&name, instance);
                generics.push(instance);
            }
            let bases = reader.bounds(node.type_bound_list());
            bases.iter().for_each(|&base| reader.b.mark_base(base, SiteKind::Extends));
            reader.b.shape_type(open, &generics, &bases);
            reader.leave_owner(outer, items.as_ref());
            open.class
        });
        self.define(&name, Space::Type, value, symbol)
    }

    fn implementation(&mut self, node: &ast::Impl) -> Option<()> {
        let items = node.assoc_item_list();
        self.inside(BlockKind::Local, None, |reader| {
            let generics = reader.type_parameters(node);
            let this = reader.instance_of(node.self_ty());
            let open = reader.b.new_type(TypeKind::Extension(this), None);
            let name =
                reader.b.facts.last_name(this).map(|name| reader.b.facts.name(name).to_owned());
            let outer = reader.enter_owner(
                Owner { members: Some(open.members), name, this, ..Owner::default() },
                items.as_ref(),
            );
            let mut given = Vec::new();
            for (name, associated) in associated_types(items.as_ref()) {
                let instance = reader.instance_of(associated.ty());
                reader.associate(&name, instance);
                given.push(reader.b.named(&name, instance));
            }
            let implemented =
                node.trait_().and_then(|of| ast::PathType::cast(of.syntax().clone())?.path());
            // The site belongs to the type, if that stands above.
            let own = reader.owner.name.as_ref().and_then(|name| reader.types.get(name)).copied();
            let around = reader.b.enter_symbol(own);
            let base = implemented.map(|path| reader.path_instance(&path, given));
            reader.b.within = around;
            base.iter().for_each(|&base| reader.b.mark_base(base, SiteKind::Implements));
            reader.b.shape_type(open, &generics, base.as_slice());
            reader.leave_owner(outer, items.as_ref());
        });
        Some(())
    }

    fn enter_owner(&mut self, mut owner: Owner, items: Option<&ast::AssocItemList>) -> Owner {
        let class = self.b.expr(Expr::ClassOf(owner.this));
        self.b.define(self.b.block, "Self", Space::Any, class, None);
        owner.associated_types = associated_types(items).map(|(name, _)| name).collect();
        std::mem::replace(&mut self.owner, owner)
    }

    fn leave_owner(&mut self, outer: Owner, items: Option<&ast::AssocItemList>) {
        items
            .iter()
            .flat_map(|list| list.syntax().children())
            .filter_map(Item::cast)
            .for_each(|item| self.item(&item));
        self.owner = outer;
    }

    fn associate(&mut self, name: &str, instance: ExprId) {
        let class = self.b.expr(Expr::ClassOf(instance));
        self.b.define(self.b.block, &format!("Self::{name}"), Space::Type, class, None);
        self.owner
            .members
            .iter()
            .for_each(|&members| self.b.define(members, name, Space::Type, class, None));
    }

    fn module(&mut self, node: &ast::Module) -> Option<()> {
        let Some(items) = node.item_list() else {
            let name = node.name()?.text().trim_start_matches("r#").to_owned();
            let path = node.attrs().find_map(|attribute| {
                let text = attribute.syntax().text().to_string();
                Some(text.strip_prefix("#[path")?.split('"').nth(1)?.to_owned())
            });
            let file = path.as_deref().unwrap_or(&name);
            let written = self.b.name(file);
            let value = self.b.expr(Expr::ChildModule(self.module, written));
            let stem =
                file.trim_end_matches("/mod.rs").trim_end_matches(".rs").rsplit('/').next()?;
            self.b.import(&format!("mod {stem}"), value, self.start(&node.name()?));
            self.b.define(self.b.block, &name, Space::Type, value, None);
            return Some(());
        };
        let (symbol, name) = self.symbol(SymbolKind::Module, node, Some(items.syntax()))?;
        let kind = BlockKind::Module(self.b.name(&name));
        let body = self.inside(kind, Some(symbol), |reader| {
            let outer = std::mem::replace(&mut reader.module, reader.b.block);
            items.items().for_each(|item| reader.item(&item));
            std::mem::replace(&mut reader.module, outer)
        });
        let value = self.b.expr(Expr::Block(body));
        self.define(&name, Space::Type, value, symbol)
    }

    fn extern_crate(&mut self, node: &ast::ExternCrate) -> Option<()> {
        let (name, local) = (node.name_ref()?, node.rename()?.name()?);
        let value = if name.text() == "self" {
            self.b.expr(Expr::RootModule)
        } else {
            self.b.module(name.text())
        };
        self.b.define(self.b.block, local.text(), Space::Type, value, None);
        Some(())
    }
}

fn associated_types(
    items: Option<&ast::AssocItemList>,
) -> impl Iterator<Item = (String, ast::TypeAlias)> + use<> {
    let aliases = items
        .map(|list| list.syntax().children())
        .into_iter()
        .flatten()
        .filter_map(ast::TypeAlias::cast);
    aliases.filter_map(|alias| Some((alias.name()?.text().to_owned(), alias)))
}
