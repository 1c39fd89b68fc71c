//! Paths and `use`.

use ra_ap_syntax::ast::{self, HasGenericArgs, HasName, PathSegmentKind};

use super::Reader;
use crate::{Expr, ExprId, Space};

impl Reader<'_, '_> {
    /// What a path names, without its last segment's type arguments, and where that segment stands.
    pub(super) fn path(&mut self, path: &ast::Path, space: Space) -> (ExprId, u32) {
        let Some(segment) = path.segment() else { return (ExprId::UNKNOWN, 0) };
        let offset = self.start(&segment);
        let qualifier = path.qualifier();
        if let (Some(qualifier), Some(name)) = (&qualifier, segment.name_ref())
            && qualifier.as_single_name_ref().is_some_and(|only| only.text() == "Self")
            && self.owner.associated_types.iter().any(|known| known == name.text())
        {
            return (self.b.lookup(&format!("Self::{}", name.text()), Space::Type), offset);
        }
        let of = qualifier.map(|qualifier| {
            let (target, offset) = self.path(&qualifier, Space::Type);
            // Modules are left out, which are most qualifiers and the least telling.
            if self
                .b
                .facts
                .last_name(target)
                .is_some_and(|name| self.b.facts.name(name).starts_with(char::is_uppercase))
            {
                self.b.reference(target, offset);
            }
            self.applied(target, qualifier.segment().and_then(|segment| segment.generic_arg_list()))
        });
        (self.segment(of, &segment, space), offset)
    }

    fn segment(&mut self, of: Option<ExprId>, segment: &ast::PathSegment, space: Space) -> ExprId {
        match (segment.kind(), of) {
            (Some(PathSegmentKind::Name(name)), Some(of)) => {
                self.b.member(of, name.text().trim_start_matches("r#"), space)
            }
            (Some(PathSegmentKind::Name(name)), None) => {
                let name = name.text().trim_start_matches("r#");
                let is_crate = segment.coloncolon_token().is_some()
                    || matches!(name, "std" | "core" | "alloc");
                if is_crate && space == Space::Type {
                    self.b.module(name)
                } else {
                    self.b.lookup(name, space)
                }
            }
            (Some(PathSegmentKind::SelfKw), Some(of)) => of,
            (Some(PathSegmentKind::SelfKw), None) if space == Space::Value => {
                self.b.lookup("self", space)
            }
            (Some(PathSegmentKind::SelfKw), None) => self.b.expr(Expr::Block(self.module)),
            (Some(PathSegmentKind::SelfTypeKw), _) => self.b.lookup("Self", space),
            (Some(PathSegmentKind::CrateKw), _) => self.b.expr(Expr::RootModule),
            (Some(PathSegmentKind::SuperKw), _) => {
                let module = of.unwrap_or_else(|| self.b.expr(Expr::Block(self.module)));
                self.b.expr(Expr::ParentModule(module))
            }
            (Some(PathSegmentKind::Type { type_ref, trait_ref }), _) => {
                let (instance, through) =
                    (self.instance_of(type_ref), self.instance_of(trait_ref.map(Into::into)));
                let both = self.b.intersection(&[instance, through]);
                self.b.expr(Expr::ClassOf(both))
            }
            (None, _) => ExprId::UNKNOWN,
        }
    }

    pub(super) fn applied(
        &mut self,
        target: ExprId,
        arguments: Option<ast::GenericArgList>,
    ) -> ExprId {
        if arguments.is_none() {
            return target;
        }
        let arguments = self.type_arguments(arguments);
        let arguments = self.b.list(&arguments);
        self.b.expr(Expr::Apply(target, arguments))
    }

    pub(super) fn use_tree(&mut self, tree: &ast::UseTree, mut prefix: Option<ExprId>) {
        let mut segments: Vec<_> = tree.path().iter().flat_map(ast::Path::segments).collect();
        let is_leaf = tree.star_token().is_none() && tree.use_tree_list().is_none();
        let leaf = segments.pop_if(|_| is_leaf);
        for segment in &segments {
            prefix = Some(self.segment(prefix, segment, Space::Type));
        }
        for inner in tree.use_tree_list().iter().flat_map(ast::UseTreeList::use_trees) {
            self.use_tree(&inner, prefix);
        }
        if let Some(module) = prefix.filter(|_| tree.star_token().is_some()) {
            self.b.import("*", module, self.start(tree));
            self.b.glob(self.b.block, module);
        }
        let Some(leaf) = leaf else { return };
        let is_named = matches!(leaf.kind(), Some(PathSegmentKind::Name(_)));
        for space in [Space::Type, Space::Value].into_iter().take(if is_named { 2 } else { 1 }) {
            let value = self.segment(prefix, &leaf, space);
            let written = match self.b.facts.expr(value) {
                Expr::Module(name) => Some(name),
                _ => self.b.facts.last_name(value),
            };
            let written = written.map_or("self", |name| self.b.facts.name(name)).to_owned();
            self.b.import(&written, value, self.start(&leaf));
            let local = match tree.rename() {
                Some(rename) => rename.name().map_or("_".to_owned(), |name| name.text().to_owned()),
                None => written,
            };
            let mut start = value;
            while let Expr::Member(of, ..) = self.b.facts.expr(start) {
                start = of;
            }
            let binding = self.b.bind(&local, crate::BindingKind::Hoisted, value);
            (binding.space, binding.from) = (space, start);
        }
    }
}
