//! What is known of a value that holds input.

use std::sync::Arc;

use tenet_graph::{Confidence, FileId};

use super::rules::Harms;

/// A value keeps the marks of so many inputs.
const MAX_MARKS: usize = 8;
/// A longer way is not followed. Each hop is a little unsure, and hardly one so long is real.
pub const MAX_HOPS: usize = 32;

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
    way: Option<Arc<Way>>,
    pub(super) length: usize,
    pub(super) source: Option<(FileId, u32)>,
    pub(super) end: Option<(FileId, u32)>,
}

/// Many marks share most of their hops, so none is copied.
#[derive(Debug)]
enum Way {
    One(Hop),
    Both(Arc<Way>, Arc<Way>),
}

impl Mark {
    pub(super) fn bare(field: Option<Arc<str>>) -> Self {
        let (is_local, way, length, source, end) = Default::default();
        Self {
            field,
            harms: Harms::ALL,
            is_local,
            confidence: Confidence::Sure,
            way,
            length,
            source,
            end,
        }
    }

    pub(super) fn then(&self, hop: Hop) -> Self {
        let end = Some((hop.file, hop.line));
        if hop.passage == Passage::Assigned && end == self.end {
            return self.clone();
        }
        let source = end.filter(|_| hop.passage == Passage::Enters);
        self.through(&Self {
            way: Some(Arc::new(Way::One(hop))),
            length: 1,
            source,
            end,
            ..Self::bare(self.field.clone())
        })
    }

    /// After it has also gone the way of another mark.
    pub(super) fn through(&self, inner: &Self) -> Self {
        let length = self.length + inner.length;
        Self {
            field: inner.field.clone(),
            harms: Harms(if length > MAX_HOPS { 0 } else { self.harms.0 & inner.harms.0 }),
            is_local: self.is_local,
            confidence: self.confidence.max(inner.confidence),
            way: self
                .way
                .iter()
                .chain(&inner.way)
                .cloned()
                .reduce(|first, rest| Arc::new(Way::Both(first, rest))),
            length,
            source: self.source.or(inner.source),
            end: inner.end.or(self.end),
        }
    }

    pub(super) fn within(self, field: Option<Arc<str>>) -> Self {
        Self { field, ..self }
    }

    pub(super) fn doubted(mut self, confidence: Confidence) -> Self {
        self.confidence = self.confidence.max(confidence);
        self
    }

    pub(super) fn keeping(self, harms: Harms) -> Self {
        Self { harms: Harms(self.harms.0 & harms.0), ..self }
    }

    pub(super) fn hops(&self) -> Vec<Hop> {
        let (mut hops, mut pending) = (Vec::new(), Vec::from_iter(self.way.as_deref()));
        while let Some(way) = pending.pop() {
            match way {
                Way::One(hop) => hops.push(hop.clone()),
                Way::Both(first, rest) => pending.extend([&**rest, first]),
            }
        }
        hops
    }

    /// Whether the other says nothing that this does not.
    pub(super) fn covers(&self, other: &Self) -> bool {
        self.source == other.source
            && self.harms.0 & other.harms.0 == other.harms.0
            && self.confidence <= other.confidence
            && self.field == other.field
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
                && !self.0.iter().any(|it| it.covers(&mark))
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
        if field.is_none() && self.0.iter().all(|it| it.field.is_none()) {
            return self;
        }
        Self::of(self.0.into_iter().map(|it| it.within(field.map(Arc::from))))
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
