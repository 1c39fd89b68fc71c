use tree_sitter::Node;

use super::CPP;
use super::macros::is_macro_name;
use crate::tree::{children, field, fields, has_token, start};
use crate::walker::{Class, Role, Routine, Walker};
use crate::{BlockKind, Expr, ExprId, Space, SymbolKind};

/// The declarators inside one, outermost first, down to its name.
fn layers<'t>(walker: &Walker, declarator: Node<'t>) -> Vec<Node<'t>> {
    let inner = |node: &Node<'t>| {
        let unlabelled =
            || children(*node).last().filter(|_| walker.role(*node) == Role::Declarator);
        field(*node, "declarator").or_else(unlabelled)
    };
    std::iter::successors(Some(declarator), inner).collect()
}

/// The declarator that holds a function's parameters, and the function's name.
fn heading<'t>(layers: &[Node<'t>]) -> Option<(Node<'t>, Node<'t>)> {
    let [.., heading, name] = *layers else { return None };
    (heading.kind() == "function_declarator").then_some((heading, name))
}

fn is_local(walker: &Walker) -> bool {
    walker.home_kind() == BlockKind::Local
}

pub(super) fn function(walker: &mut Walker, node: Node) -> Option<ExprId> {
    let layers = layers(walker, field(node, "declarator")?);
    let (of, body) = (field(node, "type"), field(node, "body"));
    let (opener, arguments) = match heading(&layers) {
        Some((heading, name))
            if of.is_some()
                || !is_macro_name(walker.text(name))
                || walker.text(name) == walker.frame.name =>
        {
            if !is_local(walker) {
                return routine(walker, node, heading, name);
            }
            (name, field(heading, "parameters")?)
        }
        Some((heading, name)) => (name, field(heading, "parameters")?),
        None => (of.unwrap_or(node), layers[0]),
    };
    // A macro with a body: a loop, a test, or a function that it names.
    let names: Vec<_> = walker.names(arguments).into_iter().map(|name| walker.text(name)).collect();
    let read = |walker: &mut Walker| _ = walker.maybe(body);
    if is_local(walker) {
        walker.bare_call(walker.text(opener), start(opener));
        read(walker);
    } else if opener != node && walker.text(opener).contains("TEST") {
        let title = if names.is_empty() {
            walker.text(arguments).trim_matches(['(', ')', '"']).to_owned()
        } else {
            names.join(".")
        };
        // The body of GoogleTest's `TEST_F(Fixture, name)` is a method of its fixture.
        let fixture = walker
            .names(arguments)
            .first()
            .copied()
            .filter(|_| walker.text(opener).ends_with(['F', 'P']) && names.len() == 2);
        walker.test_named(&title, start(opener), node, |walker| {
            if let Some(fixture) = fixture {
                let class = walker.class_named(fixture);
                let open = walker.extension_of(class, &[]);
                walker.enter_type(open, walker.text(fixture));
            }
            read(walker);
        });
    } else {
        let named = walker.names(arguments).first().copied();
        let symbol = named.map(|name| walker.symbol(SymbolKind::Function, name, node));
        walker.inside(symbol, read);
    }
    None
}

fn routine(walker: &mut Walker, node: Node, heading: Node, path: Node) -> Option<ExprId> {
    let names = walker.names(path);
    let (&name, outer) = names.split_last()?;
    let owner = outer.last().map(|&owner| walker.text(owner));
    let is_defined = match node.kind() {
        "function_definition" => !has_token(node, "delete_method_clause"),
        // A pure virtual method has no other definition.
        _ => field(node, "default_value").is_some(),
    };
    let routine = Routine {
        node,
        heading,
        name: walker.text(name),
        at: start(name),
        returns: field(node, "type"),
        owner,
        is_constructor: walker.text(name) == owner.unwrap_or(walker.frame.name),
        is_prototype: !is_defined,
    };
    let Some(owner) = owner else { return Some(walker.routine(routine).0) };
    // Nothing here says whether `A::f` is in a class or in a namespace, so it goes in both.
    walker.inside(None, |walker| {
        let class = walker.path(outer, false, Space::Type);
        outer.iter().take(32).for_each(|&outer| walker.open_namespace(walker.text(outer)));
        let (namespace, open) = (walker.home, walker.extension_of(class, &[]));
        walker.enter_type(open, owner);
        let (value, symbol) = walker.routine(routine);
        if !routine.is_constructor {
            walker.b.define(namespace, routine.name, Space::Runtime, value, Some(symbol));
        }
    });
    None
}

pub(super) fn declaration(walker: &mut Walker, node: Node) -> Option<ExprId> {
    let (of, declarators) = (field(node, "type"), fields(node, "declarator"));
    // A type with a body is read once, and outside the variables that have it.
    let mut shared = of
        .filter(|of| declarators.is_empty() || field(*of, "body").is_some())
        .map(|of| walker.instance_of(Some(of)));
    if declarators.is_empty()
        && of.is_some_and(|of| field(of, "name").is_none())
        && walker.frame.members == Some(walker.home)
    {
        walker.bases.extend(shared);
    }
    for declarator in declarators {
        let layers = layers(walker, declarator);
        let (heading, last) = (heading(&layers), *layers.last()?);
        match heading {
            Some(_) if is_local(walker) && !walker.is_dialect(&CPP) => continue,
            // A `static` function's body is in the same file.
            Some(_)
                if walker.frame.members.is_none()
                    && walker.is_marked(node, &["static"])
                    && !is_local(walker) =>
            {
                continue;
            }
            Some((_, name))
                if is_macro_name(walker.text(name))
                    && walker.text(name) != walker.frame.name
                    && of.is_none() =>
            {
                continue;
            }
            Some((heading, name)) if !is_local(walker) => {
                routine(walker, node, heading, name);
                continue;
            }
            _ => {}
        }
        let given =
            field(declarator, "value").or(field(node, "default_value")).or(field(node, "value"));
        let mut read = |walker: &mut Walker| {
            let declared = *shared.get_or_insert_with(|| walker.instance_of(of));
            // `Lock guard(mutex)` looks like a function.
            let list = given.filter(|&list| walker.role(list) == Role::Arguments);
            let arguments = match heading.and_then(|(heading, _)| field(heading, "parameters")) {
                Some(list) => {
                    Some(children(list).map(|each| misread_argument(walker, each)).collect())
                }
                None => list.map(|list| walker.arguments(&[list])),
            };
            if let (Some(arguments), Expr::Instance(class, _)) =
                (arguments, walker.b.facts.expr(declared))
            {
                walker.b.call(class, &arguments, start(last));
            }
            let value = walker.maybe(given.filter(|_| list.is_none()));
            if declared == ExprId::UNKNOWN { value } else { declared }
        };
        // An `extern` one is defined elsewhere.
        if walker.role(last) == Role::Name && !walker.is_marked(node, &["extern"]) {
            walker.variable_named(last, node, read);
        } else {
            read(walker);
            walker.maybe(Some(last).filter(|&last| walker.role(last) == Role::Pattern));
        }
    }
    None
}

/// A name or a call that the parser took for a parameter's type.
fn misread_argument(walker: &mut Walker, parameter: Node) -> ExprId {
    let Some(name) = field(parameter, "type") else { return ExprId::UNKNOWN };
    let Some(declarator) = field(parameter, "declarator") else {
        return walker.target(name, Space::Field).0;
    };
    let Some(list) = field(declarator, "parameters") else { return ExprId::UNKNOWN };
    let (callee, at) = walker.target(name, Space::Value);
    let arguments: Vec<_> = children(list).map(|each| misread_argument(walker, each)).collect();
    walker.b.call(callee, &arguments, at)
}

pub(super) fn typedef(walker: &mut Walker, node: Node) -> Option<ExprId> {
    let of = field(node, "type")?;
    let mut names: Vec<_> = fields(node, "declarator")
        .into_iter()
        .filter_map(|each| layers(walker, each).pop())
        .collect();
    let (tag, has_body) = (field(of, "name"), field(of, "body").is_some());
    let instance = match names.first() {
        Some(_) if has_body && tag.is_none() => {
            specifier(walker, of, Some((names.remove(0), node)))?
        }
        _ => walker.instance_of(Some(of)),
    };
    // In `typedef struct point point` the two names are one.
    names.retain(|&name| tag.is_none_or(|tag| walker.text(tag) != walker.text(name)));
    names.into_iter().for_each(|name| walker.alias_named(name, node, |_| instance));
    None
}

/// A `struct`, `union`, `class` or `enum`, as an instance. A `typedef` gives its name and node.
pub(super) fn specifier(
    walker: &mut Walker,
    node: Node,
    typedef: Option<(Node, Node)>,
) -> Option<ExprId> {
    let tag = field(node, "name");
    if field(node, "body").is_none() {
        return Some(walker.instance_of(tag));
    }
    let kind = match node.kind() {
        "enum_specifier" => SymbolKind::Enum,
        "class_specifier" => SymbolKind::Class,
        _ => SymbolKind::Struct,
    };
    let is_open_enum =
        kind == SymbolKind::Enum && !has_token(node, "class") && !has_token(node, "struct");
    let outer = std::mem::replace(&mut walker.around_enum, is_open_enum.then_some(walker.home));
    let names = tag.map(|tag| walker.names(tag)).unwrap_or_default();
    let instance = match names.last().copied().or(typedef.map(|(name, _)| name)) {
        Some(name) => {
            let saved = (walker.b.block, walker.home, walker.frame);
            let is_cpp = walker.is_dialect(&CPP);
            if let [outer @ .., owner, _] = &names[..] {
                let class = walker.path(&[outer, &[*owner]].concat(), false, Space::Type);
                let open = walker.extension_of(class, &[]);
                walker.enter_type(open, walker.text(*owner));
            } else if !is_cpp && !is_local(walker) {
                walker.home = walker.namespace_block();
            }
            typedef.into_iter().for_each(|(_, whole)| walker.wrap(whole, node));
            let space = if is_cpp { Space::Any } else { Space::Type };
            let class = walker.class(Class { node, name, kind, space, is_partial: false });
            (walker.b.block, walker.home, walker.frame) = saved;
            walker.b.instance(class, &[])
        }
        None => walker.object(node),
    };
    walker.around_enum = outer;
    Some(instance)
}
