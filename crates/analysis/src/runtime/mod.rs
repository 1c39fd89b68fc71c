//! What really ran, as traces and coverage tell of it.

mod lcov;
mod locate;
mod otlp;

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tenet_git::Checkout;
use tenet_graph::observed::{Call, Seen};
use tenet_graph::{Index, Language};

use self::locate::{Locator, Version, names};

/// Of spans that name no function, between a callee and its caller.
const MAX_BETWEEN: usize = 64;

#[derive(Debug, thiserror::Error)]
#[error("{}{why}", line.map(|line| format!("line {line}: ")).unwrap_or_default())]
pub struct Malformed {
    line: Option<u32>,
    why: String,
}

/// One file of either format, read and not yet laid over the code.
pub struct Report(Content);

enum Content {
    Traces(Vec<otlp::Span>),
    Coverage(Vec<lcov::Section>),
}

/// What one file told of the functions.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Observation {
    pub source: String,
    /// Only coverage can say that a function did not run.
    pub is_coverage: bool,
    pub functions: BTreeMap<Seen, Tally>,
    /// How many spans or files it has.
    pub parts: usize,
    /// The names of the spans, or the paths, that are nothing in this repository.
    pub strangers: BTreeSet<String>,
    /// The files whose lines do not fit their coverage.
    pub misfits: BTreeSet<String>,
    pub commits: BTreeSet<String>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Tally {
    pub runs: u64,
    pub failures: u64,
    pub nanoseconds: u64,
}

impl Report {
    pub fn read(text: &str) -> Result<Self, Malformed> {
        match text.trim_start().starts_with(['{', '[']) {
            true => otlp::read(text).map(Content::Traces).map(Self),
            false => lcov::read(text).map(Content::Coverage).map(Self),
        }
    }

    /// Those that its traces say they are of.
    pub fn revisions(&self) -> BTreeSet<&str> {
        let Content::Traces(spans) = &self.0 else { return BTreeSet::new() };
        spans.iter().filter_map(|it| it.revision.as_deref()).collect()
    }

    /// `commit` gives the commit that ran, from what a trace says. With none, it is the work tree.
    pub fn lay(
        &self,
        checkout: &Checkout,
        index: &Index,
        source: &str,
        commit: impl Fn(Option<&str>) -> Option<String>,
    ) -> (Observation, Vec<Call>) {
        let (functions, parts, strangers, misfits, commits) = Default::default();
        let is_coverage = matches!(self.0, Content::Coverage(_));
        let mut seen = Observation {
            source: source.to_owned(),
            is_coverage,
            functions,
            parts,
            strangers,
            misfits,
            commits,
        };
        let mut locator = Locator::new(checkout, index);
        let calls = match &self.0 {
            Content::Traces(spans) => seen.add_spans(&mut locator, spans, commit),
            Content::Coverage(sections) => {
                let commit = commit(None);
                for section in sections {
                    match locator.file(&section.path) {
                        Some(file) => {
                            seen.add_section(&locator.version(file, commit.as_deref()), section)
                        }
                        None => _ = seen.strangers.insert(section.path.clone()),
                    }
                }
                (seen.parts, seen.commits) = (sections.len(), commit.into_iter().collect());
                Vec::new()
            }
        };
        (seen, calls)
    }
}

impl Observation {
    fn add_spans<'s>(
        &mut self,
        locator: &mut Locator,
        spans: &'s [otlp::Span],
        commit: impl Fn(Option<&str>) -> Option<String>,
    ) -> Vec<Call> {
        let (mut known, mut by_id) = (FxHashMap::default(), FxHashMap::default());
        for span in spans {
            let place =
                (span.path.as_deref(), span.function.as_deref().unwrap_or(&span.name), span.line);
            let function = known.entry((place, &span.revision)).or_insert_with(|| {
                let commit = commit(span.revision.as_deref());
                self.commits.extend(commit.clone());
                locator.function(place, commit.as_deref())
            });
            // An exporter that is unsure of a delivery sends its spans again.
            if span.id.1.is_empty()
                || by_id.insert((&span.id.0, &span.id.1), (span, function.clone())).is_none()
            {
                self.parts += 1;
                let Some(function) = function else {
                    self.strangers.insert(span.name.clone());
                    continue;
                };
                let tally = self.functions.entry(function.clone()).or_default();
                (tally.runs, tally.failures) =
                    (tally.runs + 1, tally.failures + u64::from(span.has_failed));
                tally.nanoseconds = tally.nanoseconds.saturating_add(span.nanoseconds);
            }
        }
        let mut calls = BTreeMap::<_, u64>::new();
        for (span, function) in by_id.values() {
            let above = |(it, _): &&(&'s otlp::Span, _)| by_id.get(&(&it.id.0, &it.parent));
            let outer = || {
                let spans = std::iter::successors(by_id.get(&(&span.id.0, &span.parent)), above);
                spans.take(MAX_BETWEEN).filter_map(|it| it.1.as_ref())
            };
            // The time of a recursive call is part of its outer call's.
            let recursive = function.as_ref().filter(|own| outer().any(|it| it == *own));
            if let Some(tally) = recursive.and_then(|it| self.functions.get_mut(it)) {
                tally.nanoseconds = tally.nanoseconds.saturating_sub(span.nanoseconds);
            }
            let caller = outer().next();
            if let Some(ends) = caller.zip(function.as_ref()).filter(|(from, to)| from != to) {
                *calls.entry(ends).or_default() += 1;
            }
        }
        calls
            .into_iter()
            .map(|((from, to), count)| Call {
                from: from.clone(),
                to: to.clone(),
                count,
                source: self.source.clone(),
            })
            .collect()
    }

    fn add_section(&mut self, version: &Version, section: &lcov::Section) {
        let (facts, lines) = (&version.facts, Vec::from_iter(version.text.lines()));
        let (mut counts, mut is_misfit) = (BTreeMap::new(), false);
        for (name, &(line, runs)) in section.functions.iter().filter(|it| it.1.0 > 0) {
            let named = version.named(&names(name));
            let starts_there = |id: &&_| {
                // coverage.py gives the first statement's line, or if that is a decorated one, its `def`.
                let (symbol, below) = (facts.symbol(**id), version.head_end(**id) + 1);
                let mut statements =
                    section.lines.range(below..=symbol.last_line.max(below)).map(|it| *it.0);
                let is_decorator = |line: u32| {
                    lines.get(line as usize - 1).is_some_and(|it| it.trim_start().starts_with('@'))
                };
                (symbol.first_line..=statements.find(|it| !is_decorator(*it)).unwrap_or(below))
                    .contains(&line)
            };
            let found = named.iter().find(starts_there);
            // A namesake that is no symbol, such as a closure, lies inside some other function.
            is_misfit |= found.is_none()
                && !named.is_empty()
                && !lines
                    .get(line as usize - 1)
                    .is_some_and(|it| names(name).last().is_some_and(|name| it.contains(name)));
            counts.extend(found.copied().zip(runs));
        }
        let is_python = Language::of_path(&version.path) == Language::Python;
        let is_no_code = |&line: &u32| match lines.get((line as usize).wrapping_sub(1)) {
            Some(text) => {
                is_python && (text.trim().is_empty() || text.trim_start().starts_with('#'))
            }
            None => line as usize > lines.len() + 1,
        };
        if is_misfit || section.lines.keys().any(is_no_code) {
            self.misfits.insert(version.path.clone());
            return;
        }
        for id in version.functions() {
            let (first, last) =
                (version.head_end(id) + u32::from(is_python), facts.symbol(id).last_line);
            let body = section
                .lines
                .range(first..=last.max(first))
                .filter(|it| *it.0 <= last && (*it.0 > version.head_end(id) || first == last));
            if let Some(runs) = counts.get(&id).copied().or_else(|| {
                body.map(|it| *it.1).reduce(|first, it| if first > 0 { first } else { it })
            }) {
                let tally = self.functions.entry(version.seen(id)).or_default();
                tally.runs = tally.runs.saturating_add(runs);
            }
        }
    }
}
