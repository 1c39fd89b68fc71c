//! The routes by which a browser gets its session, and ends it.

use std::sync::Arc;
use std::time::Duration;

use hyper::{Method, StatusCode};
use serde_json::json;
use tenet_ops::{Code, Credential, Error};
use tenet_record::Digest;

use super::provider::{Provider, refused};
use super::sessions::{COOKIE, LIFE, Session};
use crate::serve::handle::Request;
use crate::serve::reply::{self, Reply};
use crate::serve::site::Site;

const BEGUN_COOKIE: &str = "tenet-sign-in";
const BEGUN_LIFE: Duration = Duration::from_secs(10 * 60);
const MAX_NEXT_BYTES: usize = 1_000;

/// Absent for any other route.
pub(in crate::serve) async fn route(
    site: &Arc<Site>,
    request: &Request,
    path: &str,
) -> Result<Option<Reply>, Error> {
    let reply = match (&request.head.method, path) {
        (&Method::GET, "/login" | "/login/callback") => {
            site.rates.charge(None, request.peer)?;
            match site.provider {
                None => launch(site, request)?,
                Some(_) if path == "/login" => begin(site, request).await?,
                Some(_) => finish(site, request).await?,
            }
        }
        (&Method::POST, "/api/v1/logout") => {
            site.sessions.take(super::identify(site, request)?.key);
            site.origin.with_cookie(
                reply::json(StatusCode::OK, &json!({})),
                (COOKIE, ""),
                Duration::ZERO,
            )
        }
        _ => return Ok(None),
    };
    Ok(Some(reply))
}

fn launch(site: &Site, request: &Request) -> Result<Reply, Error> {
    if request.parameter("token").map(|it| Digest::of(it.trim())) != site.launch_token {
        let hint = "Open the address that `tenet serve` printed. It changes at each start.";
        return Err(Error::new(Code::BadToken, "that is not this server's token", hint));
    }
    enter(site, (Credential::Launch, None), &next(request))
}

/// A browser reads `//host` and `/\host` as another site.
fn next(request: &Request) -> String {
    let is_own = |path: &String| {
        path.len() <= MAX_NEXT_BYTES
            && path.starts_with('/')
            && !path.starts_with("//")
            && path.bytes().all(|it| it.is_ascii_graphic() && it != b'\\')
    };
    request.parameter("next").filter(is_own).unwrap_or_else(|| "/".into())
}

async fn with_provider<T: Send + 'static>(
    site: &Arc<Site>,
    work: impl FnOnce(&Provider) -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    let site = site.clone();
    let work = move || work(site.provider.as_ref().ok_or_else(|| reply::not_found("page"))?);
    tokio::task::spawn_blocking(work).await.map_err(Error::internal)?
}

/// Each tab of a browser can begin a sign-in of its own.
fn key(browser: &str, state: &str) -> Digest {
    Digest::of(format!("{browser}\n{state}"))
}

async fn begin(site: &Arc<Site>, request: &Request) -> Result<Reply, Error> {
    let known = site.origin.cookie(request, BEGUN_COOKIE).and_then(|it| it.parse().ok());
    let (next, browser) = (next(request), known.map_or_else(Digest::random, Ok)?);
    let url = with_provider(site, move |provider| {
        let (url, begun) = provider.begin(next)?;
        provider.begun.put_under(key(&browser.to_string(), &begun.state), begun, BEGUN_LIFE);
        Ok(url)
    })
    .await?;
    Ok(site.origin.with_cookie(
        reply::redirect(&url),
        (BEGUN_COOKIE, &browser.to_string()),
        BEGUN_LIFE,
    ))
}

async fn finish(site: &Arc<Site>, request: &Request) -> Result<Reply, Error> {
    let browser = site.origin.cookie(request, BEGUN_COOKIE);
    let [state, code, error] = ["state", "code", "error"].map(|name| request.parameter(name));
    let (account, email, next) = with_provider(site, move |provider| {
        let begun =
            browser.zip(state).and_then(|(it, state)| provider.begun.take(key(&it, &state)));
        let begun = begun.ok_or_else(|| {
            refused("it did not begin in this browser, has been used, or took too long")
        })?;
        let code = code
            .ok_or_else(|| refused(&format!("the provider says {}", error.unwrap_or_default())))?;
        provider.finish(&begun, code).map(|(account, email)| (account, email, begun.next))
    })
    .await?;
    enter(site, (Credential::SignIn(account), email), &next)
}

fn enter(
    site: &Site,
    (credential, email): (Credential, Option<String>),
    next: &str,
) -> Result<Reply, Error> {
    let session = Session { credential, proof: Digest::random()?.to_string(), email };
    let secret = site.sessions.put(session, LIFE)?;
    Ok(site.origin.with_cookie(reply::redirect(next), (COOKIE, &secret), LIFE))
}
