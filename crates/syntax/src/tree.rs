//! What the readers on tree-sitter share.

use tree_sitter::{Language, Node, Parser, Tree};

use crate::Span;
use crate::builder::Builder;

/// Notes the first syntax error.
pub(crate) fn parse(builder: &mut Builder, language: &Language) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(language).ok()?;
    let tree = parser.parse(builder.source, None)?;
    let root = Some(tree.root_node()).filter(Node::has_error);
    let inner = |node: &Node<'_>| {
        let mut cursor = node.walk();
        let found = node.children(&mut cursor).position(|child| child.has_error());
        found.filter(|_| !node.is_error())
    };
    let path = std::iter::successors(root, |node| node.child(inner(node)? as u32));
    path.last().into_iter().for_each(|error| builder.syntax_error(start(error)));
    Some(tree)
}

pub(crate) fn span(node: Node) -> Span {
    Span::new(start(node), node.end_byte() as u32)
}

pub(crate) fn start(node: Node) -> u32 {
    node.start_byte() as u32
}

pub(crate) fn field<'t>(node: Node<'t>, name: &str) -> Option<Node<'t>> {
    node.child_by_field_name(name)
}

/// The named children under one field.
pub(crate) fn fields<'t>(node: Node<'t>, name: &str) -> Vec<Node<'t>> {
    node.children_by_field_name(name, &mut node.walk()).filter(Node::is_named).collect()
}

/// The named children, without comments.
pub(crate) fn children(node: Node) -> impl Iterator<Item = Node> {
    let mut cursor = node.walk();
    let mut more = cursor.goto_first_child();
    let all = std::iter::from_fn(move || {
        let child = more.then(|| cursor.node())?;
        more = cursor.goto_next_sibling();
        Some(child)
    });
    all.filter(|child| child.is_named() && (!child.is_extra() || child.is_error()))
}
