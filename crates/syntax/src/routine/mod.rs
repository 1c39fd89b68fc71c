//! What code does with its values, in one form for Python, JavaScript and TypeScript, Rust and Go.
//!
//! [`crate::Facts`] say what a name means, and forget what a string is built from. A [`Routine`]
//! keeps that, with the order of statements. It is made when asked for, and never stored.

mod go;
mod lowering;
mod python;
mod rust;
mod script;

use std::sync::Arc;

use self::lowering::Lowering;
use crate::{Language, grammar, nesting, tree};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word {
    pub text: Box<str>,
    pub line: u32,
}

/// A function, a closure, or a file's top level.
#[derive(Debug, Default)]
pub struct Routine {
    /// Its own, or the one that it is assigned to.
    pub name: Option<Word>,
    /// What it calls the object that it is called on.
    pub receiver: Option<Box<str>>,
    pub parameters: Vec<Parameter>,
    pub decorators: Vec<Step>,
    /// The names from around it that Python lets it assign.
    pub outer_names: Vec<Box<str>>,
    pub body: Step,
}

#[derive(Clone, Debug, Default)]
pub struct Parameter {
    /// Several, where a pattern takes the argument apart.
    pub names: Vec<Word>,
    /// As written. Empty if there is none.
    pub annotation: Box<str>,
    pub is_optional: bool,
    pub takes: Takes,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Takes {
    #[default]
    One,
    Keyword,
    Rest,
    RestOfKeywords,
}

/// A statement or an expression.
#[derive(Clone, Debug, Default)]
pub enum Step {
    #[default]
    Nothing,
    /// Without its quotes.
    Constant(Box<str>),
    Name(Word),
    Member(Box<Step>, Word),
    Index(Box<Step>, Box<Step>),
    Call(Box<Step>, Vec<Step>),
    /// A named argument, or a field of a record.
    Keyword(Box<str>, Box<Step>),
    Spread(Box<Step>),
    List(Vec<Step>),
    Record(Vec<Step>),
    /// A value that is made from all of these, as a sum or a template is.
    Mix(Vec<Step>),
    Test(Logic, Vec<Step>),
    Assign(Assigning, Vec<Step>, Box<Step>),
    Return(Box<Step>, u32),
    /// What follows does not run, as after `throw`.
    Raise,
    /// `break` or `continue`.
    Skip,
    /// Its value is that of the last.
    Block(Vec<Step>),
    /// A test, and the arms of which one runs. The first is for when the test holds.
    Branch(Box<Step>, Vec<Step>),
    Loop(Box<Step>),
    /// Python's `with`: what is entered, and the body.
    With(Box<Step>, Box<Step>),
    /// Go's `go`.
    Spawn(Box<Step>, u32),
    /// Go's `defer`.
    Later(Box<Step>),
    Function(Arc<Routine>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Logic {
    Not,
    All,
    Any,
    /// The first equals the second, or is in it.
    Among,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assigning {
    /// It makes a variable of the routine's own.
    Declares,
    Replaces,
    /// As `+=` does.
    Adds,
}

impl Routine {
    pub fn can_read(language: Language) -> bool {
        use Language::*;
        matches!(language, Python | JavaScript | TypeScript | Tsx | Rust | Go)
    }

    /// With whether all of the file was understood. Absent for another language.
    pub fn of_file(language: Language, source: &str) -> Option<(Self, bool)> {
        let grammar = grammar::of(language).filter(|_| Self::can_read(language))?;
        let read = || {
            let tree = tree::parse_bounded(&grammar, source.as_bytes())?;
            let lowering = Lowering::new(language, source);
            let body = lowering.block(tree.root_node());
            Some((
                Self { body, ..Self::default() },
                !tree.root_node().has_error() && !lowering.is_cut(),
            ))
        };
        Some(nesting::with_stack_for(source, read).flatten().unwrap_or_default())
    }

    /// The place of the parameter that takes each argument. Absent for one that none takes.
    pub fn places<'a>(&'a self, arguments: &'a [Step]) -> impl Iterator<Item = Option<usize>> {
        let taking = |takes| self.parameters.iter().position(|it| it.takes == takes);
        arguments.iter().enumerate().map(move |(place, argument)| match argument {
            Step::Keyword(name, _) => {
                let is_named = |it: &Parameter| it.names.iter().any(|own| own.text == *name);
                self.parameters.iter().position(is_named).or_else(|| taking(Takes::RestOfKeywords))
            }
            _ if self.parameters.get(place).is_some_and(|it| it.takes == Takes::One) => Some(place),
            _ => taking(Takes::Rest),
        })
    }
}

impl Step {
    /// The last name of `a.b.c`, or of a call to it.
    pub fn last_word(&self) -> Option<&Word> {
        match self {
            Self::Name(word) | Self::Member(_, word) => Some(word),
            Self::Call(callee, _) => callee.last_word(),
            _ => None,
        }
    }

    /// The names of `a.b().c`. The first is empty if it starts with something else.
    pub fn path(&self) -> Vec<&str> {
        let (mut path, last) = match self {
            Self::Name(word) => (Vec::new(), &*word.text),
            Self::Member(of, word) => (of.path(), &*word.text),
            Self::Call(callee, _) => return callee.path(),
            _ => (Vec::new(), ""),
        };
        path.push(last);
        path
    }

    /// Gives `visit` each step that is directly inside it, in order of evaluation.
    pub fn inside<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        use Step::*;
        match self {
            Nothing | Constant(_) | Name(_) | Raise | Skip => {}
            Member(one, _) | Keyword(_, one) | Spread(one) | Return(one, _) => visit(one),
            Loop(one) | Spawn(one, _) | Later(one) => visit(one),
            Index(first, second) | With(first, second) => {
                [&**first, second].into_iter().for_each(visit)
            }
            Call(first, rest) | Branch(first, rest) | Assign(_, rest, first) => {
                [&**first].into_iter().chain(rest).for_each(visit);
            }
            List(all) | Record(all) | Mix(all) | Test(_, all) | Block(all) => {
                all.iter().for_each(visit)
            }
            Function(routine) => visit(&routine.body),
        }
    }

    /// Gives `visit` this step and all inside it, at any depth.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        self.inside(&mut |inner| inner.walk(visit));
    }
}
