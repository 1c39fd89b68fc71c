//! Bytes with a checksum for each page, verified when the page is first read.

use std::ops::{Deref, Range};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bytemuck::Pod;
use xxhash_rust::xxh3::xxh3_64;

const PAGE_BYTES: usize = 4096;

pub(crate) enum Bytes {
    Mapped(memmap2::Mmap),
    /// Where the cache cannot be written.
    Owned(Vec<u8>),
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Mapped(bytes) => bytes,
            Self::Owned(bytes) => bytes,
        }
    }
}

/// The body, then a checksum for each page of it, then its length.
pub(super) struct Checked {
    bytes: Bytes,
    body_len: usize,
    verified: Box<[AtomicBool]>,
    damaged: AtomicBool,
}

/// Appends the checksums, and gives one over all of them.
pub(super) fn seal(body: &mut Vec<u8>) -> u64 {
    let body_len = body.len() as u64;
    let sums: Vec<u8> =
        body.chunks(PAGE_BYTES).flat_map(|page| xxh3_64(page).to_le_bytes()).collect();
    body.extend(&sums);
    body.extend(body_len.to_le_bytes());
    xxh3_64(&sums)
}

impl Checked {
    pub(super) fn new(bytes: Bytes) -> Option<Self> {
        let body_len = usize::try_from(u64::from_le_bytes(*bytes.last_chunk()?)).ok()?;
        let pages = body_len.div_ceil(PAGE_BYTES);
        if body_len.checked_add(8 * pages + 8)? != bytes.len() {
            return None;
        }
        let verified = (0..pages).map(|_| AtomicBool::new(false)).collect();
        Some(Self { bytes, body_len, verified, damaged: AtomicBool::new(false) })
    }

    pub(super) fn len(&self) -> usize {
        self.body_len
    }

    /// `None` marks the whole as damaged.
    #[inline]
    pub(super) fn get(&self, range: Range<usize>) -> Option<&[u8]> {
        let mut pages = range.start / PAGE_BYTES..range.end.div_ceil(PAGE_BYTES);
        let is_sound = |page: usize| self.verified[page].load(Relaxed) || self.verify(page);
        let found = self.bytes[..self.body_len].get(range).filter(|_| pages.all(is_sound));
        if found.is_none() {
            self.damaged.store(true, Relaxed);
        }
        found
    }

    /// The row at `index` of a table that starts at `table`.
    pub(super) fn row<T: Pod>(&self, table: u32, index: usize) -> Option<T> {
        let start = table as usize + index * size_of::<T>();
        self.get(start..start + size_of::<T>()).map(bytemuck::pod_read_unaligned)
    }

    /// Mapped pages count as the process's memory until they are given back.
    #[allow(unsafe_code)]
    pub(super) fn release_pages(&self) {
        #[cfg(unix)]
        if let Bytes::Mapped(map) = &self.bytes {
            // SAFETY: the map is of a file that is never written, so a page comes back the same.
            unsafe { map.unchecked_advise(memmap2::UncheckedAdvice::DontNeed) }.ok();
        }
    }

    pub(super) fn is_damaged(&self) -> bool {
        self.damaged.load(Relaxed)
    }

    #[cold]
    fn verify(&self, page: usize) -> bool {
        let bytes = &self.bytes[page * PAGE_BYTES..self.body_len.min((page + 1) * PAGE_BYTES)];
        let sound =
            self.bytes[self.body_len + 8 * page..].starts_with(&xxh3_64(bytes).to_le_bytes());
        self.verified[page].store(sound, Relaxed);
        sound
    }
}
