use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::Command;

use reqwest::Method;
use serde_json::json;

use super::{PATIENCE, Yard, address, password, until};
use crate::shop::{Run, assert_has, column, field};

/// Sends lines of the NATS protocol, and gives the first that answers with a refusal or with JSON.
fn say(url: &str, lines: &str) -> String {
    let mut bus = TcpStream::connect(address(url)).unwrap();
    bus.set_read_timeout(Some(PATIENCE / 10)).unwrap();
    let user = url.trim_start_matches("nats://").split(':').next().unwrap();
    let hello = json!({ "user": user, "pass": password(url), "verbose": false });
    write!(bus, "CONNECT {hello}\r\n{lines}").unwrap();
    let mut replies = BufReader::new(bus).lines().map_while(Result::ok);
    replies.find(|line| line.starts_with(['-', '{'])).unwrap_or_default()
}

fn publish(url: &str, subject: &str, body: &str) -> String {
    say(
        url,
        &format!("SUB _INBOX.test 1\r\nPUB {subject} _INBOX.test {}\r\n{body}\r\n", body.len()),
    )
}

impl Yard {
    fn wait_for_bus(&self, starts: usize) {
        let log = || std::fs::read_to_string(self.path("nats.log")).unwrap();
        until("NATS is back", || log().matches("Server is ready").count() == starts);
    }

    /// The URL of an application's account, and its subject.
    fn application(&self, name: &str) -> (String, String) {
        self.team.alice.carry(&["app", "attach", name, "--at", "src/billing"]);
        self.team.alice.sync();
        let account = self.reloading(&["add", name, "--application"]);
        (field(&account, "url"), field(&account, "subject"))
    }
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn services_bus_turns_three_concerns_into_a_proposal_that_reaches_another_machines_brief() {
    let yard = Yard::adopted();
    let (alice, hub, carol) =
        (&yard.team.alice, yard.listener("hub", "server"), yard.team.member("carol"));
    let _server = hub.serve(&["--every", "3600"]);
    let (url, subject) = yard.application("checkout");
    let example = Path::new(env!("CARGO_BIN_EXE_tenet")).with_file_name("examples/checkout");
    let sent = Command::new(example)
        .args([&url, &subject, "1=900", "2=100", "1=900", "3=700", "4=800"])
        .output()
        .unwrap();
    assert!(sent.status.success(), "{sent:?}");

    until("all are recorded", || alice.json(&["reading"])["total"] == 4);
    assert_eq!(column(&alice.json(&["signals"])["signals"], "count"), ["3"]);
    let task = ["speed up the invoice total", "--at", "src/billing/invoice.py"];
    carol.sync();
    assert_eq!(carol.briefed(&task), [""; 0]);
    alice.json(&[
        "review",
        "approve",
        &column(&alice.json(&["review", "list"])["reviews"], "id")[0],
    ]);
    alice.sync();
    carol.sync();
    assert_eq!(carol.briefed(&task), ["Payments wait for the invoice's total, and are slow"]);
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn services_bus_keeps_a_reading_until_it_is_recorded_and_drops_only_a_bad_one() {
    let yard = Yard::adopted();
    let (alice, (url, subject)) = (&yard.team.alice, yard.application("checkout"));
    let sized = |bytes: usize| format!(r#"{{"id":"s{bytes}","x":"{}"}}"#, "x".repeat(bytes - 22));
    for body in [r#"{"id":1}"#, "not JSON", r#"{"id":1}"#, &sized(65_536), &sized(65_537)] {
        assert_has(&publish(&url, &subject, body), r#""seq""#);
    }
    assert_has(&publish(&url, &subject, &sized(70_000)), "exceeds maximum");
    assert!(yard.kill_bus());
    yard.wait_for_bus(2);

    alice
        .via(&yard.login("watcher", &["--role", "reader"]), &["reading", "collect"])
        .error(1, "not_permitted");
    let mut sums = [0; 3];
    until("all are taken", || {
        let collected = alice.json(&["reading", "collect"]);
        sums.iter_mut()
            .zip(["recorded", "repeated", "dropped"])
            .for_each(|(sum, it)| *sum += collected[it].as_u64().unwrap());
        sums.iter().sum::<u64>() >= 5
    });
    assert_eq!(sums, [2, 1, 2]);
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn services_bus_holds_each_account_to_its_own_subjects_until_it_is_revoked() {
    let yard = Yard::adopted();
    let ((own, subject), (_, other)) = (yard.application("checkout"), yard.application("search"));
    let written = subject.replace("app.checkout", "written");
    let [reader, writer, server] =
        ["reader", "writer", "server"].map(|it| yard.account(it, &["--role", it]));
    for (url, subject) in [
        (&own, &other),
        (&own, &written),
        (&reader, &written),
        (&writer, &subject),
        (&server, &subject),
    ] {
        assert_has(&say(url, &format!("PUB {subject} 2\r\n{{}}\r\n")), "Permissions Violation");
    }
    for (url, subject) in
        [(&own, written.as_str()), (&own, "_TENET.>"), (&writer, &subject), (&reader, ">")]
    {
        assert_has(&say(url, &format!("SUB {subject} 1\r\n")), "Permissions Violation");
    }
    assert_has(&publish(&own, &subject, r#"{"id":1}"#), r#""seq""#);
    assert!(!std::fs::read_to_string(yard.path("accounts.conf")).unwrap().contains(password(&own)));
    yard.reloading(&["revoke", "checkout"]);
    assert_has(&say(&own, ""), "Authorization Violation");

    yard.reloading(&["revoke", "writer"]);
    let with = |args: &[&str]| yard.team.alice.tenet(args).env("TENET_BUS_URL", &writer).ask();
    with(&["task", "create", "A write needs no bus"]).json();
    let doctor = with(&["doctor"]).stdout;
    assert_has(&doctor, "the bus cannot be used");
    assert!(!doctor.contains(password(&writer)));
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn services_bus_wakes_workers_and_pages_that_would_sleep_for_an_hour() {
    for has_ledger in [false, true] {
        let yard = Yard::around(crate::team::Team::new());
        let alice = &yard.team.alice;
        has_ledger.then(|| alice.json(&["ledger", "adopt"]));
        let (bob, hub) = (yard.listener("bob", "writer"), yard.listener("hub", "reader"));
        let mut worker =
            bob.tenet(&["work", "loop", "--poll", "3600", "--", "echo", "Yes"]).spawn().unwrap();
        let server = hub.serve(&["--every", "3600", "--read-only"]);
        let stream = server
            .bare(Method::GET, "events")
            .bearer_auth(&server.token)
            .timeout(PATIENCE)
            .send()
            .unwrap();
        let mut stream = BufReader::new(stream).lines().map(Result::unwrap);
        for round in 0..3 {
            let task = alice.task("Is it safe?", &["--judgment"]);
            alice.sync();
            (round == 1).then(|| assert!(yard.kill_bus()));
            until("the worker has answered", || {
                alice.sync().is_object() && alice.state(&task) == "done"
            });
            (round == 1).then(|| yard.wait_for_bus(2));
        }
        alice.propose("A last word", "src", &[]);
        alice.sync();
        let events = format!(r#""events":{},"#, alice.json(&["status"])["record"]["events"]);
        assert!(stream.any(|line| line.contains(&events)));
        worker.kill().and_then(|()| worker.wait()).unwrap();
    }
}
