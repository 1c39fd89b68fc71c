//! The address that browsers know the server by.

use std::fmt;
use std::time::Duration;

use cookie::{Cookie, SameSite};
use hyper::StatusCode;
use hyper::http::uri::Authority;
use reqwest::Url;
use serde_json::json;
use tenet_http::is_loopback;
use tenet_ops::{Code, Error};

use crate::serve::handle::Request;
use crate::serve::reply::{self, Reply};

pub(in crate::serve) struct Origin(Url);

impl Origin {
    pub(in crate::serve) fn parse(typed: &str) -> Result<Self, Error> {
        let url = Url::parse(typed.trim()).ok().filter(|url| {
            matches!(url.scheme(), "http" | "https")
                && url.as_str() == format!("{}/", url.origin().ascii_serialization())
        });
        let bad = || {
            Error::new(
                Code::Usage,
                "`--url` is a scheme and a host, with no path",
                "Give one such as https://tenet.example.com.",
            )
        };
        url.map(Self).ok_or_else(bad)
    }

    pub(in crate::serve) fn is_loopback(&self) -> bool {
        self.0.host_str().is_some_and(is_loopback)
    }

    pub(in crate::serve) fn is_secure(&self) -> bool {
        self.0.scheme() == "https"
    }

    /// Another name for this address is another site's, which has pointed it here to read the answers.
    /// Loopback can have any port, as at the end of a tunnel.
    pub(in crate::serve) fn check(&self, request: &Request) -> Result<(), Reply> {
        let refusal = |status, message: &str| {
            let error = Error::new(
                Code::NotPermitted,
                message,
                "Use the address that the server printed. A proxy must pass `Host` on.",
            );
            reply::json(status, &json!({ "error": error }))
        };
        let host = request.header("host").unwrap_or_default().to_ascii_lowercase();
        let is_local = host.parse::<Authority>().is_ok_and(|it| is_loopback(it.host()));
        let is_own =
            Url::parse(&format!("{}://{host}", self.0.scheme())).is_ok_and(|it| it == self.0);
        if !is_own && !is_local {
            return Err(refusal(
                StatusCode::MISDIRECTED_REQUEST,
                "this server does not go by that host",
            ));
        }
        match request.header("origin") {
            Some(origin)
                if origin != self.to_string()
                    && !(is_local && origin == format!("http://{host}")) =>
            {
                Err(refusal(StatusCode::FORBIDDEN, "the request is from another site"))
            }
            _ => Ok(()),
        }
    }

    /// A cookie goes to every port of its host, so two servers there need two names. The prefix
    /// keeps a sibling domain from setting it.
    fn cookie_name(&self, name: &str) -> String {
        let prefix = if self.is_secure() { "__Host-" } else { "" };
        format!("{prefix}{name}-{}", self.0.port_or_known_default().unwrap_or_default())
    }

    pub(super) fn cookie(&self, request: &Request, name: &str) -> Option<String> {
        let (name, headers) = (self.cookie_name(name), request.head.headers.get_all("cookie"));
        let mut cookies = headers
            .iter()
            .filter_map(|it| it.to_str().ok())
            .flat_map(Cookie::split_parse)
            .flatten();
        cookies.find(|it| it.name() == name).map(|it| it.value().to_owned())
    }

    pub(super) fn with_cookie(
        &self,
        reply: Reply,
        (name, value): (&str, &str),
        life: Duration,
    ) -> Reply {
        let cookie = Cookie::build((self.cookie_name(name), value)).path("/").http_only(true);
        let cookie = cookie
            .secure(self.is_secure())
            .same_site(SameSite::Lax)
            .max_age(life.try_into().unwrap_or_default());
        reply::with(reply, "set-cookie", &cookie.to_string())
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.origin().ascii_serialization())
    }
}
