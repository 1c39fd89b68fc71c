//! How likely a file is to be what a task is about, whatever words they share.

use tenet_graph::{FileId, Index, Language};

use super::{Evidence, Signal};
use crate::Query;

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

pub(crate) fn measure(evidence: &mut Evidence, query: &Query) {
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
    let (census, lean) = (evidence.census.clone(), query.terms.len().max(SHORT_TERMS) as f32);
    for source in &census.sources {
        evidence.add(source.file, Signal::Source, lean.ln_1p() / 3.0);
        evidence.add(source.file, Signal::LongSymbols, source.mean_symbol.ln_1p() / 5.0);
        evidence.add(source.file, Signal::Depth, source.depth as f32 / 5.0);
        // Faults gather in functions that branch much.
        evidence.add(source.file, Signal::Branches, source.branches);
    }
    for file in evidence.index.files() {
        let (is, asked_for, is_asked) = match evidence.role(file) {
            Role::Source => continue,
            Role::Test => (Signal::Test, Signal::TestAsked, about_tests),
            Role::Aside => (Signal::Aside, Signal::AsideAsked, about_aside),
            Role::Document => (Signal::Document, Signal::DocumentAsked, about_docs),
            Role::Other => (Signal::Other, Signal::OtherAsked, about_setup),
        };
        evidence.add(file, is, 1.0);
        evidence.add(file, asked_for, f32::from(is_asked));
    }
}
