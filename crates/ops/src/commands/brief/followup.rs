//! What makes a part of a brief the same as one that an earlier brief handed over.

use std::collections::{BTreeSet, HashMap};
use std::ops::RangeInclusive;

use tenet_graph::{FileId, Index, Symbol};
use tenet_state::EntryId;

use super::answer::{Content, Known, Neighbour, Test};
use super::knowledge::Knowledge;
use super::pack::Material;
use crate::local::briefs::{Given, Handed};
use crate::views::NoteView;

/// A chain of follow-ups starts afresh past this many.
const MAX_HANDED: usize = 50_000;

/// The `wanted` lines, each with its number and its fingerprint. A line is known by its text and its
/// symbol, and not by its number, which any edit above moves.
pub(super) fn of_lines(
    index: &Index,
    file: FileId,
    wanted: RangeInclusive<u32>,
) -> Vec<(u32, &str, u64)> {
    let mut owners = vec![""; *wanted.end() as usize];
    for symbol in index.symbols_in(file) {
        let Symbol { first_line, last_line, .. } = *index.symbol(symbol);
        let lines = first_line as usize - 1..last_line.min(*wanted.end()) as usize;
        owners.get_mut(lines).unwrap_or_default().fill(index.name(symbol));
    }
    // Only the lines of the same symbols count as repeats.
    let own = owners.get(wanted.start().saturating_sub(1) as usize..).unwrap_or_default();
    let own = BTreeSet::from_iter(own.chunk_by(|a, b| a == b).map(|run| run[0]));
    let (mut repeats, mut lines) = (HashMap::<u64, u64>::new(), Vec::new());
    for ((number, line), owner) in
        (1..).zip(index.kept_source(file).lines()).zip(&owners).filter(|it| own.contains(it.1))
    {
        let first = Handed::fingerprint(&[index.path(file), owner, line]);
        let repeat = *repeats.entry(first).and_modify(|count| *count += 1).or_default();
        lines.extend(wanted.contains(&number).then_some((
            number,
            line,
            first.wrapping_add(repeat),
        )));
    }
    lines
}

impl Known {
    fn fingerprint(&self) -> u64 {
        Handed::fingerprint(&[&self.entry.id.to_string(), &self.entry.summary()])
    }
}

/// A ratified entry, in whatever state it was handed over.
pub(super) fn of_id(id: EntryId) -> u64 {
    xxhash_rust::xxh3::xxh3_64(id.0.bytes())
}

fn of_note(note: &NoteView) -> u64 {
    Handed::fingerprint(&[&note.id.to_string(), note.freshness.remark()])
}

impl Neighbour {
    fn fingerprint(&self) -> u64 {
        Handed::fingerprint(&[&self.spot.scope(), &self.signature])
    }
}

impl Test {
    fn fingerprint(&self) -> u64 {
        Handed::fingerprint(&[&self.spot.scope(), &self.reaches])
    }
}

/// The code is already without its old lines.
pub(super) fn keep_new(material: &mut Material, handed: &Handed) {
    let Knowledge { entries, notes, personal, .. } = &mut material.knowledge;
    entries.retain(|it| !handed.has(it.fingerprint()));
    notes.retain(|it| !handed.has(of_note(it)) && !handed.has(of_id(it.id)));
    personal.retain(|it| !handed.has(of_note(it)) && !handed.has(of_id(it.id)));
    material.neighbours.retain(|it| !handed.has(it.fingerprint()));
    material.tests.retain(|it| !handed.has(it.fingerprint()));
}

pub(super) fn mention(material: &mut Material, earlier: &Given) {
    let (id, Knowledge { entries, notes, personal, .. }) =
        (earlier.digest.short(), &material.knowledge);
    let gap = match entries.len() + notes.len() + personal.len() + material.code.candidates.len() {
        0 => format!("Nothing is new since brief {id}."),
        _ => format!("What brief {id} had is left out."),
    };
    material.gaps.insert(0, gap);
}

pub(super) fn handed(content: &Content, mut before: Handed) -> Handed {
    if before.0.len() > MAX_HANDED {
        before.0.clear();
    }
    before.0.extend(content.knowledge.iter().map(Known::fingerprint));
    before.0.extend(content.knowledge.iter().map(|it| of_id(it.entry.id)));
    before.0.extend(content.notes.iter().chain(&content.personal).map(of_note));
    before.0.extend(content.code.iter().flat_map(|item| &item.fingerprints));
    before.0.extend(content.neighbours.iter().map(Neighbour::fingerprint));
    before.0.extend(content.tests.iter().map(Test::fingerprint));
    before
}
