use tree_sitter::Node;

use super::{Role, Walker};
use crate::builder::Declaration;
use crate::tree::{any_field, children, field, has_token, span, start};
use crate::{Expr, ExprId, SiteKind, Space, SymbolKind};

impl Walker<'_, '_> {
    pub(crate) fn call(&mut self, node: Node) -> Option<ExprId> {
        let name = field(node, "name");
        let mut parts: Vec<_> = children(node).collect();
        let mut callee = name.or(parts.first().copied())?;
        parts.retain(|part| part.start_byte() >= callee.end_byte());
        if let Some(title) = self.test_title(callee, &parts) {
            return Some(self.test(title, node, |walker| _ = walker.all(node)));
        }
        // Kotlin reads `f(a) { b }` as a call of a call.
        if self.role(callee) == Role::Call
            && parts.first().is_some_and(|part| part.kind() == "annotated_lambda")
        {
            parts.splice(0..0, children(callee).skip(1));
            callee = children(callee).next()?;
        }
        // And Swift reads `a[b]` as a call.
        if parts.first().is_some_and(|&part| self.text(part).starts_with('[')) {
            let of = self.expr(callee);
            self.arguments(&parts);
            return Some(self.b.send(of, "_at"));
        }
        let (target, at) = match any_field(node, &["object", "scope"]).filter(|_| name.is_some()) {
            Some(object) if !self.text(callee).starts_with('$') => {
                let of = self.receiver(object);
                self.member_named(of, callee, Space::Value)
            }
            Some(object) => {
                self.expr(object);
                (ExprId::UNKNOWN, start(callee))
            }
            None => self.target(callee, Space::Value),
        };
        let types = self.child(node, Role::TypeArguments);
        let target = self.apply(target, types);
        let arguments = self.arguments(&parts);
        Some(self.call_of(target, &arguments, at))
    }

    fn call_of(&mut self, target: ExprId, arguments: &[ExprId], at: u32) -> ExprId {
        let facts = &self.b.facts;
        let of = match facts.expr(target) {
            Expr::Member(of, name, _) if facts.name(name) == "init" && self.dialect.has_labels => {
                of
            }
            _ if target == self.frame.this && self.frame.members.is_some() => target,
            Expr::Apply(cast, types)
                if facts
                    .last_name(cast)
                    .is_some_and(|name| facts.name(name).ends_with("_cast")) =>
            {
                return facts.list(types).first().copied().unwrap_or_default();
            }
            _ => return self.b.call(target, arguments, at),
        };
        match facts.expr(of) {
            Expr::Super(_) => self.delegate(true, arguments, at),
            _ if of == self.frame.this => self.delegate(false, arguments, at),
            _ => self.b.call(of, arguments, at),
        }
    }

    /// A call of a constructor of the open type, or of its base.
    pub(crate) fn delegate(&mut self, to_base: bool, arguments: &[ExprId], at: u32) -> ExprId {
        if to_base {
            let Expr::Instance(class, _) = self.b.facts.expr(self.frame.base) else {
                return ExprId::UNKNOWN;
            };
            return self.b.call(class, arguments, at);
        }
        let class = self.b.lookup(self.frame.name, Space::Type);
        self.b.call(class, arguments, at);
        self.frame.this
    }

    /// A constructor's `this(…)`, `super(…)` or `base(…)`.
    pub(crate) fn delegation(&mut self, node: Node) -> ExprId {
        let list = self.child(node, Role::Arguments);
        let arguments = self.arguments(list.as_slice());
        self.delegate(!has_token(node, "this"), &arguments, start(node))
    }

    pub(crate) fn arguments(&mut self, parts: &[Node]) -> Vec<ExprId> {
        let mut values = Vec::new();
        for &part in parts {
            match self.role(part) {
                Role::Arguments => {
                    values.extend(self.arguments(&children(part).collect::<Vec<_>>()))
                }
                Role::TypeArguments => {}
                Role::Assign if !self.dialect.is_dynamic && self.dialect.reading_calls => {
                    values.push(self.argument(part))
                }
                _ => values.push(self.expr(part)),
            }
        }
        values
    }

    pub(super) fn argument(&mut self, node: Node) -> ExprId {
        let (first, last) = (children(node).next(), children(node).last());
        let value = self.maybe(last);
        match first.filter(|_| first != last) {
            Some(label) => self.b.named(self.text(label), value),
            None => value,
        }
    }

    /// `new T(…)`, perhaps with a body.
    pub(super) fn construct(&mut self, node: Node) -> Option<ExprId> {
        let is_named = |&child: &Node| {
            self.role(child).is_type() || matches!(self.role(child), Role::Name | Role::Path)
        };
        let Some(of) = field(node, "type").or_else(|| children(node).find(is_named)) else {
            self.all(node);
            return None;
        };
        let instance = self.instance_of(Some(of));
        let lists: Vec<_> =
            children(node).filter(|&child| self.role(child) == Role::Arguments).collect();
        let site = self.b.facts.sites.len().checked_sub(1);
        let arguments = self.arguments(&lists);
        if instance == self.frame.this && self.frame.members.is_some() {
            self.delegate(false, &arguments, start(of));
        } else if let Expr::Instance(class, _) = self.b.facts.expr(instance) {
            if let Some(site) = site.filter(|&site| self.b.facts.sites[site].target == class) {
                self.b.facts.sites.remove(site);
            }
            self.b.call(class, &arguments, start(of));
        }
        for rest in children(node).filter(|child| *child != of && !lists.contains(child)) {
            if self.role(rest) == Role::Body {
                self.anonymous_class(rest, instance);
            } else {
                let outer = std::mem::replace(&mut self.subject, instance);
                self.expr(rest);
                self.subject = outer;
            }
        }
        Some(instance)
    }

    /// The title in `test("adds") { … }`, where `callee` is `test("adds")`.
    fn test_title<'t>(&self, callee: Node<'t>, parts: &[Node]) -> Option<Node<'t>> {
        if self.dialect.test_calls.is_empty() || self.role(callee) != Role::Call {
            return None;
        }
        let (runner, list) = (children(callee).next()?, children(callee).nth(1)?);
        let has_body = self.text(*parts.first()?).starts_with(['{', ':']);
        let title = children(list).next().filter(|&title| self.text(title).starts_with('"'));
        title.filter(|_| has_body && self.dialect.test_calls.contains(&self.text(runner)))
    }

    /// Reads a test that is written as a call with a title.
    pub(crate) fn test(&mut self, title: Node, node: Node, read: impl FnOnce(&mut Self)) -> ExprId {
        let words: Vec<_> = self.text(title).trim_matches(['"', '\'']).split_whitespace().collect();
        self.test_named(&words.join(" "), start(title), node, read)
    }

    pub(crate) fn test_named(
        &mut self,
        name: &str,
        at: u32,
        node: Node,
        read: impl FnOnce(&mut Self),
    ) -> ExprId {
        let symbol = self.b.symbol(Declaration::new(SymbolKind::Test, name, at, span(node)));
        self.b.mark_test_case(symbol);
        self.inside(Some(symbol), read);
        ExprId::UNKNOWN
    }

    /// `a max b`, which calls a method of `a`.
    pub(crate) fn infix(&mut self, node: Node) -> Option<ExprId> {
        let [left, method, right] = children(node).collect::<Vec<_>>()[..] else {
            self.all(node);
            return None;
        };
        let (of, argument) = (self.expr(left), self.expr(right));
        let target = self.b.member(of, self.text(method), Space::Value);
        let is_word = self.text(method).starts_with(char::is_alphabetic);
        is_word.then(|| self.b.call(target, &[argument], start(method)))
    }

    /// Notes a call whose arguments are not read.
    pub(crate) fn bare_call(&mut self, name: &str, at: u32) {
        let target = self.b.lookup(name, Space::Value);
        self.b.site(SiteKind::Call, target, at);
    }
}
