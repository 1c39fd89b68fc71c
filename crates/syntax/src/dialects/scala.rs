use std::sync::OnceLock;

use tree_sitter::Node;

use crate::tree::{children, field, has_token, tokens};
use crate::walker::Role::*;
use crate::walker::{Class, Dialect, Role, Walker};
use crate::{ExprId, Space, SymbolKind};

static ROLES: OnceLock<Vec<Role>> = OnceLock::new();

pub(crate) static DIALECT: Dialect = Dialect {
    test_marks: &["Test"],
    test_calls: &["test", "it", "property", "scenario"],
    reading_calls: true,
    ..Dialect::new(|| tree_sitter_scala::LANGUAGE.into(), KINDS, &ROLES, own)
};

const KINDS: &[(Role, &str)] = &[
    (
        Own,
        "import_declaration class_definition object_definition package_object extension_definition",
    ),
    (Own, "infix_expression case_clause enumerator"),
    (Name, "identifier operator_identifier"),
    (Path, "stable_identifier package_identifier"),
    (Null, "null_literal"),
    (Literal("Number"), "integer_literal floating_point_literal"),
    (Literal("String"), "string"),
    (Literal("Boolean"), "boolean_literal"),
    (Last, "parenthesized_expression"),
    (Operation, "generic_function"),
    (Member, "field_expression"),
    (Call, "call_expression"),
    (New, "instance_expression"),
    (Arguments, "arguments"),
    (Assign, "assignment_expression"),
    (Lambda, "lambda_expression"),
    (Return, "return_expression"),
    (Block, "block indented_block for_expression"),
    (Pattern, "tuple_pattern case_class_pattern infix_pattern alternative_pattern capture_pattern"),
    (Namespace, "package_clause"),
    (Type(SymbolKind::Trait), "trait_definition"),
    (Type(SymbolKind::Enum), "enum_definition"),
    (Alias, "type_definition"),
    (Variant, "simple_enum_case full_enum_case"),
    (Function, "function_definition function_declaration"),
    (Variables, "val_definition var_definition val_declaration var_declaration typed_pattern"),
    (Modifiers, "modifiers annotation"),
    (Body, "template_body enum_body"),
    (Parameters, "parameters class_parameters bindings"),
    (Parameter, "parameter class_parameter binding"),
    (Generics, "type_parameters"),
    (Bases, "extends_clause"),
    (TypeName, "type_identifier"),
    (TypePath, "generic_type stable_type_identifier"),
    (TypeArguments, "type_arguments"),
    (TypeGroup, "repeated_parameter_type lazy_parameter_type"),
    (FunctionType, "function_type"),
];

fn own(walker: &mut Walker, node: Node) -> Option<ExprId> {
    match node.kind() {
        "import_declaration" => tokens(node)
            .split(|part| part.kind() == ",")
            .for_each(|parts| _ = import(walker, parts)),
        "package_object" => {
            let saved = (walker.b.block, walker.home);
            walker.open_namespace(walker.text(field(node, "name")?));
            walker.maybe(field(node, "body"));
            (walker.b.block, walker.home) = saved;
        }
        "extension_definition" => {
            let parameter = children(walker.child(node, Parameters)?).next()?;
            let (name, of) = (field(parameter, "name")?, field(parameter, "type")?);
            let outer = walker.b.enter_block(crate::BlockKind::Local);
            let receiver = walker.instance_of(Some(of));
            walker.local(walker.text(name), receiver);
            for method in
                children(node).filter(|&method| walker.role(method) == Function).collect::<Vec<_>>()
            {
                walker.routine_of(method).and_then(|routine| walker.extension_routine(routine, of));
            }
            walker.b.block = outer;
        }
        "infix_expression" => {
            let (left, right) = (field(node, "left")?, field(node, "right")?);
            let title = field(left, "right").unwrap_or(left);
            if walker.text(field(node, "operator")?) == "in" && title.kind() == "string" {
                return Some(walker.test(title, node, |walker| _ = walker.expr(right)));
            }
            return walker.infix(node);
        }
        "case_clause" => walker.inside(None, |walker| bind_first(walker, node)),
        "enumerator" => bind_first(walker, node),
        kind => {
            // A class and its companion share a name: the class is the type, and the object the value.
            let space = match kind {
                "object_definition" => Space::Runtime,
                _ if has_token(node, "case") => Space::Any,
                _ => Space::Type,
            };
            walker.class(Class { space, ..walker.class_of(node, SymbolKind::Class)? });
        }
    }
    None
}

/// A pattern, and the code that goes with it.
fn bind_first(walker: &mut Walker, node: Node) {
    let mut parts = children(node);
    let pattern = parts.next();
    if node.kind() == "enumerator" {
        parts.by_ref().for_each(|part| _ = walker.expr(part));
    }
    match pattern {
        Some(guard) if guard.kind() == "guard" => _ = walker.expr(guard),
        Some(pattern) => walker.pattern(pattern),
        None => {}
    }
    parts.for_each(|part| _ = walker.expr(part));
}

fn import(walker: &mut Walker, parts: &[Node]) -> Option<ExprId> {
    let mut path: Vec<_> =
        parts.iter().copied().filter(|&part| walker.role(part) == Name).collect();
    let last = *parts.last()?;
    let selectors = match last.kind() {
        "namespace_selectors" => children(last).collect(),
        _ if walker.role(last) == Name => vec![path.pop()?],
        _ => vec![last],
    };
    for selector in selectors {
        if selector.kind() == "namespace_wildcard" {
            walker.import_all(&path, true);
        } else {
            let name = field(selector, "name").unwrap_or(selector);
            walker.import(&[&path[..], &[name]].concat(), field(selector, "alias"), true);
        }
    }
    None
}
