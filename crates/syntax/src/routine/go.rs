use tree_sitter::Node;

use super::lowering::{Lowering, assignment, line};
use super::{Assigning, Logic, Parameter, Routine, Step, Takes};
use crate::tree::{children, field, fields};

pub(super) fn step(l: &Lowering, node: Node) -> Option<Step> {
    Some(match node.kind() {
        "selector_expression" => l.member(node, "operand", "field")?,
        "call_expression" => l.call(node, "function"),
        "index_expression" => l.index(node, "operand", "index"),
        "slice_expression" | "type_assertion_expression" | "type_conversion_expression" => {
            l.field(node, "operand")
        }
        "variadic_argument" => Step::Spread(l.mix(node).into()),
        "expression_list" if node.named_child_count() > 1 => Step::List(l.steps(node)),
        "composite_literal" => l.field(node, "body"),
        "literal_value" => Step::Record(l.steps(node)),
        "keyed_element" => l.keyword(node, "key"),
        "short_var_declaration" | "range_clause" | "receive_statement" => {
            l.assign(Assigning::Declares, node, "left", "right")
        }
        "assignment_statement" => {
            let adds = l.field_text(node, "operator") != "=";
            l.assign(
                if adds { Assigning::Adds } else { Assigning::Replaces },
                node,
                "left",
                "right",
            )
        }
        // It waits for another goroutine, as a call can.
        "unary_expression" if l.field_text(node, "operator") == "<-" => {
            Step::Call(Step::Name(l.word(field(node, "operator")?)).into(), l.steps(node))
        }
        "send_statement" => Step::Test(Logic::Other, l.steps(node)),
        "inc_statement" | "dec_statement" => {
            assignment(Assigning::Adds, l.targets(Some(node)), Step::Nothing)
        }
        "var_spec" | "const_spec" => {
            let names = fields(node, "name").into_iter().map(|it| Step::Name(l.word(it)));
            assignment(Assigning::Declares, names.collect(), l.field(node, "value"))
        }
        "for_statement" => Step::Loop(l.block(node).into()),
        "expression_switch_statement" | "type_switch_statement" | "select_statement" => {
            let (arms, start): (Vec<_>, Vec<_>) =
                children(node).partition(|it| it.kind().ends_with("_case"));
            let arms = arms.into_iter().map(|it| l.block(it)).chain([Step::Nothing]);
            Step::Branch(
                Step::Block(start.into_iter().map(|it| l.step(it)).collect()).into(),
                arms.collect(),
            )
        }
        "go_statement" => Step::Spawn(l.mix(node).into(), line(node)),
        "defer_statement" => Step::Later(l.mix(node).into()),
        "function_declaration" | "method_declaration" | "func_literal" => {
            let receiver = parameters(l, node, "receiver").pop().and_then(|mut it| it.names.pop());
            let (receiver, parameters) =
                (receiver.map(|it| it.text), parameters(l, node, "parameters"));
            l.function(node, Routine { receiver, parameters, ..Routine::default() }, false)
        }
        "import_declaration" | "type_declaration" | "package_clause" => Step::Nothing,
        _ => return None,
    })
}

fn parameters(l: &Lowering, function: Node, list: &str) -> Vec<Parameter> {
    let declared = |node: Node| {
        let takes = if node.kind() == "parameter_declaration" { Takes::One } else { Takes::Rest };
        let names = fields(node, "name");
        let each = (0..names.len().max(1)).map(|place| names.get(place).copied());
        Vec::from_iter(each.map(|name| l.parameter(name, l.field_text(node, "type"), takes)))
    };
    field(function, list).into_iter().flat_map(children).flat_map(declared).collect()
}
