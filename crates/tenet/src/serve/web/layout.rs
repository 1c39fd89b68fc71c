//! What is around every page.

use maud::{DOCTYPE, Markup, html};

use super::{Scene, Sheet, assets, parts};
use crate::serve::site::held;
use crate::serve::visit::Visit;

const SECTIONS: [&[(&str, &str)]; 4] = [
    &[("", "Inbox"), ("reviews", "Reviews"), ("concerns", "Concerns")],
    &[("knowledge", "Knowledge"), ("brief", "Brief"), ("map", "Map")],
    &[("tasks", "Tasks"), ("workflows", "Workflows"), ("deploys", "Deploys"), ("usage", "Usage")],
    &[("org", "Organization"), ("history", "History"), ("settings", "Settings")],
];

const KEYS: [(&str, &str); 9] = [
    ("j k", "Move to the next or the last review"),
    ("o", "Open it"),
    ("x", "Select it"),
    ("X", "Select all, or none"),
    ("a", "Approve"),
    ("r", "Reject"),
    ("s", "Send a change back"),
    ("Enter", "Confirm the verdict"),
    ("?", "Show these keys"),
];

fn html(title: &str, visit: Option<&Visit>, body: Markup) -> Markup {
    let api = visit.map(|it| format!("/api/v1/repos/{}/", it.repository.name));
    let proof = visit.and_then(|it| it.visitor.session.as_ref()).map(|session| &session.proof);
    let watermark = visit.and_then(Visit::watermark);
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · Tenet" }
                link rel="icon" href=(assets::href("icon.svg"));
                link rel="stylesheet" href=(assets::href("app.css"));
                script src=(assets::href("theme.js")) {}
                script type="module" src=(assets::href("app.js")) {}
            }
            body data-api=[api] data-proof=[proof]
                data-record=[watermark.as_ref().and_then(|it| it.record)]
                data-watermark=[watermark.as_ref().map(|it| &it.watermark)] {
                (body)
                div #toast role="status" {}
            }
        }
    }
}

fn brand() -> Markup {
    html! { img src=(assets::href("icon.svg")) alt="" width="24" height="24"; "Tenet" }
}

/// For one who has not been let in.
pub(super) fn bare(visit: Option<&Visit>, Sheet { title, body }: Sheet) -> Markup {
    html(&title, visit, html! { main.alone { p.brand { (brand()) } (body) } })
}

pub(super) fn page(scene: &Scene, section: &str, Sheet { title, body }: Sheet) -> Markup {
    let (visit, name) = (scene.visit, &scene.visit.repository.name);
    let pending = visit.watermark().map(|it| it.pending_reviews).filter(|count| *count > 0);
    let troubles = held(&visit.repository.troubles).0.clone();
    let page = html! {
        a.skip href="#main" { "Skip to the content" }
        header.side {
            div.top {
                a.brand href=(scene.href("")) { (brand()) }
                a.repository href=(scene.href("settings")) title="Switch or add a repository" { (name) }
            }
            nav #nav aria-label="Sections" {
                @for group in SECTIONS { ul {
                    @for (path, label) in group { li {
                        a href=(scene.href(path)) aria-current=[(*path == section).then_some("page")] {
                            (label)
                            @if let (Some(count), "reviews") = (pending, *path) { " " span.count { (count) } }
                        }
                    } }
                } }
            }
            div.foot {
                @if let Ok(email) = scene.context.identity() { span.who title=(email) { (email) } }
                span #live {}
                button.quiet #theme type="button" { "Theme" }
                button.quiet #show-keys type="button" { "Keys" }
                @if visit.visitor.session.is_some() { button.quiet #sign-out type="button" { "Sign out" } }
            }
        }
        main #main tabindex="-1" {
            @if !troubles.is_empty() { details.note.warn #troubles {
                summary { "The server is trying again what has failed: " (parts::listed(troubles.keys())) }
                @for (step, error) in &troubles { p { strong { (step) } ": " (error.message) ". " (error.hint) } }
            } }
            (body)
        }
        (dialogs())
    };
    html(&format!("{title} · {name}"), Some(visit), page)
}

fn dialogs() -> Markup {
    html! {
        dialog #verdict aria-labelledby="verdict-title" {
            form.stack {
                h2 #verdict-title { "Verdict" }
                ul.asked {}
                label { "Comment " span.muted { "(optional)" } textarea name="comment" rows="3" {} }
                (parts::outcome())
                div.actions {
                    button.primary { "Confirm" }
                    button type="button" data-close { "Cancel" }
                    span.muted.wide-only { kbd { "Enter" } " confirms, " kbd { "Shift" } "+" kbd { "Enter" } " starts a line" }
                }
            }
        }
        dialog #keys aria-labelledby="keys-title" {
            h2 #keys-title { "Keys" }
            dl.facts { @for (keys, what) in KEYS { dt { @for key in keys.split(' ') { kbd { (key) } " " } } dd { (what) } } }
            button type="button" data-close { "Close" }
        }
    }
}
