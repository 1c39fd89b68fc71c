//! A PDF: a section for each page.

mod content;
mod font;
mod load;
mod state;

use super::{Unreadable, Writer};

/// What one stream may inflate to. Parsed, it can take sixty times that.
const MAX_STREAM_BYTES: usize = 4 << 20;

pub(in crate::formats) fn text(bytes: &[u8]) -> Result<String, Unreadable> {
    let document = load::load(bytes)?;
    let (mut out, mut first_failure) = (Writer::default(), None);
    let mut reader = content::Reader::new(&document);
    let mut pages = document.page_iter().peekable();
    pages.peek().ok_or_else(|| Unreadable::Damaged("PDF", "it has no pages".into()))?;
    for (number, page) in (1..).zip(pages) {
        out.heading(&format!("Page {number}"))?;
        if let Some(failure) = reader.page(page, &mut out)? {
            out.gap();
            first_failure.get_or_insert(failure);
        }
    }
    out.finish().ok_or_else(|| first_failure.map_or(Unreadable::Scanned, Unreadable::from))
}

impl From<lopdf::Error> for Unreadable {
    fn from(why: lopdf::Error) -> Self {
        use lopdf::{DecompressError::MemoryLimitExceeded, Error};
        match why {
            Error::Decompress(MemoryLimitExceeded { .. }) => Self::Inflates(MAX_STREAM_BYTES),
            Error::InvalidPassword | Error::Decryption(_) => Self::Encrypted,
            other => Self::Damaged("PDF", other.to_string()),
        }
    }
}
