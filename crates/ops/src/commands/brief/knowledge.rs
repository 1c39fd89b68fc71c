//! The entries and notes that cover a brief's places, in order of rank.

use std::cmp::Reverse;

use tenet_replica::View;
use tenet_search::{TextScore, Wording, rank_texts};
use tenet_state::{EntryId, Place, Scope};

use super::answer::Known;
use super::code::Wish;
use super::followup;
use crate::aids::{Aids, or_gap};
use crate::catalogue::{Binding, Bound, Card, Catalogue};
use crate::freshness::{Comparison, Tree};
use crate::local::notes::{Keeper, Notes};
use crate::output::counted;
use crate::record::Texts;
use crate::views::{EntryView, NoteView};
use crate::{Context, Error, Size};

/// The least that an entry takes beside its text.
const LABEL: Size = Size { bytes: 30, lines: 2 };
/// Of the entries without a vector, the texts of so many are read to be embedded.
const MAX_UNEMBEDDED: usize = 8;
const MAX_NAMED_GONE: usize = 3;

#[derive(Default)]
pub(super) struct Knowledge {
    /// Those that have a chance to fit.
    pub(super) entries: Vec<Known>,
    /// Those that have none, and were not read.
    pub(super) crowded_out: Vec<EntryId>,
    pub(super) notes: Vec<NoteView>,
    pub(super) personal: Vec<NoteView>,
    pub(super) gaps: Vec<String>,
}

pub(super) struct Gathering<'a> {
    pub(super) context: &'a Context<'a>,
    pub(super) tree: &'a Tree<'a>,
    pub(super) places: &'a [Place],
    pub(super) wish: &'a Wish<'a>,
    pub(super) aids: Option<&'a Aids>,
    /// Whether to leave out what is for the whole repository.
    pub(super) is_narrow: bool,
}

impl Gathering<'_> {
    pub(super) fn ratified(&self, view: &View, catalogue: &Catalogue) -> Result<Knowledge, Error> {
        let mut bound = catalogue.bound(self.context, self.tree, view, self.places)?;
        bound.cards.retain(|(_, binding)| !self.is_narrow || binding.depth > 0);
        let scores = self.scores(view, &bound.cards)?;
        let mut ranked: Vec<_> = bound.cards.iter().zip(scores).collect();
        // Among equals the narrower scope says more, and then the older entry stays ahead.
        ranked.sort_by(|((a, a_at), a_score), ((b, b_at), b_score)| {
            let by_score = b_score.total().total_cmp(&a_score.total());
            b.always.cmp(&a.always).then(by_score).then(b_at.depth.cmp(&a_at.depth))
        });

        let (mut free, mut chosen, mut crowded_out) = (self.wish.room, Vec::new(), Vec::new());
        for ((card, binding), score) in ranked {
            let (size, is_handed) =
                (LABEL.plus(Size { bytes: card.bytes, lines: 0 }), self.is_handed(card));
            if !(is_handed && self.wish.goes_on) {
                if !size.fits(free) {
                    crowded_out.extend((!is_handed).then_some(card.id));
                    continue;
                }
                free = free.less(size);
            }
            // Only a pin can make news of an entry that was handed over.
            if !is_handed || card.is_pinned {
                chosen.extend(view.state().entry(card.id).map(|it| (it, (*binding, score))));
            }
        }
        let (entries, reasons): (Vec<_>, Vec<_>) = chosen.into_iter().unzip();
        bound.comparison.add(self.tree, view, &entries)?;
        let views = EntryView::compared(view, &entries, &bound.comparison)?;
        let known = views.into_iter().zip(reasons).map(|(entry, (binding, score))| Known {
            why: if self.wish.explain { self.why(&entry, binding, score) } else { Vec::new() },
            entry,
        });
        Ok(Knowledge {
            entries: known.collect(),
            crowded_out,
            gaps: gaps(&bound),
            ..Knowledge::default()
        })
    }

    fn is_handed(&self, card: &Card) -> bool {
        self.wish.handed.has(followup::of_id(card.id))
    }

    fn scores(&self, view: &View, cards: &[(&Card, &Binding)]) -> Result<Vec<TextScore>, Error> {
        let wordings: Vec<_> = cards.iter().map(|(card, _)| &card.wording).collect();
        let Some(aids) = self.aids else { return Ok(rank_texts(self.wish.query, &wordings, &[])) };
        let mut cosines = aids.known_likeness(cards.iter().map(|(card, _)| card.key));
        // A server has embedded what would take this brief too long.
        if let Some(similar) = &aids.similar
            && cosines.iter().filter(|it| it.is_none()).count() > MAX_UNEMBEDDED
            && let Some(Ok(Some(database))) =
                view.state().record().map(|it| self.context.services.database(it))
        {
            let ids = Vec::from_iter(cards.iter().map(|(card, _)| card.id));
            let ranked = database.rank(&ids, Some(similar.query())).unwrap_or_default();
            for (cosine, id) in cosines.iter_mut().zip(&ids) {
                *cosine = cosine.or_else(|| ranked.get(id)?.cosine);
            }
        }
        let new = (0..cosines.len()).rev().filter(|&at| cosines[at].is_none()).take(MAX_UNEMBEDDED);
        let new =
            new.filter_map(|at| Some((at, view.state().entry(cards[at].0.id)?.proposal.text)));
        let new: Vec<_> = new.collect();
        let read = Texts::read(view, new.iter().map(|(_, text)| *text))?;
        let texts: Vec<_> =
            new.iter().map(|(_, text)| read.get(*text).unwrap_or_default()).collect();
        for ((at, _), cosine) in
            new.iter().zip(aids.likeness(&Vec::from_iter(texts.iter().map(String::as_str))))
        {
            cosines[*at] = cosine;
        }
        Ok(rank_texts(self.wish.query, &wordings, &cosines))
    }

    fn why(&self, entry: &EntryView, binding: &Binding, score: TextScore) -> Vec<String> {
        let covers = binding.scope.coverage();
        let covered = match self.places.iter().find(|place| covers(place)).map(|it| &it.scope) {
            Some(Scope::Root) => "is for the whole repository".to_owned(),
            Some(scope) => format!("covers {scope}"),
            None => format!("followed its code from {}", binding.scope),
        };
        let others = [
            (entry.always, "was ratified to come first"),
            (score.words > 0.0, "has words of the task"),
            (score.meaning > 0.0, "is near the task in meaning"),
        ];
        [covered]
            .into_iter()
            .chain(others.iter().filter(|it| it.0).map(|it| it.1.to_owned()))
            .collect()
    }

    /// Adds the notes and personal entries, less those that are ratified by now.
    pub(super) fn add_private(&self, knowledge: &mut Knowledge) {
        let [mut notes, mut personal] =
            [(Keeper::Clone, "notes"), (Keeper::Person, "personal entries")].map(
                |(keeper, what)| {
                    or_gap(self.kept(keeper), &format!("The file of {what}"), &mut knowledge.gaps)
                        .unwrap_or_default()
                },
            );
        let is_ratified = |id| {
            knowledge.entries.iter().any(|known| known.entry.id == id)
                || knowledge.crowded_out.contains(&id)
        };
        notes.retain(|note| !is_ratified(note.id));
        personal.retain(|note| !is_ratified(note.id));
        (knowledge.notes, knowledge.personal) = (notes, personal);
    }

    fn kept(&self, keeper: Keeper) -> Result<Vec<NoteView>, Error> {
        let notes = Notes::read(self.context, keeper)?;
        // A personal entry is about no code of this project, so it cannot be stale here.
        let own = notes.all().filter(|_| keeper == Keeper::Clone);
        let comparison = Comparison::of(self.tree, &notes, own)?;
        let is_here = |scope: &Scope| {
            (!self.is_narrow || *scope != Scope::Root) && self.places.iter().any(scope.coverage())
        };
        let covering = notes.all().filter(|note| comparison.scopes_now(*note).iter().any(is_here));
        let views = covering.map(|note| NoteView::new(&notes, note, &comparison));
        let views = views.collect::<Result<Vec<_>, _>>()?;
        let wordings: Vec<_> = views.iter().map(|note| Wording::of(&note.text)).collect();
        let scores = rank_texts(self.wish.query, &Vec::from_iter(&wordings), &[]);
        let mut ranked: Vec<_> = scores.into_iter().zip(views).collect();
        ranked.sort_by(|(a, _), (b, _)| b.total().total_cmp(&a.total()));
        ranked.sort_by_key(|(_, note)| Reverse(note.always));
        Ok(ranked.into_iter().map(|(_, note)| note).collect())
    }
}

fn gaps(Bound { gone, expired, unfollowed, .. }: &Bound) -> Vec<String> {
    let named = gone.iter().take(MAX_NAMED_GONE).map(|(id, scope)| {
        let id = id.short();
        format!("Ratified entry {id} was for {scope}, which is gone: `tenet knowledge show {id}`.")
    });
    let mut gaps: Vec<_> = named.collect();
    if let more @ 1.. = gone.len().saturating_sub(MAX_NAMED_GONE) + unfollowed {
        let more = counted(more, "more ratified entry");
        gaps.push(format!(
            "Code near here has moved or gone from under {more}: `tenet knowledge stale --all`."
        ));
    }
    if !expired.is_empty() {
        let expired = counted(expired.len(), "ratified entry");
        gaps.push(format!("Left out as expired: {expired}. See `tenet knowledge stale`."));
    }
    gaps
}
