//! Each edit adds a small segment, and leaves a blob that no path holds. This keeps both in check.

use std::time::Duration;

use rustc_hash::FxHashSet;

use super::{BlobKey, Cache, Content, Manifest, Segment, SegmentWriter};

/// Segments of like size are merged, so that a blob is copied only a few times in its life.
const TIER_BYTES: [std::ops::Range<usize>; 2] = [0..512 << 10, 512 << 10..4 << 20];
const MOST_IN_A_TIER: usize = 24;
/// Unused blobs make a switch back to another branch free, so some are kept.
const SPARE_FACTS_BYTES: u64 = 16 << 20;

/// Rewrites segments on disk. The caller's mapped ones stay readable, and each work tree finds
/// its blobs by their keys the next time.
pub(crate) fn compact(cache: &Cache, segments: &[Segment], manifest: &Manifest) {
    let Some(_lock) = cache.lock(Duration::ZERO, || ()) else { return };
    cache.sweep();
    for tier in TIER_BYTES {
        let members: Vec<_> = segments.iter().filter(|s| tier.contains(&s.size_bytes())).collect();
        if members.len() > MOST_IN_A_TIER {
            let mut seen = FxHashSet::default();
            rewrite(cache, &members, |key| seen.insert(key));
            return;
        }
    }

    let mut live: FxHashSet<_> = keys(manifest).collect();
    let is_wasteful = |live: &FxHashSet<_>| {
        let sums = |(a, b), (c, d)| (a + c, b + d);
        let (used, unused) = segments.iter().map(|segment| usage(segment, live)).fold((0, 0), sums);
        unused > used.max(SPARE_FACTS_BYTES)
    };
    if !is_wasteful(&live) {
        return;
    }
    cache.other_manifests().for_each(|other| live.extend(keys(&other)));
    if is_wasteful(&live) {
        for segment in segments {
            let (used, unused) = usage(segment, &live);
            if unused > used / 2 {
                rewrite(cache, &[segment], |key| live.contains(&key));
            }
        }
    }
}

fn keys(manifest: &Manifest) -> impl Iterator<Item = BlobKey> {
    manifest.entries.iter().filter_map(|entry| match entry.content {
        Content::Blob(key, _) => Some(key),
        Content::Skipped(_) => None,
    })
}

/// The bytes of blobs that are in use, and of those that are not. A word stands for one byte.
fn usage(segment: &Segment, live: &FxHashSet<BlobKey>) -> (u64, u64) {
    segment.blobs().fold((0, 0), |(used, unused), (_, blob)| {
        let bytes = u64::from(blob.facts_len + blob.words);
        if live.contains(&blob.key) { (used + bytes, unused) } else { (used, unused + bytes) }
    })
}

fn rewrite(cache: &Cache, segments: &[&Segment], mut wanted: impl FnMut(BlobKey) -> bool) {
    let mut writer = SegmentWriter::default();
    for segment in segments {
        if writer.copy(segment, &mut wanted).is_none() {
            return cache.remove_segment(segment.id);
        }
    }
    let written = (!writer.is_empty()).then(|| cache.save_segment(writer).id);
    if cache.is_writable() {
        let replaced = segments.iter().filter(|segment| Some(segment.id) != written);
        replaced.for_each(|segment| cache.remove_segment(segment.id));
    }
}
