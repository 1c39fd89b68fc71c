//! The routes under `/api/v1`. Most are rows of `routes`, made from the operations themselves.

mod arguments;
mod events;
mod openapi;
mod paging;
mod routes;
pub(super) mod server;
mod tools;

use hyper::{Method, StatusCode};
use serde_json::{Map, Value};
use tenet_ops::commands::reading;
use tenet_ops::{Access, Code, Context, Error, MAX_READING_BYTES, Operation};

pub(super) use self::arguments::request;
pub(super) use self::events::{MAX_STREAMS, watch};
use self::routes::{Answer, ROUTES, Route};
use super::handle::Request;
use super::reply::{self, Reply};
use super::site::held;
use super::visit::{Desk, Visit};

const MAX_BODY_BYTES: usize = 1 << 20;
/// A file of 8 MiB, in base64 or with JSON's escapes.
const MAX_UPLOAD_BYTES: usize = 16 << 20;

/// Performs an operation with the arguments that its route takes.
pub(super) fn ask<O: Operation + clap::Args>(
    context: &Context,
    arguments: Value,
) -> Result<O::Answer, Error> {
    context.perform(request::<O>(arguments)?)
}

pub(super) async fn route(
    visit: &Visit,
    request: &mut Request,
    path: &str,
) -> Result<Reply, Error> {
    let route = ROUTES.iter().find(|route| route.path == path);
    // Nobody's body is read, and no route is given away, before they are let in.
    if route.is_none() || !request.is_a_read() {
        if path == "link" && request.head.method == Method::POST {
            return server::link(visit).await;
        }
        if path != "repos" {
            visit.ask(Access::Read, |_| Ok(())).await?;
        }
    }
    match (route, path, request.is_a_read(), &request.head.method) {
        (Some(route), _, true, _) if route.is_safe() => {
            perform(visit, route, route.of_query(request.query())?).await
        }
        (Some(route), .., &Method::POST) => {
            let limit_bytes =
                if route.upload.is_some() { MAX_UPLOAD_BYTES } else { MAX_BODY_BYTES };
            let mut arguments = object(visit, request, limit_bytes).await?;
            if let Some(key) = request.header("idempotency-key").filter(|_| route.takes("request"))
            {
                let key = Value::from(key.trim().trim_matches('"'));
                let own = arguments.insert("request".into(), key.clone());
                if own.is_some_and(|own| !own.is_null() && own != key) {
                    let message = "`request` and `Idempotency-Key` differ";
                    return Err(Error::new(Code::Usage, message, "Give one of them."));
                }
            }
            perform(visit, route, arguments).await
        }
        (Some(route), ..) => {
            Ok(reply::wrong_method(if route.is_safe() { "GET, POST" } else { "POST" }))
        }
        (_, "openapi.json", true, _) => Ok(reply::json(StatusCode::OK, &*openapi::DOCUMENT)),
        (_, "events", true, _) => events::stream(visit).await,
        (_, "repos", true, _) => server::list(visit).await,
        (_, "repos", _, &Method::POST) => {
            server::change(visit, object(visit, request, MAX_BODY_BYTES).await?).await
        }
        (_, "mcp", _, &Method::POST) => tools::call(visit, request).await,
        (_, "readings", _, &Method::POST) => {
            let body = request.body(&visit.site, MAX_READING_BYTES).await?;
            let record = visit.run(Access::Report, move |visit| {
                let desk = Desk::new(&visit.site, Some(body.into()));
                let context = visit.enter(&desk, None)?;
                context.perform(reading::Record::of_token(&context)?)
            });
            Ok(reply::json(StatusCode::OK, &record.await?))
        }
        (_, "mcp" | "readings" | "link" | "logout", ..) => Ok(reply::wrong_method("POST")),
        (_, "openapi.json" | "events", ..) => Ok(reply::wrong_method("GET")),
        (_, "repos", ..) => Ok(reply::wrong_method("GET, POST")),
        _ => Err(reply::no_route()),
    }
}

async fn object(
    visit: &Visit,
    request: &mut Request,
    limit_bytes: usize,
) -> Result<Map<String, Value>, Error> {
    let usage = |message: String| {
        Error::new(Code::Usage, message, "Send the arguments as one JSON object, in UTF-8.")
    };
    if request.head.uri.query().is_some_and(|it| !it.is_empty()) {
        return Err(usage("a POST takes no query".into()));
    }
    let body = request.body(&visit.site, limit_bytes).await?;
    match body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&body).trim_ascii() {
        [] => Ok(Map::new()),
        body => serde_json::from_slice(body)
            .map_err(|why| usage(format!("the body is not an object: {why}"))),
    }
}

async fn perform(
    visit: &Visit,
    route: &'static Route,
    mut arguments: Map<String, Value>,
) -> Result<Reply, Error> {
    let page = route.list.map(|field| paging::Page::take(field, &mut arguments)).transpose();
    let parsed = page.and_then(|page| Ok((page, route.parse(arguments)?)));
    let performed = visit.run(route.access, move |visit| {
        let desk =
            Desk::new(&visit.site, parsed.as_ref().ok().and_then(|(_, it)| it.upload.clone()));
        let context = visit.enter(&desk, None)?;
        let (page, parsed) = parsed?;
        route.is_own.then(|| context.check_own()).transpose()?;
        let mut value = match (route.run)(&context, &parsed.matches)? {
            Answer::Json(value) => value,
            Answer::Bytes(media, bytes) => return Ok(reply::body(StatusCode::OK, media, bytes)),
        };
        page.map(|page| page.cut(&mut value)).transpose()?;
        let warnings = Some(held(&desk.warnings).clone()).filter(|it| !it.is_empty());
        if let Some((object, warnings)) = value.as_object_mut().zip(warnings) {
            object.insert("warnings".into(), warnings.into());
        }
        Ok(reply::json(StatusCode::OK, &value))
    });
    performed.await
}
