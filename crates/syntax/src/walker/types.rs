//! Paths, and types lowered to instances.

use tree_sitter::Node;

use super::{Role, Walker};
use crate::tree::{any_field, children, field, start};
use crate::{Expr, ExprId, Space};

impl Walker<'_, '_> {
    /// The names of a path in order, and its last type arguments.
    pub(crate) fn segments<'t>(
        &self,
        node: Node<'t>,
        names: &mut Vec<Node<'t>>,
        arguments: &mut Option<Node<'t>>,
    ) {
        let mut pending = vec![node];
        while let Some(node) = pending.pop() {
            match self.role(node) {
                Role::TypeArguments => *arguments = Some(node),
                Role::Modifiers | Role::Skip => {}
                Role::Name | Role::TypeName
                    if node.named_child_count() == 0 || node.kind() == "destructor_name" =>
                {
                    names.push(node);
                    *arguments = None;
                }
                _ => {
                    let first = pending.len();
                    pending.extend(children(node));
                    pending[first..].reverse();
                }
            }
        }
    }

    pub(crate) fn names<'t>(&self, node: Node<'t>) -> Vec<Node<'t>> {
        let mut names = Vec::new();
        self.segments(node, &mut names, &mut None);
        names
    }

    /// Each name but the last is a site.
    pub(crate) fn path(&mut self, names: &[Node], is_absolute: bool, space: Space) -> ExprId {
        let mut path = is_absolute.then(|| self.namespace_named(""));
        for (place, &name) in names.iter().enumerate() {
            let is_last = place + 1 == names.len();
            let outer = if self.dialect.reading_calls && !self.dialect.is_dynamic {
                Space::Any
            } else {
                Space::Type
            };
            let (text, space) = (self.text(name), if is_last { space } else { outer });
            let step = match path {
                Some(of) => self.b.member(of, text, space),
                None => self.b.lookup(text, space),
            };
            path = Some(if is_last { step } else { self.b.reference(step, start(name)) });
        }
        path.unwrap_or_default()
    }

    fn is_absolute(&self, node: Node) -> bool {
        ["\\", "::", "global::"].iter().any(|root| self.text(node).starts_with(root))
    }

    pub(super) fn applied_path(&mut self, node: Node, space: Space) -> (ExprId, u32) {
        let (mut names, mut arguments) = (Vec::new(), None);
        self.segments(node, &mut names, &mut arguments);
        let path = self.path(&names, self.is_absolute(node), space);
        (self.apply(path, arguments), start(*names.last().unwrap_or(&node)))
    }

    /// A type as a value, and a site.
    pub(crate) fn class_named(&mut self, node: Node) -> ExprId {
        let (class, at) = self.applied_path(node, Space::Type);
        self.b.reference(class, at)
    }

    pub(super) fn apply(&mut self, of: ExprId, arguments: Option<Node>) -> ExprId {
        let Some(arguments) = arguments else { return of };
        let types = self.types_in(arguments);
        let types = self.b.list(&types);
        self.b.expr(Expr::Apply(of, types))
    }

    pub(crate) fn type_child<'t>(&self, node: Node<'t>) -> Option<Node<'t>> {
        field(node, "type").or_else(|| children(node).find(|&child| self.role(child).is_type()))
    }

    fn types_in(&mut self, node: Node) -> Vec<ExprId> {
        let only = any_field(node, &["type", "element"])
            .filter(|_| self.role(node) != Role::TypeArguments);
        if only.is_some() {
            return vec![self.instance_of(only)];
        }
        let inner: Vec<_> = children(node)
            .filter(|&child| !matches!(self.role(child), Role::Skip | Role::Modifiers))
            .collect();
        inner.into_iter().map(|child| self.instance_of(Some(child))).collect()
    }

    pub(crate) fn instance_of(&mut self, node: Option<Node>) -> ExprId {
        let Some(node) = node else { return ExprId::UNKNOWN };
        match self.role(node) {
            Role::Primitive => self.primitive(self.text(node)),
            Role::TypeGroup => match &self.types_in(node)[..] {
                [] => ExprId::UNKNOWN,
                options => self.b.union(options),
            },
            Role::Container(name) => {
                let arguments = self.types_in(node);
                self.b.builtin(name, &arguments)
            }
            Role::FunctionType => {
                let parts: Vec<_> = children(node).collect();
                let [.., list, returns] = parts[..] else { return ExprId::UNKNOWN };
                let parameters: Vec<_> =
                    children(list).map(|each| self.instance_of(Some(each))).collect();
                let returns = self.instance_of(Some(returns));
                self.b.function_type(&parameters, returns)
            }
            Role::Name | Role::Path | Role::TypeName | Role::TypePath => self.named_type(node),
            Role::Parameter => self.instance_of(self.type_child(node)),
            Role::Own => self.expr(node),
            _ => {
                self.expr(node);
                ExprId::UNKNOWN
            }
        }
    }

    fn named_type(&mut self, node: Node) -> ExprId {
        match self.text(node) {
            "var" => return ExprId::UNKNOWN,
            "self" | "static" | "Self" => return self.frame.this,
            variable if variable.starts_with('$') => return ExprId::UNKNOWN,
            _ => {}
        }
        let (mut names, mut arguments) = (Vec::new(), None);
        self.segments(node, &mut names, &mut arguments);
        let Some(&last) = names.last() else { return ExprId::UNKNOWN };
        let arguments = arguments.map(|list| self.types_in(list)).unwrap_or_default();
        // C# has one of these for each number of parameters.
        match (self.text(last), &arguments[..]) {
            ("Func", [parameters @ .., returns]) if self.dialect.namespaces_nest => {
                return self.b.function_type(parameters, *returns);
            }
            ("Action", [_, ..]) if self.dialect.namespaces_nest => {
                return self.b.function_type(&arguments, ExprId::NOTHING);
            }
            _ => {}
        }
        let class = self.path(&names, self.is_absolute(node), Space::Type);
        self.b.reference(class, start(last));
        self.b.instance(class, &arguments)
    }

    fn primitive(&mut self, name: &str) -> ExprId {
        let of = match name {
            "void" | "never" | "null" => return ExprId::NOTHING,
            "mixed" | "object" | "dynamic" if self.dialect.is_dynamic || name == "dynamic" => {
                return ExprId::UNKNOWN;
            }
            "array" | "iterable" | "callable" => return ExprId::UNKNOWN,
            // In C it is as often a string.
            "char" if self.dialect.has_pointers => return ExprId::FOREIGN,
            "object" => return ExprId::FOREIGN,
            "char" => "Character",
            "bool" | "boolean" | "false" | "true" => "Boolean",
            "string" => "String",
            _ => "Number",
        };
        self.b.builtin(of, &[])
    }

    /// Binds a definition's type parameters in the open block.
    pub(crate) fn type_parameters(&mut self, node: Node) -> Vec<ExprId> {
        let mut instances = std::mem::take(&mut self.generics);
        let mut last = None;
        for each in self.child(node, Role::Generics).into_iter().flat_map(children) {
            let names = self.names(each);
            // Scala puts a bound beside its parameter.
            let is_bound = each.kind().ends_with("_bound");
            if let Some(&name) = names.first().filter(|_| !is_bound) {
                let (id, instance) = self.b.declare_generic(self.text(name));
                instances.push(instance);
                last = Some(id);
            }
            let is_upper = !is_bound || each.kind() == "upper_bound";
            let bounds = children(each)
                .filter(|inner| is_upper && (is_bound || Some(inner) != names.first()));
            for bound in bounds.filter(|&bound| self.role(bound).is_type()).collect::<Vec<_>>() {
                let bound = self.instance_of(Some(bound));
                last.into_iter().for_each(|id| self.b.generic(id).bounds.push(bound));
            }
        }
        instances
    }
}
