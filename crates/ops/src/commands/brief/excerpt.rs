//! Which lines to show of a piece of code that is too long to show whole.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use tenet_graph::Term;
use tenet_graph::words::{terms, words};

const MAX_LINE_CHARS: usize = 200;
/// How many lines, from that of its name, a symbol keeps before the part that matches the task.
const HEAD_LINES: usize = 3;
/// A line that names another piece of the brief is what ties the two together.
const LINK_WEIGHT: usize = 20;
const FOCUS_WEIGHT: usize = 1_000;

/// What makes a line worth showing.
pub(super) struct Interest<'a> {
    terms: BTreeSet<Term>,
    /// Of the symbols that rank higher.
    pub(super) names: BTreeSet<&'a str>,
    /// For each word that was met, those of its terms that the task has.
    shared: FxHashMap<String, Vec<Term>>,
}

impl Interest<'_> {
    pub(super) fn new(task: &str) -> Self {
        let terms = words(task).flat_map(|(_, word)| terms(word)).collect();
        Self { terms, names: BTreeSet::new(), shared: FxHashMap::default() }
    }

    fn weight(&mut self, line: &str) -> usize {
        let (mut matches, mut is_link) = (BTreeSet::<Term>::new(), false);
        for (_, word) in words(line) {
            is_link |= self.names.contains(word);
            if let Some(shared) = self.shared.get(word) {
                matches.extend(shared);
                continue;
            }
            let mut shared = terms(word);
            shared.retain(|term| self.terms.contains(term));
            matches.extend(&shared);
            self.shared.insert(word.to_owned(), shared);
        }
        // Squared, so that one line with three of the words outweighs three lines with one each.
        matches.len().pow(2) + if is_link { LINK_WEIGHT } else { 0 }
    }
}

pub(super) struct SourceLine {
    pub(super) number: u32,
    pub(super) text: String,
    pub(super) fingerprint: u64,
    /// How much it has to do with the task.
    pub(super) weight: usize,
}

impl SourceLine {
    pub(super) fn new(number: u32, text: &str, interest: &mut Interest) -> Self {
        let text = match text.char_indices().nth(MAX_LINE_CHARS) {
            Some((end, _)) => format!("{} …", &text[..end]),
            None => text.to_owned(),
        };
        Self { number, weight: interest.weight(&text), text, fingerprint: 0 }
    }

    pub(super) fn focus(&mut self) {
        self.weight += FOCUS_WEIGHT;
    }
}

/// At most `count` lines: a few from `anchor` on, and the stretch after them that best fits the
/// task.
pub(super) fn select(lines: &[SourceLine], anchor: u32, count: usize) -> Vec<&SourceLine> {
    if lines.len() <= count {
        return lines.iter().collect();
    }
    let start = lines.partition_point(|line| line.number < anchor).min(lines.len() - 1);
    if lines.len() - start <= count {
        // Only what leads up to the name is too long, such as a doc comment. Keep its end.
        return lines[lines.len() - count..].iter().collect();
    }
    let (head, rest) = lines[start..].split_at(HEAD_LINES.min(count));
    let length = count - head.len();
    if length == 0 {
        return head.iter().collect();
    }
    let mut sums = vec![0];
    rest.iter().for_each(|line| sums.push(sums[sums.len() - 1] + line.weight));
    let weights: Vec<_> = sums.windows(length + 1).map(|sums| sums[length] - sums[0]).collect();
    let most = weights.iter().max();
    let first = weights.iter().position(|weight| Some(weight) == most).unwrap_or_default();
    // Of equal stretches, take one that joins the head, or else one with the match in its middle.
    let equals = weights[first..].iter().take_while(|weight| Some(*weight) == most).count();
    let first = if first == 0 { 0 } else { first + equals / 2 };
    head.iter().chain(&rest[first..][..length]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(anchor: u32, count: usize, expected: &[u32]) {
        let mut wanted = Interest::new("rotate the token");
        let text = |number| if number == 30 { "rotate_token()" } else { "pass" };
        let lines: Vec<_> = (1..=40).map(|n| SourceLine::new(n, text(n), &mut wanted)).collect();
        let numbers: Vec<_> = select(&lines, anchor, count).iter().map(|it| it.number).collect();
        assert_eq!(numbers, expected);
    }

    #[test]
    fn a_long_symbol_shows_its_head_and_what_matches() {
        check(2, 6, &[2, 3, 4, 29, 30, 31]);
        check(2, 1, &[2]);
    }

    #[test]
    fn a_long_comment_gives_way_to_the_code_under_it() {
        check(38, 5, &[36, 37, 38, 39, 40]);
    }
}
