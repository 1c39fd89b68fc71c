use tree_sitter::Node;

use super::{Role, Walker};
use crate::tree::{any_field, children, field, start};
use crate::{Expr, ExprId, SiteKind, Space};

const RED_ZONE_BYTES: usize = 128 << 10;
const STACK_BYTES: usize = 4 << 20;

impl Walker<'_, '_> {
    /// Reads any node, and gives its value.
    pub(crate) fn expr(&mut self, node: Node) -> ExprId {
        stacker::maybe_grow(RED_ZONE_BYTES, STACK_BYTES, || self.by_role(node)).unwrap_or_default()
    }

    pub(crate) fn maybe(&mut self, node: Option<Node>) -> ExprId {
        node.map_or(ExprId::UNKNOWN, |node| self.expr(node))
    }

    fn by_role(&mut self, node: Node) -> Option<ExprId> {
        Some(match self.role(node) {
            Role::Skip | Role::Primitive => ExprId::UNKNOWN,
            Role::Own => (self.dialect.own)(self, node)?,
            // A bare name in Ruby may be a call, and a constant is a value.
            Role::Name | Role::TypeName
                if self.dialect.is_dynamic && self.dialect.reading_calls =>
            {
                (self.dialect.own)(self, node)?
            }
            Role::Name | Role::Path | Role::Member => self.read(node),
            Role::This => self.this(),
            Role::Super => self.b.expr(Expr::Super(self.frame.this)),
            Role::Null => ExprId::NOTHING,
            Role::Literal(of) => {
                self.all(node);
                self.b.builtin(of, &[])
            }
            Role::First => *self.each(node).first()?,
            Role::Last | Role::Body => self.all(node),
            Role::Either => {
                let values = self.each(node);
                let either = self.b.union(&values[values.len().saturating_sub(2)..]);
                self.copy(either)
            }
            Role::Call => self.call(node)?,
            Role::New => self.construct(node)?,
            Role::Argument => self.argument(node),
            Role::Cast => {
                let of = any_field(node, &["type", "right"]).or_else(|| self.type_child(node));
                children(node)
                    .filter(|&child| Some(child) != of)
                    .for_each(|child| _ = self.expr(child));
                self.instance_of(of)
            }
            Role::Index => {
                let of = *self.each(node).first()?;
                self.b.send(of, "_at")
            }
            Role::Await => {
                let task = self.all(node);
                self.unwrap(task, "_await")
            }
            Role::Lambda => self.lambda(node),
            Role::Return => {
                let value = self.all(node);
                self.b.returned.push(value);
                ExprId::NOTHING
            }
            Role::Assign => self.assign(node)?,
            Role::Block => self.inside(None, |walker| walker.all(node)),
            Role::Branch => {
                let branch = self.b.branch();
                self.all(node);
                self.b.end_branch(branch);
                ExprId::UNKNOWN
            }
            role if role.is_type() => self.instance_of(Some(node)),
            role => {
                self.statement(role, node);
                ExprId::UNKNOWN
            }
        })
    }

    fn statement(&mut self, role: Role, node: Node) -> Option<()> {
        match role {
            Role::ForEach => self.inside(None, |walker| walker.for_each(node))?,
            Role::Plain if node.is_error() => self.recover(node),
            Role::Pattern => self.pattern(node),
            Role::Namespace => self.namespace(node),
            Role::Type(kind) => _ = self.class(self.class_of(node, kind)?),
            Role::Alias => self.alias(node)?,
            Role::Variant => self.variants(node),
            Role::Function | Role::Constructor => _ = self.routine(self.routine_of(node)?),
            Role::Variables | Role::Parameter => self.variables(node),
            Role::Wrapper => children(node).for_each(|inner| self.wrapped(node, inner)),
            Role::TypeArguments => _ = self.apply(ExprId::UNKNOWN, Some(node)),
            _ => _ = self.all(node),
        }
        Some(())
    }

    fn each(&mut self, node: Node) -> Vec<ExprId> {
        children(node).map(|child| self.expr(child)).collect()
    }

    pub(crate) fn this(&self) -> ExprId {
        if self.frame.is_singleton { self.frame.class } else { self.frame.this }
    }

    pub(crate) fn unwrap(&mut self, value: ExprId, method: &str) -> ExprId {
        let method = self.b.name(method);
        self.b.expr(Expr::Unwrap(value, method))
    }

    fn read(&mut self, node: Node) -> ExprId {
        let (target, at) = self.target(node, Space::Field);
        match self.b.facts.expr(target) {
            Expr::Member(..) if !self.dialect.notes_fields => {}
            Expr::Member(..)
                if self.dialect.reading_calls
                    && self.role(node) == Role::Member
                    && !self
                        .b
                        .source
                        .get(at as usize..)
                        .is_some_and(|name| name.starts_with(char::is_uppercase)) =>
            {
                self.b.site(SiteKind::Call, target, at);
            }
            Expr::Name(..) | Expr::Member(..) | Expr::Apply(..) => _ = self.b.reference(target, at),
            _ => {}
        }
        target
    }

    /// An expression that is not yet a site, and where its last name stands.
    pub(crate) fn target(&mut self, node: Node, space: Space) -> (ExprId, u32) {
        let value = match self.role(node) {
            // Kotlin and Scala have no node of their own for these.
            Role::Name => match self.text(node) {
                "this" if !self.dialect.is_dynamic && self.frame.members.is_some() => self.this(),
                "$this" => self.this(),
                "super" if self.frame.members.is_some() => {
                    self.b.expr(Expr::Super(self.frame.this))
                }
                "null" => ExprId::NOTHING,
                "true" | "false" => self.b.builtin("Boolean", &[]),
                name => {
                    self.b.lookup(name, if name.starts_with('$') { Space::Field } else { space })
                }
            },
            Role::Path | Role::TypeName | Role::TypePath => return self.applied_path(node, space),
            Role::Member => return self.member(node, space).unwrap_or_default(),
            Role::Operation => {
                let mut operands: Vec<_> = children(node).collect();
                let types = operands.pop_if(|last| self.role(*last) == Role::TypeArguments);
                let Some(last) = operands.pop() else { return Default::default() };
                operands.into_iter().for_each(|operand| _ = self.expr(operand));
                let (target, at) = self.target(last, space);
                return (self.apply(target, types), at);
            }
            // Swift's `.name`, whose type the compiler infers.
            Role::Own if self.text(node).starts_with('.') => {
                let name = children(node).last().unwrap_or(node);
                return self.member_named(ExprId::UNKNOWN, name, space);
            }
            Role::Own if let Some(last) = field(node, "target") => return self.target(last, space),
            _ => self.expr(node),
        };
        (value, start(node))
    }

    fn member(&mut self, node: Node, space: Space) -> Option<(ExprId, u32)> {
        let (first, last) = (node.child(0)?, children(node).last()?);
        let mut of = match self.text(first) {
            "." | "?." => self.subject,
            "::" => return Some(self.target(last, Space::Value)),
            _ => self.receiver(first),
        };
        if first == last {
            return None;
        }
        let between =
            self.b.source.get(first.end_byte()..last.start_byte()).unwrap_or_default().trim();
        if between == "->" && self.dialect.namespaces_nest {
            of = self.unwrap(of, "_arrow");
        }
        let names_method = between == "::" && !self.dialect.is_dynamic;
        Some(self.member_named(of, last, if names_method { Space::Value } else { space }))
    }

    /// What stands before a member's name.
    pub(crate) fn receiver(&mut self, node: Node) -> ExprId {
        // PHP's bare names are classes here, and its variables start with `$`.
        let is_class = self.dialect.is_dynamic
            && matches!(self.role(node), Role::Name | Role::Path)
            && !self.text(node).starts_with('$');
        if is_class { self.class_named(node) } else { self.expr(node) }
    }

    pub(crate) fn member_named(&mut self, of: ExprId, name: Node, space: Space) -> (ExprId, u32) {
        let (mut names, mut arguments) = (Vec::new(), None);
        self.segments(name, &mut names, &mut arguments);
        let Some(&name) = names.last() else {
            self.all(name);
            return (ExprId::UNKNOWN, start(name));
        };
        let member = self.b.member(of, self.text(name).trim_matches('`'), space);
        (self.apply(member, arguments), start(name))
    }
}
