use std::sync::OnceLock;

use tree_sitter::Node;

use crate::tree::{field, tokens};
use crate::walker::Role::*;
use crate::walker::{Dialect, Role, Walker};
use crate::{ExprId, Space, SymbolKind};

static ROLES: OnceLock<Vec<Role>> = OnceLock::new();

pub(crate) static DIALECT: Dialect = Dialect {
    private_marks: &["private", "fileprivate"],
    test_marks: &["Test"],
    fields: Space::Field,
    functions: Space::Value,
    lone_parameter: Some("$0"),
    has_labels: true,
    ..Dialect::new(|| tree_sitter_swift::LANGUAGE.into(), KINDS, &ROLES, own)
};

const KINDS: &[(Role, &str)] = &[
    (Own, "class_declaration prefix_expression guard_statement if_statement while_statement"),
    (
        Skip,
        "import_declaration value_binding_pattern try_operator as_operator bang parameter_modifiers",
    ),
    (Name, "simple_identifier"),
    (This, "self_expression"),
    (Super, "super_expression"),
    (Null, "nil_literal"),
    (Literal("Number"), "integer_literal real_literal"),
    (Literal("String"), "line_string_literal multi_line_string_literal"),
    (Literal("Boolean"), "boolean_literal"),
    (First, "postfix_expression nil_coalescing_expression"),
    (Last, "statements try_expression await_expression"),
    (Either, "ternary_expression"),
    (
        Operation,
        "additive_expression multiplicative_expression comparison_expression equality_expression",
    ),
    (Operation, "conjunction_expression disjunction_expression range_expression infix_expression"),
    (Member, "navigation_expression"),
    (Call, "call_expression"),
    (New, "constructor_expression"),
    (Arguments, "call_suffix constructor_suffix value_arguments"),
    (Argument, "value_argument"),
    (Cast, "as_expression"),
    (Lambda, "lambda_literal subscript_declaration"),
    (Block, "computed_property switch_entry catch_block do_statement deinit_declaration"),
    (ForEach, "for_statement"),
    (Pattern, "switch_pattern"),
    (Type(SymbolKind::Interface), "protocol_declaration"),
    (Alias, "typealias_declaration associatedtype_declaration"),
    (Variant, "enum_entry"),
    (Function, "function_declaration protocol_function_declaration"),
    (Constructor, "init_declaration"),
    (Variables, "property_declaration protocol_property_declaration"),
    (Declarator, "pattern"),
    (Modifiers, "modifiers attribute"),
    (Body, "class_body enum_class_body protocol_body function_body"),
    (Parameters, "lambda_function_type lambda_function_type_parameters"),
    (Parameter, "parameter lambda_parameter"),
    (Generics, "type_parameters"),
    (Bases, "inheritance_specifier"),
    (TypeName, "type_identifier"),
    (TypePath, "user_type"),
    (TypeArguments, "type_arguments"),
    (TypeGroup, "type_annotation optional_type opaque_type existential_type tuple_type_item"),
    (TypeGroup, "protocol_composition_type metatype"),
    (Container("Array"), "array_type"),
    (Container("Map"), "dictionary_type"),
    (Container("Tuple"), "tuple_type"),
    (FunctionType, "function_type"),
];

fn own(walker: &mut Walker, node: Node) -> Option<ExprId> {
    match node.kind() {
        "class_declaration" => {
            let kind = match field(node, "declaration_kind")?.kind() {
                "extension" => return walker.inside(None, |walker| extension(walker, node)),
                "struct" => SymbolKind::Struct,
                "enum" => SymbolKind::Enum,
                _ => SymbolKind::Class,
            };
            walker.class(walker.class_of(node, kind)?);
        }
        "prefix_expression" if walker.text(node).starts_with('.') => {}
        "prefix_expression" => _ = walker.all(node),
        "guard_statement" => conditions(walker, node),
        _ => walker.inside(None, |walker| conditions(walker, node)),
    }
    None
}

fn extension(walker: &mut Walker, node: Node) -> Option<ExprId> {
    let name = field(node, "name")?;
    let class = walker.class_named(name);
    let bases = walker.bases_of(node, SymbolKind::Struct);
    let open = walker.extension_of(class, &[]);
    let name = walker.text(*walker.names(name).last()?);
    walker.class_body(open, name, &[], bases, |walker| {
        walker.frame.is_extension = true;
        walker.maybe(field(node, "body"));
    });
    None
}

/// Reads a statement whose conditions can be `let name = value`.
fn conditions(walker: &mut Walker, node: Node) {
    let parts = tokens(node);
    let mut rest = &parts[..];
    while let Some((&part, after)) = rest.split_first() {
        rest = after;
        let is_name =
            |name: &&Node| part.kind() == "value_binding_pattern" && walker.role(**name) == Name;
        let Some(&name) = after.first().filter(is_name) else {
            walker.maybe(Some(part).filter(Node::is_named));
            continue;
        };
        let of = after.get(1).copied().filter(|&of| walker.role(of).is_type());
        rest = &after[1 + usize::from(of.is_some())..];
        let declared = walker.instance_of(of);
        let value = match rest {
            [equals, value, after @ ..] if walker.text(*equals) == "=" => {
                rest = after;
                walker.expr(*value)
            }
            _ => walker.expr(name),
        };
        let value = if of.is_some() { declared } else { value };
        walker.local(walker.text(name), value);
    }
}
