use tenet_graph::Index;
use tenet_replica::View;
use tenet_search::{TextScore, rank_texts};
use tenet_state::{Entry, Place, Scope};

use super::answer::Known;
use super::code::Wish;
use crate::aids::Aids;
use crate::freshness::{Comparison, pins_of};
use crate::local::notes::Notes;
use crate::record::Texts;
use crate::views::{EntryView, NoteView};
use crate::{Context, Error};

/// The ratified entries that cover one of `places`, in order of rank.
pub(super) fn covering(
    context: &Context,
    index: &Index,
    view: &View,
    places: &[Place],
    wish: &Wish,
    aids: &Aids,
) -> Result<Vec<Known>, Error> {
    let entries = view.state().covering(places);
    let texts = Texts::read(view, entries.iter().map(|entry| entry.proposal.text))?;
    let comparison = Comparison::in_index(context, index, &pins_of(&entries));
    let views: Vec<_> = entries.iter().map(|it| EntryView::new(it, &texts, &comparison)).collect();

    let words = |it: &EntryView| format!("{} {}", it.text.as_deref().unwrap_or_default(), it.scope);
    let words: Vec<_> = views.iter().map(words).collect();
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    let bare: Vec<_> = views.iter().map(|it| it.text.as_deref().unwrap_or_default()).collect();
    let scores = rank_texts(wish.query, &words, &aids.likeness(&bare));
    let mut ranked: Vec<_> = views.into_iter().zip(scores).zip(&entries).collect();
    // Among equals the narrower scope says more, and then the older entry stays ahead.
    let depth =
        |entry: &Entry| std::iter::successors(entry.proposal.scope.parent(), Scope::parent).count();
    ranked.sort_by(|((a, a_score), a_entry), ((b, b_score), b_entry)| {
        let by_score = b_score.total().total_cmp(&a_score.total());
        b.always.cmp(&a.always).then(by_score).then_with(|| depth(b_entry).cmp(&depth(a_entry)))
    });
    let known = ranked.into_iter().map(|((view, score), entry)| Known {
        why: if wish.explain { why(entry, places, score) } else { Vec::new() },
        entry: view,
    });
    Ok(known.collect())
}

/// The notes that cover one of `places`, in order of rank, less those that are ratified by now.
pub(super) fn notes(
    context: &Context,
    index: &Index,
    places: &[Place],
    wish: &Wish,
    entries: &[Known],
) -> Result<Vec<NoteView>, Error> {
    let notes = Notes::read(context)?;
    let covering = notes.all().filter(|note| places.iter().any(note.scope.coverage()));
    let covering = covering.filter(|note| entries.iter().all(|known| known.entry.id != note.id()));
    let covering: Vec<_> = covering.collect();
    let pins: Vec<_> = covering.iter().flat_map(|note| &note.pins).collect();
    let comparison = Comparison::in_index(context, index, &pins);
    let views = covering.iter().map(|note| NoteView::new(&notes, note, &comparison));
    let views = views.collect::<Result<Vec<_>, _>>()?;
    let texts: Vec<_> = views.iter().map(|note| note.text.as_str()).collect();
    let mut ranked: Vec<_> = rank_texts(wish.query, &texts, &[]).into_iter().zip(views).collect();
    ranked.sort_by(|(a_score, a), (b_score, b)| {
        b.always.cmp(&a.always).then(b_score.total().total_cmp(&a_score.total()))
    });
    Ok(ranked.into_iter().map(|(_, note)| note).collect())
}

fn why(entry: &Entry, places: &[Place], score: TextScore) -> Vec<String> {
    let covers = entry.proposal.scope.coverage();
    let covered = places.iter().find(|place| covers(place)).map(|place| match &place.scope {
        Scope::Root => "is for the whole repository".to_owned(),
        scope => format!("covers {scope}"),
    });
    let others = [
        (entry.proposal.always, "was ratified to come first"),
        (score.words > 0.0, "has words of the task"),
        (score.meaning > 0.0, "is near the task in meaning"),
    ];
    covered.into_iter().chain(others.iter().filter(|it| it.0).map(|it| it.1.to_owned())).collect()
}
