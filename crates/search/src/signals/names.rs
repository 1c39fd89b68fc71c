//! Symbols that the task calls by their exact names.

use tenet_graph::{Index, Place, Posting, Term, words};

use super::{Evidence, Role, Signal};
use crate::Query;
use crate::bm25::rarity;
use crate::task::Name;
use crate::task::mentions::module_steps;

/// What a field, or a test in a source file, counts for.
const MINOR: f32 = 0.4;
/// How surely a name with its owner points at a symbol, and a word of prose that happens to be one.
const OWNED: f32 = 1.5;
const PLAIN_WORD: f32 = 0.3;

/// Gives whether the task names a symbol in a way that only code does.
pub(crate) fn measure(evidence: &mut Evidence, query: &Query) -> bool {
    let (index, mut names_code) = (evidence.index, false);
    for (place, name) in query.names.iter().enumerate() {
        let mut named = index.postings(Term::defines(&name.text));
        named.retain(|it| evidence.role(it.file) != Role::Document);
        if named.is_empty() {
            continue;
        }
        names_code |= name.is_code;
        let (strength, is_owned) =
            (strength(evidence, query, name, &named), ownership(index, name));
        let is_repeat = query.names[..place].iter().any(|other| other.text == name.text);
        let is_word = !name.is_code && name.in_prose && !name.text.starts_with(char::is_uppercase);
        let (signal, zone) = match (name.in_title, name.in_prose) {
            (true, _) => (Some(if is_word { Signal::WordTitle } else { Signal::NameTitle }), 1.0),
            (false, true) => ((!is_word).then_some(Signal::NameProse), 0.7),
            // A snippet names what its writer called, which is seldom what is broken.
            (false, false) => (None, 0.4),
        };
        let is_looked_up = query.is_lookup && place + 1 == query.names.len();
        let is_qualified = name.in_title && named.iter().any(&is_owned);
        for all in named.chunk_by(|a, b| a.file == b.file) {
            let is_minor = all.iter().all(|it| it.passage.is_part() || it.passage.is_test());
            let (file, strength) = (all[0].file, strength * if is_minor { MINOR } else { 1.0 });
            signal
                .filter(|_| !is_repeat)
                .into_iter()
                .for_each(|it| evidence.add(file, it, strength));
            evidence.add(
                file,
                Signal::Qualified,
                f32::from(name.in_title && all.iter().any(&is_owned)),
            );
            for posting in all {
                let (is_owned, marks) =
                    (is_owned(posting), evidence.mark(Place { file, symbol: posting.symbol }));
                let value = if is_owned {
                    OWNED
                } else {
                    strength * if is_word { PLAIN_WORD } else { 1.0 }
                };
                marks.named = marks.named.max(zone * value);
                marks.is_qualified = marks.is_qualified.max(is_qualified.then_some(is_owned));
                marks.is_asked_for |= name.in_title && !is_minor && (is_owned || named.len() <= 2);
                if is_looked_up && (name.owner.is_none() || is_owned) {
                    marks.named += 2.0;
                    evidence.looked_up.insert(file);
                }
            }
        }
    }
    names_code
}

/// Less for a name that many files define, and for one that all code uses, such as a base class.
fn strength(evidence: &Evidence, query: &Query, name: &Name, named: &[Posting]) -> f32 {
    let holders = named.chunk_by(|a, b| a.file == b.file);
    let sources = holders.filter(|all| evidence.role(all[0].file) == Role::Source).count();
    let term = words::terms(&name.text).pop();
    let wanted = query.terms.iter().zip(&evidence.rarities).find(|(it, _)| Some(it.term) == term);
    let (weight, rare) = wanted.map_or((1.0, 1.0), |(it, rare)| (it.weight.min(1.0), *rare));
    weight * ((rare / rarity(1, evidence.files.len())).min(1.0) / sources.max(1) as f32).sqrt()
}

/// Whether a definition belongs to the class or the module that is written before the name.
fn ownership<'a>(index: &'a Index, name: &'a Name) -> impl Fn(&Posting) -> bool + 'a {
    let owner = name.owner.as_deref();
    let term = owner.and_then(|owner| words::terms(owner).pop());
    let owned = term.map(|term| index.postings(term)).unwrap_or_default();
    move |posting| {
        let found =
            owned.binary_search_by_key(&(posting.file, posting.symbol), |it| (it.file, it.symbol));
        found.is_ok_and(|place| owned[place].hits.owner)
            || (owner.is_some() && module_steps(index.path(posting.file)).next() == owner)
    }
}
