//! What a call does with the input that it is given.

use tenet_graph::{Confidence, EdgeKind, Place};
use tenet_syntax::routine::{Routine, Step, Word};

use super::Slot;
use super::defaults::is_lookup;
use super::mark::{Marks, Passage};
use super::rules::{Arguments, Harm, Role, Rule};
use super::walk::Walk;
use crate::program::mutates;
use crate::symbols::kind_of;

/// A call that can run more functions is taken as a library's.
const MAX_TARGETS: usize = 8;

struct Call<'a> {
    word: &'a Word,
    arguments: &'a [Step],
    /// By argument.
    given: Vec<Marks>,
    object: Option<&'a Step>,
    receiver: Marks,
}

impl<'a> Walk<'a> {
    pub(super) fn call(&mut self, callee: &'a Step, arguments: &'a [Step]) -> Marks {
        let object = if let Step::Member(of, _) = callee { Some(&**of) } else { None };
        let word = callee.last_word().filter(|_| !matches!(callee, Step::Call(..)));
        let receiver = match (object, word) {
            (None, Some(_)) => Marks::default(),
            _ => self.value(object.unwrap_or(callee)),
        };
        // A closure that is given to a method, as to `map` or `then`, gets what the object holds.
        let value = |argument: &'a Step| match argument {
            Step::Function(closure) => self.enter(closure, vec![receiver.clone()]),
            _ => self.value(argument),
        };
        let given = Vec::from_iter(arguments.iter().map(value));
        let Some(word) = word else {
            return match callee {
                Step::Function(closure) if !self.is_tired() => self.enter(closure, given),
                _ => Marks::of(given.into_iter().flat_map(|it| it.0)).within(None),
            };
        };
        let (call, rules) =
            (Call { word, arguments, given, object, receiver }, self.rules_of(callee));
        let mut is_sink = false;
        // With no argument it only shares a sink's name, as `URL.Query()` does.
        for rule in rules.iter().filter(|_| !arguments.is_empty()) {
            if let Role::Sink(harm) = rule.role {
                is_sink = true;
                let taken = self.taken(rule, callee, &call);
                self.hit(harm, word, &callee.path().join("."), &taken);
            }
        }
        let marks = match () {
            _ if is_sink => Marks::default(),
            _ if rules.iter().any(|it| matches!(it.role, Role::Sanitizer(_))) => call.all(),
            _ => self.follow(&call).unwrap_or_else(|| self.guess(&call)),
        };
        self.ruled(callee, &rules, marks)
    }

    /// The marks of the arguments that a sink is about.
    fn taken(&mut self, rule: &Rule, callee: &'a Step, call: &Call<'a>) -> Marks {
        let nth = |place: usize| call.given.get(place).cloned().unwrap_or_default();
        let every = || Marks::of(call.given.iter().flat_map(|it| it.0.clone()));
        match &rule.arguments {
            Arguments::All => every(),
            Arguments::Unsaid if rule.is_given => every().within(None),
            Arguments::Unsaid => nth(0),
            Arguments::Nth(place) => nth(*place),
            Arguments::Named(name) => {
                let place = call
                    .arguments
                    .iter()
                    .position(|it| matches!(it, Step::Keyword(own, _) if own == name));
                place.map(nth).unwrap_or_default()
            }
            Arguments::Program => {
                let mut has_shell = false;
                for step in call.arguments.iter().chain([callee]) {
                    step.walk(&mut |it| has_shell |= match it {
                        Step::Constant(text) => matches!(&**text, "-c" | "/C" | "/c"),
                        Step::Keyword(name, value) => &**name == "shell" && !matches!(&**value, Step::Constant(it) if it.eq_ignore_ascii_case("false")),
                        _ => false,
                    });
                }
                match call.arguments.first() {
                    _ if has_shell => {
                        let plain = call
                            .arguments
                            .iter()
                            .zip(&call.given)
                            .filter(|it| !matches!(it.0, Step::Keyword(..)));
                        Marks::of(plain.flat_map(|it| it.1.0.clone()))
                    }
                    _ if rule.written.starts_with('.') => Marks::default(),
                    Some(Step::List(words)) => {
                        words.first().map(|it| self.value(it)).unwrap_or_default()
                    }

                    // The program is among the words that the rest is added to.
                    Some(Step::Mix(parts)) if matches!(parts.first(), Some(Step::List(_))) => {
                        Marks::default()
                    }
                    _ => nth(0),
                }
            }
        }
    }

    /// As `element.innerHTML = text`.
    pub(super) fn sink_by_assignment(&mut self, target: &Step, word: &Word, marks: &Marks) {
        let is_member = !marks.0.is_empty() && matches!(target, Step::Member(..));
        for rule in if is_member { self.rules_of(target) } else { Vec::new() } {
            if let Role::Sink(harm @ (Harm::Html | Harm::Named)) = rule.role {
                self.hit(harm, word, &target.path().join("."), marks);
            }
        }
    }

    fn hit(&mut self, harm: Harm, word: &Word, name: &str, marks: &Marks) {
        let hop = self.hop(word.line, Passage::Sinks, name);
        let harmful = marks.whole().filter(|it| it.harms.has(harm));
        self.found.summary.hits.extend(harmful.map(|it| (harm, it.then(hop.clone()))));
    }

    /// Absent unless the call surely runs code of the repository.
    fn follow(&mut self, call: &Call<'a>) -> Option<Marks> {
        let (network, linked) = (self.study.programs.network, self.linked);
        let edges =
            Vec::from_iter(linked.edges(call.word).iter().filter(|it| it.kind == EdgeKind::Call));
        let has_input = !call.receiver.0.is_empty() || call.given.iter().any(|it| !it.0.is_empty());
        if call.object.is_none()
            && has_input
            && !self.is_tired()
            && let Some(closure) = self.closures.remove(&*call.word.text)
        {
            let marks = self.enter(closure, call.by_parameter(closure));
            self.closures.insert(&call.word.text, closure);
            return Some(marks);
        }
        let mut targets = Vec::from_iter(
            edges.iter().flat_map(|edge| network.runs(edge).into_iter().map(|it| (it, edge.to))),
        );
        // On an object of unknown type, a name that several methods have says nothing, and `update` or
        // `get` is far more often a collection's.
        let name = &*call.word.text;
        let is_guess = (edges.len() > 1 || mutates(name) || is_lookup(name))
            && edges.iter().all(|it| it.confidence != Confidence::Sure);
        if targets.len() > MAX_TARGETS || is_guess {
            targets.retain(|it| it.0.1 == Confidence::Sure);
        }
        let (mut marks, mut is_known) = (Marks::default(), false);
        for ((target, confidence), named) in targets {
            let is_made =
                kind_of(self.index, named).is_some_and(|it| !it.is_function() && !it.is_variable());
            let own = self.study.summaries.get(&(target, Slot::Own)).filter(|_| self.is_own);
            marks.join(
                own.into_iter()
                    .flat_map(|it| &it.returned.0)
                    .map(|it| it.clone().doubted(confidence)),
            );
            let routine = has_input
                .then(|| self.study.programs.get(target.file)?.program.routine(target.symbol))
                .flatten();
            if let Some(routine) = routine {
                marks.join(self.apply(call, (target, confidence), routine, is_made).0);
            }
            is_known |= confidence == Confidence::Sure && routine.is_some();
        }
        let at = Place {
            symbol: self.index.facts(self.place.file).symbol_at(call.word.line),
            ..self.place
        };
        if has_input
            && call.receiver.0.is_empty()
            && ((is_guess && edges.len() > 1)
                || network.unresolved.binary_search(&(at, call.word.line)).is_ok())
        {
            self.found.lost.push((self.place.file, call.word.line));
        }
        if !is_known && !marks.0.is_empty() {
            marks.join(self.guess(call).0);
        }
        (is_known || !marks.0.is_empty()).then_some(marks)
    }

    /// Lays the callee's summaries over the marks that it is given.
    fn apply(
        &mut self,
        call: &Call<'a>,
        (target, confidence): (Place, Confidence),
        routine: &Routine,
        is_made: bool,
    ) -> Marks {
        let parameters = call.by_parameter(routine).into_iter().enumerate();
        let mut slots = Vec::from_iter(parameters.flat_map(|(place, marks)| {
            marks.0.into_iter().map(move |it| (Slot::Parameter(place, it.field.clone()), it))
        }));
        slots.extend(
            call.receiver
                .0
                .iter()
                .filter(|_| routine.receiver.is_some())
                .map(|it| (Slot::Receiver(it.field.clone()), it.clone())),
        );
        let (name, mut marks) =
            (target.symbol().map_or("", |it| self.index.name(it)), Marks::default());
        for (slot, mark) in slots {
            let question = (target, slot);
            let summary = self.study.summaries.get(&question);
            self.found.asked.push(question);
            let Some(summary) = summary else { continue };
            let mark =
                mark.doubted(confidence).then(self.hop(call.word.line, Passage::Passed, name));
            let hits = summary.hits.iter().filter(|it| mark.harms.has(it.0));
            self.found.summary.hits.extend(hits.map(|(harm, inner)| (*harm, mark.through(inner))));
            marks.join(summary.returned.0.iter().map(|it| mark.through(it)));
            let kept = Marks::of(summary.receiver.0.iter().map(|it| mark.through(it)));
            match call.object {
                _ if is_made => _ = marks.join(kept.0),
                Some(object) => self.add_to(object, kept),
                None => {}
            }
        }
        marks
    }

    /// A library is taken to make its result from all that it is given, unless it looks something up.
    fn guess(&mut self, call: &Call<'a>) -> Marks {
        let name = &*call.word.text;
        if let Some(object) =
            call.object.filter(|_| mutates(name) || matches!(name, "write" | "WriteString"))
        {
            self.add_to(
                object,
                Marks::of(call.given.iter().flat_map(|it| it.0.clone())).within(None),
            );
        }
        let is_made = call.object.is_none() && name.starts_with(char::is_uppercase);
        let by_name =
            call.arguments.iter().zip(&call.given).flat_map(|(argument, marks)| match argument {
                Step::Keyword(field, _) if is_made => marks.clone().within(Some(field)).0,
                Step::Function(_) => marks.0.clone(),
                _ if is_lookup(name) => Vec::new(),
                _ if matches!(name, "Ok" | "Some") => marks.0.clone(),
                _ => marks.clone().within(None).0,
            });
        let keeps_fields = matches!(name, "unwrap" | "expect" | "clone" | "copy");
        let own = match call.arguments.first() {
            Some(Step::Constant(key)) if name == "get" => call.receiver.clone().member(key),
            _ => call.receiver.clone(),
        };
        Marks::of(by_name.chain(own.0.into_iter().filter(|it| keeps_fields || it.field.is_none())))
    }
}

impl Call<'_> {
    fn all(&self) -> Marks {
        Marks::of(
            self.given.iter().flat_map(|it| it.0.clone()).chain(self.receiver.whole().cloned()),
        )
        .within(None)
    }

    fn by_parameter(&self, routine: &Routine) -> Vec<Marks> {
        let mut all = vec![Marks::default(); routine.parameters.len()];
        for ((place, marks), argument) in
            routine.places(self.arguments).zip(&self.given).zip(self.arguments)
        {
            let Some(place) = place else { continue };
            let is_gathered =
                routine.parameters[place].takes == tenet_syntax::routine::Takes::RestOfKeywords;
            all[place].join(match argument {
                Step::Keyword(name, _) if is_gathered => marks.clone().within(Some(name)).0,
                _ => marks.0.clone(),
            });
        }
        all
    }
}
