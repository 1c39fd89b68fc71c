use std::sync::OnceLock;

use tree_sitter::Node;

use crate::tree::{children, field, has_token, start};
use crate::walker::Role::*;
use crate::walker::{Dialect, Role, Walker};
use crate::{ExprId, Space, SymbolKind};

static ROLES: OnceLock<Vec<Role>> = OnceLock::new();

pub(crate) static DIALECT: Dialect = Dialect {
    is_superclass: |parent, _, _| parent.kind() == "constructor_invocation",
    private_marks: &["private"],
    test_marks: &["Test", "ParameterizedTest", "RepeatedTest", "TestFactory"],
    test_calls: &["test", "it", "should"],
    functions: Space::Value,
    fields: Space::Field,
    lone_parameter: Some("it"),
    ..Dialect::new(|| tree_sitter_kotlin_ng::LANGUAGE.into(), KINDS, &ROLES, own)
};

const KINDS: &[(Role, &str)] = &[
    (Own, "import class_declaration companion_object object_literal function_declaration"),
    (Own, "constructor_delegation_call infix_expression binary_expression unary_expression"),
    (Skip, "variance_modifier label"),
    (Name, "identifier"),
    (Path, "qualified_identifier"),
    (This, "this_expression"),
    (Super, "super_expression"),
    (Literal("Number"), "number_literal float_literal"),
    (Literal("String"), "string_literal multiline_string_literal"),
    (Literal("Character"), "character_literal"),
    (Last, "parenthesized_expression"),
    (Member, "navigation_expression callable_reference"),
    (Call, "call_expression"),
    (Arguments, "value_arguments annotated_lambda"),
    (Argument, "value_argument"),
    (Cast, "as_expression"),
    (Index, "index_expression"),
    (Lambda, "lambda_literal anonymous_function setter"),
    (Block, "block when_expression getter anonymous_initializer"),
    (ForEach, "for_statement"),
    (Pattern, "multi_variable_declaration"),
    (Namespace, "package_header"),
    (Type(SymbolKind::Class), "object_declaration"),
    (Alias, "type_alias"),
    (Variant, "enum_entry"),
    (Constructor, "secondary_constructor"),
    (Variables, "property_declaration when_subject catch_block"),
    (Declarator, "variable_declaration"),
    (Modifiers, "modifiers"),
    (Body, "class_body enum_class_body function_body"),
    (
        Parameters,
        "primary_constructor class_parameters function_value_parameters lambda_parameters",
    ),
    (Parameter, "parameter class_parameter"),
    (Generics, "type_parameters"),
    (
        Bases,
        "delegation_specifiers delegation_specifier constructor_invocation explicit_delegation",
    ),
    (TypePath, "user_type"),
    (TypeArguments, "type_arguments"),
    (TypeGroup, "nullable_type type_projection parenthesized_type"),
    (FunctionType, "function_type"),
];

fn own(walker: &mut Walker, node: Node) -> Option<ExprId> {
    match node.kind() {
        "import" => {
            let names = walker.names(walker.child(node, Path)?);
            if walker.text(node).trim_end_matches(';').ends_with('*') {
                return walker.import_all(&names, false);
            }
            walker.import(&names, walker.child(node, Name), false)
        }
        "class_declaration" => {
            let kind = match (has_token(node, "interface"), walker.is_marked(node, &["enum"])) {
                (true, _) => SymbolKind::Interface,
                (_, true) => SymbolKind::Enum,
                _ => SymbolKind::Class,
            };
            walker.class(walker.class_of(node, kind)?);
            None
        }
        // Its members are called on the class.
        "companion_object" => Some(walker.all(walker.child(node, Body)?)),
        "object_literal" => Some(walker.object(node)),
        "function_declaration" => {
            let routine = walker.routine_of(node)?;
            let receiver =
                children(node).find(|&of| start(of) < routine.at && walker.role(of).is_type());
            match receiver {
                Some(of) => walker.extension_routine(routine, of),
                None => Some(walker.routine(routine).0),
            }
        }
        "constructor_delegation_call" => Some(walker.delegation(node)),
        "infix_expression" => walker.infix(node),
        _ => {
            let operands: Vec<_> = children(node).map(|operand| walker.expr(operand)).collect();
            let keeps_type = matches!(field(node, "operator")?.kind(), "?:" | "!!");
            operands.first().copied().filter(|_| keeps_type)
        }
    }
}
