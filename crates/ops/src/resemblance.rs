//! Entries that say nearly the same as a proposal, or seem to say the opposite. It goes by English
//! words, and only tells a reviewer where to look.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;
use tenet_graph::words::{self, ShortTerm, Term};
use tenet_replica::View;
use tenet_search::is_filler;
use tenet_state::{Entry, EntryId, EntryStatus, Question, Scope};

use crate::catalogue::Catalogue;
use crate::record::Texts;
use crate::views::in_words;
use crate::{Context, Error, Page, Render, Style};

const MIN_SHARE: f32 = 0.6;
/// Of the ratified entries, only those with most words in common are read.
const MAX_READ: usize = 12;
const MAX_SHOWN: usize = 3;
const NEGATIONS: &str = "avoid ban banned cannot don doesn dont forbid forbidden isn mustn never no \
    nor not shouldn stop without";
/// They add force, and nothing else.
const EMPHASES: &str = "always ensure make must need needs only please sure t s time times use";
const NUMBERS: &str = "zero one two three four five six seven eight nine ten eleven twelve";
const OPPOSITES: &str = "before/after tabs/spaces sync/async synchronous/asynchronous \
    enable/disable allow/deny accept/reject include/exclude public/private required/optional \
    min/max minimum/maximum first/last true/false upper/lower uppercase/lowercase merge/rebase \
    absolute/relative mutable/immutable single/double up/down utc/local eager/lazy";

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Resemblance {
    pub id: EntryId,
    pub relation: Likeness,
    pub text: String,
    pub scope: String,
    pub status: EntryStatus,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Likeness {
    Conflict,
    NearDuplicate,
}

/// What a text says, as far as its words tell.
pub(crate) struct Claim {
    subject: BTreeSet<ShortTerm>,
    numbers: BTreeSet<String>,
    /// Its words among the opposites: the pair, and the side.
    sides: BTreeSet<(usize, bool)>,
    is_negated: bool,
}

impl Claim {
    pub(crate) fn of(text: &str) -> Self {
        let (subject, numbers, sides) = Default::default();
        let mut claim = Self { subject, numbers, sides, is_negated: false };
        let place = |list: &str, word: &str| list.split([' ', '/']).position(|it| it == word);
        for word in words::words(text).map(|(_, word)| word.to_lowercase()) {
            let spelled = place(NUMBERS, &word).or(place("- once twice", &word));
            if let Some(at) = place(OPPOSITES, &word) {
                claim.sides.insert((at / 2, at % 2 == 1));
            } else if place(NEGATIONS, &word).is_some() {
                claim.is_negated = true;
            } else if spelled.is_some() || word.starts_with(|c: char| c.is_ascii_digit()) {
                claim.numbers.insert(spelled.map_or(word, |number| number.to_string()));
            } else if !is_filler(&word) && place(EMPHASES, &word).is_none() {
                claim.subject.extend(words::terms(&word).into_iter().map(Term::short));
            }
        }
        claim
    }

    pub(crate) fn conflicts_with(&self, other: &Self) -> bool {
        matches!(self.against(other), Some((Likeness::Conflict, _)))
    }

    fn against(&self, other: &Self) -> Option<(Likeness, f32)> {
        let opposed = self.sides.iter().filter(|&&(pair, side)| {
            other.sides.contains(&(pair, !side)) && !other.sides.contains(&(pair, side))
        });
        let opposed = opposed.count();
        let shared = self.subject.intersection(&other.subject).count()
            + self.sides.intersection(&other.sides).count()
            + opposed;
        let size = |it: &Self| it.subject.len() + it.sides.len();
        let share = 2.0 * shared as f32 / (size(self) + size(other)).max(1) as f32;
        let has_numbers = !self.numbers.is_empty() && !other.numbers.is_empty();
        // "Never use tabs" agrees with "Use spaces".
        let is_conflict = (self.is_negated != other.is_negated) != (opposed > 0)
            || (has_numbers && self.numbers != other.numbers);
        // One word apart, two short rules are usually about two things.
        let is_apart = shared < 3 && share < 0.75;
        let likeness = if is_conflict { Likeness::Conflict } else { Likeness::NearDuplicate };
        (share >= MIN_SHARE && !is_apart).then_some((likeness, share))
    }
}

/// For each proposed entry and its text, the ratified and pending entries that it resembles.
pub(crate) fn find(
    context: &Context,
    view: &View,
    proposed: &[(&Entry, &str)],
) -> Result<Vec<Vec<Resemblance>>, Error> {
    if proposed.is_empty() {
        return Ok(Vec::new());
    }
    let (state, catalogue) = (view.state(), Catalogue::read(context, view)?);
    let pending =
        state.pending_reviews().into_iter().filter(|it| it.question() == Question::Ratify);
    let mut others: Vec<_> = pending.filter_map(|review| state.entry(review.entry()?)).collect();
    others.retain(|other| proposed.iter().any(|(entry, _)| meet(&entry.scopes, &other.scopes)));
    let mut ids = BTreeSet::new();
    for (entry, text) in proposed {
        let claim = Claim::of(text);
        let near = catalogue
            .bindings
            .iter()
            .filter(|it| entry.scopes.iter().any(|own| are_in_line(own, &it.scope)));
        let cards = near.map(|binding| &catalogue.cards[binding.card]);
        let scored = cards.map(|card| {
            (card.wording.terms().filter(|it| claim.subject.contains(it)).count(), card)
        });
        let mut scored: Vec<_> =
            scored.filter(|(shared, _)| 5 * shared >= 2 * claim.subject.len()).collect();
        scored.sort_by_key(|(shared, card)| {
            (std::cmp::Reverse(*shared), card.bytes.abs_diff(text.len()), card.order)
        });
        ids.extend(scored.iter().take(MAX_READ).map(|(_, card)| card.id));
        ids.extend(state.receipt(entry.proposal.text).into_iter().flat_map(|it| it.entries));
    }
    others.iter().for_each(|other| _ = ids.remove(&other.id));
    others.extend(ids.into_iter().filter_map(|id| state.entry(id)).filter(Entry::is_live));

    let texts = Texts::read(view, others.iter().map(|other| other.proposal.text))?;
    let read =
        |other: Entry| texts.get(other.proposal.text).map(|text| (Claim::of(&text), text, other));
    let others: Vec<_> = others.into_iter().filter_map(read).collect();
    let each = proposed.iter().map(|(entry, text)| {
        let claim = Claim::of(text);
        let found = others.iter().filter_map(|(theirs, text, other)| {
            let is_apart = other.id != entry.id && Some(other.id) != entry.proposal.supersedes;
            let (relation, share) = match other.proposal.text == entry.proposal.text {
                true => (Likeness::NearDuplicate, 1.0),
                // Tenet words them all alike.
                false if entry.proposal.reflex().is_some() => return None,
                false => claim.against(theirs).filter(|_| meet(&entry.scopes, &other.scopes))?,
            };
            is_apart.then_some((relation, share, text, other))
        });
        let mut found: Vec<_> = found.collect();
        found.sort_by(|a, b| b.1.total_cmp(&a.1).then((a.0, a.3.order).cmp(&(b.0, b.3.order))));
        let shown = found.into_iter().take(MAX_SHOWN).map(|(relation, _, text, other)| {
            let (text, scope) = (text.clone(), other.scope().to_string());
            Resemblance { id: other.id, relation, text, scope, status: other.status }
        });
        shown.collect()
    });
    Ok(each.collect())
}

/// Whether some code may be under both.
fn meet(ours: &[Scope], theirs: &[Scope]) -> bool {
    ours.iter().any(|own| theirs.iter().any(|other| are_in_line(own, other)))
}

fn are_in_line(a: &Scope, b: &Scope) -> bool {
    let is_under = |inner: &str, outer: &str| {
        outer.is_empty()
            || inner.strip_prefix(outer).is_some_and(|it| it.is_empty() || it.starts_with('/'))
    };
    is_under(a.anchor(), b.anchor()) || is_under(b.anchor(), a.anchor())
}

impl Render for Resemblance {
    fn render(&self, page: &mut Page) {
        let verb = match self.relation {
            Likeness::Conflict => "May conflict with",
            Likeness::NearDuplicate => "Nearly repeats",
        };
        let (status, id, place) = (self.status, self.id.short(), in_words(&self.scope));
        page.styled(Style::Error, format!("  {verb} {status} entry {id}, for {place}:"));
        page.quote(&self.text);
    }
}

#[cfg(test)]
mod tests {
    use super::Likeness::{Conflict, NearDuplicate};
    use super::*;

    #[test]
    fn rewordings_repeat_and_reversals_conflict() {
        for (a, b, wanted) in [
            (
                "Retry a send once before alerting",
                "retry sends one time before an alert.",
                Some(NearDuplicate),
            ),
            ("Totals are in cents", "Always keep totals in cents", Some(NearDuplicate)),
            ("A pallet holds twelve crates", "A pallet holds 12 crates", Some(NearDuplicate)),
            ("Never indent with tabs", "Indent with spaces", Some(NearDuplicate)),
            ("A pallet holds twelve crates", "A pallet holds 16 crates", Some(Conflict)),
            ("Retry a failed send", "Don't retry a failed send", Some(Conflict)),
            ("Indent with tabs", "Indent with spaces", Some(Conflict)),
            (
                "Sign the mail before it is queued",
                "Sign the mail after it is queued",
                Some(Conflict),
            ),
            ("Keep commits small", "Keep functions small", None),
            ("Log each bounce", "Never log an address", None),
        ] {
            let found =
                [(a, b), (b, a)].map(|(a, b)| Claim::of(a).against(&Claim::of(b)).map(|it| it.0));
            assert_eq!(found, [wanted; 2], "{a} / {b}");
        }
    }
}
