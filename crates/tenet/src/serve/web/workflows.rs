use maud::{Markup, html};
use serde_json::json;
use tenet_ops::commands::schedule;
use tenet_ops::commands::workflow::{self, Node};
use tenet_ops::{Error, Render};
use tenet_state::TaskState;

use super::parts::{self, badge, empty, heading, headline, listed, section, time};
use super::{Scene, Sheet, tasks};

pub(super) fn page(scene: &Scene) -> Result<Sheet, Error> {
    let is_all = scene.parameter("all").is_some();
    let (mut all, schedules) = (
        scene.ask::<workflow::List>(json!({ "all": is_all }))?,
        scene.ask::<schedule::List>(json!({}))?.schedules,
    );
    all.executions.reverse();
    let body = html! {
        (heading("Workflows", "Work of several steps. Its state is in the record, so any process can carry it on."))
        @if let Some(error) = &all.error { (parts::failure(error)) }
        (section("Executions", &all.executions, |it| html! { li {
            div.grow {
                a.title href=(scene.href(format!("workflows/{}", it.id))) { (it.workflow) " " span.muted { (it.id.short()) } }
                div.meta {
                    (badge(it.state)) span { (it.done) " of " (it.works) " done" }
                    @if let Some(name) = &it.schedule { span { "by schedule " (name) } }
                    @if let Some(at) = it.time { (time(at)) }
                }
            }
            progress value=(it.done) max=(it.works) aria-label="Works done" {}
        } }))
        @if all.executions.is_empty() { (empty("None is running", html! { p { "Open a definition below to see its steps, and to start it." } })) }
        @if !is_all { p { a href=(scene.href("workflows?all=1")) { "Show the ended ones too" } } }
        (section("Schedules", &schedules, |it| html! { li { (parts::lines(&it.page())) } }))
        (section("Definitions", &all.definitions, |it| html! { li { div.grow {
            a.title href=(scene.href(format!("workflows/{}@{}", it.name, it.version))) { (it.name) }
            div.meta {
                @if let Some(title) = &it.title { span { (title) } }
                @if it.built_in { (badge("built in")) } @else { (badge(format!("version {}", it.version))) }
                @if !it.takes.is_empty() { span { "takes " (listed(&it.takes)) } }
            }
        } } }))
    };
    Ok(Sheet { title: "Workflows".into(), body })
}

/// An execution, or a definition.
pub(super) fn execution(scene: &Scene, id: &str) -> Result<Sheet, Error> {
    let tree = scene.ask::<workflow::Show>(json!({ "id": id }))?;
    let root = &tree.node;
    let Some((name, version)) = root.workflow.as_ref().zip(root.version) else {
        return tasks::task(scene, id);
    };
    let definitions = if root.id.is_none() {
        scene.ask::<workflow::List>(json!({}))?.definitions
    } else {
        Vec::new()
    };
    let definition = definitions.iter().find(|it| it.name == *name && it.version == version);
    let body = html! {
        header.heading {
            p.kicker { @match root.id { Some(id) => { "Execution " (id.short()) }, None => "Definition" } }
            h1 { (name) " " span.muted { "version " (version) } }
            div.meta {
                @if let Some(state) = root.state { (badge(state)) }
                @if let Some(title) = &tree.title { span { (title) } }
                @if let Some(author) = &tree.author { span { "from " (author) } }
                @if let Some(at) = tree.time { (time(at)) }
                @if let Some(outer) = tree.root.filter(|it| Some(*it) != root.id) { span { "part of " (scene.link("workflows", outer)) } }
            }
        }
        div.card { (steps(scene, root)) }
        @if scene.can_write() {
            @if let (Some(id), false) = (root.id, matches!(root.state, Some(TaskState::Done | TaskState::Failed | TaskState::Cancelled))) {
                (tasks::cancelling("workflow/cancel", html! { input type="hidden" name="id" value=(id); }))
            }
            @if let Some(definition) = definition { (parts::drawer("run", "Start it", true, html! {
                form.stack data-route="workflow/run" data-then=(scene.href("workflows/{id}")) {
                    input type="hidden" name="name" value={ (name) "@" (version) };
                    @for input in &definition.takes { label { (input) textarea name="input" data-prefix={ (input) "=" } rows="2" required {} } }
                    label { "Keep to " span.muted { "(optional)" } input name="at" placeholder="src/mail"; }
                    (parts::outcome())
                    div { button.primary { "Start" } }
                }
            })) }
        }
    };
    Ok(Sheet { title: name.to_string(), body })
}

fn steps(scene: &Scene, node: &Node) -> Markup {
    html! { ol.steps { @for step in &node.steps { li { @for (key, member) in step {
        div.member {
            div.meta {
                @match member.id {
                    Some(id) => a.title href=(scene.href(format!("workflows/{id}"))) { (key) },
                    None => strong { (key) },
                }
                @if let Some(state) = member.state { (badge(state)) }
                @if let Some(asks) = member.asks { span { (asks) } }
                @if let Some(name) = &member.workflow { span { "workflow " (name) } }
                @if member.attempts.len() > 1 { span { (member.attempts.len()) " attempts" } }
                @if let Some(remark) = &member.remark { span { (remark) } }
            }
            @if let Some(text) = &member.text { p.words { (headline(text)) } }
            @if !member.steps.is_empty() { (steps(scene, member)) }
        }
    } } } } }
}
