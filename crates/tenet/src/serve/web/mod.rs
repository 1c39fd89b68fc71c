//! The web page. The server writes all of its HTML from the answers of operations, and its
//! scripts send forms to the API.

mod analyses;
mod assets;
mod brief;
mod change;
mod code;
mod deploys;
mod history;
mod inbox;
mod knowledge;
mod layout;
mod map;
mod org;
mod parts;
mod review;
mod settings;
mod signals;
mod tasks;
mod treemap;
mod usage;
mod workflows;

use hyper::StatusCode;
use maud::{Markup, html};
use serde_json::Value;
use tenet_ops::{Access, Code, Context, Credential, Error, Operation};

pub(super) use self::assets::asset;
use super::api;
use super::handle::Request;
use super::reply::{self, Reply};
use super::site::Site;
use super::visit::{Desk, Visit};

/// What a page is drawn from.
struct Scene<'a> {
    visit: &'a Visit,
    context: &'a Context<'a>,
    query: Vec<(String, String)>,
}

struct Sheet {
    title: String,
    body: Markup,
}

pub(super) async fn route(visit: &Visit, request: &Request, path: &str) -> Result<Reply, Error> {
    let (path, query) = (path.trim_end_matches('/').to_owned(), request.query());
    let drawn = visit.run(Access::Read, move |visit| {
        let desk = Desk::new(&visit.site, None);
        let context = match visit.enter(&desk, None) {
            Err(error) if error.code == Code::NotLinked => {
                return Ok(document(
                    StatusCode::FORBIDDEN,
                    layout::bare(Some(visit), settings::stranger(visit)),
                ));
            }
            context => context?,
        };
        context.check_access(Access::Read)?;
        let scene = Scene { visit, context: &context, query };
        let (section, id) =
            path.split_once('/').map_or((&*path, None), |(section, id)| (section, Some(id)));
        let (status, sheet) = match scene.draw(section, id) {
            Ok(sheet) => (StatusCode::OK, sheet),
            Err(error) if error.code == Code::NoRecord => {
                (StatusCode::OK, inbox::no_record(&scene))
            }
            Err(error) => (reply::status(&error), trouble(&error)),
        };
        Ok(document(status, layout::page(&scene, section, sheet)))
    });
    drawn.await
}

/// For a request that did not get as far as a repository.
pub(super) fn failure(site: &Site, request: &Request, error: &Error) -> Reply {
    let path = request.head.uri.path_and_query().map_or("/", |it| it.as_str());
    let mut sheet = trouble(error);
    if error.code == Code::BadToken || path.starts_with("/login") {
        let (is_retry, next) = if path.starts_with("/login") { (true, "/") } else { (false, path) };
        let body = html! {
            h1 { "Sign in" }
            @if is_retry { (parts::failure(error)) }
            @if site.provider.is_some() {
                p { "This server holds a team's code and record." }
                a.button.primary href=(format!("/login?{}", parts::query(&[("next", next)]))) { "Continue to sign in" }
            } @else {
                p { "Open the address that " code { "tenet serve" } " printed, or paste its token." }
                form.stack action="/login" {
                    input type="hidden" name="next" value=(next);
                    label { "Token" input type="password" name="token" required autocomplete="off"; }
                    div { button.primary { "Enter" } }
                }
            }
        };
        sheet = Sheet { title: "Sign in".into(), body };
    }
    document(reply::status(error), layout::bare(None, sheet))
}

fn trouble(error: &Error) -> Sheet {
    let title = if reply::status(error) == StatusCode::NOT_FOUND {
        "Not found"
    } else {
        "That did not work"
    };
    Sheet {
        title: title.into(),
        body: html! { h1 { (title) } (parts::failure(error)) p { a href="/" { "Back to the front page" } } },
    }
}

/// A character that could hide or reorder text is spelled out, wherever on the page it is.
fn document(status: StatusCode, page: Markup) -> Reply {
    let page = page.into_string();
    let lines = Vec::from_iter(page.lines().map(tenet_ops::printable));
    reply::body(status, "text/html; charset=utf-8", lines.join("\n"))
}

impl Scene<'_> {
    fn draw(&self, section: &str, id: Option<&str>) -> Result<Sheet, Error> {
        match (section, id) {
            ("", None) => inbox::page(self),
            ("reviews", None) => inbox::reviews(self),
            ("reviews", Some(id)) => review::page(self, id),
            ("knowledge", None) => knowledge::page(self),
            ("knowledge", Some(id)) => knowledge::entry(self, id),
            ("brief", None) => brief::page(self),
            ("map", None) => map::page(self),
            ("tasks", None) => tasks::page(self),
            ("tasks", Some(id)) => tasks::task(self, id),
            ("workflows", None) => workflows::page(self),
            ("workflows", Some(id)) => workflows::execution(self, id),
            ("deploys", None) => deploys::page(self),
            ("concerns", None) => signals::page(self),
            ("org", None) => org::page(self),
            ("usage", None) => usage::page(self),
            ("history", None) => history::page(self),
            ("settings", None) => settings::page(self),
            _ => Err(reply::not_found("page")),
        }
    }

    fn ask<O: Operation + clap::Args>(&self, arguments: Value) -> Result<O::Answer, Error> {
        api::ask::<O>(self.context, arguments)
    }

    /// Absent if it is empty.
    fn parameter(&self, name: &str) -> Option<&str> {
        self.query
            .iter()
            .find(|(own, _)| own == name)
            .map(|(_, value)| value.trim())
            .filter(|it| !it.is_empty())
    }

    fn href(&self, path: impl std::fmt::Display) -> String {
        format!("/r/{}/{path}", self.visit.repository.name)
    }

    fn href_with(&self, path: &str, query: &[(&str, &str)]) -> String {
        self.href(format!("{path}?{}", parts::query(query)))
    }

    fn can_write(&self) -> bool {
        self.context.check_access(Access::Write).is_ok()
    }

    fn is_launched(&self) -> bool {
        self.visit.visitor.credential == Credential::Launch
    }
}
