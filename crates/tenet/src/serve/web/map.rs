//! The code as tiles, from the repository down to one symbol.

use maud::{Markup, html};
use serde_json::json;
use tenet_ops::commands::analyze::Analysis;
use tenet_ops::commands::structure::{Part, Structure};
use tenet_ops::commands::{knowledge, show};
use tenet_ops::{Error, counted};

use super::parts::{self, MAX_SHOWN, empty, heading, section};
use super::treemap::{Tile, tiles};
use super::{Scene, Sheet, analyses, change, code};

const MAX_TILES: usize = 60;
const MAX_SOURCE_LINES: usize = 400;
/// The shapes of the drawing on a wide screen and on a phone, in about their pixels.
const SHAPES: [(&str, f64, f64); 2] = [("wide-only", 960.0, 440.0), ("narrow-only", 360.0, 400.0)];

pub(super) fn page(scene: &Scene) -> Result<Sheet, Error> {
    let mut found = scene.ask::<Structure>(json!({ "at": scene.parameter("at") }))?;
    found.parts.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
    let (scope, parts) = (&found.scope, &found.parts);
    let shown = (found.kind == "symbol")
        .then(|| scene.ask::<show::Show>(json!({ "symbol": scope })))
        .transpose()?;
    let entries =
        (found.kind != "root").then(|| scene.ask::<knowledge::List>(json!({ "at": scope })));
    let entries = entries.and_then(Result::ok).map(|it| it.entries).unwrap_or_default();
    let analysis = analyses::chosen(scene, scope);
    let found = analysis.as_ref().and_then(|it| it.as_ref().ok());
    let body = html! {
        (heading("Map", "A larger tile holds more code. Open one to zoom in."))
        (trail(scene, scope))
        (analyses::choices(scene, scope))
        @if !parts.is_empty() {
            @for (class, width, height) in SHAPES { (drawing(scene, &parts[..parts.len().min(MAX_TILES)], found, class, width, height)) }
            p.meta { span.key.plain {} "code" span.key.known {} "has ratified knowledge" span.key.test {} "tests" @if found.is_some() { span.key.found {} "has findings" } }
        } @else if shown.is_none() {
            (empty("Nothing to draw", html! { p { "Tenet finds no symbols here. Briefs and searches still read its words." } }))
        }
        @match &analysis {
            Some(Ok(analysis)) => (analyses::findings(scene, scope, analysis)),
            Some(Err(error)) => (parts::failure(error)),
            None => {}
        }
        @if let Some(shown) = &shown { (symbol(scene, shown)) }
        (section("Knowledge here", &entries, |entry| scene.entry(entry)))
        @if !parts.is_empty() { section {
            h2 { "Parts " span.count { (parts.len()) } }
            table {
                thead { tr { th { "Name" } th { "Kind" } th.number { "Size" } th.number { "Entries" } } }
                tbody { @for part in parts.iter().take(MAX_SHOWN) { tr {
                    td { a.path href=(zoom(scene, part)) { (part.name) } }
                    td.muted { (part.kind) }
                    td.number { (size(part)) }
                    td.number { @if part.entries > 0 { (part.entries) } }
                } } }
            }
            (parts::rest(parts.len()))
        } }
    };
    Ok(Sheet { title: "Map".into(), body })
}

/// Each symbol counts, and a file without any still shows.
fn weight(part: &Part) -> f64 {
    part.lines.map_or((part.symbols + part.files) as f64, f64::from).max(1.0)
}

fn size(part: &Part) -> String {
    let (count, noun) = match part.lines {
        Some(lines) => (lines as usize, "line"),
        None if part.kind == "folder" => (part.files, "file"),
        None => (part.symbols, "symbol"),
    };
    counted(count, noun)
}

fn trail(scene: &Scene, scope: &str) -> Markup {
    let path_end = scope.find("::").unwrap_or(scope.len());
    let ends = scope
        .char_indices()
        .filter(|&(at, it)| if at < path_end { it == '/' } else { at == path_end || it == '.' });
    let (ends, mut start) = (Vec::from_iter(ends.map(|it| it.0).chain([scope.len()])), 0);
    html! { nav.trail aria-label="Where this is" {
        a href=(scene.href("map")) { (scene.visit.repository.name) }
        @for end in ends.into_iter().filter(|_| scope != ".") {
            @let name = &scope[std::mem::replace(&mut start, end)..end];
            span aria-hidden="true" { "›" }
            a href=(scene.href_with("map", &[("at", &scope[..end])])) {
                (name.strip_prefix("::").or(name.strip_prefix('/')).or(name.strip_prefix('.').filter(|_| end > path_end)).unwrap_or(name))
            }
        }
    } }
}

/// Its places are in per cent, so the tiles stretch and their words do not. The table has the same links.
fn drawing(
    scene: &Scene,
    parts: &[Part],
    analysis: Option<&Analysis>,
    class: &str,
    width: f64,
    height: f64,
) -> Markup {
    let tiles =
        tiles(&Vec::from_iter(parts.iter().map(weight)), Tile { x: 0.0, y: 0.0, width, height });
    let share = |length: f64, whole: f64| format!("{:.2}%", 100.0 * length / whole);
    html! { svg class={ "treemap " (class) } width="100%" height=(height) aria-hidden="true" {
        @for (part, tile) in parts.iter().zip(tiles) {
            @let found = analysis.map_or(0, |it| analyses::count_in(it, &part.id));
            @let caption = if found > 0 { counted(found, "finding") } else { size(part) };
            a.known[part.entries > 0].test[part.is_test].found[found > 0] href=(zoom(scene, part)) tabindex="-1" {
                title { (part.name) ": " (caption) }
                svg x=(share(tile.x, width)) y=(share(tile.y, height)) width=(share(tile.width, width)) height=(share(tile.height, height)) {
                    rect width="100%" height="100%" rx="6" {}
                    @let room = ((tile.width - 16.0) / 7.6) as usize;
                    @if room >= 4 && tile.height >= 28.0 {
                        text.name x="9" y="20" { (fitted(&part.name, room)) }
                        @if tile.height >= 46.0 && caption.len() <= room { text x="9" y="37" { (caption) } }
                    }
                }
            }
        }
    } }
}

/// The chosen analysis comes along.
fn zoom(scene: &Scene, part: &Part) -> String {
    let analysis = scene.parameter("analysis").map(|name| ("analysis", name));
    scene.href_with("map", &Vec::from_iter([("at", &*part.id)].into_iter().chain(analysis)))
}

fn fitted(name: &str, room: usize) -> String {
    if name.chars().count() <= room {
        name.to_owned()
    } else {
        name.chars().take(room - 1).chain(['…']).collect()
    }
}

fn symbol(scene: &Scene, shown: &show::Shown) -> Markup {
    let spots = |ties: &[show::Neighbour]| Vec::from_iter(ties.iter().map(|it| it.spot.clone()));
    let (ties, lines) = (&shown.ties, Vec::from_iter(shown.source.lines()));
    let numbers = Vec::from_iter((shown.first_line..).take(lines.len()));
    let caption = html! { div { strong.path { (shown.symbol) } " " span.muted { (shown.kind) } } };
    html! {
        (code::listing(caption, &shown.path, &lines[..lines.len().min(MAX_SOURCE_LINES)].join("\n"), &numbers))
        @if lines.len() > MAX_SOURCE_LINES { p.muted { "It has " (lines.len() - MAX_SOURCE_LINES) " more lines." } }
        div.columns {
            @for (title, ties) in [("Called by", &ties.callers), ("Calls", &ties.callees), ("Extends", &ties.extends), ("Extended by", &ties.extended_by), ("Tests", &ties.tests)] {
                (change::spots(scene, title, &spots(ties)))
            }
        }
        (parts::gaps(&ties.gaps))
    }
}
