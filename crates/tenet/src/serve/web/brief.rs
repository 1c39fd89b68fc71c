use maud::{Markup, html};
use serde_json::json;
use tenet_ops::Error;
use tenet_ops::commands::brief::{Brief, Briefing};

use super::parts::{self, badge, empty, heading, section, words};
use super::{Scene, Sheet, change, code};

pub(super) fn page(scene: &Scene) -> Result<Sheet, Error> {
    let [task, at, budget] = ["task", "at", "budget"].map(|name| scene.parameter(name));
    let asked = task.map(|task| {
        scene.ask::<Brief>(json!({ "task": task, "at": at, "budget": budget, "explain": true }))
    });
    let body = html! {
        (heading("Brief", "See what an agent would be given for a task, and why."))
        form.card.stack {
            label { "Task" textarea name="task" rows="2" required data-submits placeholder="Make Mailer.send survive a timeout" { (task.unwrap_or_default()) } }
            div.filters {
                label.grow { "Keep to " span.muted { "(optional)" } input name="at" value=[at] placeholder="src/mail"; }
                label { "Budget in tokens" input name="budget" type="number" min="100" max="100000" value=[budget] placeholder="2400"; }
                button.primary { "Brief" }
            }
        }
        @match &asked {
            Some(Ok(briefing)) => (answer(scene, briefing)),
            Some(Err(error)) => (parts::failure(error)),
            None => (empty("Describe a task", html! { p { "Plain words do, and any names that you know help. You can paste a whole issue." } })),
        }
    };
    Ok(Sheet { title: "Brief".into(), body })
}

fn answer(scene: &Scene, Briefing { content, digest, .. }: &Briefing) -> Markup {
    let advice = serde_json::to_value(content.advice).unwrap_or_default();
    let meaning = match advice.as_str() {
        Some("act") => "The first piece of code is very likely the right one.",
        Some("reverify") => "Check that this is the right code before you rely on it.",
        Some("abstain") => "No code matches well enough to show.",
        _ => {
            "Nothing has measured how far such a brief can be trusted here. `tenet calibrate` does."
        }
    };
    let tests = Vec::from_iter(content.tests.iter().map(|it| it.spot.clone()));
    let neighbours = Vec::from_iter(content.neighbours.iter().map(|it| it.spot.clone()));
    html! {
        p.meta { (badge(advice.as_str().unwrap_or_default())) span { (meaning) } span.id { (digest.short()) } }
        (section("Ratified knowledge", &content.knowledge, |known| html! { li.stacked { (scene.entry_body(&known.entry)) (why(&known.why)) } }))
        (section("Your notes, which nobody has ratified", &[&content.notes[..], &content.personal].concat(), |note| html! { li { div.grow { (words(&note.text)) } } }))
        @if !content.code.is_empty() { section {
            h2 { "Code " span.count { (content.code.len()) } }
            @for item in &content.code {
                @let spot = tenet_ops::Spot { path: item.path.clone(), symbol: item.symbol.clone(), line: item.line };
                (code::listing(html! { div { (scene.spot(&spot)) } (why(&item.why)) }, &item.path, &item.source, &item.source_lines))
            }
        } }
        div.columns { (change::spots(scene, "Next to it", &neighbours)) (change::spots(scene, "Tests that reach it", &tests)) }
        (parts::gaps(&content.gaps))
    }
}

fn why(reasons: &[String]) -> Markup {
    html! { @if !reasons.is_empty() { p.why { strong { "Why: " } (reasons.join("; ")) } } }
}
