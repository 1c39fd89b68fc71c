//! Which rules a name in a function falls under, and the marks that those give or take.

use tenet_graph::Confidence;
use tenet_syntax::routine::{Routine, Step, Word};

use super::mark::{Hop, Mark, Marks, Passage};
use super::rules::{Arguments, Harms, Role, Rule};
use super::walk::Walk;

impl<'a> Walk<'a> {
    /// The mark of a parameter that a framework fills, or that the user named as a source.
    pub(super) fn filled(&mut self, routine: &Routine, place: usize, name: &Word) -> Option<Mark> {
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
            Role::OwnAddress => Harms::BUT_ADDRESSES,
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
