//! What makes a part of a brief the same as one that an earlier brief handed over.

use std::collections::HashMap;

use tenet_graph::{FileId, Index};

use super::answer::{Content, Known, Neighbour, Test};
use super::pack::Material;
use crate::local::briefs::{Given, Handed};
use crate::views::NoteView;

/// A chain of follow-ups starts afresh past this many.
const MAX_HANDED: usize = 50_000;

/// A line is known by its text and its symbol, and not by its number, which any edit above moves.
pub(super) fn of_lines(index: &Index, file: FileId, source: &str) -> Vec<u64> {
    let mut owners = vec![""; source.lines().count()];
    for symbol in index.symbols_in(file) {
        let lines =
            index.symbol(symbol).first_line as usize - 1..index.symbol(symbol).last_line as usize;
        owners.get_mut(lines).unwrap_or_default().fill(index.name(symbol));
    }
    let mut repeats = HashMap::<u64, u64>::new();
    let each = source.lines().zip(owners).map(|(line, owner)| {
        let first = Handed::fingerprint(&[index.path(file), owner, line]);
        first.wrapping_add(*repeats.entry(first).and_modify(|count| *count += 1).or_default())
    });
    each.collect()
}

impl Known {
    fn fingerprint(&self) -> u64 {
        Handed::fingerprint(&[&self.entry.id.to_string(), &self.entry.summary()])
    }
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
pub(super) fn keep_new(material: &mut Material, earlier: &Given) {
    material.entries.retain(|it| !earlier.handed.has(it.fingerprint()));
    material.notes.retain(|it| !earlier.handed.has(of_note(it)));
    material.neighbours.retain(|it| !earlier.handed.has(it.fingerprint()));
    material.tests.retain(|it| !earlier.handed.has(it.fingerprint()));
    let id = earlier.digest.short();
    material.gaps.insert(
        0,
        match material.entries.len() + material.notes.len() + material.code.candidates.len() {
            0 => format!("Nothing is new since brief {id}."),
            _ => format!("What brief {id} had is left out."),
        },
    );
}

pub(super) fn handed(content: &Content, mut before: Handed) -> Handed {
    if before.0.len() > MAX_HANDED {
        before.0.clear();
    }
    before.0.extend(content.knowledge.iter().map(Known::fingerprint));
    before.0.extend(content.notes.iter().map(of_note));
    before.0.extend(content.code.iter().flat_map(|item| &item.fingerprints));
    before.0.extend(content.neighbours.iter().map(Neighbour::fingerprint));
    before.0.extend(content.tests.iter().map(Test::fingerprint));
    before
}
