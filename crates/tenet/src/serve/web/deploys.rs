use maud::{Markup, html};
use serde_json::json;
use tenet_ops::commands::{fleet, reflex};
use tenet_ops::views::DeployView;
use tenet_ops::{Error, Render};

use super::parts::{self, badge, empty, heading, section, time};
use super::{Scene, Sheet};

pub(super) fn page(scene: &Scene) -> Result<Sheet, Error> {
    let fleet = scene.ask::<fleet::Show>(json!({}))?;
    let deploys = scene.ask::<fleet::History>(json!({ "limit": 20 }))?.deploys;
    let firings = scene.ask::<reflex::List>(json!({}))?.firings;
    let body = html! {
        (heading("Deploys", "What runs where, and how it came there."))
        (section("Environments", &fleet.environments, environment))
        @if fleet.environments.is_empty() {
            (empty("There is no environment", html! { p { "An " code { "[[environment]]" } " in " code { "tenet.toml" } " has approved changes deployed, watched, and kept or rolled back." } }))
        }
        (section("Yet to be reverted", &fleet.unreverted, |it| html! { li { div.grow { (parts::lines(&it.page())) } } }))
        (section("The last deploys", &deploys, |it| deploy(scene, it)))
        (section("The last firings of reflexes", &firings, |it| html! { li { div.grow { (parts::lines(&it.page())) } } }))
    };
    Ok(Sheet { title: "Deploys".into(), body })
}

fn environment(it: &fleet::EnvironmentView) -> Markup {
    html! { li { div.grow {
        div.meta {
            strong { (it.name) }
            @match (&it.runs, &it.deploy) {
                (Some(revision), _) => span { "runs " code { (revision.short()) } },
                (None, Some(_)) => span { "what runs is unknown" },
                (None, None) => span { "nothing has been deployed" },
            }
            @if let Some(deploy) = &it.deploy { (badge(deploy.phase)) }
        }
        @if let Some(trouble) = it.trouble() { (parts::failure(&trouble)) }
        @for instance in &it.instances { div.meta {
            span { code { (instance.name) } " on " (instance.node) } (badge(instance.status))
            @if let Some(reported) = instance.reported { (time(reported)) }
            @if let Some(exit) = &instance.exit { span { (exit) } }
        } }
        (parts::gaps(&it.gaps))
    } } }
}

fn deploy(scene: &Scene, it: &DeployView) -> Markup {
    html! { li { div.grow {
        div.meta {
            span { code { (it.revision.short()) } " in " (it.environment) } (badge(it.phase))
            @for task in &it.changes { (scene.link("tasks", task)) }
            span { (it.author) } (time(it.time))
        }
        @for seen in &it.evidence { p { (seen.summary) } }
    } } }
}
