//! The server's repositories, the reader's tokens, and the page for one who is nobody here yet.

use maud::{Markup, html};
use serde_json::json;
use tenet_ops::commands::token;
use tenet_ops::{Access, Credential, Error};

use super::parts::{self, badge, drawer, heading, listed, section, time};
use super::{Scene, Sheet};
use crate::serve::api::server::{RepositoryView, Served, check_keeper};
use crate::serve::visit::{Desk, Visit};

pub(super) fn page(scene: &Scene) -> Result<Sheet, Error> {
    let (visit, desk) = (scene.visit, Desk::new(&scene.visit.site, None));
    let home = visit.site.repositories.named(None).map(|home| visit.elsewhere(home));
    let keeper = home
        .as_ref()
        .filter(|home| home.enter(&desk, None).and_then(|it| check_keeper(home, &it)).is_ok());
    let can_issue = scene.can_write() && scene.context.check_access(Access::Decide).is_ok();
    let tokens = scene.ask::<token::List>(json!({})).map(|it| it.tokens).unwrap_or_default();
    let body = html! {
        (heading("Settings", "The repositories that this server holds, and the tokens that reach this one."))
        (section("Repositories", &Served::to(visit)?.repositories, |it| repository(scene, it, keeper)))
        @if keeper.is_some() { (drawer("add", "Add a repository", false, html! {
            form.stack data-route="/api/v1/repos" data-done="It is added." {
                div.fields {
                    label { "A clone's folder on the server" input name="folder" required; }
                    label { "Name " span.muted { "(optional)" } input name="name"; }
                }
                (parts::outcome())
                div { button.primary { "Add" } }
            }
        })) }
        (section("Tokens", &tokens, |token| html! { li {
            div.grow { strong { (token.name) } div.meta { (badge(listed(&token.scopes))) span { "for " (token.email) } span { "expires " (time(token.expires)) } } }
            @if can_issue { form data-route="token/revoke" data-done="It is revoked." { input type="hidden" name="name" value=(token.name); button.danger { "Revoke" } } }
        } }))
        @if can_issue && visit.watermark().is_some_and(|it| it.record.is_some()) { (drawer("token", "Make a token for a service or an agent", false, html! {
            form.stack data-route="token/create" data-shows="token" data-done="Copy it now, since it is shown only once." {
                div.fields {
                    label { "Name" input name="name" required placeholder="builder"; }
                    label { "It may" select name="scope" {
                        option value="read" { "Read" } option value="read,write" { "Read and propose" }
                        option value="work" { "Only work on tasks" } option value="read,write,work" { "Read, propose and work" }
                    } }
                    label { "It lasts" input name="expires" value="30d" required; }
                }
                (parts::outcome())
                div { button.primary { "Make it" } }
            }
        })) }
        p.muted { "The API is described in " a href="/api/v1/openapi.json" { "openapi.json" } "." }
    };
    Ok(Sheet { title: "Settings".into(), body })
}

fn repository(scene: &Scene, it: &RepositoryView, keeper: Option<&Visit>) -> Markup {
    let is_current = it.name == scene.visit.repository.name.as_str();
    html! { li {
        div.grow {
            a.title href={ "/r/" (it.name) "/" } { (it.name) }
            div.meta {
                @if is_current { (badge("this one")) }
                @match it.position.record {
                    Some(record) => { span.id { (record.short()) } span { (it.position.pending_reviews) " pending" } span { (it.position.events) " events" } },
                    None => span { "no record yet" },
                }
                @if !it.troubles.is_empty() { (badge("in trouble")) }
            }
        }
        @if keeper.is_some_and(|home| home.repository.name.as_str() != it.name) && !is_current {
            form data-route="/api/v1/repos" data-done="It is no longer served." { input type="hidden" name="remove" value=(it.name); button { "Stop serving" } }
        }
    } }
}

pub(super) fn stranger(visit: &Visit) -> Sheet {
    let email = visit.visitor.session.as_ref().and_then(|session| session.email.as_ref());
    let others = Served::to(visit).map(|it| it.repositories).unwrap_or_default();
    let body = html! {
        h1 { "You are not let in yet" }
        p { "The board of " strong { (visit.repository.name) } " must first link your account to a person." }
        @if let Credential::SignIn(account) = &visit.visitor.credential {
            dl.facts { dt { "Issuer" } dd { code { (account.issuer) } } dt { "Subject" } dd { code { (account.subject) } } }
        }
        form.stack data-route="link" data-shows="review" data-done="The board is asked. Reload this page once it has approved this review." {
            (parts::outcome())
            div.actions {
                @if let Some(email) = email { button.primary { "Ask to be " (email) } }
                button #sign-out type="button" { "Sign out" }
            }
            @if email.is_none() { p.muted { "Your provider gave no verified email. Have someone run " code { "tenet org link" } " with these two." } }
        }
        @if !others.is_empty() { p { "You can open " @for other in &others { a href={ "/r/" (other.name) "/" } { (other.name) } " " } } }
    };
    Sheet { title: "Not linked".into(), body }
}
