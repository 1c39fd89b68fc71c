//! The code that a brief would show, before its budget cuts it.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use tenet_graph::{Index, is_test_code};
use tenet_search::{Advice, Found, Hit, Query};
use tenet_state::Place;

use super::answer::CodeItem;
use super::excerpt::{self, Interest, SourceLine};
use super::followup;
use super::related::{self, Related};
use crate::local::briefs::Handed;
use crate::scopes::{place, scope_of, symbol_scope};
use crate::{Render, Size};

/// More tests than this crowd out the code, unless the task is about tests.
const MAX_TESTS: usize = 2;
/// With less room than this each, more pieces of code only make every one of them useless.
const BYTES_PER_CANDIDATE: usize = 1_000;
const CANDIDATES: RangeInclusive<usize> = 2..=40;
/// Of the brief's lines, the most that one piece of code takes.
const EXCERPT_PERCENT: usize = 25;
/// Around a match outside every symbol.
const CONTEXT_LINES: u32 = 5;

#[derive(Default)]
pub(super) struct Choice {
    pub(super) candidates: Vec<Candidate>,
    /// Best first, with those that an earlier brief handed over whole.
    pub(super) hits: Vec<Hit>,
    /// Of the hits, and of the symbols inside them that would be shown.
    pub(super) places: Vec<Place>,
    /// Whether there were more good hits than candidates.
    pub(super) has_more: bool,
    pub(super) gaps: Vec<String>,
}

pub(super) struct Candidate {
    pub(super) wanted_lines: usize,
    pub(super) heading: CodeItem,
    /// Its lines, less those that another candidate or an earlier brief has.
    lines: Vec<SourceLine>,
    /// By count of lines, since packing asks for the same ones in each of its rounds.
    costs: Vec<OnceCell<Size>>,
}

pub(super) struct Wish<'a> {
    pub(super) task: &'a str,
    pub(super) query: &'a Query,
    pub(super) room: Size,
    pub(super) handed: &'a Handed,
    /// Whether the next best takes the room of what was handed over.
    pub(super) goes_on: bool,
    pub(super) explain: bool,
}

impl Wish<'_> {
    fn candidates(&self) -> usize {
        (self.room.bytes / BYTES_PER_CANDIDATE).clamp(*CANDIDATES.start(), *CANDIDATES.end())
    }

    /// Tests, and what was handed over before, may take the places of the first.
    pub(super) fn hits(&self) -> usize {
        4 * self.candidates()
    }
}

/// With the hits that could be shown, and no candidates yet.
fn shortlist(index: &Index, found: &Found, wish: &Wish) -> Choice {
    let (most, query) = (wish.candidates(), wish.query);
    let mut gaps = Vec::new();
    let mut hits = found.hits.clone();
    if found.advice == Advice::Abstain {
        hits.clear();
        gaps.push(
            "No code matches enough of the task. Try the names that the code would use.".to_owned(),
        );
    }
    related::join_named(index, query, &mut hits);
    hits.retain(|hit| hit.is_close);
    let close = hits.len();
    let is_test = |hit: &Hit| {
        is_test_code(index.path(hit.place.file), index.facts(hit.place.file), hit.place.symbol)
    };
    if !query.is_about_tests() && !hits.iter().all(is_test) {
        let mut tests = 0..;
        hits.retain(|hit| !is_test(hit) || tests.next().is_some_and(|before| before < MAX_TESTS));
    }
    let considered = if wish.goes_on { wish.hits() } else { most };
    let has_more = hits.len() > considered || hits.len() < close;
    hits.truncate(considered);
    // A field is read in its type, if that is here too.
    let places: Vec<_> = hits.iter().map(|hit| hit.place).collect();
    hits.retain(|hit| {
        let field = hit.place.symbol().map(|it| index.symbol(it)).filter(|it| it.kind.is_part());
        field.is_none_or(|field| {
            !places.contains(&tenet_graph::Place { symbol: field.parent, ..hit.place })
        })
    });
    Choice { hits, has_more, gaps, ..Choice::default() }
}

/// `then` runs while what is related is looked for.
pub(super) fn choose<T>(
    index: &Index,
    found: &Found,
    wish: &Wish,
    then: impl FnOnce(&Choice) -> T,
) -> (Choice, Related, T) {
    let (short, mut related) = (shortlist(index, found, wish), Related::default());
    let (choice, more) = rayon::in_place_scope(|pool| {
        let related = &mut related;
        let relate =
            |hits: Vec<Hit>| pool.spawn(move |_| *related = related::of(index, found, &hits));
        // Unless the brief goes on from another, every hit is taken.
        let choice = if wish.goes_on {
            let choice = excerpts(index, found, wish, short);
            relate(choice.hits.clone());
            choice
        } else {
            relate(short.hits.clone());
            excerpts(index, found, wish, short)
        };
        let more = then(&choice);
        (choice, more)
    });
    (choice, related, more)
}

fn excerpts(index: &Index, found: &Found, wish: &Wish, short: Choice) -> Choice {
    let (most, query) = (wish.candidates(), wish.query);
    let Choice { mut hits, mut has_more, mut gaps, .. } = short;
    let (mut interest, mut candidates, mut places) =
        (Interest::new(wish.task), Vec::new(), Vec::new());
    let mut taken = 0;
    for (rank, hit) in hits.iter().enumerate() {
        if candidates.len() == most {
            has_more = true;
            break;
        }
        let candidate = Candidate::new(index, &hits, rank, &mut interest, wish);
        let shown = candidate.as_ref().map(|it| it.item(it.wanted_lines).source_lines);
        places.extend(places_of(index, hit, &shown.unwrap_or_default()));
        candidates.extend(candidate.map(|mut candidate| {
            candidate.heading.why = if wish.explain { found.why(query, hit) } else { Vec::new() };
            candidate
        }));
        interest.names.extend(hit.place.symbol().and_then(|it| index.name(it).rsplit('.').next()));
        taken += 1;
    }
    hits.truncate(taken);
    for file in hits.iter().map(|hit| hit.place.file).collect::<BTreeSet<_>>() {
        if let Some(problem) = index.facts(file).problem {
            gaps.push(format!("{} is only partly understood: {problem}.", index.path(file)));
        }
    }
    Choice { candidates, hits, places, has_more, gaps }
}

fn places_of(index: &Index, hit: &Hit, shown: &[u32]) -> Vec<Place> {
    let own = scope_of(index, hit.place);
    let inner =
        index.symbols_in(hit.place.file).filter(|&it| shown.contains(&index.symbol(it).line));
    inner.map(|it| symbol_scope(index, it)).chain([own]).map(place).collect()
}

impl Candidate {
    /// Absent when other hits, or an earlier brief, have all its lines.
    fn new(
        index: &Index,
        hits: &[Hit],
        rank: usize,
        interest: &mut Interest,
        wish: &Wish,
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
        let lines = followup::of_lines(index, file, extent(index, hit)).into_iter();
        let lines = lines.filter(|&(number, _, fingerprint)| {
            owner(number) == Some(rank) && !wish.handed.has(fingerprint)
        });
        let mut lines: Vec<_> = lines
            .map(|(number, text, fingerprint)| SourceLine {
                fingerprint,
                ..SourceLine::new(number, text, interest)
            })
            .collect();
        let has_words = |line: &SourceLine| !line.text.trim().is_empty();
        lines.truncate(lines.iter().rposition(has_words)? + 1);
        lines.drain(..lines.iter().position(has_words)?);

        // A cut that saves only a few lines is not worth what it hides.
        let usual = wish.room.percent(EXCERPT_PERCENT).lines;
        let wanted_lines = if lines.len() <= usual + usual / 4 { lines.len() } else { usual };
        // The line that the task gives or quotes is what the excerpt is chosen around.
        lines.iter_mut().filter(|line| Some(line.number) == hit.focus).for_each(SourceLine::focus);

        let heading = CodeItem {
            path: index.path(file).to_owned(),
            symbol: symbol.map(|it| index.name(it).to_owned()),
            kind: symbol.map(|it| index.symbol(it).kind.name()),
            line: hit.line,
            source: String::new(),
            source_lines: Vec::new(),
            lines_left_out: 0,
            why: Vec::new(),
            extent: symbol.map(|_| extent(index, hit)),
            fingerprints: Vec::new(),
        };
        Some(Self {
            wanted_lines,
            heading,
            lines,
            costs: vec![OnceCell::new(); wanted_lines.max(1) + 1],
        })
    }

    /// Of an item with up to its wanted lines, and the empty line that parts it from the next.
    pub(super) fn cost(&self, count: usize) -> Size {
        let parting = Size { bytes: 1, lines: 1 };
        *self.costs[count].get_or_init(|| self.item(count).page().size().plus(parting))
    }

    /// With at most `count` lines of source.
    pub(super) fn item(&self, count: usize) -> CodeItem {
        let lines = excerpt::select(&self.lines, self.heading.line, count);
        CodeItem {
            source: lines.iter().map(|line| line.text.as_str()).collect::<Vec<_>>().join("\n"),
            source_lines: lines.iter().map(|line| line.number).collect(),
            lines_left_out: self.lines.len() - lines.len(),
            fingerprints: lines.iter().map(|line| line.fingerprint).collect(),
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
