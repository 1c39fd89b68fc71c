use tree_sitter::Node;

use super::{Frame, Role, Walker};
use crate::builder::OpenType;
use crate::tree::{children, field, fields, has_token, start, tokens};
use crate::{ExprId, SiteKind, Space, SymbolId, SymbolKind, TypeKind};

/// A type's definition.
#[derive(Clone, Copy)]
pub(crate) struct Class<'t> {
    pub(crate) node: Node<'t>,
    pub(crate) name: Node<'t>,
    pub(crate) kind: SymbolKind,
    pub(crate) space: Space,
    /// Other definitions of its name are parts of the same type.
    pub(crate) is_partial: bool,
}

impl<'s> Walker<'_, 's> {
    pub(crate) fn class_of<'t>(&self, node: Node<'t>, kind: SymbolKind) -> Option<Class<'t>> {
        let name = *self.names(field(node, "name")?).last()?;
        Some(Class {
            node,
            name,
            kind,
            space: Space::Any,
            is_partial: self.is_marked(node, &["partial"]),
        })
    }

    /// Defines a type, and gives it as a value.
    pub(crate) fn class(&mut self, class: Class) -> ExprId {
        let Class { node, name, kind, space, is_partial } = class;
        let symbol = self.symbol(kind, name, node);
        let value = self.inside(Some(symbol), |walker| {
            let generics = walker.type_parameters(node);
            let bases = walker.bases_of(node, kind);
            let is_abstract = matches!(kind, SymbolKind::Interface | SymbolKind::Trait);
            let whole = walker.b.new_type(
                if is_abstract { TypeKind::Abstract } else { TypeKind::Concrete },
                Some(symbol),
            );
            let mut open = whole;
            if is_partial {
                walker.b.shape_type(whole, &generics, &[]);
                let class = walker.b.lookup(walker.text(name), Space::Type);
                open = walker.extension_of(class, &generics);
            }
            walker.class_body(open, walker.text(name), &generics, bases, |walker| {
                walker.members(node, kind)
            });
            if kind == SymbolKind::Interface {
                walker.make_callable(open, symbol);
            }
            whole.class
        });
        self.define(self.text(name), space, value, Some(symbol), node);
        value
    }

    /// A type whose members are added to `class`.
    pub(crate) fn extension_of(&mut self, class: ExprId, generics: &[ExprId]) -> OpenType {
        let this = self.b.instance(class, generics);
        OpenType { this, class, ..self.b.new_type(TypeKind::Extension(this), None) }
    }

    /// Goes into a type's body. The caller puts the blocks and the frame back.
    pub(crate) fn enter_type(&mut self, open: OpenType, name: &'s str) {
        (self.b.block, self.home) = (open.members, open.members);
        self.frame = Frame {
            name,
            members: Some(open.members),
            this: open.this,
            class: open.class,
            ..Frame::default()
        };
    }

    pub(crate) fn class_body(
        &mut self,
        open: OpenType,
        name: &'s str,
        generics: &[ExprId],
        bases: Vec<ExprId>,
        read: impl FnOnce(&mut Self),
    ) {
        self.enter_type(open, name);
        self.frame.base = bases.first().copied().unwrap_or_default();
        let outer = std::mem::replace(&mut self.bases, bases);
        read(self);
        let bases = std::mem::replace(&mut self.bases, outer);
        self.b.shape_type(open, generics, &bases);
    }

    pub(crate) fn members(&mut self, node: Node, kind: SymbolKind) {
        // It may have more members than were understood.
        self.bases.extend(node.is_error().then_some(ExprId::UNKNOWN));
        let is_case = has_token(node, "case");
        let is_record = is_case || node.kind().starts_with("record");
        if is_case || self.is_marked(node, &["data"]) {
            let copy = self.b.function_type(&[], self.frame.this);
            self.b.define(self.home, "copy", Space::Value, copy, None);
        }
        for child in children(node) {
            match self.role(child) {
                Role::Parameters => self.primary_constructor(child, is_record),
                Role::Body | Role::Modifiers => _ = self.all(child),
                Role::Extends | Role::Bases if kind != SymbolKind::Interface => {
                    self.base_arguments(child)
                }
                Role::Name | Role::Extends | Role::Implements | Role::Bases | Role::Generics => {}
                _ if node.is_error() => _ = self.expr(child),
                _ => {}
            }
        }
    }

    /// Reads a stretch that the parser gave up on. One bad line can make that a whole class or
    /// namespace, whose members are still there as its children.
    pub(super) fn recover(&mut self, node: Node) {
        let mut parts = tokens(node);
        parts.retain(|&part| self.role(part) != Role::Modifiers);
        if let [keyword, name, ..] = parts[..]
            && keyword.kind() == "class"
            && self.role(name) == Role::Name
        {
            self.class(Class {
                node,
                name,
                kind: SymbolKind::Class,
                space: Space::Any,
                is_partial: false,
            });
            return;
        }
        for (place, &part) in parts.iter().enumerate() {
            if let [keyword, name, brace, ..] = parts[place..]
                && keyword.kind() == "namespace"
                && brace.kind() == "{"
                && place < 32
            {
                self.open_namespace(self.text(name));
            }
            self.maybe(Some(part).filter(Node::is_named));
        }
    }

    /// What a class's heading passes to the constructor of its base.
    fn base_arguments(&mut self, node: Node) {
        for child in children(node) {
            match self.role(child) {
                Role::Arguments => {
                    let arguments = self.arguments(&[child]);
                    self.delegate(true, &arguments, start(child));
                }
                Role::Bases => self.base_arguments(child),
                _ => {}
            }
        }
    }

    pub(crate) fn bases_of(&mut self, node: Node, kind: SymbolKind) -> Vec<ExprId> {
        let mut bases = Vec::new();
        self.collect_bases(node, None, kind, &mut bases);
        bases
    }

    fn collect_bases(
        &mut self,
        node: Node,
        list: Option<Role>,
        kind: SymbolKind,
        bases: &mut Vec<ExprId>,
    ) {
        for child in children(node) {
            let role = self.role(child);
            if matches!(role, Role::Extends | Role::Implements | Role::Bases) {
                self.collect_bases(child, list.or(Some(role)), kind, bases);
            } else if list.is_some() && (role.is_type() || matches!(role, Role::Name | Role::Path))
            {
                // Kotlin's `Base by value`.
                if role == Role::Name && node.kind() == "explicit_delegation" {
                    continue;
                }
                let extends = match (list, kind) {
                    (Some(Role::Extends), _) | (_, SymbolKind::Interface) => true,
                    (Some(Role::Bases), SymbolKind::Class | SymbolKind::Trait) => {
                        (self.dialect.is_superclass)(node, self.text(child), bases.len())
                    }
                    _ => false,
                };
                let base = self.instance_of(Some(child));
                self.b.mark_base(
                    base,
                    if extends { SiteKind::Extends } else { SiteKind::Implements },
                );
                bases.push(base);
            }
        }
    }

    /// A lambda can stand for an interface that has one method without a body.
    fn make_callable(&mut self, open: OpenType, interface: SymbolId) {
        let facts = &self.b.facts;
        let recent =
            facts.bindings.iter().rev().take_while(|binding| binding.block >= open.members);
        let mut methods = recent.filter(|binding| {
            let symbol = binding.symbol.map(|symbol| facts.symbol(symbol));
            symbol.is_some_and(|symbol| {
                symbol.parent == Some(interface)
                    && symbol.kind == SymbolKind::Method
                    && !symbol.span.of(self.b.source).ends_with('}')
            })
        });
        if let (Some(only), None) = (methods.next().map(|binding| binding.value), methods.next()) {
            self.b.define(open.members, "()", Space::Value, only, None);
        }
    }

    pub(crate) fn anonymous_class(&mut self, body: Node, base: ExprId) {
        self.inside(None, |walker| {
            let open = walker.b.new_type(TypeKind::Concrete, None);
            walker.class_body(open, "", &[], vec![base], |walker| _ = walker.all(body));
        });
    }

    /// An object that is written with its bases and its body.
    pub(crate) fn object(&mut self, node: Node) -> ExprId {
        self.inside(None, |walker| {
            let bases = walker.bases_of(node, SymbolKind::Class);
            let open = walker.b.new_type(TypeKind::Concrete, None);
            walker
                .class_body(open, "", &[], bases, |walker| walker.members(node, SymbolKind::Class));
            walker.b.instance(open.class, &[])
        })
    }

    pub(super) fn alias(&mut self, node: Node) -> Option<()> {
        let name = field(node, "name").or_else(|| self.child(node, Role::Name))?;
        let of = children(node).last().filter(|&of| of != name && self.role(of).is_type());
        self.alias_named(name, node, |walker| walker.instance_of(of));
        Some(())
    }

    pub(crate) fn alias_named(
        &mut self,
        name: Node,
        node: Node,
        of: impl FnOnce(&mut Self) -> ExprId,
    ) {
        let symbol = self.symbol(SymbolKind::Type, name, node);
        let value = self.inside(Some(symbol), |walker| {
            let (generics, of) = (walker.type_parameters(node), of(walker));
            walker.b.alias(Some(symbol), &generics, of)
        });
        self.define(self.text(name), Space::Any, value, Some(symbol), node);
    }

    pub(super) fn variants(&mut self, node: Node) {
        let mut names = fields(node, "name");
        names.extend(self.child(node, Role::Name).filter(|_| names.is_empty()));
        names.retain(|&name| self.role(name) == Role::Name);
        let mut last = None;
        for &name in &names {
            last = Some(self.symbol(SymbolKind::Variant, name, node));
            let of = self.b.instance(self.frame.class, &[]);
            self.define(self.text(name), Space::Runtime, of, last, node);
            // Those of a plain C enum are also names around it.
            if let Some(around) = self.around_enum {
                self.b.define(around, self.text(name), Space::Runtime, of, last);
            }
        }
        let outer = self.b.enter_symbol(last);
        for rest in children(node).filter(|child| !names.contains(child)) {
            match self.role(rest) {
                Role::Body => {
                    let base = self.b.instance(self.frame.class, &[]);
                    self.anonymous_class(rest, base);
                }
                Role::Parameters => {}
                _ => _ = self.expr(rest),
            }
        }
        self.b.within = outer;
    }
}
