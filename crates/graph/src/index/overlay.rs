//! The index of a work tree as it would be after an edit.

use std::collections::BTreeMap;

use tenet_syntax::Language;

use super::ingest::Ingester;
use super::refresh::Refreshed;
use crate::store::{BlobKey, Content, Entry, Location, Segment};

/// By path, a file's content. Absent for one that is removed.
pub type Overlay = BTreeMap<String, Option<Vec<u8>>>;

/// Nothing of it reaches the cache.
pub(super) fn lay(overlay: &Overlay, Refreshed { entries, segments, .. }: &mut Refreshed) {
    let (mut ingester, mut laid) = (Ingester::default(), Vec::new());
    for (path, bytes) in overlay.iter().filter_map(|(path, it)| Some((path, it.as_ref()?))) {
        let (language, path) = (Language::of_path(path), Box::from(&**path));
        let key = BlobKey::of(language, bytes);
        laid.push((
            path,
            key,
            tenet_syntax::text_of(language, bytes).map(|it| ingester.add(key, language, &it)),
        ));
    }
    let own = (!ingester.writer.is_empty()).then(|| Segment::unsaved(ingester.writer));
    let segment = own.as_ref().map_or(0, |it| it.id);
    segments.extend(own.filter(|_| segments.iter().all(|known| known.id != segment)));
    entries.retain(|entry| !overlay.contains_key(&*entry.path));
    entries.extend(laid.into_iter().map(|(path, key, slot)| {
        let blob = |slot| Content::Blob(key, Location { segment, slot });
        Entry {
            path,
            stamp: None,
            content: slot.map_or_else(|why| Content::Skipped(why.into()), blob),
        }
    }));
    entries.sort_by(|a, b| a.path.cmp(&b.path));
}
