//! A page's drawing operations, as far as they place text. A PDF need not hold spaces or line ends,
//! so those are told from how far the pen jumps.

use std::rc::Rc;

use lopdf::content::Content;
use lopdf::{Dictionary, Document, Object, ObjectId, Stream};
use rustc_hash::{FxHashMap, FxHashSet};

use super::MAX_STREAM_BYTES;
use super::font::Font;
use super::state::{IDENTITY, Matrix, State, moved, multiply};
use crate::formats::extracted::{MAX_INFLATED_BYTES, Unreadable, Writer};

const MAX_FORM_DEPTH: usize = 8;
const MAX_SAVED_STATES: usize = 256;
/// What opening a stream or a font is charged at least, so that many small ones end too.
const MIN_COST_BYTES: usize = 2048;
/// One code can stand for a long text, so a string is decoded in pieces.
const PIECE_BYTES: usize = 256;
/// Jumps, in units of the font's size.
const WORD_GAP: f32 = 0.14;
const LINE_GAP: f32 = 0.6;

pub(super) struct Reader<'d> {
    document: &'d Document,
    fonts: FxHashMap<*const Dictionary, Rc<Font<'d>>>,
    left_bytes: usize,
    /// Where the last text ended.
    end: (f32, f32),
    open_forms: Vec<*const Stream>,
    /// A chart draws its marker once for each point.
    textless_forms: FxHashSet<*const Stream>,
    shown: usize,
    failure: Option<lopdf::Error>,
}

impl<'d> Reader<'d> {
    pub(super) fn new(document: &'d Document) -> Self {
        let (fonts, end, open_forms, textless_forms, shown, failure) = Default::default();
        let left_bytes = MAX_INFLATED_BYTES;
        Self { document, fonts, left_bytes, end, open_forms, textless_forms, shown, failure }
    }

    /// Gives why a part of the page could not be read. An error ends the whole document.
    pub(super) fn page(
        &mut self,
        id: ObjectId,
        out: &mut Writer,
    ) -> Result<Option<lopdf::Error>, Unreadable> {
        let document = self.document;
        let (own, inherited) = document.get_page_resources(id).unwrap_or_default();
        let resources = own.or_else(|| document.get_dictionary(*inherited.first()?).ok());
        let content = document
            .get_dictionary(id)
            .and_then(|_| document.get_page_content_with_limit(id, MAX_STREAM_BYTES));
        let [transform, line, pen] = [IDENTITY; 3];
        let state =
            State { transform, line, pen, font: None, size: 1.0, spacing: 0.0, leading: 0.0 };
        self.run(content, resources, state, out)?;
        Ok(self.failure.take())
    }

    fn spend(&mut self, bytes: usize) -> Result<(), Unreadable> {
        let left = self.left_bytes.checked_sub(bytes.max(MIN_COST_BYTES));
        self.left_bytes = left.ok_or(Unreadable::Inflates(MAX_INFLATED_BYTES))?;
        Ok(())
    }

    fn run(
        &mut self,
        content: lopdf::Result<Vec<u8>>,
        resources: Option<&'d Dictionary>,
        mut state: State<'d>,
        out: &mut Writer,
    ) -> Result<(), Unreadable> {
        self.spend(content.as_ref().map_or(MAX_STREAM_BYTES, Vec::len))?;
        let content = content.map_err(|why| self.failure = Some(why)).unwrap_or_default();
        if [b"BT", b"Do"].iter().all(|word| memchr::memmem::find(&content, *word).is_none()) {
            return Ok(());
        }
        let (document, mut saved) = (self.document, Vec::new());
        let resource = |kind: &[u8], name: &[u8]| {
            let named = resources?.get_deref(kind, document).ok()?.as_dict().ok()?;
            named.get_deref(name, document).ok()
        };
        for operation in Content::decode_iter(&content) {
            let Ok(operation) = operation.map_err(|why| self.failure = Some(why)) else { break };
            let operands = operation.operands.as_slice();
            let number = |place: usize| operands.get(place).and_then(|it| it.as_float().ok());
            let numbers: Matrix = std::array::from_fn(|place| number(place).unwrap_or_default());
            match (operation.operator.as_str(), operands) {
                ("q", _) if saved.len() < MAX_SAVED_STATES => saved.push(state.clone()),
                ("Q", _) => state = saved.pop().unwrap_or(state),
                ("cm", _) => state.transform = multiply(numbers, state.transform),
                ("BT", _) => state.start_line(IDENTITY),
                ("Tm", _) => state.start_line(numbers),
                ("Tc", _) => state.spacing = numbers[0],
                ("TL", _) => state.leading = numbers[0],
                (operator @ ("Td" | "TD"), _) => {
                    state.leading = if operator == "TD" { -numbers[1] } else { state.leading };
                    state.start_line(moved(state.line, numbers[0], numbers[1]));
                }
                ("Tf", [Object::Name(name), _]) => {
                    let font = resource(b"Font", name).and_then(|font| font.as_dict().ok());
                    state.font = font.map(|font| self.font(font)).transpose()?;
                    state.size = numbers[1];
                }
                ("T*" | "'" | "\"", _) => {
                    state.start_line(moved(state.line, 0.0, -state.leading));
                    self.show(operands.last().into_iter(), &mut state, out)?;
                }
                ("TJ", [Object::Array(items)]) => self.show(items.iter(), &mut state, out)?,
                ("Tj", _) => self.show(operands.iter(), &mut state, out)?,
                ("Do", [Object::Name(name)]) => {
                    if let Some(Object::Stream(form)) = resource(b"XObject", name) {
                        self.form(form, resources, state.clone(), out)?;
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn font(&mut self, font: &'d Dictionary) -> Result<Rc<Font<'d>>, Unreadable> {
        if let Some(known) = self.fonts.get(&std::ptr::from_ref(font)) {
            return Ok(known.clone());
        }
        let map = font.get_deref(b"ToUnicode", self.document).and_then(Object::as_stream);
        let map = map.map(|map| map.get_plain_content_with_limit(MAX_STREAM_BYTES));
        self.spend(map.map_or(0, |map| map.map_or(MAX_STREAM_BYTES, |map| map.len())))?;
        Ok(self.fonts.entry(font).or_insert(Rc::new(Font::new(self.document, font))).clone())
    }

    fn form(
        &mut self,
        form: &'d Stream,
        outer: Option<&'d Dictionary>,
        state: State<'d>,
        out: &mut Writer,
    ) -> Result<(), Unreadable> {
        let (key, shown) = (std::ptr::from_ref(form), self.shown);
        if self.open_forms.len() >= MAX_FORM_DEPTH
            || self.open_forms.contains(&key)
            || self.textless_forms.contains(&key)
        {
            return Ok(());
        }
        let own = form.dict.get_deref(b"Resources", self.document).and_then(Object::as_dict);
        self.open_forms.push(form);
        self.run(
            form.get_plain_content_with_limit(MAX_STREAM_BYTES),
            own.ok().or(outer),
            state,
            out,
        )?;
        self.open_forms.pop();
        self.textless_forms.extend((self.shown == shown).then_some(key));
        Ok(())
    }

    /// Strings are shown, and numbers move the pen back.
    fn show<'o>(
        &mut self,
        items: impl Iterator<Item = &'o Object>,
        state: &mut State,
        out: &mut Writer,
    ) -> Result<(), Unreadable> {
        let Some(font) = state.font.clone() else { return Ok(()) };
        self.shown += 1;
        for item in items {
            let Object::String(codes, _) = item else {
                let back = item.as_float().unwrap_or_default() / 1000.0;
                state.pen = moved(state.pen, -back * state.size, 0.0);
                continue;
            };
            let [a, b, _, _, x, y] = multiply(state.pen, state.transform);
            let (dx, dy, scale) = (x - self.end.0, y - self.end.1, (a * a + b * b) * state.size);
            let (along, across) = ((dx * a + dy * b) / scale, (dy * a - dx * b) / scale);
            if across.abs() > LINE_GAP {
                out.end_line();
            } else if !(-1.0..WORD_GAP).contains(&along) {
                out.space();
            }
            codes.chunks(PIECE_BYTES).try_for_each(|piece| out.push(&font.decode(piece)))?;
            let advance = font.widths(codes).map(|width| width * state.size + state.spacing).sum();
            state.pen = moved(state.pen, advance, 0.0);
            let [.., x, y] = multiply(state.pen, state.transform);
            self.end = (x, y);
        }
        Ok(())
    }
}
