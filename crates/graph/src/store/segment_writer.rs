use bytemuck::Zeroable;
use rustc_hash::FxHashMap;

use super::posting::{self, Hits};
use super::segment::{Blob, BlobKey, Header, Passage, Segment};
use crate::Term;

/// A term's number in one writer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TermId(pub(crate) u32);

#[derive(Default)]
pub(crate) struct SegmentWriter {
    blobs: Vec<Blob>,
    passages: Vec<Passage>,
    facts: Vec<u8>,
    terms: Vec<Term>,
    term_ids: FxHashMap<Term, TermId>,
    /// For one term, passages are in rising order.
    postings: Vec<(TermId, u32, Hits)>,
}

impl SegmentWriter {
    pub(crate) fn is_empty(&self) -> bool {
        self.blobs.is_empty()
    }

    pub(crate) fn term(&mut self, term: Term) -> TermId {
        *self.term_ids.entry(term).or_insert_with(|| {
            self.terms.push(term);
            TermId(self.terms.len() as u32 - 1)
        })
    }

    /// Opens a blob, to which the next passages belong, and gives its slot.
    pub(crate) fn blob(&mut self, key: BlobKey, facts: &[u8], has_problem: bool) -> u32 {
        self.blobs.push(Blob {
            key,
            facts_start: self.facts.len() as u32,
            facts_len: facts.len() as u32,
            first_passage: self.passages.len() as u32,
            has_problem: has_problem.into(),
            ..Blob::zeroed()
        });
        self.facts.extend_from_slice(facts);
        self.blobs.len() as u32 - 1
    }

    pub(crate) fn passage(
        &mut self,
        passage: Passage,
        words: u32,
        hits: impl Iterator<Item = (TermId, Hits)>,
    ) {
        let number = self.passages.len() as u32;
        self.postings.extend(hits.map(|(term, hits)| (term, number, hits)));
        let slot = self.blobs.len() as u32 - 1;
        self.passages.push(Passage { slot, words: words.min(u16::MAX.into()) as u16, ..passage });
        let blob = &mut self.blobs[slot as usize];
        blob.symbol_words += if blob.passages == 0 { 0 } else { words };
        blob.words += words;
        blob.passages += 1;
    }

    /// Copies the wanted blobs of another segment. `None` if that is damaged.
    pub(super) fn copy(
        &mut self,
        from: &Segment,
        mut wanted: impl FnMut(BlobKey) -> bool,
    ) -> Option<()> {
        let mut renumbered = Vec::new();
        for (_, blob) in from.blobs() {
            if !wanted(blob.key) {
                renumbered.extend((0..blob.passages).map(|_| None));
                continue;
            }
            let slot = self.blob(blob.key, from.facts(&blob)?, blob.has_problem != 0);
            let copy = &mut self.blobs[slot as usize];
            *copy =
                Blob { facts_start: copy.facts_start, first_passage: copy.first_passage, ..blob };
            for number in blob.first_passage..blob.first_passage + blob.passages {
                renumbered.push(Some(self.passages.len() as u32));
                self.passages.push(Passage { slot, ..from.passage(number)? });
            }
        }
        for (term, postings) in from.terms() {
            for (number, hits) in postings {
                if let Some(number) = *renumbered.get(number as usize)? {
                    let term = self.term(term);
                    self.postings.push((term, number, hits));
                }
            }
        }
        (!from.is_damaged()).then_some(())
    }

    /// The segment's id and bytes.
    pub(super) fn finish(self) -> (u64, Vec<u8>) {
        let (terms, posting_starts, postings) = invert(&self.terms, self.postings);
        let mut out = vec![0; size_of::<Header>()];
        let mut table = |bytes: &[u8]| {
            out.extend_from_slice(bytes);
            (out.len() - bytes.len()) as u32
        };
        let header = Header {
            blob_count: self.blobs.len() as u32,
            term_count: terms.len() as u32,
            blobs: table(bytemuck::cast_slice(&self.blobs)),
            passages: table(bytemuck::cast_slice(&self.passages)),
            terms: table(bytemuck::cast_slice(&terms)),
            posting_starts: table(bytemuck::cast_slice(&posting_starts)),
            postings: table(&postings),
            facts: table(&self.facts),
        };
        out[..size_of::<Header>()].copy_from_slice(bytemuck::bytes_of(&header));
        (super::checked::seal(&mut out), out)
    }
}

/// The terms in order, where each one's postings start, and the postings.
fn invert(terms: &[Term], postings: Vec<(TermId, u32, Hits)>) -> (Vec<u64>, Vec<u32>, Vec<u8>) {
    // A counting sort, which keeps each term's passages in order.
    let mut ends = vec![0u32; terms.len() + 1];
    postings.iter().for_each(|(term, ..)| ends[term.0 as usize + 1] += 1);
    (1..ends.len()).for_each(|term| ends[term] += ends[term - 1]);
    let mut grouped = vec![(0, Hits::default()); postings.len()];
    for (term, passage, hits) in postings {
        let next = &mut ends[term.0 as usize];
        grouped[*next as usize] = (passage, hits);
        *next += 1;
    }

    let mut order: Vec<_> = terms.iter().zip(0usize..).map(|(term, id)| (term.0, id)).collect();
    order.sort_unstable();
    let (mut starts, mut bytes) = (vec![0], Vec::with_capacity(grouped.len() * 3));
    for &(_, id) in &order {
        let first = id.checked_sub(1).map_or(0, |before| ends[before]);
        let mut last = 0;
        for &(passage, hits) in &grouped[first as usize..ends[id] as usize] {
            posting::write(&mut bytes, passage - last, hits);
            last = passage;
        }
        starts.push(bytes.len() as u32);
    }
    (order.into_iter().map(|(term, _)| term).collect(), starts, bytes)
}
