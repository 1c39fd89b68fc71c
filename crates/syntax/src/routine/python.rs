use tree_sitter::Node;

use super::lowering::{Lowering, assignment, line, operation};
use super::{Assigning, Logic, Parameter, Routine, Step, Takes};
use crate::tree::{children, field, fields};

pub(super) fn step(l: &Lowering, node: Node) -> Option<Step> {
    Some(match node.kind() {
        "attribute" => l.member(node, "object", "attribute")?,
        "call" => l.call(node, "function"),
        "string" => l.template(node, "interpolation"),
        "subscript" => l.index(node, "value", "subscript"),
        "keyword_argument" => l.keyword(node, "name"),
        "list_splat" | "dictionary_splat" => Step::Spread(l.mix(node).into()),
        "list" | "tuple" | "expression_list" => Step::List(l.steps(node)),
        "assignment" if field(node, "right").is_none() => Step::Nothing,
        "assignment" | "for_in_clause" => l.assign(Assigning::Declares, node, "left", "right"),
        "augmented_assignment" => l.assign(Assigning::Adds, node, "left", "right"),
        "named_expression" => l.assign(Assigning::Declares, node, "name", "value"),
        "as_pattern" => assignment(
            Assigning::Declares,
            l.targets(field(node, "alias")),
            l.step(node.named_child(0)?),
        ),
        "not_operator" => Step::Test(Logic::Not, l.steps(node)),
        "comparison_operator" => operation(field(node, "operators")?.kind(), l.steps(node)),
        "conditional_expression" => {
            let [then, test, otherwise] = Vec::from_iter(children(node)).try_into().ok()?;
            Step::Branch(l.step(test).into(), vec![l.step(then), l.step(otherwise)])
        }
        "if_statement" => choice(l, node, &fields(node, "alternative")),
        "for_statement" => {
            Step::Block(vec![l.each(node, "left", "right"), l.field(node, "alternative")])
        }
        "with_statement" => {
            let entered = children(node).find(|it| it.kind() == "with_clause")?;
            Step::With(l.step(entered).into(), l.field(node, "body").into())
        }
        "try_statement" => {
            let of = |kinds: &[&str]| {
                Vec::from_iter(
                    children(node).filter(|it| kinds.contains(&it.kind())).map(|it| l.block(it)),
                )
            };
            let mut arms = vec![Step::Block(of(&["block", "else_clause"]))];
            arms.extend(of(&["except_clause", "except_group_clause"]));
            Step::Block(vec![
                Step::Branch(Box::default(), arms),
                Step::Block(of(&["finally_clause"])),
            ])
        }
        "match_statement" => {
            let cases = children(field(node, "body")?).map(|it| l.field(it, "consequence"));
            Step::Branch(l.field(node, "subject").into(), cases.chain([Step::Nothing]).collect())
        }
        "list_comprehension"
        | "set_comprehension"
        | "dictionary_comprehension"
        | "generator_expression" => {
            let mut steps = l.steps(node);
            let item = steps.len().min(1);
            steps.rotate_left(item);
            Step::Loop(Step::Block(steps).into())
        }
        "raise_statement" => Step::Block(vec![l.mix(node), Step::Raise]),
        "assert_statement" => {
            Step::Branch(l.step(node.named_child(0)?).into(), vec![Step::Nothing, Step::Raise])
        }
        // It gives a value to the caller, and goes on.
        "yield" => Step::Branch(
            Box::default(),
            vec![Step::Return(l.mix(node).into(), line(node)), Step::Nothing],
        ),
        "global_statement" | "nonlocal_statement" => {
            let mut names = l.outer_names.take();
            names.extend(children(node).map(|it| l.text(it).into()));
            l.outer_names.set(names);
            Step::Nothing
        }
        "lambda" => l.function(
            node,
            Routine { parameters: parameters(l, node), ..Routine::default() },
            true,
        ),
        "function_definition" | "decorated_definition" | "class_definition" => {
            definition(l, node, false)
        }
        "import_statement" | "import_from_statement" | "future_import_statement" | "type" => {
            Step::Nothing
        }
        _ => return None,
    })
}

fn choice(l: &Lowering, node: Node, rest: &[Node]) -> Step {
    let otherwise = l.deeper(|| match rest {
        [] => Step::Nothing,
        [next, rest @ ..] if next.kind() == "elif_clause" => choice(l, *next, rest),
        [last, ..] => l.field(*last, "body"),
    });
    Step::Branch(l.field(node, "condition").into(), vec![l.field(node, "consequence"), otherwise])
}

fn definition(l: &Lowering, whole: Node, is_in_class: bool) -> Step {
    let node = field(whole, "definition").unwrap_or(whole);
    match node.kind() {
        "class_definition" => {
            let members = field(node, "body").into_iter().flat_map(children);
            l.deeper(|| Step::Block(members.map(|it| definition(l, it, true)).collect()))
        }
        "function_definition" => {
            let decorators = children(whole).filter(|it| it.kind() == "decorator");
            let decorators = Vec::from_iter(decorators.map(|it| l.mix(it)));
            let mut parameters = parameters(l, node);
            let has_receiver = is_in_class
                && decorators.iter().all(|it| it.path() != ["staticmethod"])
                && parameters.first().is_some_and(|it| it.takes == Takes::One);
            let receiver =
                has_receiver.then(|| parameters.remove(0).names.pop()).flatten().map(|it| it.text);
            l.function(
                node,
                Routine { receiver, parameters, decorators, ..Routine::default() },
                false,
            )
        }
        _ => l.step(node),
    }
}

fn parameters(l: &Lowering, function: Node) -> Vec<Parameter> {
    let mut plain = Takes::One;
    let parameter = |node: Node| {
        let takes = match l.text(node).as_bytes() {
            [b'/'] => return None,
            [b'*', b'*', ..] => Takes::RestOfKeywords,
            [b'*', ..] => {
                plain = Takes::Keyword;
                (node.kind() != "keyword_separator").then_some(Takes::Rest)?
            }
            _ => plain,
        };
        let parameter =
            l.parameter(field(node, "name").or(Some(node)), l.field_text(node, "type"), takes);
        Some(Parameter { is_optional: field(node, "value").is_some(), ..parameter })
    };
    field(function, "parameters").into_iter().flat_map(children).filter_map(parameter).collect()
}
