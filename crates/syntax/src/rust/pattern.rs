use ra_ap_syntax::AstNode;
use ra_ap_syntax::ast::{self, HasName, Pat};

use super::Reader;
use crate::{BindingKind, Expr, ExprId, Space};

impl Reader<'_, '_> {
    /// Binds the names in a pattern that is matched against `value`.
    pub(super) fn pattern(&mut self, node: Option<Pat>, value: ExprId) {
        let Some(node) = node else { return };
        match node {
            Pat::IdentPat(named) => {
                let Some(name) = named.name() else { return };
                let text = name.text().trim_start_matches("r#");
                // By convention this is a constant or a variant, and no new name.
                if text.starts_with(char::is_uppercase) {
                    let constant = self.b.lookup(text, Space::Value);
                    self.b.reference(constant, self.start(&name));
                } else {
                    self.b.bind(text, BindingKind::Declared, value);
                    self.pattern(named.pat(), value);
                }
            }
            Pat::TuplePat(tuple) => self.positional(tuple.fields(), value),
            Pat::TupleStructPat(variant) => {
                let constructor = self.named_in_pattern(variant.path(), Space::Value);
                let payload = self.b.expr(Expr::Payload(constructor, value));
                self.positional(variant.fields(), payload);
            }
            Pat::RecordPat(record) => {
                let class = self.named_in_pattern(record.path(), Space::Type);
                let named = self.b.instance(class, &[]);
                // A struct's value knows its type arguments. Only a variant's path knows its fields.
                let of = self.b.intersection(&[value, named]);
                for field in
                    record.record_pat_field_list().iter().flat_map(ast::RecordPatFieldList::fields)
                {
                    let member = field.field_name().map_or(ExprId::UNKNOWN, |name| {
                        self.b.member(of, name.text(), Space::Field)
                    });
                    self.b.reference(member, self.start(&field));
                    self.pattern(field.pat(), member);
                }
            }
            Pat::SlicePat(slice) => {
                let item = self.b.send(value, "index");
                for inner in slice.pats() {
                    let is_rest =
                        inner.syntax().last_token().is_some_and(|token| token.text() == "..");
                    self.pattern(Some(inner), if is_rest { value } else { item });
                }
            }
            Pat::PathPat(constant) => _ = self.named_in_pattern(constant.path(), Space::Value),
            other => {
                other.syntax().children().for_each(|inner| self.pattern(Pat::cast(inner), value))
            }
        }
    }

    fn positional(&mut self, patterns: impl Iterator<Item = Pat>, tuple: ExprId) {
        let mut after_rest = false;
        for (place, pattern) in (0..).zip(patterns) {
            after_rest |= matches!(pattern, Pat::RestPat(_));
            let item =
                if after_rest { ExprId::UNKNOWN } else { self.b.expr(Expr::Nth(tuple, place)) };
            self.pattern(Some(pattern), item);
        }
    }

    fn named_in_pattern(&mut self, path: Option<ast::Path>, space: Space) -> ExprId {
        path.map_or(ExprId::UNKNOWN, |path| {
            let (target, offset) = self.path(&path, space);
            self.b.reference(target, offset)
        })
    }
}
