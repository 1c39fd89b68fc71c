const MAX_SUGGESTIONS: usize = 3;

/// The names that one of `typed` is closest to, if it could be a slip for them. Leaving out the
/// start of a name, up to a `separator`, counts as one slip.
pub(super) fn nearest<'a>(
    typed: &[String],
    names: impl IntoIterator<Item = &'a str>,
    separator: char,
) -> Vec<String> {
    let typed: Vec<_> = typed.iter().map(|typed| typed.to_lowercase()).collect();
    let scored = names.into_iter().filter_map(|name| {
        let lower = name.to_lowercase();
        let endings = lower.match_indices(separator).map(|(at, _)| (1, &lower[at + 1..]));
        let costs = endings.chain([(0, lower.as_str())]).flat_map(|(penalty, ending)| {
            typed.iter().filter_map(move |typed| Some(slips(typed, ending)? + penalty))
        });
        Some((costs.min()?, name))
    });
    let scored: Vec<_> = scored.collect();
    let least = scored.iter().map(|(cost, _)| *cost).min();
    let best = scored.iter().filter(|(cost, _)| Some(*cost) == least);
    best.take(MAX_SUGGESTIONS).map(|(_, name)| (*name).to_owned()).collect()
}

fn slips(typed: &str, name: &str) -> Option<usize> {
    let length = typed.chars().count();
    let most = (length / 3).clamp(1, 4);
    let close = length.abs_diff(name.chars().count()) <= most;
    close.then(|| strsim::osa_distance(typed, name)).filter(|&slips| slips <= most)
}

pub(super) fn did_you_mean(near: &[String], otherwise: &str) -> String {
    if near.is_empty() {
        otherwise.to_owned()
    } else {
        format!("Did you mean `{}`?", near.join("` or `"))
    }
}
