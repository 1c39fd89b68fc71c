//! The short text that stands for a symbol. What says most comes first, since a model cuts the end.

use rustc_hash::FxHashSet;
use tenet_graph::words::{parts, words};
use tenet_graph::{Facts, Span, SymbolId};

/// Raise it when a symbol's passage changes, or which symbols have one.
pub(crate) const VERSION: u64 = 1;

const MAX_PATH_STEPS: usize = 3;
const MAX_DOC_WORDS: usize = 32;
const MAX_WORDS: usize = 56;
const MAX_BYTES: usize = 512;
const MAX_CODE_BYTES: usize = 1000;
/// Steps of a path that say nothing of what is in it.
const PLAIN_STEPS: [&str; 7] = ["src", "lib", "main", "mod", "index", "__init__", "crates"];

/// Words of the path and the name, the doc comment, and then the code's words, each once.
pub fn passage(path: &str, facts: &Facts, source: &str, symbol: SymbolId) -> String {
    let symbol = facts.symbol(symbol);
    let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
    let steps: Vec<_> = stem.split('/').filter(|step| !PLAIN_STEPS.contains(step)).collect();
    let steps = &steps[steps.len().saturating_sub(MAX_PATH_STEPS)..];
    let place: Vec<_> = steps.iter().flat_map(|step| plain_words(step)).collect();
    let name: Vec<_> = plain_words(facts.name(symbol.qualified)).collect();
    let doc = symbol.doc_in(source);
    let doc: Vec<_> = doc.split_whitespace().take(MAX_DOC_WORDS).collect();

    let (start, end) = (symbol.signature.start.max(symbol.span.start), symbol.span.end);
    let around_doc = if (start..end).contains(&symbol.doc.start) && !symbol.doc.is_empty() {
        [Span::new(start, symbol.doc.start), Span::new(symbol.doc.end, end)]
    } else {
        [Span::new(start, end), Span::default()]
    };
    let mut seen: FxHashSet<_> = name.iter().cloned().collect();
    let code = around_doc.iter().flat_map(|span| {
        let code = span.of(source);
        plain_words(&code[..code.floor_char_boundary(MAX_CODE_BYTES)])
    });
    let room = MAX_WORDS.saturating_sub(place.len() + name.len() + doc.len());
    let code: Vec<_> = code.filter(|word| seen.insert(word.clone())).take(room).collect();

    let sections = [place.join(" ") + ":", name.join(" ") + ".", doc.join(" "), code.join(" ")];
    let sections: Vec<_> = sections.into_iter().filter(|section| section.len() > 1).collect();
    let mut text = sections.join(" ");
    text.truncate(text.floor_char_boundary(MAX_BYTES));
    // An endpoint refuses a whole batch for one empty text.
    if text.is_empty() { symbol.kind.name().to_owned() } else { text }
}

/// Identifiers as the words that a model knows. Punctuation would cost a token a mark.
fn plain_words(text: &str) -> impl Iterator<Item = String> {
    let split = words(text).flat_map(|(_, it)| if it.is_ascii() { parts(it) } else { vec![it] });
    split.filter(|word| word.len() > 1).map(str::to_lowercase)
}
