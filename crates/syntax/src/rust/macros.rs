//! A macro that its own file defines is expanded. The arguments of any other are read as the code
//! that they look like.

use ra_ap_syntax::AstNode;
use ra_ap_syntax::ast::{self, HasArgList};
use rustc_hash::FxHashMap;

use super::expand::{expand, sketch, variables};
use super::tokens::{Tree, Writer};
use super::{Reader, parse};
use crate::{BlockKind, Expr, ExprId, SiteKind, Space, Span, SymbolKind};

const AS_ARGUMENTS: (&str, &str) = ("fn f(){f(", "\n);}");
const AS_STATEMENTS: (&str, &str) = ("fn f(){", "\n}");

const MAX_DEPTH: usize = 8;
/// In tokens and steps of matching. Past either, a macro is read as if it were another file's.
const FUEL_PER_CALL: usize = 20_000;
const FUEL_PER_FILE: usize = 300_000;

pub(super) struct Macros {
    rules: FxHashMap<String, Tree>,
    depth: usize,
    fuel: usize,
}

impl Macros {
    pub(super) fn new() -> Self {
        Self { rules: FxHashMap::default(), depth: 0, fuel: FUEL_PER_FILE }
    }
}

impl Reader<'_, '_> {
    /// A macro's name is bound with its `!`, apart from functions.
    pub(super) fn macro_rules(&mut self, node: &ast::MacroRules) -> Option<()> {
        let body = node.token_tree()?;
        let (symbol, name) = self.symbol(SymbolKind::Macro, node, Some(body.syntax()))?;
        let rules = Tree::read(&body, &self.origin)?;
        let groups: Vec<_> = rules.inside()?.iter().filter_map(Tree::inside).collect();
        let result = self.inside(BlockKind::Local, Some(symbol), |reader| {
            let variables = variables(rules.inside().unwrap_or_default())
                .into_iter()
                .filter(|name| *name != "crate");
            variables.for_each(|name| {
                reader.b.define(reader.b.block, name, Space::Any, ExprId::UNKNOWN, None)
            });
            groups.chunks_exact(2).fold(ExprId::UNKNOWN, |known, rule| {
                let mut out = Writer::new(AS_STATEMENTS.0, FUEL_PER_CALL);
                let value = sketch(rule[1], &mut out).and_then(|()| reader.written(&out, false));
                if value.is_none() {
                    reader.calls_in(rule[1]);
                }
                reader.b.or(known, value.unwrap_or_default())
            })
        });
        let value = self.b.function_type(&[], result);
        self.b.define(self.b.block, &format!("{name}!"), Space::Value, value, Some(symbol));
        if !self.b.is_dormant {
            self.macros.rules.insert(name, rules);
        }
        Some(())
    }

    /// In tokens that do not parse, a name before parentheses is a call on something unknown.
    fn calls_in(&mut self, trees: &[Tree]) {
        for (place, pair) in trees.windows(2).enumerate() {
            let (before, name) =
                (place.checked_sub(1).map_or("", |before| trees[before].text()), pair[0].text());
            if name.starts_with(char::is_alphabetic)
                && pair[1].text() == "("
                && !matches!(before, "$" | "fn")
            {
                let callee = match before {
                    "." | ":" => self.b.member(ExprId::UNKNOWN, name, Space::Any),
                    _ => self.b.lookup(name, Space::Value),
                };
                self.b.site(SiteKind::Call, callee, pair[0].open.span.start);
            }
        }
        trees.iter().filter_map(Tree::inside).for_each(|inside| self.calls_in(inside));
    }

    /// `None` if the macro is another file's, or does not expand to code.
    fn expansion(&mut self, name: &str, call: &ast::MacroCall, is_item: bool) -> Option<ExprId> {
        let rules = self.macros.rules.get(name).filter(|_| self.macros.depth < MAX_DEPTH)?;
        let (arguments, fuel) =
            (Tree::read(&call.token_tree()?, &self.origin)?, self.macros.fuel.min(FUEL_PER_CALL));
        let whole = Span::new(self.start(&call.path()?), self.span(call.syntax().text_range()).end);
        let mut out = Writer::new(AS_STATEMENTS.0, fuel);
        let expanded = expand(rules.inside()?, arguments.inside()?, whole, &mut out);
        self.macros.fuel -= fuel - out.fuel;
        expanded.and_then(|()| self.written(&out, is_item))
    }

    /// Reads what a macro wrote, if that is code.
    fn written(&mut self, out: &Writer, is_item: bool) -> Option<ExprId> {
        let text = format!("{}{}", out.text, AS_STATEMENTS.1);
        let read = || {
            let parsed = parse(&text).filter(|parsed| parsed.errors().is_empty())?;
            let list = parsed.tree().syntax().descendants().find_map(ast::StmtList::cast)?;
            let outer = std::mem::replace(&mut self.origin, out.origin());
            self.macros.depth += 1;
            // Items outlive the macro, and its own variables do not.
            let has_items =
                is_item || list.statements().any(|each| matches!(each, ast::Stmt::Item(_)));
            let value = if has_items {
                self.statements(&list)
            } else {
                self.inside(BlockKind::Local, None, |reader| reader.statements(&list))
            };
            self.macros.depth -= 1;
            self.origin = outer;
            Some(value)
        };
        crate::nesting::with_stack_for(&text, read)?
    }

    /// Gives the call's value.
    pub(super) fn macro_call(&mut self, call: &ast::MacroCall, is_item: bool) -> Option<ExprId> {
        let name = call.path()?.segment()?.name_ref()?;
        let callee = self.b.lookup(&format!("{}!", name.text()), Space::Value);
        let written = self.b.name(name.text());
        self.b.named_site(SiteKind::Call, written, callee, self.start(&name));

        let tree = call.token_tree()?;
        if let Some(value) = self.expansion(name.text(), call, is_item) {
            return Some(value);
        }
        let text = tree.to_string();
        let inner = text.get(1..text.len().checked_sub(1)?)?;
        let parse = |form: (&'static str, &'static str)| {
            Some((form, parse(&format!("{}{inner}{}", form.0, form.1))?))
        };
        let forms = if is_item || tree.l_curly_token().is_some() {
            [AS_STATEMENTS, AS_ARGUMENTS]
        } else {
            [AS_ARGUMENTS, AS_STATEMENTS]
        };
        let clean =
            forms.into_iter().filter_map(parse).find(|(_, parsed)| parsed.errors().is_empty());
        let (form, parsed) = clean.or_else(|| parse(AS_ARGUMENTS))?;
        let list = parsed.tree().syntax().descendants().find_map(ast::StmtList::cast)?;

        let origin = self
            .origin
            .moved(u32::from(tree.syntax().text_range().start()) + 1, form.0.len() as u32);
        let outer = std::mem::replace(&mut self.origin, origin);
        let mut first = ExprId::UNKNOWN;
        if form == AS_ARGUMENTS {
            // After an error, the parser may have left later arguments outside the call.
            for (place, statement) in list.statements().enumerate() {
                let ast::Stmt::ExprStmt(statement) = statement else { continue };
                match statement.expr() {
                    Some(ast::Expr::CallExpr(call)) if place == 0 => {
                        let values: Vec<_> = call
                            .arg_list()
                            .iter()
                            .flat_map(ast::ArgList::args)
                            .map(|each| self.expr(Some(each)))
                            .collect();
                        first = values.first().copied().unwrap_or_default();
                    }
                    other => _ = self.expr(other),
                }
            }
        } else {
            self.statements(&list);
        }
        self.origin = outer;

        Some(match name.text() {
            "vec" => self.b.builtin("Vec", &[first]),
            "dbg" | "pin" => first,
            "panic" | "unreachable" | "todo" | "unimplemented" | "bail" => ExprId::NOTHING,
            _ => self.b.expr(Expr::Call(callee, Default::default())),
        })
    }
}
