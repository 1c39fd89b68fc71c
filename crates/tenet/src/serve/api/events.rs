//! Server-sent events that say when to read again.

use std::sync::Arc;
use std::time::{Duration, Instant};

use http_body_util::{BodyExt, Channel};
use hyper::body::Bytes;
use tenet_ops::commands::watermark::{Ask, Watermark};
use tenet_ops::{Access, Error};
use tokio::time::{sleep, timeout};

use crate::serve::reply::{self, Reply};
use crate::serve::repositories::Repository;
use crate::serve::site::{Site, busy};
use crate::serve::visit::{Desk, Visit};

pub(in crate::serve) const MAX_STREAMS: usize = 128;
/// How often the record is looked at, for what other processes wrote.
const LOOK: Duration = Duration::from_millis(500);
const GATHERING: Duration = Duration::from_millis(100);
/// A comment this often keeps a proxy from hanging up, and the credential is checked again then.
const HEARTBEAT: Duration = Duration::from_secs(15);

/// Tells a repository's streams where its record stands, for as long as it is served.
pub(in crate::serve) async fn watch(site: Arc<Site>, repository: Arc<Repository>) {
    while repository.is_served(&site) {
        timeout(LOOK, repository.written.notified()).await.ok();
        if repository.news.receiver_count() > 0 {
            let (site, repository) = (site.clone(), repository.clone());
            let look = move || {
                let now = repository
                    .open(site.settings.clone(), &Desk::new(&site, None))
                    .ok()
                    .map(|it| it.1);
                repository.news.send_if_modified(|old| std::mem::replace(old, now.clone()) != now);
            };
            tokio::task::spawn_blocking(look).await.ok();
        }
        sleep(GATHERING).await;
    }
}

/// Its first event says where the record stands now, so a client that was cut off has missed nothing.
pub(super) async fn stream(visit: &Visit) -> Result<Reply, Error> {
    let full = |_| busy(format!("{MAX_STREAMS} streams are open, which is the limit"));
    let place = visit.site.streams.clone().try_acquire_owned().map_err(full)?;
    let mut news = visit.repository.news.subscribe();
    let mut told = visit.ask(Access::Read, |context| context.perform(Ask {})).await?;
    let ((mut sender, body), visit) = (Channel::<Bytes>::new(1), visit.clone());
    tokio::spawn(async move {
        let mut beat = Instant::now();
        let mut text = format!("retry: 2000\n{}", event(&told));
        while sender.send_data(text.into()).await.is_ok() {
            text = loop {
                let has_changed = timeout(LOOK, news.changed()).await.is_ok();
                let is_over = !visit.repository.is_served(&visit.site)
                    || (visit.visitor.session.is_some()
                        && visit.site.sessions.get(visit.visitor.key).is_none());
                let now = match beat.elapsed() >= HEARTBEAT {
                    _ if is_over => return,
                    true => {
                        match visit.ask(Access::Read, |context| context.perform(Ask {})).await {
                            Ok(now) => Some(now),
                            Err(_) => return,
                        }
                    }
                    false => news.borrow_and_update().clone().filter(|_| has_changed),
                };
                let is_due = beat.elapsed() >= HEARTBEAT;
                beat = if is_due { Instant::now() } else { beat };
                match now.filter(|now| *now != told) {
                    Some(now) => {
                        told = now;
                        break event(&told);
                    }
                    None if is_due => break ":\n\n".to_owned(),
                    None => {}
                }
            };
        }
    });
    // The body is dropped as soon as its client leaves, and the task learns of that only at its next send.
    let body = body.map_frame(move |frame| (frame, &place).0);
    let reply = reply::with(Reply::new(body.boxed()), "content-type", "text/event-stream");
    // nginx would otherwise hold events back.
    Ok(reply::with(reply, "x-accel-buffering", "no"))
}

fn event(watermark: &Watermark) -> String {
    let data = tenet_ops::to_json(watermark).unwrap_or_default();
    format!("event: position\nid: {}\ndata: {data}\n\n", watermark.watermark)
}
