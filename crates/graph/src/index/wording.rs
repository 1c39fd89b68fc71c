use crate::words;

/// A text's words in their order, which the inverted index does not keep.
pub struct Wording {
    spellings: Box<[Spelling]>,
    /// For each line, how many words come before it.
    line_starts: Box<[u32]>,
}

/// A word's hash, blind to the case of ASCII letters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Spelling(pub u32);

impl Spelling {
    pub fn of(word: &str) -> Self {
        // FNV-1a, since most words are shorter than a faster hash's first block.
        let step =
            |sum: u64, byte: u8| (sum ^ u64::from(byte | 0x20)).wrapping_mul(0x100_0000_01b3);
        let sum = word.bytes().fold(0xcbf2_9ce4_8422_2325, step);
        Self((sum ^ sum >> 32) as u32)
    }
}

impl Wording {
    pub(super) fn of(text: &str) -> Self {
        let (mut spellings, mut line_starts) = (Vec::new(), Vec::new());
        for line in text.split('\n') {
            line_starts.push(spellings.len() as u32);
            spellings.extend(words::words(line).map(|(_, word)| Spelling::of(word)));
        }
        Self { spellings: spellings.into(), line_starts: line_starts.into() }
    }

    pub fn spellings(&self) -> &[Spelling] {
        &self.spellings
    }

    /// The line, from 1, of the word at this place.
    pub fn line_of(&self, word: usize) -> u32 {
        self.line_starts.partition_point(|&start| start as usize <= word) as u32
    }

    pub(super) fn size_bytes(&self) -> usize {
        size_of_val(&*self.spellings) + size_of_val(&*self.line_starts)
    }
}
