//! Annotations, lowered to instances. The forms of `typing` are known by their last name.

use ruff_python_ast::{self as ast, Expr as Py, Operator};

use super::{Reader, last_name};
use crate::{Expr, ExprId};

/// Forms that say nothing of a value beyond their first argument.
const WRAPPERS: [&str; 10] = [
    "Annotated",
    "ClassVar",
    "Final",
    "Required",
    "NotRequired",
    "ReadOnly",
    "InitVar",
    "Awaitable",
    "Unpack",
    "Optional",
];

impl Reader<'_, '_> {
    pub(super) fn annotation(&mut self, node: &Py) -> ExprId {
        match node {
            Py::NoneLiteral(_) => ExprId::NOTHING,
            Py::StringLiteral(text) => {
                let inner = text.as_single_part_string().and_then(|text| {
                    ruff_python_parser::parse_string_annotation(self.b.source, text).ok()
                });
                inner.map_or(ExprId::UNKNOWN, |inner| self.annotation(inner.expr()))
            }
            Py::BinOp(both) if both.op == Operator::BitOr => {
                let options = [self.annotation(&both.left), self.annotation(&both.right)];
                self.b.union(&options)
            }
            Py::Subscript(generic) => self.generic_annotation(generic),
            Py::Name(_) | Py::Attribute(_) => match last_name(node) {
                "Any" | "object" | "Callable" | "type" | "Final" | "ClassVar" => ExprId::UNKNOWN,
                "NoReturn" | "Never" => ExprId::NOTHING,
                "Self" => {
                    let class = self.frame.class.or(self.frame.method.map(|(class, _)| class));
                    class.map_or(ExprId::UNKNOWN, |class| class.this)
                }
                _ => {
                    let class = self.expr(node);
                    self.b.instance(class, &[])
                }
            },
            _ => {
                self.expr(node);
                ExprId::UNKNOWN
            }
        }
    }

    pub(super) fn annotations(&mut self, nodes: &[Py]) -> Vec<ExprId> {
        nodes.iter().map(|node| self.annotation(node)).collect()
    }

    fn generic_annotation(&mut self, generic: &ast::ExprSubscript) -> ExprId {
        let arguments = arguments_of(generic);
        match (last_name(&generic.value), arguments) {
            ("Literal" | "TypeGuard" | "TypeIs", _) => ExprId::FOREIGN,
            (name, [first, rest @ ..]) if WRAPPERS.contains(&name) => {
                rest.iter().for_each(|metadata| _ = self.expr(metadata));
                self.annotation(first)
            }
            ("Coroutine", [.., last]) => self.annotation(last),
            ("Union", _) => {
                let options = self.annotations(arguments);
                self.b.union(&options)
            }
            ("type" | "Type", [of]) => {
                let instance = self.annotation(of);
                self.b.expr(Expr::ClassOf(instance))
            }
            ("tuple" | "Tuple", [item, Py::EllipsisLiteral(_)]) => {
                let item = self.annotation(item);
                self.b.builtin("tuple", &[item])
            }
            ("tuple" | "Tuple", _) => {
                let items = self.annotations(arguments);
                self.b.tuple(&items)
            }
            ("Callable", [parameters, returns]) => {
                let parameters = parameters.as_list_expr().map_or(&[][..], |list| &list.elts);
                let parameters = self.annotations(parameters);
                let returns = self.annotation(returns);
                self.b.function_type(&parameters, returns)
            }
            _ => {
                let class = self.expr(&generic.value);
                let arguments = self.annotations(arguments);
                self.b.instance(class, &arguments)
            }
        }
    }
}

pub(super) fn arguments_of(generic: &ast::ExprSubscript) -> &[Py] {
    match &*generic.slice {
        Py::Tuple(tuple) => &tuple.elts,
        only => std::slice::from_ref(only),
    }
}

/// Whether an assigned value can only be a type, as in `Handler = Callable[[Request], Response]`.
pub(super) fn is_type_form(value: &Py) -> bool {
    match value {
        Py::Subscript(generic) => {
            let name = last_name(&generic.value);
            WRAPPERS.contains(&name)
                || matches!(name, "Union" | "Callable" | "Type" | "Tuple" | "List" | "Dict")
                || matches!(name, "type" | "tuple" | "list" | "dict" | "set")
        }
        Py::BinOp(both) if both.op == Operator::BitOr => {
            both.right.is_none_literal_expr() || is_type_form(&both.right)
        }
        _ => false,
    }
}
