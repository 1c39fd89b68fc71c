//! Text to the tokens of an uncased BERT.

use rustc_hash::FxHashMap;
use unicode_general_category::{GeneralCategory, get_general_category};
use unicode_normalization::UnicodeNormalization;

const UNKNOWN: TokenId = TokenId(100);
const OPENING: TokenId = TokenId(101);
const CLOSING: TokenId = TokenId(102);
const MAX_WORD_CHARS: usize = 100;

/// A line of the vocabulary.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct TokenId(pub(super) u16);

pub(super) struct Vocabulary {
    /// Pieces that can start a word.
    starts: FxHashMap<Box<str>, TokenId>,
    /// Pieces that go on from another, without their `##`.
    sequels: FxHashMap<Box<str>, TokenId>,
}

impl Vocabulary {
    pub(super) fn new(lines: &str) -> Self {
        let (mut starts, mut sequels) = (FxHashMap::default(), FxHashMap::default());
        for (line, id) in lines.lines().zip((0..=u16::MAX).map(TokenId)) {
            match line.strip_prefix("##") {
                Some(piece) => sequels.insert(piece.into(), id),
                None => starts.insert(line.into(), id),
            };
        }
        Self { starts, sequels }
    }

    /// At most `most`, with the two that mark the ends.
    pub(super) fn tokens(&self, text: &str, most: usize) -> Vec<TokenId> {
        let text = spaced(text);
        let pieces = text.split_whitespace();
        let pieces = pieces.flat_map(|word| self.pieces(word).unwrap_or_else(|| vec![UNKNOWN]));
        [OPENING].into_iter().chain(pieces.take(most - 2)).chain([CLOSING]).collect()
    }

    /// The longest piece first. `None` if any part of the word has none.
    fn pieces(&self, mut word: &str) -> Option<Vec<TokenId>> {
        if word.chars().count() > MAX_WORD_CHARS {
            return None;
        }
        let mut pieces = Vec::new();
        while !word.is_empty() {
            let known = if pieces.is_empty() { &self.starts } else { &self.sequels };
            let mut ends = (1..=word.len()).rev();
            let (end, &id) = ends.find_map(|end| Some((end, known.get(word.get(..end)?)?)))?;
            pieces.push(id);
            word = &word[end..];
        }
        Some(pieces)
    }
}

/// In lower case and without accents, with space around each mark and each Han character.
fn spaced(text: &str) -> String {
    use GeneralCategory::*;
    let mut spaced = String::new();
    for letter in text.nfd().flat_map(char::to_lowercase) {
        let stands_alone = match get_general_category(letter) {
            _ if matches!(letter, '\t' | '\n' | '\r') => false,
            _ if letter == char::REPLACEMENT_CHARACTER => continue,
            Control | Format | PrivateUse | NonspacingMark => continue,
            ConnectorPunctuation | DashPunctuation | OpenPunctuation | ClosePunctuation
            | InitialPunctuation | FinalPunctuation | OtherPunctuation => true,
            _ => letter.is_ascii_punctuation() || is_han(letter),
        };
        if stands_alone { spaced.extend([' ', letter, ' ']) } else { spaced.push(letter) }
    }
    spaced
}

fn is_han(letter: char) -> bool {
    matches!(letter, '\u{3400}'..='\u{4dbf}' | '\u{4e00}'..='\u{9fff}' | '\u{f900}'..='\u{faff}')
        || matches!(letter, '\u{20000}'..='\u{2ceaf}' | '\u{2f800}'..='\u{2fa1f}')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ids(text: &str, most: usize) -> Vec<u16> {
        let vocabulary = Vocabulary::new("re\nretry\n##ing\n##in\ncafe\n.\n中\n");
        vocabulary.tokens(text, most).iter().map(|token| token.0).collect()
    }

    #[test]
    fn the_longest_piece_wins_and_a_word_with_an_unknown_part_is_unknown() {
        assert_eq!(
            ids("Retrying\nCAFÉ.中 re\u{200b}try retryx", 64),
            [101, 1, 2, 4, 5, 6, 1, 100, 102]
        );
    }

    #[test]
    fn a_cut_text_keeps_its_closing_token() {
        assert_eq!(ids("retrying cafe", 3), [101, 1, 102]);
        assert_eq!(ids("", 3), [101, 102]);
    }
}
