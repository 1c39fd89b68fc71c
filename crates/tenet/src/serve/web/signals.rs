use maud::html;
use serde_json::json;
use tenet_ops::Error;
use tenet_ops::commands::signal;

use super::parts::{self, badge, drawer, empty, heading, section, time, words};
use super::{Scene, Sheet};

pub(super) fn page(scene: &Scene) -> Result<Sheet, Error> {
    let signals = scene.ask::<signal::List>(json!({}))?.signals;
    let raising = html! { form.stack data-route="concern/raise" data-done="The concern is raised." {
        label { "Where did you meet it?" input name="source" required value=[scene.parameter("at")] placeholder="src/mail/retry.py"; }
        label { "What is wrong around it?" textarea name="text" rows="2" required {} }
        (parts::outcome())
        div { button.primary { "Raise it" } }
    } };
    let body = html! {
        (heading("Concerns", "What keeps getting in the way. Enough concerns from one place become a proposal."))
        @if scene.can_write() { (drawer("raise", "Raise a concern", signals.is_empty(), raising)) }
        (section("By source", &signals, |signal| html! { li { div.grow {
            div.meta {
                (scene.scope(&signal.source)) (badge(signal.kind)) span { (signal.count) " in all" }
                @if let Some((entry, status)) = signal.entry.zip(signal.entry_status) { span { "led to " (scene.link("knowledge", entry)) } (badge(status)) }
            }
            @for said in if signal.open.is_empty() { std::slice::from_ref(&signal.last) } else { &signal.open } {
                blockquote { (words(&said.text)) div.meta { span { (said.author) } (time(said.time)) } }
            }
        } } }))
        @if signals.is_empty() { (empty("Nobody has raised one", html! { p { "Agents and people raise them, and a worker's friction counts as pressure." } })) }
    };
    Ok(Sheet { title: "Concerns".into(), body })
}
