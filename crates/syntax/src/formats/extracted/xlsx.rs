//! A workbook: a section for each sheet, and a line for each row that holds something. No grid is
//! built, so a cell costs the same wherever it stands.

use super::archive::Archive;
use super::xml::Step;
use super::{Unreadable, Writer};

pub(in crate::formats) fn text(bytes: &[u8]) -> Result<String, Unreadable> {
    let (mut archive, main) = Archive::open(bytes)?;
    let (related, mut sheets) = (archive.related(&main)?, Vec::new());
    archive.walk(&main, |step| {
        if let Step::Open("sheet", it) = step {
            sheets.extend(it.get("name").zip(it.get(":id").and_then(|id| related.by_id(&id))));
        }
        Ok(())
    })?;

    // Cells name their strings by a place in this table.
    let (mut strings, mut bounds) = (String::new(), vec![0]);
    if let Some(part) = related.by_type("sharedStrings") {
        archive.walk(part, |step| {
            match step {
                Step::Text("t", text) => strings.push_str(text),
                Step::Close("si") => bounds.push(strings.len() as u32),
                _ => {}
            }
            Ok(())
        })?;
    }
    let shared = |place: &str| match bounds.get(place.trim().parse().ok()?..)? {
        [start, end, ..] => Some(&strings[*start as usize..*end as usize]),
        _ => None,
    };

    let (mut out, mut is_shared) = (Writer::default(), false);
    for (name, part) in sheets {
        out.heading(&name)?;
        archive.walk(part, |step| {
            match step {
                Step::Open("c", it) => is_shared = it.get("t").is_some_and(|of| of == "s"),
                Step::Text("v", place) if is_shared => {
                    out.push(shared(place).unwrap_or_default())?
                }
                Step::Text("v" | "t", text) => out.push(text)?,
                Step::Close("c") => out.end_cell(),
                Step::Close("row") => out.end_line(),
                _ => {}
            }
            Ok(())
        })?;
    }
    out.finish().ok_or(Unreadable::NoText)
}
