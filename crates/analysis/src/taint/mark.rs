//! What is known of a value that holds input.

use std::sync::Arc;

use tenet_graph::{Confidence, FileId};

use super::rules::Harms;

/// A value keeps the marks of so many inputs.
const MAX_MARKS: usize = 8;
const MAX_HOPS: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hop {
    pub file: FileId,
    pub line: u32,
    pub passage: Passage,
    pub name: Arc<str>,
}

/// How input gets to a line. Each goes with the name in its [`Hop`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passage {
    Enters,
    Assigned,
    Passed,
    Returned,
    Sinks,
}

#[derive(Clone, Debug)]
pub(super) struct Mark {
    /// Absent if all of the value is input.
    pub(super) field: Option<Arc<str>>,
    /// Those that no sanitizer has ruled out.
    pub(super) harms: Harms,
    pub(super) is_local: bool,
    pub(super) confidence: Confidence,
    /// From the source, or in a summary from the function's start.
    pub(super) hops: Arc<[Hop]>,
}

impl Mark {
    pub(super) fn bare(field: Option<Arc<str>>) -> Self {
        Self {
            field,
            harms: Harms::ALL,
            is_local: false,
            confidence: Confidence::Sure,
            hops: Arc::new([]),
        }
    }

    pub(super) fn then(&self, hop: Hop) -> Self {
        let is_new = self.hops.last().is_none_or(|it| (it.file, it.line) != (hop.file, hop.line))
            || hop.passage != Passage::Assigned;
        let hops = self.hops.iter().take(MAX_HOPS).cloned().chain(is_new.then_some(hop));
        Self { hops: hops.collect(), ..self.clone() }
    }

    /// After it has also gone the way of a mark in a summary.
    pub(super) fn through(&self, inner: &Self) -> Self {
        let skipped = (self.hops.len() + inner.hops.len())
            .saturating_sub(MAX_HOPS)
            .min(inner.hops.len().saturating_sub(1));
        Self {
            field: inner.field.clone(),
            harms: Harms(self.harms.0 & inner.harms.0),
            is_local: self.is_local,
            confidence: self.confidence.max(inner.confidence),
            hops: self.hops.iter().chain(&inner.hops[skipped..]).cloned().collect(),
        }
    }

    pub(super) fn source(&self) -> Option<(FileId, u32)> {
        self.hops.first().filter(|it| it.passage == Passage::Enters).map(|it| (it.file, it.line))
    }

    pub(super) fn is_like(&self, other: &Self) -> bool {
        (&self.field, self.harms, self.confidence, self.source())
            == (&other.field, other.harms, other.confidence, other.source())
    }
}

/// Empty for a value that holds no input.
#[derive(Clone, Debug, Default)]
pub(super) struct Marks(pub(super) Vec<Mark>);

impl Marks {
    /// Gives whether any was new.
    pub(super) fn join(&mut self, others: impl IntoIterator<Item = Mark>) -> bool {
        let before = self.0.len();
        for mark in others {
            if mark.harms.0 != 0
                && self.0.len() < MAX_MARKS
                && !self.0.iter().any(|it| it.is_like(&mark))
            {
                self.0.push(mark);
            }
        }
        self.0.len() > before
    }

    pub(super) fn of(marks: impl IntoIterator<Item = Mark>) -> Self {
        let mut all = Self::default();
        all.join(marks);
        all
    }

    /// As those of one field of another value, or of all of it.
    pub(super) fn within(self, field: Option<&str>) -> Self {
        Self::of(self.0.into_iter().map(|it| Mark { field: field.map(Arc::from), ..it }))
    }

    /// Those that a member has.
    pub(super) fn member(mut self, name: &str) -> Self {
        self.0.retain(|it| it.field.as_deref().is_none_or(|field| field == name));
        self.within(None)
    }

    pub(super) fn whole(&self) -> impl Iterator<Item = &Mark> {
        self.0.iter().filter(|it| it.field.is_none())
    }
}
