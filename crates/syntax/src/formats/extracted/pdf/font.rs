//! What a font's codes mean, and how far each moves the pen.

use std::collections::BTreeMap;

use lopdf::{Dictionary, Document, Encoding, Object};

use super::MAX_STREAM_BYTES;

/// In thousandths of the size. The standard fonts state no widths, and this is about their mean.
const USUAL_WIDTH: f32 = 500.0;

pub(super) struct Font<'d> {
    /// `None` if its codes are only the numbers of glyphs.
    encoding: Option<Encoding<'d>>,
    code_bytes: usize,
    /// By first code, the last code and the width of each run.
    widths: BTreeMap<u32, (u32, f32)>,
    default_width: f32,
    unit: f32,
}

impl<'d> Font<'d> {
    pub(super) fn new(document: &'d Document, font: &'d Dictionary) -> Self {
        let items = |of: &'d Object| of.as_array().map_or(&[][..], Vec::as_slice).iter();
        let follow = |it: &'d Object| document.dereference(it).map_or(it, |(_, it)| it);
        let get = |of: &'d Dictionary, key: &[u8]| of.get(key).map_or(&Object::Null, follow);
        let number = |it: &'d Object| follow(it).as_float().ok();
        let listed = |first: f32, list: &'d Object| {
            let codes = (first as u32..u32::MAX).zip(items(list).filter_map(number));
            codes.map(|(code, width)| (code, (code, width)))
        };

        let is_glyphs =
            get(font, b"Encoding").as_name().is_ok_and(|it| it.starts_with(b"Identity"));
        let encoding = (!is_glyphs || font.has(b"ToUnicode"))
            .then(|| font.get_font_encoding_with_limit(document, MAX_STREAM_BYTES).ok())
            .flatten();
        let unit = items(get(font, b"FontMatrix")).next().and_then(number).unwrap_or(0.001);
        let inner = items(get(font, b"DescendantFonts")).find_map(|it| follow(it).as_dict().ok());
        let Some(inner) = inner else {
            let first = number(get(font, b"FirstChar")).unwrap_or_default();
            let widths = listed(first, get(font, b"Widths")).take(256).collect();
            return Self { encoding, code_bytes: 1, widths, default_width: USUAL_WIDTH, unit };
        };

        // Each entry is `first [width …]` or `first last width`.
        let (mut widths, mut entries) = (BTreeMap::new(), items(get(inner, b"W")).map(follow));
        let mut room = usize::from(u16::MAX);
        while let (Some(first), Some(second)) = (entries.next().and_then(number), entries.next()) {
            match number(second).and_then(|last| Some((last, number(entries.next()?)?))) {
                Some((last, width)) => _ = widths.insert(first as u32, (last as u32, width)),
                None => widths.extend(listed(first, second).take(room)),
            }
            room = room.saturating_sub(items(second).len());
        }
        let default_width = number(get(inner, b"DW")).unwrap_or(1000.0);
        Self { encoding, code_bytes: 2, widths, default_width, unit }
    }

    pub(super) fn decode(&self, codes: &[u8]) -> String {
        self.encoding.as_ref().and_then(|it| it.bytes_to_string(codes).ok()).unwrap_or_default()
    }

    /// The width of each code, in units of the font's size.
    pub(super) fn widths(&self, codes: &[u8]) -> impl Iterator<Item = f32> {
        codes.chunks(self.code_bytes).map(|bytes| {
            let code = bytes.iter().fold(0, |code, &byte| code << 8 | u32::from(byte));
            let run = self.widths.range(..=code).next_back().filter(|(_, (last, _))| code <= *last);
            run.map_or(self.default_width, |(_, &(_, width))| width) * self.unit
        })
    }
}
