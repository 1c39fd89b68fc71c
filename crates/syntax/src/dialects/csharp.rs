use std::sync::OnceLock;

use tree_sitter::Node;

use crate::tree::{children, field, has_token, start};
use crate::walker::Role::*;
use crate::walker::{Dialect, Role, Walker};
use crate::{Expr, ExprId, GLOBAL_USING, SymbolKind};

static ROLES: OnceLock<Vec<Role>> = OnceLock::new();

pub(crate) static DIALECT: Dialect = Dialect {
    // Only the convention tells an interface from a class here.
    is_superclass: |_, path, place| {
        let name = path.split('<').next().and_then(|path| path.rsplit('.').next()).unwrap_or(path);
        place == 0
            && !name.strip_prefix('I').is_some_and(|rest| rest.starts_with(char::is_uppercase))
    },
    test_marks: &[
        "Fact",
        "Theory",
        "Test",
        "TestCase",
        "TestCaseSource",
        "TestMethod",
        "DataTestMethod",
    ],
    namespaces_nest: true,
    ..Dialect::new(|| tree_sitter_c_sharp::LANGUAGE.into(), KINDS, &ROLES, own)
};

const KINDS: &[(Role, &str)] = &[
    (
        Own,
        "using_directive method_declaration constructor_initializer conditional_access_expression",
    ),
    (Own, "implicit_object_creation_expression initializer_expression delegate_declaration"),
    (Skip, "array_rank_specifier implicit_type"),
    (Name, "identifier implicit_parameter"),
    (Path, "qualified_name generic_name alias_qualified_name"),
    (This, "this"),
    (Super, "base"),
    (Null, "null_literal"),
    (Literal("Number"), "integer_literal real_literal"),
    (
        Literal("String"),
        "string_literal verbatim_string_literal raw_string_literal interpolated_string_expression",
    ),
    (Literal("Boolean"), "boolean_literal"),
    (Literal("Character"), "character_literal"),
    (Last, "parenthesized_expression postfix_unary_expression arrow_expression_clause"),
    (Either, "conditional_expression"),
    (Member, "member_access_expression member_binding_expression"),
    (Call, "invocation_expression"),
    (New, "object_creation_expression"),
    (Arguments, "argument_list"),
    (Argument, "argument attribute_argument"),
    (Cast, "cast_expression as_expression"),
    (Index, "element_access_expression"),
    (Await, "await_expression"),
    (
        Lambda,
        "lambda_expression anonymous_method_expression indexer_declaration operator_declaration",
    ),
    (Lambda, "conversion_operator_declaration"),
    (
        Block,
        "block for_statement using_statement catch_clause switch_section switch_expression_arm",
    ),
    (ForEach, "foreach_statement"),
    (Pattern, "tuple_pattern parenthesized_variable_designation"),
    (Namespace, "namespace_declaration file_scoped_namespace_declaration"),
    (Type(SymbolKind::Class), "class_declaration record_declaration"),
    (Type(SymbolKind::Struct), "struct_declaration"),
    (Type(SymbolKind::Interface), "interface_declaration"),
    (Type(SymbolKind::Enum), "enum_declaration"),
    (Variant, "enum_member_declaration"),
    (Function, "local_function_statement"),
    (Constructor, "constructor_declaration"),
    (Variables, "variable_declaration property_declaration event_declaration catch_declaration"),
    (Variables, "declaration_pattern declaration_expression"),
    (Declarator, "variable_declarator"),
    (Wrapper, "field_declaration event_field_declaration"),
    (Modifiers, "modifier attribute_list"),
    (Body, "declaration_list enum_member_declaration_list"),
    (Parameters, "parameter_list bracketed_parameter_list"),
    (Parameter, "parameter"),
    (Generics, "type_parameter_list"),
    (Bases, "base_list primary_constructor_base_type"),
    (TypeArguments, "type_argument_list"),
    (Primitive, "predefined_type"),
    (TypeGroup, "nullable_type ref_type scoped_type pointer_type"),
    (Container("Array"), "array_type"),
];

fn own(walker: &mut Walker, node: Node) -> Option<ExprId> {
    match node.kind() {
        "using_directive" => {
            let names = walker.names(children(node).last()?);
            if let Some(alias) = field(node, "name") {
                return walker.import(&names, Some(alias), true);
            }
            let from = walker.import_all(&names, true)?;
            if has_token(node, "global") {
                let shared = walker.b.tuple(&[from]);
                walker.b.import(GLOBAL_USING, shared, start(node));
            }
            None
        }
        "method_declaration" => {
            let routine = walker.routine_of(node)?;
            let first = field(node, "parameters").and_then(|list| children(list).next());
            match first.filter(|&first| walker.is_marked(first, &["this"])) {
                Some(receiver) => walker.extension_routine(routine, field(receiver, "type")?),
                None => Some(walker.routine(routine).0),
            }
        }
        "delegate_declaration" => {
            walker.alias_named(field(node, "name")?, node, |_| ExprId::UNKNOWN);
            None
        }
        "constructor_initializer" => Some(walker.delegation(node)),
        "conditional_access_expression" => {
            let subject = walker.expr(children(node).next()?);
            let outer = std::mem::replace(&mut walker.subject, subject);
            let value = walker.maybe(children(node).nth(1));
            walker.subject = outer;
            Some(value)
        }
        // `new(…)` and `{ Name = … }` belong to the type that is being declared or made.
        "initializer_expression" => {
            let of = std::mem::take(&mut walker.subject);
            for item in children(node) {
                let name = field(item, "left").filter(|_| item.kind() == "assignment_expression");
                if let Some(name) = name {
                    let (member, at) = walker.member_named(of, name, crate::Space::Field);
                    walker.b.reference(member, at);
                }
                walker.maybe(name.and(field(item, "right")).or(Some(item)));
            }
            None
        }
        _ => {
            let of = std::mem::take(&mut walker.subject);
            let arguments = walker.arguments(walker.child(node, Arguments).as_slice());
            if let Expr::Instance(class, _) = walker.b.facts.expr(of)
                && walker.b.source[..node.start_byte()].trim_end().ends_with('=')
            {
                walker.b.call(class, &arguments, start(node));
            }
            walker.maybe(walker.child(node, Own));
            None
        }
    }
}
