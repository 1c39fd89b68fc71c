//! Which letters are about one problem. It is worked out when they are read, so it binds nothing.

use rustc_hash::FxHashSet;
use tenet_graph::{Term, words};
use tenet_state::{Addressee, Letter, Scope};

use crate::record::Texts;

/// Of the words of the shorter letter, in percent.
const LEAST_SHARED: usize = 60;
const FILLERS: &str = "the a an is are was were be been it its this that of in on to for and or with when at by from as has have not no \
    i we you there please again still also too very";

/// Each group has its oldest first. A letter joins the one that it says it is about, or else the
/// first group that is for the same place and starts with much the same words.
pub(super) fn groups<'a>(letters: &'a [Letter], texts: &Texts) -> Vec<Vec<&'a Letter>> {
    let mut groups: Vec<(FxHashSet<Term>, Vec<&Letter>)> = Vec::new();
    for letter in letters {
        let text = texts.get(letter.text).unwrap_or_default().to_lowercase();
        let own = words::words(&text)
            .map(|it| it.1)
            .filter(|it| !FILLERS.split_whitespace().any(|filler| filler == *it));
        let own = FxHashSet::from_iter(own.map(Term::word));
        let is_named = |members: &[&Letter]| {
            letter.about.is_some_and(|about| {
                members.iter().any(|it| it.id == about || it.about == Some(about))
            })
        };
        let is_alike = |theirs: &FxHashSet<Term>| {
            let shared = own.intersection(theirs).count();
            (shared > 1 || (shared == 1 && own == *theirs))
                && shared * 100 >= own.len().min(theirs.len()) * LEAST_SHARED
        };
        let named = groups.iter().position(|it| is_named(&it.1));
        match named.or_else(|| {
            groups
                .iter()
                .position(|(words, members)| meet(&members[0].to, &letter.to) && is_alike(words))
        }) {
            Some(group) => groups[group].1.push(letter),
            None => groups.push((own, vec![letter])),
        }
    }
    groups.into_iter().map(|it| it.1).collect()
}

/// One holds the other, or both lie in one file or directly in one folder.
fn meet(one: &Addressee, other: &Addressee) -> bool {
    match (one, other) {
        (Addressee::Scope(Scope::Node { .. }), _) | (_, Addressee::Scope(Scope::Node { .. })) => {
            one == other
        }
        (Addressee::Scope(one), Addressee::Scope(other)) => {
            one.covers(other) || other.covers(one) || one.parent() == other.parent()
        }
        _ => one == other,
    }
}
