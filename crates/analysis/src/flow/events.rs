//! What one function does that another thread or task could notice.

use rustc_hash::{FxHashMap, FxHashSet};
use tenet_graph::{Confidence, EdgeKind, FileId, Language, Place, SymbolKind};
use tenet_syntax::BlockId;
use tenet_syntax::routine::{Assigning, Routine, Step, Word};

use crate::program::{Linked, Programs, mutates};
use crate::symbols::{folder, is_function, kind_of, owner};

/// A file with none of these starts nothing.
pub(super) const STARTERS: [&str; 18] = [
    "go",
    "Go",
    "AfterFunc",
    "Thread",
    "Timer",
    "submit",
    "executor",
    "pool",
    "start_new_thread",
    "run_in_executor",
    "to_thread",
    "create_task",
    "ensure_future",
    "start_soon",
    "gather",
    "Promise",
    "spawn",
    "spawn_blocking",
];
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
    /// With its object, and its arguments taken together.
    Calls(Place, [Object; 2]),
    /// What the new strand does, and whether there can be several of it.
    Starts(Vec<Event>, bool),
    Waits,
}

/// Whether other strands can have a value too.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Object {
    Private,
    /// If they can have the function's arguments.
    Given,
    /// If they can have the function's object.
    Own,
    Shared,
}

struct Reader<'a> {
    programs: &'a Programs<'a>,
    linked: &'a Linked,
    place: Place,
    receiver: Option<&'a str>,
    /// The names of the function, and then of each closure that is open.
    scopes: Vec<FxHashSet<&'a str>>,
    /// How many of those lie outside the strand that is being read.
    outer_scopes: usize,
    parameters: FxHashSet<&'a str>,
    /// The variables that each lap of a loop has anew.
    of_one_lap: FxHashSet<&'a str>,
    outer_names: Vec<&'a str>,
    closures: FxHashMap<&'a str, &'a Routine>,
    loops: usize,
    is_locked: bool,
    left: usize,
    events: Vec<Event>,
}

pub(super) fn of(programs: &Programs, place: Place) -> Vec<Event> {
    let Some(linked) = programs.get(place.file) else { return Vec::new() };
    let Some(routine) = linked.program.routine(place.symbol) else { return Vec::new() };
    let parameters =
        routine.parameters.iter().flat_map(|it| &it.names).map(|it| &*it.text).collect();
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
    fn routine(&mut self, routine: &'a Routine) {
        self.scopes
            .push(routine.parameters.iter().flat_map(|it| &it.names).map(|it| &*it.text).collect());
        let around = std::mem::replace(
            &mut self.outer_names,
            routine.outer_names.iter().map(|it| &**it).collect(),
        );
        let was_locked = self.is_locked;
        self.step(&routine.body);
        (self.is_locked, self.outer_names) = (was_locked, around);
        self.scopes.pop();
    }

    fn note(&mut self, line: u32, deed: Deed) {
        self.left = self.left.saturating_sub(1);
        self.events.push(Event { line, is_locked: self.is_locked, deed });
    }

    fn step(&mut self, step: &'a Step) {
        match step {
            _ if self.left == 0 => {}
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
    fn access(&mut self, step: &'a Step, deed: fn(State) -> Deed) {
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
                Some((State::Field(folder(index.path(file)).to_owned(), name), word))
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

    fn call(&mut self, callee: &'a Step, arguments: &'a [Step]) {
        let (path, line) = (callee.path(), callee.last_word().map_or(0, |it| it.line));
        let (name, index) = (path.last().copied().unwrap_or_default(), self.programs.network.index);
        let is_ours = callee.last_word().is_some_and(|it| {
            self.linked.edges(it).iter().any(|it| it.confidence == Confidence::Sure)
        });
        let is_pool = path.iter().rev().nth(1).is_some_and(|it| {
            ["executor", "pool"].iter().any(|end| it.to_lowercase().ends_with(end))
        });
        let language = index.language(self.place.file);
        match (&path[..], name) {
            _ if is_ours => {}
            (["Promise", _], "all" | "allSettled" | "race" | "any") | (_, "gather") => {
                for part in arguments.iter().flat_map(|it| {
                    if let Step::List(parts) = it { parts } else { std::slice::from_ref(it) }
                }) {
                    let is_many = matches!(part, Step::Spread(_))
                        || part.last_word().is_some_and(|it| &*it.text == "map");
                    let mut has_a_call = false;
                    part.walk(&mut |it| has_a_call |= matches!(it, Step::Call(..)));
                    if has_a_call {
                        self.start(line, is_many, |reader| reader.step(part));
                    }
                }
                return self.note(line, Deed::Waits);
            }
            (_, "spawn") if language != Language::Rust => {}
            _ if (STARTERS.contains(&name) && name != "Promise") || (is_pool && name == "map") => {
                let mut values = arguments
                    .iter()
                    .map(|it| if let Step::Keyword(_, value) = it { &**value } else { it });
                if let Some(work) = values.find(|it| self.can_run(it)) {
                    self.start(line, name == "map", |reader| reader.run(work, arguments));
                    return if name == "map" {
                        self.note(line, Deed::Waits)
                    };
                }
            }
            (_, "Lock" | "RLock" | "acquire" | "lock")
                if path.len() > 1 && path[0] != "threading" =>
            {
                self.is_locked = true
            }
            (_, "Unlock" | "RUnlock" | "release") => self.is_locked = false,
            (_, "Wait" | "wait" | "result" | "shutdown" | "<-" | "recv") => {
                self.note(line, Deed::Waits)
            }
            (_, "join")
                if !matches!(
                    arguments,
                    [
                        Step::Name(_)
                            | Step::Call(..)
                            | Step::Constant(_)
                            | Step::Loop(_)
                            | Step::Member(..),
                        ..
                    ]
                ) =>
            {
                self.note(line, Deed::Waits);
            }
            _ => {}
        }
        // `sync.Once` runs its function under a lock.
        let was_locked = self.is_locked;
        self.is_locked |= name == "Do";
        let laps = usize::from(matches!(name, "map" | "for_each" | "forEach"));
        self.loops += laps;
        arguments.iter().for_each(|it| self.step(it));
        self.loops -= laps;
        self.is_locked = was_locked;
        match (callee, arguments) {
            (Step::Member(of, _), _)
                if !is_ours
                    && (mutates(name) || (name == "lock" && language == Language::Rust)) =>
            {
                self.access(of, Deed::Writes)
            }
            (Step::Member(of, _), _) => self.access(of, Deed::Reads),
            (_, [map, _]) if name == "delete" && language == Language::Go => {
                self.access(map, Deed::Writes)
            }
            _ => {}
        }
        self.run(callee, arguments);
    }

    fn can_run(&self, work: &Step) -> bool {
        let index = self.programs.network.index;
        let names_one = |it: &Word| {
            self.closures.contains_key(&*it.text)
                || self
                    .linked
                    .edges(it)
                    .iter()
                    .any(|edge| kind_of(index, edge.to).is_some_and(is_function))
        };
        matches!(work, Step::Function(_) | Step::Block(_))
            || work.last_word().is_some_and(names_one)
    }

    /// What is called, or is given to be called.
    fn run(&mut self, work: &'a Step, arguments: &'a [Step]) {
        let (Step::Name(word) | Step::Member(_, word)) = work else {
            return if let Step::Function(routine) = work {
                self.routine(routine)
            } else {
                self.step(work)
            };
        };
        if let Some(closure) =
            self.closures.remove(&*word.text).filter(|_| matches!(work, Step::Name(_)))
        {
            self.routine(closure);
            self.closures.insert(&word.text, closure);
            return;
        }
        let (linked, network) = (self.linked, self.programs.network);
        let given = arguments.iter().map(|it| self.object(it)).max().unwrap_or(Object::Private);
        let object = if let Step::Member(of, _) = work { self.object(of) } else { Object::Private };
        for edge in linked.edges(word).iter().filter(|it| it.confidence == Confidence::Sure) {
            match network.constructor(edge.to).filter(|_| edge.kind == EdgeKind::Call) {
                Some(constructor) => {
                    self.note(word.line, Deed::Calls(constructor, [Object::Private, given]))
                }
                None => self.note(word.line, Deed::Calls(edge.to, [object, given])),
            }
        }
    }

    fn object(&self, value: &Step) -> Object {
        match value {
            Step::Name(word) => match self.scopes.iter().rposition(|it| it.contains(&*word.text)) {
                _ if self.of_one_lap.contains(&*word.text) => Object::Private,
                Some(scope) if scope < self.outer_scopes => Object::Shared,
                Some(_) if self.parameters.contains(&*word.text) => Object::Given,
                None if self.receiver == Some(&word.text) => Object::Own,
                None if self.linked.variable(self.programs.network.index, word).is_some() => {
                    Object::Shared
                }
                _ => Object::Private,
            },
            Step::Member(inner, _) | Step::Index(inner, _) | Step::Keyword(_, inner) => {
                self.object(inner)
            }
            Step::List(parts) => {
                parts.iter().map(|it| self.object(it)).max().unwrap_or(Object::Private)
            }
            _ => Object::Private,
        }
    }

    fn start(&mut self, line: u32, is_many: bool, read: impl FnOnce(&mut Self)) {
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
