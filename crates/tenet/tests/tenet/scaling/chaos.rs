//! Three servers and a hundred workers, while everything is killed in turn.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, RwLock};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{PATIENCE, Yard, until};
use crate::serving::{Served, client};
use crate::shop::{Shop, column, field};

const WORKERS: usize = 100;
const CREATORS: usize = 3;
const DEFAULT_TASKS: usize = 150;
/// One worker in so many dies with its claim.
const MORTALITY: usize = 50;
/// The database, the bus and three servers. Each is killed once, and again for each thousand tasks.
const PARTS: usize = 5;

struct Hub {
    shop: Shop,
    token: String,
    server: RwLock<Served>,
}

#[derive(Default)]
struct Tally {
    /// By task, the answer that a server acknowledged.
    answers: Mutex<BTreeMap<String, String>>,
    claims: AtomicUsize,
    /// Workers end once this is all the tasks, or after a failure.
    ended: AtomicUsize,
}

impl Hub {
    fn new(shop: Shop) -> Self {
        let token = field(
            &shop.json(&["token", "create", "worker", "--scope", "read,write,work"]),
            "token",
        );
        Self { server: Self::serve(&shop).into(), token, shop }
    }

    fn serve(shop: &Shop) -> Served {
        shop.serve(&["--rate", "100000"])
    }

    /// It sends the same request until a server answers it, or refuses it for good.
    fn call(
        hubs: &[&Self],
        client: &reqwest::blocking::Client,
        path: &str,
        body: &Value,
    ) -> Result<Value, String> {
        let (began, mut hubs) = (Instant::now(), hubs.iter().cycle());
        loop {
            let hub = hubs.next().unwrap();
            let url = format!("{}/api/v1/{path}", hub.server.read().unwrap().url);
            let sent = client
                .post(url)
                .bearer_auth(&hub.token)
                .body(body.to_string())
                .timeout(PATIENCE)
                .send();
            let said = match sent.and_then(|it| Ok((it.status().as_u16(), it.text()?))) {
                Ok((200, text)) => return Ok(serde_json::from_str(&text).unwrap()),
                Ok((409, text)) => {
                    return Err(field(
                        &serde_json::from_str::<Value>(&text).unwrap()["error"],
                        "code",
                    ));
                }
                // A port that was freed may be another server's by now.
                Ok((401 | 429 | 500.., text)) => text,
                Ok(other) => panic!("{path}: {other:?}"),
                Err(error) => error.to_string(),
            };
            assert!(began.elapsed() < PATIENCE, "{path}: {said}");
            std::thread::sleep(Duration::from_millis(500));
        }
    }
}

fn work(hub: &Hub, worker: usize, tally: &Tally, tasks: usize) {
    let client = client();
    for round in (0..).take_while(|_| tally.ended.load(Relaxed) < tasks) {
        let name = format!("{worker}-{round}");
        let claim =
            match Hub::call(&[hub], &client, "work/next", &json!({ "ttl": 60, "request": name })) {
                Ok(claim) => claim,
                Err(code) => {
                    assert!(["no_work", "stale_lease"].contains(&&*code), "{code}");
                    std::thread::sleep(Duration::from_secs(3));
                    continue;
                }
            };
        let (attempt, lease) = (&claim["attempt"], &claim["lease"]);
        if tally.claims.fetch_add(1, Relaxed).is_multiple_of(MORTALITY) {
            // So that the test need not wait a minute for the lease.
            Hub::call(
                &[hub],
                &client,
                "work/renew",
                &json!({ "attempt": attempt, "lease": lease, "ttl": 1 }),
            )
            .ok();
            continue;
        }
        match Hub::call(
            &[hub],
            &client,
            "work/submit",
            &json!({ "attempt": attempt, "lease": lease, "answer": name }),
        ) {
            Ok(_) => {
                assert_eq!(tally.answers.lock().unwrap().insert(field(&claim, "task"), name), None);
                tally.ended.fetch_add(1, Relaxed);
            }
            Err(code) => assert!(["stale_lease", "refused"].contains(&&*code), "{code}"),
        }
    }
}

/// A thread that panics ends the others, which would wait for its work.
struct Watch<'a>(&'a Tally);

impl Drop for Watch<'_> {
    fn drop(&mut self) {
        std::thread::panicking().then(|| self.0.ended.store(usize::MAX / 2, Relaxed));
    }
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn services_chaos_ends_every_task_once() {
    let tasks = std::env::var("TENET_TASKS").map_or(DEFAULT_TASKS, |it| it.parse().unwrap());
    let (yard, tally) = (Yard::adopted(), &Tally::default());
    let hubs = ["north", "south", "west"].map(|name| {
        let shop = yard.listener(name, "server");
        shop.git(&["config", "user.email", "alice@example.com"]);
        Hub::new(shop)
    });
    let (began, blows) = (Instant::now(), PARTS * (tasks / 1_000 + 1));
    std::thread::scope(|threads| {
        let _watch = Watch(tally);
        for creator in 0..CREATORS {
            let order = [0, 1, 2].map(|it| &hubs[(creator + it) % 3]);
            threads.spawn(move || {
                let (_watch, client) = (Watch(tally), client());
                for number in (creator..tasks).step_by(CREATORS).take_while(|_| tally.ended.load(Relaxed) < tasks) {
                    let text = format!("Is sending {number} safe?");
                    let task = json!({ "text": text, "judgment": true, "attempts": 8, "request": format!("task-{number}") });
                    Hub::call(&order, &client, "task/create", &task).unwrap();
                }
            });
        }
        for (worker, hub) in hubs.iter().cycle().take(WORKERS).enumerate() {
            threads.spawn(move || (Watch(tally), work(hub, worker, tally, tasks)).1);
        }
        for blow in 0..blows {
            let due = tasks * (blow + 1) / (blows + 1);
            while let ended = tally.ended.load(Relaxed)
                && ended < due
            {
                until("another task has ended", || tally.ended.load(Relaxed) > ended);
            }
            match blow % PARTS {
                0 => until("PostgreSQL is struck", || yard.crash_database()),
                2 => until("NATS is struck", || yard.kill_bus()),
                hub => {
                    let Hub { shop, server, .. } = &hubs[hub / 2];
                    let mut server = server.write().unwrap();
                    server.kill();
                    *server = Hub::serve(shop);
                }
            }
            // Git moves too, so each server must fetch before it can go on.
            yard.team.alice.propose(&format!("Rule {blow}"), "src", &[]);
            yard.team.alice.sync();
        }
        while let ended = tally.ended.load(Relaxed)
            && ended < tasks
        {
            until("another task has ended", || tally.ended.load(Relaxed) > ended);
        }
    });
    let took = began.elapsed();

    let all = &yard.team.alice.json(&["task", "list", "--all"])["tasks"];
    assert_eq!(column(all, "state"), vec!["done"; tasks]);
    assert_eq!(
        BTreeMap::from_iter(column(all, "id").into_iter().zip(column(all, "answer"))),
        *tally.answers.lock().unwrap()
    );
    let count = |kind: &str| {
        yard.sql(&format!("SELECT count(*) FROM @s.events WHERE kind = '{kind}'"))
            .parse::<usize>()
            .unwrap()
    };
    assert_eq!([count("task.created"), count("attempt.answered")], [tasks; 2]);
    assert!(count("attempt.expired") > 0);
    let verified = yard.team.alice.json(&["verify"]);
    assert_eq!(verified["refused_events"], 0);
    for Hub { shop, server, .. } in &hubs {
        server.write().unwrap().kill();
        shop.sync();
        assert_eq!(shop.json(&["status"])["record"]["events"], verified["events"]);
    }
    let size = &yard.team.alice.json(&["ledger"])["database"];
    eprintln!(
        "{tasks} tasks, {} claims and {blows} kills in {took:.0?}: {} rows, {} bytes",
        count("attempt.claimed"),
        size["rows"],
        size["bytes"]
    );
}
