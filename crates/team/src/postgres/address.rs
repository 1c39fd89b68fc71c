//! From a `postgres://` URL to a pool of connections.

use std::time::Duration;

use deadpool_postgres::{Manager, Pool, Runtime};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, RootCertStore};
use tenet_http::{is_loopback, set_up_tls};
use tenet_record::LedgerError;
use tokio_postgres::config::{Config, Host, SslMode};
use tokio_postgres_rustls::MakeRustlsConnect;
use url::Url;

/// Of one process to one record's schema. Writers take turns on one of them.
const MAX_CONNECTIONS: usize = 8;
const CONNECTING: Duration = Duration::from_secs(3);

/// No message quotes the URL, since a typing error can put the password in any part of it.
fn bad(why: &str) -> LedgerError {
    LedgerError::Setting(why.to_owned())
}

pub(super) fn parse(text: &str) -> Result<Url, LedgerError> {
    let url = Url::parse(text.trim()).ok();
    url.filter(|url| matches!(url.scheme(), "postgres" | "postgresql") && !url.path().contains('@'))
        .ok_or_else(|| bad("it is not like postgres://USER:PASSWORD@HOST:PORT/DATABASE"))
}

pub(super) fn pool(url: &Url) -> Result<Pool, LedgerError> {
    let option = |name| url.query_pairs().find(|(key, _)| key == name).map(|it| it.1.into_owned());
    let (mode, roots) = (option("sslmode"), option("sslrootcert"));
    let is_ours = |pair: &&str| pair.starts_with("sslmode=") || pair.starts_with("sslrootcert=");
    let rest = Vec::from_iter(url.query().unwrap_or_default().split('&').filter(|it| !is_ours(it)));
    let mut plain = url.clone();
    plain.set_query(Some(&*rest.join("&")).filter(|it| !it.is_empty()));
    let mut config: Config =
        plain.as_str().parse().map_err(|_| bad("it has an option that is unknown or malformed"))?;

    let is_near = |host: &Host| !matches!(host, Host::Tcp(name) if !is_loopback(name));
    let is_local = config.get_hosts().iter().all(is_near)
        && config.get_hostaddrs().iter().all(|it| it.is_loopback());
    let has_tls = match mode.as_deref() {
        Some("disable") => false,
        None | Some("allow" | "prefer") => !is_local || roots.is_some(),
        Some("require" | "verify-ca" | "verify-full") => true,
        Some(_) => return Err(bad("its `sslmode` is unknown")),
    };
    config.ssl_mode(if has_tls { SslMode::Require } else { SslMode::Disable });
    config.application_name("tenet").keepalives_idle(Duration::from_secs(30));

    let roots = if has_tls { trusted(roots.as_deref())? } else { RootCertStore::empty() };
    let tls = ClientConfig::builder_with_provider(set_up_tls())
        .with_safe_default_protocol_versions()
        .map_err(|error| bad(&error.to_string()))?
        .with_root_certificates(roots)
        .with_no_client_auth();
    Pool::builder(Manager::new(config, MakeRustlsConnect::new(tls)))
        .max_size(MAX_CONNECTIONS)
        .create_timeout(Some(CONNECTING))
        .runtime(Runtime::Tokio1)
        .build()
        .map_err(|error| bad(&error.to_string()))
}

/// The authorities of a file, or else the system's.
fn trusted(file: Option<&str>) -> Result<RootCertStore, LedgerError> {
    let certificates = match file {
        None | Some("system") => rustls_native_certs::load_native_certs().certs,
        Some(file) => CertificateDer::pem_file_iter(file)
            .and_then(Iterator::collect)
            .map_err(|error| bad(&format!("its `sslrootcert` cannot be read: {error}")))?,
    };
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(certificates);
    if roots.is_empty() { Err(bad("TLS has no authority to trust")) } else { Ok(roots) }
}
