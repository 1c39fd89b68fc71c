use serde_json::{Value, json};

use crate::meddling::{append, last_batch, take_back};
use crate::shop::{RETRY, Run, Shop, TASK, assert_has, column, field};
use crate::team::{Team, text_of};

fn problems(shop: &Shop) -> Value {
    let done = shop.tenet(&["verify"]).ask();
    done.error(1, "bad_event");
    serde_json::from_str::<Value>(&done.stdout).unwrap()["problems"].take()
}

#[test]
fn the_first_bad_event_is_named_until_the_board_dismisses_it() {
    let team = Team::new();
    let (alice, bob) = (&team.alice, team.member("bob"));
    alice.ratify(RETRY, "src/mail", &[]);
    assert_has(&alice.text(&["verify"]), "Nothing is wrong.");
    let oversized = format!("{{\"event\":{{\"body\":\"{}\"}}}}", "x".repeat(70_000));
    append(alice, &format!("not an event\n{oversized}\n"));
    let found = problems(alice);
    assert_eq!(column(&found, "number"), ["4", "5"]);
    assert_has(&alice.tenet(&["verify"]).run().stdout, "number 4");
    assert_has(&alice.text(&["sync"]), "2 forged or misplaced events");

    let events = column(&found, "event");
    let dismiss = ["dismiss", &events[0], &events[1], "--why", "A broken script"];
    bob.sync();
    bob.fails(&dismiss, 1, "not_board");
    alice.json(&dismiss);
    assert_eq!(alice.json(&dismiss)["written"], false);
    assert_eq!(alice.json(&["verify"])["refused_events"], 2);
}

#[test]
fn a_verdict_forged_for_someone_without_a_seat_is_refused_and_named() {
    let shop = Shop::new();
    shop.git(&["config", "user.email", "bob@example.com"]);
    let (_, review) = shop.propose(RETRY, "src/mail", &[]);
    let bob = last_batch(&shop)[0]["event"]["actor"].clone();
    shop.git(&["config", "user.email", "alice@example.com"]);
    shop.json(&["review", "approve", &review]);
    let mut verdict = take_back(&shop).remove(0);
    verdict["event"]["actor"] = bob;
    append(&shop, &format!("{verdict}\n"));
    assert_eq!(shop.entries("status"), ["proposed"]);
    assert_eq!(column(&problems(&shop), "number"), ["4"]);
}

#[test]
fn an_event_in_a_form_that_the_format_does_not_give_is_refused() {
    let shop = Shop::new();
    let (_, review) = shop.propose(RETRY, "src", &[]);
    shop.json(&["review", "approve", &review]);
    let genuine = take_back(&shop).remove(0);
    let event = &genuine["event"];
    for (pointer, value) in [
        ("/event/body", json!(["approve", event["body"]["digest"], "claimed", null])),
        ("/event/body/decision", json!({"approve": null})),
        ("/event/actor", json!([event["actor"]["person"], null])),
        ("/event/time", json!("2026-01-31 09:00+01")),
        ("/event", json!([2])),
        ("", json!([event])),
    ] {
        let mut line = genuine.clone();
        *line.pointer_mut(pointer).unwrap() = value;
        append(&shop, &format!("{line}\n"));
        assert_eq!(shop.entries("status"), ["proposed"], "{line}");
    }
    append(&shop, &format!("{genuine}\n"));
    assert_eq!(shop.entries("status"), ["ratified"]);
}

#[test]
fn the_hint_for_a_lost_object_mends_it() {
    let team = Team::new();
    let alice = &team.alice;
    let blob = alice.git(&["rev-parse", "refs/tenet/record:events.jsonl"]);
    let path = format!(".git/objects/{}/{}", &blob[..2], &blob[2..]);
    std::fs::remove_file(alice.root().join(path)).unwrap();
    let fetch = ["fetch", "--refetch", "origin", "refs/tenet/record"];
    assert_has(&alice.fails(&["verify"], 3, "damaged_record"), &fetch.join(" "));
    alice.git(&[&["-c", "maintenance.auto=false"][..], &fetch].concat());
    assert_eq!(alice.json(&["verify"])["events"], 1);
}

#[test]
fn an_event_from_the_future_stops_the_team_only_until_it_is_dismissed() {
    let team = Team::new();
    let (alice, bob) = (&team.alice, team.member("bob"));
    alice.ratify(RETRY, "src/mail", &[]);
    alice.sync();
    bob.sync();
    append(&bob, "{\"event\":{\"format\":2}}\n");
    bob.git(&["push", "-q", "origin", "refs/tenet/record"]);

    let hint = alice.fails(&["sync"], 3, "upgrade");
    let event = hint.split("tenet dismiss ").nth(1).unwrap().split(' ').next().unwrap();
    alice.json(&["dismiss", event, "--why", "No release wrote it"]);
    for clone in [alice, &bob] {
        clone.sync();
        assert_eq!(clone.briefed(&[TASK]), [RETRY]);
    }
}

#[test]
fn a_missing_receipt_is_named_and_a_sync_mends_it() {
    let team = Team::new();
    let alice = &team.alice;
    let digest = text_of(alice, &alice.ratify(RETRY, "src/mail", &[]));
    alice.sync();
    alice.git(&["update-ref", "-d", &format!("refs/tenet/receipts/{}", &digest[..1])]);
    assert_has(&column(&problems(alice), "why")[0], &digest[..8]);
    alice.fails(&["receipt", "show", &digest], 3, "missing_receipt");
    alice.sync();
    assert_eq!(alice.json(&["verify"])["receipts"], 1);
}

#[test]
fn an_export_has_every_event_and_receipt() {
    let shop = Shop::new();
    let entry = shop.ratify(RETRY, "src/mail", &[]);
    let filed = shop.json(&["receipt", "file", &shop.save("logo", b"\xff\x00")]);
    append(&shop, "not an event\n");
    let export = shop.text(&["export", "record"]);
    let lines: Vec<Value> = export.lines().map(|it| serde_json::from_str(it).unwrap()).collect();
    let (events, receipts) = lines.split_at(5);
    let statuses = events.iter().map(|event| field(event, "status"));
    assert_eq!(Vec::from_iter(statuses), [vec!["accepted"; 4], vec!["refused"]].concat());
    assert_eq!(events[1]["event"]["entity"], entry);
    assert_eq!(events[4]["line"]["text"], "not an event");
    let receipt = |digest: String| receipts.iter().find(|it| it["receipt"] == digest).unwrap();
    assert_eq!(receipt(text_of(&shop, &entry))["text"], RETRY);
    assert_eq!(receipt(field(&filed, "digest"))["base64"], "/wA=");
}
