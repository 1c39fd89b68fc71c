//! `--metrics`, which every command that keeps running takes.

use std::convert::Infallible;
use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use http_body_util::Full;
use hyper::body::{Bytes, Incoming};
use hyper::server::conn::http1;
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use tenet_ops::{Code, Error, Host, metrics};
use tokio::sync::Semaphore;

const MAX_CONNECTIONS: usize = 16;
const PATIENCE: Duration = Duration::from_secs(10);

// No doc comment, which clap would take for the command's own.
#[derive(Debug, clap::Args)]
pub(crate) struct Metered<T: clap::Args> {
    #[command(flatten)]
    pub(crate) command: T,
    /// Serve Prometheus metrics at this address, under `/metrics`, to whoever can reach it
    #[arg(long, value_name = "IP:PORT")]
    metrics: Option<SocketAddr>,
}

impl<T: clap::Args> Metered<T> {
    /// The metrics are served until the process ends.
    pub(crate) fn begin(self, part: &'static str, host: &dyn Host) -> Result<T, Error> {
        let Some(address) = self.metrics else { return Ok(self.command) };
        let listening = TcpListener::bind(address)
            .and_then(|it| it.set_nonblocking(true).and(Ok((it.local_addr()?, it))));
        let (address, listener) = listening.map_err(|error| {
            Error::new(
                Code::Io,
                format!("cannot listen on {address}: {error}"),
                "Give `--metrics` another port, or 0 for any.",
            )
        })?;
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .map_err(Error::internal)?;
        std::thread::spawn(move || runtime.block_on(export(listener, part)));
        host.tell(&format!("Metrics are at http://{address}/metrics"));
        Ok(self.command)
    }
}

async fn export(listener: TcpListener, part: &'static str) -> Option<Infallible> {
    let (listener, places) = (
        tokio::net::TcpListener::from_std(listener).ok()?,
        Arc::new(Semaphore::new(MAX_CONNECTIONS)),
    );
    loop {
        let place = places.clone().acquire_owned().await.ok()?;
        let Ok((stream, _)) = listener.accept().await else {
            tokio::time::sleep(Duration::from_secs(1)).await;
            continue;
        };
        tokio::spawn(async move {
            let service = hyper::service::service_fn(async |request| answer(&request, part));
            let connection = http1::Builder::new()
                .keep_alive(false)
                .serve_connection(TokioIo::new(stream), service);
            tokio::time::timeout(PATIENCE, connection).await.ok();
            drop(place);
        });
    }
}

fn answer(
    request: &Request<Incoming>,
    part: &'static str,
) -> hyper::http::Result<Response<Full<Bytes>>> {
    match request.uri().path() {
        "/metrics" => Response::builder()
            .header("content-type", metrics::MEDIA_TYPE)
            .body(metrics::text(part).into()),
        _ => Response::builder()
            .status(StatusCode::NOT_FOUND)
            .body("Only /metrics is here.\n".into()),
    }
}
