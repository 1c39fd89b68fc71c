//! Probes over HTTP, and queries to a Prometheus.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use tenet_http::testing::{Reply, Request, Server};

use super::{Daemon, free_ports, until};
use crate::serving::client;
use crate::shop::{Shop, assert_has};

fn watched_by(health: &str) -> Shop {
    Shop::deploying(&format!(
        "[[environment]]\nname = 'live'\ndeploy = 'sh @/hook $(cat site) && cp site @/running'\n\
         window_seconds = 3\nevery_seconds = 1\n{health}"
    ))
}

#[test]
fn a_probe_may_fail_while_it_starts_and_as_often_as_is_tolerated() {
    let (failing, asked) = (Arc::new(AtomicUsize::new(0)), Arc::new(AtomicUsize::new(0)));
    let (bits, count) = (failing.clone(), asked.clone());
    let app = Server::start(move |_: &Request, _| {
        let fails = bits.load(SeqCst) >> count.fetch_add(1, SeqCst).min(60) & 1 == 1;
        Reply::Whole(if fails { 503 } else { 200 }, "", Vec::new())
    });
    let shop = watched_by(&format!("health = [{{ http = '{}/health?key=hunter2' }}]", app.url));
    for (rounds, is_kept) in [(0b1011, true), (0b110, false)] {
        failing.store(rounds, SeqCst);
        asked.store(0, SeqCst);
        let done = shop.asked(&["deploy", "main"]);
        assert_eq!(done.exit == Some(0), is_kept, "{done:?}");
        assert!(
            is_kept || done.stdout.contains("/health gave 503") && !done.stdout.contains("hunter2"),
            "{done:?}"
        );
    }
}

/// It scrapes the file `running`, which is in the text format.
pub(super) struct Prometheus {
    pub(super) url: String,
    process: Option<Daemon>,
    _held: (std::net::TcpListener, Server<Request>),
}

impl Prometheus {
    /// `settings` gets its address.
    pub(super) fn beside(settings: impl Fn(&str) -> Shop) -> (Shop, Self) {
        let (hundred, claim) = free_ports();
        let url = format!("http://127.0.0.1:{hundred}00");
        let shop = settings(&url);
        let running = shop.scratch().join("running");
        let app = Server::start(move |_: &Request, _| {
            Reply::ok(std::fs::read(&running).unwrap_or_default())
        });
        let target = app.url.trim_start_matches("http://");
        let scraping = format!(
            "scrape_configs: [{{ job_name: app, scrape_interval: 200ms, static_configs: [{{ targets: ['{target}'] }}] }}]"
        );
        let mut command = std::process::Command::new("prometheus");
        command.args([
            "--config.file",
            &shop.save("prometheus.yml", scraping),
            "--web.listen-address",
            &url[7..],
        ]);
        command.arg("--storage.tsdb.path").arg(shop.scratch().join("series"));
        let process = Some(Daemon::start(command, shop.scratch().join("prometheus.log")));
        let ask =
            || client().get(format!("{url}/api/v1/query?query=up")).send().and_then(|it| it.text());
        until("a first scrape", || ask().is_ok_and(|it| it.contains("\"app\"")));
        (shop, Self { url, process, _held: (claim, app) })
    }

    pub(super) fn kill(&mut self) {
        self.process = None;
    }
}

#[test]
#[ignore = "needs Prometheus"]
fn services_prometheus_shows_health_and_neither_silence_nor_its_absence_does() {
    let (shop, mut prometheus) = Prometheus::beside(|url| {
        watched_by(&format!(
            "prometheus = '{url}'\ngrace_seconds = 3\nhealth = [{{ query = 'errors', max = 0.5 }}]"
        ))
    });
    let good = shop.lands("site", "errors 0");
    shop.json(&["deploy", "main"]);

    let bad = shop.lands("site", "errors 0.75");
    assert_has(&shop.asked(&["deploy"]).error(1, "rolled_back"), "`errors` gave 0.75, above 0.5");

    let silent = shop.lands("site", "other 1");
    assert_has(&shop.asked(&["deploy"]).error(1, "rolled_back"), "`errors` gave no data");

    let unseen = shop.lands("site", "errors 0.25");
    shop.json(&["deploy", "HEAD~2"]);
    shop.hook(
        "[ \"$2\" != 0.25 ] || { echo x > @/there; until [ -e @/go ]; do sleep 0.05; done; }",
    );
    let deploy = shop.tenet(&["deploy", "main", "--json"]).spawn().unwrap();
    until("the deploy", || shop.beside("there") == "x");
    prometheus.kill();
    shop.save("go", "");
    let done = crate::shop::Done::from(deploy.wait_with_output().unwrap());
    assert_has(&done.error(1, "rolled_back"), &format!("Prometheus at {}", prometheus.url));
    assert_eq!(
        [&good, &bad, &silent, &unseen].map(|it| shop.state(it)),
        ["done", "failed", "done", "done"]
    );

    assert_has(&shop.fails(&["deploy", "main"], 3, "network"), "Nothing was deployed");
    assert_eq!(shop.beside("running"), "errors 0");
}
