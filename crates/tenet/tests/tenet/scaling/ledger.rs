//! Work as before, with its events in two stores.

use serde_json::{Value, json};

use super::Yard;
use crate::lead::{decides, led, says};
use crate::shop::{RETRY, Run, Shop, TASK, assert_has, column, field};
use crate::team::{Team, new_key};
use crate::worker::STATS;

fn events(shop: &Shop) -> Vec<String> {
    let events = &shop.json(&["log", "-n", "1000"])["events"];
    assert!(column(events, "status").iter().all(|it| it == "accepted"), "{events}");
    column(events, "id")
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn services_ledger_takes_the_busy_kinds_and_git_the_decisions() {
    for land in ["local", "push"] {
        let yard = Yard::around(crate::landing::team(land));
        let alice = &yard.team.alice;
        alice.json(&["ledger", "adopt"]);
        let bob = yard.member("bob", "writer");
        let task = bob.task(TASK, &[]);
        let shared = yard.team.git(&["for-each-ref", "refs/tenet"]);
        let claim = bob.claim(&[]);
        assert_has(&claim.brief(), TASK);
        claim.command("renew", &[]).run().text();
        alice.agent(&["work", "next"]).ask().error(1, "no_work");
        assert_eq!(yard.team.git(&["for-each-ref", "refs/tenet"]), shared);

        claim.command("friction", &["The tests need Redis"]).run().text();
        let review = claim.review(&[(STATS, "def count_bounces():\n    return 1\n")]);
        let reader = yard.login("watcher", &["--role", "reader"]);
        alice.via(&reader, &["review", "approve", &review]).error(1, "not_permitted");
        assert_eq!(
            alice.json(&["review", "approve", &review])["reviews"][0]["landing"]["landed"],
            true
        );
        assert_eq!(bob.state(&task), "done");
        assert_eq!(events(alice), events(&bob));
        assert_eq!(alice.text(&["export", "record"]), bob.text(&["export", "record"]));
        let kinds =
            yard.sql("SELECT string_agg(DISTINCT split_part(kind, '.', 1), ' ') FROM @s.events");
        assert_eq!(kinds, "attempt change task");
        bob.json(&["verify"]);
        let stranger = yard.team.member("carol");
        assert_eq!(stranger.json(&["status"])["record"]["refused_events"], 0);
        assert_has(&stranger.text(&["log"]), "change.landed cannot be judged without the ledger");
    }
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn services_ledger_is_needed_for_work_and_for_nothing_else() {
    let mut yard = Yard::adopted();
    yard.team.alice.task(TASK, &[]);
    let stranger = yard.team.member("bob");
    yard.stop();
    for (shop, code) in [(&yard.team.alice, "network"), (&stranger, "no_database")] {
        let refs = shop.refs();
        for command in [
            &["task", "create", "More"][..],
            &["task", "list"],
            &["work", "next"],
            &["ledger", "status"],
        ] {
            shop.fails(command, 3, code);
        }
        assert_eq!(shop.refs(), refs);
        assert_has(&shop.tenet(&["review", "list"]).run().stderr, "may be missing");
    }
    let (_, review) = stranger.propose(RETRY, "src/mail", &[]);
    stranger.sync();
    yard.team.alice.sync();
    yard.team.alice.json(&["review", "approve", &review]);
    yard.team.alice.sync();
    stranger.sync();
    assert_eq!(stranger.briefed(&[TASK]), [RETRY]);

    yard.start_again();
    assert_has(&yard.team.alice.claim(&[]).brief(), RETRY);
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn services_ledger_gives_every_reader_one_history_in_whatever_order_they_hear() {
    let yard = Yard::adopted();
    let (alice, bob, offline) =
        (&yard.team.alice, yard.member("bob", "writer"), yard.team.member("carol"));
    let mut random = fastrand::Rng::with_seed(7);
    for step in 0..30 {
        let shop = [alice, &bob, &offline][random.usize(..3)];
        match random.usize(..4) {
            0 if !std::ptr::eq(shop, &offline) => drop(shop.task(&format!("Task {step}"), &[])),
            0 | 1 => drop(shop.propose(&format!("Rule {step}"), "src", &[])),
            2 => drop(shop.sync()),
            _ => drop(shop.json(&["status"])),
        }
    }
    for shop in [&offline, alice, &bob, alice] {
        shop.sync();
    }
    let history = events(&yard.member("dave", "reader"));
    assert!(history.len() > 12);
    assert_eq!([events(alice), events(&bob)], [history.clone(), history]);
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn services_ledger_serves_a_signed_record_with_no_remote() {
    let alice = Shop::new();
    let yard = Yard::around(Team { origin: alice.scratch().join("none"), alice });
    let alice = &yard.team.alice;
    alice.carry(&["trust", "enrol", "--key", &new_key(alice, "alice")]);
    alice.carry(&["trust", "require-signatures"]);
    alice.json(&["ledger", "adopt"]);
    let review = alice.change(&[(STATS, "x = 1\n")]);
    alice.json(&["review", "approve", &review]);
    let execution = field(&alice.json(&["workflow", "run", "optimize"]), "id");
    alice.json(&["workflow", "cancel", &execution]);
    let before = events(alice);
    alice.json(&["ledger", "abandon"]);
    assert_eq!(events(alice)[1..], before);
    assert_eq!(alice.json(&["verify"])["problems"], Value::Array(Vec::new()));
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn services_ledger_carries_models_the_lead_and_steps_that_write_to_both_stores() {
    let yard = Yard::around(Team::around(led()));
    let alice = &yard.team.alice;
    alice.carry(&["budget", "set", "5"]);
    alice.json(&["ledger", "adopt"]);
    let survey =
        json!({ "proposal": { "text": "Test offline", "at": "src" }, "reasons": "Signals" });
    let mut answers = crate::modelling::edit();
    answers.extend([decides("approve"), says(survey)]);
    let _model = alice.model("standard", answers, &[]);
    let task = alice.task("Count one bounce", &["--at", STATS]);
    alice.work(&["--lead"]).json();
    let optimizing = alice.start(&["optimize"]);
    alice.work(&["--lead"]).json();
    let ratifying = alice.start(&["ratify", "Round down", "--at", "src/billing"]);
    for review in column(&alice.json(&["review", "list"])["reviews"], "id") {
        alice.json(&["review", "approve", &review]);
    }
    alice.sync();

    let bob = yard.member("bob", "reader");
    assert_eq!(bob.state(&task), "done");
    assert_eq!([optimizing, ratifying].map(|it| field(&bob.tree(&it), "state")), ["done"; 2]);
    assert_eq!(bob.entries("status"), ["ratified"; 3]);
    assert_eq!(yard.sql("SELECT count(*) FROM @s.events WHERE kind = 'model.called'"), "4");
    assert_eq!(bob.json(&["usage"])["total"], alice.json(&["usage"])["total"]);
    assert_eq!(events(alice), events(&bob));
}
