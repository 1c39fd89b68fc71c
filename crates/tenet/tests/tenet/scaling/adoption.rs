use std::sync::mpsc;

use serde_json::Value;

use super::Yard;
use super::relay::{self, Fate};
use crate::handoffs::{connect, with_two_on_the_board};
use crate::shop::{Run, Shop, assert_has, column, field};
use crate::team::{Team, keeps};
use crate::worker::STATS;

const READS: [&str; 8] = [
    "task list --all",
    "review list --all",
    "spend list",
    "schedule list",
    "receipt list --all",
    "handoff list",
    "reading list",
    "workflow list",
];

/// What the commands say of the record, but for where this clone has its work trees.
fn reading(shop: &Shop) -> Vec<String> {
    let read = |command: &str| shop.json(&Vec::from_iter(command.split(' '))).to_string();
    let worktree = regex::Regex::new(r#""worktree":("[^"]*"|null)"#).unwrap();
    READS.iter().map(|it| worktree.replace_all(&read(it), "").into_owned()).collect()
}

fn history(shop: &Shop) -> Vec<String> {
    let events = &shop.json(&["log", "-n", "1000"])["events"];
    let all =
        column(events, "kind").into_iter().zip(column(events, "id")).zip(column(events, "status"));
    all.filter(|((kind, _), _)| !kind.starts_with("ledger.")).map(|it| format!("{it:?}")).collect()
}

/// Unfinished work, a reservation, a schedule, a redaction and a pending hand-off.
fn fill(shop: &Shop, round: &str) {
    let task = |text: &str| shop.task(&format!("{text} {round}"), &[]);
    shop.claim(&["--task", &task("Running")]);
    shop.claim(&["--task", &task("In review")]).review(&[(STATS, round)]);
    task("Ready");
    shop.json(&["spend", "reserve", "1", "EUR", "--as", "ops", "--to", "acme", "--because", round]);
    shop.json(&[
        "schedule",
        "declare",
        round,
        "--workflow",
        "optimize",
        "--every",
        "30d",
        "--convener",
        "board",
    ]);
    let text = tenet_record::Digest::of(format!("Leaked {round}")).to_string();
    task("Leaked");
    shop.json(&["receipt", "redact", &text, "--why", "It names a customer"]);
    shop.json(&["handoff", "send", "bank", "--task", &task("Theirs")]);
    shop.tenet(&["reading", "record", "checkout", "-"])
        .feed(format!(r#"{{"id":"{round}"}}"#).as_bytes())
        .text();
    shop.sync();
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn services_ledger_leaves_the_record_reading_the_same_before_during_and_after() {
    let (team, bank) = (with_two_on_the_board(), Team::new());
    connect(&team, "bank", &bank, "internal");
    team.alice.carry(&["org", "open", "ops"]);
    team.alice.carry(&["org", "seat", "ops", "alice@example.com"]);
    team.alice.carry(&["spend", "grant", "ops", "--limit", "EUR=9", "--to", "acme"]);
    team.alice.carry(&["app", "attach", "checkout"]);
    fill(&team.alice, "first");
    let mut yard = Yard::around(team);
    let alice = &yard.team.alice;
    let all = |shop: &Shop| (reading(shop), history(shop));
    let before = all(alice);

    let copied = alice.json(&["ledger", "adopt"])["events"].clone();
    assert_eq!(alice.json(&["ledger", "rows"])["total"], copied);
    assert_eq!(alice.json(&["ledger", "adopt"])["written"], false);
    let (bob, sleeper) = (yard.member("bob", "reader"), yard.team.member("carol"));
    assert_eq!([all(alice), all(&bob)], [before.clone(), before]);

    fill(alice, "second");
    let during = all(alice);
    assert_eq!(all(&bob), during);
    assert!(!keeps(alice, yard.team.origin.to_str().unwrap(), "Running second"));
    assert_eq!(yard.sql("SELECT count(*) FROM @s.receipts WHERE body = 'Leaked second'"), "0");
    assert!(alice.json(&["ledger", "abandon"])["events"].as_u64() > Some(9));
    assert_eq!(alice.json(&["ledger", "abandon"])["written"], false);
    yard.stop();

    let alice = &yard.team.alice;
    for shop in [alice, &bob, &sleeper, &yard.team.plain_clone("dave")] {
        shop.json(&["sync", "--pull"]);
        assert_eq!(all(shop), during);
        assert_eq!(shop.json(&["verify"])["problems"], Value::Array(Vec::new()));
    }
    assert!(!keeps(alice, yard.team.origin.to_str().unwrap(), "Leaked"));

    fill(alice, "third");
    let again = all(alice);
    yard.start_again();
    yard.team.alice.json(&["ledger", "adopt"]);
    bob.json(&["sync", "--pull"]);
    assert_eq!(all(&bob), again);
}

/// Kills the command when it has sent the database so much, or lets it finish.
fn cut_short(yard: &Yard, command: &str, sends: usize) -> bool {
    let ((reached, has_reached), mut left) = (mpsc::channel(), sends);
    let url = relay::start(&yard.variable("LEDGER_URL"), move |_| {
        left = left.wrapping_sub(1);
        (left == 0).then(|| reached.send(()));
        Fate::Passes
    });
    let mut child =
        yard.team.alice.tenet(&["ledger", command]).env("TENET_LEDGER_URL", url).spawn().unwrap();
    while child.try_wait().unwrap().is_none() {
        if has_reached.recv_timeout(std::time::Duration::from_millis(10)).is_ok() {
            child.kill().unwrap();
        }
    }
    child.wait().unwrap().success()
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn services_ledger_is_adopted_and_abandoned_again_after_a_kill_at_any_point() {
    let yard = Yard::around(Team::new());
    let (alice, mut tasks) = (&yard.team.alice, Vec::new());
    yard.sql("DROP SCHEMA @s CASCADE");
    for command in ["adopt", "abandon"] {
        for sends in (1..).step_by(2) {
            // While it is closed and not yet abandoned, a task is refused.
            let created = alice.tenet(&["task", "create", &format!("{command} {sends}")]).ask();
            match created.exit {
                Some(0) => tasks.push(field(&created.json(), "id")),
                _ => assert_has(&created.error(3, "busy"), "tenet ledger abandon"),
            }
            if cut_short(&yard, command, sends) {
                assert!(sends > 5, "{command} was hardly cut short");
                break;
            }
        }
        assert_eq!(alice.json(&["status"])["record"]["has_ledger"], command == "adopt");
        assert_eq!(column(&alice.json(&["task", "list"])["tasks"], "id"), tasks);
        alice.json(&["verify"]);
    }
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn services_ledger_keeps_a_task_that_waited_in_a_clone_and_can_be_given_up_for_lost() {
    let mut yard = Yard::around(Team::new());
    let bob = yard.member("bob", "writer");
    let waited = bob.task("Made offline", &[]);
    bob.via(&yard.variable("LEDGER_URL"), &["ledger", "adopt"]).error(1, "not_board");
    let unsynced = bob.task("Made later", &[]);
    yard.team.refuse("refs/tenet/record");
    assert_ne!(yard.team.alice.tenet(&["ledger", "adopt"]).ask().exit, Some(0));
    yard.team.refuse("nothing");
    yard.team.alice.json(&["ledger", "adopt"]);
    yard.team.alice.task("Only in the ledger", &[]);
    bob.sync();
    assert_eq!(yard.team.alice.json(&["task", "list"])["tasks"].as_array().unwrap().len(), 3);

    yard.team.alice.fails(&["ledger", "abandon", "--lost"], 1, "refused");
    let mistyped = yard.variable("LEDGER_URL").replace('@', "0@");
    yard.team.alice.via(&mistyped, &["ledger", "abandon", "--lost"]).error(3, "no_database");
    yard.stop();
    let alice = &yard.team.alice;
    alice.fails(&["ledger", "abandon"], 3, "network");
    alice.json(&["ledger", "abandon", "--lost"]);
    assert_eq!(column(&alice.json(&["task", "list"])["tasks"], "id"), [waited, unsynced]);
    alice.claim(&[]);

    yard.start_again();
    assert_has(&yard.team.alice.text(&["ledger"]), "given up for lost");
    assert_has(&yard.team.alice.fails(&["ledger", "adopt"], 1, "refused"), "the only copy");
}
