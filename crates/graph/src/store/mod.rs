//! The index on disk.
//!
//! A [`Segment`] is an immutable file with the facts and postings of some blobs, each known by its
//! content's key. A [`Manifest`] says which blob each path of one work tree holds. Every file is
//! renamed into place whole and checked when read, so no reader needs a lock or an fsync: whatever
//! is missing or damaged is made again.

mod cache;
mod checked;
mod compact;
mod file;
pub mod housekeeping;
mod manifest;
mod posting;
mod segment;
mod segment_writer;

pub(crate) use cache::Cache;
pub use cache::cache_folder;
pub(crate) use compact::compact;
pub use file::{read_checked, write_checked, write_whole};
pub(crate) use manifest::{Content, Entry, Location, Manifest, Stamp};
pub use posting::Hits;
pub use segment::Passage;
pub(crate) use segment::{Blob, BlobKey, Segment};
pub(crate) use segment_writer::{SegmentWriter, TermId};
