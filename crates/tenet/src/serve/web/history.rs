use maud::{Markup, html};
use serde_json::json;
use tenet_ops::Error;
use tenet_ops::commands::log::Log;
use tenet_ops::views::{EventStatus, EventView};

use super::parts::{badge, empty, heading, headline, time};
use super::{Scene, Sheet};

pub(super) fn page(scene: &Scene) -> Result<Sheet, Error> {
    let (id, refused) = (scene.parameter("id"), scene.parameter("refused"));
    let log = scene.ask::<Log>(
        json!({ "id": id, "refused": refused.is_some(), "before": scene.parameter("before") }),
    )?;
    let is_shared = scene.visit.watermark().is_some_and(|it| it.local_events < it.events);
    let body = html! {
        (heading("History", "Every event of the record, newest first."))
        form.filters {
            label.grow { "About an entry, a review, a task or a person" input name="id" value=[id] placeholder="Its id"; }
            label.check { input type="checkbox" name="refused" checked[refused.is_some()]; "Only refused" }
            button { "Filter" }
        }
        @if log.events.is_empty() { (empty("No such event", html! { p { "Clear the filter to see them all." } })) }
        @else { ul.rows { @for it in &log.events { (event(scene, it, is_shared)) } } }
        @if let Some(last) = log.events.last().filter(|_| log.older > 0) {
            @let query = [("id", id.unwrap_or_default()), ("refused", refused.unwrap_or_default()), ("before", &last.id.to_string())];
            p { a.button href=(scene.href_with("history", &query)) { (log.older) " older" } }
        }
    };
    Ok(Sheet { title: "History".into(), body })
}

fn event(scene: &Scene, event: &EventView, is_shared: bool) -> Markup {
    let (kind, entity) = (event.kind.as_deref().unwrap_or_default(), event.entity);
    let subject = match kind.split_once('.').unwrap_or_default() {
        _ if event.status != EventStatus::Accepted => None,
        (_, "proposed") | ("change", "submitted" | "refreshed") => Some(("reviews", event.id.0)),
        ("verdict" | "lead", _) => entity.map(|id| ("reviews", id)),
        ("task" | "attempt" | "change" | "job" | "effect" | "pull" | "gate" | "workflow", _) => {
            entity.map(|id| ("workflows", id))
        }
        _ => None,
    };
    html! { li { div.grow {
        p.words {
            @if let Some(author) = &event.author { strong { (author) } " " }
            @match subject { Some((section, id)) => a href=(scene.href(format!("{section}/{id}"))) { (event.summary) }, None => (event.summary) }
        }
        @if let Some(text) = &event.text { blockquote { p.words { (headline(text)) } } }
        div.meta {
            span.id { (event.id.short()) }
            @if event.status == EventStatus::Refused { (badge("refused")) }
            @if !event.keys.is_empty() { (badge("signed")) }
            @if event.local && is_shared { (badge("not shared yet")) }
            @if let Some(at) = event.time { (time(at)) }
        }
    } } }
}
