use std::fs;

use reqwest::Method;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::modelling::until;
use crate::shop::{RETRY, Shop, assert_has, column, field};
use crate::team::Team;

#[test]
fn the_server_syncs_ticks_ends_leases_and_carries_workflows_on() {
    let team = Team::new();
    let (alice, bob) = (&team.alice, team.seat("bob"));
    let server = alice.serve(&["--every", "1", "--pull", "--workers", "1"]);
    bob.write(
        "tenet.toml",
        "[[workflow]]\nname = \"t\"\nversion = 1\n[[workflow.step]]\nt = { command = \"true\" }",
    );
    bob.commit("Define it");
    bob.git(&["push", "-q", "origin", "HEAD"]);
    let task = bob.task("Count", &[]);
    bob.claim(&["--ttl", "1"]);
    bob.json(&[
        "schedule",
        "declare",
        "often",
        "--workflow",
        "t",
        "--every",
        "2s",
        "--convener",
        "board",
    ]);
    bob.sync();
    server.post("remember", json!({ "text": RETRY, "at": "src" })).json();
    until(|| {
        bob.sync();
        column(&bob.json(&["workflow", "list", "--all"])["executions"], "state")
            .contains(&"done".into())
            && !bob.entries("text").is_empty()
    });
    assert_eq!(
        (bob.statuses(&task), bob.entries("text")),
        (vec!["expired".into()], vec![RETRY.into()])
    );
}

#[test]
fn a_remote_that_is_down_is_shown_and_loses_no_write() {
    let team = Team::new();
    let away = team.origin.with_file_name("away.git");
    fs::rename(&team.origin, &away).unwrap();
    let server = team.alice.serve(&["--every", "1"]);
    server.post("remember", json!({ "text": RETRY, "at": "src" })).json();
    until(|| server.get("/").ok().contains("what has failed: sync"));
    fs::rename(&away, &team.origin).unwrap();
    until(|| {
        server.get("position").json()["local_events"] == 0
            && server.log().contains("sync works again")
    });
}

#[test]
fn a_record_that_was_never_shared_stays_so() {
    let team = Team::around(Shop::new());
    let server = team.alice.serve(&["--every", "1"]);
    team.alice.json(&[
        "schedule",
        "declare",
        "often",
        "--workflow",
        "optimize",
        "--every",
        "1s",
        "--convener",
        "board",
    ]);
    until(|| server.log().contains("was skipped"));
    assert_eq!(team.git(&["for-each-ref", "refs/tenet"]), "");
}

#[test]
fn a_signal_lets_what_has_begun_finish_and_shares_it() {
    let shop = Shop::new();
    let [began, go] = ["began", "go"].map(|name| shop.scratch().join(name));
    let gate =
        format!("touch {}; until [ -e {} ]; do sleep 0.05; done", began.display(), go.display());
    shop.write("tenet.toml", format!("[[gate]]\nname = \"slow\"\nrun = \"{gate}\""));
    shop.commit("Settings");
    let team = Team::around(shop);
    let (alice, task) = (&team.alice, team.alice.task("Count", &[]));
    alice.sync();
    let mut server = alice.serve(&["--every", "600"]);
    let claim = server.post("work/next", json!({})).json();
    fs::write(format!("{}/new.txt", field(&claim, "worktree")), "New\n").unwrap();
    let stream = server.bare(Method::GET, "events").bearer_auth(&server.token).send().unwrap();
    std::thread::scope(|threads| {
        let submit = threads.spawn(|| {
            server.post("work/submit", json!({ "attempt": claim["attempt"], "lease": 1 }))
        });
        until(|| began.exists());
        server.post("remember", json!({ "text": RETRY, "at": "src" })).json();
        kill_process(Pid::from_child(&server.process), Signal::TERM).unwrap();
        assert_has(&stream.text().unwrap(), "event: position");
        assert!(server.bare(Method::GET, "/healthz").send().map_or(true, |it| it.status() == 503));
        fs::write(&go, "").unwrap();
        submit.join().unwrap().json();
    });
    assert!(server.process.wait().unwrap().success());
    let bob = team.member("bob");
    assert_eq!((bob.state(&task), bob.entries("text")), ("review".into(), vec![RETRY.into()]));
}
