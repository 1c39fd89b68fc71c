//! Responses.

use std::convert::Infallible;

use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full};
use hyper::StatusCode;
use hyper::body::Bytes;
use hyper::header::{self, HeaderValue};
use serde::Serialize;
use serde_json::json;
use tenet_ops::{Code, Error, Fault};

pub(super) type Reply = hyper::Response<BoxBody<Bytes, Infallible>>;

/// The page's own script, styles and requests, and nothing inline.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

pub(super) fn body(status: StatusCode, media: &'static str, body: impl Into<Bytes>) -> Reply {
    let mut reply = Reply::new(Full::new(body.into()).boxed());
    *reply.status_mut() = status;
    with(reply, "content-type", media)
}

/// A value that no header can hold is left out.
pub(super) fn with(mut reply: Reply, name: &'static str, value: &str) -> Reply {
    if let Ok(value) = HeaderValue::from_str(value) {
        reply.headers_mut().append(name, value);
    }
    reply
}

pub(super) fn json(status: StatusCode, value: &impl Serialize) -> Reply {
    match tenet_ops::to_json(value) {
        Ok(text) => body(status, "application/json", text + "\n"),
        Err(error) => failure(&error),
    }
}

pub(super) fn redirect(place: &str) -> Reply {
    with(body(StatusCode::SEE_OTHER, "text/plain", ""), "location", place)
}

pub(super) fn failure(error: &Error) -> Reply {
    json(status(error), &json!({ "error": error }))
}

pub(super) fn status(error: &Error) -> StatusCode {
    use Code::*;
    match (error.code, error.fault()) {
        (BadToken, _) => StatusCode::UNAUTHORIZED,
        (NotLinked | NotPermitted | PersonRequired | NotASigner | NotBoard | NotTheAssignee, _)
        | (Unsigned | ReadOnly | OwnChange, _) => StatusCode::FORBIDDEN,
        (NotFound | UnknownId | UnknownSymbol | UnknownScope, _) => StatusCode::NOT_FOUND,
        (TooSlow, _) => StatusCode::REQUEST_TIMEOUT,
        (StalePage, _) => StatusCode::GONE,
        (TooLarge, _) => StatusCode::PAYLOAD_TOO_LARGE,
        (RateLimited, _) => StatusCode::TOO_MANY_REQUESTS,
        (Network | ForgeDown | ForgeRefused, _) => StatusCode::BAD_GATEWAY,
        (Busy | NoDatabase | LedgerApart, _) => StatusCode::SERVICE_UNAVAILABLE,
        (_, Fault::Refused) => StatusCode::CONFLICT,
        (_, Fault::Input) => StatusCode::BAD_REQUEST,
        (_, Fault::Environment) => StatusCode::INTERNAL_SERVER_ERROR,
    }
}

pub(super) fn not_found(what: &str) -> Error {
    Error::new(Code::NotFound, format!("there is no such {what}"), "Check the address.")
}

pub(super) fn no_route() -> Error {
    Error { hint: "/api/v1/openapi.json lists them.".into(), ..not_found("route") }
}

pub(super) fn wrong_method(allowed: &str) -> Reply {
    let error =
        Error::new(Code::Usage, "this route does not take that method", format!("Use {allowed}."));
    with(json(StatusCode::METHOD_NOT_ALLOWED, &json!({ "error": error })), "allow", allowed)
}

/// What every response has.
pub(super) fn finish(mut reply: Reply) -> Reply {
    let by_status = match reply.status() {
        StatusCode::UNAUTHORIZED => Some(("www-authenticate", "Bearer realm=\"tenet\"")),
        StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => {
            Some(("retry-after", "1"))
        }
        _ => None,
    };
    reply
        .headers_mut()
        .entry(header::CACHE_CONTROL)
        .or_insert(HeaderValue::from_static("no-store"));
    let always = [
        ("content-security-policy", POLICY),
        ("x-content-type-options", "nosniff"),
        ("referrer-policy", "same-origin"),
        ("cross-origin-resource-policy", "same-origin"),
        ("cross-origin-opener-policy", "same-origin"),
    ];
    always.into_iter().chain(by_status).fold(reply, |reply, (name, value)| with(reply, name, value))
}
