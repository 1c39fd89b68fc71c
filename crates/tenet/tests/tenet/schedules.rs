//! Schedules, on the real clock. What depends on a calendar is tested where it is computed.

use std::thread::sleep;
use std::time::Duration;

use serde_json::Value;

use crate::shop::{Done, Run, Shop, assert_has, column, field};
use crate::team::Team;

const OPS: &str = "[[step]]\ndo = \"open\"\nposition = \"ops\"\nscopes = [\"db\"]";

fn declare<'a>(more: &[&'a str]) -> Vec<&'a str> {
    [&["schedule", "declare", "often", "--workflow", "optimize", "--every", "1s"], more].concat()
}

fn schedule(shop: &Shop) -> Value {
    shop.json(&["schedule", "list"])["schedules"][0].clone()
}

/// What a tick does once a second has passed.
fn fates(shop: &Shop) -> Vec<String> {
    sleep(Duration::from_secs(1));
    column(&shop.json(&["tick"])["occurrences"], "fate")
}

#[test]
fn only_a_holder_of_a_held_position_or_the_board_declares() {
    let shop = Shop::new();
    shop.organize(OPS);
    let args = declare(&["--convener", "ops"]);
    assert_has(&shop.fails(&args, 1, "refused"), "nobody holds `ops`");
    shop.carry(&["org", "seat", "ops", "bob@example.com"]);
    shop.by("carol", &args).error(1, "not_board");
    shop.agent(&args).ask().error(1, "person_required");
    shop.by("bob", &declare(&["--convener", "board"])).error(1, "not_board");
    shop.by("bob", &args).json();
    shop.by("carol", &["schedule", "pause", "often"]).error(1, "not_board");

    shop.carry(&["org", "vacate", "ops", "bob@example.com"]);
    assert_eq!(fates(&shop), ["refused"]);
    assert_has(&shop.text(&["board"]), "nobody holds `ops`");
}

#[test]
fn an_occurrence_is_skipped_or_overlaps_and_what_was_missed_is_recorded() {
    let shop = Shop::new();
    shop.json(&declare(&["--convener", "board"]));
    sleep(Duration::from_secs(2));
    assert_eq!((fates(&shop), fates(&shop)), (vec!["started".into()], vec!["skipped".into()]));
    assert!(schedule(&shop)["missed"].as_u64() >= Some(2));
    assert_has(&shop.text(&["log"]), " missed from ");

    shop.json(&declare(&["--convener", "board", "--overlap"]));
    assert_eq!(fates(&shop), ["started"]);
    shop.json(&["schedule", "pause", "often"]);
    assert!(fates(&shop).is_empty());
    shop.json(&["schedule", "resume", "often"]);
    assert_eq!(fates(&shop), ["started"]);
    assert_eq!(column(&shop.json(&["workflow", "list"])["executions"], "schedule"), ["often"; 3]);
    assert_eq!(shop.json(&["schedule", "withdraw", "often"])["schedules"], serde_json::json!([]));
}

#[test]
fn one_occurrence_is_one_execution_however_many_tick() {
    let team = Team::new();
    team.alice.json(&[
        "schedule",
        "declare",
        "often",
        "--workflow",
        "optimize",
        "--every",
        "4s",
        "--convener",
        "board",
        "--overlap",
    ]);
    let bob = team.member("bob");
    sleep(Duration::from_secs(4));
    let ticks = [&team.alice, &bob, &team.alice, &bob]
        .map(|clone| clone.tenet(&["--json", "tick"]).spawn().unwrap());
    let ticks = ticks.map(|child| Done::from(child.wait_with_output().unwrap()).json());
    let times = Vec::from_iter(ticks.iter().flat_map(|it| column(&it["occurrences"], "at")));
    bob.sync();
    let executions = bob.json(&["workflow", "list"])["executions"].as_array().unwrap().len();
    assert!(executions > 0);
    assert_eq!([times.len(), std::collections::BTreeSet::from_iter(&times).len()], [executions; 2]);
}

#[test]
fn a_practice_declares_a_schedule_from_its_ratification_to_its_retirement() {
    let shop = Shop::new();
    let proposed = shop
        .agent(&declare(&["--convener", "board", "--practice", "We look at the signals"]))
        .ask()
        .json();
    assert_has(
        &shop.text(&["review", "show", &field(&proposed, "review")]),
        "runs `optimize` every 1s",
    );
    assert!(schedule(&shop).is_null());
    shop.json(&["review", "approve", &field(&proposed, "review")]);
    assert_eq!(fates(&shop), ["started"]);
    assert_has(
        &shop.fails(&["schedule", "withdraw", "often"], 1, "refused"),
        "retired or superseded",
    );

    shop.carry(&["knowledge", "amend", "schedule/often", "We read the signals"]);
    assert_eq!(schedule(&shop)["started"], 1);
    shop.carry(&["knowledge", "retire", "schedule/often"]);
    assert!(schedule(&shop).is_null());
}

#[test]
fn a_schedule_can_be_written_in_the_settings_and_a_bad_one_is_refused_at_once() {
    let shop = Shop::with_settings(
        "[[schedule]]\nname = \"audit\"\nworkflow = \"judge\"\nconvener = \"Board\"\ncron = \"0 9 * * MON\"\nzone = \"asia/tokyo\"\ninputs = { ask = \"Any news?\" }",
    );
    assert!(field(&shop.json(&["schedule", "declare", "audit"]), "next").ends_with("T00:00:00Z"));
    let other = |more: &[&str]| {
        shop.fails(
            &[&["schedule", "declare", "x", "--convener", "board"], more].concat(),
            2,
            "usage",
        )
    };
    assert_has(&other(&["--workflow", "optimize", "--cron", "0 9 * *"]), "is no cron");
    assert_has(&other(&["--workflow", "judge", "--every", "1d"]), "needs the input `ask`");
}

#[test]
fn whoever_ticks_has_no_say_in_what_that_starts() {
    let shop = Shop::new();
    shop.json(&[
        "schedule",
        "declare",
        "often",
        "--workflow",
        "person",
        "--input",
        "ask=Call them",
        "--every",
        "1s",
        "--convener",
        "board",
    ]);
    sleep(Duration::from_secs(1));
    let root = field(&shop.by("carol", &["tick"]).json()["occurrences"][0], "execution");
    let job = field(&shop.member(&root, "job"), "id");
    shop.by("carol", &["workflow", "cancel", &root]).error(1, "not_board");
    shop.by("carol", &["job", "reassign", &job, "carol@example.com"]).error(1, "not_board");
    shop.json(&["job", "done", &job]);
}
