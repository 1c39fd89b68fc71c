//! The lines that match a pattern, in the text that the index holds.

use rayon::prelude::*;
use regex::Regex;

use crate::{FileId, Index, Place};

pub struct Line {
    /// The innermost symbol that holds it.
    pub place: Place,
    pub number: u32,
    pub text: String,
    /// Where in `text` the first match starts.
    pub start_byte: usize,
}

pub struct Matches {
    /// The first ones, in order of path.
    pub lines: Vec<Line>,
    /// Every file that matches, with how many of its lines do.
    pub files: Vec<(FileId, usize)>,
}

/// `pattern` is tried on each line, and must be built with `multi_line`. `within` is for files of
/// which only some symbols are wanted, and gives `None` for a file that is wanted whole.
pub fn grep<F: Fn(Place) -> bool>(
    index: &Index,
    files: &[FileId],
    within: impl Fn(FileId) -> Option<F> + Sync,
    pattern: &Regex,
    limit: usize,
) -> Matches {
    let place = |file, number| Place { file, symbol: index.facts(file).symbol_at(number) };
    // How many lines match, and the first `keep` of them.
    let search = |file: FileId, keep: usize| {
        let (source, within) = (index.source(file), within(file));
        let source = if pattern.is_match(&source) { source.as_str() } else { "" };
        let mut found = (1..).zip(source.lines()).filter_map(|(number, text)| {
            let start_byte = pattern.find(text)?.start();
            let is_wanted = within.as_ref().is_none_or(|within| within(place(file, number)));
            is_wanted.then_some((number, text, start_byte))
        });
        let kept = found.by_ref().take(keep).map(|(number, text, start_byte)| Line {
            place: place(file, number),
            number,
            text: text.to_owned(),
            start_byte,
        });
        let kept: Vec<_> = kept.collect();
        (kept.len() + found.count(), kept)
    };
    // Counting first keeps memory to the lines that are given, however many match.
    let counts = files.par_iter().map(|&file| (file, search(file, 0).0));
    let files: Vec<_> = counts.filter(|&(_, count)| count > 0).collect();
    let shares = files.iter().scan(limit, |left, &(file, count)| {
        let share = count.min(*left);
        *left -= share;
        (share > 0).then_some((file, share))
    });
    let shares: Vec<_> = shares.collect();
    let lines = shares.into_par_iter().flat_map_iter(|(file, share)| search(file, share).1);
    Matches { lines: lines.collect(), files }
}
