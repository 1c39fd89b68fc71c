//! XML as a stream of steps, with names that lack their prefix. No declared entity is expanded.

use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::Unreadable;

const MAX_DEPTH: usize = 256;

pub(crate) enum Step<'a> {
    Open(&'a str, Element<'a>),
    Close(&'a str),
    /// With the name of the element that holds it.
    Text(&'a str, &'a str),
}

pub(crate) struct Element<'a>(&'a BytesStart<'a>);

impl Element<'_> {
    /// `:id` is an `id` with any prefix, and `id` is one with or without.
    pub(crate) fn get(&self, name: &str) -> Option<String> {
        let mut attributes = self.0.attributes();
        let found = attributes.with_checks(false).map_while(Result::ok).find(|attribute| {
            let key = attribute.key.into_inner();
            key.strip_suffix(name).is_some_and(|prefix| {
                prefix.is_empty() || prefix.ends_with(':') || name.starts_with(':')
            })
        })?;
        Some(found.normalized_value(XmlVersion::Implicit1_0).ok()?.into_owned())
    }
}

/// `visit` is given each step with its offset, and the names of the elements around it.
pub(in crate::formats) fn walk(
    xml: &str,
    mut visit: impl FnMut(Step, &[String], u32) -> Result<(), Unreadable>,
) -> Result<(), Unreadable> {
    let damaged = |why: String| Unreadable::Damaged("XML document", why);
    let (mut reader, mut open) = (Reader::from_str(xml), Vec::<String>::new());
    reader.config_mut().expand_empty_elements = true;
    loop {
        let offset = reader.buffer_position() as u32;
        let holder = open.last().map_or("", String::as_str);
        match reader.read_event().map_err(|why| damaged(why.to_string()))? {
            Event::Start(_) if open.len() >= MAX_DEPTH => {
                return Err(damaged(format!("elements nest deeper than {MAX_DEPTH}")));
            }
            Event::Start(start) => {
                let name = start.local_name().into_inner();
                visit(Step::Open(name, Element(&start)), &open, offset)?;
                open.push(name.to_owned());
            }
            Event::End(_) => visit(Step::Close(&open.pop().unwrap_or_default()), &open, offset)?,
            Event::Text(text) => visit(Step::Text(holder, &text), &open, offset)?,
            Event::CData(text) => visit(Step::Text(holder, &text), &open, offset)?,
            Event::GeneralRef(entity) => {
                let numbered = entity.resolve_char_ref().ok().flatten().map(String::from);
                let text = numbered.as_deref().or_else(|| resolve_predefined_entity(&entity));
                visit(Step::Text(holder, text.unwrap_or_default()), &open, offset)?;
            }
            Event::Eof if open.is_empty() => return Ok(()),
            Event::Eof => return Err(damaged(format!("`{holder}` is not closed"))),
            _ => {}
        }
    }
}
