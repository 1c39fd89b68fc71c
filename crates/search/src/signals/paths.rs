//! The words of a file's path, and the task's own mentions of it.

use rustc_hash::FxHashMap;
use tenet_graph::{FileId, Place, Term};

use super::{Evidence, Role, Signal, place_at};
use crate::Query;
use crate::bm25::rarity;
use crate::task::mentions::{Meant, Mention};

/// The title's own `path:line` outweighs the symbols that share the path's words.
const POINTED_AT: f32 = 4.0;

pub(crate) fn measure_words(evidence: &mut Evidence, query: &Query) {
    let census = evidence.census.clone();
    let all: Vec<_> = query.terms.iter().chain(&query.joined).collect();
    let places: FxHashMap<Term, usize> = all.iter().map(|it| it.term).zip(0..).collect();
    let sources = census.roles.iter().filter(|&&role| role == Role::Source).count();
    for (place, wanted) in all.iter().enumerate().filter(|(at, it)| places[&it.term] == *at) {
        let Some(holders) = census.path_terms.get(&wanted.term) else { continue };
        let in_sources = holders.iter().filter(|(file, _)| evidence.role(*file) == Role::Source);
        let rarity = rarity(in_sources.count(), sources.max(10)) / rarity(1, sources.max(10));
        if let Some(known) = evidence.rarities.get_mut(place) {
            *known = known.max(rarity);
        }
        for &(file, share) in holders {
            let (any, title) = match share > 0.0 {
                true => (Signal::FileName, Signal::FileNameTitle),
                false => (Signal::Folder, Signal::FolderTitle),
            };
            let rarity = rarity * if share > 0.0 { share.sqrt() } else { 1.0 };
            evidence.add(file, any, wanted.weight * rarity);
            if wanted.in_title {
                evidence.add(file, title, wanted.once() * rarity);
            }
        }
    }
}

/// Gives the files that the task names and the index could not read.
pub(crate) fn measure_mentions(evidence: &mut Evidence, query: &Query) -> Vec<FileId> {
    let index = evidence.index;
    let (mut unread, mut frames) = (Vec::new(), Vec::new());
    for &(ref mention, Meant { ref files, is_module }) in &query.mentions {
        let share = 1.0 / files.len().max(1) as f32;
        for &file in files {
            if let Some(skip) = index.skip(file) {
                unread.extend((skip.hides_text() && !is_module).then_some(file));
                continue;
            }
            let place = place_of(evidence, file, mention);
            let mut strength = share;
            if mention.frame.is_some() && !is_module {
                // A test or a script that fails by itself is still not where the fault is.
                if !frames.contains(&file) && evidence.role(file) == Role::Source {
                    frames.push(file);
                }
                let depth =
                    frames.iter().position(|&known| known == file).unwrap_or(frames.len() + 1);
                strength /= 1.0 + depth as f32;
                evidence.raise(file, Signal::Innermost, if depth == 0 { share } else { 0.0 });
            } else {
                // Below the title, a module is mostly one that a snippet imports.
                for (signal, holds) in [
                    (Signal::Path, !is_module || query.is_lookup),
                    (Signal::PathTitle, mention.in_title),
                    (Signal::PathLine, mention.line.is_some()),
                ] {
                    evidence.raise(file, signal, if holds { share } else { 0.0 });
                }
                evidence.looked_up.extend(query.is_lookup.then_some(file));
                strength *= if mention.in_title { POINTED_AT } else { 1.0 };
            }
            if let Some(place) = place {
                let marks = evidence.mark(place);
                if strength > marks.frame {
                    (marks.frame, marks.line) = (
                        strength,
                        mention.line.filter(|&line| place_at(index, file, line) == place),
                    );
                }
            }
        }
    }
    unread.sort();
    unread.dedup();
    unread
}

/// A trace may be of another version, so a frame's function counts for more than its line.
fn place_of(evidence: &Evidence, file: FileId, mention: &Mention) -> Option<Place> {
    let index = evidence.index;
    let by_line = mention.line.map(|line| place_at(index, file, line));
    let named = mention.functions_in(index, file).into_iter();
    let distance = |&symbol: &_| match by_line == Some(Place::from(symbol)) {
        true => 0,
        false => 1 + index.symbol(symbol).line.abs_diff(mention.line.unwrap_or_default()),
    };
    named.min_by_key(distance).map(Place::from).or(by_line)
}
