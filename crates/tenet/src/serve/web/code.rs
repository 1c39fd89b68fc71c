//! Source and diffs, in colour.

use maud::{Markup, html};
use tenet_syntax::{Colour, Language, colours};

/// Past this a diff says what it leaves out.
const MAX_DIFF_LINES: usize = 10_000;

/// Each line of `source`, which may be any fragment.
fn coloured(path: &str, source: &str) -> Vec<Markup> {
    let (spans, mut start) = (colours(Language::of_path(path), source), 0);
    let line = |text: &str| {
        let (end, mut at, mut pieces) =
            (start + text.strip_suffix('\r').unwrap_or(text).len(), start, Vec::new());
        let first = spans.partition_point(|(span, _)| span.end <= start);
        for (span, colour) in spans[first..].iter().take_while(|(span, _)| span.start < end) {
            let own = span.start.max(at)..span.end.min(end);
            pieces.extend([(at..own.start, None), (own.clone(), Some(*colour))]);
            at = own.end;
        }
        pieces.push((at..end, None));
        start += text.len() + 1;
        html! { @for (span, colour) in pieces {
            @let text = source.get(span).unwrap_or_default();
            @match colour { Some(colour) => span class=(class(colour)) { (text) }, None => (text) }
        } }
    };
    source.split('\n').map(line).collect()
}

fn class(colour: Colour) -> &'static str {
    match colour {
        Colour::Comment => "c",
        Colour::Text => "s",
        Colour::Constant => "n",
        Colour::Keyword => "k",
        Colour::Type => "t",
        Colour::Name => "f",
    }
}

/// `numbers` are those of its lines, if they are known.
pub(super) fn listing(caption: Markup, path: &str, source: &str, numbers: &[u32]) -> Markup {
    html! { figure.code { figcaption { (caption) } div.lines {
        @for (at, line) in coloured(path, source.trim_end()).into_iter().enumerate() {
            @let number = numbers.get(at);
            @if at > 0 && number.is_some_and(|it| *it != numbers[at - 1] + 1) { div.line.hunk { span.no { "⋯" } } }
            div.line { @if let Some(number) = number { span.no { (number) } } code { (line) } }
        }
    } } }
}

/// One that is of no language, and has no line numbers worth showing.
pub(super) fn plain_diff(diff: &str) -> Markup {
    html! { figure.code { div.lines { @for line in diff.lines() {
        div.line.add[line.starts_with('+')].del[line.starts_with('-')] { code { (line) } }
    } } } }
}

/// As `git diff` prints it.
pub(super) fn diff(patch: &str) -> Markup {
    let patch = format!("\n{patch}");
    let (mut room, files) = (MAX_DIFF_LINES, patch.split("\ndiff --git ").skip(1));
    html! { @for (number, text) in files.enumerate() {
        @let count = text.matches('\n').count();
        @let fits = room.checked_sub(count).inspect(|left| room = *left).is_some();
        (file(number, text, fits))
    } }
}

fn file(number: usize, text: &str, fits: bool) -> Markup {
    let mut hunks = text.split("\n@@ ");
    let head = Vec::from_iter(hunks.next().unwrap_or_default().lines());
    let named = |prefix| head.iter().find_map(|line| line.strip_prefix(prefix));
    let first = head.first().copied().unwrap_or_default();
    let path = named("+++ b/")
        .or(named("--- a/"))
        .or(named("rename to "))
        .or(first.rsplit_once(" b/").map(|it| it.1));
    let path = path.unwrap_or(first).trim_end_matches('\t');
    let is_news = |line: &&&str| {
        !["index ", "--- ", "+++ ", "rename to "].iter().any(|it| line.starts_with(it))
    };
    let count = |mark| {
        hunks
            .clone()
            .flat_map(|it| it.split('\n').skip(1))
            .filter(|it| it.starts_with(mark))
            .count()
    };
    html! { details.code open id={ "file-" (number) } {
        summary {
            strong.path { (path) }
            span.tally { ins { "+" (count('+')) } " " del { "−" (count('-')) } }
            @for line in head.iter().skip(1).filter(is_news) { span.muted { (line) } }
        }
        @if fits { div.lines { @for text in hunks.clone() { (hunk(path, text)) } } }
        @else { p.note.warn { "This file is too long to show here. " code { "tenet review show --json" } " has all of it." } }
    } }
}

fn hunk(path: &str, text: &str) -> Markup {
    let (head, body) = text.split_once('\n').unwrap_or((text, ""));
    let first = |mark| {
        head.split(' ').find_map(|it| it.strip_prefix(mark)?.split(',').next()?.parse::<u32>().ok())
    };
    let lines = Vec::from_iter(body.split('\n').filter_map(|line| line.split_at_checked(1)));
    let side = |mark| {
        let own =
            Vec::from_iter(lines.iter().filter(|it| it.0 == " " || it.0 == mark).map(|it| it.1));
        (first(mark).unwrap_or(1)..).zip(coloured(path, &own.join("\n")))
    };
    let (mut old, mut new) = (side("-"), side("+"));
    html! {
        div.line.hunk { span.no {} span.no {} code { "@@ " (head) } }
        @for (mark, text) in &lines {
            @let before = [" ", "-"].contains(mark).then(|| old.next()).flatten();
            @let after = [" ", "+"].contains(mark).then(|| new.next()).flatten();
            div.line.add[*mark == "+"].del[*mark == "-"] {
                @for side in [&before, &after] { span.no { @if let Some((number, _)) = side { (number) } } }
                span.mark { (mark) }
                code {
                    @match after.or(before) { Some((_, line)) => (line), None => (text) }
                    @if *mark != " " && text.ends_with('\r') { span.muted title="A carriage return" { "␍" } }
                }
            }
        }
    }
}
