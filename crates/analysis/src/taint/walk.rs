//! One function, statement by statement, with the marks of its variables.

use rustc_hash::{FxHashMap, FxHashSet};
use tenet_graph::{FileId, Index, Place};
use tenet_syntax::routine::{Logic, Routine, Step};

use super::checks::{Verdicts, checked};
use super::mark::{Mark, Marks, Passage};
use super::rules::{Harms, Rules};
use super::{Question, Slot, Store, Study, Summary};
use crate::program::Linked;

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
    pub(super) rules: &'a Rules,
    pub(super) place: Place,
    pub(super) is_own: bool,
    pub(super) routine: &'a Routine,
    /// Absent where no run gets to.
    pub(super) variables: Option<Variables<'a>>,
    /// As they were at a `break` or a `continue`.
    skipped: Option<Variables<'a>>,
    pub(super) declared: FxHashSet<&'a str>,
    pub(super) types: FxHashMap<&'a str, &'a str>,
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
            Step::Mix(parts) => self.mix(parts),
            Step::List(_) => self.all(step).within(None),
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

    /// What comes after a `?` in an address cannot choose where that leads.
    fn mix(&mut self, parts: &'a [Step]) -> Marks {
        let (mut marks, mut free) = (Marks::default(), usize::MAX);
        for part in parts.iter().flat_map(|it| {
            if let Step::List(values) = it { values } else { std::slice::from_ref(it) }
        }) {
            if let Step::Constant(text) = part
                && let Some((before, _)) = text.split_once('?')
            {
                free = free.min(before.matches(['%', '{']).count());
            } else {
                let harms = if free == 0 { Harms::BUT_ADDRESSES } else { Harms::ALL };
                marks.join(self.value(part).0.into_iter().map(|it| it.keeping(harms)));
                free = free.saturating_sub(1);
            }
        }
        marks.within(None)
    }

    fn branch(&mut self, test: &'a Step, arms: &'a [Step]) -> Marks {
        self.value(test);
        // A list that is input itself allows anything.
        let mut lists = Vec::new();
        test.walk(&mut |it| {
            if let Step::Test(Logic::Among, sides) = it {
                lists.extend(sides.get(1))
            }
        });
        let is_sound = lists.into_iter().all(|it| self.value(it).whole().next().is_none());
        let (before, mut after, mut marks) = (self.variables.clone(), None, Marks::default());
        for (place, arm) in arms.iter().enumerate() {
            self.variables.clone_from(&before);
            if arms.len() == 2 && is_sound {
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
}

/// Gives whether `into` grew.
fn merge<'a>(into: &mut Option<Variables<'a>>, other: Option<Variables<'a>>) -> bool {
    let Some(other) = other else { return false };
    let into = into.get_or_insert_default();
    other.into_iter().fold(false, |has_grown, (name, marks)| {
        into.entry(name).or_default().join(marks.0) | has_grown
    })
}
