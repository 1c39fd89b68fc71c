//! What earlier builds stored, which every later one must open whole. Never write these again.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use tenet_git::testing::TestRepo;

use crate::shop::{Shop, column};

fn folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released").join(name)
}

fn open(name: &str) -> Shop {
    let bundle = folder(name).join("repository.bundle").display().to_string();
    let shop = Shop(TestRepo::clone_of(&bundle, "alice"));
    shop.git(&["fetch", "-q", &bundle, "refs/tenet/*:refs/tenet/*"]);
    let homes = [shop.root().join(".git/tenet-local"), shop.scratch().join(".local/share/tenet")];
    let parts = ["notes", "personal"].into_iter().zip(homes);
    for (part, home) in parts.filter(|(part, _)| folder(name).join(part).exists()) {
        fs::create_dir_all(&home).unwrap();
        let mut copy = Command::new("cp");
        assert!(copy.arg("-R").arg(folder(name).join(part)).arg(home).status().unwrap().success());
    }
    shop
}

/// Without the reasons for refusals, which may be reworded, and without fields that came later.
fn lasting(export: &str) -> Vec<Value> {
    let fields = ["id", "status", "local", "event", "signatures", "receipt", "text", "base64"];
    let lines = export.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    lines.map(|line| fields.iter().map(|name| line[name].clone()).collect()).collect()
}

#[test]
fn format_1_has_the_same_events_outcomes_and_receipts() {
    for name in ["format-1", "format-1-ledger", "format-1-letters", "format-1-deploys"] {
        let (shop, then) =
            (open(name), fs::read_to_string(folder(name).join("export.jsonl")).unwrap());
        assert_eq!(lasting(&shop.text(&["export", "record"])), lasting(&then));
        assert_eq!(shop.json(&["verify"])["problems"], json!([]));
    }
}

#[test]
fn letters_stand_as_they_did() {
    let groups = open("format-1-letters").json(&["inbox", "list", "--all"])["groups"].clone();
    let statuses =
        groups.as_array().unwrap().iter().map(|it| column(&it["letters"], "status").join(" "));
    assert_eq!(Vec::from_iter(statuses), ["closed closed", "open", "picked-up", "closed"]);
}

#[test]
fn deploys_and_firings_ended_as_they_did() {
    let shop = open("format-1-deploys");
    let mut phases = column(&shop.json(&["fleet", "history"])["deploys"], "phase");
    phases.sort();
    assert_eq!(phases, ["kept", "kept", "rolled-back", "rolled-back", "rolled-back"]);
    assert_eq!(column(&shop.json(&["task", "list", "--all"])["tasks"], "state"), ["failed"; 3]);
    let (fleet, mut firings) =
        (shop.json(&["fleet"]), column(&shop.json(&["reflex"])["firings"], "status"));
    assert_eq!(column(&fleet["environments"][0]["instances"], "status"), ["stopped"]);
    assert_eq!(fleet["unreverted"], json!([]));
    firings.sort();
    assert_eq!(firings, ["done", "done", "failed"]);
}

#[test]
fn the_rows_of_an_abandoned_ledger_mean_what_they_did() {
    let shop = open("format-1-ledger");
    let tasks = &shop.json(&["task", "list", "--all"])["tasks"];
    assert_eq!(column(tasks, "state"), ["running", "ready", "done", "running"]);
    assert_eq!(
        column(&shop.json(&["handoff", "list", "--all"])["handoffs"], "status"),
        ["accepted"; 2]
    );
    assert_eq!(column(&shop.json(&["reading"])["readings"], "counted"), ["true"]);
}

#[test]
fn format_1_means_what_it_did_and_can_be_written_to() {
    let shop = open("format-1");
    let start = |text: String| text.split(", and leave").next().unwrap().to_owned();
    let entries: Vec<_> =
        shop.entries("text").into_iter().map(start).zip(shop.entries("status")).collect();
    let expected = [
        ("Deliver at most once", "ratified"),
        ("Größen sind in Bytes", "ratified"),
        ("Retry for ever", "declined"),
        ("Send by fax", "retired"),
        ("null", "retired"),
        ("Log, do not print", "retired"),
        ("Log, and never print", "ratified"),
        ("Post\n\nA stamp costs 1.", "retired"),
        ("Post\n\nA stamp costs 2.", "ratified"),
        ("Lose no letter", "ratified"),
        ("Change only what the task needs", "retired"),
        ("File the lease", "ratified"),
        ("Look back each year", "ratified"),
        ("Log each bounce", "proposed"),
        ("Sign each mail", "ratified"),
        ("Keep no address", "ratified"),
        ("Count in cents", "ratified"),
    ];
    assert_eq!(entries, expected.map(|(text, status)| (text.to_owned(), status.to_owned())));
    let people = &shop.json(&["org", "show"])["people"];
    assert_eq!(column(people, "positions"), [r#"["board","lead"]"#, r#"["board"]"#, "[]"]);
    assert_eq!(column(people, "other_emails"), ["[]", r#"["bob@new.example"]"#, "[]"]);
    let revoked = column(&shop.json(&["trust", "show"])["keys"], "revoked");
    assert_eq!(revoked, ["false", "false", "true", "true", "true", "true", "true"]);
    assert_eq!(column(&people[1]["accounts"], "subject"), ["2"]);
    assert!(shop.text(&["receipt", "list"]).contains("Second audit"));

    let logging = shop.json(&["knowledge", "show", "logging"]);
    assert_eq!(column(&logging["scopes"], "scope"), ["*.py", "send.py::deliver"]);
    assert_eq!(column(&logging["checks"], "what"), ["print($$$A)", "send.py::deliver", "send.py"]);
    assert_eq!(column(&logging["links"], "relation"), ["refines"]);
    assert_eq!(logging["expires"], Value::Null);
    assert_eq!(column(&shop.json(&["signals"])["signals"], "severity"), ["4", "3"]);
    let positions = shop.json(&["org", "show"])["positions"].as_array().unwrap().clone();
    let post = positions.iter().find(|it| it["name"] == "post").unwrap();
    assert_eq!((&post["owner"], &post["grant"]["lines"]), (&json!("office"), &json!(40)));
    let tasks = &shop.json(&["task", "list", "--all"])["tasks"];
    assert_eq!(
        column(tasks, "state"),
        [
            "failed",
            "done",
            "cancelled",
            "cancelled",
            "review",
            "done",
            "done",
            "ready",
            "failed",
            "done",
            "review"
        ]
    );
    assert_eq!(column(&shop.json(&["schedule", "list"])["schedules"], "paused"), ["true", "false"]);
    assert_eq!(shop.json(&["usage"])["total"]["cost_micros"], 500_000);
    assert_eq!(
        shop.json(&["spend", "list", "--all"])["payments"][0]["compensated_micros"],
        1_000_000
    );
    assert_eq!(
        column(&tasks[0]["attempts"], "status"),
        ["released", "expired", "revised", "submitted"]
    );
    let shown = shop.text(&["review", "show", tasks[4]["review"].as_str().unwrap()]);
    assert!(shown.contains("| +Alice"), "{shown}");

    let brief = shop.json(&["brief", "deliver", "--at", "send.py::deliver"]);
    assert_eq!(column(&brief["notes"], "text"), ["Ask before a bulk send"]);
    assert_eq!(column(&brief["personal"], "text"), ["Answer briefly"]);
    assert_eq!(brief["knowledge"][0]["freshness"], "fresh");
    let review = column(&shop.json(&["review", "list"])["reviews"], "id").remove(2);
    shop.json(&["review", "approve", &review]);
    assert_eq!(shop.entries("status")[13], "ratified");
}
