//! Rust, on rust-analyzer's parser.

mod adt;
mod expand;
mod expression;
mod item;
mod macros;
mod path;
mod pattern;
mod tokens;
mod types;

use ra_ap_syntax::ast::{HasAttrs, HasModuleItem, HasName};
use ra_ap_syntax::{AstNode, Edition, Parse, SourceFile, SyntaxKind, SyntaxNode, TextRange};
use rustc_hash::FxHashMap;

use crate::builder::{Builder, Declaration};
use crate::{BlockId, BlockKind, ExprId, GenericId, Problem, Span, SymbolId, SymbolKind};

/// Reads `try`, `gen` and `async` as names where they cannot be keywords.
const EDITION: Edition = Edition::Edition2021;
const MAX_TREE_DEPTH: usize = 2000;

pub(crate) fn read(builder: &mut Builder) {
    let Some(parsed) = parse(builder.source) else {
        builder.facts.problem = Some(Problem::TooDeep);
        return;
    };
    if let Some(error) = parsed.errors().first() {
        builder.syntax_error(error.range().start().into());
    }
    let mut reader = Reader {
        b: builder,
        origin: tokens::Origin::default(),
        macros: macros::Macros::new(),
        module: BlockId::FILE,
        owner: Owner::default(),
        generics: Vec::new(),
        types: FxHashMap::default(),
    };
    parsed.tree().items().for_each(|item| reader.item(&item));
}

/// `None` for a tree that is too deep. The parser drops its trees on a thread of its own, whose
/// stack such a tree would overflow, so that one is leaked.
fn parse(text: &str) -> Option<Parse<SourceFile>> {
    // The parser takes quadratic time over a run of prefix operators, so that is refused unparsed.
    let mut runs = text.as_bytes().split(|byte| !b"-!&*| \n\t".contains(byte));
    if runs.any(|run| {
        run.len() > MAX_TREE_DEPTH
            && run.iter().filter(|byte| byte.is_ascii_graphic()).count() > 4 * MAX_TREE_DEPTH
    }) {
        return None;
    }
    let parsed = SourceFile::parse(text, EDITION);
    let root = parsed.syntax_node();
    let green = root.green();
    let mut open = vec![green.children()];
    while let Some(children) = open.last_mut() {
        match children.find_map(|child| child.into_node()) {
            Some(node) => open.push(node.children()),
            None => _ = open.pop(),
        }
        if open.len() > MAX_TREE_DEPTH {
            std::mem::forget(parsed);
            return None;
        }
    }
    Some(parsed)
}

struct Reader<'b, 's> {
    b: &'b mut Builder<'s>,
    /// A macro's arguments, and its expansion, are trees apart from the file's.
    origin: tokens::Origin,
    macros: macros::Macros,
    module: BlockId,
    owner: Owner,
    /// The type parameters in sight.
    generics: Vec<(String, GenericId)>,
    /// The structs and enums read so far.
    types: FxHashMap<String, SymbolId>,
}

/// The `impl` or trait whose items are being read.
#[derive(Default)]
struct Owner {
    members: Option<BlockId>,
    /// Set in an `impl`, which is no symbol itself.
    name: Option<String>,
    this: ExprId,
    associated_types: Vec<String>,
}

impl Reader<'_, '_> {
    fn span(&self, range: TextRange) -> Span {
        self.origin.span(range)
    }

    fn start(&self, node: &impl AstNode) -> u32 {
        self.span(node.syntax().text_range()).start
    }

    /// Gives the symbol and its name. The signature ends where `body` starts.
    fn symbol(
        &mut self,
        kind: SymbolKind,
        node: &(impl HasName + HasAttrs),
        body: Option<&SyntaxNode>,
    ) -> Option<(SymbolId, String)> {
        let name = node.name()?;
        let text = name.text().trim_start_matches("r#").to_owned();
        let (mut whole, mut doc) = (self.span(node.syntax().text_range()), Span::default());
        let mut header = whole.start;
        for part in node.syntax().children_with_tokens() {
            let part_span = self.span(part.text_range());
            match part.kind() {
                SyntaxKind::COMMENT => {
                    doc = Span::new(
                        if doc.is_empty() { part_span.start } else { doc.start },
                        part_span.end,
                    )
                }
                SyntaxKind::WHITESPACE | SyntaxKind::ATTR => {}
                _ => {
                    header = part_span.start;
                    break;
                }
            }
        }
        whole.end = whole.end.min(self.b.source.len() as u32);
        let line_end = Span::new(header, whole.end)
            .of(self.b.source)
            .find('\n')
            .map_or(whole.end, |at| header + at as u32);
        let signature =
            Span::new(header, body.map_or(line_end, |body| self.span(body.text_range()).start));
        let owner = self.owner.name.as_deref();
        let symbol = self.b.symbol(Declaration {
            signature,
            doc,
            owner,
            ..Declaration::new(kind, &text, self.start(&name), whole)
        });
        for attribute in node.attrs().map(|attribute| attribute.to_string()) {
            // `#[test]`, `#[tokio::test]`, `#[rstest]` and the like.
            let path =
                attribute.trim_start_matches("#[").split(['(', ']']).next().unwrap_or_default();
            if path.ends_with("test") || path == "bench" {
                self.b.mark_test_case(symbol);
            }
            self.b.facts.symbols[symbol.index()].is_test |=
                attribute.starts_with("#[cfg(test)") || attribute.starts_with("#[cfg(all(test");
        }
        Some((symbol, text))
    }

    /// Reads something inside a block of its own, and inside a symbol if it has one.
    fn inside<T>(
        &mut self,
        kind: BlockKind,
        symbol: Option<SymbolId>,
        read: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let (block, within, generics) =
            (self.b.enter_block(kind), self.b.enter_symbol(symbol), self.generics.len());
        let result = read(self);
        (self.b.block, self.b.within) = (block, within);
        self.generics.truncate(generics);
        result
    }
}
