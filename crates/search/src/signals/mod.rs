//! What speaks for a file. Each module measures some [`Signal`]s.

mod activation;
pub(crate) mod history;
mod holders;
pub(crate) mod names;
pub(crate) mod paths;
pub(crate) mod phrases;
pub(crate) mod priors;
pub(crate) mod spread;
mod table;
pub(crate) mod text;

use std::collections::BTreeSet;
use std::ops::{Index as At, IndexMut};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use tenet_graph::{FileId, Index, Place, SymbolId};

pub(crate) use self::priors::Role;
pub(crate) use self::table::Scale;
pub use self::table::{Family, Signal};
use crate::Query;
use crate::census::Census;

/// One file's value for each signal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Values(pub [f32; Signal::COUNT]);

impl At<Signal> for Values {
    type Output = f32;

    fn index(&self, signal: Signal) -> &f32 {
        &self.0[signal as usize]
    }
}

impl IndexMut<Signal> for Values {
    fn index_mut(&mut self, signal: Signal) -> &mut f32 {
        &mut self.0[signal as usize]
    }
}

/// Some of the signals, as a mask over the bits of [`Values`].
pub(crate) struct Signals([u32; Signal::COUNT]);

impl Signals {
    pub(crate) fn with(is_one: impl Fn(Signal) -> bool) -> Self {
        // Without the sign, which a zero can have.
        Self(Signal::ALL.map(|signal| if is_one(signal) { u32::MAX >> 1 } else { 0 }))
    }

    pub(crate) fn any_in(&self, values: &Values) -> bool {
        self.0.iter().zip(&values.0).fold(0, |any, (mask, value)| any | mask & value.to_bits()) != 0
    }
}

/// What a passage earned by its own words.
#[derive(Clone, Copy, Default)]
pub(crate) struct Passage {
    pub(crate) words: f32,
    pub(crate) title: f32,
    pub(crate) is_test: bool,
}

/// What else points at one passage of a file, each from 0 to about 1.
#[derive(Clone, Copy, Default)]
pub(crate) struct Marks {
    pub(crate) named: f32,
    /// Whether it is the one that a title names with its owner. False for its namesakes.
    pub(crate) is_qualified: Option<bool>,
    pub(crate) frame: f32,
    pub(crate) phrase: f32,
    pub(crate) reached: f32,
    pub(crate) similar: f32,
    pub(crate) taught: f32,
    /// The title names it, and few others are called so.
    pub(crate) is_asked_for: bool,
    /// The line that the task gives or quotes.
    pub(crate) line: Option<u32>,
}

/// All that is known for and against each file and passage.
pub(crate) struct Evidence<'i> {
    pub(crate) index: &'i Index,
    pub(crate) census: Arc<Census>,
    /// By file.
    pub(crate) files: Vec<Values>,
    /// By file, whether it has a value that is yet to be scaled and weighed.
    pub(crate) touched: Vec<bool>,
    pub(crate) marks: FxHashMap<Place, Marks>,
    /// The files that a task of one name or one path asks for.
    pub(crate) looked_up: BTreeSet<FileId>,
    /// For each term of the task its rarity, or 0 if no file holds it.
    pub(crate) rarities: Vec<f32>,
    /// For each term whether a commit's message holds it. Empty without a history.
    pub(crate) is_in_messages: Vec<bool>,
    /// The most that any passage earned by all words, and by the title's.
    pub(crate) best_passage: (f32, f32),
    /// A file's text outside its symbols, and then each symbol.
    passages: Vec<Passage>,
}

impl<'i> Evidence<'i> {
    fn new(index: &'i Index, query: &Query) -> Self {
        let census = Census::of(index);
        let (files, touched) = priors::measure(&census, query);
        Self {
            index,
            files,
            touched,
            marks: FxHashMap::default(),
            looked_up: BTreeSet::new(),
            rarities: Vec::new(),
            is_in_messages: Vec::new(),
            passages: vec![Passage::default(); census.starts[census.roles.len()]],
            best_passage: (f32::EPSILON, f32::EPSILON),
            census,
        }
    }

    pub(crate) fn role(&self, file: FileId) -> Role {
        self.census.roles[file.index()]
    }

    pub(crate) fn add(&mut self, file: FileId, signal: Signal, value: f32) {
        self.files[file.index()][signal] += value;
        self.touched[file.index()] |= value != 0.0;
    }

    pub(crate) fn raise(&mut self, file: FileId, signal: Signal, value: f32) {
        let known = &mut self.files[file.index()][signal];
        *known = known.max(value);
        self.touched[file.index()] |= value != 0.0;
    }

    pub(crate) fn mark(&mut self, place: Place) -> &mut Marks {
        self.marks.entry(place).or_default()
    }

    pub(crate) fn passage(&self, place: Place) -> Passage {
        self.passages[self.census.passages(place.file)][place.symbol.map_or(0, |it| it.index() + 1)]
    }

    pub(crate) fn passages_mut(&mut self, file: FileId) -> &mut [Passage] {
        &mut self.passages[self.census.passages(file)]
    }

    pub(crate) fn passages(&self, file: FileId) -> impl Iterator<Item = (Place, Passage)> {
        let all = &self.passages[self.census.passages(file)];
        let symbols = std::iter::once(None).chain((0..).map(SymbolId).map(Some));
        symbols.map(move |symbol| Place { file, symbol }).zip(all.iter().copied())
    }
}

/// The innermost symbol that holds a line, unless it is only a part of another.
pub(crate) fn place_at(index: &Index, file: FileId, line: u32) -> Place {
    let holders = index.symbols_in(file).filter(|&symbol| {
        let symbol = index.symbol(symbol);
        (symbol.first_line..=symbol.last_line).contains(&line) && !symbol.kind.is_part()
    });
    holders.last().map_or(Place { file, symbol: None }, Place::from)
}
