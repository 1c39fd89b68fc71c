//! Text to terms, the same way for files and for queries.

use std::borrow::Cow;
use std::cell::RefCell;

use rust_stemmers::{Algorithm, Stemmer};
use serde::{Deserialize, Serialize};
use unicode_normalization::char::is_combining_mark;
use unicode_normalization::{UnicodeNormalization, is_nfc};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Longer runs of letters are hashes and encoded data.
const MAX_WORD_BYTES: usize = 80;
const KEPT_STEMS: usize = 1 << 14;

/// A key of the inverted index. Only its hash is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(pub(crate) u64);

/// Half of a [`Term`], where many are kept and a rare collision costs nothing.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    bytemuck::Pod,
    bytemuck::Zeroable,
)]
#[repr(transparent)]
pub struct ShortTerm([u8; 4]);

impl Term {
    /// Held by each file that imports or links to another.
    pub(crate) const IMPORTS: Self = Self(1 << 63);

    fn of(namespace: u64, text: &str) -> Self {
        // XXH3 only XORs a short text with its seed, so under near seeds two names would collide.
        Self(xxh3_64_with_seed(text.as_bytes(), namespace.wrapping_mul(0x9e37_79b9_7f4a_7c15)))
    }

    /// One word, whatever its letter case, ending and Unicode form.
    pub fn word(word: &str) -> Self {
        if !word.is_ascii() {
            let lower = word.to_lowercase();
            let composed = if is_nfc(&lower) { lower } else { lower.nfc().collect() };
            return Self::of(0, &composed);
        }
        let lower: Cow<_> = if word.bytes().any(|byte| byte.is_ascii_uppercase()) {
            word.to_ascii_lowercase().into()
        } else {
            word.into()
        };
        // The stemmer is slow, and changes only words that end in one of these letters.
        if lower.len() <= 3
            || !lower.ends_with(['c', 'd', 'e', 'g', 'i', 'l', 'm', 'n', 'r', 's', 't', 'y'])
        {
            return Self::of(0, &lower);
        }
        thread_local! {
            /// Each word as it is written, with its stem, until another takes its place.
            static STEMS: RefCell<Vec<(u64, u64)>> = RefCell::new(vec![(0, 0); KEPT_STEMS]);
        }
        let Self(written) = Self::of(0, &lower);
        STEMS.with_borrow_mut(|stems| {
            let known = &mut stems[written as usize % KEPT_STEMS];
            if known.0 != written {
                *known =
                    (written, Self::of(0, &Stemmer::create(Algorithm::English).stem(&lower)).0);
            }
            Self(known.1)
        })
    }

    pub fn short(self) -> ShortTerm {
        ShortTerm((self.0 as u32).to_le_bytes())
    }

    /// Held by each symbol of exactly this name.
    pub fn defines(name: &str) -> Self {
        Self::of(1, name)
    }

    /// Held by each file with a site of this name.
    pub(crate) fn mentions(name: &str) -> Self {
        Self::of(2, name)
    }

    /// Held by each file that adds members to a type of this name.
    pub(crate) fn extends(name: &str) -> Self {
        Self::of(3, name)
    }
}

/// Each identifier, word or number of `text`, with its offset.
pub fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = run_end(text, at, false);
        at = run_end(text, start, true);
        (start < at).then(|| (start, &text[start..at]))
    })
}

/// Where the letters that start at `at` end, or the characters that are no letters.
#[inline(always)]
fn run_end(text: &str, mut at: usize, of_letters: bool) -> usize {
    const ASCII_LETTERS: u128 = 0x07ff_fffe_87ff_fffe_03ff_0000_0000_0000;
    while let Some(&byte) = text.as_bytes().get(at) {
        let (width, is_letter) = match byte {
            ..0x80 => (1, ASCII_LETTERS >> byte & 1 == 1),
            _ => text[at..]
                .chars()
                .next()
                .map_or((1, false), |other| (other.len_utf8(), is_letter(other))),
        };
        if is_letter != of_letters {
            break;
        }
        at += width;
    }
    at
}

/// The tables of Unicode are slow, so the commonest scripts go first.
fn is_letter(other: char) -> bool {
    matches!(other, '\u{f8}'..='\u{2af}' | '\u{400}'..='\u{481}' | '\u{4e00}'..='\u{9fff}')
        || is_combining_mark(other)
        || other.is_alphanumeric()
}

/// The terms of one word: each of its [`parts`], and then the whole if there are several.
pub fn terms(word: &str) -> Vec<Term> {
    let parts = parts(word);
    let mut terms: Vec<_> =
        parts.iter().filter(|part| part.len() > 1).map(|part| Term::word(part)).collect();
    if parts.len() > 1 && !word.chars().any(is_unspaced) {
        terms.push(Term::word(&parts.concat()));
    }
    terms
}

/// Splits at underscores and changes of case: `parseHTTP_body` is `parse`, `HTTP` and `body`.
/// Scripts that put no space between words give each pair of neighbouring characters.
pub fn parts(word: &str) -> Vec<&str> {
    if word.len() > MAX_WORD_BYTES && word.is_ascii() {
        return Vec::new();
    }
    let mut parts = Vec::new();
    let mut start = 0;
    let mut before = '_';
    let mut letters = word.char_indices().peekable();
    while let Some((at, letter)) = letters.next() {
        let after = letters.peek().map_or('_', |&(_, after)| after);
        let opens_word = letter.is_uppercase() && (!before.is_uppercase() || after.is_lowercase());
        if letter == '_' || opens_word || is_unspaced(letter) {
            parts.push(&word[start..at]);
            start = if opens_word { at } else { at + letter.len_utf8() };
        }
        if is_unspaced(letter) && is_unspaced(after) {
            parts.push(&word[at..start + after.len_utf8()]);
        } else if is_unspaced(letter) && !is_unspaced(before) {
            parts.push(&word[at..start]);
        }
        before = letter;
    }
    parts.push(&word[start..]);
    parts.retain(|part| !part.is_empty());
    parts
}

/// Thai, Lao, Myanmar, Khmer, kana and Han.
pub fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}')
        || matches!(letter, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{20000}'..='\u{3134f}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identifiers_split_at_case_and_underscores() {
        assert_eq!(parts("parseHTTP_body"), ["parse", "HTTP", "body"]);
        assert_eq!(parts("__XMLHttpRequest2"), ["XML", "Http", "Request2"]);
        assert_eq!(parts("МаршрутПути"), ["Маршрут", "Пути"]);
        assert_eq!(parts("get在庫数量"), ["get", "在庫", "庫数", "数量"]);
    }

    #[test]
    fn spellings_of_one_name_share_their_terms() {
        assert_eq!(terms("rotate_token"), terms("RotateToken"));
        assert_eq!(terms("rotated"), terms("rotate"));
        assert_eq!(terms("caf\u{e9}"), terms(words("cafe\u{301}").next().unwrap().1));
        assert!(terms("QuerySet").contains(&Term::word("queryset")));
    }

    #[test]
    fn short_names_have_a_term_of_their_own_in_each_namespace() {
        let letters = || 'a'..='z';
        let pairs = letters().flat_map(|a| letters().map(move |b| format!("{a}{b}")));
        let names = pairs.flat_map(|pair| letters().map(move |last| format!("{pair}{last}")));
        let kinds = [Term::word, Term::defines, Term::mentions, Term::extends];
        let terms = names.flat_map(|name| kinds.map(|term| term(&name)));
        assert_eq!(std::collections::BTreeSet::from_iter(terms).len(), 4 * 26 * 26 * 26);
    }

    #[test]
    fn the_ascii_letters_are_those_of_identifiers() {
        for letter in '\0'..='\x7f' {
            let is_word = words(&letter.to_string()).count() == 1;
            assert_eq!(is_word, letter.is_ascii_alphanumeric() || letter == '_', "{letter:?}");
        }
    }

    #[test]
    fn words_carry_their_offsets() {
        assert_eq!(words("a.b_c — été").collect::<Vec<_>>(), [(0, "a"), (2, "b_c"), (10, "été")]);
    }
}
