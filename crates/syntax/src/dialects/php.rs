use std::sync::OnceLock;

use tree_sitter::Node;

use crate::tree::{children, field};
use crate::walker::Role::*;
use crate::walker::{Dialect, Role, Walker};
use crate::{Expr, ExprId, SiteKind, Space, SymbolKind};

static ROLES: OnceLock<Vec<Role>> = OnceLock::new();

pub(crate) static DIALECT: Dialect = Dialect {
    test_marks: &["Test"],
    functions: Space::Value,
    fields: Space::Field,
    locals: Space::Field,
    is_dynamic: true,
    ..Dialect::new(|| tree_sitter_php::LANGUAGE_PHP.into(), KINDS, &ROLES, own)
};

const KINDS: &[(Role, &str)] = &[
    (
        Own,
        "namespace_use_declaration use_declaration relative_scope anonymous_class binary_expression",
    ),
    (Own, "require_expression require_once_expression include_expression include_once_expression"),
    (Skip, "text php_tag anonymous_function_use_clause"),
    (Name, "name variable_name"),
    (Path, "qualified_name namespace_name"),
    (Null, "null"),
    (Literal("Number"), "integer float"),
    (Literal("String"), "string encapsed_string heredoc"),
    (Literal("Boolean"), "boolean"),
    (Last, "parenthesized_expression clone_expression"),
    (Either, "conditional_expression"),
    (Member, "member_access_expression nullsafe_member_access_expression"),
    (Member, "class_constant_access_expression scoped_property_access_expression"),
    (Call, "function_call_expression member_call_expression nullsafe_member_call_expression"),
    (Call, "scoped_call_expression"),
    (New, "object_creation_expression attribute"),
    (Arguments, "arguments"),
    (Argument, "argument"),
    (Assign, "assignment_expression"),
    (Lambda, "anonymous_function arrow_function"),
    (Return, "return_statement"),
    (Branch, "compound_statement case_statement default_statement"),
    (ForEach, "foreach_statement"),
    (Pattern, "pair list_literal"),
    (Namespace, "namespace_definition"),
    (Type(SymbolKind::Class), "class_declaration"),
    (Type(SymbolKind::Interface), "interface_declaration"),
    (Type(SymbolKind::Trait), "trait_declaration"),
    (Type(SymbolKind::Enum), "enum_declaration"),
    (Variant, "enum_case"),
    (Function, "function_definition method_declaration"),
    (Variables, "property_declaration const_declaration catch_clause"),
    (Declarator, "property_element const_element"),
    (Modifiers, "attribute_list"),
    (Body, "declaration_list enum_declaration_list"),
    (Parameters, "formal_parameters"),
    (Parameter, "simple_parameter variadic_parameter property_promotion_parameter"),
    (Extends, "base_clause"),
    (Implements, "class_interface_clause"),
    (TypePath, "named_type"),
    (Primitive, "primitive_type"),
    (TypeGroup, "optional_type union_type intersection_type type_list"),
];

fn own(walker: &mut Walker, node: Node) -> Option<ExprId> {
    match node.kind() {
        "namespace_use_declaration" => {
            let prefix =
                walker.child(node, Path).map(|prefix| walker.names(prefix)).unwrap_or_default();
            let clauses = children(field(node, "body").unwrap_or(node));
            for clause in clauses.filter(|clause| clause.kind() == "namespace_use_clause") {
                let names = walker.names(children(clause).next()?);
                walker.import(&[&prefix[..], &names].concat(), field(clause, "alias"), false);
            }
            None
        }
        "use_declaration" => {
            for name in children(node).filter(|name| name.kind() != "use_list") {
                let used = walker.instance_of(Some(name));
                walker.b.mark_base(used, SiteKind::Extends);
                walker.bases.insert(0, used);
            }
            None
        }
        "relative_scope" if walker.text(node) == "parent" => {
            Some(walker.b.expr(Expr::Super(walker.frame.this)))
        }
        "relative_scope" => Some(walker.frame.this),
        "anonymous_class" => {
            walker.maybe(walker.child(node, Arguments));
            Some(walker.object(node))
        }
        "binary_expression" => {
            let (left, right) = (walker.maybe(field(node, "left")), field(node, "right"));
            match field(node, "operator")?.kind() {
                "instanceof" => _ = walker.instance_of(right),
                "??" => {
                    let right = walker.maybe(right);
                    let either = walker.b.union(&[left, right]);
                    return Some(walker.copy(either));
                }
                _ => _ = walker.maybe(right),
            }
            None
        }
        _ => {
            walker.all(node);
            let text = walker.text(node);
            let path = text.rsplit(['"', '\'']).nth(1)?;
            match path.strip_prefix('/') {
                Some(inner) if text.contains("__DIR__") => {
                    walker.include(&format!("./{inner}"), node)
                }
                inner => walker.include(inner.unwrap_or(path), node),
            }
        }
    }
}
