use std::hash::BuildHasher;

use bytemuck::{Pod, Zeroable};
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};
use tenet_syntax::Language;

use super::checked::{Bytes, Checked};
use super::posting::{self, Hits};
use crate::Term;

/// A file's content and language, hashed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct BlobKey([u8; 16]);

impl BlobKey {
    pub(crate) fn of(language: Language, bytes: &[u8]) -> Self {
        Self(
            xxhash_rust::xxh3::xxh3_128_with_seed(bytes, FxBuildHasher.hash_one(language))
                .to_le_bytes(),
        )
    }
}

/// Where each table starts. It stands at the start of the file.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Header {
    pub(super) blob_count: u32,
    pub(super) term_count: u32,
    pub(super) blobs: u32,
    pub(super) passages: u32,
    /// The hashes, in order.
    pub(super) terms: u32,
    /// For each term where its postings start, and then where the last ones end.
    pub(super) posting_starts: u32,
    pub(super) postings: u32,
    pub(super) facts: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Blob {
    pub(crate) key: BlobKey,
    pub(super) facts_start: u32,
    pub(crate) facts_len: u32,
    /// The first is the text outside every symbol. One for each symbol follows, in order.
    pub(crate) first_passage: u32,
    pub(crate) passages: u32,
    pub(crate) words: u32,
    /// Those of its words that are in symbols.
    pub(crate) symbol_words: u32,
    pub(crate) has_problem: u32,
}

/// A symbol's own text without that of the symbols in it, or a file's text outside all symbols.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Passage {
    pub(crate) slot: u32,
    pub words: u16,
    /// How many terms the symbol's name has.
    pub name_terms: u8,
    pub(crate) flags: u8,
}

impl Passage {
    pub(crate) const TEST: u8 = 1;
    pub(crate) const PART: u8 = 2;
    // With these, namesakes are sifted without a read of their files' facts.
    pub(crate) const METHOD: u8 = 4;
    /// At the top level of its file.
    pub(crate) const FUNCTION: u8 = 8;
    pub(crate) const MACRO: u8 = 16;
    pub(crate) const PRIVATE: u8 = 32;

    pub fn is_test(self) -> bool {
        self.flags & Self::TEST != 0
    }

    /// A field or a variant, whose text counts as its parent's.
    pub fn is_part(self) -> bool {
        self.flags & Self::PART != 0
    }
}

/// A read that gives `None` has found damage, which [`Self::is_damaged`] then reports.
pub(crate) struct Segment {
    pub(crate) id: u64,
    bytes: Checked,
    header: Header,
}

impl Segment {
    pub(super) fn new(id: u64, bytes: Bytes) -> Option<Self> {
        let bytes = Checked::new(bytes)?;
        Some(Self { id, header: bytes.row(0, 0)?, bytes })
    }

    pub(crate) fn unsaved(writer: super::SegmentWriter) -> Self {
        let (id, bytes) = writer.finish();
        Self::new(id, Bytes::Owned(bytes)).expect("a new segment is whole")
    }

    pub(crate) fn size_bytes(&self) -> usize {
        self.bytes.len()
    }

    pub(crate) fn is_damaged(&self) -> bool {
        self.bytes.is_damaged()
    }

    /// Reads every page, to find damage that no query has met yet.
    pub(crate) fn verify(&self) -> bool {
        let is_sound = self.bytes.get(0..self.bytes.len()).is_some();
        self.release_pages();
        is_sound
    }

    pub(crate) fn release_pages(&self) {
        self.bytes.release_pages();
    }

    pub(crate) fn blob_count(&self) -> u32 {
        self.header.blob_count
    }

    pub(crate) fn blob(&self, slot: u32) -> Option<Blob> {
        self.bytes.row(self.header.blobs, slot as usize)
    }

    pub(crate) fn blobs(&self) -> impl Iterator<Item = (u32, Blob)> {
        (0..self.blob_count()).map_while(|slot| Some((slot, self.blob(slot)?)))
    }

    pub(crate) fn passage(&self, number: u32) -> Option<Passage> {
        self.bytes.row(self.header.passages, number as usize)
    }

    pub(crate) fn facts(&self, blob: &Blob) -> Option<&[u8]> {
        let start = (self.header.facts + blob.facts_start) as usize;
        self.bytes.get(start..start + blob.facts_len as usize)
    }

    pub(crate) fn postings(&self, term: Term) -> impl Iterator<Item = (u32, Hits)> {
        posting::read(self.find(term).and_then(|place| self.postings_at(place)).unwrap_or_default())
    }

    pub(super) fn terms(&self) -> impl Iterator<Item = (Term, impl Iterator<Item = (u32, Hits)>)> {
        (0..self.header.term_count as usize).map_while(|place| {
            Some((self.term_at(place)?, posting::read(self.postings_at(place)?)))
        })
    }

    fn term_at(&self, place: usize) -> Option<Term> {
        self.bytes.row(self.header.terms, place).map(Term)
    }

    fn postings_at(&self, place: usize) -> Option<&[u8]> {
        let start = |place| {
            Some(
                (self.header.postings + self.bytes.row::<u32>(self.header.posting_starts, place)?)
                    as usize,
            )
        };
        self.bytes.get(start(place)?..start(place + 1)?)
    }

    /// Hashes are spread evenly, so interpolation finds one in a page or two.
    fn find(&self, term: Term) -> Option<usize> {
        let (mut low, mut high) = (0, self.header.term_count as usize);
        let (mut least, mut most) = (0, u64::MAX);
        while low < high {
            let share =
                u128::from(term.0 - least) * (high - low) as u128 / (u128::from(most - least) + 1);
            let guess = low + share as usize;
            let found = self.term_at(guess)?;
            match found.cmp(&term) {
                std::cmp::Ordering::Equal => return Some(guess),
                std::cmp::Ordering::Less => (low, least) = (guess + 1, found.0),
                std::cmp::Ordering::Greater => (high, most) = (guess, found.0),
            }
        }
        None
    }
}
