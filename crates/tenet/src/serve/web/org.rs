use maud::{Markup, html};
use serde_json::json;
use tenet_ops::Error;
use tenet_ops::commands::org::{self, People};
use tenet_ops::views::PositionView;

use super::parts::{self, badge, drawer, heading, listed, section, words};
use super::{Scene, Sheet};

const EXAMPLE: &str = "[[step]]\ndo = \"open\"\nposition = \"mail\"\nscopes = [\"src/mail\"]\nholders = [\"bob@example.com\"]";

pub(super) fn page(scene: &Scene) -> Result<Sheet, Error> {
    let org = scene.ask::<org::Show>(json!({}))?;
    let suggested =
        scene.parameter("suggest").map(|_| scene.ask::<org::Suggest>(json!({}))).transpose()?;
    let batch = html! { form.stack data-route="org/apply" data-then=(scene.href("reviews/{review}")) {
        label { "Its steps, in TOML" textarea.source name="content" rows="9" required spellcheck="false" placeholder=(EXAMPLE) {
            @if let Some(it) = &suggested { (it.batch) }
        } }
        @if suggested.as_ref().is_some_and(|it| it.steps == 0) { p.note { "The repository suggests nothing that the chart lacks." } }
        @if let Some(it) = &suggested { (parts::gaps(&it.gaps)) }
        (parts::outcome())
        div.actions {
            button data-preview { "Preview" }
            button.primary { "Propose" }
            a href=(scene.href("org?suggest=1#batch")) { "Start from what the repository suggests" }
        }
    } };
    let body = html! {
        (heading("Organization", "Who holds which position, and so who must sign what."))
        @for (title, text) in [("Purpose", &org.purpose), ("Charter", &org.charter)] {
            @if let Some(text) = text { section { h2 { (title) } div.card { (words(text)) } } }
        }
        section { h2 { "Chart" } (level(scene, &org, None)) }
        @if scene.can_write() { (drawer("batch", "Change the chart with a batch", suggested.is_some(), batch)) }
        (section("People", &org.people, |person| html! { li { div.grow {
            strong { (person.email) }
            div.meta {
                @for position in &person.positions { (badge(position)) }
                @if person.positions.is_empty() { span { "holds no position" } }
                @if let Some(successor) = &person.successor { span { "retired, and succeeded by " (successor) } }
                @if !person.keys.is_empty() { span { "has a key" } }
                @for account in &person.accounts { span { "account " code { (account.subject) } " at " (account.issuer) } }
            }
        } } }))
        (section("Contracts", &org.contracts, |it| html! { li { div.grow {
            strong { (it.name) } div.meta { span { (it.provider) " provides it to " (listed(&it.consumers)) } @for scope in &it.scopes { (scene.scope(scope)) } }
        } } }))
    };
    Ok(Sheet { title: "Organization".into(), body })
}

fn level(scene: &Scene, org: &People, parent: Option<&PositionView>) -> Markup {
    let below = Vec::from_iter(
        org.positions.iter().filter(|it| it.parent.as_ref() == parent.map(|it| &it.name)),
    );
    html! { @if !below.is_empty() { ul.chart { @for position in below { li {
        div.card {
            div.meta {
                strong { (position.name) }
                @if !position.name.is_board() { (badge(position.rank)) }
                @if position.holders.is_empty() { (badge("vacant")) } @else { span { (listed(&position.holders)) } }
            }
            @if !position.scopes.is_empty() { div.meta { @for scope in &position.scopes { (scene.scope(scope)) } } }
            @if let Some(grant) = &position.effective_grant {
                p.muted { "May approve " (listed(&grant.classes)) " for the board, up to " (grant.files) " files and " (grant.lines) " lines." }
            }
            @for mandate in org.mandates.get(&position.name).into_iter().flatten() { (words(mandate)) }
        }
        (level(scene, org, Some(position)))
    } } } } }
}
