use std::sync::OnceLock;

use tree_sitter::Node;

use crate::tree::{children, field, has_token};
use crate::walker::Role::*;
use crate::walker::{Dialect, Role, Walker};
use crate::{ExprId, Space, SymbolKind};

static ROLES: OnceLock<Vec<Role>> = OnceLock::new();

pub(crate) static DIALECT: Dialect = Dialect {
    test_marks: &["Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate"],
    functions: Space::Value,
    fields: Space::Field,
    locals: Space::Field,
    ..Dialect::new(|| tree_sitter_java::LANGUAGE.into(), KINDS, &ROLES, own)
};

const KINDS: &[(Role, &str)] = &[
    (
        Own,
        "import_declaration explicit_constructor_invocation instanceof_expression binary_expression throws",
    ),
    (Skip, "dimensions module_declaration break_statement continue_statement"),
    (Name, "identifier"),
    (Path, "scoped_identifier"),
    (This, "this"),
    (Super, "super"),
    (Null, "null_literal"),
    (
        Literal("Number"),
        "decimal_integer_literal hex_integer_literal decimal_floating_point_literal",
    ),
    (Literal("String"), "string_literal"),
    (Literal("Boolean"), "true false"),
    (Literal("Character"), "character_literal"),
    (Last, "parenthesized_expression"),
    (Either, "ternary_expression"),
    (Member, "field_access method_reference"),
    (Call, "method_invocation"),
    (New, "object_creation_expression"),
    (Arguments, "argument_list"),
    (Argument, "element_value_pair"),
    (Cast, "cast_expression"),
    (Index, "array_access"),
    (Lambda, "lambda_expression"),
    (
        Block,
        "block constructor_body for_statement catch_clause try_with_resources_statement switch_rule",
    ),
    (ForEach, "enhanced_for_statement"),
    (Namespace, "package_declaration"),
    (Type(SymbolKind::Class), "class_declaration record_declaration"),
    (Type(SymbolKind::Interface), "interface_declaration annotation_type_declaration"),
    (Type(SymbolKind::Enum), "enum_declaration"),
    (Variant, "enum_constant"),
    (Function, "method_declaration annotation_type_element_declaration"),
    (Constructor, "constructor_declaration compact_constructor_declaration"),
    (Variables, "field_declaration constant_declaration local_variable_declaration resource"),
    (Variables, "catch_formal_parameter type_pattern record_pattern_component"),
    (Declarator, "variable_declarator"),
    (Modifiers, "modifiers"),
    (Body, "class_body interface_body enum_body annotation_type_body"),
    (Parameters, "formal_parameters inferred_parameters"),
    (Parameter, "formal_parameter spread_parameter"),
    (Generics, "type_parameters"),
    (Extends, "superclass extends_interfaces"),
    (Implements, "super_interfaces type_list"),
    (TypeName, "type_identifier"),
    (TypePath, "generic_type scoped_type_identifier"),
    (TypeArguments, "type_arguments"),
    (Primitive, "integral_type floating_point_type boolean_type void_type"),
    (TypeGroup, "wildcard catch_type type_bound"),
    (Container("Array"), "array_type"),
];

fn own(walker: &mut Walker, node: Node) -> Option<ExprId> {
    match node.kind() {
        "import_declaration" if has_token(node, "asterisk") => {
            walker.import_all(&walker.names(node), false)
        }
        "import_declaration" => walker.import(&walker.names(node), None, false),
        "explicit_constructor_invocation" => Some(walker.delegation(node)),
        "instanceof_expression" => {
            walker.maybe(field(node, "left"));
            walker.maybe(field(node, "pattern"));
            let of = walker.instance_of(field(node, "right"));
            field(node, "name").into_iter().for_each(|name| walker.local(walker.text(name), of));
            Some(walker.b.builtin("Boolean", &[]))
        }
        "binary_expression" => {
            let operands: Vec<_> = children(node).map(|operand| walker.expr(operand)).collect();
            let text = walker.b.builtin("String", &[]);
            match field(node, "operator")?.kind() {
                "+" => operands.contains(&text).then_some(text),
                "==" | "!=" | "<" | ">" | "<=" | ">=" | "&&" | "||" => {
                    Some(walker.b.builtin("Boolean", &[]))
                }
                "&" | "|" | "^" => None,
                _ => Some(walker.b.builtin("Number", &[])),
            }
        }
        _ => Some(walker.all(node)),
    }
}
