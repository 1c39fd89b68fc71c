//! How each part of a declared architecture stands to its rules.

use schemars::JsonSchema;
use serde::Serialize;
use tenet_graph::{Boundary, Edge, FileId, Index, Place, Uses};
use tenet_syntax::Expr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    /// A sure use breaks one of its rules.
    Eroding,
    /// It is declared, and no file is there.
    Missing,
    /// No sure use breaks a rule, but one may.
    Unproven,
    /// It is code that no declared part holds.
    Undeclared,
    Conforming,
}

/// What a part must keep out of.
pub struct Rule<'a> {
    pub is_forbidden: Box<dyn Fn(Place) -> bool + 'a>,
    /// Whether a way through other code counts too.
    pub is_transitive: bool,
}

pub struct Judgment {
    pub standing: Standing,
    /// For each line that breaks a rule, the rule's place and the way to what is forbidden.
    pub breaches: Vec<(usize, Vec<Edge>)>,
    /// For each line that may break one, its use.
    pub doubts: Vec<Edge>,
    /// Its files of code that were not read, or only in part.
    pub unread: Vec<FileId>,
}

/// `files` are all that the part holds, also those that are no code or were skipped.
pub fn judge(
    index: &Index,
    uses: &Uses,
    files: &[FileId],
    is_inside: &dyn Fn(Place) -> bool,
    rules: &[Rule],
) -> Judgment {
    let (mut breaches, mut doubts) = (Vec::new(), Vec::new());
    for (place, Rule { is_forbidden, is_transitive }) in rules.iter().enumerate() {
        let found =
            uses.crossing(&Boundary { is_inside, is_forbidden, is_transitive: *is_transitive });
        breaches.extend(found.ways.into_iter().map(|way| (place, way)));
        // What is known only as a member of some value, as `it.items()`, ties the code to no part.
        let is_member = |edge: &Edge| {
            let facts = index.facts(edge.from.file);
            edge.site.is_some_and(|it| {
                matches!(
                    facts.expr(facts.sites[it as usize].target),
                    Expr::Member(..) | Expr::Send(..)
                )
            })
        };
        doubts.extend(found.doubtful.into_iter().filter(|it| !is_member(it)));
    }
    let line = |(_, way): &(usize, Vec<Edge>)| (way[0].from.file, way[0].line);
    breaches.sort_by_key(line);
    breaches.dedup_by_key(|it| line(it));
    let code = Vec::from_iter(files.iter().copied().filter(|&file| index.language(file).is_code()));
    let broken =
        index.problems().map(|(file, _)| file).filter(|file| code.binary_search(file).is_ok());
    let unread = Vec::from_iter(
        code.iter()
            .copied()
            .filter(|&file| index.skip(file).is_some())
            .chain(broken)
            .filter(|_| !rules.is_empty()),
    );
    let standing = match () {
        _ if files.is_empty() => Standing::Missing,
        _ if !breaches.is_empty() => Standing::Eroding,
        _ if !doubts.is_empty() || code.is_empty() || !unread.is_empty() => Standing::Unproven,
        _ => Standing::Conforming,
    };
    Judgment { standing, breaches, doubts, unread }
}
