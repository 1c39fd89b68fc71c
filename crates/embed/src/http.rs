//! The one HTTP client: rustls with ring, the system's trust store and the usual proxy variables.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use ureq::config::ConfigBuilder;
use ureq::http::Uri;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::AgentScope;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);

/// An absolute HTTP or HTTPS address.
#[derive(Clone)]
pub(crate) struct Url(pub(crate) Uri);

impl Url {
    /// `base` with `path` at the end of its own path, unless that ends so already.
    pub(crate) fn join(base: &str, path: &str) -> Option<Self> {
        let (base, query) = base.split_at(base.find('?').unwrap_or(base.len()));
        let base = base.trim_end_matches('/');
        let has_path = base.parse::<Uri>().ok()?.path().ends_with(path);
        let uri: Uri = [base, if has_path { "" } else { path }, query].concat().parse().ok()?;
        let has_host = uri.host().is_some_and(|host| !host.is_empty());
        (has_host && matches!(uri.scheme_str(), Some("http" | "https"))).then_some(Self(uri))
    }

    /// Without the user and the query, where a secret may be.
    pub(crate) fn shown(&self) -> String {
        let authority = self.0.authority().map_or("", |it| it.as_str());
        let host = authority.rsplit('@').next().unwrap_or_default();
        format!("{}://{host}{}", self.0.scheme_str().unwrap_or_default(), self.0.path())
    }

    pub(crate) fn client(&self) -> ConfigBuilder<AgentScope> {
        // It lacks post-quantum key exchange, but the other provider is a far larger C build.
        #[allow(deprecated)]
        let ring = Arc::new(rustls::crypto::ring::default_provider());
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(ring);
        let client = ureq::Agent::config_builder()
            .tls_config(tls.build())
            .user_agent(concat!("tenet/", env!("CARGO_PKG_VERSION")))
            .http_status_as_error(false)
            .timeout_resolve(Some(CONNECT_TIMEOUT))
            .timeout_connect(Some(CONNECT_TIMEOUT));
        // What is meant for this machine must not leave it by way of a proxy.
        if self.is_loopback() { client.proxy(None) } else { client }
    }

    fn is_loopback(&self) -> bool {
        let host = self.0.host().unwrap_or_default().trim_matches(['[', ']']);
        host.eq_ignore_ascii_case("localhost")
            || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
    }
}
