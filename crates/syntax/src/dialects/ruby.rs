use std::sync::OnceLock;

use tree_sitter::Node;

use crate::tree::{children, field, start};
use crate::walker::Role::*;
use crate::walker::{Dialect, Role, Walker};
use crate::{Expr, ExprId, SiteKind, Space, SymbolKind, TypeKind};

static ROLES: OnceLock<Vec<Role>> = OnceLock::new();

pub(crate) static DIALECT: Dialect = Dialect {
    comment: "#",
    test_calls: &["it", "specify", "test", "scenario", "example"],
    functions: Space::Value,
    locals: Space::Field,
    fields: Space::Any,
    is_dynamic: true,
    reading_calls: true,
    ..Dialect::new(|| tree_sitter_ruby::LANGUAGE.into(), KINDS, &ROLES, own)
};

const KINDS: &[(Role, &str)] = &[
    (Own, "class module singleton_class singleton_method call super instance_variable"),
    (Own, "assignment operator_assignment scope_resolution"),
    (Skip, "alias undef hash_key_symbol"),
    (Name, "identifier"),
    (TypeName, "constant"),
    (This, "self"),
    (Null, "nil"),
    (Literal("Number"), "integer float"),
    (Literal("String"), "string"),
    (Literal("Boolean"), "true false"),
    (Literal("Symbol"), "simple_symbol"),
    (Literal("Array"), "array string_array symbol_array"),
    (Literal("Map"), "hash"),
    (Last, "parenthesized_statements body_statement block_body"),
    (Either, "conditional"),
    (Arguments, "argument_list"),
    (Lambda, "block do_block lambda"),
    (Return, "return"),
    (Branch, "then else when rescue do if_modifier unless_modifier"),
    (Pattern, "left_assignment_list exception_variable"),
    (Function, "method"),
    (Parameters, "method_parameters block_parameters lambda_parameters destructured_parameter"),
    (
        Parameter,
        "optional_parameter keyword_parameter splat_parameter hash_splat_parameter block_parameter",
    ),
];

fn own(walker: &mut Walker, node: Node) -> Option<ExprId> {
    match node.kind() {
        "class" => class(walker, node, SymbolKind::Class),
        "module" => class(walker, node, SymbolKind::Module),
        "singleton_class" | "singleton_method" => {
            let outer = std::mem::replace(&mut walker.frame.is_singleton, true);
            match walker.routine_of(node) {
                Some(routine) => _ = walker.routine(routine),
                None => _ = walker.maybe(field(node, "body")),
            }
            walker.frame.is_singleton = outer;
            None
        }
        "call" => call(walker, node),
        "super" => call_super(walker, &[], node),
        "instance_variable" => {
            Some(walker.b.member(walker.frame.this, walker.text(node), Space::Field))
        }
        "identifier" if walker.locals.contains(walker.text(node)) => {
            Some(walker.b.lookup(walker.text(node), Space::Field))
        }
        "identifier" => send(walker, None, node, &[]),
        "constant" | "scope_resolution" => Some(walker.class_named(node)),
        _ => assign(walker, node),
    }
}

/// Each `class` or `module` is a namespace for constants, and adds methods to the type of its name.
fn class(walker: &mut Walker, node: Node, kind: SymbolKind) -> Option<ExprId> {
    let names = walker.names(field(node, "name")?);
    let (&name, outer) = names.split_last()?;
    let symbol = walker.symbol(kind, name, node);
    let home = walker.namespace_block();
    walker.inside(Some(symbol), |walker| {
        let superclass = field(node, "superclass").and_then(|clause| children(clause).next());
        let bases = superclass.map(|superclass| base(walker, superclass)).into_iter().collect();
        walker.home = home;
        outer.iter().for_each(|&outer| walker.open_namespace(walker.text(outer)));
        let (home, class) = (walker.home, walker.b.lookup(walker.text(name), Space::Type));
        walker.open_namespace(walker.text(name));
        let whole = walker.b.new_type(TypeKind::Concrete, Some(symbol));
        walker.b.define(home, walker.text(name), Space::Type, whole.class, Some(symbol));
        let open = walker.extension_of(class, &[]);
        walker.class_body(open, walker.text(name), &[], bases, |walker| {
            _ = walker.maybe(field(node, "body"))
        });
        // A module that only wraps others is opened by every file, and adds nothing.
        let facts = &mut walker.b.facts;
        let has_members = facts
            .bindings
            .iter()
            .rev()
            .take_while(|binding| binding.value > class || binding.block >= open.members)
            .any(|binding| binding.block == open.members);
        if !has_members && facts.list(facts.types[open.id.index()].bases).is_empty() {
            facts.types[open.id.index()].kind = TypeKind::Concrete;
        }
    });
    None
}

fn base(walker: &mut Walker, node: Node) -> ExprId {
    let class = walker.expr(node);
    let base = walker.b.instance(class, &[]);
    if node.kind() != "call" {
        walker.b.mark_base(base, SiteKind::Extends);
    }
    base
}

fn assign(walker: &mut Walker, node: Node) -> Option<ExprId> {
    let (left, right) = (field(node, "left")?, field(node, "right"));
    match left.kind() {
        "identifier" => {
            let value = walker.maybe(right);
            let branch = walker.b.branch();
            let is_update =
                node.kind() != "assignment" && walker.locals.contains(walker.text(left));
            walker.local(walker.text(left), value);
            // After `||=` it may still have its old value.
            if is_update {
                walker.b.end_branch(branch);
            }
            Some(value)
        }
        "constant" => {
            let home = walker.namespace_block();
            let outer = std::mem::replace(&mut walker.home, home);
            walker.variable_named(left, node, |walker| walker.maybe(right));
            walker.home = outer;
            None
        }
        "call" => {
            let (value, method) = (walker.maybe(right), field(left, "method")?);
            let of = walker.maybe(field(left, "receiver"));
            let setter = walker.b.member(of, &format!("{}=", walker.text(method)), Space::Value);
            walker.b.call(setter, &[value], start(method));
            Some(value)
        }
        _ => walker.assign(node),
    }
}

fn call(walker: &mut Walker, node: Node) -> Option<ExprId> {
    let (receiver, block) = (field(node, "receiver"), field(node, "block"));
    let given: Vec<_> = field(node, "arguments").into_iter().flat_map(children).collect();
    let Some(method) = field(node, "method") else { return Some(walker.all(node)) };
    let first = given.first().copied().filter(|first| first.kind() == "string");
    match (receiver, walker.text(method)) {
        (None, "require" | "require_relative" | "load") => {
            let path = walker.text(first?).trim_matches(['"', '\'']).trim_end_matches(".rb");
            let from = if walker.text(method) == "require_relative" { "./" } else { "<" };
            return walker.include(&format!("{from}{path}.rb"), node);
        }
        (None, "include" | "prepend" | "extend") if walker.frame.members == Some(walker.home) => {
            for &module in given.iter().filter(|module| module.kind() != "self") {
                let module = base(walker, module);
                walker.bases.insert(0, module);
            }
            return None;
        }
        (None, kind @ ("attr_reader" | "attr_writer" | "attr_accessor"))
            if walker.frame.members == Some(walker.home) =>
        {
            given.iter().for_each(|&name| _ = attribute(walker, kind, name, node));
            return None;
        }
        (None, runner)
            if DIALECT.test_calls.contains(&runner)
                && let Some((title, block)) = first.zip(block) =>
        {
            return Some(walker.test(title, node, |walker| _ = walker.expr(block)));
        }
        _ => {}
    }
    let of = receiver.map(|receiver| walker.expr(receiver));
    let arguments = walker.arguments(&given);
    walker.maybe(block);
    if method.kind() == "super" {
        call_super(walker, &arguments, method)
    } else {
        send(walker, of, method, &arguments)
    }
}

fn send(
    walker: &mut Walker,
    of: Option<ExprId>,
    method: Node,
    arguments: &[ExprId],
) -> Option<ExprId> {
    let (name, at) = (walker.text(method), start(method));
    let is_named = |of| {
        walker
            .b
            .facts
            .last_name(of)
            .is_some_and(|name| walker.b.facts.name(name).starts_with(char::is_uppercase))
    };
    let target = match (of, name) {
        (Some(class), "new") if is_named(class) => {
            walker.b.call(class, arguments, at);
            return Some(walker.b.instance(class, &[]));
        }
        (None, "new") if walker.frame.is_singleton => {
            return Some(walker.delegate(false, arguments, at));
        }
        (Some(of), "class") => return Some(walker.b.expr(Expr::ClassOf(of))),
        (Some(of), "freeze" | "dup" | "clone")
            if arguments.is_empty() && of != walker.frame.this =>
        {
            let method = walker.b.member(of, name, Space::Value);
            walker.b.call(method, arguments, at);
            return Some(walker.copy(of));
        }
        (Some(of), _) => walker.b.member(of, name, Space::Value),
        (None, _) if walker.frame.is_singleton => {
            walker.b.member(walker.frame.class, name, Space::Value)
        }
        (None, _) => walker.b.lookup(name, Space::Value),
    };
    Some(walker.b.call(target, arguments, at))
}

fn call_super(walker: &mut Walker, arguments: &[ExprId], node: Node) -> Option<ExprId> {
    let name = walker.b.facts.symbol(walker.b.within?).name;
    let bases = walker.b.expr(Expr::Super(walker.frame.this));
    let method = walker.b.expr(Expr::Member(bases, name, Space::Value));
    Some(walker.b.call(method, arguments, start(node)))
}

fn attribute(walker: &mut Walker, kind: &str, name: Node, node: Node) -> Option<()> {
    let plain = walker.text(name).strip_prefix(':')?;
    let (reader, writer) = (
        (kind != "attr_writer").then(|| plain.to_owned()),
        (kind != "attr_reader").then(|| format!("{plain}=")),
    );
    for method in reader.into_iter().chain(writer) {
        let symbol =
            walker.b.symbol(walker.declaration(SymbolKind::Method, &method, start(name), node));
        let id = walker.b.new_function(Some(symbol));
        let variable = walker.b.member(walker.frame.this, &format!("@{plain}"), Space::Field);
        let (returns, is_singleton) = (walker.copy(variable), walker.frame.is_singleton);
        let function = walker.b.function(id);
        (function.returns, function.is_singleton) = (returns, is_singleton);
        let value = walker.b.expr(Expr::Function(id));
        walker.define(&method, Space::Value, value, Some(symbol), node);
    }
    Some(())
}
