//! Tests that show a value to be harmless, as `if name in ALLOWED` does.

use rustc_hash::FxHashMap;
use tenet_syntax::routine::{Logic, Step};

/// By variable, what was last assigned to it. That can be the outcome of a test.
pub(super) type Verdicts<'a> = FxHashMap<&'a str, &'a Step>;

const MATCHERS: &str = "match fullmatch matchstring is_match test isdigit isalnum isalpha isidentifier isdecimal isnumeric islocal is_relative_to";

/// The variables that a test clears, when it holds or when it does not.
pub(super) fn checked<'a>(test: &'a Step, holds: bool, verdicts: &Verdicts<'a>) -> Vec<&'a str> {
    let each = |inner: &'a [Step], holds| {
        inner.iter().flat_map(|it| checked(it, holds, verdicts)).collect()
    };
    match test {
        Step::Name(word) => verdicts
            .get(&*word.text)
            .map(|it| checked(it, holds, &Verdicts::default()))
            .unwrap_or_default(),
        Step::Test(Logic::Not, inner) => each(inner, !holds),
        // Past `if url and not is_safe(url)`, the value is safe or empty.
        Step::Test(Logic::All, inner) => each(inner, holds),
        Step::Test(Logic::Any, inner) if !holds => each(inner, holds),
        Step::Test(Logic::Among, sides) if holds => {
            sides.first().and_then(variable).into_iter().collect()
        }
        Step::Call(callee, arguments) if holds => {
            let name = callee.last_word().map_or("", |it| &it.text);
            let is_listing =
                matches!(name, "includes" | "has" | "contains" | "contains_key" | "Contains");
            let values = arguments
                .iter()
                .map(|it| if let Step::Keyword(_, value) = it { &**value } else { it });
            let values = values
                .skip(usize::from(name == "Contains"))
                .filter(|_| is_listing || is_check(name));
            let object = if let Step::Member(of, _) = &**callee { Some(&**of) } else { None };
            let object = object.filter(|_| {
                is_check(name)
                    && arguments.len() <= usize::from(matches!(name, "match" | "is_relative_to"))
            });
            values.chain(object).filter_map(variable).collect()
        }
        _ => Vec::new(),
    }
}

fn variable(step: &Step) -> Option<&str> {
    if let Step::Name(word) = step { Some(&word.text) } else { None }
}

fn is_check(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let has = |words: &[&str]| words.iter().any(|it| name.contains(it));
    (has(&["safe", "valid", "allow"]) && !has(&["unsafe", "invalid", "disallow"]))
        || MATCHERS.split(' ').any(|it| it == name)
}
