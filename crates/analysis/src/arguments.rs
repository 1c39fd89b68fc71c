//! Whether a call's arguments fit what it calls.

use rustc_hash::FxHashMap;
use tenet_graph::{Edge, FileId, Index, Language, SymbolRef};
use tenet_syntax::Expr;
use tenet_syntax::routine::{Routine, Step, Takes};

use crate::program::Program;
use crate::symbols::owner;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fit {
    Fits,
    /// The name of a parameter that gets no argument.
    Lacks(String),
    TooMany,
    /// The name of an argument that no parameter has.
    Unknown(String),
    /// Its arguments cannot be counted, or its language is not read so closely.
    Unclear,
}

pub struct Calls<'a> {
    index: &'a Index,
    programs: FxHashMap<FileId, Option<Program>>,
}

impl<'a> Calls<'a> {
    pub fn new(index: &'a Index) -> Self {
        Self { index, programs: FxHashMap::default() }
    }

    /// `callee` is what the call runs, which for a class is its constructor.
    pub fn fit(&mut self, call: &Edge, callee: SymbolRef) -> Fit {
        let index = self.index;
        for file in [call.from.file, callee.file] {
            self.programs.entry(file).or_insert_with(|| Program::read(index, file));
        }
        let (facts, language) = (index.facts(call.from.file), index.language(callee.file));
        let Some(site) = call.site.map(|site| &facts.sites[site as usize]) else {
            return Fit::Unclear;
        };
        let (Some(caller), Some(called)) =
            (&self.programs[&call.from.file], &self.programs[&callee.file])
        else {
            let declared = index
                .facts(callee.file)
                .functions
                .iter()
                .find(|it| it.symbol == Some(callee.symbol));
            let (Some(declared), Expr::Call(_, given)) = (declared, facts.expr(site.call)) else {
                return Fit::Unclear;
            };
            let (given, most) =
                (facts.list(given).len(), index.facts(callee.file).list(declared.parameters).len());
            return match given {
                _ if given < declared.required as usize => {
                    Fit::Lacks(format!("number {}", given + 1))
                }
                _ if given > most && !declared.variadic && language != Language::Bash => {
                    Fit::TooMany
                }
                _ => Fit::Unclear,
            };
        };
        let Some(routine) = called.routine(Some(callee.symbol)) else { return Fit::Unclear };
        let class = owner(index, callee.into()).and_then(|it| it.rsplit('.').next());
        let mut fits = Vec::new();
        caller.top.body.walk(&mut |step| {
            let Step::Call(named, arguments) = step else { return };
            if named
                .last_word()
                .is_some_and(|it| it.line == site.line && *it.text == *facts.name(site.name))
                && !matches!(**named, Step::Call(..))
            {
                let through = named
                    .path()
                    .iter()
                    .rev()
                    .nth(1)
                    .copied()
                    .map(|it| if it == "Self" { class.unwrap_or(it) } else { it });
                let is_bound = routine.decorators.iter().any(|it| it.path() == ["classmethod"])
                    || language.family() == Language::TypeScript;
                let gives_receiver = routine.receiver.is_some()
                    && through.is_some()
                    && through == class
                    && !is_bound;
                fits.push(fit(
                    routine,
                    &arguments[usize::from(gives_receiver).min(arguments.len())..],
                    language,
                ));
            }
        });
        // A line can call two things of one name.
        fits.iter().find(|it| **it == Fit::Fits).or(fits.first()).cloned().unwrap_or(Fit::Unclear)
    }
}

fn fit(routine: &Routine, arguments: &[Step], language: Language) -> Fit {
    let is_plain =
        |it: &Step| matches!(it.path()[..], ["staticmethod" | "classmethod" | "abstractmethod"]);
    let is_spread = |it: &Step| {
        matches!(it, Step::Spread(_))
            || (language == Language::Go
                && arguments.len() == 1
                && matches!(it, Step::Call(..))
                && routine.parameters.len() > 1)
    };
    if arguments.iter().any(is_spread) || !routine.decorators.iter().all(is_plain) {
        return Fit::Unclear;
    }
    let places = Vec::from_iter(routine.places(arguments));
    let lacking = routine.parameters.iter().enumerate().find(|(place, it)| {
        !it.is_optional
            && matches!(it.takes, Takes::One | Takes::Keyword)
            && !places.contains(&Some(*place))
    });
    match (places.iter().position(Option::is_none).map(|it| &arguments[it]), lacking) {
        (None, None) => Fit::Fits,
        // JavaScript lets a call give any number.
        _ if language == Language::JavaScript => Fit::Unclear,
        (Some(Step::Keyword(name, _)), _) => Fit::Unknown(name.to_string()),
        (Some(_), _) => Fit::TooMany,
        (_, Some((place, it))) => Fit::Lacks(
            it.names
                .first()
                .map_or_else(|| format!("number {}", place + 1), |it| format!("`{}`", it.text)),
        ),
    }
}
