//! Words that no file has, and that are one slip away from a word that some do.

use tenet_graph::{Index, Term, words};

/// A shorter word is one slip away from too many others. Only swapped letters are mended in it.
const MIN_LETTERS: usize = 7;
const LETTERS: std::ops::RangeInclusive<usize> = 5..=30;
const VOWELS: [char; 5] = ['a', 'e', 'i', 'o', 'u'];
/// Terms are stems, so a file is read to see that it has the very word. This many are tried.
const MAX_READ: usize = 4;

/// Of the words one edit away, the one that most passages hold.
pub(super) fn correction(index: &Index, word: &str) -> Option<String> {
    if !word.bytes().all(|byte| byte.is_ascii_alphabetic()) || !LETTERS.contains(&word.len()) {
        return None;
    }
    let mut stems = Vec::<(Term, Vec<String>)>::new();
    for edit in edits(&word.to_ascii_lowercase()) {
        let term = Term::word(&edit);
        match stems.iter_mut().find(|(known, _)| *known == term) {
            Some((_, spellings)) => spellings.push(edit),
            None if index.holds(term) => stems.push((term, vec![edit])),
            None => {}
        }
    }
    let mut held: Vec<_> =
        stems.into_iter().map(|(term, all)| (index.postings(term), all)).collect();
    held.sort_by_key(|(postings, _)| std::cmp::Reverse(postings.len()));
    held.into_iter().take(2).find_map(|(mut postings, spellings)| {
        postings.sort_by_key(|posting| (posting.file_words, posting.file));
        postings.dedup_by_key(|posting| posting.file);
        postings.iter().take(MAX_READ).find_map(|posting| {
            let source = index.source(posting.file);
            let mut parts = words::words(&source).flat_map(|(_, word)| words::parts(word));
            parts
                .find_map(|part| spellings.iter().find(|it| it.eq_ignore_ascii_case(part)).cloned())
        })
    })
}

/// Two letters swapped, one too many, one too few, or a wrong vowel. People seldom slip on the
/// first letter, and a change there, or of a consonant, mostly makes another word.
fn edits(word: &str) -> Vec<String> {
    let mut edits = Vec::new();
    for at in 1..=word.len() {
        let (before, after) = word.split_at(at);
        edits.extend(after.get(2..).map(|rest| [before, &after[1..2], &after[..1], rest].concat()));
        if word.len() + 1 >= MIN_LETTERS {
            edits.extend(('a'..='z').map(|letter| format!("{before}{letter}{after}")));
        }
        let Some(rest) = after.get(1..).filter(|_| word.len() >= MIN_LETTERS) else { continue };
        edits.push([before, rest].concat());
        if after.starts_with(VOWELS) {
            edits.extend(VOWELS.map(|vowel| format!("{before}{vowel}{rest}")));
        }
    }
    edits
}
