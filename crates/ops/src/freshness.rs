use std::collections::HashMap;
use std::fmt;
use std::path::Path;

use serde::Serialize;
use tenet_graph::{Index, SymbolRef};
use tenet_record::Digest;
use tenet_state::{Entry, Pin, Scope};

use crate::{Context, Error};

/// How the code that an entry is about stands to what it was. In order from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Freshness {
    Fresh,
    /// A pinned symbol's source differs, if only in layout, or can no longer be read.
    Changed,
    /// Nothing is at its path, or has its name there.
    Gone,
}

impl Freshness {
    pub(crate) fn remark(self) -> &'static str {
        match self {
            Self::Fresh => "",
            Self::Changed => " [its code has changed since]",
            Self::Gone => " [its code is gone or renamed]",
        }
    }
}

impl fmt::Display for Freshness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The work tree, held against the pins of some entries.
pub(crate) struct Comparison<'a> {
    root: &'a Path,
    pins: HashMap<&'a Pin, Freshness>,
}

impl<'a> Comparison<'a> {
    /// Opens the index only if there is a pin.
    pub(crate) fn new(context: &'a Context, pins: &[&'a Pin]) -> Result<Self, Error> {
        if pins.is_empty() {
            return Ok(Self { root: context.checkout().root(), pins: HashMap::new() });
        }
        context.with_index(|index| Ok(Self::in_index(context, index, pins)))
    }

    pub(crate) fn in_index(context: &'a Context, index: &Index, pins: &[&'a Pin]) -> Self {
        let pins = pins.iter().map(|pin| (*pin, compare(index, pin))).collect();
        Self { root: context.checkout().root(), pins }
    }

    pub(crate) fn pin(&self, pin: &Pin) -> Freshness {
        self.pins[pin]
    }

    pub(crate) fn of(&self, scope: &Scope, pins: &[Pin]) -> Freshness {
        let of_scope = match scope {
            Scope::Folder { path } | Scope::File { path }
                if self.root.join(path).symlink_metadata().is_err() =>
            {
                Freshness::Gone
            }
            _ => Freshness::Fresh,
        };
        pins.iter().map(|pin| self.pin(pin)).fold(of_scope, Freshness::max)
    }
}

pub(crate) fn pins_of<'a>(entries: impl IntoIterator<Item = &'a Entry>) -> Vec<&'a Pin> {
    entries.into_iter().flat_map(|entry| &entry.proposal.pins).collect()
}

/// The text that a pin keeps of a symbol.
pub(crate) fn pinned_source(index: &Index, symbol: SymbolRef) -> String {
    index.symbol(symbol).span.of(&index.source(symbol.file)).to_owned()
}

fn compare(index: &Index, pin: &Pin) -> Freshness {
    let Some(file) = index.file(&pin.path) else { return Freshness::Gone };
    match index.symbol_in(file, &pin.name) {
        Some(symbol) if Digest::of(pinned_source(index, symbol)) == pin.source => Freshness::Fresh,
        // In a file that was not understood, the symbol may well be there.
        None if index.skip(file).is_none() && index.facts(file).problem.is_none() => {
            Freshness::Gone
        }
        _ => Freshness::Changed,
    }
}
