//! Token trees, and the way back from a text made of them to the file.

use std::rc::Rc;

use ra_ap_syntax::ast;
use ra_ap_syntax::{AstNode, NodeOrToken, SyntaxToken, TextRange};

use crate::Span;

#[derive(Clone)]
pub(super) struct Token {
    pub(super) text: Rc<str>,
    pub(super) span: Span,
    /// Part of an operator, such as `::`, that goes on in the next token.
    pub(super) is_joint: bool,
}

/// A token, or an opening bracket with what it holds and its closing one.
#[derive(Clone)]
pub(super) struct Tree {
    pub(super) open: Token,
    pub(super) group: Option<(Rc<[Tree]>, Token)>,
}

impl Tree {
    pub(super) fn read(node: &ast::TokenTree, origin: &Origin) -> Option<Self> {
        let token = |token: SyntaxToken| {
            let is_joint = token.kind().is_punct()
                && token
                    .next_token()
                    .is_some_and(|next| next.kind().is_punct() && next.text() != "$");
            Token { text: token.text().into(), span: origin.span(token.text_range()), is_joint }
        };
        let mut trees = Vec::new();
        for part in node.syntax().children_with_tokens() {
            let tree = match part {
                // To a macro, a doc comment is an attribute.
                NodeOrToken::Token(comment) if comment.text().starts_with("///") => {
                    let span = origin.span(comment.text_range());
                    let [hash, open, doc, close] = ["#", "[", "doc", "]"].map(|text| Token {
                        text: text.into(),
                        span,
                        is_joint: false,
                    });
                    trees.push(Self { open: hash, group: None });
                    Self { open, group: Some(([Self { open: doc, group: None }].into(), close)) }
                }
                NodeOrToken::Token(trivia) if trivia.kind().is_trivia() => continue,
                NodeOrToken::Token(leaf) => Self { open: token(leaf), group: None },
                NodeOrToken::Node(inner) => Self::read(&ast::TokenTree::cast(inner)?, origin)?,
            };
            trees.push(tree);
        }
        let [open, inside @ .., close] = &trees[..] else { return None };
        Some(Self { open: open.open.clone(), group: Some((inside.into(), close.open.clone())) })
    }

    /// `trees` must not be empty.
    pub(super) fn in_parentheses(trees: &[Self]) -> Self {
        let bracket =
            |text: &str| Token { text: text.into(), span: trees[0].open.span, is_joint: false };
        Self { open: bracket("("), group: Some((trees.into(), bracket(")"))) }
    }

    pub(super) fn text(&self) -> &str {
        &self.open.text
    }

    pub(super) fn inside(&self) -> Option<&[Self]> {
        self.group.as_ref().map(|(inside, _)| &**inside)
    }
}

/// Collects an expansion. Every step costs fuel, so that no macro runs away.
pub(super) struct Writer {
    pub(super) text: String,
    pub(super) fuel: usize,
    /// Where each token starts in `text`, and where it was written.
    places: Vec<(u32, Span)>,
}

impl Writer {
    pub(super) fn new(before: &str, fuel: usize) -> Self {
        Self { text: before.to_owned(), fuel, places: Vec::new() }
    }

    pub(super) fn token(&mut self, token: &Token) -> Option<()> {
        self.fuel = self.fuel.checked_sub(1 + token.text.len() / 16)?;
        self.places.push((self.text.len() as u32, token.span));
        self.text.extend([&*token.text, if token.is_joint { "" } else { " " }]);
        Some(())
    }

    pub(super) fn tree(&mut self, tree: &Tree) -> Option<()> {
        self.token(&tree.open)?;
        tree.group.iter().try_for_each(|(inside, close)| {
            inside.iter().try_for_each(|inner| self.tree(inner))?;
            self.token(close)
        })
    }

    pub(super) fn origin(&self) -> Origin {
        Origin { shift: 0, places: Some(self.places.as_slice().into()) }
    }
}

/// From a place in the tree being read to one in the file.
#[derive(Clone, Default)]
pub(super) struct Origin {
    shift: u32,
    /// Set inside an expansion.
    places: Option<Rc<[(u32, Span)]>>,
}

impl Origin {
    /// For a text that has at `new` what this one has at `old`.
    pub(super) fn moved(&self, old: u32, new: u32) -> Self {
        Self { shift: self.shift.wrapping_add(old).wrapping_sub(new), ..self.clone() }
    }

    pub(super) fn span(&self, range: TextRange) -> Span {
        let [start, end] =
            [range.start(), range.end()].map(|offset| u32::from(offset).wrapping_add(self.shift));
        let Some(places) = &self.places else { return Span::new(start, end) };
        let written = |offset: u32| {
            let before = &places[..places.partition_point(|&(place, _)| place <= offset)];
            before.last().or(places.first()).map(|&(_, span)| span).unwrap_or_default()
        };
        let (first, last) = (written(start), written(end.saturating_sub(1)));
        Span::new(first.start.min(last.start), first.end.max(last.end))
    }
}
