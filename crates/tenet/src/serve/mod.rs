//! `tenet serve`: the API, the web page and MCP over HTTP, and the clock that keeps clones going.
//!
//! `listen` takes connections, and `handle` takes each request through `access` to a [`Visit`] of one
//! repository. `api` and `web` then run operations in that.
//!
//! [`Visit`]: visit::Visit

mod access;
mod api;
mod clock;
mod handle;
mod leading;
mod listen;
mod reply;
mod repositories;
mod site;
mod visit;
mod web;

use std::net::{IpAddr, SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;
use tenet_ops::{Caller, Code, Error, Host, Page, Render, Settings, Style};
use tenet_record::Digest;

use self::access::{Origin, Provider};
use self::site::Site;

/// Serve the web page, the HTTP API and MCP, and keep the record in step with its remote
///
/// It listens on loopback, and prints an address with a token that lets you in. To let others in,
/// give it an OpenID Connect provider and put it behind a proxy with TLS. On a signal it finishes
/// what it has begun.
#[derive(Clone, Debug, clap::Args)]
#[command(after_help = "Examples:
  tenet serve
  tenet serve --repo ../billing --workers 2 --lead
  tenet serve --elect --pull --metrics 127.0.0.1:7421
  tenet serve --url https://tenet.example.com --oidc-issuer https://id.example.com --oidc-client tenet")]
pub(crate) struct Serve {
    /// With 0, any that is free
    #[arg(long, default_value_t = 7420)]
    port: u16,
    /// Any but a loopback address needs `--oidc-issuer`
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1")]
    bind: IpAddr,
    /// Where browsers reach it, if that is a proxy
    #[arg(long)]
    url: Option<String>,
    /// Let people sign in with this OpenID Connect provider, and print no token
    #[arg(long, value_name = "URL", requires = "oidc_client")]
    oidc_issuer: Option<String>,
    /// This server's client id there
    #[arg(long, value_name = "ID", requires = "oidc_issuer")]
    oidc_client: Option<String>,
    /// The secret that holds its client secret [default: the variable TENET_OIDC_SECRET, or none]
    #[arg(long, value_name = "NAME", requires = "oidc_issuer")]
    oidc_secret: Option<String>,
    /// Serve this repository too, under its folder's name unless one is given
    #[arg(long, value_name = "[NAME=]DIR")]
    repo: Vec<String>,
    /// Let a board member who has signed in add the repositories in this folder
    #[arg(long, value_name = "DIR")]
    repos_under: Option<PathBuf>,
    /// Refuse every request that writes, and only fetch from the remote
    #[arg(long, conflicts_with = "workers")]
    read_only: bool,
    /// Sync and tick this often. With 0, never
    #[arg(long, value_name = "SECONDS", default_value_t = 30)]
    every: u16,
    /// Exchange with the forge at most this often
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    forge_every: u16,
    /// Also move the branch that is checked out forward to the remote's
    #[arg(long)]
    pull: bool,
    /// Stand for leader of your owner. Only while it leads does it tick and run workers, and it then also deploys and fires reflexes
    #[arg(long, conflicts_with = "read_only")]
    elect: bool,
    /// How long another server waits for a leader that has gone silent
    #[arg(long, value_name = "SECONDS", default_value_t = 90, requires = "elect", value_parser = clap::value_parser!(u32).range(4..=3_600))]
    lease: u32,
    /// Also run so many workers in each repository, as `tenet work loop` does
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=64))]
    workers: Option<u8>,
    /// Have them act as the lead too
    #[arg(long, requires = "workers")]
    lead: bool,
    /// Let the confined gates also write to this folder
    #[arg(long, value_name = "DIR")]
    writable: Vec<PathBuf>,
    /// The most requests a second from one token or session
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..))]
    rate: u32,
    /// How long a client may take over a request's head, or its body
    #[arg(long, value_name = "SECONDS", default_value_t = 30, value_parser = clap::value_parser!(u16).range(1..))]
    patience: u16,
    /// How long it goes on after a signal
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    grace: u16,
}

#[derive(Serialize)]
pub(crate) struct Started {
    url: String,
    /// Null where people sign in.
    token: Option<String>,
    /// Where it listens.
    address: SocketAddr,
    repositories: Vec<String>,
}

impl Serve {
    pub(crate) fn serve(
        self,
        settings: Settings,
        terminal: &dyn Host,
        announce: &dyn Fn(&Started) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let origin = self.check()?;
        let listener = TcpListener::bind((self.bind, self.port));
        let (address, listener) =
            listener.and_then(|it| Ok((it.local_addr()?, it))).map_err(|error| {
                let message =
                    format!("cannot listen on {}: {error}", SocketAddr::new(self.bind, self.port));
                Error::new(Code::Io, message, "Choose another `--port`, or 0 for any.")
            })?;
        let origin = origin.map_or_else(|| Origin::parse(&format!("http://{address}")), Ok)?;
        let provider = Provider::of(&self, &origin)?;
        let token = provider.is_none().then(Digest::random).transpose()?.map(|it| it.to_string());
        if let (Caller::Agent(name), Some(_)) = (&settings.caller, &token) {
            terminal.warn(&format!("agent {name} has started this, so its token gives no verdict"));
        }
        let site = Arc::new(Site::open(self, settings, origin, (provider, token.as_deref()))?);
        let repositories =
            Vec::from_iter(site.repositories.all().iter().map(|it| it.name.to_string()));
        // From here on a signal no longer kills.
        terminal.stops();
        announce(&Started { url: site.origin.to_string(), token, address, repositories })?;
        listen::until_stopped(&site, listener, terminal)
    }

    /// Refuses options that would work on no machine, and gives the origin that `--url` names.
    fn check(&self) -> Result<Option<Origin>, Error> {
        let origin = self.url.as_deref().map(Origin::parse).transpose()?;
        self.check_reach(origin.as_ref())?;
        if self.elect && self.every == 0 {
            let message = "with `--every 0` a leader would do nothing";
            return Err(Error::new(Code::Usage, message, "Leave one of them out."));
        }
        Ok(origin)
    }

    pub(crate) fn flaw(&self) -> Option<Error> {
        self.check().err()
    }

    fn check_reach(&self, origin: Option<&Origin>) -> Result<(), Error> {
        let usage = |message, hint| Err(Error::new(Code::Usage, message, hint));
        let is_local = self.bind.is_loopback() && origin.is_none_or(Origin::is_loopback);
        match origin {
            _ if is_local => Ok(()),
            _ if self.oidc_issuer.is_none() => usage(
                "any address but loopback needs people to sign in",
                "Give `--oidc-issuer` and `--oidc-client`, or reach it through an ssh tunnel.",
            ),
            Some(origin) if origin.is_secure() || origin.is_loopback() => Ok(()),
            _ => usage(
                "sign-in needs an https address that the provider can send people back to",
                "Put a proxy with TLS before it, and give that as `--url`.",
            ),
        }
    }
}

impl Render for Started {
    fn render(&self, page: &mut Page) {
        page.line(format!("Serving {} on {}. Open:", self.repositories.join(", "), self.address));
        let entrance = self.token.as_ref().map(|token| format!("/login?token={token}"));
        page.styled(Style::Heading, format!("  {}{}", self.url, entrance.unwrap_or_default()));
    }
}
