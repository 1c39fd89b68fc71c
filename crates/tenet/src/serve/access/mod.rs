//! Who is asking. What they may then do in a repository is for `tenet_ops` to say.

mod origin;
mod provider;
mod rates;
mod sessions;
pub(super) mod sign_in;

use tenet_ops::{Code, Credential, Error};
use tenet_record::Digest;

pub(super) use self::origin::Origin;
pub(super) use self::provider::Provider;
pub(super) use self::rates::Rates;
pub(super) use self::sessions::{Session, Sessions};
use super::handle::Request;
use super::site::Site;

#[derive(Clone)]
pub(super) struct Visitor {
    pub(super) credential: Credential,
    /// The digest of the token or the cookie.
    pub(super) key: Digest,
    /// Absent for a token.
    pub(super) session: Option<Session>,
}

pub(super) fn identify(site: &Site, request: &Request) -> Result<Visitor, Error> {
    let visitor = bearer(site, request).or_else(|| browser(site, request));
    site.rates.charge(visitor.as_ref().map(|it| it.key), request.peer)?;
    let hint = "Send a token as `Authorization: Bearer`, or sign in.";
    let visitor = visitor.ok_or_else(|| {
        Error::new(Code::BadToken, "the request has no token or session that holds", hint)
    })?;
    // A browser sends its cookie for any page that asks it to, and only ours knows this.
    let proof = request.header("x-csrf-token").map(Digest::of);
    if visitor
        .session
        .as_ref()
        .is_some_and(|it| !request.is_a_read() && proof != Some(Digest::of(&it.proof)))
    {
        return Err(Error::new(
            Code::NotPermitted,
            "the request is not from this server's page",
            "Reload the page.",
        ));
    }
    Ok(visitor)
}

fn bearer(site: &Site, request: &Request) -> Option<Visitor> {
    let (scheme, token) = request.header("authorization")?.split_once(' ')?;
    let token = scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())?;
    // Digests are compared, so the time that takes tells nothing of the token.
    let key = Digest::of(token);
    let credential = if site.launch_token == Some(key) {
        Credential::Launch
    } else {
        Credential::Token(token.into())
    };
    Some(Visitor { credential, key, session: None })
}

fn browser(site: &Site, request: &Request) -> Option<Visitor> {
    let key = Digest::of(site.origin.cookie(request, sessions::COOKIE)?);
    let session = site.sessions.get(key)?;
    Some(Visitor { credential: session.credential.clone(), key, session: Some(session) })
}
