//! One request, from its head to its response.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use http_body_util::{BodyExt, Limited};
use hyper::body::{Body, Bytes, Incoming};
use hyper::header::{CONNECTION, HeaderValue};
use hyper::http::request::Parts;
use hyper::{Method, StatusCode};
use serde_json::json;
use tenet_ops::{Code, Error};

use super::access::{self, sign_in};
use super::reply::{self, Reply};
use super::site::{Site, Stage, busy};
use super::visit::Visit;
use super::{api, web};

/// How much of a refused body is still taken in, and for how long.
const MAX_UNREAD_BYTES: usize = 1 << 20;
const UNREAD_PATIENCE: Duration = Duration::from_millis(500);

pub(super) struct Request {
    pub(super) head: Parts,
    pub(super) peer: IpAddr,
    body: Incoming,
}

pub(super) async fn request(
    site: Arc<Site>,
    peer: IpAddr,
    request: hyper::Request<Incoming>,
) -> Reply {
    let (head, body) = request.into_parts();
    let mut request = Request { head, peer, body };
    let (path, began) = (request.head.uri.path().to_owned(), Instant::now());
    let mut reply = match path.as_str() {
        // A probe comes by an address of its own, and learns nothing.
        "/healthz" if site.stage() == Stage::Serving => {
            reply::json(StatusCode::OK, &json!({ "status": "ok" }))
        }
        _ if site.stage() != Stage::Serving => reply::failure(&busy("the server is stopping")),
        _ => match site.origin.check(&request) {
            Err(refusal) => refusal,
            Ok(()) => route(&site, &mut request, &path).await.unwrap_or_else(|error| {
                match path.starts_with("/api/") {
                    true => reply::failure(&error),
                    false => web::failure(&site, &request, &error),
                }
            }),
        },
    };
    if !request.skip_the_rest().await {
        reply.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
    }
    tenet_ops::metrics::note_request(reply.status().as_u16(), began.elapsed());
    reply::finish(reply)
}

async fn route(site: &Arc<Site>, request: &mut Request, path: &str) -> Result<Reply, Error> {
    if let Some(asset) = web::asset(path) {
        return Ok(asset);
    }
    if let Some(reply) = sign_in::route(site, request, path).await? {
        return Ok(reply);
    }
    let (is_api, rest) = path
        .strip_prefix("/api/v1/")
        .map_or((false, path.trim_start_matches('/')), |it| (true, it));
    if !is_api && path.starts_with("/api/") {
        return Err(reply::no_route());
    }
    let named = rest.strip_prefix(if is_api { "repos/" } else { "r/" });
    let (name, rest) = match named.map(|it| it.split_once('/').unwrap_or((it, ""))) {
        Some((name, rest)) => (Some(name), rest),
        None => (None, rest),
    };
    let visit = Visit::begin(site, access::identify(site, request)?, name, request)?;
    let reply = match is_api {
        true => api::route(&visit, request, rest).await?,
        false if request.is_a_read() => web::route(&visit, request, rest).await?,
        false => reply::wrong_method("GET"),
    };
    Ok(visit.mark(reply))
}

impl Request {
    pub(super) fn header(&self, name: &str) -> Option<&str> {
        self.head.headers.get(name).map(|value| value.to_str().unwrap_or_default())
    }

    pub(super) fn is_a_read(&self) -> bool {
        matches!(self.head.method, Method::GET | Method::HEAD)
    }

    pub(super) fn query(&self) -> Vec<(String, String)> {
        form_urlencoded::parse(self.head.uri.query().unwrap_or_default().as_bytes())
            .into_owned()
            .collect()
    }

    pub(super) fn parameter(&self, name: &str) -> Option<String> {
        self.query().into_iter().find(|(own, _)| own == name).map(|(_, value)| value)
    }

    /// Whether the connection can take another request. Left with a body, hyper would close it
    /// unannounced, under a client that is still sending or has already sent the next.
    async fn skip_the_rest(self) -> bool {
        let is_small = self.body.size_hint().lower() <= MAX_UNREAD_BYTES as u64;
        let rest = Limited::new(self.body, MAX_UNREAD_BYTES).collect();
        is_small && matches!(tokio::time::timeout(UNREAD_PATIENCE, rest).await, Ok(Ok(_)))
    }

    pub(super) async fn body(&mut self, site: &Site, limit_bytes: usize) -> Result<Bytes, Error> {
        let body = &mut self.body;
        let too_large = || {
            let (size, unit) = if limit_bytes < 1 << 20 {
                (limit_bytes >> 10, "KiB")
            } else {
                (limit_bytes >> 20, "MiB")
            };
            let message = format!("the body has over {size} {unit}, which is this route's limit");
            Error::new(Code::TooLarge, message, "Nothing was done. Send less.")
        };
        if body.size_hint().lower() > limit_bytes as u64 {
            return Err(too_large());
        }
        match tokio::time::timeout(site.patience(), Limited::new(body, limit_bytes).collect()).await
        {
            Ok(Ok(body)) => Ok(body.to_bytes()),
            Ok(Err(error)) if error.is::<http_body_util::LengthLimitError>() => Err(too_large()),
            Ok(Err(_)) => Err(Error::new(
                Code::Usage,
                "the body broke off",
                "Nothing was done. Send it again.",
            )),
            Err(_) => {
                let message = format!("the body took over {} seconds", site.options.patience);
                Err(Error::new(Code::TooSlow, message, "Nothing was done. Send it again."))
            }
        }
    }
}
