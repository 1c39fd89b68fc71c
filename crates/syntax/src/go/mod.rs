//! Go, on tree-sitter.

mod declaration;
mod expression;
mod statement;
mod types;

use tree_sitter::Node;

use crate::builder::Builder;
use crate::condition::go_keeps;
use crate::tree::{self, children};
use crate::{BlockKind, SymbolId};

pub(crate) fn read(builder: &mut Builder) {
    let Some(tree) = tree::parse(builder, &tree_sitter_go::LANGUAGE.into()) else { return };
    let header = builder.source.lines().take_while(|line| !line.starts_with("package "));
    builder.is_dormant =
        header.filter_map(|line| line.strip_prefix("//go:build ")).any(|tags| !go_keeps(tags));
    let mut reader = Reader { b: builder };
    children(tree.root_node()).for_each(|node| reader.statement(node));
}

struct Reader<'b, 's> {
    b: &'b mut Builder<'s>,
}

impl<'s> Reader<'_, 's> {
    fn text(&self, node: Node) -> &'s str {
        tree::span(node).of(self.b.source)
    }

    /// Reads something inside a block of its own, and inside a symbol if it has one.
    fn inside<T>(&mut self, symbol: Option<SymbolId>, read: impl FnOnce(&mut Self) -> T) -> T {
        let (block, within) = (self.b.enter_block(BlockKind::Local), self.b.enter_symbol(symbol));
        let result = read(self);
        (self.b.block, self.b.within) = (block, within);
        result
    }
}
