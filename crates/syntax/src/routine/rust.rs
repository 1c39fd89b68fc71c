use tree_sitter::Node;

use super::lowering::{Lowering, assignment, line};
use super::{Assigning, Logic, Routine, Step, Takes, Word};
use crate::tree::{children, field, tokens};

/// A longer chain in a macro is read as several.
const MAX_LINKS: usize = 16;

pub(super) fn step(l: &Lowering, node: Node) -> Option<Step> {
    Some(match node.kind() {
        "field_expression" => l.member(node, "value", "field")?,
        "scoped_identifier" => l.member(node, "path", "name")?,
        "generic_function" => l.field(node, "function"),
        "call_expression" => l.call(node, "function"),
        "index_expression" => {
            Step::Index(l.step(node.named_child(0)?).into(), l.step(node.named_child(1)?).into())
        }
        "reference_expression" | "type_cast_expression" => l.field(node, "value"),
        "array_expression" | "tuple_expression" => Step::List(l.steps(node)),
        "struct_expression" => Step::Record(l.steps(field(node, "body")?)),
        "field_initializer" => l.keyword(node, "field"),
        "shorthand_field_initializer" => Step::Keyword(l.text(node).into(), l.mix(node).into()),
        "let_declaration" | "let_condition" => {
            l.assign(Assigning::Declares, node, "pattern", "value")
        }
        "let_chain" => Step::Test(Logic::All, l.steps(node)),
        "assignment_expression" => l.assign(Assigning::Replaces, node, "left", "right"),
        "compound_assignment_expr" => l.assign(Assigning::Adds, node, "left", "right"),
        "for_expression" => l.each(node, "pattern", "value"),
        "match_expression" => {
            // No variable can have this name.
            let subject = Step::Name(Word { text: "match".into(), line: line(node) });
            let arm = |arm: Node| {
                let bound = assignment(
                    Assigning::Declares,
                    l.targets(field(arm, "pattern")),
                    subject.clone(),
                );
                Step::Block(vec![bound, l.field(arm, "value")])
            };
            let arms = children(field(node, "body")?)
                .filter(|it| it.kind() == "match_arm")
                .map(arm)
                .collect();
            Step::Branch(
                assignment(Assigning::Declares, vec![subject], l.field(node, "value")).into(),
                arms,
            )
        }
        "expression_statement" if l.text(node).ends_with(';') => {
            Step::Block(vec![l.mix(node), Step::Nothing])
        }
        "macro_invocation" => {
            Step::Call(l.field(node, "macro").into(), in_macro(l, children(node).last()?))
        }
        "function_item" | "closure_expression" => {
            let all = field(node, "parameters").into_iter().flat_map(children);
            let is_receiver =
                |it: &Node| it.kind() == "self_parameter" || l.field_text(*it, "pattern") == "self";
            let (receiver, rest): (Vec<_>, Vec<_>) =
                all.filter(|it| it.kind() != "attribute_item").partition(is_receiver);
            let parameter = |it: Node| {
                l.parameter(field(it, "pattern").or(Some(it)), l.field_text(it, "type"), Takes::One)
            };
            let (receiver, parameters) = (
                receiver.first().map(|_| "self".into()),
                rest.into_iter().map(parameter).collect(),
            );
            l.function(node, Routine { receiver, parameters, ..Routine::default() }, true)
        }
        "impl_item" | "trait_item" | "mod_item" => l.block(field(node, "body")?),
        "static_item" | "const_item" => l.assign(Assigning::Declares, node, "name", "value"),
        "use_declaration" | "struct_item" | "enum_item" | "type_item" | "attribute_item"
        | "macro_definition" => Step::Nothing,
        _ => return None,
    })
}

/// The names and chains of calls among a macro's tokens, and the names in its format strings.
fn in_macro(l: &Lowering, tree: Node) -> Vec<Step> {
    let (mut steps, mut before, mut links) = (Vec::new(), "", 0);
    for token in tokens(tree) {
        let is_linked = links < MAX_LINKS
            && matches!(
                (before, token.kind()),
                ("." | "::", "identifier") | ("identifier" | "!", "token_tree")
            );
        let last = is_linked.then(|| steps.pop()).flatten().map(Box::new);
        let step = match (token.kind(), last) {
            ("identifier", Some(of)) => Some(Step::Member(of, l.word(token))),
            ("identifier" | "self", _) => Some(Step::Name(l.word(token))),
            ("token_tree", Some(callee)) => {
                Some(l.deeper(|| Step::Call(callee, in_macro(l, token))))
            }
            ("token_tree", None) => Some(l.deeper(|| Step::Mix(in_macro(l, token)))),
            ("string_literal" | "raw_string_literal", _) => {
                let holes =
                    l.text(token).split('{').skip(1).filter_map(|it| it.split(['}', ':']).next());
                let name = |it: &str| Step::Name(Word { text: it.into(), line: line(token) });
                Some(Step::Mix(holes.filter(|it| !it.is_empty()).map(name).collect()))
            }
            _ => None,
        };
        links = step.as_ref().map_or(links, |_| if is_linked { links + 1 } else { 0 });
        steps.extend(step);
        before = token.kind();
    }
    steps
}
