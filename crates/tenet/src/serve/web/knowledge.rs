use std::collections::BTreeMap;

use maud::{Markup, html};
use serde_json::json;
use tenet_ops::commands::knowledge;
use tenet_ops::views::{EntryView, Freshness};
use tenet_ops::{Error, Fault};
use tenet_state::EntryStatus;

use super::parts::{self, MAX_SHOWN, badge, drawer, empty, heading, section};
use super::{Scene, Sheet};

pub(super) fn page(scene: &Scene) -> Result<Sheet, Error> {
    let (at, show) = (scene.parameter("at"), scene.parameter("show"));
    let listed = scene.ask::<knowledge::List>(json!({ "at": at, "all": show == Some("all") }));
    let (mut entries, mistake) = match listed {
        Err(error) if at.is_some() && error.fault() == Fault::Input => (Vec::new(), Some(error)),
        listed => (listed?.entries, None),
    };
    let is_stale =
        |it: &EntryView| it.expired || matches!(it.freshness, Freshness::Changed | Freshness::Gone);
    let (count, stale) = (entries.len(), entries.iter().filter(|it| is_stale(it)).count());
    entries.retain(|entry| show != Some("stale") || is_stale(entry));
    entries.sort_by(|a, b| (a.scope != ".", &a.scope).cmp(&(b.scope != ".", &b.scope)));
    let mut scopes = BTreeMap::<_, Vec<_>>::new();
    for entry in entries.iter().take(MAX_SHOWN) {
        scopes.entry((entry.scope != ".", &entry.scope)).or_default().push(entry);
    }
    let body = html! {
        (heading("Knowledge", "What the team has ratified, by where it applies. Each entry is held against today's code."))
        @if scene.can_write() { (drawer("propose", "Propose an entry", count == 0 && at.is_none(), proposing(scene, at))) }
        form.filters {
            label.grow { "Scope" input name="at" value=[at] placeholder="src/mail"; }
            label { "Show" select name="show" {
                @for (value, label) in [("", "Ratified".into()), ("stale", format!("Stale ({stale})")), ("all", "Every status".into())] {
                    option value=(value) selected[show == Some(value)] { (label) }
                }
            } }
            button { "Filter" }
        }
        @for ((_, scope), entries) in &scopes { section {
            h2.scope { (scene.scope(scope)) " " span.count { (entries.len()) } }
            ul.rows { @for entry in entries { (scene.entry(entry)) } }
        } }
        (parts::rest(entries.len()))
        @if entries.is_empty() && count > 0 { (empty("Nothing is stale", html! { p { "The code under every entry here is as it was." } })) }
        @if let Some(error) = &mistake { (parts::failure(error)) } @else if count == 0 { (empty("Nothing is ratified here yet", html! {
            p { "Agents propose what they learn. " code { "tenet knowledge import" } " proposes the rules in AGENTS.md and its like." }
        })) }
    };
    Ok(Sheet { title: "Knowledge".into(), body })
}

fn proposing(scene: &Scene, at: Option<&str>) -> Markup {
    html! { form.stack data-route="remember" data-then=(scene.href("reviews/{review}")) {
        label { "What should the next person know?" textarea name="text" rows="2" required {} }
        div.fields {
            label { "Where it applies" input name="at" value=(at.unwrap_or(".")) required; }
            label { "Kind" select name="kind" { @for kind in ["practice", "fact", "decision"] { option { (kind) } } } }
            label { "Why " span.muted { "(optional)" } input name="because"; }
        }
        (parts::outcome())
        div { button.primary { "Propose" } }
    } }
}

pub(super) fn entry(scene: &Scene, id: &str) -> Result<Sheet, Error> {
    let shown = scene.ask::<knowledge::Show>(json!({ "id": id }))?;
    let (entry, title) = (&shown.entry, format!("Entry {}", shown.entry.id.short()));
    let others = [("Supersedes", entry.supersedes), ("Superseded by", entry.superseded_by)];
    let body = html! {
        header.heading { p.kicker { "Knowledge" } h1 { (title) } }
        ul.rows { (scene.entry(entry)) }
        (section("The code that it pins", &entry.pins, |pin| html! { li { div.grow {
            (badge(pin.freshness)) " " (scene.scope(&pin.now.clone().unwrap_or(format!("{}::{}", pin.path, pin.symbol))))
        } } }))
        dl.facts {
            @for (label, other) in others { @if let Some(other) = other { dt { (label) } dd { (scene.link("knowledge", other)) } } }
            @for link in &entry.links {
                dt { @if link.incoming { "Another " } (link.relation) @if link.incoming { " it" } } dd { (scene.link("knowledge", link.entry)) }
            }
        }
        @if entry.status == EntryStatus::Ratified && scene.can_write() {
            (drawer("revise", "Reaffirm or retire it", false, html! {
                form.stack data-route="knowledge/reaffirm" data-then=(scene.href("reviews/{review}")) {
                    input type="hidden" name="id" value=(entry.id);
                    label { "Why " span.muted { "(optional)" } input name="because"; }
                    (parts::outcome())
                    div.actions { button { "Propose that it still holds" } button.danger data-route="knowledge/retire" { "Propose to retire it" } }
                }
            }))
        }
        (section("Its reviews", &shown.reviews, |review| scene.review(review, false)))
        p { a href=(scene.href_with("history", &[("id", &entry.id.to_string())])) { "Its history" } }
    };
    Ok(Sheet { title, body })
}
