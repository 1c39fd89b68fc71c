//! Uses by name that no edge shows: in a string, a template, a macro or on an object of unknown type.

use rustc_hash::{FxHashMap, FxHashSet};
use tenet_graph::words::words;
use tenet_graph::{Confidence, FileId, Language, Lines, Place};
use tenet_syntax::{TokenKind, tokens};

use crate::Network;

/// A shorter start or end of a name, such as `a_`, fits too many.
const MIN_AFFIX_BYTES: usize = 3;

/// The symbols that no edge reaches, by name.
pub(super) struct Names<'a> {
    whole: FxHashMap<&'a str, Vec<Place>>,
    /// By each start that ends in `_`, and each end that starts with it.
    affixes: FxHashMap<&'a str, Vec<Place>>,
}

impl<'a> Names<'a> {
    pub(super) fn of(symbols: impl Iterator<Item = (&'a str, Place)>) -> Self {
        let mut names = Self { whole: FxHashMap::default(), affixes: FxHashMap::default() };
        for (name, place) in symbols {
            // A token has none of these marks.
            let plain = name.trim_start_matches(['#', '$']).trim_end_matches(['?', '!']);
            [name, plain]
                .into_iter()
                .take(1 + usize::from(plain != name))
                .for_each(|it| names.whole.entry(it).or_default().push(place));
            let affixes = name.match_indices('_').flat_map(|(at, _)| [&name[..=at], &name[at..]]);
            for affix in affixes.filter(|it| it.len() >= MIN_AFFIX_BYTES) {
                names.affixes.entry(affix).or_default().push(place);
            }
        }
        names
    }

    /// Who names whom in one file.
    pub(super) fn in_file(&self, network: &Network, file: FileId) -> FxHashSet<(Place, Place)> {
        let (index, top) = (network.index, Place { file, symbol: None });
        let (source, language) = (index.source(file), index.language(file));
        let named = |word: &str| self.whole.get(word).into_iter().flatten().copied();
        if !language.is_code() || matches!(language, Language::Format(_)) {
            return words(&source).flat_map(|(_, word)| named(word)).map(|it| (top, it)).collect();
        }
        let (facts, lines) = (index.facts(file), Lines::of(&source));
        let sure = network.leaving_file(file).iter().filter(|it| it.confidence == Confidence::Sure);
        let sites = sure
            .filter_map(|it| facts.sites.get(it.site? as usize))
            .map(|it| (it.line, facts.name(it.name)));
        let explained = FxHashSet::from_iter(
            sites.chain(facts.symbols.iter().map(|it| (it.line, facts.name(it.name)))),
        );
        let docs = FxHashSet::from_iter(
            facts
                .symbols
                .iter()
                .filter(|it| !it.doc.is_empty())
                .map(|it| lines.line_at(it.doc.start)),
        );
        let (mut found, mut before) = (FxHashSet::default(), "");
        for token in tokens(language, &source) {
            let line = || lines.line_at(token.span.start);
            let mut meant = Vec::new();
            match token.kind {
                TokenKind::Word
                    if self.whole.contains_key(token.text)
                        && !explained.contains(&(line(), token.text)) =>
                {
                    // Python takes a bare name from its own file, or from an import, which has an edge.
                    let is_bare = language == Language::Python && before != ".";
                    meant.extend(named(token.text).filter(|it| !is_bare || it.file == file));
                }
                TokenKind::Text if !docs.contains(&line()) => {
                    for (at, word) in words(token.text) {
                        let word = if token.text[..at].ends_with('%') {
                            word.strip_prefix('s').unwrap_or(word)
                        } else {
                            word
                        };
                        meant.extend(named(word).chain(self.built_from(token.text, word)));
                    }
                }
                _ => {}
            }
            if !meant.is_empty() {
                let user = Place { file, symbol: facts.symbol_at(line()) };
                found.extend(meant.into_iter().map(|it| (user, it)));
            }
            before = token.text;
        }
        found
    }

    /// `"visit_" + kind` and `f"{kind}_handler"` can name any symbol that starts or ends so.
    fn built_from(&self, text: &str, word: &str) -> impl Iterator<Item = Place> {
        let is_affix = (word.ends_with('_') || word.starts_with('_')) && !text.contains(' ');
        is_affix.then(|| self.affixes.get(word)).flatten().into_iter().flatten().copied()
    }
}
