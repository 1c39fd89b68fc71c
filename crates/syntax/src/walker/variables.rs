use tree_sitter::Node;

use super::{Role, Walker};
use crate::tree::{any_field, children, field, start, tokens};
use crate::{BindingKind, BlockKind, ExprId, Space, SymbolKind};

impl<'s> Walker<'_, 's> {
    pub(crate) fn local(&mut self, name: &'s str, value: ExprId) {
        let kind =
            if self.dialect.is_dynamic { BindingKind::Assigned } else { BindingKind::Declared };
        if self.dialect.is_dynamic {
            self.locals.insert(name);
        }
        let value = self.copy(value);
        self.b.bind(name, kind, value).space = self.dialect.locals;
    }

    /// The name that a parameter or a declarator declares, through C's `*` and `[]`.
    pub(crate) fn declared_name<'t>(&self, mut node: Node<'t>) -> Option<Node<'t>> {
        while self.role(node) != Role::Name {
            let of = field(node, "type");
            let is_inner = |&child: &Node| {
                Some(child) != of && matches!(self.role(child), Role::Name | Role::Declarator)
            };
            node = any_field(node, &["name", "declarator", "pattern"])
                .or_else(|| children(node).find(is_inner))?;
        }
        Some(node)
    }

    pub(super) fn after_equals<'t>(&self, parts: &[Node<'t>]) -> Option<Node<'t>> {
        parts.iter().skip_while(|&&part| self.text(part) != "=").nth(1).copied()
    }

    pub(super) fn variables(&mut self, node: Node) {
        let parts = tokens(node);
        let is_declarator = |part: &Node| self.role(*part) == Role::Declarator;
        let mut places: Vec<_> =
            (0..parts.len()).filter(|&place| is_declarator(&parts[place])).collect();
        if places.is_empty() {
            self.variable(node, node, &parts);
            return;
        }
        places.push(parts.len());
        for pair in places.windows(2) {
            let mut own = tokens(parts[pair[0]]);
            own.extend(&parts[pair[0] + 1..pair[1]]);
            self.variable(node, parts[pair[0]], &own);
        }
    }

    /// `parts` are the declarator's children, and what follows it up to the next.
    fn variable(&mut self, node: Node, declarator: Node, parts: &[Node]) {
        let pattern =
            field(declarator, "pattern").filter(|&pattern| self.role(pattern) == Role::Pattern);
        let name = self.declared_name(declarator).filter(|_| pattern.is_none());
        let given = self.after_equals(parts);
        let beside =
            || parts.iter().copied().find(|&part| self.role(part).is_type() && Some(part) != given);
        let of = field(node, "type").or_else(beside);
        let rest: Vec<_> = parts
            .iter()
            .filter(|&&part| {
                part.is_named()
                    && ![name, given, of].contains(&Some(part))
                    && self.role(part) != Role::Declarator
            })
            .collect();
        let read = |walker: &mut Self| {
            let declared = walker.instance_of(of);
            let outer = std::mem::replace(&mut walker.subject, declared);
            let value = walker.maybe(given);
            walker.subject = outer;
            walker.b.expect(value, declared);
            rest.into_iter().for_each(|&part| _ = walker.expr(part));
            if declared == ExprId::UNKNOWN { value } else { declared }
        };
        match name {
            Some(name) => self.variable_named(name, node, read),
            None => _ = read(self),
        }
    }

    /// A field, a global or a local, as the open block has it. `read` gives its value.
    pub(crate) fn variable_named(
        &mut self,
        name: Node,
        node: Node,
        read: impl FnOnce(&mut Self) -> ExprId,
    ) {
        let kind = match self.home_kind() {
            BlockKind::Members(_) => SymbolKind::Field,
            BlockKind::Namespace(_) => SymbolKind::Variable,
            _ => {
                let value = read(self);
                return self.local(self.text(name), value);
            }
        };
        let text = self.text(name).trim_start_matches('$').trim_matches('`');
        let mut declaration = self.declaration(kind, text, start(name), node);
        declaration.owner =
            (self.frame.is_extension && self.b.within.is_none()).then_some(self.frame.name);
        let symbol = self.b.symbol(declaration);
        let mut value = self.inside(Some(symbol), read);
        if self.dialect.is_dynamic && field(node, "type").is_some() {
            self.typed_fields.insert((self.home, text));
        } else if self.dialect.is_dynamic && value == ExprId::UNKNOWN && kind == SymbolKind::Field {
            value = ExprId::NOTHING;
        }
        let value = self.copy(value);
        self.define(text, self.dialect.fields, value, Some(symbol), node);
    }

    /// A PHP constructor's parameter that is also a field.
    pub(super) fn promote(&mut self, node: Node, name: Node, of: ExprId) -> Option<()> {
        let (members, text) = (self.frame.members?, self.text(name).trim_start_matches('$'));
        let constructor = self.b.within;
        self.b.within = self.b.facts.symbol(constructor?).parent;
        let symbol = self.b.symbol(self.declaration(SymbolKind::Field, text, start(name), node));
        self.b.within = constructor;
        self.b.define(members, text, Space::Field, of, Some(symbol));
        Some(())
    }

    pub(crate) fn assign(&mut self, node: Node) -> Option<ExprId> {
        let (left, right) = (children(node).next()?, children(node).last()?);
        let value = self.expr(right);
        if !self.dialect.is_dynamic {
            self.expr(left);
        } else if self.role(left) == Role::Name {
            self.local(self.text(left), value);
        } else {
            self.expr(left);
            let text = self.text(left);
            let own = text.strip_prefix("$this->").or(text.starts_with('@').then_some(text));
            let (members, name) =
                (self.frame.members?, own.filter(|name| !name.contains(['[', '-', '.']))?);
            if !self.typed_fields.contains(&(members, name)) {
                let value = self.copy(value);
                self.b.define(members, name, Space::Field, value, None);
            }
        }
        Some(value)
    }

    pub(super) fn for_each(&mut self, node: Node) -> Option<()> {
        let parts = tokens(node);
        let mark = parts
            .iter()
            .position(|&part| matches!(self.text(part), "in" | ":" | "as" | "<-" | "="));
        let Some(mark) = mark.filter(|&mark| mark > 0 && mark + 1 < parts.len()) else {
            self.all(node);
            return None;
        };
        let (variable, over) = match self.text(parts[mark]) {
            "as" => (parts[mark + 1], parts[mark - 1]),
            _ => (parts[mark - 1], parts[mark + 1]),
        };
        let (all, declared) = (self.expr(over), self.instance_of(field(node, "type")));
        let item = if declared == ExprId::UNKNOWN { self.b.send(all, "_item") } else { declared };
        match self.declared_name(variable).filter(|_| self.role(variable) != Role::Pattern) {
            Some(name) => self.local(self.text(name), item),
            None => self.pattern(variable),
        }
        let rest = parts[mark + 2..].iter().filter(|part| part.is_named());
        rest.for_each(|&part| _ = self.expr(part));
        Some(())
    }

    pub(crate) fn pattern(&mut self, node: Node) {
        let mut pending = vec![node];
        while let Some(part) = pending.pop() {
            match self.role(part) {
                Role::Name if !self.text(part).starts_with(char::is_uppercase) => {
                    self.local(self.text(part), ExprId::UNKNOWN)
                }
                Role::Pattern | Role::Declarator | Role::Plain => pending.extend(children(part)),
                _ => _ = self.expr(part),
            }
        }
    }
}
