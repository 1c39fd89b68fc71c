/// Where and how often a term stands in one passage.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Hits {
    /// In the symbol's own name.
    pub name: bool,
    /// In the name of something that the symbol belongs to.
    pub owner: bool,
    /// Counts stop at 255, long after a repeat has ceased to matter.
    pub doc: u8,
    pub body: u8,
}

/// A posting is the step from the passage before, then flags with the body count, then the doc
/// count if there is one. Most take two bytes.
pub(super) fn write(out: &mut Vec<u8>, step: u32, hits: Hits) {
    let flags = u32::from(hits.name) | u32::from(hits.owner) << 1 | u32::from(hits.doc > 0) << 2;
    write_number(out, step);
    write_number(out, u32::from(hits.body) << 3 | flags);
    if hits.doc > 0 {
        out.push(hits.doc);
    }
}

/// Each passage's number, with its hits.
pub(super) fn read(mut bytes: &[u8]) -> impl Iterator<Item = (u32, Hits)> {
    let mut passage = 0;
    std::iter::from_fn(move || {
        passage += read_number(&mut bytes)?;
        let packed = read_number(&mut bytes)?;
        let doc = if packed & 4 == 0 { 0 } else { *bytes.split_off_first()? };
        let (name, owner) = (packed & 1 != 0, packed & 2 != 0);
        Some((passage, Hits { name, owner, doc, body: (packed >> 3) as u8 }))
    })
}

fn write_number(out: &mut Vec<u8>, mut number: u32) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

fn read_number(bytes: &mut &[u8]) -> Option<u32> {
    let mut number = 0;
    for shift in (0..32).step_by(7) {
        let byte = *bytes.split_off_first()?;
        number |= u32::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            break;
        }
    }
    Some(number)
}
