//! The code that a brief would show, before its budget cuts it.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use tenet_graph::{Index, SymbolRef, is_test_code};
use tenet_search::{Advice, Hit, Query};
use tenet_state::{Place, Scope};

use super::answer::CodeItem;
use super::excerpt::{self, Interest, SourceLine};
use crate::Size;
use crate::commands::find::{blind_spots, search};
use crate::scopes::{place, symbol_scope};

/// More tests than this crowd out the code, unless the task is about tests.
const MAX_TESTS: usize = 2;
/// With less room than this each, more pieces of code only make every one of them useless.
const BYTES_PER_CANDIDATE: usize = 1_000;
const CANDIDATES: RangeInclusive<usize> = 2..=40;
/// Of the brief's lines, the most that one piece of code takes.
const EXCERPT_PERCENT: usize = 25;
/// Around a match outside every symbol.
const CONTEXT_LINES: u32 = 5;

pub(super) struct Choice {
    pub(super) advice: Advice,
    pub(super) candidates: Vec<Candidate>,
    /// Whether there were more good hits than candidates.
    pub(super) has_more: bool,
    pub(super) gaps: Vec<String>,
}

pub(super) struct Candidate {
    /// Itself, and the symbols inside it that it would show.
    pub(super) places: Vec<Place>,
    pub(super) wanted_lines: usize,
    heading: CodeItem,
    /// Its lines, less those that another candidate has.
    lines: Vec<SourceLine>,
}

pub(super) fn choose(
    index: &Index,
    query: &Query,
    task: &str,
    scopes: &[Scope],
    room: Size,
) -> Choice {
    let most = (room.bytes / BYTES_PER_CANDIDATE).clamp(*CANDIDATES.start(), *CANDIDATES.end());
    let found = search(index, query, scopes, 3 * most, false);
    let mut gaps = Vec::new();
    let mut hits = found.hits.clone();
    if found.advice == Advice::Abstain {
        hits.clear();
        gaps.push(
            "No code matches enough of the task. Try the names that the code would use.".to_owned(),
        );
    }
    hits.retain(|hit| hit.is_close);
    let close = hits.len();
    let is_test = |hit: &Hit| {
        is_test_code(index.path(hit.place.file), index.facts(hit.place.file), hit.place.symbol)
    };
    if !query.mentions_tests() && !hits.iter().all(is_test) {
        let mut tests = 0..;
        hits.retain(|hit| !is_test(hit) || tests.next().is_some_and(|before| before < MAX_TESTS));
    }
    let has_more = hits.len() > most || hits.len() < close;
    hits.truncate(most);
    // A field is read in its type, if that is here too.
    let places: Vec<_> = hits.iter().map(|hit| hit.place).collect();
    hits.retain(|hit| {
        let field = hit.place.symbol().map(|it| index.symbol(it)).filter(|it| it.kind.is_part());
        field.is_none_or(|field| {
            !places.contains(&tenet_graph::Place { symbol: field.parent, ..hit.place })
        })
    });

    let files: BTreeSet<_> = hits.iter().map(|hit| hit.place.file).collect();
    for &file in &files {
        if let Some(problem) = index.facts(file).problem {
            gaps.push(format!("{} is only partly understood: {problem}.", index.path(file)));
        }
    }
    gaps.extend(blind_spots(index, query, scopes, &found));

    let (mut interest, mut candidates) = (Interest::new(task), Vec::new());
    for (rank, hit) in hits.iter().enumerate() {
        candidates.extend(Candidate::new(index, &hits, rank, &interest, room));
        interest.names.extend(hit.place.symbol().and_then(|it| index.name(it).rsplit('.').next()));
    }
    Choice { advice: found.advice, candidates, has_more, gaps }
}

impl Candidate {
    /// Absent when other hits have all its lines.
    fn new(
        index: &Index,
        hits: &[Hit],
        rank: usize,
        interest: &Interest,
        room: Size,
    ) -> Option<Self> {
        let hit = &hits[rank];
        let (file, symbol) = (hit.place.file, hit.place.symbol());
        let rivals = hits.iter().enumerate().filter(|(_, other)| other.place.file == file);
        let rivals: Vec<_> = rivals.map(|(rank, other)| (rank, extent(index, other))).collect();
        // A line belongs to the shortest hit that has it, so that it is shown once.
        let owner = |number: u32| {
            let holders = rivals.iter().filter(|(_, lines)| lines.contains(&number));
            let precedence = |(rank, lines): &&(usize, RangeInclusive<u32>)| {
                (hits[*rank].place.symbol.is_none(), lines.end() - lines.start())
            };
            holders.min_by_key(precedence).map(|(rank, _)| *rank)
        };
        let source = index.source(file);
        let lines = (1..).zip(source.lines()).filter(|(number, _)| owner(*number) == Some(rank));
        let mut lines: Vec<_> =
            lines.map(|(number, text)| SourceLine::new(number, text, interest)).collect();
        let has_words = |line: &SourceLine| !line.text.trim().is_empty();
        lines.truncate(lines.iter().rposition(has_words)? + 1);
        lines.drain(..lines.iter().position(has_words)?);

        // A cut that saves only a few lines is not worth what it hides.
        let usual = room.percent(EXCERPT_PERCENT).lines;
        let wanted_lines = if lines.len() <= usual + usual / 4 { lines.len() } else { usual };
        let shown = excerpt::select(&lines, hit.line, wanted_lines);
        let is_shown =
            |inner: &SymbolRef| shown.iter().any(|it| it.number == index.symbol(*inner).line);
        let path = index.path(file).to_owned();
        let own = symbol.map_or(Scope::File { path: path.clone() }, |it| symbol_scope(index, it));
        let inner = index.symbols_in(file).filter(is_shown).map(|it| symbol_scope(index, it));
        let places = inner.chain([own]).map(place).collect();

        let heading = CodeItem {
            path,
            symbol: symbol.map(|it| index.name(it).to_owned()),
            kind: symbol.map(|it| index.symbol(it).kind.name()),
            line: hit.line,
            source: String::new(),
            source_lines: Vec::new(),
            lines_left_out: 0,
            extent: symbol.map(|_| extent(index, hit)),
        };
        Some(Self { places, wanted_lines, heading, lines })
    }

    /// With at most `count` lines of source.
    pub(super) fn item(&self, count: usize) -> CodeItem {
        let lines = excerpt::select(&self.lines, self.heading.line, count);
        CodeItem {
            source: lines.iter().map(|line| line.text.as_str()).collect::<Vec<_>>().join("\n"),
            source_lines: lines.iter().map(|line| line.number).collect(),
            lines_left_out: self.lines.len() - lines.len(),
            ..self.heading.clone()
        }
    }
}

fn extent(index: &Index, hit: &Hit) -> RangeInclusive<u32> {
    match hit.place.symbol().map(|symbol| index.symbol(symbol)) {
        Some(symbol) => symbol.first_line..=symbol.last_line,
        None => hit.line.saturating_sub(CONTEXT_LINES)..=hit.line + CONTEXT_LINES,
    }
}
