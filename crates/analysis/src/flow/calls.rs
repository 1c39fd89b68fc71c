//! The calls that start a strand, wait for one, take a lock or run more code of the repository.

use tenet_graph::{Confidence, EdgeKind, Language};
use tenet_syntax::routine::{Step, Word};

use super::events::{Deed, Object, Reader};
use crate::program::mutates;
use crate::symbols::kind_of;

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

impl<'a> Reader<'a> {
    pub(super) fn call(&mut self, callee: &'a Step, arguments: &'a [Step]) {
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
                    self.start(line, name == "map", |reader| reader.run(work, arguments, false));
                    return if name == "map" {
                        self.note(line, Deed::Waits)
                    };
                } else if name == "Thread" && !arguments.is_empty() {
                    self.start(line, false, |_| {});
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
        self.run(callee, arguments, true);
    }

    fn can_run(&self, work: &Step) -> bool {
        let index = self.programs.network.index;
        let names_one = |it: &Word| {
            self.closures.contains_key(&*it.text)
                || self
                    .linked
                    .edges(it)
                    .iter()
                    .any(|edge| kind_of(index, edge.to).is_some_and(|kind| kind.is_function()))
        };
        matches!(work, Step::Function(_) | Step::Block(_))
            || work.last_word().is_some_and(names_one)
    }

    /// What is called, or is given to be called. Only in a direct call are the arguments in their places.
    pub(super) fn run(&mut self, work: &'a Step, arguments: &'a [Step], is_direct: bool) {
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
        let objects = Vec::from_iter(arguments.iter().map(|it| self.object(it)));
        let most = objects.iter().copied().max().filter(|it| *it != Object::Private);
        let object = if let Step::Member(of, _) = work { self.object(of) } else { Object::Private };
        for edge in linked.edges(word).iter().filter(|it| it.confidence == Confidence::Sure) {
            let constructor = network.constructor(edge.to).filter(|_| edge.kind == EdgeKind::Call);
            let (callee, object) =
                constructor.map_or((edge.to, object), |it| (it, Object::Private));
            let mut given = Vec::new();
            if let Some(most) = most
                && let Some(routine) =
                    self.programs.get(callee.file).and_then(|it| it.program.routine(callee.symbol))
            {
                given =
                    vec![if is_direct { Object::Private } else { most }; routine.parameters.len()];
                for (place, object) in routine.places(arguments).zip(&objects).filter(|_| is_direct)
                {
                    place.into_iter().for_each(|it| given[it] = given[it].max(*object));
                }
            }
            self.note(word.line, Deed::Calls(callee, object, given));
        }
    }

    fn object(&self, value: &Step) -> Object {
        match value {
            Step::Name(word) => match self.scopes.iter().rposition(|it| it.contains(&*word.text)) {
                _ if self.of_one_lap.contains(&*word.text) => Object::Private,
                Some(scope) if scope < self.outer_scopes => Object::Shared,
                Some(_) if self.parameters.contains_key(&*word.text) => {
                    Object::Given(self.parameters[&*word.text])
                }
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
}
