//! Pieces that many pages have.

use std::fmt::Display;

use jiff::Timestamp;
use maud::{Markup, html};
pub(super) use tenet_ops::listed;
use tenet_ops::views::{EntryView, Freshness};
use tenet_ops::{Error, Page, Spot, Style, minute};
use tenet_state::EntryStatus;

use super::Scene;

/// A list on a page stops here, and says so.
pub(super) const MAX_SHOWN: usize = 200;

pub(super) fn query(pairs: &[(&str, &str)]) -> String {
    form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish()
}

pub(super) fn heading(title: &str, about: &str) -> Markup {
    html! { header.heading { h1 { (title) } p { (about) } } }
}

/// Nothing for an empty list.
pub(super) fn section<T>(title: &str, items: &[T], item: impl Fn(&T) -> Markup) -> Markup {
    html! { @if !items.is_empty() { section {
        h2 { (title) " " span.count { (items.len()) } }
        ul.rows { @for one in items.iter().take(MAX_SHOWN) { (item(one)) } }
        (rest(items.len()))
    } } }
}

pub(super) fn rest(count: usize) -> Markup {
    html! { @if count > MAX_SHOWN { p.muted { "The first " (MAX_SHOWN) " of " (count) " are shown." } } }
}

pub(super) fn empty(title: &str, help: Markup) -> Markup {
    html! { div.empty { h2 { (title) } (help) } }
}

/// Its colour follows from its word.
pub(super) fn badge(word: impl Display) -> Markup {
    let word = word.to_string();
    let tone = match word.as_str() {
        "approved" | "ratified" | "done" | "fresh" | "passed" | "landed" | "act" | "signed"
        | "signed-in" | "added" | "kept" | "up" => "good",
        "rejected" | "failed" | "gone" | "refused" | "unknown" | "overran" | "expired"
        | "removed" | "conflict" | "stuck" | "exited" | "rolled-back" => "bad",
        "pending" | "proposed" | "review" | "changed" | "moved" | "reverify" | "revised"
        | "vacant" | "waiting" | "rolling-back" | "stopped" => "warn",
        "running" | "ready" | "change" | "always" | "deploying" | "observing" | "confirming" => {
            "info"
        }
        _ => "",
    };
    html! { span class={ "badge " (tone) } { (word) } }
}

/// The script turns it into how long ago that was.
pub(super) fn time(time: Timestamp) -> Markup {
    let shown = minute(time);
    html! { time datetime=(time) title=(shown) { (shown) } }
}

/// Someone's own words.
pub(super) fn words(text: &str) -> Markup {
    html! { p.words { (text) } }
}

pub(super) fn headline(text: &str) -> String {
    const MAX_CHARS: usize = 160;
    let first = text.trim().split("\n\n").next().unwrap_or_default();
    let line = Vec::from_iter(first.lines().map(str::trim)).join(" ");
    let is_cut = line.chars().count() > MAX_CHARS;
    line.chars().take(MAX_CHARS).chain(is_cut.then_some('…')).collect()
}

/// One of Tenet's own sentences, which the terminal shows after a label.
pub(super) fn sentence(text: &str) -> String {
    let mut letters = text.chars();
    String::from_iter(letters.next().into_iter().flat_map(char::to_uppercase).chain(letters))
}

pub(super) fn failure(error: &Error) -> Markup {
    html! { div.note.bad role="alert" { p.words { strong { (sentence(&error.message)) } } p.words { (error.hint) } } }
}

pub(super) fn gaps(gaps: &[String]) -> Markup {
    html! { @if !gaps.is_empty() { ul.gaps { @for gap in gaps { li { (gap) } } } } }
}

/// Where the script says what became of a form.
pub(super) fn outcome() -> Markup {
    html! { div.outcome aria-live="polite" {} }
}

/// What the terminal would show, for an answer that needs no layout of its own.
pub(super) fn lines(page: &Page) -> Markup {
    html! { pre.plain { @for (style, text) in page.lines() {
        @match style {
            Style::Heading | Style::Label | Style::Error => strong { (text) },
            Style::Aside => span.muted { (text) },
            Style::Plain => (text),
        }
        "\n"
    } } }
}

/// A form that is folded away until it is wanted.
pub(super) fn drawer(id: &str, label: &str, is_open: bool, form: Markup) -> Markup {
    html! { details.drawer id=(id) open[is_open] { summary { (label) } (form) } }
}

impl Scene<'_> {
    /// An id, as a link to its page.
    pub(super) fn link(&self, section: &str, id: impl Display) -> Markup {
        let id = id.to_string();
        html! { a.id href=(self.href(format!("{section}/{id}"))) { (id.get(..8).unwrap_or(&id)) } }
    }

    pub(super) fn scope(&self, scope: &str) -> Markup {
        let is_a_place =
            !scope.contains(['*', '{']) && (!scope.contains(':') || scope.contains("::"));
        html! {
            @if scope == "." { span { "the whole repository" } }
            @else if is_a_place { a.path href=(self.href_with("map", &[("at", scope)])) { (scope) } }
            @else { code { (scope) } }
        }
    }

    pub(super) fn spot(&self, spot: &Spot) -> Markup {
        let (Spot { path, symbol, line }, scope) = (spot, spot.scope());
        html! {
            a.path href=(self.href_with("map", &[("at", &scope)])) { (symbol.as_ref().unwrap_or(path)) }
            " " span.muted.path { @if symbol.is_some() { (path) } ":" (line) }
        }
    }

    pub(super) fn entry(&self, entry: &EntryView) -> Markup {
        html! { li { (self.entry_body(entry)) } }
    }

    pub(super) fn entry_body(&self, entry: &EntryView) -> Markup {
        html! { div.grow {
            (entry_text(entry))
            div.meta {
                (self.link("knowledge", entry.id))
                (badge(entry.kind))
                @if entry.status != EntryStatus::Ratified { (badge(entry.status)) }
                @if entry.freshness != Freshness::Fresh || !entry.pins.is_empty() { (badge(entry.freshness)) }
                @if entry.always { (badge("always")) }
                @if entry.expired { (badge("expired")) } @else if let Some(day) = entry.expires { span { "until " (day) } }
                @for scope in &entry.scopes { (self.scope(scope.now.as_ref().unwrap_or(&scope.scope))) }
            }
        } }
    }
}

/// With all that ratifying it puts in force.
pub(super) fn entry_text(entry: &EntryView) -> Markup {
    html! {
        @match &entry.text {
            Some(text) => (words(text)),
            None if entry.redacted => p.muted { "Its text is redacted." },
            None => p.muted { "This clone lacks its text." },
        }
        @for check in &entry.checks { p.muted { (badge(check.kind)) " " code { (check.what) } } }
        @if let Some(provision) = &entry.provides { p.muted.words { (provision) } }
    }
}
