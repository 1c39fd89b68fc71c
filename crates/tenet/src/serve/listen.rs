//! Connections, and the end of the server.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use tenet_ops::{Error, Host};
use tokio::io::AsyncWriteExt;
use tokio::net::TcpListener;
use tokio::time::{sleep, timeout};
use tokio_io_timeout::TimeoutStream;

use super::site::{Site, Stage, log};
use super::{clock, handle};

/// Half of the usual limit of open files.
const MAX_CONNECTIONS: usize = 512;
const MAX_HEAD_BYTES: usize = 64 << 10;
const BEAT: Duration = Duration::from_millis(50);
/// For gates and workers to be ended, and their tasks given back.
const LAST_WORDS: Duration = Duration::from_secs(10);
const FULL: &[u8] =
    b"HTTP/1.1 503 Service Unavailable\r\nretry-after: 1\r\ncontent-length: 0\r\nconnection: close\r\n\r\n";

pub(super) fn until_stopped(
    site: &Arc<Site>,
    listener: std::net::TcpListener,
    terminal: &dyn Host,
) -> Result<(), Error> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(Error::internal)?;
    let outcome = runtime.block_on(async {
        let listener =
            listener.set_nonblocking(true).and_then(|()| TcpListener::from_std(listener));
        let (listener, connections) = (listener.map_err(Error::internal)?, GracefulShutdown::new());
        site.repositories.all().iter().for_each(|repository| clock::start(site, repository));
        while terminal.stops() == 0 {
            accept(site, &listener, &connections).await;
        }
        drop(listener);
        log("Stopping.");
        let closing = tokio::spawn(connections.shutdown());
        let is_done =
            || closing.is_finished() && !site.has_requests() && site.repositories.are_still();
        for (stage, time, stops) in [
            (Stage::Draining, Duration::from_secs(site.options.grace.into()), 1),
            (Stage::Stopping, LAST_WORDS, 2),
        ] {
            site.stage.send_replace(stage);
            site.repositories.all().iter().for_each(|repository| repository.wake());
            let began = Instant::now();
            while !is_done() && began.elapsed() < time && terminal.stops() <= stops {
                sleep(BEAT).await;
            }
        }
        Ok(())
    });
    // A write is safe to cut, and a git that waits for the network may never end.
    runtime.shutdown_background();
    outcome
}

async fn accept(site: &Arc<Site>, listener: &TcpListener, connections: &GracefulShutdown) {
    let (mut stream, peer) = match timeout(BEAT, listener.accept()).await {
        Ok(Ok(accepted)) => accepted,
        Ok(Err(error)) => {
            log(&format!("warning: a connection was not taken: {error}"));
            return sleep(Duration::from_secs(1)).await;
        }
        Err(_) => return,
    };
    if connections.count() >= MAX_CONNECTIONS {
        return drop(timeout(BEAT, stream.write_all(FULL)).await);
    }
    stream.set_nodelay(true).ok();
    let mut stream = TimeoutStream::new(stream);
    stream.set_write_timeout(Some(site.patience()));
    let mut builder = http1::Builder::new();
    builder
        .timer(TokioTimer::new())
        .header_read_timeout(site.patience())
        .max_header_size(MAX_HEAD_BYTES);
    let site = site.clone();
    let service = service_fn(move |request| {
        let site = site.clone();
        async move { Ok::<_, Infallible>(handle::request(site, peer.ip(), request).await) }
    });
    tokio::spawn(
        connections.watch(builder.serve_connection(TokioIo::new(Box::pin(stream)), service)),
    );
}
