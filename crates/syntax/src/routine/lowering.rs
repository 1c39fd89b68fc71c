//! What the four languages share on the way from a tree to steps.

use std::cell::Cell;
use std::sync::Arc;

use tree_sitter::Node;

use super::{Assigning, Logic, Parameter, Routine, Step, Takes, Word, go, python, rust, script};
use crate::Language;
use crate::tree::{children, field};

/// Those who read steps recurse too, on ordinary stacks.
const MAX_DEPTH: usize = 120;
const MAX_CONSTANT_BYTES: usize = 40;

pub(super) struct Lowering<'s> {
    language: Language,
    source: &'s str,
    depth: Cell<usize>,
    is_cut: Cell<bool>,
    /// Of the routine that is being read.
    pub(super) outer_names: Cell<Vec<Box<str>>>,
}

impl<'s> Lowering<'s> {
    pub(super) fn new(language: Language, source: &'s str) -> Self {
        let (depth, is_cut, outer_names) = Default::default();
        Self { language, source, depth, is_cut, outer_names }
    }

    pub(super) fn is_cut(&self) -> bool {
        self.is_cut.get()
    }

    pub(super) fn step(&self, node: Node) -> Step {
        self.deeper(|| {
            let own = match self.language {
                Language::Python => python::step(self, node),
                Language::Rust => rust::step(self, node),
                Language::Go => go::step(self, node),
                _ => script::step(self, node),
            };
            own.unwrap_or_else(|| self.common(node))
        })
    }

    pub(super) fn deeper(&self, lower: impl FnOnce() -> Step) -> Step {
        if self.depth.get() >= MAX_DEPTH {
            self.is_cut.set(true);
            return Step::Nothing;
        }
        self.depth.update(|depth| depth + 1);
        let step = lower();
        self.depth.update(|depth| depth - 1);
        step
    }

    fn common(&self, node: Node) -> Step {
        match node.kind() {
            "identifier" | "self" | "this" | "super" => Step::Name(self.word(node)),
            "block" | "statement_block" | "statement_list" => self.block(node),
            "return_statement" | "return_expression" => {
                Step::Return(self.mix(node).into(), line(node))
            }
            "break_statement"
            | "continue_statement"
            | "break_expression"
            | "continue_expression" => Step::Skip,
            "if_statement" | "if_expression" | "ternary_expression" => {
                let [start, test, then, otherwise] =
                    ["initializer", "condition", "consequence", "alternative"]
                        .map(|it| self.field(node, it));
                Step::Block(vec![start, Step::Branch(test.into(), vec![then, otherwise])])
            }
            "while_statement" | "while_expression" | "do_statement" | "loop_expression" => {
                Step::Loop(self.block(node).into())
            }
            "binary_expression" | "boolean_operator" => {
                let sides = vec![self.field(node, "left"), self.field(node, "right")];
                operation(self.field_text(node, "operator"), sides)
            }
            "unary_expression" if self.text(node).starts_with('!') => {
                Step::Test(Logic::Not, self.steps(node))
            }
            kind if kind.ends_with("string_literal") || node.named_child_count() == 0 => {
                self.constant(node)
            }
            _ => self.mix(node),
        }
    }

    pub(super) fn text(&self, node: Node) -> &'s str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }

    pub(super) fn field_text(&self, node: Node, name: &str) -> &'s str {
        field(node, name).map_or("", |it| self.text(it))
    }

    pub(super) fn word(&self, node: Node) -> Word {
        Word { text: self.text(node).into(), line: line(node) }
    }

    pub(super) fn constant(&self, node: Node) -> Step {
        let text = self.text(node).trim_matches(['"', '\'', '`']);
        Step::Constant(text[..text.floor_char_boundary(MAX_CONSTANT_BYTES)].into())
    }

    pub(super) fn field(&self, node: Node, name: &str) -> Step {
        field(node, name).map(|it| self.step(it)).unwrap_or_default()
    }

    pub(super) fn steps(&self, node: Node) -> Vec<Step> {
        children(node).map(|it| self.step(it)).collect()
    }

    pub(super) fn block(&self, node: Node) -> Step {
        Step::Block(self.steps(node))
    }

    pub(super) fn mix(&self, node: Node) -> Step {
        <[Step; 1]>::try_from(self.steps(node)).map_or_else(Step::Mix, |[only]| only)
    }

    /// A string, with what is written into it.
    pub(super) fn template(&self, node: Node, hole: &str) -> Step {
        if children(node).all(|it| it.kind() != hole) {
            return self.constant(node);
        }
        let parts = children(node).filter(|it| it.kind() != "string_start");
        Step::Mix(
            parts
                .map(|it| if it.kind() == hole { self.mix(it) } else { self.constant(it) })
                .collect(),
        )
    }

    pub(super) fn member(&self, node: Node, of: &str, name: &str) -> Option<Step> {
        Some(Step::Member(self.field(node, of).into(), self.word(field(node, name)?)))
    }

    pub(super) fn index(&self, node: Node, of: &str, key: &str) -> Step {
        Step::Index(self.field(node, of).into(), self.field(node, key).into())
    }

    pub(super) fn call(&self, node: Node, callee: &str) -> Step {
        let arguments = field(node, "arguments").map(|list| match list.kind() {
            "arguments" | "argument_list" => self.steps(list),
            // A tag escapes what is written into its template.
            "template_string" => vec![Step::Test(Logic::Other, vec![self.step(list)])],
            _ => vec![self.step(list)],
        });
        Step::Call(self.field(node, callee).into(), arguments.unwrap_or_default())
    }

    pub(super) fn keyword(&self, node: Node, name: &str) -> Step {
        let name = self.field_text(node, name).trim_matches(['"', '\'']);
        Step::Keyword(name.into(), self.field(node, "value").into())
    }

    /// The variables, members and items that a pattern assigns to.
    pub(super) fn targets(&self, pattern: Option<Node>) -> Vec<Step> {
        let (mut targets, mut pending) = (Vec::new(), Vec::from_iter(pattern));
        while let Some(node) = pending.pop() {
            match node.kind() {
                "identifier"
                | "shorthand_field_identifier"
                | "shorthand_property_identifier_pattern" => {
                    targets.push(Step::Name(self.word(node)));
                }
                "attribute" | "subscript" | "member_expression" | "subscript_expression" => {
                    targets.push(self.step(node));
                }
                "selector_expression" | "index_expression" | "field_expression" => {
                    targets.push(self.step(node))
                }
                "scoped_identifier" => {}
                _ => {
                    let skipped = ["type", "right", "condition"].map(|name| field(node, name));
                    pending.extend(children(node).filter(|it| !skipped.contains(&Some(*it))));
                }
            }
        }
        targets.reverse();
        targets
    }

    pub(super) fn assign(&self, how: Assigning, node: Node, target: &str, value: &str) -> Step {
        assignment(how, self.targets(field(node, target)), self.field(node, value))
    }

    /// A loop over the items of a value.
    pub(super) fn each(&self, node: Node, item: &str, items: &str) -> Step {
        let next = self.assign(Assigning::Declares, node, item, items);
        Step::Loop(Step::Block(vec![next, self.field(node, "body")]).into())
    }

    pub(super) fn parameter(
        &self,
        pattern: Option<Node>,
        annotation: &str,
        takes: Takes,
    ) -> Parameter {
        let names = self.targets(pattern).iter().filter_map(Step::last_word).cloned().collect();
        let annotation = annotation.trim_start_matches([':', ' ']).into();
        Parameter { names, annotation, is_optional: false, takes }
    }

    /// `start` has all but the name and the body. One that is an expression gives its value.
    pub(super) fn function(&self, node: Node, start: Routine, gives_its_value: bool) -> Step {
        let around = self.outer_names.take();
        let mut body = self.field(node, "body");
        if gives_its_value {
            let end = field(node, "body").and_then(|it| children(it).last()).unwrap_or(node);
            body = Step::Return(body.into(), line(end));
        }
        let (name, outer_names) =
            (field(node, "name").map(|it| self.word(it)), self.outer_names.replace(around));
        Step::Function(Arc::new(Routine { name, outer_names, body, ..start }))
    }
}

pub(super) fn line(node: Node) -> u32 {
    node.start_position().row as u32 + 1
}

pub(super) fn operation(operator: &str, sides: Vec<Step>) -> Step {
    match operator {
        "&&" | "and" => Step::Test(Logic::All, sides),
        "||" | "or" => Step::Test(Logic::Any, sides),
        "==" | "===" | "in" => Step::Test(Logic::Among, sides),
        "!=" | "!==" | "not in" => Step::Test(Logic::Not, vec![Step::Test(Logic::Among, sides)]),
        "<" | ">" | "<=" | ">=" | "is" | "is not" | "instanceof" => Step::Test(Logic::Other, sides),
        _ => Step::Mix(sides),
    }
}

/// As many values as targets go one to each.
pub(super) fn assignment(how: Assigning, targets: Vec<Step>, value: Step) -> Step {
    match value {
        Step::List(values) if values.len() == targets.len() && values.len() > 1 => {
            let pairs = targets.into_iter().zip(values);
            Step::Block(pairs.map(|(target, value)| assignment(how, vec![target], value)).collect())
        }
        mut value => {
            name_after(&mut value, targets.first().and_then(Step::last_word));
            Step::Assign(how, targets, value.into())
        }
    }
}

pub(super) fn name_after(value: &mut Step, name: Option<&Word>) {
    if let (Step::Function(routine), Some(_)) = (value, name) {
        Arc::get_mut(routine).into_iter().for_each(|it| it.name = name.cloned());
    }
}
