//! Changes to a task's text before its words are read.

use std::borrow::Cow;

use tenet_graph::{Index, Term, words};

/// Parts a name from the Chinese, Japanese, Thai or Korean that touches it, unless the code has
/// the whole as one name.
pub(super) fn with_scripts_apart(index: &Index, text: &str) -> String {
    let is_joining = |it: char| words::is_unspaced(it) || matches!(it, '\u{ac00}'..='\u{d7af}');
    let (mut parted, mut done) = (String::new(), 0);
    for (start, word) in words::words(text).filter(|(_, word)| !word.is_ascii()) {
        let pairs = word.chars().zip(word.char_indices().skip(1));
        let seams = pairs.filter(|&(a, (_, b))| {
            (a.is_ascii() && is_joining(b)) || (is_joining(a) && b.is_ascii())
        });
        let seams: Vec<_> = seams.map(|(_, (at, _))| start + at).collect();
        if seams.is_empty() || index.holds(Term::defines(word)) {
            continue;
        }
        for seam in seams {
            parted.extend([&text[done..seam], " "]);
            done = seam;
        }
    }
    parted + &text[done..]
}

/// The start of a URL or of a long path says where a thing is kept, and not what it is.
pub(super) fn without_long_paths(text: &str) -> Cow<'_, str> {
    if text.matches(['/', '\\']).nth(2).is_none() {
        return text.into();
    }
    let ending = |token: &'_ str| token.rmatch_indices(['/', '\\']).nth(2).map_or(0, |(at, _)| at);
    text.split(' ').map(|token| &token[ending(token)..]).collect::<Vec<_>>().join(" ").into()
}

/// A pasted log keeps its colour codes, and forms give their instructions in HTML comments.
pub(super) fn as_shown(text: &str) -> String {
    let text = console::strip_ansi_codes(text);
    let (mut kept, mut rest) = (String::new(), &*text);
    while let Some((before, inside)) =
        rest.strip_prefix("<!--").map(|it| ("", it)).or(rest.split_once("\n<!--"))
        && let Some((_, after)) = inside.split_once("-->")
    {
        kept += before;
        kept.push('\n');
        rest = after;
    }
    kept + rest
}
