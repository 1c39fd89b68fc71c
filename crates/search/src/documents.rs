//! A manual is written in a task's words, so its sections would fill an answer that needs code.

use tenet_graph::{FileId, Index, Language, Place};

use crate::score::Rank;

/// What a section keeps of its score for each better one of its file.
const PER_BETTER_SECTION: f32 = 0.75;
/// The discount stops growing here, so that the sections of a long file stay in order.
const MAX_COUNTED: i32 = 4;

pub(crate) fn is_document(index: &Index, file: FileId) -> bool {
    matches!(index.language(file), Language::Format(format) if format.is_document())
}

/// Leaves each document's best section as it is, and lowers the rest.
pub(crate) fn thin_sections(index: &Index, places: &mut [(Place, Rank)]) {
    places.sort_unstable_by_key(|(place, _)| *place);
    let files = places.chunk_by_mut(|(a, _), (b, _)| a.file == b.file);
    for sections in files.filter(|all| all.len() > 1 && is_document(index, all[0].0.file)) {
        sections.sort_by(|(_, a), (_, b)| b.total.total_cmp(&a.total));
        for (better, (_, rank)) in (0..).zip(sections) {
            let share = PER_BETTER_SECTION.powi(MAX_COUNTED.min(better));
            (rank.total, rank.by_words) = (share * rank.total, share * rank.by_words);
        }
    }
}
