//! Clients for an address, and the reading of their errors.

use std::error::Error;
use std::io;
use std::time::Duration;

use reqwest::redirect::Policy;
use reqwest::{ClientBuilder, blocking};

use crate::{Url, set_up_tls};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);

impl Url {
    /// It follows no redirect, which would send data to a place that the user did not name.
    pub fn async_client(&self) -> reqwest::Result<reqwest::Client> {
        self.build(false, ClientBuilder::build)
    }

    /// As [`Self::async_client`], for any thread but one that is running async tasks.
    pub fn blocking_client(&self) -> reqwest::Result<blocking::Client> {
        self.build(false, |builder| blocking::ClientBuilder::from(builder).timeout(None).build())
    }

    /// It follows redirects. A slow line may take as long as it needs, so only silence ends it.
    pub fn download_client(&self, max_silence: Duration) -> reqwest::Result<blocking::Client> {
        // The blocking client's limit starts anew at each read.
        self.build(true, |it| blocking::ClientBuilder::from(it).timeout(max_silence).build())
    }

    fn build<C>(
        &self,
        follows_redirects: bool,
        finish: impl Fn(ClientBuilder) -> reqwest::Result<C>,
    ) -> reqwest::Result<C> {
        // reqwest reads the trust store at once, which takes time, and fails if there is none.
        // Plain HTTP needs it only after a redirect, or for a proxy.
        let trusting_none = || finish(self.builder(follows_redirects).tls_certs_only([]));
        if self.is_plain() && self.is_loopback() && !follows_redirects {
            return trusting_none();
        }
        finish(self.builder(follows_redirects))
            .or_else(|error| if self.is_plain() { trusting_none() } else { Err(error) })
    }

    fn builder(&self, follows_redirects: bool) -> ClientBuilder {
        set_up_tls();
        let builder = ClientBuilder::new()
            .user_agent(concat!("tenet/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(CONNECT_TIMEOUT)
            .redirect(if follows_redirects { Policy::default() } else { Policy::none() })
            // genai turns it on, and reads a body without a limit, however far it unpacks.
            .no_gzip();
        // What is meant for this machine must not leave it by way of a proxy.
        if self.is_loopback() { builder.no_proxy() } else { builder }
    }
}

/// Whether a header can hold it.
pub fn is_sendable_key(key: &str) -> bool {
    key.bytes().all(|byte| byte.is_ascii_graphic())
}

/// The innermost reason. The outer ones say little, and hold the whole address.
pub fn cause(error: &(dyn Error + 'static)) -> String {
    let innermost = chain(error).last().unwrap_or(error);
    match innermost.downcast_ref::<reqwest::Error>() {
        Some(_) => "the request failed".to_owned(),
        None => innermost.to_string(),
    }
}

/// For the error of a request, or of a read of its body.
pub fn is_timeout(error: &(dyn Error + 'static)) -> bool {
    chain(error).any(|it| it.downcast_ref().is_some_and(reqwest::Error::is_timeout))
}

fn chain<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    // An `io::Error`'s own `source` skips the error that it wraps.
    std::iter::successors(Some(error), |&error| match error.downcast_ref::<io::Error>() {
        Some(error) => error.get_ref().map(|inner| inner as _),
        None => error.source(),
    })
}
