//! What counts as a source, a sink and a sanitizer, each named as the code writes it.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;
use tenet_graph::Language;

use super::defaults;

/// What input can do at a sink. The worst comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Harm {
    /// The sink is one that the user named.
    Named,
    Command,
    Code,
    Sql,
    Deserialization,
    Path,
    Request,
    Redirect,
    Html,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Harms(pub(super) u16);

impl Harms {
    pub(super) const BUT_ADDRESSES: Self =
        Self(!(Self::of(Harm::Redirect).0 | Self::of(Harm::Request).0));
    pub(super) const ALL: Self = Self(u16::MAX);
    /// Whoever starts a program may choose its files and addresses anyway.
    pub(super) const OF_LOCAL_INPUT: Self = Self(Self::of(Harm::Deserialization).0 - 1);

    pub(super) const fn of(harm: Harm) -> Self {
        Self(1 << harm as u16)
    }

    pub(super) fn has(self, harm: Harm) -> bool {
        self.0 & Self::of(harm).0 != 0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// From the network, or named by the user.
    Source,
    /// From the command line, the environment or a terminal.
    LocalSource,
    /// The address that a request came to. A redirect to it stays on the site.
    OwnAddress,
    /// A decorator that has a framework fill the function's parameters from a request.
    Route,
    /// A generic type of a parameter that a framework fills.
    Extractor,
    Sink(Harm),
    Sanitizer(Harms),
}

/// What stands in brackets after a name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Arguments {
    Unsaid,
    All,
    /// Counted from 0.
    Nth(usize),
    Named(Box<str>),
    /// The program's name, and every argument if a shell gets them.
    Program,
}

pub(super) struct Rule {
    pub(super) role: Role,
    pub(super) written: Arc<str>,
    pub(super) arguments: Arguments,
    names: Vec<Box<str>>,
    /// Whether it is the user's. One of those means its name wherever that stands.
    pub(super) is_given: bool,
}

/// The names that the user gave.
#[derive(Clone, Debug, Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Given {
    pub sources: Vec<String>,
    pub sinks: Vec<String>,
    pub sanitizers: Vec<String>,
}

/// By their last name.
pub(super) struct Rules(FxHashMap<Box<str>, Vec<Rule>>);

impl Rules {
    /// `added` go beside the defaults. Sources or sinks among `chosen` go in place of both.
    pub(super) fn of(family: Language, added: &Given, chosen: &Given) -> Self {
        let mut rules = Self(FxHashMap::default());
        let is_replaced = |role| match role {
            Role::Sanitizer(_) => false,
            Role::Sink(_) => !chosen.sinks.is_empty(),
            _ => !chosen.sources.is_empty(),
        };
        for (role, list) in defaults::of(family).filter(|it| !is_replaced(it.0)) {
            list.split_whitespace().for_each(|written| rules.add(role, written, false));
        }
        for (given, is_chosen) in [(added, false), (chosen, true)] {
            let roles = [
                (Role::Source, &given.sources),
                (Role::Sink(Harm::Named), &given.sinks),
                (Role::Sanitizer(Harms::ALL), &given.sanitizers),
            ];
            for (role, list) in roles.into_iter().filter(|it| is_chosen || !is_replaced(it.0)) {
                list.iter().for_each(|written| rules.add(role, written.trim(), true));
            }
        }
        rules
    }

    fn add(&mut self, role: Role, written: &str, is_given: bool) {
        let (_, inside) = written.split_once('(').unwrap_or_default();
        let arguments = match inside.trim_end_matches(')').trim() {
            "" => Arguments::Unsaid,
            "*" => Arguments::All,
            "program" if !is_given => Arguments::Program,
            name => name.parse::<usize>().map_or_else(
                |_| Arguments::Named(name.into()),
                |it| Arguments::Nth(it.saturating_sub(1)),
            ),
        };
        let names = Vec::from_iter(names(written).into_iter().map(Box::from));
        let last = names.last().cloned().unwrap_or_default();
        self.0.entry(last).or_default().push(Rule {
            role,
            written: written.into(),
            arguments,
            names,
            is_given,
        });
    }

    pub(super) fn ending_in(&self, name: &str) -> &[Rule] {
        self.0.get(name).map_or(&[], |it| it)
    }

    /// Whether a file's text has all the names of some source.
    pub(super) fn may_have_a_source(&self, text: &str) -> bool {
        let sources = self
            .0
            .values()
            .flatten()
            .filter(|it| !matches!(it.role, Role::Sink(_) | Role::Sanitizer(_)));
        let words =
            rustc_hash::FxHashSet::from_iter(tenet_graph::words::words(text).map(|it| it.1));
        sources.into_iter().any(|rule| {
            let wanted =
                &rule.names[if rule.is_given { rule.names.len().saturating_sub(1) } else { 0 }..];
            (rule.role != Role::Route || text.contains('@'))
                && wanted.iter().all(|it| it.is_empty() || words.contains(&**it))
        })
    }
}

/// Those of `os.system(1)`, `Command::new` or `src/db.py::Db.run`. The first is empty for `.execute`.
pub fn names(written: &str) -> Vec<&str> {
    let name = written.split('(').next().unwrap_or(written).trim();
    let name =
        name.split_once("::").filter(|(file, _)| file.contains(['.', '/'])).map_or(name, |it| it.1);
    name.split("::").flat_map(|it| it.split('.')).map(|it| it.trim_matches(['*', '!'])).collect()
}

impl Rule {
    /// `is_ours` says that the name leads to the repository's own code. A default that is only one
    /// name then means something else.
    pub(super) fn matches(&self, path: &[&str], is_ours: bool) -> bool {
        match &self.names[..] {
            [_] if self.is_given => true,
            [_] => path.len() == 1 && (!is_ours || matches!(self.role, Role::Sanitizer(_))),
            [any, _] if any.is_empty() => {
                path.len() > 1
                    && (self.is_given
                        || !is_ours
                        || matches!(self.role, Role::Sanitizer(_) | Role::Route))
            }
            names => {
                path.len() >= names.len()
                    && path.iter().rev().zip(names.iter().rev()).all(|(a, b)| **a == **b)
            }
        }
    }
}
