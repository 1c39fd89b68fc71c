use tenet_graph::Index;
use tenet_search::{TextScore, rank_texts};
use tenet_state::{Entry, EntryStatus, Place, Scope};

use super::answer::Known;
use super::code::Wish;
use crate::aids::Aids;
use crate::freshness::Comparison;
use crate::record::Record;
use crate::views::EntryView;
use crate::{Context, Error};

/// The ratified entries that cover one of `places`, in order of rank.
pub(super) fn covering(
    context: &Context,
    index: &Index,
    record: &Record,
    places: &[Place],
    wish: &Wish,
    aids: &Aids,
) -> Result<Vec<Known>, Error> {
    let mut entries = record.state().entries();
    entries.retain(|entry| {
        entry.status == EntryStatus::Ratified && places.iter().any(entry.proposal.scope.coverage())
    });
    let texts = record.texts(entries.iter().map(|entry| entry.proposal.text))?;
    let comparison = Comparison::in_index(context, index, &entries);
    let views: Vec<_> = entries.iter().map(|it| EntryView::new(it, &texts, &comparison)).collect();

    let words = |it: &EntryView| format!("{} {}", it.text.as_deref().unwrap_or_default(), it.scope);
    let words: Vec<_> = views.iter().map(words).collect();
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    let bare: Vec<_> = views.iter().map(|it| it.text.as_deref().unwrap_or_default()).collect();
    let scores = rank_texts(wish.query, &words, &aids.likeness(&bare));
    let mut ranked: Vec<_> = views.into_iter().zip(scores).zip(entries).collect();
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
