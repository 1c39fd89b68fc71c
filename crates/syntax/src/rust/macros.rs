//! Macros are not expanded. Their arguments are read as the code that they look like.

use ra_ap_syntax::ast::{self, HasArgList};
use ra_ap_syntax::{AstNode, SourceFile, SyntaxKind};

use super::{EDITION, Reader};
use crate::{Expr, ExprId, SiteKind, Space, SymbolKind};

const AS_ARGUMENTS: (&str, &str) = ("fn f(){f(", "\n);}");
const AS_STATEMENTS: (&str, &str) = ("fn f(){", "\n}");

impl Reader<'_, '_> {
    /// A macro's name is bound with its `!`, apart from functions.
    pub(super) fn macro_rules(&mut self, node: &ast::MacroRules) -> Option<()> {
        let body = node.token_tree()?;
        let (symbol, name) = self.symbol(SymbolKind::Macro, node, Some(body.syntax()))?;
        self.b.define(
            self.b.block,
            &format!("{name}!"),
            Space::Value,
            ExprId::UNKNOWN,
            Some(symbol),
        );

        // What the body calls depends on where it is used, so each call is to an unknown receiver.
        let outer = self.b.enter_symbol(Some(symbol));
        let tokens =
            body.syntax().descendants_with_tokens().filter_map(|element| element.into_token());
        let tokens: Vec<_> = tokens.filter(|token| !token.kind().is_trivia()).collect();
        for window in tokens.windows(3) {
            let [before, name, after] = window else { continue };
            if name.kind() == SyntaxKind::IDENT
                && after.text() == "("
                && !matches!(before.text(), "$" | "fn" | "[")
            {
                let callee = match before.text() {
                    "." | ":" => self.b.member(ExprId::UNKNOWN, name.text(), Space::Any),
                    _ => self.b.lookup(name.text(), Space::Value),
                };
                self.b.site(SiteKind::Call, callee, self.span(name.text_range()).start);
            }
        }
        self.b.within = outer;
        Some(())
    }

    /// Gives the call's value.
    pub(super) fn macro_call(&mut self, call: &ast::MacroCall, is_item: bool) -> Option<ExprId> {
        let name = call.path()?.segment()?.name_ref()?;
        let callee = self.b.lookup(&format!("{}!", name.text()), Space::Value);
        let written = self.b.name(name.text());
        self.b.named_site(SiteKind::Call, written, callee, self.start(&name));

        let tree = call.token_tree()?;
        let span = self.span(tree.syntax().text_range());
        let inner = span.of(self.b.source).get(1..span.of(self.b.source).len().checked_sub(1)?)?;
        let parse = |(before, after): (&str, &str)| {
            SourceFile::parse(&format!("{before}{inner}{after}"), EDITION)
        };
        let forms = if is_item || tree.l_curly_token().is_some() {
            [AS_STATEMENTS, AS_ARGUMENTS]
        } else {
            [AS_ARGUMENTS, AS_STATEMENTS]
        };
        let clean = forms
            .into_iter()
            .map(|form| (form, parse(form)))
            .find(|(_, parsed)| parsed.errors().is_empty());
        let (form, parsed) = clean.unwrap_or_else(|| (AS_ARGUMENTS, parse(AS_ARGUMENTS)));
        let list = parsed.tree().syntax().descendants().find_map(ast::StmtList::cast)?;

        let outer =
            std::mem::replace(&mut self.shift, (span.start + 1).wrapping_sub(form.0.len() as u32));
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
        self.shift = outer;

        Some(match name.text() {
            "vec" => self.b.builtin("Vec", &[first]),
            "dbg" | "pin" => first,
            "panic" | "unreachable" | "todo" | "unimplemented" | "bail" => ExprId::NOTHING,
            _ => self.b.expr(Expr::Call(callee, Default::default())),
        })
    }
}
