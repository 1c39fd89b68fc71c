//! Sorts a task's lines by what they are, and drops those that any report has.

use rustc_hash::FxHashSet;
use tenet_graph::{Index, words::words};

use super::vocabulary::fits_a_heading;

/// Of a long text, this much is read of its start, of its end, and of the errors between them.
const PART_BYTES: usize = 20_000;
const MAX_LINE_BYTES: usize = 4_000;
const MAX_HEADING_WORDS: usize = 10;
const MAX_TEMPLATES: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Zone {
    Title,
    /// What a program printed when it failed.
    Message,
    Prose,
    Code,
}

#[derive(Clone, Copy)]
pub(super) struct Line<'t> {
    pub(super) text: &'t str,
    pub(super) zone: Zone,
}

/// The lines of a repository's forms for issues and pull requests.
#[derive(Default)]
pub(super) struct Templates(FxHashSet<String>);

impl Templates {
    pub(super) fn of(index: &Index) -> Self {
        let paths = [".github/", ".gitlab/", ".gitea/", ".forgejo/"].map(|it| index.paths_from(it));
        let forms = paths.into_iter().flatten();
        let forms = forms.filter(|(_, path)| path.to_ascii_lowercase().contains("_template"));
        let mut lines = FxHashSet::default();
        for (file, _) in forms.take(MAX_TEMPLATES) {
            let source = index.source(file);
            let label = |line: &str| plain(line.split_once("label:").map_or(line, |it| it.1));
            lines.extend(source.lines().map(label));
        }
        Self(lines)
    }
}

fn plain(line: &str) -> String {
    // A ticked box is still the form's line.
    let all = words(line).map(|(_, word)| word).filter(|word| word.len() > 1);
    all.collect::<Vec<_>>().join(" ").to_lowercase()
}

/// The lines that count, and whether some were left out for the text's length.
pub(super) fn read<'t>(text: &'t str, templates: &Templates) -> (Vec<Line<'t>>, bool) {
    let (mut lines, mut is_fenced, mut is_cut) = (Vec::new(), false, false);
    let (mut offset, mut between, mut seen) = (0, 0, FxHashSet::default());
    for whole in text.split('\n') {
        let is_middle = offset > PART_BYTES && offset + whole.len() + PART_BYTES < text.len();
        offset += whole.len() + 1;
        let line = &whole[..whole.floor_char_boundary(MAX_LINE_BYTES)];
        is_cut |= line.len() < whole.len();
        if is_middle {
            let is_kept = between < PART_BYTES && is_message(line) && seen.insert(line);
            between += if is_kept { line.len() } else { 0 };
            is_cut |= !is_kept;
            lines.extend(is_kept.then_some(Line { text: line, zone: Zone::Message }));
            continue;
        }
        let start = line.trim_start();
        if (start.starts_with("```") || start.starts_with("~~~")) && !start[3..].contains("```") {
            is_fenced = !is_fenced;
        } else if words(line).next().is_some() {
            let is_code = is_fenced || ["\t", "    ", ">>> "].iter().any(|it| line.starts_with(it));
            let zone = match (is_message(line), is_code) {
                (true, _) => Zone::Message,
                (false, true) => Zone::Code,
                (false, false) => Zone::Prose,
            };
            lines.push(Line { text: line, zone });
        }
    }
    let is_boilerplate = |line: &Line| {
        is_heading(line.text)
            || is_version(line.text)
            || is_trailer(line.text)
            || line.text.trim() == "_No response_"
            || (line.zone == Zone::Prose && templates.0.contains(&plain(line.text)))
    };
    if !lines.iter().all(is_boilerplate) {
        lines.retain(|line| !is_boilerplate(line));
    }
    // A log says one thing again and again with other numbers, which would drown its error.
    let mut shapes = FxHashSet::default();
    lines.retain(|line| {
        let plain = words(line.text).map(|(_, word)| word);
        let plain = plain.filter(|word| !word.contains(|it: char| it.is_ascii_digit()));
        !is_logged(line.text) || shapes.insert(Vec::from_iter(plain))
    });
    // A pasted trace or log has no title, and its last error says most.
    let is_pasted = text.starts_with("Traceback")
        || lines.first().is_some_and(|it| it.zone == Zone::Code || is_logged(it.text));
    let error = lines.iter().rposition(|line| line.zone == Zone::Message);
    let title = error.filter(|_| is_pasted || text.len() > 2 * PART_BYTES).unwrap_or_default();
    lines.get_mut(title).into_iter().for_each(|line| line.zone = Zone::Title);
    (lines, is_cut)
}

/// As in `ValueError: …`, `error[E0308]: …`, `panic: …` or `12:00:01 ERROR …`.
fn is_message(line: &str) -> bool {
    words(line).take(12).any(|(start, word)| {
        let is_labelled = line[start + word.len()..].starts_with([':', '[']);
        let ends =
            ["Error", "Exception", "Warning", "WARNING", "error", "warning", "panic", "fatal"];
        (is_labelled && ends.iter().any(|end| word.ends_with(end)))
            || matches!(word, "ERROR" | "FATAL" | "CRITICAL" | "FAILED" | "panicked")
    })
}

/// It has a time of day before any other word.
fn is_logged(line: &str) -> bool {
    let stamp = line.split(|c: char| c.is_alphabetic() && c != 'T').next().unwrap_or_default();
    stamp.matches(':').count() >= 2
        && stamp.trim_start_matches('[').starts_with(|c: char| c.is_ascii_digit())
}

fn is_heading(line: &str) -> bool {
    words(line).nth(MAX_HEADING_WORDS).is_none()
        && words(line).all(|(_, word)| fits_a_heading(word))
}

/// As in `numpy: 1.16.2` or `- Django==3.0`, which reports list by the dozen.
fn is_version(line: &str) -> bool {
    let mut pieces = line.split([' ', '\t', ':', '=', '-', '*', '`']).filter(|it| !it.is_empty());
    let is_number = |piece: &str| {
        let digits = piece.trim_start_matches('v');
        digits.starts_with(|first: char| first.is_ascii_digit()) && digits.contains('.')
    };
    let is_version = |last| is_number(last) || (last == "None" && !line.contains('='));
    pieces.next_back().is_some_and(is_version) && pieces.count() <= 3 && !line.contains('(')
}

fn is_trailer(line: &str) -> bool {
    line.split_once(": ").is_some_and(|(key, _)| {
        !key.contains(' ') && (key.ends_with("-by") || key.ends_with("-By") || key == "Change-Id")
    })
}
