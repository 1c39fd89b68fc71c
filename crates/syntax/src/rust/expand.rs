//! Expands a `macro_rules!` on tokens, each of which remembers where it was written.

use rustc_hash::FxHashMap;

use super::tokens::{Token, Tree, Writer};
use crate::Span;

enum Capture {
    One(Vec<Tree>),
    Repeated(Vec<Captures>),
}

type Captures = FxHashMap<String, std::rc::Rc<Capture>>;

/// Writes what the first matching rule gives. The template's own tokens stand at `call`.
pub(super) fn expand(
    rules: &[Tree],
    arguments: &[Tree],
    call: Span,
    out: &mut Writer,
) -> Option<()> {
    let groups: Vec<_> = rules.iter().filter_map(Tree::inside).collect();
    let (captures, template) = groups.chunks_exact(2).find_map(|rule| {
        let mut captures = Captures::default();
        take(rule[0], arguments, &mut captures, &mut out.fuel)?
            .is_empty()
            .then_some((captures, rule[1]))
    })?;
    transcribe(template, &captures, call, out)
}

/// Writes a template as it stands, with each variable as a plain name and each repetition once.
pub(super) fn sketch(mut template: &[Tree], out: &mut Writer) -> Option<()> {
    while let Some((first, rest)) = template.split_first() {
        template = rest;
        match (first.text(), repetition(rest), &first.group) {
            ("$", Some((body, _, after)), _) => {
                sketch(body, out)?;
                template = after;
            }
            ("$", None, _) => {}
            // Items would become symbols that exist nowhere.
            (
                "fn" | "impl" | "struct" | "enum" | "trait" | "mod" | "const" | "static" | "type"
                | "macro_rules",
                ..,
            ) => return None,
            (_, _, group) => {
                out.token(&first.open)?;
                group.iter().try_for_each(|(inside, close)| {
                    sketch(inside, out).and_then(|()| out.token(close))
                })?;
            }
        }
    }
    Some(())
}

/// `$( body ) separator operator`, from after the `$`: the body, the separator and what follows.
fn repetition(trees: &[Tree]) -> Option<(&[Tree], &[Tree], &[Tree])> {
    let (body, rest) = trees.split_first()?;
    let operator = rest.iter().take(3).position(|tree| matches!(tree.text(), "*" | "+" | "?"))?;
    Some((body.inside()?, &rest[..operator], &rest[operator + 1..]))
}

/// Matches `pattern` at the start of `input`, and gives the rest. It never backtracks, as rustc does not.
fn take<'i>(
    mut pattern: &[Tree],
    mut input: &'i [Tree],
    captures: &mut Captures,
    fuel: &mut usize,
) -> Option<&'i [Tree]> {
    while let Some((first, rest)) = pattern.split_first() {
        *fuel = fuel.checked_sub(1)?;
        match rest {
            _ if first.text() == "$"
                && let Some((body, separator, after)) = repetition(rest) =>
            {
                let mut turns = Vec::new();
                while !input.is_empty() {
                    let mut turn = Captures::default();
                    let start = if turns.is_empty() {
                        Some(input)
                    } else {
                        take(separator, input, &mut turn, fuel)
                    };
                    let Some(next) = start
                        .and_then(|start| take(body, start, &mut turn, fuel))
                        .filter(|next| next.len() < input.len())
                    else {
                        break;
                    };
                    input = next;
                    turns.push(turn);
                }
                let all = std::rc::Rc::new(Capture::Repeated(turns));
                captures
                    .extend(variables(body).into_iter().map(|name| (name.to_owned(), all.clone())));
                pattern = after;
            }
            [name, colon, kind, after @ ..] if first.text() == "$" && colon.text() == ":" => {
                let (taken, left) =
                    input.split_at(fragment_len(kind.text(), input, after.first())?);
                let whole = if kind.text() == "expr" && taken.len() > 1 {
                    vec![Tree::in_parentheses(taken)]
                } else {
                    taken.to_vec()
                };
                captures.insert(name.text().to_owned(), Capture::One(whole).into());
                (pattern, input) = (after, left);
            }
            _ => {
                let given = input.split_off_first().filter(|given| given.text() == first.text())?;
                if let Some((wanted, given)) = first.inside().zip(given.inside()) {
                    take(wanted, given, captures, fuel)?.is_empty().then_some(())?;
                }
                pattern = rest;
            }
        }
    }
    Some(input)
}

/// How many trees a fragment takes. `follower` is what the pattern wants next.
fn fragment_len(kind: &str, input: &[Tree], follower: Option<&Tree>) -> Option<usize> {
    let text = |place: usize| input.get(place).map_or("", Tree::text);
    let len = match kind {
        "vis" => return Some(if text(0) != "pub" { 0 } else { 1 + usize::from(text(1) == "(") }),
        "ident" => {
            usize::from(text(0).starts_with(|letter: char| letter.is_alphabetic() || letter == '_'))
        }
        "literal" => usize::from(
            text(0).starts_with(|letter: char| letter.is_ascii_digit())
                || text(0).ends_with(['"', '\'', '#'])
                || matches!(text(0), "true" | "false"),
        ),
        "block" => usize::from(text(0) == "{"),
        "tt" | "lifetime" => 1,
        "meta" => input.len(),
        "item" => 1 + input.iter().position(|tree| matches!(tree.text(), ";" | "{"))?,
        _ => {
            let (mut angles, mut bars) =
                (0, usize::from(text(0) == "|" || (text(0), text(1)) == ("move", "|")) * 2);
            let is_type = matches!(kind, "ty" | "path");
            let ends = |place: &usize| {
                let (before, this) = (place.checked_sub(1).map_or("", text), text(*place));
                let is_follower = is_type
                    && *place > 0
                    && this != ":"
                    && follower.is_some_and(|next| next.text() == this);
                let ends = matches!(this, "," | ";")
                    || (this, text(place + 1)) == ("=", ">")
                    || is_follower;
                let is_outside = angles == 0 && bars == 0;
                angles += usize::from(this == "<" && (is_type || before == ":" || angles > 0));
                angles -= usize::from(this == ">" && angles > 0 && before != "-");
                bars -= usize::from(this == "|" && bars > 0);
                ends && is_outside
            };
            (0..input.len()).find(ends).unwrap_or(input.len())
        }
    };
    (1..=input.len()).contains(&len).then_some(len)
}

pub(super) fn variables(trees: &[Tree]) -> Vec<&str> {
    let own = trees
        .windows(2)
        .filter(|pair| pair[0].text() == "$" && pair[1].inside().is_none())
        .map(|pair| pair[1].text());
    own.chain(trees.iter().filter_map(Tree::inside).flat_map(variables)).collect()
}

fn transcribe(
    mut template: &[Tree],
    captures: &Captures,
    call: Span,
    out: &mut Writer,
) -> Option<()> {
    while let Some((first, rest)) = template.split_first() {
        template = rest;
        let capture =
            rest.first().filter(|_| first.text() == "$").and_then(|name| captures.get(name.text()));
        if let Some(Capture::One(trees)) = capture.map(|capture| &**capture) {
            trees.iter().try_for_each(|tree| out.tree(tree))?;
            template = &rest[1..];
        } else if first.text() == "$"
            && let Some((body, separator, after)) = repetition(rest)
        {
            let repeated =
                variables(body).into_iter().filter_map(|name| match &**captures.get(name)? {
                    Capture::Repeated(turns) => Some((name, turns)),
                    Capture::One(_) => None,
                });
            let repeated: Vec<_> = repeated.collect();
            for turn in 0..repeated.iter().map(|(_, turns)| turns.len()).min()? {
                let mut inner = captures.clone();
                inner.extend(repeated.iter().filter_map(|(name, turns)| {
                    Some(((*name).to_owned(), turns[turn].get(*name)?.clone()))
                }));
                transcribe(if turn == 0 { &[] } else { separator }, &inner, call, out)?;
                transcribe(body, &inner, call, out)?;
            }
            template = after;
        } else if first.text() != "$" {
            // What is left of `$crate` is `crate`.
            out.token(&Token { span: call, ..first.open.clone() })?;
            if let Some((inside, close)) = &first.group {
                transcribe(inside, captures, call, out)?;
                out.token(&Token { span: call, ..close.clone() })?;
            }
        }
    }
    Some(())
}
