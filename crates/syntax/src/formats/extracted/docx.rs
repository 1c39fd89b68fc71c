//! A Word document: a line for each paragraph or table row.

use rustc_hash::FxHashMap;

use super::archive::Archive;
use super::xml::{Element, Step};
use super::{Unreadable, Writer};

pub(in crate::formats) fn text(bytes: &[u8]) -> Result<String, Unreadable> {
    let (mut archive, main) = Archive::open(bytes)?;
    let related = archive.related(&main)?;
    let styles = related.by_type("styles").map(|part| heading_styles(&mut archive, part));
    let styles = styles.transpose()?.unwrap_or_default();

    let (mut out, mut level, mut open_cells) = (Writer::default(), None, 0);
    let notes = ["footnotes", "endnotes"].into_iter().filter_map(|notes| related.by_type(notes));
    for part in std::iter::once(main.as_str()).chain(notes) {
        archive.walk(part, |step| {
            match step {
                Step::Text("t", text) => out.push(text)?,
                Step::Open("p", _) => level = None,
                Step::Open("pStyle", it) => {
                    level = it.get("val").and_then(|id| styles.get(&id).copied())
                }
                Step::Open("outlineLvl", it) => level = outline_level(&it),
                Step::Open("tab" | "br" | "cr", _) => out.space(),
                Step::Open("noBreakHyphen", _) => out.push("-")?,
                Step::Open("tc", _) => open_cells += 1,
                Step::Close("tc") => {
                    open_cells -= 1;
                    out.end_cell();
                }
                Step::Close("p") if open_cells > 0 => out.space(),
                Step::Close("p") if let Some(level) = level => out.end_heading(level),
                Step::Close("p" | "tr") => out.end_line(),
                _ => {}
            }
            Ok(())
        })?;
    }
    // Unlike a page's number, these headings are the author's words.
    out.has_body |= !out.text.is_empty();
    out.finish().ok_or(Unreadable::NoText)
}

/// By id. Word translates a style's id, and keeps its name in English.
fn heading_styles(
    archive: &mut Archive,
    part: &str,
) -> Result<FxHashMap<String, usize>, Unreadable> {
    let (mut levels, mut id) = (FxHashMap::default(), None);
    archive.walk(part, |step| {
        let level = match step {
            Step::Open("style", it) => {
                id = it.get("styleId");
                None
            }
            Step::Open("name", it) => it.get("val").and_then(|name| {
                name.to_lowercase().strip_prefix("heading ")?.parse().ok().filter(is_level)
            }),
            Step::Open("outlineLvl", it) => outline_level(&it),
            _ => None,
        };
        levels.extend(level.and_then(|level| Some((id.clone()?, level))));
        Ok(())
    })?;
    Ok(levels)
}

/// Word counts these from 0, and 9 is body text.
fn outline_level(element: &Element) -> Option<usize> {
    Some(usize::from(element.get("val")?.parse::<u8>().ok()?) + 1).filter(is_level)
}

fn is_level(level: &usize) -> bool {
    (1..=9).contains(level)
}
