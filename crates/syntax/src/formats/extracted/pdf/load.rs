//! lopdf parses every object as it opens a file, and bounds each stream but not their sum. Its
//! filter sees each object on the way, so the sum is kept there.

use std::cell::Cell;
use std::ops::Range;

use lopdf::{Document, LoadOptions, Object, ObjectId, Stream};
use memchr::memmem;
use rustc_hash::FxHashSet;

use super::MAX_STREAM_BYTES;
use crate::formats::extracted::{MAX_INFLATED_BYTES, Unreadable};

/// Each number in an array is one, and takes about 120 bytes.
const MAX_OBJECTS: usize = 2_000_000;
/// A few can be honest, where an update gave an object's number to another.
const MAX_CHAINED_LENGTHS: usize = 100;
/// The keys that hold links, tags and outlines. They are most of a long document's objects.
const NOT_TEXT: [&[u8]; 6] = [b"Rect", b"Pg", b"Dest", b"Limits", b"Nums", b"D"];

thread_local! {
    /// The filter is a plain function, and can carry no state.
    static OBJECTS: Cell<usize> = const { Cell::new(0) };
    static INFLATED_BYTES: Cell<usize> = const { Cell::new(0) };
}

pub(super) fn load(bytes: &[u8]) -> Result<Document, Unreadable> {
    if chained_lengths(bytes) > MAX_CHAINED_LENGTHS {
        return Err(Unreadable::Damaged("PDF", "its streams name each other as lengths".into()));
    }
    OBJECTS.set(0);
    INFLATED_BYTES.set(0);
    let options = LoadOptions {
        filter: Some(admit),
        max_decompressed_size: Some(MAX_STREAM_BYTES),
        ..LoadOptions::default()
    };
    let document = Document::load_mem_with_options(bytes, options)?;
    // One that opens with the empty password has been decrypted by now.
    if document.is_encrypted() { Err(Unreadable::Encrypted) } else { Ok(document) }
}

/// How many objects are named as a stream's length and are no number. lopdf recurses through each.
fn chained_lengths(bytes: &[u8]) -> usize {
    const NEAR_BYTES: usize = 64;
    let words = |range: Range<usize>| {
        let near = &bytes[range.start..range.end.min(bytes.len())];
        near.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
    };
    let named = memmem::find_iter(bytes, "/Length").filter_map(|at| {
        let mut after = words(at..at + NEAR_BYTES).skip(1);
        after.next().filter(|_| after.nth(1).is_some_and(|word| word.starts_with(b"R")))
    });
    let named: FxHashSet<_> = named.collect();
    let chained = memmem::find_iter(bytes, "obj").filter(|&at| {
        let number = words(at.saturating_sub(NEAR_BYTES)..at).nth_back(1);
        let value = words(at + "obj".len()..at + NEAR_BYTES).next();
        number.is_some_and(|it| named.contains(it)) && value.is_some_and(|it| it.starts_with(b"<<"))
    });
    chained.count()
}

fn admit(id: ObjectId, object: &mut Object) -> Option<(ObjectId, Object)> {
    match &*object {
        Object::Dictionary(it) if NOT_TEXT.iter().any(|key| it.has(key)) => return None,
        Object::Stream(it) if it.dict.has_type(b"ObjStm") => check_members(it),
        Object::Stream(it) if it.dict.has(b"Width") => return None,
        _ => {}
    }
    OBJECTS.set(OBJECTS.get() + count(object));
    if OBJECTS.get() > MAX_OBJECTS {
        stop(Unreadable::TooManyObjects(MAX_OBJECTS));
    }
    Some((id, object.clone()))
}

/// A stream of objects opens with their offsets. One that is listed many times is parsed as often.
fn check_members(stream: &Stream) {
    let Ok(content) = stream.get_plain_content_with_limit(MAX_STREAM_BYTES) else { return };
    INFLATED_BYTES.set(INFLATED_BYTES.get() + content.len());
    if INFLATED_BYTES.get() > MAX_INFLATED_BYTES {
        stop(Unreadable::Inflates(MAX_INFLATED_BYTES));
    }
    let first = stream.dict.get(b"First").and_then(Object::as_i64).unwrap_or_default();
    let table = String::from_utf8_lossy(content.get(..first as usize).unwrap_or_default());
    let offsets = table.split_whitespace().skip(1).step_by(2);
    let mut offsets: Vec<u32> = offsets.filter_map(|offset| offset.parse().ok()).collect();
    offsets.sort_unstable();
    if offsets.windows(2).any(|pair| pair[0] == pair[1]) {
        stop(Unreadable::Damaged("PDF", "its objects overlap".into()));
    }
}

fn count(object: &Object) -> usize {
    1 + match object {
        Object::Array(items) => items.iter().map(count).sum(),
        Object::Dictionary(dict) | Object::Stream(Stream { dict, .. }) => {
            dict.iter().map(|(_, value)| count(value)).sum()
        }
        Object::String(bytes, _) | Object::Name(bytes) => bytes.len() / size_of::<Object>(),
        _ => 0,
    }
}

/// A filter cannot end the load in any other way. `contain` catches this, and gives the reason.
fn stop(why: Unreadable) -> ! {
    std::panic::resume_unwind(Box::new(why))
}
