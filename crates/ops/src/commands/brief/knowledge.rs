use tenet_graph::Index;
use tenet_search::{Query, rank_texts};
use tenet_state::{EntryStatus, Place, Scope};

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
    query: &Query,
) -> Result<Vec<EntryView>, Error> {
    let mut entries = record.state().entries();
    entries.retain(|entry| {
        entry.status == EntryStatus::Ratified && places.iter().any(entry.proposal.scope.coverage())
    });
    let texts = record.texts(entries.iter().map(|entry| entry.proposal.text))?;
    let comparison = Comparison::in_index(context, index, &entries);
    let views: Vec<_> = entries.iter().map(|it| EntryView::new(it, &texts, &comparison)).collect();

    let words = |it: &EntryView| format!("{} {}", it.text.as_deref().unwrap_or_default(), it.scope);
    let words: Vec<_> = views.iter().map(words).collect();
    let scores = rank_texts(query, words.iter().map(String::as_str));
    let depth = |scope: &Scope| std::iter::successors(scope.parent(), Scope::parent).count();
    let depths = entries.iter().map(|entry| depth(&entry.proposal.scope));
    let mut ranked: Vec<_> = views.into_iter().zip(scores).zip(depths).collect();
    // Among equals the narrower scope says more, and then the older entry stays ahead.
    ranked.sort_by(|((a, a_score), a_depth), ((b, b_score), b_depth)| {
        b.always.cmp(&a.always).then(b_score.total_cmp(a_score)).then(b_depth.cmp(a_depth))
    });
    Ok(ranked.into_iter().map(|((view, _), _)| view).collect())
}
