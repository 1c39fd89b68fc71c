//! JavaScript and TypeScript, on oxc.

mod class;
mod expression;
mod function;
mod mend;
mod module;
mod statement;
mod types;

use oxc_allocator::Allocator;
use oxc_ast::ast::{self, Comment, PropertyKey};
use oxc_parser::{ParseOptions, Parser, ParserReturn};
use oxc_span::{GetSpan, SourceType};
use rustc_hash::FxHashSet;

use crate::builder::{Builder, Declaration, OpenType};
use crate::{BlockId, BlockKind, ExprId, Language, NameId, Span, SymbolId, SymbolKind};

pub(crate) fn read(builder: &mut Builder, language: Language) {
    read_text(builder, language, builder.source);
}

/// Reads `code`, which has its scripts at the offsets where the builder's source has them.
pub(crate) fn read_text(builder: &mut Builder, language: Language, code: &str) {
    let dialect = match language {
        Language::TypeScript => SourceType::ts(),
        Language::Tsx => SourceType::tsx(),
        _ => SourceType::unambiguous().with_jsx(true),
    };
    let allocator = Allocator::default();
    let mut parsed = parse(&allocator, code, dialect);
    if parsed.panicked && language == Language::JavaScript {
        // Flow's annotations mostly read as TypeScript's.
        parsed = Some(parse(&allocator, code, SourceType::tsx()))
            .filter(|typed| !typed.panicked)
            .unwrap_or(parsed);
    }
    if parsed.panicked {
        builder.syntax_error(error_offset(&parsed));
        parsed = parse(&allocator, allocator.alloc_str(&mend::mend(code, dialect)), dialect);
    }
    let exports = builder.new_block(BlockKind::Local, None);
    debug_assert_eq!(exports, BlockId::EXPORTS);
    let after_file = builder.new_block(BlockKind::Function, Some(BlockId::FILE));
    let mut reader = Reader {
        b: builder,
        comments: &parsed.program.comments,
        after_file,
        top: BlockId::FILE,
        this: None,
        generics: Vec::new(),
        declared: FxHashSet::default(),
        statement_start: None,
        overloads_start: None,
    };
    reader.statements(&parsed.program.body);
}

fn parse<'a>(allocator: &'a Allocator, source: &'a str, dialect: SourceType) -> ParserReturn<'a> {
    let options = ParseOptions {
        allow_return_outside_function: true,
        preserve_parens: false,
        ..ParseOptions::default()
    };
    Parser::new(allocator, source, dialect).with_options(options).parse()
}

/// Where the parser gave up.
fn error_offset(parsed: &ParserReturn) -> u32 {
    let label = parsed.diagnostics.last().and_then(|error| error.labels.first());
    label.map_or(0, |label| label.offset())
}

struct Reader<'b, 's> {
    b: &'b mut Builder<'s>,
    comments: &'b [Comment],
    /// Sees the file's names as they are once it has run.
    after_file: BlockId,
    /// The block of the file or the namespace, whose variables are symbols.
    top: BlockId,
    /// The type that `this` belongs to, and the value of `this`.
    this: Option<(OpenType, ExprId)>,
    /// The type parameters in sight, which a type without a name takes as its own.
    generics: Vec<ExprId>,
    declared: FxHashSet<(BlockId, NameId)>,
    /// Where the `export` before the next declaration stands.
    statement_start: Option<u32>,
    /// Where the overloads began that the next function's symbol takes in.
    overloads_start: Option<u32>,
}

impl Reader<'_, '_> {
    /// Adds a symbol whose signature ends where its body starts.
    fn symbol(&mut self, mut declaration: Declaration, body_start: Option<u32>) -> SymbolId {
        let start = self
            .statement_start
            .take()
            .unwrap_or(declaration.span.start)
            .min(declaration.span.start);
        declaration.span.start = self.overloads_start.take().unwrap_or(start);
        declaration.signature = body_start.map_or(Span::default(), |end| Span::new(start, end));
        declaration.doc = self.doc_above(declaration.span.start);
        self.b.symbol(declaration)
    }

    fn named(
        &mut self,
        kind: SymbolKind,
        id: &ast::BindingIdentifier,
        whole: &impl GetSpan,
        body_start: Option<u32>,
    ) -> SymbolId {
        self.symbol(Declaration::new(kind, &id.name, id.span.start, span(whole)), body_start)
    }

    fn doc_above(&self, offset: u32) -> Span {
        let before = self.comments.partition_point(|comment| comment.span.end <= offset);
        let Some(comment) = self.comments[..before].last() else { return Span::default() };
        let gap = Span::new(comment.span.end, offset).of(self.b.source);
        if !gap.trim_start().is_empty() || gap.matches('\n').count() > 1 {
            return Span::default();
        }
        if comment.is_block() {
            Span::new(comment.span.start, comment.span.end)
        } else {
            self.b.comment_above(offset, "//")
        }
    }

    /// Reads something inside a block of its own.
    fn in_block<T>(&mut self, kind: BlockKind, read: impl FnOnce(&mut Self) -> T) -> T {
        let (outer, generics) = (self.b.enter_block(kind), self.generics.len());
        let result = read(self);
        self.b.block = outer;
        self.generics.truncate(generics);
        result
    }

    fn in_symbol<T>(&mut self, symbol: Option<SymbolId>, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.b.enter_symbol(symbol);
        let result = read(self);
        self.b.within = outer;
        result
    }
}

fn span(node: &impl GetSpan) -> Span {
    Span::new(node.span().start, node.span().end)
}

fn key_name(key: &PropertyKey) -> Option<String> {
    match key {
        PropertyKey::PrivateIdentifier(private) => Some(format!("#{}", private.name)),
        other => other.static_name().map(String::from),
    }
}
