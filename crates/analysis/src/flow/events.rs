//! What one function does that another thread or task could notice.

use rustc_hash::{FxHashMap, FxHashSet};
use tenet_graph::{FileId, Place, SymbolKind, folder_of};
use tenet_syntax::BlockId;
use tenet_syntax::routine::{Assigning, Routine, Step, Word};

use crate::program::{Linked, Programs};
use crate::symbols::owner;

const MAX_EVENTS: usize = 20_000;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum State {
    /// One of a module, by its file and its name.
    Variable(FileId, String),
    /// The folder of its type, and `Type.field`.
    Field(String, String),
    /// One of a function's own, which a closure captures.
    Local(Place, String),
}

pub(super) struct Event {
    pub(super) line: u32,
    pub(super) is_locked: bool,
    pub(super) deed: Deed,
}

pub(super) enum Deed {
    Reads(State),
    Writes(State),
    /// With its object, and what it gives to each parameter.
    Calls(Place, Object, Vec<Object>),
    /// What the new strand does, and whether there can be several of it.
    Starts(Vec<Event>, bool),
    Waits,
}

/// Whether other strands can have a value too.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Object {
    Private,
    /// If they can have this parameter of the function.
    Given(usize),
    /// If they can have the function's object.
    Own,
    Shared,
}

pub(super) struct Reader<'a> {
    pub(super) programs: &'a Programs<'a>,
    pub(super) linked: &'a Linked,
    pub(super) place: Place,
    pub(super) receiver: Option<&'a str>,
    /// The names of the function, and then of each closure that is open.
    pub(super) scopes: Vec<FxHashSet<&'a str>>,
    /// How many of those lie outside the strand that is being read.
    pub(super) outer_scopes: usize,
    pub(super) parameters: FxHashMap<&'a str, usize>,
    /// The variables that each lap of a loop has anew.
    pub(super) of_one_lap: FxHashSet<&'a str>,
    outer_names: Vec<&'a str>,
    pub(super) closures: FxHashMap<&'a str, &'a Routine>,
    pub(super) loops: usize,
    pub(super) is_locked: bool,
    left: usize,
    events: Vec<Event>,
}

pub(super) fn of(programs: &Programs, place: Place) -> Vec<Event> {
    let Some(linked) = programs.get(place.file) else { return Vec::new() };
    let Some(routine) = linked.program.routine(place.symbol) else { return Vec::new() };
    let parameters = (0..)
        .zip(&routine.parameters)
        .flat_map(|(place, it)| it.names.iter().map(move |it| (&*it.text, place)))
        .collect();
    let (scopes, outer_scopes, of_one_lap, outer_names, closures, loops, is_locked, events) =
        Default::default();
    let (receiver, left) = (routine.receiver.as_deref(), MAX_EVENTS);
    let mut reader = Reader {
        programs,
        linked,
        place,
        receiver,
        scopes,
        outer_scopes,
        parameters,
        of_one_lap,
        outer_names,
        closures,
        loops,
        is_locked,
        left,
        events,
    };
    reader.routine(routine);
    reader.events
}

fn is_lock(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    (name.contains("lock") && !name.contains("block"))
        || ["mutex", "sem", "cond"].iter().any(|it| name.contains(it))
}

impl<'a> Reader<'a> {
    pub(super) fn routine(&mut self, routine: &'a Routine) {
        self.scopes
            .push(routine.parameters.iter().flat_map(|it| &it.names).map(|it| &*it.text).collect());
        let names = routine.parameters.iter().flat_map(|it| &it.names).map(|it| &*it.text);
        self.of_one_lap.extend(names.filter(|_| self.loops > 0));
        let around = std::mem::replace(
            &mut self.outer_names,
            routine.outer_names.iter().map(|it| &**it).collect(),
        );
        let was_locked = self.is_locked;
        self.step(&routine.body);
        (self.is_locked, self.outer_names) = (was_locked, around);
        self.scopes.pop();
    }

    pub(super) fn note(&mut self, line: u32, deed: Deed) {
        self.left = self.left.saturating_sub(1);
        self.events.push(Event { line, is_locked: self.is_locked, deed });
    }

    pub(super) fn step(&mut self, step: &'a Step) {
        match step {
            _ if self.left == 0 => {}
            // A closure that is handed on will be run.
            Step::Name(word) if self.closures.contains_key(&*word.text) => {
                self.run(step, &[], false)
            }
            Step::Name(_) | Step::Member(..) => self.access(step, Deed::Reads),
            Step::Assign(how, targets, value) => {
                self.step(value);
                for target in targets {
                    match target {
                        Step::Name(word)
                            if *how == Assigning::Declares
                                && !self.outer_names.contains(&&*word.text) =>
                        {
                            self.of_one_lap.extend((self.loops > 0).then_some(&*word.text));
                            let is_top = self.place.symbol.is_none() && self.scopes.len() == 1;
                            self.scopes
                                .last_mut()
                                .filter(|_| !is_top)
                                .map(|it| it.insert(&word.text));
                        }
                        // Each strand fills a slot of its own.
                        Step::Index(_, key)
                            if matches!(key.path()[..], ["i" | "j" | "idx" | "index"]) => {}
                        _ => self.access(target, Deed::Writes),
                    }
                }
            }
            Step::Call(callee, arguments) => self.call(callee, arguments),
            Step::Spawn(call, line) => self.start(*line, false, |reader| reader.step(call)),
            Step::Later(call)
                if call
                    .last_word()
                    .is_some_and(|it| matches!(&*it.text, "Unlock" | "RUnlock" | "Wait")) => {}
            Step::Loop(body) => {
                self.loops += 1;
                self.step(body);
                self.loops -= 1;
            }
            Step::With(entered, body) => {
                let (was_locked, mut names) = (self.is_locked, Vec::new());
                entered.walk(&mut |it| names.extend(it.last_word()));
                self.step(entered);
                self.is_locked |= names.iter().any(|it| is_lock(&it.text));
                self.step(body);
                self.is_locked = was_locked;
                let pool = names.iter().find(|it| {
                    ["Executor", "Pool", "TaskGroup", "nursery"]
                        .iter()
                        .any(|end| it.text.ends_with(end))
                });
                pool.into_iter().for_each(|it| self.note(it.line, Deed::Waits));
            }
            // An arm that unlocks and leaves does not unlock for the rest.
            Step::Branch(test, arms) => {
                self.step(test);
                let was_locked = self.is_locked;
                for arm in arms {
                    self.step(arm);
                    self.is_locked = was_locked;
                }
            }
            Step::Function(routine) => match &routine.name {
                _ if self.place.symbol.is_none() && self.linked.program.has_symbol(routine) => {}
                Some(name) => _ = self.closures.insert(&name.text, routine),
                None => self.routine(routine),
            },
            _ => step.inside(&mut |inner| self.step(inner)),
        }
    }

    /// Of the state that holds what a step names.
    pub(super) fn access(&mut self, step: &'a Step, deed: fn(State) -> Deed) {
        match (self.state(step), step) {
            (Some((state, word)), _) => self.note(word.line, deed(state)),
            (_, Step::Member(of, _)) => self.access(of, deed),
            (_, Step::Index(of, key)) => {
                self.step(key);
                self.access(of, deed);
            }
            (_, Step::Name(_)) => {}
            _ => self.step(step),
        }
    }

    fn state(&self, step: &'a Step) -> Option<(State, &'a Word)> {
        let (index, file) = (self.programs.network.index, self.place.file);
        let variable = |word| {
            self.linked
                .variable(index, word)?
                .symbol()
                .map(|it| State::Variable(it.file, index.name(it).to_owned()))
        };
        match step {
            Step::Member(of, word) if matches!(&**of, Step::Name(it) if Some(&*it.text) == self.receiver) =>
            {
                let name = format!("{}.{}", owner(index, self.place)?, word.text);
                Some((State::Field(folder_of(index.path(file)).to_owned(), name), word))
            }
            Step::Member(_, word) => Some((variable(word)?, word)),
            Step::Name(word) => match self.scopes.iter().rposition(|it| it.contains(&*word.text)) {
                Some(scope) => (scope < self.outer_scopes.max(1)
                    && !self.of_one_lap.contains(&*word.text))
                .then(|| (State::Local(self.place, word.text.to_string()), word)),
                None => {
                    // One that is assigned to, or was bound with others, has no edge.
                    let facts = index.facts(file);
                    let bound =
                        facts.bindings[facts.bindings_named(BlockId::FILE, &word.text)].first();
                    let is_own = !self.linked.imports.contains_key(&word.text)
                        && bound.is_some_and(|it| {
                            it.symbol.is_none_or(|id| facts.symbol(id).kind == SymbolKind::Variable)
                        });
                    let own = || is_own.then(|| State::Variable(file, word.text.to_string()));
                    Some((variable(word).or_else(own)?, word))
                }
            },
            _ => None,
        }
    }

    pub(super) fn start(&mut self, line: u32, is_many: bool, read: impl FnOnce(&mut Self)) {
        let around =
            (std::mem::take(&mut self.events), self.outer_scopes, self.loops, self.is_locked);
        (self.outer_scopes, self.loops, self.is_locked) = (self.scopes.len(), 0, false);
        self.scopes.push(FxHashSet::default());
        read(self);
        self.scopes.pop();
        let inner = std::mem::take(&mut self.events);
        (self.events, self.outer_scopes, self.loops, self.is_locked) = around;
        self.note(line, Deed::Starts(inner, is_many || self.loops > 0));
    }
}
