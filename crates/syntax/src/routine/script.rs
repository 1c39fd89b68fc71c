use tree_sitter::Node;

use super::lowering::{Lowering, assignment, name_after};
use super::{Assigning, Parameter, Routine, Step, Takes};
use crate::tree::{any_field, children, field, fields};

pub(super) fn step(l: &Lowering, node: Node) -> Option<Step> {
    Some(match node.kind() {
        "member_expression" => l.member(node, "object", "property")?,
        "call_expression" => l.call(node, "function"),
        "new_expression" => l.call(node, "constructor"),
        "string" | "regex" => l.constant(node),
        "template_string" => l.template(node, "template_substitution"),
        "subscript_expression" => l.index(node, "object", "index"),
        "spread_element" => Step::Spread(l.mix(node).into()),
        "array" => Step::List(l.steps(node)),
        "object" => Step::Record(l.steps(node)),
        "shorthand_property_identifier" => {
            Step::Keyword(l.text(node).into(), Step::Name(l.word(node)).into())
        }
        "pair" | "field_definition" | "public_field_definition" => {
            let name = l.word(any_field(node, &["key", "name", "property"])?);
            let mut value = l.field(node, "value");
            name_after(&mut value, Some(&name));
            Step::Keyword(name.text.trim_matches(['"', '\'']).into(), value.into())
        }
        "variable_declarator" => declaration(l, node),
        "assignment_expression" => l.assign(Assigning::Replaces, node, "left", "right"),
        "augmented_assignment_expression" => l.assign(Assigning::Adds, node, "left", "right"),
        "update_expression" => assignment(Assigning::Adds, l.targets(Some(node)), Step::Nothing),
        "as_expression" | "satisfies_expression" => l.step(node.named_child(0)?),
        "for_in_statement" => l.each(node, "left", "right"),
        "for_statement" => Step::Loop(l.block(node).into()),
        "switch_statement" => {
            let arm = |case: Node| {
                let body =
                    fields(case, "body").into_iter().filter(|it| it.kind() != "break_statement");
                Step::Block(body.map(|it| l.step(it)).collect())
            };
            let arms = children(field(node, "body")?).map(arm).chain([Step::Nothing]);
            Step::Branch(l.field(node, "value").into(), arms.collect())
        }
        "try_statement" => {
            let arms =
                ["body", "handler"].into_iter().filter_map(|it| Some(l.step(field(node, it)?)));
            Step::Block(vec![
                Step::Branch(Box::default(), arms.collect()),
                l.field(node, "finalizer"),
            ])
        }
        "throw_statement" => Step::Block(vec![l.mix(node), Step::Raise]),
        "function_declaration"
        | "generator_function_declaration"
        | "function_expression"
        | "generator_function"
        | "method_definition"
        | "arrow_function" => {
            let all = field(node, "parameters")
                .into_iter()
                .flat_map(children)
                .chain(field(node, "parameter"));
            let parameters =
                all.filter(|it| l.field_text(*it, "pattern") != "this").map(|it| parameter(l, it));
            let start = Routine {
                receiver: Some("this".into()),
                parameters: parameters.collect(),
                ..Routine::default()
            };
            l.function(node, start, field(node, "body")?.kind() != "statement_block")
        }
        "import_statement"
        | "interface_declaration"
        | "type_alias_declaration"
        | "type_annotation" => Step::Nothing,
        _ => return None,
    })
}

/// `const { query } = request` reads `request.query`.
fn declaration(l: &Lowering, node: Node) -> Step {
    let (pattern, value) = (field(node, "name"), l.field(node, "value"));
    let mut is_plain = true;
    value.walk(&mut |it| is_plain &= matches!(it, Step::Name(_) | Step::Member(..)));
    let Some(parts) = pattern.filter(|it| it.kind() == "object_pattern" && is_plain) else {
        return assignment(Assigning::Declares, l.targets(pattern), value);
    };
    let part = |part: Node| {
        let key = l.word(any_field(part, &["key", "left"]).unwrap_or(part));
        assignment(
            Assigning::Declares,
            l.targets(Some(part)),
            Step::Member(value.clone().into(), key),
        )
    };
    Step::Block(children(parts).map(part).collect())
}

fn parameter(l: &Lowering, node: Node) -> Parameter {
    let pattern = field(node, "pattern").unwrap_or(node);
    let takes = if pattern.kind() == "rest_pattern" { Takes::Rest } else { Takes::One };
    let is_optional = matches!(node.kind(), "optional_parameter" | "assignment_pattern")
        || field(node, "value").is_some();
    Parameter { is_optional, ..l.parameter(Some(pattern), l.field_text(node, "type"), takes) }
}
