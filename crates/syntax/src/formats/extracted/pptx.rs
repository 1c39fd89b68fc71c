//! A presentation: a section for each slide, with its notes.

use super::archive::Archive;
use super::xml::Step;
use super::{Unreadable, Writer};

pub(in crate::formats) fn text(bytes: &[u8]) -> Result<String, Unreadable> {
    let (mut archive, main) = Archive::open(bytes)?;
    let (related, mut slides) = (archive.related(&main)?, Vec::new());
    archive.walk(&main, |step| {
        if let Step::Open("sldId", it) = step {
            slides.extend(it.get(":id").and_then(|id| related.by_id(&id)));
        }
        Ok(())
    })?;

    let mut out = Writer::default();
    for (number, slide) in (1..).zip(slides) {
        let (mut title, mut body) = (Writer::default(), Writer::default());
        shapes(&mut archive, slide, &mut title, &mut body)?;
        if let Some(notes) = archive.related(slide)?.by_type("notesSlide") {
            shapes(&mut archive, notes, &mut Writer::default(), &mut body)?;
        }
        out.has_body |= title.has_body;
        let title = title.finish().map(|title| format!(": {title}")).unwrap_or_default();
        out.heading(&format!("Slide {number}{title}"))?;
        for line in body.finish().unwrap_or_default().lines() {
            out.push(line)?;
            out.end_line();
        }
    }
    out.finish().ok_or(Unreadable::NoText)
}

fn shapes(
    archive: &mut Archive,
    part: &str,
    title: &mut Writer,
    body: &mut Writer,
) -> Result<(), Unreadable> {
    let mut placeholder = None;
    archive.walk(part, |step| {
        let role = placeholder.as_deref();
        let out = if matches!(role, Some("title" | "ctrTitle")) { &mut *title } else { &mut *body };
        match step {
            Step::Open("ph", it) => placeholder = it.get("type"),
            Step::Close("sp") => placeholder = None,
            Step::Text("t", text) if role != Some("sldNum") => out.push(text)?,
            Step::Open("br", _) => out.space(),
            Step::Close("p") => out.end_line(),
            _ => {}
        }
        Ok(())
    })
}
