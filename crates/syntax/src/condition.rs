//! Build conditions. Where one name has several definitions, those of one fixed build are preferred:
//! Linux on x86-64, with tests and every Cargo feature, and with no Go tag of the user's.

use std::iter::Peekable;

/// Whether that build keeps an item under `#[cfg(condition)]`.
pub(crate) fn rust_keeps(condition: &str) -> bool {
    let separators = condition.split_inclusive(['(', ')', ',']);
    let tokens = separators
        .flat_map(|part| part.trim().split_at_checked(part.trim().len().saturating_sub(1)));
    let mut tokens = tokens
        .flat_map(|(word, mark)| [word.trim(), mark])
        .filter(|token| !token.is_empty())
        .peekable();
    rust_predicate(&mut tokens)
}

fn rust_predicate<'t>(tokens: &mut Peekable<impl Iterator<Item = &'t str>>) -> bool {
    let word = tokens.next().unwrap_or_default();
    if tokens.next_if_eq(&"(").is_none() {
        let (key, value) = word.split_once('=').unwrap_or((word, ""));
        return match key.trim() {
            "unix" | "test" | "debug_assertions" | "feature" | "target_has_atomic" => true,
            _ => matches!(
                value.trim().trim_matches('"'),
                "linux" | "unix" | "x86_64" | "64" | "gnu" | "little"
            ),
        };
    }
    let mut values = Vec::new();
    while tokens.next_if_eq(&")").is_none() && tokens.peek().is_some() {
        values.push(rust_predicate(tokens));
        tokens.next_if_eq(&",");
    }
    match word {
        "any" => values.contains(&true),
        "not" => values.contains(&false),
        _ => !values.contains(&false),
    }
}

/// Whether that build keeps a file under `//go:build condition`.
pub(crate) fn go_keeps(condition: &str) -> bool {
    let spaced = ["(", ")", "!", "&&", "||"]
        .iter()
        .fold(condition.to_owned(), |text, mark| text.replace(mark, &format!(" {mark} ")));
    go_any(&mut spaced.split_whitespace().peekable())
}

fn go_any<'t>(tokens: &mut Peekable<impl Iterator<Item = &'t str>>) -> bool {
    let (mut any, mut all) = (false, go_term(tokens));
    while let Some(operator) = tokens.next_if(|token| matches!(*token, "&&" | "||")) {
        let term = go_term(tokens);
        (any, all) = if operator == "&&" { (any, all && term) } else { (any || all, term) };
    }
    any || all
}

fn go_term<'t>(tokens: &mut Peekable<impl Iterator<Item = &'t str>>) -> bool {
    match tokens.next().unwrap_or_default() {
        "!" => !go_term(tokens),
        "(" => (go_any(tokens), tokens.next()).0,
        tag => matches!(tag, "linux" | "unix" | "amd64" | "gc" | "cgo") || tag.starts_with("go1."),
    }
}

/// Whether a Go file's name keeps it out of that build, as `poll_windows.go` does.
pub fn is_for_another_platform(path: &str) -> bool {
    const OTHERS: &str = "aix android darwin dragonfly freebsd hurd illumos ios js netbsd openbsd plan9 solaris \
        wasip1 windows zos 386 arm arm64 loong64 mips mipsle mips64 mips64le ppc64 ppc64le riscv64 s390x wasm";
    let Some(stem) = path.rsplit('/').next().and_then(|name| name.strip_suffix(".go")) else {
        return false;
    };
    let stem = stem.trim_end_matches("_test").trim_end_matches("_amd64");
    stem.rsplit_once('_').is_some_and(|(_, last)| OTHERS.split(' ').any(|other| other == last))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn conditions_nest() {
        assert!(rust_keeps(r#"cfg(all(unix, any(windows, target_os = "linux"), not(loom),))"#));
        assert!(!rust_keeps("cfg(not(any(unix, windows)))"));
        assert!(go_keeps("windows || (linux && !nomsgpack)"));
        assert!(!go_keeps("!go1.21 || linux && arm64"));
        assert!(
            is_for_another_platform("net/poll_windows_test.go")
                && !is_for_another_platform("net/windows.go")
        );
    }
}
