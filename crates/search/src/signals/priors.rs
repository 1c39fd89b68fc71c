//! How likely a file is to be what a task is about, whatever words they share.

use tenet_graph::{FileId, Index, Language};

use super::{Signal, Values};
use crate::Query;
use crate::census::Census;

/// A task of fewer terms leans towards source as much as one of so many.
const SHORT_TERMS: usize = 10;
const ASIDE_FOLDERS: [&str; 17] = [
    "bench",
    "benches",
    "benchmark",
    "benchmarks",
    "doc",
    "docs",
    "example",
    "examples",
    "external",
    "locale",
    "locales",
    "node_modules",
    "samples",
    "third_party",
    "vendor",
    "vendored",
    "_vendor",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Source,
    Test,
    /// Examples, benchmarks, translations and borrowed code.
    Aside,
    Document,
    /// Settings, templates and data.
    Other,
}

impl Role {
    pub(crate) fn of(index: &Index, file: FileId) -> Self {
        let (path, language) = (index.path(file), index.language(file));
        let is_aside = || path.rsplit('/').skip(1).any(|folder| ASIDE_FOLDERS.contains(&folder));
        match language {
            _ if index.is_test(file) => Self::Test,
            Language::Format(format) if format.is_document() => Self::Document,
            _ if language.is_code() && is_aside() => Self::Aside,
            _ if language.is_code() => Self::Source,
            _ if is_aside() || path.ends_with(".txt") => Self::Document,
            _ => Self::Other,
        }
    }
}

/// The first values of each file, and whether one of them is yet to be scaled.
pub(super) fn measure(census: &Census, query: &Query) -> (Vec<Values>, Vec<bool>) {
    let about_tests = query.is_about_tests();
    let about_docs =
        query.title_has(&["doc", "docs", "documentation", "readme", "guide", "changelog", "typo"]);
    let about_setup = query.title_has(&[
        "ci",
        "build",
        "deps",
        "dependency",
        "bump",
        "workflow",
        "upgrade",
        "release",
    ]);
    let about_aside = query.title_has(&["example", "benchmark", "bench", "vendor"]);
    let lean = (query.terms.len().max(SHORT_TERMS) as f32).ln_1p() / 3.0;
    let row = |role| {
        let mut values = Values([0.0; Signal::COUNT]);
        let (is, asked_for, is_asked) = match role {
            Role::Source => return values,
            Role::Test => (Signal::Test, Signal::TestAsked, about_tests),
            Role::Aside => (Signal::Aside, Signal::AsideAsked, about_aside),
            Role::Document => (Signal::Document, Signal::DocumentAsked, about_docs),
            Role::Other => (Signal::Other, Signal::OtherAsked, about_setup),
        };
        (values[is], values[asked_for]) = (1.0, f32::from(is_asked));
        values
    };
    let rows = [Role::Source, Role::Test, Role::Aside, Role::Document, Role::Other].map(row);
    let files = census.roles.iter().zip(&census.is_skipped).map(|(&role, is_skipped)| {
        if *is_skipped { Values([0.0; Signal::COUNT]) } else { rows[role as usize] }
    });
    let mut files = Vec::from_iter(files);
    let mut touched = vec![false; files.len()];
    for source in &census.sources {
        let values = &mut files[source.file.index()];
        values[Signal::Source] = lean;
        values[Signal::LongSymbols] = source.long_symbols / 5.0;
        values[Signal::Depth] = source.depth as f32 / 5.0;
        // Faults gather in functions that branch much.
        values[Signal::Branches] = source.branches;
        touched[source.file.index()] = source.branches > 0.0;
    }
    (files, touched)
}
