use ruff_python_ast::{self as ast, BoolOp, Expr as Py};

use super::{Reader, last_name, start};
use crate::{BindingKind, BlockKind, Expr, ExprId, Space};

/// A long literal says no more of its items' type than its first few do.
const SAMPLED_ITEMS: usize = 8;

impl Reader<'_, '_> {
    pub(super) fn expr(&mut self, node: &Py) -> ExprId {
        match node {
            Py::Name(_) | Py::Attribute(_) => {
                let (target, offset) = self.callee(node);
                self.b.reference(target, offset)
            }
            Py::Call(call) => self.call(call),
            Py::Lambda(lambda) => self.lambda(lambda),
            Py::NoneLiteral(_) => ExprId::NOTHING,
            Py::Await(awaited) => self.expr(&awaited.value),
            Py::Named(named) => {
                let value = self.expr(&named.value);
                self.assign(&named.target, BindingKind::Assigned, value);
                value
            }
            Py::If(choice) => {
                self.expr(&choice.test);
                let branch = self.b.branch();
                self.narrow(&choice.test);
                let first = self.expr(&choice.body);
                self.b.end_branch(branch);
                let second = self.expr(&choice.orelse);
                self.b.union(&[first, second])
            }
            Py::BoolOp(chain) => {
                let branch = self.b.branch();
                let mut values = Vec::new();
                for value in &chain.values {
                    if chain.op == BoolOp::And {
                        values = vec![self.expr(value)];
                        self.narrow(value);
                    } else {
                        values.push(self.expr(value));
                    }
                }
                self.b.end_branch(branch);
                self.b.union(&values)
            }
            Py::BinOp(both) => {
                let left = self.expr(&both.left);
                self.expr(&both.right);
                self.b.send(left, both.op.dunder())
            }
            Py::Subscript(item) => {
                let of = self.expr(&item.value);
                self.expr(&item.slice);
                let place =
                    item.slice.as_number_literal_expr().and_then(|n| n.value.as_int()?.as_u8());
                match place {
                    Some(place) => self.b.expr(Expr::Nth(of, place.into())),
                    None if item.slice.is_slice_expr() => of,
                    None => self.b.send(of, "__getitem__"),
                }
            }
            Py::Tuple(tuple) => {
                let items: Vec<_> = tuple.elts.iter().map(|item| self.expr(item)).collect();
                self.b.tuple(&items)
            }
            Py::List(list) => self.collection("list", list.elts.iter()),
            Py::Set(set) => self.collection("set", set.elts.iter()),
            Py::Dict(dict) => {
                let keys = self.any_of(dict.iter_keys().flatten());
                let values = self.any_of(dict.iter_values());
                self.b.builtin("dict", &[keys, values])
            }
            Py::ListComp(c) => self.comprehension("list", &c.generators, &[&c.elt]),
            Py::SetComp(c) => self.comprehension("set", &c.generators, &[&c.elt]),
            Py::Generator(c) => self.comprehension("Iterator", &c.generators, &[&c.elt]),
            Py::DictComp(c) => {
                let parts: Vec<_> = c.key.as_deref().into_iter().chain([&*c.value]).collect();
                self.comprehension("dict", &c.generators, &parts)
            }
            Py::Yield(yielded) => {
                let value =
                    yielded.value.as_ref().map_or(ExprId::NOTHING, |value| self.expr(value));
                self.frame.yielded.push(value);
                ExprId::UNKNOWN
            }
            Py::YieldFrom(yielded) => {
                let value = self.item_of(&yielded.value, false);
                self.frame.yielded.push(value);
                ExprId::UNKNOWN
            }
            other => {
                ast::visitor::walk_expr(self, other);
                if other.is_starred_expr() { ExprId::UNKNOWN } else { ExprId::FOREIGN }
            }
        }
    }

    /// An expression that is not yet a reference, and where its last name stands.
    pub(super) fn callee(&mut self, node: &Py) -> (ExprId, u32) {
        match node {
            Py::Name(name) => (self.b.lookup(&name.id, Space::Value), start(name)),
            Py::Attribute(member) => {
                let of = self.expr(&member.value);
                (self.b.member(of, &member.attr, Space::Value), start(&member.attr))
            }
            other => (self.expr(other), start(other)),
        }
    }

    fn call(&mut self, call: &ast::ExprCall) -> ExprId {
        let ast::Arguments { args, keywords, .. } = &call.arguments;
        match (last_name(&call.func), &**args, self.frame.method) {
            ("super", _, Some((class, _))) if call.func.is_name_expr() => {
                return self.b.expr(Expr::Super(class.this));
            }
            ("type", [of], _) if call.func.is_name_expr() => {
                let instance = self.expr(of);
                return self.b.expr(Expr::ClassOf(instance));
            }
            ("cast", [to, value], _) if self.is_typing(&call.func) => {
                self.expr(value);
                return self.annotation(to);
            }
            ("TypeVar", [Py::StringLiteral(name), ..], _) => {
                let (id, instance) = self.b.new_generic(name.value.to_str());
                if let Some(bound) = call.arguments.find_keyword("bound") {
                    let bound = self.annotation(&bound.value);
                    self.b.generic(id).bounds.push(bound);
                }
                return self.b.expr(Expr::ClassOf(instance));
            }
            _ => {}
        }
        let (callee, offset) = self.callee(&call.func);
        let mut arguments: Vec<_> = args.iter().map(|argument| self.expr(argument)).collect();
        for keyword in keywords {
            let value = self.expr(&keyword.value);
            arguments.push(self.b.named(keyword.arg.as_deref().unwrap_or("**"), value));
        }
        self.b.call(callee, &arguments, offset)
    }

    /// Whether a name is bare, or read from `typing` under one of its usual names.
    fn is_typing(&self, name: &Py) -> bool {
        name.as_attribute_expr().is_none_or(|member| {
            matches!(last_name(&member.value), "typing" | "typing_extensions" | "t" | "tp" | "_t")
        })
    }

    /// Binds what `test` proves, up to the end of the open branch.
    pub(super) fn narrow(&mut self, test: &Py) {
        match test {
            Py::BoolOp(all) if all.op == BoolOp::And => {
                all.values.iter().for_each(|v| self.narrow(v))
            }
            Py::Call(call) if last_name(&call.func) == "isinstance" => {
                if let [Py::Name(name), class] = &*call.arguments.args {
                    // The test itself has noted these names.
                    let sites = self.b.facts.sites.len();
                    let instance = self.instance_of_any(class);
                    self.b.facts.sites.truncate(sites);
                    self.b.bind(&name.id, BindingKind::Narrowed, instance);
                }
            }
            _ => {}
        }
    }

    /// An instance of a class, or of one in a tuple of classes.
    pub(super) fn instance_of_any(&mut self, classes: &Py) -> ExprId {
        let classes =
            classes.as_tuple_expr().map_or(std::slice::from_ref(classes), |all| &all.elts);
        let options = self.annotations(classes);
        self.b.union(&options)
    }

    pub(super) fn item_of(&mut self, iterable: &Py, is_async: bool) -> ExprId {
        let [iter, next] =
            if is_async { ["__aiter__", "__anext__"] } else { ["__iter__", "__next__"] };
        let iterable = self.expr(iterable);
        let iterator = self.b.send(iterable, iter);
        self.b.send(iterator, next)
    }

    fn any_of<'n>(&mut self, items: impl Iterator<Item = &'n Py>) -> ExprId {
        let mut items: Vec<_> = items.map(|item| self.expr(item)).collect();
        items.truncate(SAMPLED_ITEMS);
        if items.is_empty() { ExprId::UNKNOWN } else { self.b.union(&items) }
    }

    fn collection<'n>(&mut self, class: &str, items: impl Iterator<Item = &'n Py>) -> ExprId {
        let item = self.any_of(items);
        self.b.builtin(class, &[item])
    }

    fn comprehension(
        &mut self,
        class: &str,
        loops: &[ast::Comprehension],
        parts: &[&Py],
    ) -> ExprId {
        let outer = self.b.block;
        for each in loops {
            let item = self.item_of(&each.iter, each.is_async);
            self.b.enter_block(BlockKind::Local);
            self.assign(&each.target, BindingKind::Assigned, item);
            for test in &each.ifs {
                self.expr(test);
                self.narrow(test);
            }
        }
        let parts: Vec<_> = parts.iter().map(|part| self.expr(part)).collect();
        self.b.block = outer;
        self.b.builtin(class, &parts)
    }
}
