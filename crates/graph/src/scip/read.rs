//! SCIP's protobuf, one document at a time, since an index can be larger than memory allows.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use protobuf::rt::WireType;
use protobuf::{CodedInputStream, Message};
use scip::types::{Document, Metadata, Occurrence, PositionEncoding};

use super::ScipError;

pub(super) enum Part {
    Metadata(Metadata),
    Document(Document),
}

pub(super) fn each_part(path: &Path, mut each: impl FnMut(Part)) -> Result<(), ScipError> {
    let opened = File::open(path).and_then(|file| {
        if file.metadata()?.is_file() {
            Ok(file)
        } else {
            Err(std::io::ErrorKind::IsADirectory.into())
        }
    });
    let mut reader =
        BufReader::new(opened.map_err(|error| ScipError::Read(path.to_owned(), error))?);
    let mut input = CodedInputStream::from_buf_read(&mut reader);
    let malformed =
        |why: &dyn std::fmt::Display| ScipError::Malformed(path.to_owned(), why.to_string());
    while let Some(tag) = input.read_raw_tag_or_eof().map_err(|error| malformed(&error))? {
        // Every field of `scip.Index` is a message.
        if WireType::new(tag & 7) != Some(WireType::LengthDelimited) {
            return Err(malformed(&"it does not have the fields of one"));
        }
        // Read whole first: a message that is parsed from the stream can end early unnoticed.
        let read = input.read_bytes().and_then(|bytes| match tag >> 3 {
            1 => Metadata::parse_from_bytes(&bytes).map(|part| each(Part::Metadata(part))),
            2 => Document::parse_from_bytes(&bytes).map(|part| each(Part::Document(part))),
            _ => Ok(()),
        });
        read.map_err(|error| malformed(&error))?;
    }
    Ok(())
}

/// An occurrence that lies on one line.
pub(super) struct Token<'t> {
    /// From 1.
    pub(super) line: u32,
    /// `None` if its range does not hold whole words of the line, so that the text must have changed.
    pub(super) text: Option<&'t str>,
}

pub(super) fn token<'t>(
    document: &Document,
    occurrence: &Occurrence,
    lines: &[&'t str],
) -> Option<Token<'t>> {
    let typed = occurrence.single_line_range();
    let [line, start, end] = match occurrence.range[..] {
        _ if occurrence.has_single_line_range() => {
            [typed.line, typed.start_character, typed.end_character]
        }
        [line, start, end] => [line, start, end],
        [line, start, last, end] if line == last => [line, start, end],
        _ => return None,
    };
    let [line, start, end] =
        [usize::try_from(line).ok()?, usize::try_from(start).ok()?, usize::try_from(end).ok()?];
    let width = |letter: char| match document.position_encoding.enum_value_or_default() {
        PositionEncoding::UTF8CodeUnitOffsetFromLineStart => letter.len_utf8(),
        PositionEncoding::UTF32CodeUnitOffsetFromLineStart => 1,
        // Indexers that do not say are written in JavaScript or Java.
        _ => letter.len_utf16(),
    };
    let text = lines.get(line).and_then(|text| {
        let offset = |column: usize| {
            let ends = text.char_indices().scan(0, |seen, (at, letter)| {
                *seen += width(letter);
                Some((*seen, at + letter.len_utf8()))
            });
            std::iter::once((0, 0)).chain(ends).find(|&(seen, _)| seen == column).map(|(_, at)| at)
        };
        let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
        let is_edge =
            |at: usize| !(text[..at].ends_with(is_word) && text[at..].starts_with(is_word));
        text.get(offset(start).filter(|&at| is_edge(at))?..offset(end).filter(|&at| is_edge(at))?)
    });
    (start < end).then_some(Token { line: line as u32 + 1, text })
}
