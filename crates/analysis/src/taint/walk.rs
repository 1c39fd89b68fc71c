//! One function, statement by statement, with the marks of its variables.

use rustc_hash::{FxHashMap, FxHashSet};
use tenet_graph::{Confidence, FileId, Index, Language, Place, SymbolKind};
use tenet_syntax::routine::{Assigning, Logic, Routine, Step, Word};

use super::checks::{Verdicts, checked};
use super::mark::{Hop, Mark, Marks, Passage};
use super::rules::{Arguments, Harm, Harms, Role, Rule, Rules};
use super::{Question, Slot, Store, Study, Summary};
use crate::program::Linked;
use crate::symbols::owner;

/// A loop is walked again while it marks more variables.
const MAX_LAPS: usize = 4;
/// In steps of one walk, after which no loop is walked again and no closure entered twice.
const MAX_STEPS: usize = 200_000;

type Variables<'a> = FxHashMap<&'a str, Marks>;

#[derive(Default)]
pub(super) struct Found {
    pub(super) summary: Summary,
    pub(super) asked: Vec<Question>,
    pub(super) stored: Vec<(Store, Mark)>,
    pub(super) sources: Vec<(FileId, u32)>,
    pub(super) lost: Vec<(FileId, u32)>,
}

pub(super) struct Walk<'a> {
    pub(super) study: &'a Study<'a>,
    pub(super) index: &'a Index,
    pub(super) linked: &'a Linked,
    rules: &'a Rules,
    pub(super) place: Place,
    pub(super) is_own: bool,
    routine: &'a Routine,
    /// Absent where no run gets to.
    variables: Option<Variables<'a>>,
    /// As they were at a `break` or a `continue`.
    skipped: Option<Variables<'a>>,
    declared: FxHashSet<&'a str>,
    types: FxHashMap<&'a str, &'a str>,
    verdicts: Verdicts<'a>,
    pub(super) closures: FxHashMap<&'a str, &'a Routine>,
    pub(super) steps: usize,
    pub(super) found: Found,
}

impl<'a> Walk<'a> {
    pub(super) fn run(study: &'a Study<'a>, (place, slot): &Question) -> Option<Found> {
        let (index, linked) = (study.programs.network.index, study.programs.get(place.file)?);
        let (routine, rules) = (
            linked.program.routine(place.symbol)?,
            study.rules.get(&index.language(place.file).family())?,
        );
        let (skipped, declared, types, verdicts, closures, steps, found) = Default::default();
        let (variables, is_own, place) = (Some(Variables::default()), *slot == Slot::Own, *place);
        let mut walk = Self {
            study,
            index,
            linked,
            rules,
            place,
            is_own,
            routine,
            variables,
            skipped,
            declared,
            types,
            verdicts,
            closures,
            steps,
            found,
        };
        let mut given = vec![Marks::default(); routine.parameters.len()];
        match slot {
            Slot::Own => {}
            Slot::Receiver(field) => {
                walk.set(routine.receiver.as_deref()?, Marks::of([Mark::bare(field.clone())]))
            }
            Slot::Parameter(place, field) => {
                *given.get_mut(*place)? = Marks::of([Mark::bare(field.clone())])
            }
        }
        walk.found.summary.returned = walk.enter(routine, given);
        Some(walk.found)
    }

    /// Gives what the routine returns. A closure sees the variables around it, and can add to them.
    pub(super) fn enter(&mut self, routine: &'a Routine, mut given: Vec<Marks>) -> Marks {
        let (around, returned) =
            (self.variables.clone(), std::mem::take(&mut self.found.summary.returned));
        given.resize(routine.parameters.len(), Marks::default());
        for (place, (parameter, mut marks)) in routine.parameters.iter().zip(given).enumerate() {
            for name in &parameter.names {
                marks.join(self.filled(routine, place, name));
                self.types.insert(&name.text, &parameter.annotation);
                self.declared.insert(&name.text);
                self.set(&name.text, marks.clone());
            }
        }
        self.value(&routine.body);
        for name in routine.parameters.iter().flat_map(|it| &it.names) {
            self.set(&name.text, Marks::default());
        }
        merge(&mut self.variables, around);
        std::mem::replace(&mut self.found.summary.returned, returned)
    }

    /// The mark of a parameter that a framework fills, or that the user named as a source.
    fn filled(&mut self, routine: &Routine, place: usize, name: &Word) -> Option<Mark> {
        let annotation = &routine.parameters[place].annotation;
        let (kind, rules) = (type_path(annotation).last().copied().unwrap_or_default(), self.rules);
        let has = |word: &str, role| rules.ending_in(word).iter().any(|it| it.role == role);
        let is_route = |it: &Step| {
            matches!(it, Step::Call(_, given) if matches!(given.first(), Some(Step::Constant(path)) if path.starts_with('/')))
                && it.last_word().is_some_and(|it| has(&it.text, Role::Route))
        };
        let is_named = |rule: &Rule| match &rule.arguments {
            _ if rule.role != Role::Source => false,
            Arguments::Named(wanted) => *wanted == name.text,
            other => *other == Arguments::All || *other == Arguments::Nth(place),
        };
        let is_filled = (annotation.contains('<') && has(kind, Role::Extractor))
            || (matches!(kind, "" | "str")
                && &*name.text != "request"
                && routine.decorators.iter().any(is_route))
            || routine
                .name
                .as_ref()
                .is_some_and(|it| rules.ending_in(&it.text).iter().any(is_named));
        (is_filled && self.is_own).then(|| self.source(name, &name.text, Role::Source))
    }

    pub(super) fn source(&mut self, word: &Word, name: &str, role: Role) -> Mark {
        self.found.sources.push((self.place.file, word.line));
        let mut mark = Mark::bare(None).keeping(match role {
            Role::LocalSource => Harms::OF_LOCAL_INPUT,
            Role::OwnAddress => Harms(!(Harms::of(Harm::Redirect).0 | Harms::of(Harm::Request).0)),
            _ => Harms::ALL,
        });
        mark.is_local = role == Role::LocalSource;
        mark.then(self.hop(word.line, Passage::Enters, name))
    }

    pub(super) fn hop(&self, line: u32, passage: Passage, name: &str) -> Hop {
        Hop { file: self.place.file, line, passage, name: name.into() }
    }

    /// The rules that name a member, a variable or what is called.
    pub(super) fn rules_of(&self, named: &Step) -> Vec<&'a Rule> {
        let Some(word) = named.last_word().filter(|_| !matches!(named, Step::Call(..))) else {
            return Vec::new();
        };
        let is_bare = matches!(named, Step::Name(_));
        let import =
            self.linked.imports.get(&*word.text).filter(|_| is_bare).and_then(|it| it.last());
        let rules = self.rules.ending_in(import.map_or(&*word.text, |it| it));
        if rules.is_empty() {
            return Vec::new();
        }
        let written = named.path();
        let with_start = |start: &[&'a str]| [start, &written[1..]].concat();
        let imported = self
            .linked
            .imports
            .get(written[0])
            .map(|it| with_start(&Vec::from_iter(it.iter().map(|it| &**it))));
        let typed =
            self.types.get(written[0]).filter(|_| !is_bare).map(|it| with_start(&type_path(it)));
        let sure = self
            .linked
            .edges(word)
            .iter()
            .find(|it| it.confidence == Confidence::Sure)
            .and_then(|it| it.to.symbol());
        let defined =
            sure.map(|it| Vec::from_iter(self.index.name(it).split('.'))).filter(|it| it.len() > 1);
        let paths = [
            imported.or(Some(written.clone())),
            Some(written.clone()).filter(|_| !is_bare),
            typed,
            defined,
        ];
        let is_shadowed = is_bare && self.declared.contains(&*word.text) && import.is_none();
        let fits = |rule: &&Rule| {
            (rule.is_given || !is_shadowed)
                && paths.iter().flatten().any(|it| rule.matches(it, sure.is_some()))
        };
        rules.iter().filter(fits).collect()
    }

    /// Adds the mark of a source, or takes away what a sanitizer rules out.
    pub(super) fn ruled(&mut self, named: &Step, rules: &[&Rule], mut marks: Marks) -> Marks {
        for rule in rules {
            match (rule.role, named.last_word()) {
                (Role::Source | Role::LocalSource | Role::OwnAddress, Some(word))
                    if self.is_own && rule.arguments == Arguments::Unsaid =>
                {
                    marks = Marks::of([self.source(word, &named.path().join("."), rule.role)]);
                }
                (Role::Sanitizer(harms), _) => {
                    marks = Marks::of(marks.0.into_iter().map(|it| it.keeping(Harms(!harms.0))))
                }
                _ => {}
            }
        }
        marks
    }

    pub(super) fn value(&mut self, step: &'a Step) -> Marks {
        self.steps += 1;
        match step {
            _ if self.variables.is_none() => Marks::default(),
            Step::Name(word) | Step::Member(_, word) => {
                let mut marks = match step {
                    Step::Member(of, _) => self.value(of).member(&word.text),
                    _ => self
                        .variables
                        .as_ref()
                        .and_then(|it| it.get(&*word.text))
                        .cloned()
                        .unwrap_or_default(),
                };
                if self.is_own && !self.study.stored.is_empty() {
                    marks.join(
                        self.store(step)
                            .and_then(|it| self.study.stored.get(&it))
                            .into_iter()
                            .flat_map(|it| it.0.clone()),
                    );
                }
                let rules = self.rules_of(step);
                self.ruled(step, &rules, marks)
            }
            Step::Index(of, key) => {
                let marks = self.value(of);
                self.value(key);
                match &**key {
                    Step::Constant(name) if name.parse::<u32>().is_err() => marks.member(name),
                    _ => marks.within(None),
                }
            }
            Step::Call(callee, arguments) => self.call(callee, arguments),
            Step::Record(parts) => {
                Marks::of(Vec::from_iter(parts.iter().flat_map(|part| match part {
                    Step::Keyword(name, value) => self.value(value).within(Some(name)).0,
                    _ => self.value(part).0,
                })))
            }
            Step::Test(Logic::Not | Logic::Among | Logic::Other, _) => {
                self.all(step);
                Marks::default()
            }
            Step::Assign(how, targets, value) => {
                let marks = self.value(value);
                if let [Step::Name(word)] = &targets[..] {
                    self.verdicts.insert(&word.text, value);
                }
                // Go gives an error, or whether there is a value, beside the value.
                let is_status =
                    |it: &Step| targets.len() > 1 && matches!(it.path()[..], ["err" | "ok"]);
                targets
                    .iter()
                    .filter(|it| !is_status(it))
                    .for_each(|it| self.assign(it, *how, marks.clone()));
                marks
            }
            Step::Return(value, line) => {
                let name = self.routine.name.as_ref().map_or("", |it| &it.text);
                let (marks, hop) = (self.value(value), self.hop(*line, Passage::Returned, name));
                self.found.summary.returned.join(marks.0.iter().map(|it| it.then(hop.clone())));
                self.variables.take().map(|_| Marks::default()).unwrap_or_default()
            }
            Step::Raise | Step::Skip => {
                let left = self.variables.take().filter(|_| matches!(step, Step::Skip));
                merge(&mut self.skipped, left);
                Marks::default()
            }
            Step::Block(steps) => {
                steps.iter().map(|it| self.value(it)).reduce(|_, last| last).unwrap_or_default()
            }
            Step::Branch(test, arms) => self.branch(test, arms),
            Step::Loop(body) => self.repeat(body),
            Step::Function(routine)
                if self.place.symbol.is_none() && self.linked.program.has_symbol(routine) =>
            {
                Marks::default()
            }
            Step::Function(routine) => {
                self.closures.extend(routine.name.as_ref().map(|it| (&*it.text, &**routine)));
                self.enter(routine, Vec::new());
                Marks::default()
            }
            Step::List(_) | Step::Mix(_) => self.all(step).within(None),
            _ => self.all(step),
        }
    }

    pub(super) fn is_tired(&self) -> bool {
        self.steps > MAX_STEPS
    }

    fn all(&mut self, step: &'a Step) -> Marks {
        let mut marks = Marks::default();
        step.inside(&mut |inner| _ = marks.join(self.value(inner).0));
        marks
    }

    fn branch(&mut self, test: &'a Step, arms: &'a [Step]) -> Marks {
        self.value(test);
        let (before, mut after, mut marks) = (self.variables.clone(), None, Marks::default());
        for (place, arm) in arms.iter().enumerate() {
            self.variables.clone_from(&before);
            if arms.len() == 2 {
                checked(test, place == 0, &self.verdicts)
                    .into_iter()
                    .for_each(|name| self.set(name, Marks::default()));
            }
            marks.join(self.value(arm).0);
            merge(&mut after, self.variables.take());
        }
        self.variables = if arms.is_empty() { before } else { after };
        marks
    }

    fn repeat(&mut self, body: &'a Step) -> Marks {
        let (outer, mut marks) = (self.skipped.take(), Marks::default());
        for _ in 0..MAX_LAPS {
            let mut all = self.variables.clone();
            marks.join(self.value(body).0);
            let has_grown =
                merge(&mut all, self.variables.take()) | merge(&mut all, self.skipped.take());
            self.variables = all;
            if !has_grown || self.is_tired() {
                break;
            }
        }
        self.skipped = outer;
        marks
    }

    pub(super) fn assign(&mut self, target: &'a Step, how: Assigning, marks: Marks) {
        let marks = match target.last_word() {
            Some(word) => {
                self.sink_by_assignment(target, word, &marks);
                let hop = self.hop(word.line, Passage::Assigned, &target.path().join("."));
                Marks::of(marks.0.iter().map(|it| it.then(hop.clone())))
            }
            None => marks,
        };
        let is_inner = self.place.symbol.is_some() && how == Assigning::Declares;
        if let Step::Name(word) = target
            && is_inner
            && !self.routine.outer_names.contains(&word.text)
        {
            self.declared.insert(&word.text);
        }
        if let Some(store) = self.store(target).filter(|_| self.is_own) {
            self.found.stored.extend(marks.0.iter().map(|it| (store.clone(), it.clone())));
        }
        match target {
            Step::Name(word) => {
                let mut all = self
                    .variables
                    .as_mut()
                    .and_then(|it| it.remove(&*word.text))
                    .filter(|_| how == Assigning::Adds)
                    .unwrap_or_default();
                all.join(marks.0);
                self.set(&word.text, all);
            }
            Step::Member(of, word) => {
                let marks = marks.within(Some(&word.text));
                if let Step::Name(object) = &**of {
                    if self.routine.receiver.as_ref() == Some(&object.text) {
                        self.found.summary.receiver.join(marks.0.clone());
                    }
                    let known = self
                        .variables
                        .as_mut()
                        .and_then(|it| it.get_mut(&*object.text))
                        .filter(|_| how != Assigning::Adds);
                    known.into_iter().for_each(|it| {
                        it.0.retain(|mark| mark.field.as_deref() != Some(&word.text))
                    });
                }
                self.add_to(of, marks);
            }
            Step::Index(of, key) => self.add_to(
                of,
                marks.within(if let Step::Constant(name) = &**key { Some(name) } else { None }),
            ),
            _ => {}
        }
    }

    /// For what is put into a value, which keeps all that it held.
    pub(super) fn add_to(&mut self, value: &'a Step, marks: Marks) {
        match value {
            _ if marks.0.is_empty() => {}
            Step::Name(word) => {
                _ = self
                    .variables
                    .as_mut()
                    .map(|it| it.entry(&word.text).or_default().join(marks.0))
            }
            _ => self.assign(value, Assigning::Adds, marks),
        }
    }

    fn set(&mut self, name: &'a str, marks: Marks) {
        if let Some(variables) = &mut self.variables {
            _ = if marks.0.is_empty() {
                variables.remove(name)
            } else {
                variables.insert(name, marks)
            };
        }
    }

    /// The variable of a module, or the field of its own object, that a step names.
    fn store(&self, named: &Step) -> Option<Store> {
        let (word, file) = (named.last_word()?, self.place.file);
        match named {
            Step::Member(of, _) if matches!(&**of, Step::Name(it) if self.routine.receiver.as_ref() == Some(&it.text)) => {
                Some(Store::Field(file, owner(self.index, self.place)?.into(), (*word.text).into()))
            }
            Step::Name(_) if self.declared.contains(&*word.text) => None,
            _ => self.linked.variable(self.index, word).map(Store::Variable).or_else(|| {
                let is_python_or_top =
                    self.index.language(file) == Language::Python || self.place.symbol.is_none();
                let own = self.index.defining(&word.text).find(|it| {
                    is_python_or_top && it.file == file && matches!(named, Step::Name(_))
                })?;
                (self.index.symbol(own).kind == SymbolKind::Variable)
                    .then_some(Store::Variable(own.into()))
            }),
        }
    }
}

/// Gives whether `into` grew.
fn merge<'a>(into: &mut Option<Variables<'a>>, other: Option<Variables<'a>>) -> bool {
    let Some(other) = other else { return false };
    let into = into.get_or_insert_default();
    other.into_iter().fold(false, |has_grown, (name, marks)| {
        into.entry(name).or_default().join(marks.0) | has_grown
    })
}

/// `http`, `Request` of `*http.Request`.
fn type_path(annotation: &str) -> Vec<&str> {
    let head = annotation
        .split(['<', '[', '|'])
        .next()
        .unwrap_or_default()
        .rsplit(' ')
        .find(|it| !it.is_empty())
        .unwrap_or_default();
    head.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|it| !it.is_empty()).collect()
}
