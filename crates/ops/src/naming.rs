//! A symbol's name as people copy it from an import, a stack trace or their memory.

use tenet_graph::{Index, SymbolRef};

use crate::scopes::{Resolver, symbol_scope};
use crate::{Code, Context, Error};

const MAX_SUGGESTIONS: usize = 3;
const MAX_SLIPPED_CHARS: usize = 80;

/// As [`Resolver::symbol`]. It also takes `package.module.name` and Go's `(*Type).Method`.
pub(crate) fn symbol(context: &Context, index: &Index, typed: &str) -> Result<SymbolRef, Error> {
    if typed.trim().is_empty() {
        let hint = "Give a name, `FILE::Outer.inner` or `FILE:LINE`.";
        return Err(Error::new(Code::BadScope, "the symbol is empty", hint));
    }
    let error = match Resolver::new(context, index).symbol(typed) {
        Err(error) if error.code != Code::AmbiguousSymbol => error,
        found => return found,
    };
    let plain = typed.trim().replace(['(', ')', '*'], "").replace("::", ".");
    let parts: Vec<_> = plain.split(['.', '/']).collect();
    let in_modules = (0..parts.len()).map(|modules| {
        let mut named = index.symbols_named(&parts[modules..].join("."));
        named.retain(|symbol| is_in(index.path(symbol.file), &parts[..modules]));
        named
    });
    let mut near = in_modules.into_iter().find(|named| !named.is_empty()).unwrap_or_default();
    if let [only] = near[..] {
        return Ok(only);
    }
    // The other errors speak of a file, and know better what to suggest.
    if !error.message.starts_with("no symbol is named") {
        return Err(error);
    }
    let name = parts.last().copied().unwrap_or_default();
    if near.is_empty() {
        near = slips(name).iter().flat_map(|name| index.defining(name)).collect();
    }
    let near = near.iter().take(MAX_SUGGESTIONS).map(|&it| symbol_scope(index, it).to_string());
    let near: Vec<_> = near.map(|scope| crate::printable(&scope)).collect();
    let words: String = name.chars().filter(|&c| c.is_alphanumeric() || c == '_').collect();
    let hint = match near.is_empty() {
        true => format!("`tenet find {words}` searches names, paths and text."),
        false => format!("Did you mean `{}`?", near.join("` or `")),
    };
    Err(Error { hint, ..error })
}

/// Whether a path leads through the last of some modules. The first ones may be a host or a crate.
fn is_in(path: &str, modules: &[&str]) -> bool {
    let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
    let steps: Vec<_> = stem.split('/').collect();
    let last_two = &modules[modules.len().saturating_sub(2)..];
    last_two.iter().all(|module| matches!(*module, "crate" | "self") || steps.contains(module))
}

/// The name, and all that are one slip of the hand from it. To look each up reads less of the index
/// than to compare with every symbol.
fn slips(name: &str) -> Vec<String> {
    let chars: Vec<_> = name.chars().take(MAX_SLIPPED_CHARS).collect();
    let mut all = vec![name.to_owned()];
    for at in 0..=chars.len() {
        let (before, after) = chars.split_at(at);
        let rest = after.get(1..).unwrap_or_default();
        let mut add = |middle: &[char], end: &[char]| {
            all.push([before, middle, end].concat().iter().collect())
        };
        add(&[], rest);
        if let [first, second, end @ ..] = after {
            add(&[*second, *first], end);
        }
        for letter in ('a'..='z').chain('A'..='Z').chain(['_']) {
            add(&[letter], after);
            add(&[letter], rest);
        }
    }
    all.sort_by_key(|slip| (slip != name, slip.clone()));
    all.dedup();
    all
}
