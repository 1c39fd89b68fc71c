//! A function reduced to what a copy of it would keep.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use tenet_graph::{Language, Symbol};
use tenet_syntax::TokenKind;

use crate::symbols::code_of;

const RUN_TOKENS: usize = 4;

const KEYWORDS: &str = "and as async await break case catch const continue def defer del do elif else end except false False \
    finally fn for func function go if in is let loop match mut new nil None not null or raise range return self switch this \
    throw true True try unless until var when while with yield";

pub(super) struct Print {
    pub(super) tokens: usize,
    /// How many of its runs differ from each other.
    pub(super) variety: usize,
    /// Of every token after its signature.
    pub(super) text: u64,
    /// Of the same, with one mark for all variables and one for all constants.
    pub(super) shape: u64,
    /// Each run of tokens of that shape, in order of hash. A repeat has a hash of its own.
    pub(super) runs: Vec<u64>,
}

impl Print {
    /// What is called, and the members that are read, keep their names. Without those, any two
    /// functions of the same build would be twins.
    pub(super) fn of(language: Language, source: &str, symbol: &Symbol, name: &str) -> Self {
        static WORDS: std::sync::LazyLock<rustc_hash::FxHashSet<&str>> =
            std::sync::LazyLock::new(|| KEYWORDS.split_whitespace().collect());
        // Methods of one interface share a signature, and are no copies for that.
        let mut code = Vec::from_iter(
            code_of(language, source, symbol).filter(|it| it.span.start >= symbol.signature.end),
        );
        // Formatters add and drop these.
        code.retain(|it| !matches!(it.text, "," | ";"));
        let text_at = |place: usize| code.get(place).map_or("", |it| it.text);
        let shape = Vec::from_iter(code.iter().enumerate().map(|(place, token)| {
            let is_named = || {
                WORDS.contains(token.text)
                    || text_at(place.wrapping_sub(1)) == "."
                    || matches!(text_at(place + 1), "(" | "!")
            };
            FxBuildHasher.hash_one(match token.kind {
                TokenKind::Word if token.text == name || !is_named() => "name",
                TokenKind::Text | TokenKind::Number => "constant",
                _ => token.text,
            })
        }));
        let mut runs =
            Vec::from_iter(shape.windows(RUN_TOKENS).map(|run| FxBuildHasher.hash_one(run)));
        runs.sort_unstable();
        let variety = runs.chunk_by(|a, b| a == b).count();
        runs.chunk_by_mut(|a, b| a == b).for_each(|same| {
            (0..).zip(same).for_each(|(repeat, run)| *run = run.wrapping_add(repeat))
        });
        let texts =
            Vec::from_iter(code.iter().map(|it| if it.text == name { "" } else { it.text }));
        Self {
            tokens: code.len(),
            variety,
            text: FxBuildHasher.hash_one(texts),
            shape: FxBuildHasher.hash_one(shape),
            runs,
        }
    }

    /// The share of their runs that they have in common, from 0 to 1.
    pub(super) fn likeness(&self, other: &Self) -> f64 {
        let (mut shared, mut theirs) = (0, other.runs.iter().peekable());
        for run in &self.runs {
            while theirs.next_if(|it| *it < run).is_some() {}
            shared += usize::from(theirs.peek() == Some(&run));
        }
        2.0 * shared as f64 / (self.runs.len() + other.runs.len()).max(1) as f64
    }
}
