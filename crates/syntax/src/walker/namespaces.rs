//! Packages, namespaces and imports.

use tree_sitter::Node;

use super::Walker;
use crate::tree::{children, field, start};
use crate::{BlockId, BlockKind, Expr, ExprId, Space};

impl Walker<'_, '_> {
    pub(crate) fn namespace_named(&mut self, path: &str) -> ExprId {
        let path = self.b.name(path);
        self.b.expr(Expr::Namespace(path))
    }

    fn nearest_namespace(&self) -> (BlockId, &str) {
        let facts = &self.b.facts;
        let mut blocks =
            std::iter::successors(Some(self.b.block), |block| facts.blocks[block.index()].parent);
        let nearest = blocks.find_map(|block| match facts.blocks[block.index()].kind {
            BlockKind::Namespace(path) => Some((block, facts.name(path))),
            _ => None,
        });
        nearest.unwrap_or_default()
    }

    pub(crate) fn namespace_block(&self) -> BlockId {
        self.nearest_namespace().0
    }

    /// Goes into a namespace inside the nearest open one. The caller puts the blocks back.
    pub(crate) fn open_namespace(&mut self, name: &str) {
        let outer = Some(self.nearest_namespace().1).filter(|outer| !outer.is_empty());
        let path = outer.map_or(name.to_owned(), |outer| format!("{outer}.{name}"));
        let path = self.b.name(&path);
        self.b.enter_block(BlockKind::Namespace(path));
        self.home = self.b.block;
    }

    pub(super) fn namespace(&mut self, node: Node) {
        let body = field(node, "body");
        let name = field(node, "name").or_else(|| children(node).last().filter(|_| body.is_none()));
        let names: Vec<_> =
            name.iter().flat_map(|&name| self.names(name)).map(|name| self.text(name)).collect();
        let saved = (self.b.block, self.home, self.is_private);
        // One PHP namespace ends where the next starts.
        if self.dialect.is_dynamic {
            (self.b.block, self.home) = (BlockId::FILE, BlockId::FILE);
        }
        match names.len() {
            0 => self.is_private = !self.dialect.is_dynamic,
            _ if self.text(node).starts_with("inline") => {}
            1..32 if self.dialect.namespaces_nest => {
                names.iter().for_each(|name| self.open_namespace(name))
            }
            _ => self.open_namespace(&names.join(".")),
        }
        let rest = children(node)
            .filter(|child| name.is_none_or(|name| child.start_byte() >= name.end_byte()));
        rest.for_each(|child| _ = self.all_or_one(child, Some(child) == body));
        if body.is_some() {
            (self.b.block, self.home, self.is_private) = saved;
        }
    }

    fn all_or_one(&mut self, node: Node, is_list: bool) -> ExprId {
        if is_list { self.all(node) } else { self.expr(node) }
    }

    /// What the names before an import's last one lead to.
    fn imported_from(&mut self, names: &[Node], is_relative: bool) -> Option<ExprId> {
        let root = (!is_relative).then(|| self.namespace_named(""));
        names.iter().fold(root, |of, &name| Some(self.step(of, name, Space::Any)))
    }

    fn step(&mut self, of: Option<ExprId>, name: Node, space: Space) -> ExprId {
        match of {
            Some(of) => self.b.member(of, self.text(name), space),
            None => self.b.lookup(self.text(name), space),
        }
    }

    /// Binds the last name of a path, or an alias of it. A relative path starts at a name in sight.
    pub(crate) fn import(
        &mut self,
        names: &[Node],
        alias: Option<Node>,
        is_relative: bool,
    ) -> Option<ExprId> {
        let (&name, outer) = names.split_last()?;
        let first = self.b.position();
        let of = self.imported_from(outer, is_relative);
        let bound = self.text(alias.unwrap_or(name));
        for space in [Space::Type, Space::Value, Space::Field] {
            let value = self.step(of, name, space);
            self.b.define(self.b.block, bound, space, value, None);
            self.b.facts.bindings.last_mut()?.from = first;
        }
        let target = self.step(of, name, Space::Any);
        self.b.import(self.text(name), target, start(name));
        None
    }

    /// Brings in every name of a namespace or a type.
    pub(crate) fn import_all(&mut self, names: &[Node], is_relative: bool) -> Option<ExprId> {
        let (&last, from) = (names.last()?, self.imported_from(names, is_relative)?);
        self.b.glob(self.b.block, from);
        self.b.import(self.text(last), from, start(last));
        Some(from)
    }

    /// An `#include`, a `require` or a `source`.
    pub(crate) fn include(&mut self, path: &str, node: Node) -> Option<ExprId> {
        let module = self.b.module(path);
        self.b.import(path.trim_start_matches('<'), module, start(node));
        None
    }
}
