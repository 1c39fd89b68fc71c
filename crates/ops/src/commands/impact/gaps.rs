//! What an impact cannot see.

use std::collections::BTreeSet;

use tenet_graph::{Diff, Impact, Index, MAX_FOLLOWED};

use crate::output::{self, counted};

/// `paths` are the files that change.
pub(super) fn of_walk(index: &Index, impact: &Impact, paths: &BTreeSet<&str>) -> Vec<String> {
    let mut gaps = Vec::new();
    if !impact.ends.is_empty() {
        gaps.push(format!(
            "Nothing is known to use {}. A test that gets there through a library, a program or an \
             operator is not listed.",
            some(impact.ends.iter().map(|&end| index.name(end)))
        ));
    }
    if impact.at_depth_limit > 0 {
        let symbols = counted(impact.at_depth_limit, "symbol");
        gaps.push(format!("The users of {symbols} lie beyond the depth, and so may tests."));
    }
    if impact.unfollowed > 0 {
        gaps.push(format!(
            "The search stopped after {MAX_FOLLOWED} symbols, with {} to go. Run all the tests.",
            impact.unfollowed
        ));
    }
    let files = || paths.iter().filter_map(|path| index.file(path));
    let mut data = files().filter(|&file| !index.language(file).is_code()).peekable();
    if data.peek().is_some() {
        let names = some(data.map(|file| index.path(file)));
        gaps.push(format!("Code that reads {names} as it runs is not followed."));
    }
    let mut partial = files().filter(|&file| index.facts(file).problem.is_some()).peekable();
    if partial.peek().is_some() {
        gaps.push(format!("Only partly read: {}.", some(partial.map(|file| index.path(file)))));
    }
    gaps
}

pub(super) fn of_diff(diff: &Diff) -> Vec<String> {
    let mut gaps = Vec::new();
    if diff.ends_elsewhere {
        gaps.push(
            "The range does not end at HEAD. Its symbols were looked up in the work tree.".into(),
        );
    }
    if !diff.submodules.is_empty() {
        let names = some(diff.submodules.iter().map(String::as_str));
        gaps.push(format!(
            "Changes inside a submodule are not followed: {names}. Give it as a scope."
        ));
    }
    let mut unfetched = diff.files.iter().filter(|file| file.is_unfetched).peekable();
    if unfetched.peek().is_some() {
        let names = some(unfetched.map(|file| file.path.as_str()));
        gaps.push(format!("This clone lacks a side of {names}, so all their symbols count."));
    }
    gaps
}

/// The first few names, and how many follow.
pub(super) fn some<'a>(names: impl Iterator<Item = &'a str>) -> String {
    output::some(names, 4)
}
